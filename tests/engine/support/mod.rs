//! What the tests share: RESP values, a real Redis, and the subject under test.

mod native;
mod redis;
mod remote;
mod server;
mod subject;
mod value;
pub mod words;

pub use redis::Redis;
pub use server::{CLOSED, Connection, Protocol, Server};
pub use subject::subject;
pub use value::Value;

/// A command's name and arguments.
pub type Command = Vec<Vec<u8>>;

/// Redis flushes on another thread, so the reply may come after the server has settled.
pub fn flushes(command: &Command) -> bool {
    command[0].to_ascii_lowercase().starts_with(b"flush")
}

/// An environment variable that is set and not empty.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
