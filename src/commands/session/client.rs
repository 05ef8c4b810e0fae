//! The subcommands of CLIENT that concern the connection that sends them.

use crate::commands::args::{choice, is};
use crate::commands::{Args, Command, Context, command, help, needs_subcommand, quoted};
use crate::connection::{ClientKind, ReplyMode};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] =
    &[CLIENT, HELP, ID, GETNAME, SETNAME, SETINFO, REPLY, NO_TOUCH, NO_EVICT];

command! {
    /// Inspects and controls connections.
    CLIENT = "client" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists CLIENT's subcommands.
    HELP = "client|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Gives this connection's number.
    ID = "client|id" "" -> "integer",
    id, arity 2, [NOSCRIPT | LOADING | STALE], []
}
fn id(cx: &mut Context, _: Args) -> Result {
    cx.reply.integer(cx.client.id.into());
    Ok(())
}

command! {
    /// Gives this connection's name, or null.
    GETNAME = "client|getname" "" -> "string?",
    getname, arity 2, [NOSCRIPT | LOADING | STALE], []
}
fn getname(cx: &mut Context, _: Args) -> Result {
    cx.reply.bulk_or_null(Some(&cx.client.name[..]).filter(|name| !name.is_empty()));
    Ok(())
}

command! {
    /// Names this connection, for CLIENT LIST and the slow log.
    SETNAME = "client|setname" "connection-name" -> "ok",
    setname, arity 3, [NOSCRIPT | LOADING | STALE], []
}
fn setname(cx: &mut Context, args: Args) -> Result {
    cx.client.name = checked_name(args[2], b"Client names")?;
    cx.ok()
}

/// Refuses what would break a line of CLIENT LIST.
pub fn checked_name(name: &[u8], what: &[u8]) -> Result<Vec<u8>> {
    if name.iter().all(u8::is_ascii_graphic) {
        return Ok(name.to_vec());
    }
    Err(Error::join(&[b"ERR ", what, b" cannot contain spaces, newlines or special characters."]))
}

command! {
    /// Records which library this connection comes from.
    SETINFO = "client|setinfo" "<LIB-NAME libname | LIB-VER libver>" -> "ok",
    setinfo, arity 4, [NOSCRIPT | LOADING | STALE], []
}
fn setinfo(cx: &mut Context, args: Args) -> Result {
    let field = match args[2] {
        name if is(name, "LIB-NAME") => &mut cx.client.library_name,
        name if is(name, "LIB-VER") => &mut cx.client.library_version,
        name => {
            return Err(Error::join(&[
                b"ERR Unrecognized option '",
                quoted(name, usize::MAX),
                b"'",
            ]));
        }
    };
    *field = checked_name(args[3], args[2])?;
    cx.ok()
}

command! {
    /// Turns a socket's replies off or on, or skips the next.
    REPLY = "client|reply" "<ON | OFF | SKIP>" -> "ok",
    reply, arity 3, [NOSCRIPT | LOADING | STALE], []
}
fn reply(cx: &mut Context, args: Args) -> Result {
    cx.client.reply_mode = match (choice(args[2], "ON OFF SKIP")?, cx.client.reply_mode) {
        (0, _) => ReplyMode::On,
        _ if cx.client.kind != ClientKind::Socket => {
            return Err(Error::Text("ERR only a socket can go without replies"));
        }
        (1, _) | (_, ReplyMode::Off) => ReplyMode::Off,
        // Its own reply and the next.
        _ => ReplyMode::Skip(2),
    };
    cx.ok()
}

command! {
    /// Stops this connection's commands, bar TOUCH, from counting as uses of their keys.
    NO_TOUCH = "client|no-touch" "<ON | OFF>" -> "ok",
    no_touch, arity 3, [NOSCRIPT | LOADING | STALE], []
}
fn no_touch(cx: &mut Context, args: Args) -> Result {
    cx.client.no_touch = choice(args[2], "ON OFF")? == 0;
    cx.ok()
}

command! {
    /// Shields this connection from being dropped to free memory, which Redlet never does.
    NO_EVICT = "client|no-evict" "<ON | OFF>" -> "ok",
    no_evict, arity 3, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn no_evict(cx: &mut Context, args: Args) -> Result {
    cx.client.no_evict = choice(args[2], "ON OFF")? == 0;
    cx.ok()
}
