//! The subcommands of CLIENT that list, end, wake and pause connections.

use crate::commands::args::{Options, choice, integer, integer_in, is, timeout_milliseconds};
use crate::commands::{Args, Command, Context, Pause, command, quoted};
use crate::connection::{Client, ClientId, ClientKind, Message};
use crate::resp::{Error, Reply, Result, parse_i64, push_integer};

pub const COMMANDS: &[Command] = &[INFO, LIST, KILL, UNBLOCK, PAUSE, UNPAUSE];

command! {
    /// Describes this connection, as a line of CLIENT LIST.
    INFO = "client|info" "" -> "string",
    |cx, _| describe_all(cx, &[cx.client.id]), arity 2, [NOSCRIPT | LOADING | STALE], []
}
command! {
    /// Describes connections, one to a line.
    LIST = "client|list" "[TYPE <NORMAL | MASTER | REPLICA | PUBSUB> | ID client-id:int...]" -> "string",
    list, arity -2, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn list(cx: &mut Context, args: Args) -> Result {
    let ids = match &args[2..] {
        [] => cx.server.clients.ids(),
        [option, kind] if is(option, "TYPE") => {
            Filter { kind: Some(client_type(kind)?), ..Default::default() }.select(cx)
        }
        [option, ids @ ..] if is(option, "ID") && !ids.is_empty() => ids
            .iter()
            .map(|id| parse_i64(id).map(client_id).ok_or(Error::Text("ERR Invalid client ID")))
            .collect::<Result<_>>()?,
        _ => return Err(Error::Syntax),
    };
    describe_all(cx, &ids)
}

fn describe_all(cx: &mut Context, ids: &[ClientId]) -> Result {
    let (now, mut text) = (cx.db.now(), Vec::new());
    let blocked: Vec<ClientId> = cx.server.waits.iter().map(|(_, wait)| wait.client).collect();
    for &id in ids {
        if let Some(client) = cx.find_client(id).filter(|_| id != 0) {
            describe(client, blocked.contains(&id), now, &mut text);
        }
    }
    cx.reply.verbatim(&text);
    Ok(())
}

fn describe(client: &Client, blocked: bool, now: i64, text: &mut Vec<u8>) {
    let states = [
        client.monitoring,
        client.is_subscribed(),
        client.transaction.is_some(),
        blocked,
        client.tracking.is_some(),
        client.watch_broken,
        client.no_evict,
        client.no_touch,
    ];
    let flags: Vec<u8> =
        b"OPxbtdeT".iter().zip(states).filter(|flag| flag.1).map(|flag| *flag.0).collect();
    let [channels, patterns, shards] =
        client.subscriptions.each_ref().map(|names| Ok(names.len() as i64));
    let fields: [(&str, std::result::Result<i64, &[u8]>); 18] = [
        ("id=", Ok(client.id.into())),
        (" addr=", Err(&client.address)),
        (" laddr=", Err(&client.local_address)),
        (" name=", Err(&client.name)),
        (" age=", Ok(age(client, now))),
        (" flags=", Err(if flags.is_empty() { b"N" } else { &flags })),
        (" db=", Ok(client.db as i64)),
        (" sub=", channels),
        (" psub=", patterns),
        (" ssub=", shards),
        (
            " multi=",
            Ok(client.transaction.as_ref().map_or(-1, |transaction| transaction.len as i64)),
        ),
        (" watch=", Ok(client.watched.len() as i64)),
        (
            " cmd=",
            Err(Some(client.last_command)
                .filter(|name| !name.is_empty())
                .unwrap_or("NULL")
                .as_bytes()),
        ),
        (" user=", Err(b"default")),
        (" redir=", Ok(super::tracking::redirection(client))),
        (" resp=", Ok(client.protocol as i64 + 2)),
        (" lib-name=", Err(&client.library_name)),
        (" lib-ver=", Err(&client.library_version)),
    ];
    for (label, value) in fields {
        text.extend_from_slice(label.as_bytes());
        match value {
            Ok(number) => push_integer(text, number),
            Err(bytes) => text.extend_from_slice(bytes),
        }
    }
    text.push(b'\n');
}

fn age(client: &Client, now: i64) -> i64 {
    now.saturating_sub(client.connected_at) / 1000
}

/// A number that no client has becomes one that no client has.
pub fn client_id(number: i64) -> ClientId {
    number.try_into().unwrap_or(ClientId::MAX)
}

/// The index of a type among `normal pubsub master replica slave`.
fn client_type(name: &[u8]) -> Result<usize> {
    choice(name, "normal pubsub master replica slave")
        .map_err(|_| Error::join(&[b"ERR Unknown client type '", quoted(name, usize::MAX), b"'"]))
}

#[derive(Default)]
struct Filter<'a> {
    id: Option<ClientId>,
    kind: Option<usize>,
    address: Option<&'a [u8]>,
    local_address: Option<&'a [u8]>,
    least_age: i64,
    spared: Option<ClientId>,
}

impl<'a> Filter<'a> {
    fn parse(mut options: Options<'a>, sender: ClientId) -> Result<Self> {
        let mut filter = Self { spared: Some(sender), ..Self::default() };
        while !options.is_empty() {
            let (option, value) = (
                choice(options.take()?, "ID TYPE ADDR LADDR MAXAGE SKIPME USER")?,
                options.take()?,
            );
            match option {
                0 => {
                    filter.id = Some(client_id(integer_in(
                        value,
                        1,
                        i64::MAX,
                        "ERR client-id should be greater than 0",
                    )?))
                }
                1 => filter.kind = Some(client_type(value)?),
                2 => filter.address = Some(value),
                3 => filter.local_address = Some(value),
                4 => {
                    integer_in(
                        value,
                        i64::MIN,
                        i64::MAX,
                        "ERR maxage is not an integer or out of range",
                    )?;
                    filter.least_age =
                        integer_in(value, 1, i64::MAX, "ERR maxage should be greater than 0")?;
                }
                5 => filter.spared = (choice(value, "YES NO")? == 0).then_some(sender),
                _ if value == b"default" => {}
                _ => {
                    return Err(Error::join(&[
                        b"ERR No such user '",
                        quoted(value, usize::MAX),
                        b"'",
                    ]));
                }
            }
        }
        Ok(filter)
    }

    fn select(&self, cx: &mut Context) -> Vec<ClientId> {
        let (now, mut ids) = (cx.db.now(), cx.server.clients.ids());
        ids.retain(|&id| {
            cx.find_client(id).is_some_and(|client| {
                self.id.is_none_or(|wanted| wanted == id)
                    && self.kind.is_none_or(|kind| kind == usize::from(client.is_subscribed()))
                    && self.address.is_none_or(|address| address == client.address)
                    && self.local_address.is_none_or(|address| address == client.local_address)
                    && age(client, now).max(0) >= self.least_age
                    && self.spared != Some(id)
            })
        });
        ids
    }
}

command! {
    /// Ends the sockets that meet every condition, and counts them.
    KILL = "client|kill" "<ip-port | <ID client-id:int | TYPE type | USER username | ADDR ip-port | LADDR ip-port | SKIPME <YES | NO> | MAXAGE maxage:int>...>" -> "ok | integer",
    kill, arity -3, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn kill(cx: &mut Context, args: Args) -> Result {
    let filter = match args[2..] {
        [address] => Filter { address: Some(address), ..Default::default() },
        _ => Filter::parse(Options(&args[2..]), cx.client.id)?,
    };
    let mut ids = filter.select(cx);
    // An embedded client cannot connect again, and may be what keeps the database open.
    ids.retain(|&id| cx.find_client(id).is_some_and(|client| client.kind == ClientKind::Socket));
    for &id in &ids {
        if id == cx.client.id { cx.client.closing = true } else { cx.close(id) }
    }
    match (args.len(), ids.len()) {
        (3, 0) => return Err(Error::Text("ERR No such client")),
        (3, _) => cx.reply.ok(),
        (_, killed) => cx.reply.count(killed),
    }
    Ok(())
}

command! {
    /// Ends another connection's wait, as if by its timeout or with an error. Gives 1 if it was waiting.
    UNBLOCK = "client|unblock" "client-id:int [TIMEOUT | ERROR]" -> "integer",
    unblock, arity -3, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn unblock(cx: &mut Context, args: Args) -> Result {
    let fails = match args[3..] {
        [] => false,
        [reason] => {
            choice(reason, "TIMEOUT ERROR")
                .map_err(|_| Error::Text("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"))?
                == 1
        }
        _ => return Err(crate::commands::subcommand_arity(args)),
    };
    let waits = cx.server.waits.of_client(client_id(integer(args[2])?));
    let error = fails.then_some("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    waits.iter().for_each(|&wait| cx.end_wait(wait, error));
    cx.reply.flag(!waits.is_empty());
    Ok(())
}

impl Context {
    /// Answers a wait as its timeout does, or with an error.
    pub fn end_wait(&mut self, id: u64, error: Option<&str>) {
        let Some(wait) = self.server.waits.remove(id) else { return };
        let mut reply = Reply::new(wait.protocol);
        match error {
            Some(text) => reply.error(text.as_bytes()),
            None => (wait.block.timeout_reply)(&mut reply),
        }
        self.server.outbox.send(wait.client, Message::Reply(wait.ticket, reply.into_tape()));
        self.review_watching();
    }
}

command! {
    /// Holds back all commands, or only writes, for some milliseconds.
    PAUSE = "client|pause" "timeout:int [WRITE | ALL]" -> "ok",
    pause, arity -3, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn pause(cx: &mut Context, args: Args) -> Result {
    let reads_too = match args[3..] {
        [] => true,
        [mode] => {
            choice(mode, "WRITE ALL")
                .map_err(|_| Error::Text("ERR CLIENT PAUSE mode must be WRITE or ALL"))?
                == 1
        }
        _ => return Err(crate::commands::subcommand_arity(args)),
    };
    if let Some(until) = timeout_milliseconds(&mut cx.db, args[2])? {
        // Held requests would leave a batch half run, and a stored database promises batches whole.
        if cx.db.log.enabled {
            return Err(Error::Text("ERR a stored database cannot be paused"));
        }
        let pause = cx.server.pause.get_or_insert(Pause { until, reads_too });
        *pause = Pause { until: until.max(pause.until), reads_too: reads_too || pause.reads_too };
        cx.db.clock.wake_at(until);
    }
    cx.ok()
}

command! {
    /// Ends a pause early.
    UNPAUSE = "client|unpause" "" -> "ok",
    unpause, arity 2, [ADMIN | NOSCRIPT | LOADING | STALE], []
}
fn unpause(cx: &mut Context, _: Args) -> Result {
    if let Some(pause) = &mut cx.server.pause {
        pause.until = cx.db.now();
        cx.db.clock.wake_at(pause.until);
    }
    cx.ok()
}
