//! Transactions. The engine queues commands while one is open; EXEC runs them.

use super::{Args, Command, Context, Family, command};
use crate::connection::Transaction;
use crate::resp::frame::Reader;
use crate::resp::{Error, Result};

pub const FAMILY: Family = Family { group: "transactions", commands: &[COMMANDS] };
const COMMANDS: &[Command] = &[MULTI, EXEC, DISCARD, WATCH, UNWATCH];

command! {
    /// Opens a transaction: the commands that follow are queued until EXEC.
    MULTI = "multi" "" -> "ok",
    multi, arity 1, [NOSCRIPT | LOADING | STALE | FAST | ALLOW_BUSY | UNQUEUED], []
}
fn multi(cx: &mut Context, _: Args) -> Result {
    if cx.client.transaction.is_some() {
        return Err(Error::Text("ERR MULTI calls can not be nested"));
    }
    cx.client.transaction = Some(Transaction::default());
    cx.ok()
}

command! {
    /// Runs the queued commands with no other between them, and lists their replies. If a watched key changed, it runs none and gives null.
    EXEC = "exec" "" -> "[any]?",
    exec, arity 1, [NOSCRIPT | LOADING | STALE | SKIP_SLOWLOG | UNQUEUED | QUICK], []
}
fn exec(cx: &mut Context, _: Args) -> Result {
    let transaction = cx.client.transaction.take().ok_or(Error::Text("ERR EXEC without MULTI"))?;
    let broken = is_watch_broken(cx);
    cx.unwatch();
    if transaction.needs_memory && !cx.fits(0) && !cx.evict() {
        return Err(abort_because(&Error::OutOfMemory));
    }
    if transaction.aborted {
        return Err(Error::Text("EXECABORT Transaction discarded because of previous errors."));
    }
    if broken {
        cx.reply.null_array();
        return Ok(());
    }
    cx.reply.array(transaction.len);
    let (mut queued, mut args) = (Reader(&transaction.queued), Vec::new());
    cx.nest(|cx| {
        while queued.args(&mut args).is_some() {
            cx.call_by_name(&args);
            args.clear();
        }
    });
    Ok(())
}

/// The error of an EXEC that is itself refused.
pub fn abort_because(error: &Error) -> Error {
    let cause = error.text("exec");
    Error::join(&[
        b"EXECABORT Transaction discarded because of: ",
        cause.strip_prefix(b"ERR ").unwrap_or(&cause),
    ])
}

/// A watched key that has expired meanwhile counts as changed, though nothing has removed it yet.
fn is_watch_broken(cx: &mut Context) -> bool {
    for (db, key) in &cx.client.watched {
        cx.db.select(*db);
        cx.db.kind(key);
    }
    cx.db.select(cx.client.db);
    cx.announce_changes();
    cx.client.watch_broken
}

command! {
    /// Drops the queued commands and ends the transaction.
    DISCARD = "discard" "" -> "ok",
    discard, arity 1, [NOSCRIPT | LOADING | STALE | FAST | ALLOW_BUSY | UNQUEUED], []
}
fn discard(cx: &mut Context, args: Args) -> Result {
    cx.client.transaction.take().ok_or(Error::Text("ERR DISCARD without MULTI"))?;
    unwatch(cx, args)
}

command! {
    /// Makes this client's next EXEC run nothing if any of the keys changes before it.
    WATCH = "watch" "key..." -> "ok",
    watch, arity -2, [NOSCRIPT | LOADING | STALE | FAST | ALLOW_BUSY | UNQUEUED], [range(1, -1, 1, RO)]
}
fn watch(cx: &mut Context, args: Args) -> Result {
    if cx.client.transaction.is_some() {
        return Err(Error::Text("ERR WATCH inside MULTI is not allowed"));
    }
    // A key that had expired before is removed now, so that its removal is no change.
    args[1..].iter().for_each(|key| _ = cx.db.kind(key));
    cx.announce_changes();
    for &key in &args[1..] {
        if cx.server.watchers.add(cx.client.db, key, cx.client.id.into()) {
            cx.client.watched.push((cx.client.db, key.into()));
        }
    }
    cx.review_watching();
    cx.ok()
}

command! {
    /// Stops watching every key.
    UNWATCH = "unwatch" "" -> "ok",
    unwatch, arity 1, [NOSCRIPT | LOADING | STALE | FAST | ALLOW_BUSY], []
}
fn unwatch(cx: &mut Context, _: Args) -> Result {
    cx.unwatch();
    cx.ok()
}
