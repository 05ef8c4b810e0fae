//! The Redlet under test.

use super::native::Native;
use super::remote::Remote;
use super::{Server, Value, setting};
use std::sync::{Mutex, OnceLock, PoisonError};

/// An empty Redlet: the `redlet serve` at `REDLET_SOCKET`, or else the native engine.
pub fn subject() -> Box<dyn Server> {
    setting("REDLET_SOCKET").map_or_else(|| Box::new(Native::new()) as Box<dyn Server>, served)
}

/// There is one such server, so tests take turns, and each begins by undoing the last one's work.
fn served(path: String) -> Box<dyn Server> {
    static TURN: Mutex<()> = Mutex::new(());
    static FIRST_CONFIG: OnceLock<Value> = OnceLock::new();
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut server = Remote::new(path.into(), turn);
    let connection = server.connect();
    let config = server.call(connection, &[b"CONFIG", b"GET", b"*"]);
    let first = FIRST_CONFIG.get_or_init(|| config.clone());
    for (was, is) in first.items().chunks(2).zip(config.items().chunks(2)) {
        if was != is {
            server.call(connection, &[b"CONFIG", b"SET", was[0].bytes(), was[1].bytes()]);
        }
    }
    for line in ["FLUSHALL", "SCRIPT FLUSH", "FUNCTION FLUSH", "SLOWLOG RESET", "CONFIG RESETSTAT"]
    {
        server.ask(connection, line);
    }
    server.close(connection);
    Box::new(server)
}
