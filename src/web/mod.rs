//! What JavaScript calls, and what the engine takes from it.

mod host;
mod memcmp;
mod memory;
mod request;
mod tabs;
#[cfg(test)]
mod tests;
#[cfg(feature = "lua")]
mod unwind;

pub use host::{engine_options, seed};
pub use memory::MemoryEngine;
pub use tabs::TabNode;
