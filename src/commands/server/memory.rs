//! MEMORY: what keys take.

use crate::commands::args::{Options, integer};
use crate::commands::{Args, Command, Context, command, help, needs_subcommand};
use crate::keyspace::block_size;
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[MEMORY, HELP, USAGE, STATS];

/// A key's share of the table: a bucket of 5 bytes at a load of 0.62.
const BUCKET_SHARE: usize = 8;

command! {
    /// Tells where memory goes.
    MEMORY = "memory" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists MEMORY's subcommands.
    HELP = "memory|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Gives the bytes that a key and its value take. It counts every element, whatever SAMPLES says.
    USAGE = "memory|usage" "key [SAMPLES count:int]" -> "integer?",
    usage, arity -3, [READONLY], [at(2, RO)]
}
fn usage(cx: &mut Context, args: Args) -> Result {
    let mut options = Options(&args[3..]);
    while !options.is_empty() {
        if integer(options.value("SAMPLES").ok_or(Error::Syntax)?)? < 0 {
            return Err(Error::Syntax);
        }
    }
    match cx.db.kind(args[2]).and_then(|_| cx.db.peek(args[2])) {
        Some(entry) => cx.reply.count(block_size(entry.heap_size()) + BUCKET_SHARE),
        None => cx.reply.null(),
    }
    Ok(())
}

command! {
    /// Gives the bytes that are allocated, those of them that are only buffers, and the number of keys.
    STATS = "memory|stats" "" -> "[string | integer]",
    stats, arity 2, [], []
}
fn stats(cx: &mut Context, _: Args) -> Result {
    cx.measure_memory();
    let (memory, databases) = (&cx.db.memory, cx.db.databases());
    let keys: usize = databases.iter().map(|db| db.entries().len()).sum();
    let figures = [
        ("total.allocated", memory.allocated()),
        ("clients.normal", memory.buffers),
        ("overhead.db.hashtable.lut", databases.iter().map(|db| db.entries().heap_size()).sum()),
        ("keys.count", keys),
        ("keys.bytes-per-key", memory.used().checked_div(keys).unwrap_or(0)),
        ("allocator.resident", memory.held()),
    ];
    cx.reply.map(figures.len());
    for (name, figure) in figures {
        cx.reply.text(name);
        cx.reply.count(figure);
    }
    Ok(())
}
