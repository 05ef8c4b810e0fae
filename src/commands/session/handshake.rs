//! Opening, testing and ending a connection.

use super::client::checked_name;
use crate::commands::args::{Options, database};
use crate::commands::server::REDIS_VERSION;
use crate::commands::{Args, Command, Context, command, quoted};
use crate::connection::{ClientKind, ReplyMode};
use crate::resp::{Error, Protocol, Result, parse_i64};

pub const COMMANDS: &[Command] = &[PING, ECHO, SELECT, AUTH, HELLO, RESET, QUIT];

command! {
    /// Answers PONG, or with the message.
    PING = "ping" "[message]" -> "string",
    ping, arity -1, [FAST | SUBSCRIBED], []
}
fn ping(cx: &mut Context, args: Args) -> Result {
    match (args.get(1), args.len()) {
        (_, 3..) => return Err(Error::Arity),
        (message, _) if cx.client.is_subscribed_only() => {
            cx.reply.array(2);
            cx.reply.text("pong");
            cx.reply.bulk(message.copied().unwrap_or_default());
        }
        (Some(message), _) => cx.reply.bulk(message),
        (None, _) => cx.reply.status(b"PONG"),
    }
    Ok(())
}

command! {
    /// Answers with the message.
    ECHO = "echo" "message" -> "string",
    echo, arity 2, [LOADING | STALE | FAST], []
}
fn echo(cx: &mut Context, args: Args) -> Result {
    cx.reply.bulk(args[1]);
    Ok(())
}

command! {
    /// Turns this client to one of the 16 databases. It starts in 0.
    SELECT = "select" "index:int" -> "ok",
    select, arity 2, [LOADING | STALE | FAST], []
}
fn select(cx: &mut Context, args: Args) -> Result {
    cx.select(database(args[1])?);
    cx.ok()
}

command! {
    /// Gives the password that the setting `requirepass` asks of new clients. The only user is `default`.
    AUTH = "auth" "[username] password" -> "ok",
    auth, arity -2, [NOSCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY], []
}
fn auth(cx: &mut Context, args: Args) -> Result {
    match args[1..] {
        [_] if cx.server.config.password.is_empty() => Err(Error::Text(
            "ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?",
        )),
        [password] => authenticate(cx, b"default", password),
        [user, password] => authenticate(cx, user, password),
        _ => Err(Error::Syntax),
    }?;
    cx.ok()
}

fn authenticate(cx: &mut Context, user: &[u8], password: &[u8]) -> Result {
    let required = &cx.server.config.password;
    // The time taken depends on the length of the guess alone, and so tells nothing of the password.
    let differences = password
        .iter()
        .zip(required.iter().cycle())
        .fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b)));
    if user != b"default"
        || !required.is_empty() && (differences != 0) | (password.len() != required.len())
    {
        return Err(Error::Text("WRONGPASS invalid username-password pair or user is disabled."));
    }
    cx.client.authenticated = true;
    Ok(())
}

command! {
    /// Chooses RESP2 or RESP3 for this connection, and describes the server.
    HELLO = "hello" "[protover:int [AUTH username password] [SETNAME clientname]]" -> "[any]",
    hello, arity -1, [NOSCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY], []
}
fn hello(cx: &mut Context, args: Args) -> Result {
    let protocol = match args.get(1).map(|version| parse_i64(version)) {
        None => cx.client.protocol,
        Some(Some(2)) => Protocol::Resp2,
        Some(Some(3)) => Protocol::Resp3,
        Some(Some(_)) => return Err(Error::Text("NOPROTO unsupported protocol version")),
        Some(None) => {
            return Err(Error::Text("ERR Protocol version is not an integer or out of range"));
        }
    };
    introduce(cx, Options(args.get(2..).unwrap_or_default()))?;
    cx.client.protocol = protocol;
    if cx.client.kind == ClientKind::Socket {
        cx.reply.protocol = protocol;
    }
    cx.reply.map(7);
    ["server", "redis", "version", REDIS_VERSION, "proto"]
        .iter()
        .for_each(|text| cx.reply.text(text));
    cx.reply.count(protocol as usize + 2);
    cx.reply.text("id");
    cx.reply.integer(cx.client.id.into());
    ["mode", "standalone", "role", "master", "modules"].iter().for_each(|text| cx.reply.text(text));
    cx.reply.array(0);
    Ok(())
}

/// HELLO's AUTH and SETNAME.
fn introduce(cx: &mut Context, mut options: Options) -> Result {
    let (mut login, mut name) = (None, None);
    while let Some(option) = options.0.first() {
        if let Some(given) = options.values("AUTH") {
            login = Some(given);
        } else if let Some(given) = options.value("SETNAME") {
            name = Some(checked_name(given, b"Client names")?);
        } else {
            return Err(Error::join(&[
                b"ERR Syntax error in HELLO option '",
                quoted(option, usize::MAX),
                b"'",
            ]));
        }
    }
    if let Some([user, password]) = login {
        authenticate(cx, user, password)?;
    }
    if !cx.client.authenticated && !cx.server.config.password.is_empty() {
        return Err(Error::Text(
            "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option \
             can be used to authenticate the client and select the RESP protocol version at the same time",
        ));
    }
    if let Some(name) = name {
        cx.client.name = name;
    }
    Ok(())
}

command! {
    /// Makes this connection as new: no transaction, watch, subscription or name, and database 0.
    RESET = "reset" "" -> "status",
    reset, arity 1, [NOSCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY | UNQUEUED | SUBSCRIBED], []
}
fn reset(cx: &mut Context, _: Args) -> Result {
    cx.reset_client();
    cx.select(0);
    let client = &mut cx.client;
    (client.protocol, client.reply_mode, client.no_touch, client.no_evict) =
        (Protocol::Resp2, ReplyMode::On, false, false);
    client.authenticated = cx.server.config.password.is_empty();
    client.name.clear();
    cx.reply.status(b"RESET");
    Ok(())
}

command! {
    /// Ends this connection.
    QUIT = "quit" "" -> "ok",
    quit, arity -1, [NOSCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY | UNQUEUED | SUBSCRIBED], []
}
fn quit(cx: &mut Context, _: Args) -> Result {
    cx.client.closing = true;
    cx.ok()
}
