//! OBJECT: how a value is held and used.

use crate::commands::{Args, Command, Context, command, help, needs_subcommand};
use crate::keyspace::Entry;
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[OBJECT, ENCODING, IDLETIME, FREQ, REFCOUNT, HELP];

command! {
    /// Tells how a value is held and used.
    OBJECT = "object" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists OBJECT's subcommands.
    HELP = "object|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Names the form in which a value is held, in Redis's words: listpack, hashtable, intset and so on.
    ENCODING = "object|encoding" "key" -> "string?",
    encoding, arity 3, [READONLY], [at(2, RO)]
}
fn encoding(cx: &mut Context, args: Args) -> Result {
    cx.reply.bulk_or_null(cx.db.inspect(args[2]).map(|(entry, _)| entry.encoding().as_bytes()));
    Ok(())
}

command! {
    /// Gives the seconds since a key was last used. An LFU policy does not keep that.
    IDLETIME = "object|idletime" "key" -> "integer?",
    |cx, args| usage(cx, args, false), arity 3, [READONLY], [at(2, RO)]
}
command! {
    /// Gives the logarithmic count of a key's uses, which only an LFU policy keeps.
    FREQ = "object|freq" "key" -> "integer?",
    |cx, args| usage(cx, args, true), arity 3, [READONLY], [at(2, RO)]
}
fn usage(cx: &mut Context, args: Args, frequency: bool) -> Result {
    const NOTE: &[u8] = b" not tracked. Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.";
    let stamp = cx.db.inspect(args[2]).map(|(entry, _)| Entry::last_use(entry));
    match (stamp, frequency, cx.db.memory.policy.counts_uses()) {
        (None, ..) => cx.reply.null(),
        (Some(stamp), true, true) => cx.reply.integer(cx.db.frequency(stamp).into()),
        (Some(stamp), false, false) => cx.reply.integer((cx.db.idle_time(stamp) / 1000) as i64),
        (_, true, false) => {
            return Err(Error::join(&[
                b"ERR An LFU maxmemory policy is not selected, access frequency",
                NOTE,
            ]));
        }
        (_, false, true) => {
            return Err(Error::join(&[
                b"ERR An LFU maxmemory policy is selected, idle time",
                NOTE,
            ]));
        }
    }
    Ok(())
}

command! {
    /// Gives 1 for a key that exists, as no value is shared.
    REFCOUNT = "object|refcount" "key" -> "integer?",
    refcount, arity 3, [READONLY], [at(2, RO)]
}
fn refcount(cx: &mut Context, args: Args) -> Result {
    match cx.db.inspect(args[2]) {
        Some(_) => cx.reply.integer(1),
        None => cx.reply.null(),
    }
    Ok(())
}
