//! The wire protocol, the reply sink, and the syntax of numbers and patterns.

mod error;
pub mod frame;
mod integer;
mod reply;
mod tape;

pub use error::{Error, Result};
pub use integer::{parse_i64, push_integer, with_integer};
pub use reply::{Mark, Pending, Protocol, Reply};
pub use tape::{Tag, Tape, Token, Tokens};
