//! The engine in this process, behind its socket interface. Its clock moves only when told to.

use super::server::{CLOSED, Inbox};
use super::{Connection, Server, Value};
use redlet::engine::{ClientId, ClientKind, Engine, Message, Options, Output};
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

/// More ticks than this with no time passing mean that a deadline is never met.
const MOST_TICKS: usize = 10_000;

pub struct Native {
    engine: Engine,
    now: Rc<Cell<i64>>,
    clients: Vec<(ClientId, Inbox)>,
}

impl Native {
    pub fn new() -> Native {
        Native::at(UNIX_EPOCH.elapsed().unwrap().as_millis() as i64, 1)
    }

    fn at(time: i64, seed: u64) -> Native {
        let now = Rc::new(Cell::new(time));
        let clock = Rc::clone(&now);
        let clock = Box::new(move || clock.get());
        let engine = Engine::new(Options { clock, clock_jumps: true, seed, ..Options::default() });
        Native { engine, now, clients: Vec::new() }
    }

    fn deliver(&mut self) {
        while let Some(Output { client, message }) = self.engine.next_output() {
            let (_, inbox) =
                self.clients.iter_mut().rfind(|(id, _)| *id == client).expect("a client");
            match message {
                Message::Bytes { bytes, more } => {
                    inbox.push(&bytes);
                    if more {
                        self.engine.receive(client, &[]);
                    }
                }
                Message::Closed => inbox.closed = true,
                Message::Reply(..) | Message::Push(_) => panic!("a socket was sent a tape"),
            }
        }
    }

    /// Ticks at each deadline up to `end`, as a host's timer would.
    fn run_until(&mut self, end: i64) {
        for _ in 0..MOST_TICKS {
            let Some(deadline) = self.engine.next_deadline().filter(|&at| at <= end) else {
                return self.now.set(end);
            };
            self.now.set(deadline.max(self.now.get()));
            self.engine.tick();
            self.deliver();
        }
        panic!("the engine asks for ticks without end");
    }
}

impl Server for Native {
    fn connect(&mut self) -> Connection {
        self.clients.push((self.engine.connect(ClientKind::Socket), Inbox::default()));
        Connection(self.clients.len() - 1)
    }

    fn write(&mut self, connection: Connection, bytes: &[u8]) {
        self.engine.receive(self.clients[connection.0].0, bytes);
        self.deliver();
    }

    /// With time standing still, a reply that has not come never will.
    fn read(&mut self, connection: Connection) -> Value {
        self.clients[connection.0].1.pop().unwrap_or(CLOSED)
    }

    fn arrived(&mut self, connection: Connection) -> Vec<Value> {
        std::iter::from_fn(|| self.clients[connection.0].1.pop()).collect()
    }

    fn settle(&mut self) {
        self.run_until(self.now.get());
    }

    fn close(&mut self, connection: Connection) {
        self.engine.disconnect(self.clients[connection.0].0);
        self.deliver();
    }

    fn sleep(&mut self, time: Duration) {
        self.run_until(self.now.get() + time.as_millis() as i64);
    }

    /// No tick comes, so the next commands meet keys that are dead but still there.
    fn skip(&mut self, time: Duration) {
        self.now.set(self.now.get() + time.as_millis() as i64);
    }

    fn keep_log(&mut self) {
        self.engine.keep_effects();
    }

    /// The copy has another seed, so that an effect that depends on chance comes out differently.
    fn replayed(&mut self) -> Option<Result<Box<dyn Server>, Value>> {
        self.settle();
        let mut copy = Native::at(self.now.get(), 2);
        Some(match copy.engine.replay(&self.engine.take_effects()) {
            Ok(()) => Ok(Box::new(copy)),
            Err(error) => Err(Value::Error(error.text("").into())),
        })
    }
}
