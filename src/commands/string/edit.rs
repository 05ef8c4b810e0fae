//! Changing a string in place.

use crate::commands::args::integer;
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Ttl, Write};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[APPEND, SETRANGE];

command! {
    /// Adds bytes to the end of a string, which starts empty, and gives its new length.
    APPEND = "append" "key value" -> "integer",
    append, arity 3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
fn append(cx: &mut Context, args: Args) -> Result {
    if let Some(mut string) = cx.db.write::<Vec<u8>>(args[1])? {
        let end = string.len() as u64;
        cx.reply.count(write_at(&mut string, end, args[2], "append")?);
        return Ok(());
    }
    cx.db.place(args[1]).edit_string(args[2], Ttl::Clear, "append");
    cx.reply.count(args[2].len());
    Ok(())
}

command! {
    /// Overwrites a string from a byte offset on, padding it with zero bytes, and gives its new length.
    SETRANGE = "setrange" "key offset:int value" -> "integer",
    setrange, arity 4, [WRITE | DENYOOM | QUICK], [at(1, RW | UPDATE)]
}
fn setrange(cx: &mut Context, args: Args) -> Result {
    let offset =
        u64::try_from(integer(args[2])?).map_err(|_| Error::Text("ERR offset is out of range"))?;
    let len = match args[3] {
        [] => cx.db.place(args[1]).string()?.map_or(0, <[u8]>::len),
        bytes => write_at(&mut cx.db.write_or_create(args[1])?, offset, bytes, "setrange")?,
    };
    cx.reply.count(len);
    Ok(())
}

fn write_at(
    string: &mut Write<Vec<u8>>,
    offset: u64,
    bytes: &[u8],
    event: &'static str,
) -> Result<usize> {
    let end = string.make_room(offset + bytes.len() as u64)?;
    string.update(event, |string| {
        string.resize(string.len().max(end), 0);
        string[end - bytes.len()..end].copy_from_slice(bytes);
    });
    Ok(string.len())
}
