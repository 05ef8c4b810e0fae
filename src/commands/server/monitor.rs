//! MONITOR: a line for each command that runs.

use crate::commands::args::is;
use crate::commands::{Args, Command, Context, Server, command};
use crate::resp::{ESCAPES, Error, Reply, Result, push_integer, with_integer};

pub const COMMANDS: &[Command] = &[MONITOR];

command! {
    /// Makes this connection receive a line for each command that any client runs.
    MONITOR = "monitor" "" -> "ok",
    monitor, arity 1, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn monitor(cx: &mut Context, _: Args) -> Result {
    if !cx.can_block() {
        return Err(Error::Text("ERR MONITOR isn't allowed for DENY BLOCKING client"));
    }
    if !std::mem::replace(&mut cx.client.monitoring, true) {
        cx.server.monitors.push(cx.client.id);
    }
    cx.ok()
}

impl Context {
    /// For a command that is SKIP_MONITOR only so that it can choose its moment.
    #[inline(always)]
    pub fn show_monitors(&mut self, args: Args) {
        if !self.server.monitors.is_empty() {
            self.feed_monitors(args);
        }
    }

    #[cold]
    pub fn feed_monitors(&mut self, args: Args) {
        let (now, mut line) = (self.db.now(), Vec::new());
        push_integer(&mut line, now / 1000);
        line.push(b'.');
        with_integer(1_000_000 + now.rem_euclid(1000) * 1000, |micros| {
            line.extend_from_slice(&micros[1..])
        });
        line.extend_from_slice(b" [");
        push_integer(&mut line, self.db.selected() as i64);
        line.push(b' ');
        line.extend_from_slice(if self.server.scripting.running {
            b"lua"
        } else if self.client.address.is_empty() {
            b"local"
        } else {
            &self.client.address
        });
        line.push(b']');
        (0..args.len()).for_each(|index| push_quoted(&mut line, redacted(args, index)));
        let (Server { monitors, outbox, .. }, mut tapes) = (&mut self.server, [None, None]);
        monitors.iter().for_each(|&id| {
            outbox.push_shared(
                id,
                Default::default(),
                &|reply: &mut Reply| reply.status(&line),
                &mut tapes,
            )
        });
    }
}

/// An argument, unless it is a password.
pub fn redacted<'a>(args: Args<'a>, index: usize) -> &'a [u8] {
    let follows = |token, distance| index > distance && is(args[index - distance], token);
    let is_secret = is(args[0], "AUTH") && index > 0
        || is(args[0], "HELLO") && (follows("AUTH", 1) || follows("AUTH", 2))
        || is(args[0], "CONFIG") && follows("requirepass", 1);
    if is_secret { b"(redacted)" } else { args[index] }
}

fn push_quoted(line: &mut Vec<u8>, arg: &[u8]) {
    line.extend_from_slice(b" \"");
    for &byte in arg {
        match ESCAPES.iter().find(|escape| escape.1 == byte) {
            Some(escape) => line.extend([b'\\', escape.0]),
            None if byte == b'\'' => line.push(byte),
            None => line.extend(byte.escape_ascii()),
        }
    }
    line.push(b'"');
}
