//! Asking for a snapshot. The journal takes it, and reports back through [`Persistence`].
//!
//! The log and the snapshot are one mechanism here, so BGSAVE and BGREWRITEAOF do the same.

use super::info::Lines;
use crate::commands::args::is;
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::frame::Reader;
use crate::resp::{Error, Reply, Result};

pub const COMMANDS: &[Command] = &[SAVE, BGSAVE, BGREWRITEAOF, LASTSAVE];

#[derive(Default)]
pub struct Persistence {
    /// A command has asked for a snapshot, and none has begun since.
    pub is_wanted: bool,
    pub saved_at: Option<i64>,
    pub snapshot_bytes: u64,
    pub log_bytes: u64,
    saves: u64,
    has_failed: bool,
    /// The count of writes that the last snapshot holds.
    saved_writes: u64,
    running: Option<Running>,
}

struct Running {
    began_at: i64,
    writes: u64,
    /// The SAVE commands that came before it began.
    waits: Vec<u64>,
}

impl Context {
    pub fn save_began(&mut self) {
        let is_save = |args: &[u8]| {
            let mut reader = Reader(args);
            reader.varint().and_then(|_| reader.bytes()).is_some_and(|name| is(name, "SAVE"))
        };
        let waits = self.server.waits.iter().filter(|(_, wait)| is_save(&wait.block.args));
        let waits = waits.map(|(id, _)| id).collect();
        let running = Running { began_at: self.db.now(), writes: self.db.log.writes, waits };
        (self.server.persistence.is_wanted, self.server.persistence.running) =
            (false, Some(running));
    }

    pub fn save_ended(&mut self, is_stored: bool) {
        let persistence = &mut self.server.persistence;
        let Some(running) = persistence.running.take() else { return };
        persistence.has_failed = !is_stored;
        if is_stored {
            (persistence.saved_at, persistence.saved_writes) =
                (Some(running.began_at), running.writes);
            persistence.saves += 1;
        }
        let error = (!is_stored).then_some("ERR the storage quota has no room for a snapshot");
        running.waits.into_iter().for_each(|wait| self.end_wait(wait, error));
    }
}

pub fn info(cx: &mut Context, lines: &mut Lines) {
    let state = &cx.server.persistence;
    let is_busy = u64::from(state.is_wanted || state.running.is_some());
    let counts = [
        ("loading", 0),
        ("rdb_changes_since_last_save", cx.db.log.writes - state.saved_writes),
        ("rdb_bgsave_in_progress", is_busy),
        ("rdb_last_save_time", last_save(cx) as u64),
        ("rdb_saves", state.saves),
        ("aof_enabled", cx.db.log.enabled.into()),
        ("aof_rewrite_in_progress", is_busy),
        ("aof_current_size", state.snapshot_bytes + state.log_bytes),
        ("aof_base_size", state.snapshot_bytes),
    ];
    counts.iter().for_each(|(name, count)| lines.number(name, *count).end());
    let status = if state.has_failed { "err" } else { "ok" };
    lines.text("rdb_last_bgsave_status", status).text("aof_last_bgrewrite_status", status);
}

fn last_save(cx: &Context) -> i64 {
    cx.server.persistence.saved_at.unwrap_or(cx.server.started_at) / 1000
}

fn ask(cx: &mut Context) -> Result {
    if !cx.db.log.enabled {
        return Err(Error::Text(
            "ERR this database is in memory and has no store: open it with a name, or export it with snapshot()",
        ));
    }
    cx.server.persistence.is_wanted = true;
    Ok(())
}

command! {
    /// Stores a snapshot in place of the log, and replies once that is done. Other commands go on meanwhile.
    SAVE = "save" "" -> "ok",
    save, arity 1, [ADMIN | NOSCRIPT | NO_ASYNC_LOADING | NO_MULTI], []
}
fn save(cx: &mut Context, _: Args) -> Result {
    ask(cx)?;
    cx.block(Block { timeout_reply: Reply::ok, ..Block::on(Kind::String, &[], None) })
}

command! {
    /// Begins to store a snapshot in place of the log. If one is under way, another follows it.
    BGSAVE = "bgsave" "[SCHEDULE]" -> "status",
    bgsave, arity -1, [ADMIN | NOSCRIPT | NO_ASYNC_LOADING], []
}
fn bgsave(cx: &mut Context, args: Args) -> Result {
    if args.len() > 2 || args.get(1).is_some_and(|option| !is(option, "SCHEDULE")) {
        return Err(Error::Syntax);
    }
    ask(cx).map(|()| cx.reply.status(b"Background saving started"))
}

command! {
    /// Begins to compact the log. It is the same work as BGSAVE's.
    BGREWRITEAOF = "bgrewriteaof" "" -> "status",
    bgrewriteaof, arity 1, [ADMIN | NOSCRIPT | NO_ASYNC_LOADING], []
}
fn bgrewriteaof(cx: &mut Context, _: Args) -> Result {
    ask(cx).map(|()| cx.reply.status(b"Background append only file rewriting started"))
}

command! {
    /// Gives the Unix time of the stored snapshot or, if there is none, of the engine's start.
    LASTSAVE = "lastsave" "" -> "integer",
    lastsave, arity 1, [LOADING | STALE | FAST | DANGEROUS], []
}
fn lastsave(cx: &mut Context, _: Args) -> Result {
    cx.reply.integer(last_save(cx));
    Ok(())
}
