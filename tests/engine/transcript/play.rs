//! Runs a transcript's steps in both protocols and writes down what came back. Recording and
//! replaying are this same function, given Redis or Redlet.

use super::script::{Action, Request, Step};
use crate::support::{Connection, Protocol, Server, Value, flushes};
use std::collections::BTreeMap;

/// A longer reply is cut, and a digest of the whole stands for the rest.
const LONGEST_LINE: usize = 1000;
const KEPT_OF_LONG_LINE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Player {
    Redis,
    Redlet,
}

/// What arrived during a step, each with its prefix: none, or another connection's `name< `.
type Arrivals = Vec<(String, Value)>;

/// The lines under each step; `None` for a step that is not for this player.
pub fn play(
    steps: &[Step],
    player: Player,
    start: &dyn Fn() -> Box<dyn Server>,
) -> Vec<Option<Vec<String>>> {
    let [resp2, resp3] = [Protocol::Resp2, Protocol::Resp3].map(|protocol| {
        let mut stage = Stage { server: start(), protocol, clients: BTreeMap::new() };
        let mut only_ours = false;
        let mut run = |step| {
            let action: &Action = step;
            only_ours |= matches!(action, Action::Ours);
            let ours = only_ours || matches!(action, Action::Send(request) if request.ours);
            (player == Player::Redlet || !ours).then(|| stage.run(action))
        };
        steps.iter().map(|step| run(&step.action)).collect::<Vec<_>>()
    });
    resp2.into_iter().zip(resp3).map(|(resp2, resp3)| Some(lines(&resp2?, &resp3?))).collect()
}

struct Stage<'a> {
    server: Box<dyn Server>,
    protocol: Protocol,
    /// Each connection, with its latest request, whose markers hold for late replies too.
    clients: BTreeMap<&'a str, (Connection, &'a Request)>,
}

impl<'a> Stage<'a> {
    fn run(&mut self, action: &'a Action) -> Arrivals {
        let (mut sender, mut awaited) = (None, None);
        match action {
            Action::Comment | Action::Ours => return Vec::new(),
            Action::Sleep(time) => self.server.sleep(*time),
            Action::Close(name) => {
                let (connection, _) =
                    self.clients.remove(name.as_str()).expect("an open connection");
                self.server.close(connection);
            }
            Action::Send(request) => {
                awaited = self.send(request);
                self.server.sleep(request.wait);
                sender = Some(request);
            }
        }
        self.server.settle();
        let awaited = awaited.map(|reply| (String::new(), reply));
        match awaited {
            Some(reply) => [reply].into_iter().chain(self.collect(None)).collect(),
            None => self.collect(sender),
        }
    }

    /// Gives the reply if it had to be awaited.
    fn send(&mut self, request: &'a Request) -> Option<Value> {
        let connection = match self.clients.get(request.connection.as_str()) {
            Some(&(connection, _)) => connection,
            None => self.server.open(self.protocol),
        };
        self.clients.insert(&request.connection, (connection, request));
        self.server.send(connection, &request.commands);
        (flushes(&request.commands[0]) && !request.repeated).then(|| self.server.read(connection))
    }

    fn collect(&mut self, sender: Option<&Request>) -> Arrivals {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (name, &(connection, request)) in &self.clients {
            let mut replies = self.server.arrived(connection);
            replies.iter_mut().for_each(|reply| request.normalise(reply));
            if sender.is_none_or(|sender| sender.connection != *name) {
                others.extend(replies.into_iter().map(|reply| (format!("{name}< "), reply)));
            } else if replies.is_empty() {
                own.push(Value::Note("no reply"));
            } else if request.repeated {
                own.push(Value::Array(replies));
            } else {
                own = replies;
            }
        }
        own.into_iter().map(|reply| (String::new(), reply)).chain(others).collect()
    }
}

/// One line for a reply that RESP2 gives in the obvious way, and otherwise one for each protocol.
fn lines(resp2: &Arrivals, resp3: &Arrivals) -> Vec<String> {
    let mut lines = Vec::new();
    for at in 0..resp2.len().max(resp3.len()) {
        let (old, new) = (resp2.get(at), resp3.get(at));
        let both = old.zip(new).filter(|(old, new)| old.0 == new.0);
        if let Some((prefix, reply)) =
            both.and_then(|(old, new)| Some((&new.0, merge(&old.1, &new.1)?)))
        {
            lines.push(shorten(format!("{prefix}{reply}")));
            continue;
        }
        for (protocol, arrival) in [("resp2", old), ("resp3", new)] {
            lines.extend(
                arrival.map(|(prefix, reply)| shorten(format!("{protocol}: {prefix}{reply}"))),
            );
        }
    }
    lines
}

/// The RESP3 reply with RESP2's kinds of nil, if the two are otherwise counterparts.
fn merge(resp2: &Value, resp3: &Value) -> Option<Value> {
    let mut merged = resp3.clone();
    match (resp2, resp3) {
        (Value::Nil | Value::NilArray, Value::Null) => return Some(resp2.clone()),
        (_, Value::Nil | Value::NilArray) => return None,
        (Value::Array(items), _) if !items.is_empty() && items.len() == resp3.items().len() => {
            for (old, new) in items.iter().zip(merged.items_mut()) {
                *new = merge(old, new)?;
            }
        }
        _ if *resp2 == resp3.to_resp2() => {}
        _ => return None,
    }
    Some(merged)
}

fn shorten(line: String) -> String {
    if line.len() <= LONGEST_LINE {
        return line;
    }
    let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let digest = line.bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
    format!("{} ... ({} characters, FNV-1a {digest:016x})", &line[..KEPT_OF_LONG_LINE], line.len())
}

#[test]
fn a_line_tells_both_protocols_apart() {
    let written = |resp2: &str, resp3: &str| {
        let arrival =
            |text: &str| vec![(String::new(), Value::read(&mut text.as_bytes()).unwrap())];
        lines(&arrival(resp2), &arrival(resp3)).join(" / ")
    };
    assert_eq!(written("$-1\r\n", "_\r\n"), "nil");
    assert_eq!(written("*1\r\n*-1\r\n", "*1\r\n_\r\n"), "[nil-array]");
    assert_eq!(written("*-1\r\n", "*-1\r\n"), "resp2: nil-array / resp3: nil-array");
    assert_eq!(written("*2\r\n+a\r\n$1\r\n1\r\n", "%1\r\n+a\r\n,1\r\n"), "{+a: double(1)}");
    assert_eq!(written(",1\r\n", ",1\r\n"), "resp2: double(1) / resp3: double(1)");
    assert_eq!(written("*1\r\n:1\r\n", ":1\r\n"), "resp2: [1] / resp3: 1");
}
