//! EVAL and SCRIPT.

#[cfg(feature = "lua")]
use super::lua::scripts;
use super::{NOT_BUSY, with_lua};
use crate::commands::args::choice;
use crate::commands::{Args, Command, Context, command, help, needs_subcommand};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] =
    &[EVAL, EVAL_RO, EVALSHA, EVALSHA_RO, SCRIPT, HELP, LOAD, EXISTS, FLUSH, KILL, DEBUG];

command! {
    /// Runs a Lua script with no other command in between. The script finds the first `numkeys` arguments in KEYS, and the rest in ARGV.
    EVAL = "eval" "script numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| scripts::eval(cx, args, false)), arity -3, [NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS], [counted(2, 1, RW | ACCESS | UPDATE)]
}
command! {
    /// As EVAL, for a script that does not write.
    EVAL_RO = "eval_ro" "script numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| scripts::eval(cx, args, true)), arity -3, [READONLY | NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS], [counted(2, 1, RO | ACCESS)]
}
command! {
    /// Runs a cached script, named by the SHA-1 of its text. If the script is not cached, the error is NOSCRIPT.
    EVALSHA = "evalsha" "sha1 numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| scripts::evalsha(cx, args, false)), arity -3, [NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS | QUICK], [counted(2, 1, RW | ACCESS | UPDATE)]
}
command! {
    /// As EVALSHA, for a script that does not write.
    EVALSHA_RO = "evalsha_ro" "sha1 numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| scripts::evalsha(cx, args, true)), arity -3, [READONLY | NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS | QUICK], [counted(2, 1, RO | ACCESS)]
}

command! {
    /// Manages the cache of scripts.
    SCRIPT = "script" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists SCRIPT's subcommands.
    HELP = "script|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}
command! {
    /// Caches a script without running it, and gives its SHA-1 for EVALSHA.
    LOAD = "script|load" "script" -> "string",
    with_lua!(scripts::load), arity 3, [NOSCRIPT | STALE], []
}
command! {
    /// Gives 1 for each script that is cached, and 0 for each that is not.
    EXISTS = "script|exists" "sha1..." -> "[integer]",
    with_lua!(scripts::exists), arity -3, [NOSCRIPT], []
}
command! {
    /// Empties the cache of scripts.
    FLUSH = "script|flush" "[ASYNC | SYNC]" -> "ok",
    with_lua!(scripts::flush), arity -2, [NOSCRIPT], []
}
command! {
    /// Always answers NOTBUSY, as no command runs beside a script. The setting `script-max-steps` ends a script that runs too long.
    KILL = "script|kill" "" -> "ok",
    |_, _| Err(NOT_BUSY), arity 2, [NOSCRIPT | ALLOW_BUSY], []
}

command! {
    /// Takes only NO, as there is no debugger.
    DEBUG = "script|debug" "<YES | SYNC | NO>" -> "ok",
    debug, arity 3, [NOSCRIPT], []
}
fn debug(cx: &mut Context, args: Args) -> Result {
    match choice(args[2], "NO YES SYNC") {
        Ok(0) => cx.ok(),
        Ok(_) => Err(Error::Text("ERR Redlet does not support the Lua debugger")),
        Err(_) => Err(Error::Text("ERR Use SCRIPT DEBUG YES/SYNC/NO")),
    }
}
