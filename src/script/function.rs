//! FCALL and FUNCTION. A change to the libraries is logged as it was asked for, and replays without Lua.

use super::header::Library;
use super::libraries::{install, position};
#[cfg(feature = "lua")]
use super::lua::functions;
use super::{NOT_BUSY, with_lua};
use crate::commands::args::{choice, is};
use crate::commands::{
    Args, Command, Context, command, help, needs_subcommand, quoted, subcommand_arity,
};
use crate::rdb::{Reader, Writer, opcode, seal, unseal};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] =
    &[FCALL, FCALL_RO, FUNCTION, HELP, LIST, STATS, KILL, LOAD, DELETE, FLUSH, DUMP, RESTORE];

command! {
    /// Calls a function of a loaded library, with a table of the first `numkeys` arguments and a table of the rest.
    FCALL = "fcall" "function numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| functions::call(cx, args, false)), arity -3, [NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS | QUICK], [counted(2, 1, RW | ACCESS | UPDATE)]
}
command! {
    /// As FCALL, for a function that has the flag `no-writes`.
    FCALL_RO = "fcall_ro" "function numkeys:int [key...] [arg...]" -> "any",
    with_lua!(|cx, args| functions::call(cx, args, true)), arity -3, [READONLY | NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS | QUICK], [counted(2, 1, RO | ACCESS)]
}

command! {
    /// Manages the libraries of Lua functions, which are stored with the data.
    FUNCTION = "function" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists FUNCTION's subcommands.
    HELP = "function|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}
command! {
    /// Describes each library and its functions.
    LIST = "function|list" "[LIBRARYNAME pattern] [WITHCODE]" -> "[[any]]",
    with_lua!(functions::list), arity -2, [NOSCRIPT], []
}
command! {
    /// Counts the libraries and their functions.
    STATS = "function|stats" "" -> "[any]",
    with_lua!(functions::stats), arity 2, [NOSCRIPT | ALLOW_BUSY], []
}
command! {
    /// Always answers NOTBUSY, as no command runs beside a function.
    KILL = "function|kill" "" -> "ok",
    |_, _| Err(NOT_BUSY), arity 2, [NOSCRIPT | ALLOW_BUSY], []
}

command! {
    /// Stores a library, whose first line is `#!lua name=NAME`, and gives its name. REPLACE lets it take the place of one with that name.
    LOAD = "function|load" "[REPLACE] code" -> "string",
    load, arity -3, [WRITE | DENYOOM | NOSCRIPT], []
}
fn load(cx: &mut Context, args: Args) -> Result {
    let (options, source) = (&args[2..args.len() - 1], args[args.len() - 1]);
    if let Some(option) = options.iter().find(|option| !is(option, "REPLACE")) {
        return Err(Error::join(&[b"ERR Unknown option given: ", quoted(option, usize::MAX)]));
    }
    install(cx, cx.server.libraries.clone(), &[source.to_vec()], !options.is_empty(), args)?;
    cx.reply.bulk(&Library::parse(source)?.name);
    Ok(())
}

command! {
    /// Deletes a library with its functions.
    DELETE = "function|delete" "library" -> "ok",
    delete, arity 3, [WRITE | NOSCRIPT], []
}
fn delete(cx: &mut Context, args: Args) -> Result {
    let mut kept = cx.server.libraries.clone();
    kept.remove(position(&kept, args[2]).ok_or(Error::Text("ERR Library not found"))?);
    install(cx, kept, &[], false, args)?;
    cx.ok()
}

command! {
    /// Deletes every library.
    FLUSH = "function|flush" "[ASYNC | SYNC]" -> "ok",
    flush, arity -2, [WRITE | NOSCRIPT], []
}
fn flush(cx: &mut Context, args: Args) -> Result {
    option(args, 2, "SYNC ASYNC", "ERR FUNCTION FLUSH only supports SYNC|ASYNC option")?;
    install(cx, Vec::new(), &[], false, args)?;
    cx.ok()
}

command! {
    /// Gives all the libraries as bytes for FUNCTION RESTORE.
    DUMP = "function|dump" "" -> "string",
    dump, arity 2, [NOSCRIPT], []
}
fn dump(cx: &mut Context, _: Args) -> Result {
    let mut body = Vec::new();
    Writer(&mut body).libraries(&cx.server.libraries);
    cx.reply.bulk(&seal(body));
    Ok(())
}

command! {
    /// Loads the libraries of a FUNCTION DUMP: all of them or none. FLUSH deletes the others, and REPLACE those of the same names.
    RESTORE = "function|restore" "payload [FLUSH | APPEND | REPLACE]" -> "ok",
    restore, arity -3, [WRITE | DENYOOM | NOSCRIPT], []
}
fn restore(cx: &mut Context, args: Args) -> Result {
    const REPLACE: usize = 1;
    const FLUSH: usize = 2;
    let refusal =
        "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.";
    let policy = option(args, 3, "APPEND REPLACE FLUSH", refusal)?;
    let (body, _) =
        unseal(args[2]).ok_or(Error::Text("ERR DUMP payload version or checksum are wrong"))?;
    let (mut reader, mut sources) = (Reader::new(body, cx.db.budget()), Vec::new());
    while let Ok(kind) = reader.byte() {
        if kind != opcode::FUNCTION {
            return Err(Error::Text("ERR given type is not a function"));
        }
        let source = reader.string().map_err(|_| Error::Text("ERR Failed loading library payload"));
        sources.push(source?.into_owned());
    }
    let kept = if policy == FLUSH { Vec::new() } else { cx.server.libraries.clone() };
    install(cx, kept, &sources, policy == REPLACE, args)?;
    cx.ok()
}

/// Which of `tokens` the last argument is, which stands at `at`. If there is none, it is the first.
fn option(args: Args, at: usize, tokens: &str, refusal: &'static str) -> Result<usize> {
    match args[at..] {
        [] => Ok(0),
        [token] => choice(token, tokens).map_err(|_| Error::Text(refusal)),
        _ => Err(subcommand_arity(args)),
    }
}
