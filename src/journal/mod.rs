//! Keeps a database in a store of numbered records: a snapshot, and a log of the batches since.
//!
//! Nothing here does I/O. [`Loader`] and then [`Journal`] each ask for one [`Request`] at a time and
//! are told its [`Outcome`], at once by SQLite or later by IndexedDB. `docs/storage.md` has the
//! format and what it assumes of a store.

mod compaction;
mod layout;
mod loader;
mod record;
mod store;
mod writer;

pub use layout::Layout;
pub use loader::Loader;
pub use store::{Outcome, Request, StorageError};
pub use writer::{Change, Journal, LEASE_MS};

/// What differs between one store and another.
#[derive(Clone, Copy)]
pub struct Options {
    /// The most bytes of data in one record. Its header and checksum take up to 64 more.
    pub record_bytes: usize,
    /// A log that costs less than this, in bytes, is not worth compacting.
    pub min_log_bytes: u64,
    /// Whether another writer may take the store over. If so the journal seals the log, proves
    /// that it still owns it before a read is answered, and sets room aside for deletions.
    pub shared: bool,
}

/// What the journal keeps: something that changes in batches and can be written out whole.
pub trait State {
    /// Appends every change since the last call.
    fn take_batch(&mut self, out: &mut Vec<u8>);
    /// Applies what [`State::take_batch`] wrote.
    fn replay(&mut self, batch: &[u8]) -> Result<(), StorageError>;
    /// Begins a snapshot of this instant, whatever changes later.
    fn begin_snapshot(&mut self, out: &mut Vec<u8>);
    /// Appends more of the snapshot. True once it is complete.
    fn continue_snapshot(&mut self, out: &mut Vec<u8>) -> bool;
    /// The snapshot has been published, or given up.
    fn end_snapshot(&mut self, published: bool);
    /// Takes in the next piece of a snapshot.
    fn load(&mut self, chunk: &[u8], is_last: bool) -> Result<(), StorageError>;
    /// Any measure that falls when data is deleted.
    fn size(&mut self) -> usize;
}
