//! Where records go. Keys fall into four ranges:
//!
//! ```text
//! 0              the reserve: room set aside, so that a full store can still log a deletion
//! 1 .. 2^51      the log, one slot after another
//! 2^51 .. 2^52   parts of large batches
//! 2^52 .. 2^53   chunks of snapshots
//! ```
//!
//! Parts and chunks mean nothing until a record in the log publishes them. Each term writes them in
//! a range of its own, above those of all earlier terms. So an owner that has been replaced, and
//! does not know it yet, can neither overwrite nor delete what its successor writes.

use std::ops::Range;

pub const RESERVE: u64 = 0;
pub const LOG: u64 = 1;
pub const PARTS: u64 = 1 << 51;
pub const CHUNKS: u64 = 1 << 52;
pub const END: u64 = (1 << 53) - 1;

/// Four terabytes of 60 kB pieces for each of 33 million terms.
const PIECES_PER_TERM: u64 = 1 << 26;
/// Reading a record takes about as long as replaying this many bytes.
const RECORD_COST: u64 = 256;

/// What a store holds: found by the loader, and kept true by the journal.
#[derive(Clone)]
pub struct Layout {
    /// Drawn at random for a new database, so a change means that the store was cleared.
    pub id: u64,
    pub term: u64,
    pub(super) next_slot: u64,
    pub(super) next_part: u64,
    pub(super) next_chunk: u64,
    /// The slots of the seals that a former owner may yet run into.
    pub(super) seals: Vec<u64>,
    pub(super) snapshot: Range<u64>,
    pub snapshot_bytes: u64,
    /// The bytes of the batches that the snapshot lacks, and a charge for each record.
    pub log_bytes: u64,
}

impl Layout {
    pub(super) fn empty(id: u64) -> Self {
        Self {
            id,
            term: 0,
            next_slot: LOG,
            next_part: PARTS,
            next_chunk: CHUNKS,
            seals: Vec::new(),
            snapshot: CHUNKS..CHUNKS,
            snapshot_bytes: 0,
            log_bytes: 0,
        }
    }

    pub(super) fn charge(&mut self, bytes: usize) {
        self.log_bytes += bytes as u64 + RECORD_COST;
    }

    /// Takes note of a seal in the next slot.
    pub(super) fn begin_term(&mut self) {
        self.term += 1;
        self.seals.push(self.next_slot);
        self.next_slot += 1;
        self.next_part = PARTS + self.term * PIECES_PER_TERM;
        self.next_chunk = CHUNKS + self.term * PIECES_PER_TERM;
        self.charge(0);
    }
}
