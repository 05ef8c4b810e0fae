//! The call boundary of a named database; `src/js/tabs/node.ts` is its other side.

mod browser;
mod signal;
mod store;
mod sys;

use super::host::Room;
use super::memory::{REQUEST_BYTES, Window, span};
use super::request::{BY_NAME, Runner};
use crate::commands::flags::{BLOCKING, READONLY};
use crate::engine::{Ticket, attention};
use crate::journal::Options;
use crate::resp::Protocol;
use crate::tabs::{Durability, Event, Input, Node, PeerId};
use browser::Browser;
use js_sys::{Function, JsString, Map};
use wasm_bindgen::prelude::*;

/// Chromium keeps a value over 64 kB in a file of its own, which can go missing.
const OPTIONS: Options = Options { record_bytes: 60_000, min_log_bytes: 512 * 1024, shared: true };

/// What [`TabNode::read`] did.
mod read {
    pub const DECLINED: u32 = 0;
    pub const REPLIED: u32 = 1;
    pub const REPLIED_AND_WANTS_TICK: u32 = 2;
}

#[wasm_bindgen]
pub struct TabNode {
    node: Node<Browser>,
    window: Box<Window>,
    request: Vec<u8>,
    runner: Runner,
    /// The event in the window, kept until JavaScript asks for the next, and its client.
    shown: Option<(PeerId, Event)>,
}

#[wasm_bindgen]
impl TabNode {
    /// `name` is that of the IndexedDB database. Whatever the browser has to tell goes to
    /// `dispatch`, which passes its arguments on to `handle` and returns the third. `handles` gets
    /// all that is open, so that JavaScript can close it after a trap.
    #[wasm_bindgen(constructor)]
    pub fn new(
        name: JsString,
        maxmemory: f64,
        dispatch: Function,
        handles: Map,
        records: sys::Records,
        ceiling: usize,
    ) -> Self {
        let browser = Browser::new(name, Room { maxmemory, ceiling }, dispatch, handles, records);
        let node = Node::new(browser, OPTIONS, cfg!(feature = "lua"), super::host::random());
        let request = vec![0; REQUEST_BYTES];
        let window = Box::new(Window { request: span(&request), ..Window::default() });
        Self { node, window, request, runner: Runner::default(), shown: None }
    }

    pub fn window(&self) -> *const Window {
        &*self.window
    }

    /// What to post to the other contexts after a trap.
    pub fn crash_notice(&self) -> Vec<u8> {
        Node::<Browser>::crash_notice()
    }

    pub fn connect(&mut self, durability: u32, session: Vec<u8>) -> f64 {
        let durability = Durability::from_code(durability.into()).unwrap_or(Durability::Commit);
        self.node.add_client(durability, session) as f64
    }

    /// The bytes of a client's calls that have not been answered.
    pub fn backlog(&mut self, peer: f64) -> usize {
        self.node.client(peer as PeerId).map_or(0, |client| client.backlog())
    }

    pub fn call(&mut self, peer: f64, ticket: Ticket, is_resp3: bool, frame: &[u8]) {
        if let Some(client) = self.node.client(peer as PeerId) {
            client.call(ticket, if is_resp3 { Protocol::Resp3 } else { Protocol::Resp2 }, frame);
        }
    }

    pub fn cancel(&mut self, peer: f64, ticket: Ticket) {
        self.node.client(peer as PeerId).into_iter().for_each(|client| client.cancel(ticket));
    }

    pub fn close(&mut self, peer: f64) {
        self.node.client(peer as PeerId).into_iter().for_each(|client| client.close());
    }

    /// Runs the frame in the request buffer and shows its reply, if that needs no I/O. See [`read`].
    pub fn read(&mut self, peer: f64, operation: u32) -> u32 {
        let Some((engine, client)) = self.node.direct_reader(peer as PeerId) else {
            return read::DECLINED;
        };
        let registered =
            engine.context().server.registry.commands.get((operation & BY_NAME) as usize);
        if registered
            .is_none_or(|registered| registered.command.flags & (READONLY | BLOCKING) != READONLY)
        {
            return read::DECLINED;
        }
        engine.reply().clear();
        self.runner.run(engine, client, operation, 0, &self.request);
        self.window.show(engine.reply().tape());
        if engine.attention() & !attention::EFFECTS == 0 {
            read::REPLIED
        } else {
            read::REPLIED_AND_WANTS_TICK
        }
    }

    pub fn handle(&mut self, signal: u32, id: f64, subject: JsValue, detail: JsValue) {
        let mut bytes = Vec::new();
        if let Some(input) = self.node.host.translate(signal, id, subject, detail, &mut bytes) {
            self.node.handle(input);
        }
    }

    pub fn tick(&mut self) {
        self.node.handle(Input::Tick);
    }

    pub fn flush(&mut self) {
        self.node.flush();
    }

    /// Shows the next event, and gives its kind: 0 for none, else its place in [`Event`], from 1.
    /// The window's `client` is the code of its error, if it has one.
    pub fn next_event(&mut self) -> u32 {
        self.shown = self.node.next_event();
        self.shown.as_ref().map_or(0, |shown| show_event(&mut self.window, &shown.1))
    }

    pub fn event_peer(&self) -> f64 {
        self.shown.as_ref().map_or(0.0, |shown| shown.0 as f64)
    }

    /// When to call `tick`, in Unix milliseconds, or infinity.
    pub fn deadline(&mut self) -> f64 {
        self.node.next_deadline().map_or(f64::INFINITY, |at| at as f64)
    }

    pub fn is_owner(&self) -> bool {
        self.node.is_owner()
    }

    pub fn is_finished(&self) -> bool {
        self.node.is_finished()
    }

    pub fn salvage(&mut self) -> Vec<u8> {
        self.node.salvage().unwrap_or_default()
    }
}

pub(super) fn show_event(window: &mut Window, event: &Event) -> u32 {
    let (kind, ticket, error) = match *event {
        Event::Reply(ticket, _) => (1, ticket, None),
        Event::Failed(ticket, error) => (2, ticket, Some(error)),
        Event::Withdrawn(ticket) => (3, ticket, None),
        Event::Push(_) => (4, 0, None),
        Event::Session(_) => (5, 0, None),
        Event::Ready => (6, 0, None),
        Event::Gap => (7, 0, None),
        Event::Reset => (8, 0, None),
        Event::Lost(error) => (9, 0, Some(error)),
        Event::Ended(error) => (10, 0, error),
    };
    (window.ticket, window.client) = (ticket, error.map_or(0, |error| error as u32));
    match event {
        Event::Reply(_, tape) | Event::Push(tape) => window.show(tape),
        Event::Session(bytes) => window.bytes = span(bytes),
        _ => {}
    }
    kind
}
