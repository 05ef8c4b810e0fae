//! The one interface to Redis and to Redlet: RESP bytes in, replies out.

use super::Value;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Resp2,
    Resp3,
}

#[derive(Clone, Copy)]
pub struct Connection(pub usize);

pub trait Server {
    fn connect(&mut self) -> Connection;

    fn write(&mut self, connection: Connection, bytes: &[u8]);

    /// Waits for the next reply, which is `<closed>` once the server has hung up.
    fn read(&mut self, connection: Connection) -> Value;

    /// The replies that have arrived, without waiting for any. Call `settle` first.
    fn arrived(&mut self, connection: Connection) -> Vec<Value>;

    /// Returns once the server has sent all that follows from what was written so far.
    fn settle(&mut self);

    fn close(&mut self, connection: Connection);

    fn sleep(&mut self, time: Duration);

    /// Moves the clock on, if that takes no real time.
    fn skip(&mut self, _time: Duration) {}

    /// Begins to keep the log, if it is within reach.
    fn keep_log(&mut self) {}

    /// A fresh server that has replayed this one's log.
    fn replayed(&mut self) -> Option<Result<Box<dyn Server>, Value>> {
        None
    }

    fn open(&mut self, protocol: Protocol) -> Connection {
        let connection = self.connect();
        if protocol == Protocol::Resp3 {
            let reply = self.call(connection, &[b"HELLO", b"3"]);
            assert!(matches!(reply, Value::Map(_)), "HELLO 3 gave {reply}");
        }
        connection
    }

    fn call(&mut self, connection: Connection, command: &[&[u8]]) -> Value {
        let mut bytes = Vec::new();
        encode(command, &mut bytes);
        self.write(connection, &bytes);
        self.read(connection)
    }

    /// As `call`, for words that spaces divide.
    fn ask(&mut self, connection: Connection, line: &str) -> Value {
        self.call(connection, &line.split(' ').map(str::as_bytes).collect::<Vec<_>>())
    }

    /// Writes the commands in one go.
    fn send(&mut self, connection: Connection, commands: &[super::Command]) {
        let mut bytes = Vec::new();
        for command in commands {
            encode(command, &mut bytes);
        }
        self.write(connection, &bytes);
    }
}

fn encode(command: &[impl AsRef<[u8]>], out: &mut Vec<u8>) {
    use std::io::Write;
    write!(out, "*{}\r\n", command.len()).unwrap();
    for argument in command.iter().map(AsRef::as_ref) {
        write!(out, "${}\r\n", argument.len()).unwrap();
        out.extend_from_slice(argument);
        out.extend_from_slice(b"\r\n");
    }
}

/// The bytes that a connection has received and that are not yet read as replies.
#[derive(Default)]
pub struct Inbox {
    bytes: Vec<u8>,
    start: usize,
    pub closed: bool,
    reported_closed: bool,
}

pub const CLOSED: Value = Value::Note("closed");

impl Inbox {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next whole reply. After the last one of a closed connection comes `<closed>`, once.
    pub fn pop(&mut self) -> Option<Value> {
        let mut rest = &self.bytes[self.start..];
        if let Some(reply) = Value::read(&mut rest) {
            self.start = self.bytes.len() - rest.len();
            return Some(reply);
        }
        (self.closed && !std::mem::replace(&mut self.reported_closed, true)).then_some(CLOSED)
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.bytes.len()
    }
}
