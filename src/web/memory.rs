//! The call boundary of an in-memory database; `src/js/engine/instance.ts` is its other side.
//!
//! Only numbers cross. JavaScript writes a request straight into a buffer that is kept here, and
//! reads the reply from the engine's own tape. The window, at a fixed address, says where both are.

use super::host::{self, Clock, Room};
use super::request::{Runner, refuse};
use crate::engine::{ClientId, ClientKind, Engine, Message, Output, Status, Ticket, attention};
use crate::resp::Tape;
use crate::resp::frame::Reader;
use wasm_bindgen::prelude::*;

/// The size of the request buffer, but while it holds a larger request.
pub const REQUEST_BYTES: usize = 64 * 1024;

/// Beside the bits of [`attention`]: the request has no reply yet.
pub const WAITING: u32 = 8;
/// Beside the bits of [`attention`]: the request buffer is at a new address.
pub const MOVED: u32 = 16;

/// What [`MemoryEngine::next_output`] put in the window.
pub mod output {
    pub const NONE: u32 = 0;
    pub const REPLY: u32 = 1;
    pub const PUSH: u32 = 2;
    pub const BYTES: u32 = 3;
    pub const BYTES_AND_MORE: u32 = 4;
    pub const CLOSED: u32 = 5;
}

/// Each pair is an address and a length.
#[derive(Default)]
#[repr(C)]
pub struct Window {
    pub tokens: [usize; 2],
    pub bytes: [usize; 2],
    pub request: [usize; 2],
    pub client: ClientId,
    pub ticket: Ticket,
}

impl Window {
    #[inline(always)]
    pub(super) fn show(&mut self, tape: &Tape) {
        self.tokens = span(&tape.tokens);
        self.bytes = span(&tape.bytes);
    }
}

#[inline(always)]
pub(super) fn span<T>(items: &[T]) -> [usize; 2] {
    [items.as_ptr().expose_provenance(), items.len()]
}

#[wasm_bindgen]
pub struct MemoryEngine {
    engine: Engine,
    window: Box<Window>,
    request: Vec<u8>,
    runner: Runner,
    /// The output in the window, kept until JavaScript asks for the next.
    shown: Option<Output>,
    /// When JavaScript was last told to tick.
    alarm: i64,
    seeded: bool,
}

#[wasm_bindgen]
impl MemoryEngine {
    #[wasm_bindgen(constructor)]
    pub fn new(maxmemory: f64, clock: Option<Clock>, ceiling: usize) -> Self {
        let engine = Engine::new(host::engine_options(Room { maxmemory, ceiling }, clock));
        let (window, request, runner) = Default::default();
        let mut this =
            Self { engine, window, request, runner, shown: None, alarm: i64::MAX, seeded: false };
        this.renew_request();
        this
    }

    pub fn window(&self) -> *const Window {
        &*self.window
    }

    pub fn connect(&mut self, is_socket: bool) -> ClientId {
        self.engine.connect(if is_socket { ClientKind::Socket } else { ClientKind::Embedded })
    }

    pub fn disconnect(&mut self, client: ClientId) {
        self.engine.disconnect(client);
    }

    /// Lengthens the request buffer, and keeps what it holds. A refusal is shown as a reply.
    pub fn reserve(&mut self, client: ClientId, size: f64) -> bool {
        let limit = self.engine.request_limit();
        let len = (size as usize).max(self.request.len().saturating_mul(2).min(limit));
        if len > limit
            || self.request.try_reserve_exact(len.saturating_sub(self.request.len())).is_err()
        {
            refuse(&mut self.engine, client);
            self.window.show(self.engine.reply().tape());
            return false;
        }
        self.request.resize(len, 0);
        self.show_request();
        true
    }

    /// Runs the frame in the request buffer, and shows its reply. Gives what else is to be done, as bits.
    pub fn execute(&mut self, client: ClientId, operation: u32, ticket: Ticket) -> u32 {
        self.prepare();
        let status = self.runner.run(&mut self.engine, client, operation, ticket, &self.request);
        let todo = self.finish() | if status == Status::Waiting { WAITING } else { 0 };
        self.window.show(self.engine.reply().tape());
        todo
    }

    /// Gives a socket the first `len` bytes of the request buffer.
    pub fn receive(&mut self, client: ClientId, len: usize) -> u32 {
        self.prepare();
        self.engine.receive(client, self.request.get(..len).unwrap_or_default());
        self.finish()
    }

    /// Names a socket's two ends, from the frame in the request buffer.
    pub fn set_addresses(&mut self, client: ClientId) {
        let mut reader = Reader(&self.request);
        if let (Some(2), Some(remote), Some(local)) =
            (reader.varint(), reader.bytes(), reader.bytes())
        {
            self.engine.set_addresses(client, remote, local);
        }
    }

    /// Shows the next output, and gives its kind from [`output`].
    pub fn next_output(&mut self) -> u32 {
        self.shown = self.engine.next_output();
        let Some(Output { client, message }) = &self.shown else { return output::NONE };
        self.window.client = *client;
        match message {
            Message::Reply(ticket, tape) => {
                self.window.ticket = *ticket;
                self.window.show(tape);
                output::REPLY
            }
            Message::Push(tape) => {
                self.window.show(tape);
                output::PUSH
            }
            Message::Bytes { bytes, more } => {
                self.window.bytes = span(bytes);
                if *more { output::BYTES_AND_MORE } else { output::BYTES }
            }
            Message::Closed => output::CLOSED,
        }
    }

    pub fn cancel(&mut self, client: ClientId, ticket: Ticket) -> bool {
        self.engine.cancel(client, ticket)
    }

    pub fn tick(&mut self) {
        self.engine.tick();
    }

    /// The milliseconds until the next tick, or infinity.
    pub fn tick_delay(&mut self) -> f64 {
        let deadline = self.engine.next_deadline();
        self.alarm = deadline.unwrap_or(i64::MAX);
        self.delay_until(deadline)
    }

    /// The milliseconds until a waiting request must go on, or infinity.
    pub fn wait_delay(&mut self, client: ClientId, ticket: Ticket) -> f64 {
        let deadline = self.engine.wait_deadline(client, ticket);
        self.delay_until(deadline)
    }

    pub fn time_out(&mut self, client: ClientId, ticket: Ticket) {
        self.engine.time_out(client, ticket);
    }
}

impl MemoryEngine {
    #[inline(always)]
    fn prepare(&mut self) {
        if !self.seeded {
            self.seeded = true;
            host::seed(&mut self.engine);
        }
        self.engine.reply().clear();
    }

    #[inline(always)]
    fn finish(&mut self) -> u32 {
        let mut todo = 0;
        // The timer can be late without bound: a loop of awaits starves it, and in a Worker it dies with its request.
        if self.engine.context().db.clock.held().is_some_and(|now| now >= self.alarm) {
            self.engine.tick();
            todo |= attention::DEADLINE;
        }
        if self.request.len() > REQUEST_BYTES {
            self.renew_request();
            todo |= MOVED;
        }
        todo | self.engine.attention()
    }

    fn delay_until(&mut self, deadline: Option<i64>) -> f64 {
        let clock = &mut self.engine.context().db.clock;
        clock.release();
        deadline.map_or(f64::INFINITY, |at| at.saturating_sub(clock.now()).max(0) as f64)
    }

    #[cold]
    fn renew_request(&mut self) {
        self.request = vec![0; REQUEST_BYTES];
        self.show_request();
    }

    fn show_request(&mut self) {
        let before = std::mem::replace(&mut self.window.request, span(&self.request));
        let buffers = &mut self.engine.context().server.host_buffers;
        *buffers = *buffers + self.request.len() - before[1];
    }
}
