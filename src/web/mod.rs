//! What JavaScript calls, and what the engine takes from it.

mod host;
mod memory;
#[cfg(test)]
mod tests;

pub use host::{engine_options, seed};
pub use memory::MemoryEngine;
