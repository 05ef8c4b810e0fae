//! Moving an element from one list to another.

use super::{parse_end, pop_event, push_event};
use crate::commands::args::timeout_seconds;
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::Result;
use crate::types::{Bytes, End, List};

pub const COMMANDS: &[Command] = &[LMOVE, BLMOVE, RPOPLPUSH, BRPOPLPUSH];

command! {
    /// Moves an element from an end of one list to an end of another, or of the same, and gives it.
    /// Null if there is no source.
    LMOVE = "lmove" "source:key destination:key <LEFT | RIGHT> <LEFT | RIGHT>" -> "string?",
    lmove, arity 5, [WRITE | DENYOOM | QUICK], [at(1, RW | ACCESS | DELETE), at(2, RW | INSERT)]
}
command! {
    /// As LMOVE, but waits up to `timeout` seconds for an element, or for ever with 0.
    BLMOVE = "blmove" "source:key destination:key <LEFT | RIGHT> <LEFT | RIGHT> timeout:float" -> "string?",
    lmove, arity 6, [WRITE | DENYOOM | BLOCKING | QUICK], [at(1, RW | ACCESS | DELETE), at(2, RW | INSERT)]
}
fn lmove(cx: &mut Context, args: Args) -> Result {
    move_or_wait(cx, args, parse_end(args[3])?, parse_end(args[4])?, args.get(5).copied())
}

command! {
    /// The older form of LMOVE with RIGHT and LEFT.
    RPOPLPUSH = "rpoplpush" "source:key destination:key" -> "string?",
    rpoplpush, arity 3, [WRITE | DENYOOM | QUICK], [at(1, RW | ACCESS | DELETE), at(2, RW | INSERT)]
}
command! {
    /// The older form of BLMOVE with RIGHT and LEFT.
    BRPOPLPUSH = "brpoplpush" "source:key destination:key timeout:float" -> "string?",
    rpoplpush, arity 4, [WRITE | DENYOOM | BLOCKING | QUICK], [at(1, RW | ACCESS | DELETE), at(2, RW | INSERT)]
}
fn rpoplpush(cx: &mut Context, args: Args) -> Result {
    move_or_wait(cx, args, End::Tail, End::Head, args.get(3).copied())
}

fn move_or_wait(
    cx: &mut Context,
    args: Args,
    from: End,
    to: End,
    timeout: Option<&[u8]>,
) -> Result {
    let wait = timeout.map(|timeout| timeout_seconds(&mut cx.db, timeout)).transpose()?;
    match (move_element(cx, args[1], args[2], from, to)?, wait) {
        (None, Some(deadline)) if cx.can_block() => {
            return cx.block(Block::on(Kind::List, &args[1..2], deadline));
        }
        (element, _) => cx.reply.bulk_or_null(element.as_deref()),
    }
    Ok(())
}

/// The push comes first: it may fail, and a list that turns on itself must never be empty.
fn move_element(
    cx: &mut Context,
    source: &[u8],
    destination: &[u8],
    from: End,
    to: End,
) -> Result<Option<Bytes>> {
    let outermost =
        cx.db.write::<List>(source)?.and_then(|list| list.iter_from(from).next().map(Bytes::from));
    let Some(element) = outermost else { return Ok(None) };
    cx.db
        .write_or_create::<List>(destination)?
        .update(push_event(to), |list| list.push(to, &element, &cx.limits));
    if let Some(mut list) = cx.db.write::<List>(source)? {
        list.update(pop_event(from), |list| list.pop(from, 1, &cx.limits, &mut |_| {}));
    }
    Ok(Some(element))
}
