//! The call boundary of a Durable Object and its clients; `src/js/cloudflare/` is its other side.

use super::host::{Room, engine_options, seed};
use super::memory::Window;
use super::tabs::show_event;
use crate::commands::Registry;
use crate::engine::{Engine, Ticket, registry};
use crate::journal::{Options, Request};
use crate::resp::Protocol;
use crate::resp::frame::Reader;
use crate::tabs::{Client, Durability, Event, Owner, PeerId};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

/// A row holds 2 MB. The log is read at every wake-up, so it is kept short.
const OPTIONS: Options =
    Options { record_bytes: 1_900_000, min_log_bytes: 256 * 1024, shared: false };

#[wasm_bindgen]
extern "C" {
    /// The object's storage and connections. After a throw the instance must be dropped.
    pub type ObjectHost;

    #[wasm_bindgen(method)]
    fn read(this: &ObjectHost, from: f64, to: f64, limit: u32) -> Array;

    #[wasm_bindgen(method)]
    fn add(this: &ObjectHost, key: f64, record: &[u8]);

    #[wasm_bindgen(method)]
    fn remove(this: &ObjectHost, from: f64, to: f64);

    #[wasm_bindgen(method)]
    fn respond(this: &ObjectHost, peer: f64, response: &[u8]);
}

#[wasm_bindgen]
pub struct ObjectOwner(Owner);

#[wasm_bindgen]
impl ObjectOwner {
    #[wasm_bindgen(constructor)]
    pub fn new(maxmemory: f64, ceiling: usize, retention_ms: i32) -> Self {
        let mut engine = Engine::new(engine_options(Room { maxmemory, ceiling }, None));
        seed(&mut engine);
        Self(Owner::new(engine, OPTIONS, 1, retention_ms.into()))
    }

    /// Loads or stores all that is due, then gives out the responses. Gives an error's code, or 0.
    pub fn settle(&mut self, host: &ObjectHost) -> u32 {
        while let Some(request) = self.0.store_request() {
            let mut records = Vec::new();
            match request {
                Request::Read { keys, limit } => {
                    let rows = host.read(keys.start as f64, keys.end as f64, limit);
                    for row in rows.iter() {
                        records.push(row.unchecked_ref::<Uint8Array>().to_vec());
                    }
                }
                Request::Add { key, record, .. } => host.add(key as f64, &record),
                Request::Delete { keys } => host.remove(keys.start as f64, keys.end as f64),
            }
            if let Err(error) = self.0.store_outcome(Ok(records)) {
                return error as u32;
            }
        }
        while let Some((peer, response)) = self.0.next_response() {
            host.respond(peer as f64, &response);
        }
        0
    }

    pub fn receive(&mut self, request: &[u8]) {
        self.0.receive(request);
    }

    pub fn leave(&mut self, peer: f64) {
        self.0.leave(peer as PeerId);
    }

    pub fn leave_all(&mut self) {
        self.0.leave_all();
    }

    pub fn lighten(&mut self, peer: f64, most_bytes: usize) {
        self.0.lighten(peer as PeerId, most_bytes);
    }

    pub fn listener(&mut self, peer: f64) -> Vec<u8> {
        self.0.listener(peer as PeerId).unwrap_or_default()
    }

    pub fn resume(&mut self, peer: f64, listener: &[u8]) {
        self.0.resume(peer as PeerId, listener);
    }

    pub fn tick(&mut self) {
        self.0.tick();
    }

    /// When to call `tick`, in Unix milliseconds, or infinity.
    pub fn deadline(&mut self) -> f64 {
        self.0.next_deadline().map_or(f64::INFINITY, |at| at as f64)
    }

    pub fn salvage(&mut self) -> Vec<u8> {
        self.0.salvage()
    }
}

#[wasm_bindgen]
pub struct ObjectClient {
    client: Client,
    window: Box<Window>,
    /// The event in the window, kept until JavaScript asks for the next.
    shown: Option<Event>,
}

#[wasm_bindgen]
impl ObjectClient {
    #[wasm_bindgen(constructor)]
    pub fn new(peer: f64) -> Self {
        let client = Client::new(peer as PeerId, Durability::Commit, Vec::new());
        Self { client, window: Box::default(), shown: None }
    }

    pub fn window(&self) -> *const Window {
        &*self.window
    }

    pub fn call(&mut self, ticket: Ticket, is_resp3: bool, frame: &[u8]) {
        self.client.call(ticket, if is_resp3 { Protocol::Resp3 } else { Protocol::Resp2 }, frame);
    }

    pub fn cancel(&mut self, ticket: Ticket) {
        self.client.cancel(ticket);
    }

    pub fn close(&mut self) {
        self.client.close();
    }

    pub fn rejoin(&mut self) {
        self.client.rejoin();
    }

    pub fn backlog(&self) -> usize {
        self.client.backlog()
    }

    pub fn is_idle(&self) -> bool {
        self.client.is_idle()
    }

    pub fn is_listening(&self) -> bool {
        self.client.is_listening()
    }

    /// The request that is to be sent now. It is empty if there is none.
    pub fn request(&mut self) -> Vec<u8> {
        let mut request = Vec::new();
        self.client.request(0, &mut request);
        request
    }

    pub fn receive(&mut self, response: &[u8]) -> bool {
        self.client.receive(response)
    }

    /// As `TabNode::next_event`.
    pub fn next_event(&mut self) -> u32 {
        self.shown = self.client.events.pop_front();
        self.shown.as_ref().map_or(0, |event| show_event(&mut self.window, event))
    }
}

/// Tells a client with shards where a command's keys are.
#[wasm_bindgen]
pub struct KeyFinder(Registry);

#[wasm_bindgen]
impl KeyFinder {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self(registry())
    }

    /// The index of each key among the frame's arguments. A command that will be refused has none.
    pub fn find(&self, frame: &[u8]) -> Vec<u32> {
        let mut args = Vec::new();
        Reader(frame).args(&mut args);
        let command = self.0.resolve(None, &args).ok().map(|id| self.0.get(id));
        let command = command.filter(|command| command.takes(args.len()));
        let keys = command.and_then(|command| command.find_keys(&args)).unwrap_or_default();
        keys.iter().map(|key| key.0 as u32).collect()
    }
}
