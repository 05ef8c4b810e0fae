//! Taking elements from the ends, at once or after a wait.

use super::{END_TOKENS, ENDS, pop_event};
use crate::commands::args::{self, MultiPop, timeout_seconds};
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::{Error, Result};
use crate::types::{End, List};

pub const COMMANDS: &[Command] = &[LPOP, RPOP, BLPOP, BRPOP, LMPOP, BLMPOP];

command! {
    /// Takes the first element of a list, or with a count up to that many. Null if there is no list.
    LPOP = "lpop" "key [count:int]" -> "count => [string]?; string?",
    |cx, args| pop(cx, args, End::Head), arity -2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
command! {
    /// Takes the last element of a list, or with a count up to that many. Null if there is no list.
    RPOP = "rpop" "key [count:int]" -> "count => [string]?; string?",
    |cx, args| pop(cx, args, End::Tail), arity -2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
fn pop(cx: &mut Context, args: Args, end: End) -> Result {
    let count = match args[2..] {
        [] => None,
        [count] => Some(args::count(count)?),
        _ => return Err(Error::Arity),
    };
    match (take(cx, args[1], end, count, false)?, count) {
        (true, _) => {}
        (false, None) => cx.reply.null(),
        (false, Some(_)) => cx.reply.null_array(),
    }
    Ok(())
}

command! {
    /// Takes the first element of the first list that has one, and gives its key too. If none has, it
    /// waits up to `timeout` seconds, or for ever with 0, and then gives null.
    BLPOP = "blpop" "key... timeout:float" -> "(string, string)?",
    |cx, args| pop_or_wait(cx, args, End::Head), arity -3, [WRITE | BLOCKING | QUICK], [range(1, -2, 1, RW | ACCESS | DELETE)]
}
command! {
    /// As BLPOP, but takes the last element.
    BRPOP = "brpop" "key... timeout:float" -> "(string, string)?",
    |cx, args| pop_or_wait(cx, args, End::Tail), arity -3, [WRITE | BLOCKING | QUICK], [range(1, -2, 1, RW | ACCESS | DELETE)]
}
fn pop_or_wait(cx: &mut Context, args: Args, end: End) -> Result {
    let last = args.len() - 1;
    take_from_any(cx, &args[1..last], end, None, Some(args[last]))
}

command! {
    /// Takes up to `count` elements, or one, from an end of the first list that has any, and gives its key too.
    LMPOP = "lmpop" "numkeys:int key... <LEFT | RIGHT> [COUNT count:int]" -> "(string, [string])?",
    |cx, args| pop_many(cx, &args[1..], None), arity -4, [WRITE], [counted(1, 1, RW | ACCESS | DELETE)]
}
command! {
    /// As LMPOP, but waits up to `timeout` seconds for an element, or for ever with 0.
    BLMPOP = "blmpop" "timeout:float numkeys:int key... <LEFT | RIGHT> [COUNT count:int]" -> "(string, [string])?",
    |cx, args| pop_many(cx, &args[2..], Some(args[1])), arity -5, [WRITE | BLOCKING], [counted(2, 1, RW | ACCESS | DELETE)]
}
fn pop_many(cx: &mut Context, args: Args, timeout: Option<&[u8]>) -> Result {
    let MultiPop { keys, end, count } = MultiPop::parse(args, END_TOKENS)?;
    take_from_any(cx, keys, ENDS[end], Some(count), timeout)
}

fn take_from_any(
    cx: &mut Context,
    keys: Args,
    end: End,
    count: Option<usize>,
    timeout: Option<&[u8]>,
) -> Result {
    let wait = timeout.map(|timeout| timeout_seconds(&mut cx.db, timeout)).transpose()?;
    for key in keys {
        if take(cx, key, end, count, true)? {
            return Ok(());
        }
    }
    match wait {
        Some(deadline) => return cx.block(Block::on(Kind::List, keys, deadline)),
        None => cx.reply.null_array(),
    }
    Ok(())
}

/// Pops into the reply: one element, or an array for a count. With no such list it says so, and writes nothing.
fn take(
    cx: &mut Context,
    key: &[u8],
    end: End,
    count: Option<usize>,
    with_key: bool,
) -> Result<bool> {
    let Some(mut list) = cx.db.write::<List>(key)? else { return Ok(false) };
    if with_key {
        cx.reply.array(2);
        cx.reply.bulk(key);
    }
    list.update(pop_event(end), |list| {
        if let Some(count) = count {
            cx.reply.array(count.min(list.len()));
        }
        list.pop(end, count.unwrap_or(1), &cx.limits, &mut |element| cx.reply.bulk(element));
        count != Some(0)
    });
    Ok(true)
}
