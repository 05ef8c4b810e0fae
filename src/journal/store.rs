//! All that the journal asks of a store: byte strings under integer keys, below 2^53.

use std::ops::Range;

/// One atomic operation. A store gets the next only after it has answered this one.
pub enum Request {
    /// The first `limit` records in a range, in the order of their keys.
    Read {
        keys: Range<u64>,
        limit: u32,
    },
    /// Stores a record, unless its key is taken. A store that is not shared must replace it
    /// instead. With `flush`, the record is to reach the disk before the answer.
    Add {
        key: u64,
        record: Vec<u8>,
        flush: bool,
    },
    Delete {
        keys: Range<u64>,
    },
}

/// The records that were read (none, for a write), or why the request failed.
pub type Outcome = Result<Vec<Vec<u8>>, StorageError>;

/// The numbers cross between tabs and into JavaScript.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(any(test, not(target_family = "wasm")), derive(Debug))]
pub enum StorageError {
    /// There is no room. The request had no effect.
    Quota = 1,
    /// The store failed, and the request may or may not have had its effect.
    Unavailable = 2,
    /// Another writer has taken over: from a store, the key of an `Add` was taken.
    Fenced = 3,
    /// A record is missing or fails its checksum.
    Damaged = 4,
    /// A later version of Redlet wrote the data, or runs in another tab.
    NewerFormat = 5,
    /// The engine stopped while it ran the call.
    Interrupted = 6,
}

impl StorageError {
    pub fn from_code(code: u64) -> Option<Self> {
        use StorageError::*;
        [Quota, Unavailable, Fenced, Damaged, NewerFormat, Interrupted]
            .into_iter()
            .find(|error| *error as u64 == code)
    }
}
