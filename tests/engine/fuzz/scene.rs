//! Several connections take turns, so that commands really wait, subscribe and spoil each other's
//! WATCH. After each turn, all that every connection received must be the same on both servers.
//! One more connection listens to keyspace events, which puts those under the same test.

use super::catalogue::Catalogue;
use super::compare::{Difference, Pair, Verdict, agree, line};
use super::draw::Unit;
use crate::support::{Command, Connection, Protocol, Server, Value};

pub const ACTORS: usize = 3;
pub const NAMES: [&str; ACTORS + 1] = ["a", "b", "c", "events"];
const LISTENER: usize = ACTORS;

pub const PROLOGUE: [(&str, &str); 2] = [
    (NAMES[LISTENER], "CONFIG SET notify-keyspace-events EAnoc"),
    (NAMES[LISTENER], "PSUBSCRIBE __keyevent@*"),
];

/// The connections to one server. Dropping them leaves the server as it was, bar its data.
struct Cast<'a> {
    server: &'a mut dyn Server,
    protocol: Protocol,
    connections: [Connection; ACTORS + 1],
}

impl<'a> Cast<'a> {
    fn new(server: &'a mut dyn Server, protocol: Protocol) -> Self {
        let connections = NAMES.map(|_| server.open(protocol));
        for (_, text) in PROLOGUE {
            server.send(connections[LISTENER], &[line(text)]);
            assert!(!server.read(connections[LISTENER]).is_error(), "{text} failed");
        }
        Cast { server, protocol, connections }
    }

    fn reconnect(&mut self, actor: usize) {
        self.server.close(self.connections[actor]);
        self.connections[actor] = self.server.open(self.protocol);
    }

    /// Gives what each connection received. A unit with no commands opens its connection anew.
    fn take_turn(&mut self, unit: &Unit) -> [Vec<Value>; ACTORS + 1] {
        if unit.commands.is_empty() {
            self.reconnect(unit.actor);
        } else {
            self.server.send(self.connections[unit.actor], &unit.commands);
        }
        self.server.settle();
        let mut received = self.connections.map(|connection| self.server.arrived(connection));
        normalise_events(&mut received[LISTENER]);
        received
    }
}

impl Drop for Cast<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        self.connections.into_iter().for_each(|connection| self.server.close(connection));
        let connection = self.server.connect();
        self.server.call(connection, &[b"CONFIG", b"SET", b"notify-keyspace-events", b""]);
        self.server.close(connection);
    }
}

/// Gives the commands that got a reply other than an error.
pub fn play<'a>(
    pair: &mut Pair,
    protocol: Protocol,
    units: &[&'a Unit],
) -> Verdict<Vec<&'a Command>> {
    let mut reference = Cast::new(pair.reference.server, protocol);
    let mut subject = Cast::new(pair.subject.server, protocol);
    let (mut is_waiting, mut answered) = ([false; ACTORS + 1], Vec::new());
    // The rule of a connection's latest command holds for its late reply too.
    let mut latest = NAMES.map(|_| line("PING"));
    for unit in units {
        if is_waiting[unit.actor] && !unit.commands.is_empty() {
            continue;
        }
        let mut expected = reference.take_turn(unit);
        is_waiting[unit.actor] = !unit.commands.is_empty();
        for (is_waiting, replies) in is_waiting.iter_mut().zip(&expected) {
            *is_waiting &= replies.is_empty();
        }
        // Redis fails to wake those who wait for a key that a store gives the right type.
        if expected[LISTENER].iter().any(|event| key_of(event, ":type_changed").is_some()) {
            for actor in (0..ACTORS).filter(|&actor| std::mem::take(&mut is_waiting[actor])) {
                reference.reconnect(actor);
                subject.reconnect(actor);
            }
        }
        let mut actual = subject.take_turn(unit);
        latest[unit.actor] = unit.commands.last().cloned().unwrap_or_else(|| line("close"));
        if !(0..NAMES.len())
            .all(|at| all_agree(pair.catalogue, &latest[at], &mut expected[at], &mut actual[at]))
        {
            let command = latest[unit.actor].clone();
            let [expected, actual] = [expected, actual].map(by_name);
            let stage = "what Redis sent to each connection";
            return Err(Box::new(Difference { command, stage, expected, actual }));
        }
        if let ([command], [reply, ..]) = (&unit.commands[..], &expected[unit.actor][..]) {
            answered.extend((!reply.is_error()).then_some(command));
        }
    }
    Ok(answered)
}

fn all_agree(
    catalogue: &Catalogue,
    command: &Command,
    expected: &mut [Value],
    actual: &mut [Value],
) -> bool {
    expected.len() == actual.len()
        && expected
            .iter_mut()
            .zip(actual)
            .all(|(expected, actual)| agree(catalogue, command, expected, actual))
}

/// The key of an event, if its channel ends in `name`.
fn key_of(event: &Value, name: &str) -> Option<Value> {
    match event.items() {
        [_, _, channel, key] if channel.bytes().ends_with(name.as_bytes()) => Some(key.clone()),
        _ => None,
    }
}

/// Removes the differences that docs/compatibility.md lists for `new` and its kin.
fn normalise_events(events: &mut Vec<Value>) {
    let replaced: Vec<_> =
        events.iter().filter_map(|event| key_of(event, ":overwritten")).collect();
    events.retain(|event| key_of(event, ":new").is_none_or(|key| !replaced.contains(&key)));
    events.sort_by_cached_key(|event| {
        [":new", ":overwritten", ":type_changed"].map(|name| key_of(event, name))
    });
}

fn by_name(received: [Vec<Value>; ACTORS + 1]) -> Value {
    let heard = NAMES.into_iter().zip(received).filter(|(_, replies)| !replies.is_empty());
    Value::Map(
        heard.flat_map(|(name, replies)| [Value::Note(name), Value::Array(replies)]).collect(),
    )
}
