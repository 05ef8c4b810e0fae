//! Scores, ranks, counts, random members and scans.

use super::bounds::{Bounds, By};
use super::{Listing, reply_score};
use crate::commands::args::Options;
use crate::commands::draw::Draw;
use crate::commands::scan::{Scan, scan_collection};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result, format_general};
use crate::types::{Keyed, SortedSet};

pub const COMMANDS: &[Command] =
    &[ZCARD, ZSCORE, ZMSCORE, ZRANK, ZREVRANK, ZCOUNT, ZLEXCOUNT, ZRANDMEMBER, ZSCAN];

command! {
    /// Counts the members of a sorted set.
    ZCARD = "zcard" "key" -> "integer",
    zcard, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn zcard(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read(args[1])?.map_or(0, SortedSet::len));
    Ok(())
}

command! {
    /// Reads a member's score.
    ZSCORE = "zscore" "key member" -> "string?",
    reply_scores, arity 3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the scores of several members, with null for each that is absent.
    ZMSCORE = "zmscore" "key member..." -> "[string?]",
    zmscore, arity -3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn zmscore(cx: &mut Context, args: Args) -> Result {
    cx.reply.array(args.len() - 2);
    reply_scores(cx, args)
}

fn reply_scores(cx: &mut Context, args: Args) -> Result {
    let set = cx.db.read::<SortedSet>(args[1])?;
    for name in &args[2..] {
        reply_score(&mut cx.reply, set.and_then(|set| set.score(name)));
    }
    Ok(())
}

command! {
    /// Gives a member's position, where the lowest score is at 0.
    ZRANK = "zrank" "key member [WITHSCORE]" -> "WITHSCORE => (integer, string)?; integer?",
    |cx, args| zrank(cx, args, false), arity -3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// Gives a member's position, where the highest score is at 0.
    ZREVRANK = "zrevrank" "key member [WITHSCORE]" -> "WITHSCORE => (integer, string)?; integer?",
    |cx, args| zrank(cx, args, true), arity -3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn zrank(cx: &mut Context, args: Args, reverse: bool) -> Result {
    if args.len() > 4 {
        return Err(Error::Arity);
    }
    let with_score = last_flag(&args[3..], "WITHSCORE")?;
    let found = cx.db.read::<SortedSet>(args[1])?.and_then(|set| {
        let (rank, score) = set.rank(args[2])?;
        Some((if reverse { set.len() - 1 - rank } else { rank }, score))
    });
    match found {
        Some((rank, score)) if with_score => {
            cx.reply.array(2);
            cx.reply.count(rank);
            cx.reply.double(score);
        }
        Some((rank, _)) => cx.reply.count(rank),
        None if with_score => cx.reply.null_array(),
        None => cx.reply.null(),
    }
    Ok(())
}

/// Whether the remaining arguments are this one token. Anything else but none is an error.
fn last_flag(args: Args, token: &str) -> Result<bool> {
    let mut options = Options(args);
    let is_given = options.flag(token);
    options.finish().map(|()| is_given)
}

command! {
    /// Counts the members whose scores lie in a range. `(5` leaves 5 out; `-inf` and `+inf` are the ends.
    ZCOUNT = "zcount" "key min:float max:float" -> "integer",
    |cx, args| count(cx, args, By::Score), arity 4, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// Counts the members whose names lie in a range, in a set whose scores are all equal. `[a` includes a, `(a` leaves it out; `-` and `+` are the ends.
    ZLEXCOUNT = "zlexcount" "key min max" -> "integer",
    |cx, args| count(cx, args, By::Name), arity 4, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn count(cx: &mut Context, args: Args, by: By) -> Result {
    let bounds = Bounds::parse(by, args[2], args[3])?;
    cx.reply.count(cx.db.read(args[1])?.map_or(0, |set| bounds.ranks(set, false).len()));
    Ok(())
}

#[derive(Clone)]
struct Drawn<'a>((&'a [u8], f64));

impl Keyed for Drawn<'_> {
    fn key(&self) -> &[u8] {
        self.0.0
    }
}

command! {
    /// Picks a member at random, or up to `count` different ones. A negative count gives exactly that many, with repeats.
    ZRANDMEMBER = "zrandmember" "key [count:int [WITHSCORES]]" -> "count => [string]; string?",
    zrandmember, arity -2, [READONLY], [at(1, RO | ACCESS)]
}
fn zrandmember(cx: &mut Context, args: Args) -> Result {
    let Some(count) = args.get(2) else {
        let member = cx.db.read::<SortedSet>(args[1])?.and_then(|set| set.random(&mut cx.rng));
        cx.reply.bulk_or_null(member.map(|(name, _)| name));
        return Ok(());
    };
    let with_scores = last_flag(&args[3..], "WITHSCORES");
    let draw = Draw::parse(count, with_scores == Ok(true))?;
    let (listing, empty) = (Listing::new(with_scores?), SortedSet::default());
    let set = cx.db.read(args[1])?.unwrap_or(&empty);
    let size = draw.size(set.len(), &cx.reply)?;
    listing.begin(&mut cx.reply, size);
    draw.run(
        set.len(),
        &mut cx.rng,
        // Redis gives a whole set from the highest score down.
        &mut || set.range(0..set.len(), true).map(Drawn).collect(),
        &mut |rng| Drawn(set.random(rng).unwrap_or_default()),
        &mut |Drawn((name, score))| {
            listing.member(&mut cx.reply, name, score);
            !cx.reply.is_full()
        },
    );
    Ok(())
}

command! {
    /// Gives some members, each followed by its score, and the cursor to go on from. Start at 0; the scan ends when 0 comes back.
    ZSCAN = "zscan" "key cursor:int [MATCH pattern] [COUNT count:int]" -> "(string, [string])",
    |cx, args| scan_collection(cx, args, scan_step), arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn scan_step(set: &SortedSet, scan: &mut Scan) -> u64 {
    let mut text = Vec::new();
    set.scan(scan.cursor, scan.count, &mut |name, score| {
        if !scan.offer(name) {
            return;
        }
        // Here alone, Redis prints a score differently for each encoding.
        if set.is_packed() {
            return scan.found.double(score);
        }
        text.clear();
        format_general(score, &mut text);
        scan.found.bulk(&text);
    })
}
