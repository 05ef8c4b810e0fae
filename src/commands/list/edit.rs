//! Changing a list by index or by value.

use super::origin_of;
use super::read::{matches, parse_index};
use crate::commands::args::{choice, index_range, integer, integer_between, limit};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::{End, List};

pub const COMMANDS: &[Command] = &[LSET, LINSERT, LREM, LTRIM];

command! {
    /// Replaces the element at an index, which must exist. A negative index counts from the end.
    LSET = "lset" "key index:int element" -> "ok",
    lset, arity 4, [WRITE | DENYOOM | QUICK], [at(1, RW | UPDATE)]
}
fn lset(cx: &mut Context, args: Args) -> Result {
    let mut list = cx.db.write::<List>(args[1])?.ok_or(Error::NoSuchKey)?;
    let index = parse_index(args[2], list.len())?.ok_or(Error::Text("ERR index out of range"))?;
    list.update("lset", |list| list.set(index, args[3], &cx.limits));
    cx.reply.ok();
    Ok(())
}

command! {
    /// Puts an element beside the first that equals `pivot`. Gives the new length, -1 if the pivot
    /// is not there, or 0 if there is no list.
    LINSERT = "linsert" "key <BEFORE | AFTER> pivot element" -> "integer",
    linsert, arity 5, [WRITE | DENYOOM], [at(1, RW | INSERT)]
}
fn linsert(cx: &mut Context, args: Args) -> Result {
    let past_pivot = choice(args[2], "BEFORE AFTER")?;
    let Some(mut list) = cx.db.write::<List>(args[1])? else {
        cx.reply.count(0);
        return Ok(());
    };
    let len = list.update("linsert", |list| {
        let pivot = matches(list, args[3], End::Head, usize::MAX).next()?;
        list.insert(pivot + past_pivot, args[4], &cx.limits);
        Some(list.len() as i64)
    });
    cx.reply.integer(len.unwrap_or(-1));
    Ok(())
}

command! {
    /// Removes elements that equal the given one, and counts them: the first `count`, the last ones
    /// if it is negative, or all with 0.
    LREM = "lrem" "key count:int element" -> "integer",
    lrem, arity 4, [WRITE], [at(1, RW | DELETE)]
}
fn lrem(cx: &mut Context, args: Args) -> Result {
    let count = integer_between(args[2], -i64::MAX, i64::MAX)?;
    let remove = |list: &mut List| {
        let (mut removed, mut span) = (0, list.len()..0);
        for index in matches(list, args[3], origin_of(count), usize::MAX).take(limit(count.abs())) {
            (removed, span) = (removed + 1, span.start.min(index)..span.end.max(index + 1));
        }
        if removed > 0 {
            list.remove_equal(span, args[3], &cx.limits);
        }
        removed
    };
    cx.reply.count(cx.db.write::<List>(args[1])?.map_or(0, |mut list| list.update("lrem", remove)));
    Ok(())
}

command! {
    /// Keeps only the elements from `start` to `stop`, both included. A negative index counts from the end.
    LTRIM = "ltrim" "key start:int stop:int" -> "ok",
    ltrim, arity 4, [WRITE], [at(1, RW | DELETE)]
}
fn ltrim(cx: &mut Context, args: Args) -> Result {
    let (start, stop) = (integer(args[2])?, integer(args[3])?);
    if let Some(mut list) = cx.db.write::<List>(args[1])? {
        list.update("ltrim", |list| {
            let kept = index_range(start, stop, list.len());
            list.pop(End::Tail, list.len() - kept.end, &cx.limits, &mut |_| {});
            list.pop(End::Head, kept.start, &cx.limits, &mut |_| {});
        });
    }
    cx.ok()
}
