//! CONFIG. A change is logged as a write is, so that a stored database keeps its settings.

use super::settings::SETTINGS;
use crate::commands::args::{self, words};
use crate::commands::{Args, Command, Context, command, help, needs_subcommand, quoted};
use crate::resp::{Error, Reply, Result, glob_matches};

pub const COMMANDS: &[Command] = &[CONFIG, HELP, GET, SET, RESETSTAT];

command! {
    /// Reads and changes settings.
    CONFIG = "config" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists CONFIG's subcommands.
    HELP = "config|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Lists the name and value of each setting that matches a glob pattern.
    GET = "config|get" "parameter..." -> "[string]",
    get, arity -3, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn get(cx: &mut Context, args: Args) -> Result {
    args[2..].iter().try_for_each(|pattern| args::pattern(pattern).map(drop))?;
    let (map, mut count) = (cx.reply.begin(), 0);
    for setting in SETTINGS {
        for name in words(setting.names) {
            if let Some(pattern) =
                args[2..].iter().find(|pattern| glob_matches(pattern, name, true))
            {
                // A name that was asked for outright comes back as it was spelt.
                cx.reply.bulk(if pattern.eq_ignore_ascii_case(name) { pattern } else { name });
                let value = setting.get(cx);
                cx.reply.bulk(&value);
                count += 1;
            }
        }
    }
    cx.reply.finish(map, Reply::map, count);
    Ok(())
}

command! {
    /// Changes settings: all of them or, if one is refused, none.
    SET = "config|set" "<parameter value>..." -> "ok",
    set, arity -4, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn set(cx: &mut Context, args: Args) -> Result {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::Syntax) };
    let refused = |name: &[u8], cause: &[u8]| {
        Error::join(&[
            b"ERR CONFIG SET failed (possibly related to argument '",
            name,
            b"') - ",
            cause,
        ])
    };
    let mut before: Vec<(usize, Vec<u8>)> = Vec::new();
    for [name, _] in pairs {
        let index = SETTINGS
            .iter()
            .position(|setting| words(setting.names).any(|known| known.eq_ignore_ascii_case(name)));
        let index = index.ok_or_else(|| {
            Error::join(&[
                b"ERR Unknown option or number of arguments for CONFIG SET - '",
                quoted(name, usize::MAX),
                b"'",
            ])
        })?;
        if before.iter().any(|earlier| earlier.0 == index) {
            return Err(refused(name, b"duplicate parameter"));
        }
        before.push((index, SETTINGS[index].get(cx)));
    }
    for ([name, value], (index, _)) in pairs.iter().zip(&before) {
        if let Err(cause) = SETTINGS[*index].set(cx, value) {
            before.iter().for_each(|(index, old)| _ = SETTINGS[*index].set(cx, old));
            return Err(refused(&name.to_ascii_lowercase(), &cause));
        }
    }
    for (index, old) in before {
        let (name, new) = (SETTINGS[index].name(), SETTINGS[index].get(cx));
        // A limit that equals this runtime's default is stored too, as another runtime's may differ.
        if new != old || name == b"maxmemory" && cx.server.config.changed >> index & 1 == 0 {
            cx.server.config.changed |= 1 << index;
            cx.db.log_instead(&[b"config", b"set", name, &new]);
        }
    }
    cx.ok()
}

impl Context {
    /// The name and value of each setting that CONFIG SET has changed, for a stored snapshot.
    pub(super) fn changed_settings(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        let changed = self.server.config.changed;
        let settings = SETTINGS.iter().enumerate().filter(|(index, _)| changed >> index & 1 == 1);
        settings.map(|(_, setting)| (setting.name().to_vec(), setting.get(self))).collect()
    }

    pub(super) fn restore_setting(&mut self, name: &[u8], value: &[u8]) -> Result {
        let mark = self.reply.mark();
        let result = set(self, &[b"config", b"set", name, value]);
        self.reply.rewind(mark);
        result
    }
}

command! {
    /// Sets the counters that INFO reports back to zero.
    RESETSTAT = "config|resetstat" "" -> "ok",
    resetstat, arity 2, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn resetstat(cx: &mut Context, _: Args) -> Result {
    cx.db.stats = Default::default();
    cx.server
        .registry
        .commands
        .iter_mut()
        .for_each(|registered| registered.counts = Default::default());
    cx.ok()
}
