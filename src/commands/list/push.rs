//! Adding elements at the ends.

use super::push_event;
use crate::commands::{Args, Command, Context, command};
use crate::resp::Result;
use crate::types::{End, List};

pub const COMMANDS: &[Command] = &[LPUSH, RPUSH, LPUSHX, RPUSHX];

command! {
    /// Puts each element in turn at the head of a list, so the last comes first, and gives the new length.
    LPUSH = "lpush" "key element..." -> "integer",
    |cx, args| push(cx, args, End::Head, true), arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
command! {
    /// Puts elements at the tail of a list, and gives the new length.
    RPUSH = "rpush" "key element..." -> "integer",
    |cx, args| push(cx, args, End::Tail, true), arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
command! {
    /// As LPUSH, but gives 0 and makes no list if there is none.
    LPUSHX = "lpushx" "key element..." -> "integer",
    |cx, args| push(cx, args, End::Head, false), arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
command! {
    /// As RPUSH, but gives 0 and makes no list if there is none.
    RPUSHX = "rpushx" "key element..." -> "integer",
    |cx, args| push(cx, args, End::Tail, false), arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
fn push(cx: &mut Context, args: Args, end: End, creates: bool) -> Result {
    let mut list = cx.db.write_or_create::<List>(args[1])?;
    if creates || !list.is_new() {
        list.update(push_event(end), |list| list.extend(end, &args[2..], &cx.limits));
    }
    cx.reply.count(list.len());
    Ok(())
}
