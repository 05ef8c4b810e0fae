//! Rebuilds the state from a store, and writes nothing.
//!
//! It reads the log to find the last checkpoint, loads that snapshot, and replays the batches that
//! it lacks. On damage it stops, and the state holds all that came before the damaged record.

use super::layout::{CHUNKS, END, LOG, Layout, PARTS};
use super::record::{Kind, Record};
use super::{Options, Outcome, Request, State, StorageError};
use std::mem::take;
use std::ops::Range;

const LOG_PAGE: u32 = 512;
/// About this much is loaded or replayed between two requests, so that no step is long.
const STEP_BYTES: usize = 512 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Log,
    /// The log is empty, so the rest of the store must be too.
    Empty,
    Snapshot,
    Replay,
    /// Something is missing: that is damage, unless another owner has compacted meanwhile.
    Doubt,
}

pub struct Loader {
    options: Options,
    phase: Phase,
    layout: Layout,
    /// What is left to replay; last first, once the whole log has been read.
    log: Vec<Record>,
    /// The slot to replay next.
    slot: u64,
    /// Whether the last record read from the log was unreadable.
    ends_badly: bool,
    /// The keys still to read of the snapshot, or of a large batch.
    pieces: Range<u64>,
    large_batch: Vec<u8>,
}

impl Loader {
    /// `id` names the database, should it turn out to be new.
    pub fn new(options: Options, id: u64) -> Self {
        Self {
            options,
            phase: Phase::Log,
            layout: Layout::empty(id),
            log: Vec::new(),
            slot: LOG,
            ends_badly: false,
            pieces: 0..0,
            large_batch: Vec::new(),
        }
    }

    pub fn request(&self) -> Request {
        let (keys, limit) = match self.phase {
            // With no seal before it, a first batch that was never published can have left parts.
            Phase::Empty => (if self.options.shared { PARTS } else { CHUNKS }..END, 1),
            Phase::Log | Phase::Doubt => (self.layout.next_slot..PARTS, LOG_PAGE),
            // A pause in a long replay: any request will do.
            _ if self.pieces.is_empty() => (self.layout.next_slot..PARTS, 1),
            _ => (self.pieces.clone(), STEP_BYTES.div_ceil(self.options.record_bytes) as u32),
        };
        Request::Read { keys, limit }
    }

    /// Gives the layout once the state is complete. After [`StorageError::Fenced`], start again.
    pub fn complete(
        &mut self,
        state: &mut dyn State,
        outcome: Outcome,
    ) -> Result<Option<Layout>, StorageError> {
        let records = outcome?;
        let done = match self.phase {
            Phase::Doubt => {
                let moved = records.into_iter().any(|bytes| Record::decode(bytes).is_ok());
                return Err(if moved { StorageError::Fenced } else { StorageError::Damaged });
            }
            Phase::Empty if records.is_empty() => Ok(true),
            Phase::Empty => Err(StorageError::Damaged),
            Phase::Log => self.read_log(records).and_then(|()| self.replay(state)),
            _ => self.read_pieces(state, records).and_then(|()| self.replay(state)),
        };
        match done {
            Err(StorageError::Damaged) => {
                self.phase = Phase::Doubt;
                Ok(None)
            }
            _ => Ok(done?.then(|| self.layout.clone())),
        }
    }

    /// An unreadable record is passed over here: if it is needed, it shows as a gap in the replay.
    fn read_log(&mut self, page: Vec<Vec<u8>>) -> Result<(), StorageError> {
        let (from, is_full) = (self.layout.next_slot, page.len() == LOG_PAGE as usize);
        for bytes in page {
            self.ends_badly = match Record::decode(bytes) {
                Ok(record) if (self.layout.next_slot..PARTS).contains(&record.key) => {
                    self.note(record);
                    false
                }
                Err(StorageError::NewerFormat) => return Err(StorageError::NewerFormat),
                _ => true,
            };
        }
        if is_full && self.layout.next_slot > from {
            return Ok(());
        }
        self.log.reverse();
        self.pieces = self.layout.snapshot.clone();
        self.phase = match self.layout.next_slot {
            LOG if !self.ends_badly => Phase::Empty,
            _ if self.pieces.is_empty() => Phase::Replay,
            _ => Phase::Snapshot,
        };
        Ok(())
    }

    fn note(&mut self, record: Record) {
        let layout = &mut self.layout;
        layout.next_slot = record.key + 1;
        match (record.kind, record.fields) {
            (Kind::Seal, [term, id, ..]) => {
                (layout.term, layout.id) = (term, id);
                layout.seals.push(record.key);
            }
            (Kind::Checkpoint, [first, end, slot, next_part, term, id]) => {
                (layout.term, layout.id) = (term, id);
                (layout.snapshot, layout.next_chunk, layout.next_part) =
                    (first..end, end, next_part);
                self.slot = slot;
                self.log.retain(|record| record.key >= slot);
            }
            (Kind::LargeBatch, [_, end, ..]) => layout.next_part = end,
            _ => {}
        }
        self.log.push(record);
    }

    fn read_pieces(
        &mut self,
        state: &mut dyn State,
        page: Vec<Vec<u8>>,
    ) -> Result<(), StorageError> {
        if self.pieces.is_empty() {
            return Ok(());
        }
        if page.is_empty() {
            return Err(StorageError::Damaged);
        }
        for bytes in page {
            let piece = Record::decode(bytes)?;
            if self.pieces.next() != Some(piece.key) {
                return Err(StorageError::Damaged);
            }
            if self.phase == Phase::Snapshot {
                self.layout.snapshot_bytes += piece.data().len() as u64;
                state.load(piece.data(), self.pieces.is_empty())?;
            } else {
                self.layout.charge(piece.data().len());
                self.large_batch.extend_from_slice(piece.data());
            }
        }
        if self.pieces.is_empty() && self.phase == Phase::Replay {
            state.replay(&take(&mut self.large_batch))?;
        } else if self.pieces.is_empty() {
            self.phase = Phase::Replay;
        }
        Ok(())
    }

    /// Goes on until it needs another request. True at the end of the log.
    fn replay(&mut self, state: &mut dyn State) -> Result<bool, StorageError> {
        let mut bytes = 0;
        while self.phase == Phase::Replay && self.pieces.is_empty() && bytes < STEP_BYTES {
            let record = match self.log.pop() {
                Some(record) if record.key == self.slot => record,
                None if !self.ends_badly => return Ok(true),
                _ => return Err(StorageError::Damaged),
            };
            self.slot += 1;
            self.layout.charge(record.data().len());
            bytes += record.data().len();
            match record.kind {
                Kind::Batch => state.replay(record.data())?,
                Kind::LargeBatch => self.pieces = record.fields[0]..record.fields[1],
                _ => {}
            }
        }
        Ok(false)
    }
}
