//! The wire protocol, the reply sink, and the syntax of numbers and patterns.

pub mod copy;
mod error;
mod float;
pub mod frame;
mod glob;
mod integer;
mod long_double;
mod parse;
mod reply;
mod tape;
mod write;

pub use error::{Error, Result};
pub use float::{format_f64, format_fixed, format_general, parse_f64, parse_f64_loosely};
pub use glob::{MAX_GLOB_LEN, glob_matches};
pub use integer::{parse_i64, push_integer, with_integer};
pub use long_double::LongDouble;
pub use parse::{ESCAPES, ParseLimits, Parser, split_words};
pub use reply::{Mark, Pending, Protocol, Reply};
pub use tape::{Tag, Tape, Token, Tokens};
pub use write::write_resp;
