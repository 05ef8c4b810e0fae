//! A copy of the keyspace at one instant, made in slices while commands go on.
//!
//! Every entry has a mark of one bit. To begin, the keyspace flips the value that means "copied", so
//! no entry has it. A scan then copies entries and marks them. A write to an unmarked entry copies it
//! first, and a new entry is born marked. So the copy holds each key as it was at the start, and
//! memory grows only by what was copied since the last slice was taken.

use super::{Database, Entry, Keyspace, Timer};
use crate::types::Slot;

/// A key as a snapshot holds it.
pub struct Captured<'a> {
    pub db: usize,
    pub entry: &'a Entry,
    pub deadline: Option<i64>,
}

/// Turns entries into bytes. They come in no order, and databases may alternate.
pub trait Encoder {
    fn encode(&mut self, key: Captured, out: &mut Vec<u8>);
}

pub(super) struct Capture {
    encoder: Box<dyn Encoder>,
    out: Vec<u8>,
}

/// The number that a database had at the start, and the scan's cursor in it.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    db: usize,
    cursor: u64,
}

impl Capture {
    fn copy(&mut self, database: &Database, db: usize, entry: &Entry, mark: bool) {
        if entry.mark() != mark {
            entry.set_mark(mark);
            self.encoder.encode(
                Captured { db, entry, deadline: database.deadline(entry, Timer::Key) },
                &mut self.out,
            );
        }
    }

    fn advance(&mut self, database: &mut Database, budget: usize, mark: bool) {
        while let Some(Progress { db, cursor }) =
            database.uncaptured.filter(|_| self.out.len() < budget)
        {
            let cursor = database
                .entries()
                .scan(cursor, 8, &mut |entry| self.copy(database, db, entry, mark));
            database.uncaptured = (cursor != 0).then_some(Progress { db, cursor });
        }
    }
}

impl Keyspace {
    pub fn is_capturing(&self) -> bool {
        self.capture.is_some()
    }

    /// Begins a copy of the keyspace as it is now. One that is under way is given up.
    pub fn begin_capture(&mut self, encoder: Box<dyn Encoder>) {
        self.cancel_capture();
        self.mark = !self.mark;
        for (db, database) in self.databases.iter_mut().enumerate() {
            database.uncaptured = Some(Progress { db, cursor: 0 });
        }
        self.capture = Some(Capture { encoder, out: Vec::new() });
    }

    /// Appends the next `budget` or so bytes of the copy to `out`, and says whether it is complete.
    pub fn capture_slice(&mut self, budget: usize, out: &mut Vec<u8>) -> bool {
        let Some(capture) = &mut self.capture else { return true };
        let mut done = true;
        for database in &mut self.databases {
            capture.advance(database, budget.max(1), self.mark);
            done &= database.uncaptured.is_none();
        }
        out.append(&mut std::mem::take(&mut capture.out));
        if done {
            self.capture = None;
        }
        done
    }

    pub fn cancel_capture(&mut self) {
        self.capture = None;
        for database in &mut self.databases {
            if database.uncaptured.take().is_some() {
                database.entries().iter().for_each(|entry| entry.set_mark(self.mark));
            }
        }
    }

    /// The bytes that are copied and not yet taken.
    #[inline(always)]
    pub fn capture_buffer_size(&self) -> usize {
        self.capture.as_ref().map_or(0, |capture| capture.out.capacity())
    }

    /// Copies an entry that is about to change, if the copy still lacks it.
    #[inline(always)]
    pub(super) fn capture(&mut self, slot: Slot) {
        if self.capture.is_some() {
            self.capture_now(slot);
        }
    }

    /// Frees a flushed database. What the copy still lacks of it is copied first.
    pub(super) fn retire(&mut self, mut database: Database) {
        if let Some(capture) = &mut self.capture {
            capture.advance(&mut database, usize::MAX, self.mark);
        }
    }

    #[cold]
    fn capture_now(&mut self, slot: Slot) {
        let database = &self.databases[self.selected];
        if let (Some(capture), Some(progress)) = (&mut self.capture, database.uncaptured) {
            capture.copy(database, progress.db, database.entries().at(slot), self.mark);
        }
    }
}
