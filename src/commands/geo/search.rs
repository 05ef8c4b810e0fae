//! Finding the places in a circle or a box.

use super::query::{Form, Order, Query};
use super::{reply_distance, reply_point};
use crate::commands::{Args, Command, Context, command, zset};
use crate::resp::{Reply, Result};
use crate::types::geo::{Area, Place, Point};
use crate::types::{SortedSet, Tally, sort_by};

pub const COMMANDS: &[Command] =
    &[GEOSEARCH, GEOSEARCHSTORE, GEORADIUS, GEORADIUS_RO, GEORADIUSBYMEMBER, GEORADIUSBYMEMBER_RO];

command! {
    /// Finds the places in a circle or a box. COUNT keeps the nearest or, with ANY, the first that are found. With a
    /// WITH option each place is an array: its name, then its distance, its hash and its position, as asked for.
    GEOSEARCH = "geosearch" "key <FROMMEMBER member | FROMLONLAT longitude:float latitude:float> <BYRADIUS radius:float <M | KM | FT | MI> | BYBOX width:float height:float <M | KM | FT | MI>> [ASC | DESC] [COUNT count:int [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]" -> "WITHCOORD WITHDIST WITHHASH => [[{string | integer | (string, string)}]]; [string]",
    |cx, args| search(cx, args, Form::Search), arity -7, [READONLY], [at(1, RO | ACCESS)]
}
command! {
    /// Stores what GEOSEARCH would find as a new sorted set, and gives its size. With STOREDIST the scores are distances.
    GEOSEARCHSTORE = "geosearchstore" "destination:key source:key <FROMMEMBER member | FROMLONLAT longitude:float latitude:float> <BYRADIUS radius:float <M | KM | FT | MI> | BYBOX width:float height:float <M | KM | FT | MI>> [ASC | DESC] [COUNT count:int [ANY]] [STOREDIST]" -> "integer",
    |cx, args| search(cx, args, Form::SearchStore), arity -8, [WRITE | DENYOOM], [at(1, OW | UPDATE), at(2, RO | ACCESS)]
}
command! {
    /// Finds or stores the places within a radius of a position. An older form of GEOSEARCH and GEOSEARCHSTORE.
    GEORADIUS = "georadius" "key longitude:float latitude:float radius:float <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count:int [ANY]] [ASC | DESC] [STORE destination:key | STOREDIST destination:key]" -> "STORE STOREDIST => integer; WITHCOORD WITHDIST WITHHASH => [[{string | integer | (string, string)}]]; [string]",
    |cx, args| search(cx, args, Form::Radius { by_member: false, may_store: true }), arity -6, [WRITE | DENYOOM],
    [at(1, RO | ACCESS), after("STORE", 6, OW | UPDATE), after("STOREDIST", 6, OW | UPDATE)]
}
command! {
    /// Finds the places within a radius of a position. An older form of GEOSEARCH.
    GEORADIUS_RO = "georadius_ro" "key longitude:float latitude:float radius:float <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count:int [ANY]] [ASC | DESC]" -> "WITHCOORD WITHDIST WITHHASH => [[{string | integer | (string, string)}]]; [string]",
    |cx, args| search(cx, args, Form::Radius { by_member: false, may_store: false }), arity -6, [READONLY], [at(1, RO | ACCESS)]
}
command! {
    /// Finds or stores the places within a radius of a member. An older form of GEOSEARCH and GEOSEARCHSTORE.
    GEORADIUSBYMEMBER = "georadiusbymember" "key member radius:float <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count:int [ANY]] [ASC | DESC] [STORE destination:key | STOREDIST destination:key]" -> "STORE STOREDIST => integer; WITHCOORD WITHDIST WITHHASH => [[{string | integer | (string, string)}]]; [string]",
    |cx, args| search(cx, args, Form::Radius { by_member: true, may_store: true }), arity -5, [WRITE | DENYOOM],
    [at(1, RO | ACCESS), after("STORE", 5, OW | UPDATE), after("STOREDIST", 5, OW | UPDATE)]
}
command! {
    /// Finds the places within a radius of a member. An older form of GEOSEARCH.
    GEORADIUSBYMEMBER_RO = "georadiusbymember_ro" "key member radius:float <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count:int [ANY]] [ASC | DESC]" -> "WITHCOORD WITHDIST WITHHASH => [[{string | integer | (string, string)}]]; [string]",
    |cx, args| search(cx, args, Form::Radius { by_member: true, may_store: false }), arity -5, [READONLY], [at(1, RO | ACCESS)]
}
fn search(cx: &mut Context, args: Args, form: Form) -> Result {
    let (source, event) = match form {
        Form::SearchStore => (args[2], "geosearchstore"),
        _ => (args[1], "georadiusstore"),
    };
    let source = cx.db.read(source)?;
    let query = Query::parse(args, form, source)?;
    let places = find(&query, source).unwrap_or_default();
    let Some(destination) = query.destination else {
        cx.reply.array(places.len());
        places.iter().for_each(|place| reply_place(&mut cx.reply, place, &query));
        return Ok(());
    };
    let mut tally = Tally::default();
    for Place { name, score, distance } in places {
        tally.insert(name, if query.store_distance { distance / query.unit } else { score });
    }
    zset::store(cx, destination, tally.into_set(), event)
}

fn find<'a>(query: &Query, source: Option<&'a SortedSet>) -> Option<Vec<Place<'a>>> {
    let count = query.count.unwrap_or(usize::MAX);
    let area = Area::new(query.centre?, query.shape?, query.unit);
    let mut places = area.search(source?, if query.any { count } else { usize::MAX });
    if query.order != Order::AsFound {
        sort_by(&mut places, |a, b| {
            let nearer = a.distance.total_cmp(&b.distance);
            if query.order == Order::NearestFirst { nearer } else { nearer.reverse() }
        });
    }
    places.truncate(count);
    Some(places)
}

fn reply_place(reply: &mut Reply, place: &Place, query: &Query) {
    if query.details() > 0 {
        reply.array(1 + query.details());
    }
    reply.bulk(place.name);
    if query.with_distance {
        reply_distance(reply, place.distance / query.unit);
    }
    if query.with_hash {
        reply.integer(place.score as i64);
    }
    if query.with_point {
        reply_point(reply, Point::from_score(place.score));
    }
}
