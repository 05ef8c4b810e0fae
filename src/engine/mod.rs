//! The engine: requests and time go in; replies, effects and the next deadline come out. It does no I/O.
//!
//! A host runs requests with [`Engine::execute`], or feeds a socket's bytes to [`Engine::receive`].
//! Afterwards [`Engine::attention`] tells it whether to drain [`Engine::next_output`], to store
//! [`Engine::take_effects`], or to set its timer for [`Engine::tick`] anew.

mod dispatch;
mod handover;
mod socket;
mod waiting;

pub use crate::connection::{ClientId, ClientKind, Message, Output, Ticket};
pub use dispatch::{Request, Status};

use crate::commands::server::{Config, SlowLog};
use crate::commands::{self, Context, Registry, Scripting, Server};
use crate::connection::Client;
use crate::keyspace::{Clock, Effect, Keyspace, Memory};
use crate::rdb::Loader;
use crate::resp::frame::Reader;
use crate::resp::{Error, Protocol, Reply, Result, Token};
use crate::script;
use crate::types::Rng;

pub struct Options {
    /// Unix time in milliseconds.
    pub clock: Box<dyn Fn() -> i64>,
    /// Whether the clock can jump with no time passing, as a test's can.
    pub clock_jumps: bool,
    /// Milliseconds since any start, with their fraction. It times commands for the slow log.
    pub stopwatch: fn() -> f64,
    pub seed: u64,
    /// The default of the setting.
    pub maxmemory: u64,
    /// The most that the runtime can give to data, whatever `maxmemory` is set to.
    pub ceiling: usize,
}

#[cfg(not(target_family = "wasm"))]
impl Default for Options {
    fn default() -> Self {
        fn now() -> f64 {
            std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1000.0
        }
        Self {
            clock: Box::new(|| now() as i64),
            clock_jumps: false,
            stopwatch: now,
            seed: 0,
            maxmemory: 1 << 30,
            ceiling: 3 << 29,
        }
    }
}

/// The bits of [`Engine::attention`].
pub mod attention {
    pub const OUTPUT: u32 = 1;
    pub const EFFECTS: u32 = 2;
    pub const DEADLINE: u32 = 4;
}

pub struct Engine {
    cx: Context,
    sockets: socket::Sockets,
    /// The requests that CLIENT PAUSE holds back, in order.
    paused: Vec<crate::connection::Wait>,
}

/// Every command in the order of its number, then every subcommand.
pub fn registry() -> Registry {
    Registry::new(&[commands::FAMILIES, script::FAMILIES])
}

impl Engine {
    pub fn new(options: Options) -> Self {
        let registry = registry();
        let (mut clock, mut memory, mut rng) =
            (Clock::new(options.clock), Memory::new(options.ceiling), Rng::new(options.seed));
        clock.exact = options.clock_jumps;
        memory.set_maxmemory(options.maxmemory);
        let server = Server {
            registry,
            config: Config::default(),
            clients: Default::default(),
            outbox: Default::default(),
            pubsub: Default::default(),
            waits: Default::default(),
            watchers: Default::default(),
            live: Default::default(),
            tracking: Default::default(),
            monitors: Vec::new(),
            slowlog: SlowLog::new(options.stopwatch),
            snapshots: Default::default(),
            libraries: Vec::new(),
            scripting: Scripting::new(memory.limit()),
            persistence: Default::default(),
            pause: None,
            block: None,
            nested: false,
            host_buffers: 0,
            started_at: clock.now(),
        };
        let db = Keyspace::new(clock, memory, Rng::new(rng.next_u64()));
        let cx = Context {
            db,
            reply: Reply::new(Protocol::Resp2),
            client: Box::default(),
            limits: Default::default(),
            rng,
            server,
        };
        Self { cx, sockets: Default::default(), paused: Vec::new() }
    }

    /// The state that commands see, for the layers that store it or carry it to another tab.
    #[inline(always)]
    pub fn context(&mut self) -> &mut Context {
        &mut self.cx
    }

    /// Seeds the random draws anew, for a host that had no randomness at the start.
    pub fn reseed(&mut self, seed: u64) {
        self.cx.rng = Rng::new(seed);
        self.cx.db.rng = Rng::new(self.cx.rng.next_u64());
    }

    pub fn connect(&mut self, kind: ClientKind) -> ClientId {
        self.cx.db.clock.release();
        let authenticated = self.cx.server.config.password.is_empty();
        let id = self.cx.server.clients.add(Client {
            kind,
            authenticated,
            connected_at: self.cx.db.now(),
            ..Client::default()
        });
        if kind == ClientKind::Socket {
            self.sockets.open(id);
        }
        id
    }

    /// Ends a client's transaction, subscriptions and waits. The waits get no reply.
    pub fn disconnect(&mut self, client: ClientId) {
        self.paused.retain(|request| request.client != client);
        self.close_socket(client);
        self.cx.disconnect(client);
    }

    /// The replies since the tape was last cleared.
    #[inline(always)]
    pub fn reply(&mut self) -> &mut Reply {
        &mut self.cx.reply
    }

    /// What the host has to do, as bits of [`attention`].
    #[inline(always)]
    pub fn attention(&self) -> u32 {
        (u32::from(!self.cx.server.outbox.is_empty()) * attention::OUTPUT)
            | (u32::from(!self.cx.db.log.is_empty()) * attention::EFFECTS)
            | (u32::from(self.cx.db.clock.alarm_moved()) * attention::DEADLINE)
    }

    /// The next late reply, push, or run of bytes for a socket.
    pub fn next_output(&mut self) -> Option<Output> {
        let output = self.cx.server.outbox.take()?;
        if let Message::Closed = output.message {
            self.close_socket(output.client);
        }
        Some(self.sockets.translate(output))
    }

    /// When to call [`Engine::tick`], in Unix milliseconds. It may have passed.
    pub fn next_deadline(&mut self) -> Option<i64> {
        let Context { db, server, .. } = &mut self.cx;
        let deadlines = [
            db.next_expiry(),
            server.waits.next_alarm().map(|alarm| alarm.0),
            server.pause.map(|pause| pause.until),
        ];
        db.clock.set_alarm(deadlines.into_iter().flatten().min())
    }

    /// Does what is due: expiry, timeouts and the end of a pause. Ask for the next deadline afterwards.
    pub fn tick(&mut self) {
        self.cx.db.clock.release();
        self.cx.db.clock.end_burst();
        self.cx.db.catch_up();
        self.cx.announce_changes();
        self.serve_ready();
        self.ring_alarms();
        self.resume_if_due();
    }

    /// Begins to keep the effects of writes.
    pub fn keep_effects(&mut self) {
        self.cx.db.log.enabled = true;
    }

    /// The effects of all writes since the last call.
    pub fn take_effects(&mut self) -> Vec<u8> {
        self.cx.db.log.take()
    }

    /// Begins to read a stored snapshot. Feed the loader its pieces, then pass it to [`Engine::finish_loading`].
    pub fn loader(&mut self) -> Loader {
        Loader::new(&mut self.cx.db, self.cx.limits)
    }

    /// Takes the keys, functions and settings of a stored snapshot, if it was whole.
    pub fn finish_loading(&mut self, loader: Loader) -> Result {
        self.load(|cx| cx.adopt(loader.finish()?))
    }

    /// Applies effects, which must be whole. Nothing expires or is evicted, and nothing is logged.
    /// An effect that cannot be read or that fails is an error, and the rest are not applied.
    pub fn replay(&mut self, effects: &[u8]) -> Result {
        self.load(|cx| {
            let (mut reader, mut args, mark) = (Reader(effects), Vec::new(), cx.reply.mark());
            while !reader.is_empty() {
                args.clear();
                let effect = Effect::read(&mut reader, &mut args)
                    .ok_or(Error::Text("ERR the log is malformed"))?;
                cx.select(effect.db);
                cx.db.clock.release();
                if let Some(time) = effect.time {
                    cx.db.clock.hold(time);
                }
                cx.call_by_name(&args);
                let result = match cx.reply.since(mark).next() {
                    Some(Token::Error(text)) => {
                        Err(Error::join(&[b"ERR a command in the log failed: ", text]))
                    }
                    _ => Ok(()),
                };
                cx.reply.rewind(mark);
                result?;
            }
            Ok(())
        })
    }

    /// Runs `fill` as no client, with the log, expiry and eviction off.
    pub fn load<T>(&mut self, fill: impl FnOnce(&mut Context) -> T) -> T {
        let cx = &mut self.cx;
        cx.server.clients.give_back(std::mem::take(&mut cx.client));
        let logging = std::mem::take(&mut cx.db.log.enabled);
        (cx.db.loading, cx.server.slowlog.suspended) = (true, true);
        let result = cx.nest(fill);
        cx.db.log_command(&[]);
        (cx.db.loading, cx.server.slowlog.suspended, cx.db.log.enabled) = (false, false, logging);
        cx.db.clock.release();
        result
    }
}
