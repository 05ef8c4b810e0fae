//! Reading a range of members: ZRANGE, its older forms, and ZRANGESTORE.

use super::Listing;
use super::bounds::{Bounds, By, part};
use crate::commands::args::{Options, integer, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::SortedSet;
use std::ops::Range;

pub const COMMANDS: &[Command] =
    &[ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX, ZRANGESTORE];

command! {
    /// Reads the members between two positions, lowest score first; -1 is the last. With BYSCORE the ends are scores, as
    /// for ZCOUNT, and with BYLEX names, as for ZLEXCOUNT. REV goes from the highest, and then takes the higher score or name first.
    ZRANGE = "zrange" "key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset:int count:int] [WITHSCORES]" -> "[string]",
    |cx, args| read(cx, args, None), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the members between two positions, highest score first. The same as ZRANGE with REV.
    ZREVRANGE = "zrevrange" "key start:int stop:int [WITHSCORES]" -> "[string]",
    |cx, args| read(cx, args, Some((By::Rank, true))), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the members between two scores, lowest first. The same as ZRANGE with BYSCORE.
    ZRANGEBYSCORE = "zrangebyscore" "key min:float max:float [WITHSCORES] [LIMIT offset:int count:int]" -> "[string]",
    |cx, args| read(cx, args, Some((By::Score, false))), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the members between two scores, highest first. The same as ZRANGE with BYSCORE and REV.
    ZREVRANGEBYSCORE = "zrevrangebyscore" "key max:float min:float [WITHSCORES] [LIMIT offset:int count:int]" -> "[string]",
    |cx, args| read(cx, args, Some((By::Score, true))), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the members between two names, in a set whose scores are all equal. The same as ZRANGE with BYLEX.
    ZRANGEBYLEX = "zrangebylex" "key min max [LIMIT offset:int count:int]" -> "[string]",
    |cx, args| read(cx, args, Some((By::Name, false))), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Reads the members between two names backwards, in a set whose scores are all equal. The same as ZRANGE with BYLEX and REV.
    ZREVRANGEBYLEX = "zrevrangebylex" "key max min [LIMIT offset:int count:int]" -> "[string]",
    |cx, args| read(cx, args, Some((By::Name, true))), arity -4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn read(cx: &mut Context, args: Args, form: Option<(By, bool)>) -> Result {
    let query = Query::parse(&args[2..], form, true)?;
    match cx.db.read(args[1])? {
        Some(set) => {
            let ranks = query.ranks(set);
            cx.server.slowlog.expect(ranks.len());
            query.listing.range(&mut cx.reply, set, ranks, query.reverse);
        }
        None => cx.reply.array(0),
    }
    Ok(())
}

command! {
    /// Stores what ZRANGE would read as a new sorted set, and gives its size.
    ZRANGESTORE = "zrangestore" "destination:key source:key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset:int count:int]" -> "integer",
    zrangestore, arity -5, [WRITE | DENYOOM], [at(1, OW | UPDATE), at(2, RO | ACCESS)]
}
fn zrangestore(cx: &mut Context, args: Args) -> Result {
    let query = Query::parse(&args[3..], None, false)?;
    let mut result = SortedSet::default();
    if let Some(set) = cx.db.read(args[2])? {
        let ranks = query.ranks(set);
        // Redis knows the size beforehand only for ranks. That shows in which scores stay −0.
        if let Bounds::Ranks(..) = query.bounds {
            result.expect(ranks.len(), &cx.limits);
        }
        for (name, score) in set.range(ranks, query.reverse) {
            result.insert(name, score, &cx.limits);
        }
    }
    super::store(cx, args[1], result, "zrangestore")
}

struct Query<'a> {
    bounds: Bounds<'a>,
    reverse: bool,
    /// The offsets that LIMIT asks for.
    page: Range<usize>,
    listing: Listing,
}

impl<'a> Query<'a> {
    /// Reads two ends and the options. An older command has a `form`: what its ends are, and whether it goes in reverse.
    fn parse(args: Args<'a>, form: Option<(By, bool)>, may_list_scores: bool) -> Result<Self> {
        let (mut by, mut reverse) = form.unwrap_or((By::Rank, false));
        let (mut offset, mut count, mut with_scores) = (0, -1, false);
        let mut options = Options(&args[2..]);
        while !options.is_empty() {
            if may_list_scores && options.flag("WITHSCORES") {
                with_scores = true;
            } else if let Some([first, second]) = options.values("LIMIT") {
                (offset, count) = (integer(first)?, integer(second)?);
            } else if form.is_none() && !reverse && options.flag("REV") {
                reverse = true;
            } else if form.is_none() && by == By::Rank && options.flag("BYSCORE") {
                by = By::Score;
            } else if form.is_none() && by == By::Rank && options.flag("BYLEX") {
                by = By::Name;
            } else {
                return Err(Error::Syntax);
            }
        }
        if by == By::Name && with_scores {
            return Err(Error::Text(
                "ERR syntax error, WITHSCORES not supported in combination with BYLEX",
            ));
        }
        let page = page(by, offset, count)?;
        let (min, max) =
            if reverse && by != By::Rank { (args[1], args[0]) } else { (args[0], args[1]) };
        Ok(Self {
            bounds: Bounds::parse(by, min, max)?,
            reverse,
            page,
            listing: Listing::new(with_scores),
        })
    }

    fn ranks(&self, set: &SortedSet) -> Range<usize> {
        part(self.bounds.ranks(set, self.reverse), self.page.clone(), self.reverse)
    }
}

/// A negative offset gives nothing, and a negative count all the rest.
fn page(by: By, offset: i64, count: i64) -> Result<Range<usize>> {
    match (by, offset, count) {
        (By::Rank, _, -1) => Ok(0..usize::MAX),
        (By::Rank, ..) => Err(Error::Text(
            "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX",
        )),
        (_, ..0, _) => Ok(0..0),
        (_, _, ..0) => Ok(to_usize(offset)..usize::MAX),
        _ => Ok(to_usize(offset)..to_usize(offset.saturating_add(count))),
    }
}
