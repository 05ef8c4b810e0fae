//! Drives the binding as JavaScript does: through the addresses in the window.

use super::host::Clock;
use super::memory::{MOVED, MemoryEngine, REQUEST_BYTES, WAITING, Window, output};
use super::request::{BY_NAME, RESP3};
use crate::engine::{ClientId, attention, registry};
use crate::resp::{Tape, frame, write_resp};
use js_sys::{Function, Object, Reflect};
use std::{ptr, slice};
use wasm_bindgen::JsCast;
use wasm_bindgen_test::wasm_bindgen_test;

const TICKET: u32 = 7;

struct Host {
    engine: MemoryEngine,
    clock: Object,
    client: ClientId,
}

impl Host {
    fn new() -> Self {
        let clock = Object::new();
        Reflect::set(&clock, &"now".into(), &Function::new_no_args("return this.time ?? 0"))
            .unwrap();
        let mut engine =
            MemoryEngine::new(8e6, Some(clock.clone().unchecked_into::<Clock>()), 1 << 30);
        let client = engine.connect(false);
        Self { engine, clock, client }
    }

    fn set_time(&self, time: u32) {
        Reflect::set(&self.clock, &"time".into(), &time.into()).unwrap();
    }

    fn window(&self) -> &Window {
        // SAFETY: the window lives as long as the engine, which this borrow keeps from changing it.
        unsafe { &*self.engine.window() }
    }

    fn copy<T: Clone>([address, len]: [usize; 2]) -> Vec<T> {
        // SAFETY: callers pass what the window showed after the latest call.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address), len) }.to_vec()
    }

    fn write(&mut self, bytes: &[u8]) {
        assert!(
            bytes.len() <= self.window().request[1]
                || self.engine.reserve(self.client, bytes.len() as f64)
        );
        // SAFETY: the request buffer has room, as was just checked.
        unsafe {
            ptr::with_exposed_provenance_mut::<u8>(self.window().request[0])
                .copy_from(bytes.as_ptr(), bytes.len())
        }
    }

    fn execute(&mut self, operation: u32, line: &str) -> u32 {
        let mut request = Vec::new();
        frame::put_args(&mut request, &line.split(' ').map(str::as_bytes).collect::<Vec<_>>());
        self.write(&request);
        self.engine.execute(self.client, operation, TICKET)
    }

    fn run(&mut self, line: &str) -> String {
        self.execute(BY_NAME, line);
        self.shown()
    }

    /// The tape in the window, as RESP.
    fn shown(&self) -> String {
        let tape = Tape {
            tokens: Self::copy(self.window().tokens),
            bytes: Self::copy(self.window().bytes),
        };
        let mut text = Vec::new();
        write_resp(tape.iter(), &mut text);
        String::from_utf8(text).unwrap()
    }
}

#[wasm_bindgen_test]
fn a_command_is_named_by_number_or_in_its_frame() {
    let mut host = Host::new();
    let get = registry().resolve(None, &[b"get"]).ok().unwrap() as u32;
    assert_eq!(host.run("mset a 1 b 2 c 3 d 4 e 5"), "+OK\r\n");
    assert_eq!(host.execute(get, "e"), 0);
    assert_eq!(host.shown(), "$1\r\n5\r\n");
    host.execute(get | RESP3, "none");
    assert_eq!(host.shown(), "_\r\n");
}

#[wasm_bindgen_test]
fn a_large_request_borrows_a_larger_buffer() {
    let mut host = Host::new();
    assert_eq!(host.execute(BY_NAME, &["set k ", &"x".repeat(200_000)].concat()), MOVED);
    assert_eq!(host.window().request[1], REQUEST_BYTES);
    assert_eq!(host.run("strlen k"), ":200000\r\n");
}

#[wasm_bindgen_test]
fn a_request_past_the_limit_is_refused_and_dooms_its_transaction() {
    let mut host = Host::new();
    host.run("multi");
    assert!(!host.engine.reserve(host.client, 1e10));
    assert!(host.shown().starts_with("-OOM"));
    assert!(host.run("exec").starts_with("-EXECABORT"));
}

#[wasm_bindgen_test]
fn a_wait_is_answered_by_an_output() {
    let mut host = Host::new();
    assert_eq!(host.execute(BY_NAME, "blpop list 2"), WAITING | attention::DEADLINE);
    host.set_time(500);
    assert_eq!(host.engine.wait_delay(host.client, TICKET), 1500.0);
    assert_eq!(host.execute(BY_NAME, "rpush list a") & attention::OUTPUT, attention::OUTPUT);
    assert_eq!(host.engine.next_output(), output::REPLY);
    assert_eq!((host.window().client, host.window().ticket), (host.client, TICKET));
    assert_eq!(host.shown(), "*2\r\n$4\r\nlist\r\n$1\r\na\r\n");
    assert_eq!(host.engine.next_output(), output::NONE);
    assert!(!host.engine.cancel(host.client, TICKET));
}

#[wasm_bindgen_test]
fn a_command_ticks_when_the_timer_is_late() {
    let mut host = Host::new();
    assert_eq!(host.engine.tick_delay(), f64::INFINITY);
    assert_eq!(host.execute(BY_NAME, "set k v px 100"), attention::DEADLINE);
    assert!((100.0..=101.0).contains(&host.engine.tick_delay()));
    host.set_time(200);
    assert_eq!(host.execute(BY_NAME, "set other v"), attention::DEADLINE);
    assert_eq!(host.run("dbsize"), ":1\r\n");
    assert_eq!(host.engine.tick_delay(), f64::INFINITY);
}

#[wasm_bindgen_test]
fn a_socket_turns_bytes_into_bytes() {
    let mut host = Host::new();
    let socket = host.engine.connect(true);
    for piece in ["PI", "NG\r\nQUIT\r\n"] {
        host.write(piece.as_bytes());
        host.engine.receive(socket, piece.len());
    }
    assert_eq!(host.engine.next_output(), output::BYTES);
    assert_eq!(Host::copy::<u8>(host.window().bytes), b"+PONG\r\n+OK\r\n");
    assert_eq!(host.engine.next_output(), output::CLOSED);
}
