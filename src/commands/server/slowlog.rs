//! The slow log. Timing a command costs as much as running a short one, so the FAST and QUICK ones
//! are timed only when the threshold is under a millisecond.

use super::monitor::redacted;
use crate::commands::args::{integer_in, to_usize};
use crate::commands::flags::SKIP_SLOWLOG;
use crate::commands::{Args, Command, Context, command, help, needs_subcommand, subcommand_arity};
use crate::resp::{Protocol, Reply, Result, Tape, with_integer};
use std::collections::VecDeque;

pub const COMMANDS: &[Command] = &[SLOWLOG, HELP, GET, LEN, RESET];

const QUICK_ELEMENTS: usize = 200;
const KEPT_ARGUMENTS: usize = 32;
const KEPT_BYTES: usize = 128;

pub struct SlowLog {
    /// In microseconds. If negative, nothing is logged.
    pub threshold: i64,
    pub max_len: usize,
    /// Each as SLOWLOG GET gives it, the newest first.
    entries: VecDeque<Tape>,
    next_id: i64,
    pub stopwatch: fn() -> f64,
    /// The commands that the log or a script runs are not timed.
    pub suspended: bool,
    /// When the running command began, if it is timed.
    pub started: Option<f64>,
}

impl SlowLog {
    pub fn new(stopwatch: fn() -> f64) -> Self {
        Self {
            threshold: 10_000,
            max_len: 128,
            entries: VecDeque::new(),
            next_id: 0,
            stopwatch,
            suspended: false,
            started: None,
        }
    }

    #[inline(always)]
    pub fn times_all(&self) -> bool {
        (self.threshold as u64) < 1000
    }

    /// Times the running command from now on, unless it is timed already.
    pub fn start(&mut self) {
        self.start_ago(0);
    }

    /// As `start`, for a QUICK command that is about to go through `elements` elements, if those are many.
    #[inline(always)]
    pub fn expect(&mut self, elements: usize) {
        if elements > QUICK_ELEMENTS {
            self.start();
        }
    }

    /// As `start`, for a command that only now turns out to be slow.
    pub fn start_ago(&mut self, milliseconds: i64) {
        if self.started.is_none() && self.threshold >= 0 && !self.suspended {
            self.started = Some((self.stopwatch)() - milliseconds as f64);
        }
    }
}

impl Context {
    pub fn log_if_slow(&mut self, command: &Command, args: Args, started: f64) {
        let log = &mut self.server.slowlog;
        let micros = (((log.stopwatch)() - started) * 1000.0) as i64;
        if micros.max(0) < log.threshold || log.threshold < 0 || command.is(SKIP_SLOWLOG) {
            return;
        }
        let mut entry = Reply::new(Protocol::Resp2);
        entry.array(6);
        [log.next_id, self.db.now() / 1000, micros]
            .into_iter()
            .for_each(|number| entry.integer(number));
        abridge(&mut entry, args);
        entry.bulk(&self.client.address);
        entry.bulk(&self.client.name);
        log.next_id += 1;
        log.entries.push_front(entry.into_tape());
        log.entries.truncate(log.max_len);
    }
}

fn abridge(entry: &mut Reply, args: Args) {
    let more = |start: &[u8], count: usize, unit: &[u8]| {
        with_integer(count as i64, |count| [start, b"... (", count, b" more ", unit].concat())
    };
    entry.array(args.len().min(KEPT_ARGUMENTS));
    for index in 0..args.len().min(KEPT_ARGUMENTS) {
        match redacted(args, index) {
            _ if index + 1 == KEPT_ARGUMENTS && args.len() > KEPT_ARGUMENTS => {
                entry.bulk(&more(b"", args.len() - index, b"arguments)"))
            }
            arg if arg.len() > KEPT_BYTES => {
                entry.bulk(&more(&arg[..KEPT_BYTES], arg.len() - KEPT_BYTES, b"bytes)"))
            }
            arg => entry.bulk(arg),
        }
    }
}

command! {
    /// Reads the log of commands that took longer than the setting `slowlog-log-slower-than`.
    SLOWLOG = "slowlog" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists SLOWLOG's subcommands.
    HELP = "slowlog|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Lists the latest slow commands, 10 unless told and all for -1: number, Unix time, microseconds, arguments, and the client's address and name.
    GET = "slowlog|get" "[count:int]" -> "[(integer, integer, integer, [string], string, string)]",
    get, arity -2, [ADMIN | LOADING | STALE], []
}
fn get(cx: &mut Context, args: Args) -> Result {
    let count = match args[2..] {
        [] => 10,
        [count] => {
            integer_in(count, -1, i64::MAX, "ERR count should be greater than or equal to -1")?
        }
        _ => return Err(subcommand_arity(args)),
    };
    let entries =
        cx.server.slowlog.entries.iter().take(if count < 0 { usize::MAX } else { to_usize(count) });
    cx.reply.array(entries.len());
    entries.for_each(|entry| cx.reply.append(entry));
    Ok(())
}

command! {
    /// Counts the entries of the slow log.
    LEN = "slowlog|len" "" -> "integer",
    len, arity 2, [ADMIN | LOADING | STALE], []
}
fn len(cx: &mut Context, _: Args) -> Result {
    cx.reply.count(cx.server.slowlog.entries.len());
    Ok(())
}

command! {
    /// Empties the slow log.
    RESET = "slowlog|reset" "" -> "ok",
    reset, arity 2, [ADMIN | LOADING | STALE], []
}
fn reset(cx: &mut Context, _: Args) -> Result {
    cx.server.slowlog.entries.clear();
    cx.ok()
}
