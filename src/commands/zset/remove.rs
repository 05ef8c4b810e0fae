//! Removing members by name or by range.

use super::bounds::{Bounds, By};
use crate::commands::{Args, Command, Context, command};
use crate::resp::Result;
use crate::types::SortedSet;

pub const COMMANDS: &[Command] = &[ZREM, ZREMRANGEBYRANK, ZREMRANGEBYSCORE, ZREMRANGEBYLEX];

command! {
    /// Removes members from a sorted set, and gives how many were there.
    ZREM = "zrem" "key member..." -> "integer",
    zrem, arity -3, [WRITE | FAST], [at(1, RW | DELETE)]
}
fn zrem(cx: &mut Context, args: Args) -> Result {
    remove(cx, args[1], "zrem", &|set| args[2..].iter().filter(|name| set.remove(name)).count())
}

command! {
    /// Removes the members between two positions, and gives how many. The lowest score is at 0 and the highest at -1.
    ZREMRANGEBYRANK = "zremrangebyrank" "key start:int stop:int" -> "integer",
    |cx, args| remove_range(cx, args, By::Rank, "zremrangebyrank"), arity 4, [WRITE], [at(1, RW | DELETE)]
}
command! {
    /// Removes the members between two scores, written as for ZCOUNT, and gives how many.
    ZREMRANGEBYSCORE = "zremrangebyscore" "key min:float max:float" -> "integer",
    |cx, args| remove_range(cx, args, By::Score, "zremrangebyscore"), arity 4, [WRITE], [at(1, RW | DELETE)]
}
command! {
    /// Removes the members between two names, written as for ZLEXCOUNT, and gives how many.
    ZREMRANGEBYLEX = "zremrangebylex" "key min max" -> "integer",
    |cx, args| remove_range(cx, args, By::Name, "zremrangebylex"), arity 4, [WRITE], [at(1, RW | DELETE)]
}
fn remove_range(cx: &mut Context, args: Args, by: By, event: &'static str) -> Result {
    let bounds = Bounds::parse(by, args[2], args[3])?;
    remove(cx, args[1], event, &|set| {
        let ranks = bounds.ranks(set, false);
        set.remove_ranks(ranks.clone());
        ranks.len()
    })
}

/// Replies with the number of members that `removal` says it took.
fn remove(
    cx: &mut Context,
    key: &[u8],
    event: &'static str,
    removal: &dyn Fn(&mut SortedSet) -> usize,
) -> Result {
    cx.reply.count(cx.db.write::<SortedSet>(key)?.map_or(0, |mut set| set.update(event, removal)));
    Ok(())
}
