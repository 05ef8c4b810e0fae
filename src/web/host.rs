//! The clock and the randomness of a JavaScript host.

use crate::engine::{Engine, Options};
use crate::types::seed_hasher;
use js_sys::{Date, Math};
use wasm_bindgen::prelude::*;

/// The memory that a runtime has for data, in bytes; see `Runtime` in JavaScript.
#[derive(Clone, Copy)]
pub struct Room {
    pub maxmemory: f64,
    pub ceiling: usize,
}

#[wasm_bindgen]
extern "C" {
    /// A clock in place of `Date`. It gives Unix milliseconds, and must not throw.
    pub type Clock;

    #[wasm_bindgen(method)]
    fn now(this: &Clock) -> f64;

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn stopwatch() -> f64;
}

/// The options of an engine that is not seeded yet; see [`seed`].
pub fn engine_options(room: Room, clock: Option<Clock>) -> Options {
    Options {
        clock_jumps: clock.is_some(),
        clock: Box::new(move || clock.as_ref().map_or_else(Date::now, Clock::now) as i64),
        stopwatch,
        seed: 0,
        maxmemory: room.maxmemory as u64,
        ceiling: room.ceiling,
    }
}

/// Seeds the hasher and the draws. Call it before the first key is stored, and as late as may be:
/// a Worker's global scope has only `Math.random`.
#[cold]
pub fn seed(engine: &mut Engine) {
    seed_hasher(random());
    engine.reseed(random());
}

pub fn random() -> u64 {
    getrandom::u64().unwrap_or_else(|_| Math::random().to_bits())
}
