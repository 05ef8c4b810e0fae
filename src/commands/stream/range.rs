//! The length of a stream, and its entries between two IDs.

use super::ids::{parse_end, parse_start, reply_entries};
use crate::commands::args::{Options, integer, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::Stream;

pub const COMMANDS: &[Command] = &[XLEN, XRANGE, XREVRANGE];

command! {
    /// Counts the entries of a stream.
    XLEN = "xlen" "key" -> "integer",
    xlen, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn xlen(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read::<Box<Stream>>(args[1])?.map_or(0, |stream| stream.len()));
    Ok(())
}

command! {
    /// Reads the entries between two IDs, the oldest first. `-` and `+` are the ends of the stream,
    /// and `(` before an ID leaves that one out.
    XRANGE = "xrange" "key start end [COUNT count:int]" -> "[(string, [string])]",
    |cx, args| range(cx, args, false), arity -4, [READONLY], [at(1, RO | ACCESS)]
}

command! {
    /// As XRANGE, but the newest first, and with the end before the start.
    XREVRANGE = "xrevrange" "key end start [COUNT count:int]" -> "[(string, [string])]",
    |cx, args| range(cx, args, true), arity -4, [READONLY], [at(1, RO | ACCESS)]
}

fn range(cx: &mut Context, args: Args, reverse: bool) -> Result {
    let (start, end) = if reverse { (args[3], args[2]) } else { (args[2], args[3]) };
    let (start, end) = (parse_start(start)?, parse_end(end)?);
    let (mut options, mut count) = (Options(&args[4..]), usize::MAX);
    while !options.is_empty() {
        count = to_usize(integer(options.value("COUNT").ok_or(Error::Syntax)?)?);
    }
    match cx.db.read::<Box<Stream>>(args[1])? {
        None => cx.reply.array(0),
        Some(_) if count == 0 => cx.reply.null_array(),
        Some(stream) => {
            _ = reply_entries(&mut cx.reply, stream.log.range(start, end, reverse), count)
        }
    }
    Ok(())
}
