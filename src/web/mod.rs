//! What JavaScript calls, and what the engine takes from it.

mod host;
mod memcmp;
mod memory;
mod object;
mod request;
mod tabs;
#[cfg(test)]
mod tests;
#[cfg(feature = "lua")]
mod unwind;

pub use host::{Room, engine_options, seed};
pub use memory::MemoryEngine;
pub use object::{KeyFinder, ObjectClient, ObjectOwner};
pub use tabs::TabNode;
