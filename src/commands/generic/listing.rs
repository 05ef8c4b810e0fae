//! Listing keys. An expired key is never listed, though it may not be removed yet.

use crate::commands::args::{self, is};
use crate::commands::scan::{Scan, cursor};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Database, Entry, Timer};
use crate::resp::{Reply, Result, glob_matches};
use crate::types::{Bytes, Keyed};

pub const COMMANDS: &[Command] = &[KEYS, SCAN, RANDOMKEY];

command! {
    /// Lists the keys that match a glob pattern. It visits every key; SCAN does that in steps.
    KEYS = "keys" "pattern" -> "[string]",
    keys, arity 2, [READONLY | DANGEROUS], []
}
fn keys(cx: &mut Context, args: Args) -> Result {
    let pattern = args::pattern(args[1])?;
    cx.db.expire_due(usize::MAX);
    let (list, mut count) = (cx.reply.begin(), 0);
    for entry in cx.db.current().entries().iter() {
        if pattern.is_none_or(|pattern| glob_matches(pattern, entry.key(), false)) {
            cx.reply.bulk(entry.key());
            count += 1;
        }
    }
    cx.reply.finish(list, Reply::array, count);
    Ok(())
}

command! {
    /// Lists some keys and gives a cursor for the next call. Begin with 0, and end when 0 comes back.
    /// A key that exists all along is listed at least once.
    SCAN = "scan" "cursor [MATCH pattern] [COUNT count:int] [TYPE type]" -> "(string, [string])",
    scan, arity -2, [READONLY], []
}
fn scan(cx: &mut Context, args: Args) -> Result {
    let mut scan = Scan::new(cursor(args[1])?, &args[2..], None)?;
    let (now, database) = (cx.db.now(), cx.db.current());
    let mut doubtful = Vec::new();
    let next = database.entries().scan(scan.cursor, scan.count, &mut |entry| {
        if scan.type_name.is_some_and(|name| !is(name, entry.kind().name())) {
        } else if is_due(database, entry, now) {
            doubtful.push(Bytes::from(entry.key()));
        } else {
            scan.offer(entry.key());
        }
    });
    doubtful.iter().filter(|key| cx.db.kind(key).is_some()).for_each(|key| _ = scan.offer(key));
    scan.reply(&mut cx.reply, next);
    Ok(())
}

/// Whether the key, or one of its fields, has expired.
fn is_due(database: &Database, entry: &Entry, now: i64) -> bool {
    Timer::BOTH.iter().any(|&timer| database.deadline(entry, timer).is_some_and(|at| at < now))
}

command! {
    /// Gives a key chosen at random, or null if there is none.
    RANDOMKEY = "randomkey" "" -> "string?",
    randomkey, arity 1, [READONLY | QUICK], []
}
fn randomkey(cx: &mut Context, _: Args) -> Result {
    loop {
        let key =
            cx.db.current().entries().random(&mut cx.rng).map(|entry| Bytes::from(entry.key()));
        if key.as_ref().is_none_or(|key| cx.db.kind(key).is_some()) {
            cx.reply.bulk_or_null(key.as_deref());
            return Ok(());
        }
    }
}
