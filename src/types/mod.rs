//! The data structures. They know nothing of keys, commands or replies.

pub mod bits;
mod bloom;
mod bytes;
mod footprint;
pub mod geo;
mod hash;
pub mod hyperloglog;
mod limits;
mod list;
mod packed;
mod rng;
mod set;
mod sort;
pub mod stream;
mod table;
mod zset;

pub use bloom::{Bloom, BloomPlan, BloomRefusal};
pub use bytes::Bytes;
pub use hash::{FieldPosition, Hash};
pub use limits::Limits;
pub use list::{End, List, ListIter};
pub use packed::{Offset, Packed, PackedIter};
pub use rng::Rng;
pub use set::Set;
pub use sort::{least_indices, sort_by};
pub use stream::Stream;
pub use table::{Keyed, Slot, Table, seed_hasher};
pub use zset::{Cut, Members, SortedSet, Tally};

/// Settings that make a property test quick, and the same on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(6379);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
