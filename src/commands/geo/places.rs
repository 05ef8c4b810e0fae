//! Adding places, and reading them by name.

use super::{point, reply_distance, reply_point, unit};
use crate::commands::zset::add::{AddOptions, add};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Reply, Result};
use crate::types::SortedSet;
use crate::types::geo::Point;

pub const COMMANDS: &[Command] = &[GEOADD, GEOPOS, GEOHASH, GEODIST];

command! {
    /// Adds places to a sorted set, or moves them, and gives how many are new. NX only adds and XX only moves; CH counts moved places too.
    GEOADD = "geoadd" "key [NX | XX] [CH] <longitude:float latitude:float member>..." -> "integer",
    geoadd, arity -5, [WRITE | DENYOOM | QUICK], [at(1, RW | UPDATE)]
}
fn geoadd(cx: &mut Context, args: Args) -> Result {
    let mut options = AddOptions::default();
    let taken = args[2..].iter().take_while(|arg| options.take_common(arg)).count();
    let (places, rest) = args[2 + taken..].as_chunks();
    if places.is_empty() || !rest.is_empty() || options.only_new && options.only_existing {
        return Err(Error::Syntax);
    }
    let mut members = Vec::with_capacity(places.len());
    for [longitude, latitude, name] in places {
        members.push((*name, point(longitude, latitude)?.score()));
    }
    add(cx, args[1], options, &members)
}

command! {
    /// Reads the longitude and latitude of each place, within 0.4 m of where it was added.
    GEOPOS = "geopos" "key [member...]" -> "[(string, string)?]",
    |cx, args| describe(cx, args, reply_point, Reply::null_array), arity -2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads each place as a standard geohash of 11 characters.
    GEOHASH = "geohash" "key [member...]" -> "[string?]",
    |cx, args| describe(cx, args, |reply, point| reply.bulk(&point.geohash()), Reply::null), arity -2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn describe(
    cx: &mut Context,
    args: Args,
    found: fn(&mut Reply, Point),
    absent: fn(&mut Reply),
) -> Result {
    let set = cx.db.read(args[1])?;
    cx.reply.array(args.len() - 2);
    for name in &args[2..] {
        match locate(set, name) {
            Some(point) => found(&mut cx.reply, point),
            None => absent(&mut cx.reply),
        }
    }
    Ok(())
}

command! {
    /// Measures the distance between two places over a spherical Earth, in metres unless a unit is given.
    GEODIST = "geodist" "key member1 member2 [M | KM | FT | MI]" -> "string?",
    geodist, arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn geodist(cx: &mut Context, args: Args) -> Result {
    let unit = match args[4..] {
        [] => 1.0,
        [name] => unit(name)?,
        _ => return Err(Error::Syntax),
    };
    let set = cx.db.read(args[1])?;
    match locate(set, args[2]).zip(locate(set, args[3])) {
        Some((from, to)) => reply_distance(&mut cx.reply, from.distance(to) / unit),
        None => cx.reply.null(),
    }
    Ok(())
}

pub fn locate(set: Option<&SortedSet>, name: &[u8]) -> Option<Point> {
    set?.score(name).map(Point::from_score)
}
