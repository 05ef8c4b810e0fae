//! Counting, emptying and exchanging databases.

use crate::commands::args::{choice, database_in_range, integer_in};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::DATABASES;
use crate::resp::{Error, Result};
use std::ops::Range;

pub const COMMANDS: &[Command] = &[DBSIZE, FLUSHDB, FLUSHALL, SWAPDB];

command! {
    /// Counts the keys in this database.
    DBSIZE = "dbsize" "" -> "integer",
    dbsize, arity 1, [READONLY | FAST], []
}
fn dbsize(cx: &mut Context, _: Args) -> Result {
    cx.db.catch_up();
    cx.reply.count(cx.db.current().entries().len());
    Ok(())
}

command! {
    /// Deletes every key in this database.
    FLUSHDB = "flushdb" "[ASYNC | SYNC]" -> "ok",
    |cx, args| flush(cx, args, cx.db.selected()..cx.db.selected() + 1), arity -1, [WRITE | DANGEROUS], []
}
command! {
    /// Deletes every key in all 16 databases.
    FLUSHALL = "flushall" "[ASYNC | SYNC]" -> "ok",
    |cx, args| flush(cx, args, 0..DATABASES), arity -1, [WRITE | DANGEROUS], []
}
fn flush(cx: &mut Context, args: Args, databases: Range<usize>) -> Result {
    match args[1..] {
        [] => {}
        [mode] => _ = choice(mode, "ASYNC SYNC")?,
        _ => return Err(Error::Syntax),
    }
    for db in databases {
        cx.touch_database(db, db);
        cx.db.flush(db);
    }
    cx.invalidate(None, true);
    cx.ok()
}

command! {
    /// Exchanges the contents of two databases, for every client.
    SWAPDB = "swapdb" "index1:int index2:int" -> "ok",
    swapdb, arity 3, [WRITE | FAST | DANGEROUS], []
}
fn swapdb(cx: &mut Context, args: Args) -> Result {
    let first =
        integer_in(args[1], i32::MIN.into(), i32::MAX.into(), "ERR invalid first DB index")?;
    let second =
        integer_in(args[2], i32::MIN.into(), i32::MAX.into(), "ERR invalid second DB index")?;
    let (first, second) = (database_in_range(first)?, database_in_range(second)?);
    if first != second {
        cx.touch_database(first, second);
        cx.touch_database(second, first);
        cx.db.swap(first, second);
        cx.invalidate(None, true);
    }
    cx.ok()
}
