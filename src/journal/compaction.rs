//! Replaces the log with a snapshot.
//!
//! The snapshot is of an instant between two batches. Once the first is stored, its chunks
//! are written under new keys, in turn with further batches. One checkpoint in the log publishes
//! them; only then is anything deleted.

use super::layout::{CHUNKS, LOG, Layout, PARTS};
use super::record::Kind;
use super::{Options, Request, State, writer::add};
use std::ops::Range;

pub struct Compaction {
    /// The part of the snapshot that has been made, and how much of that is stored.
    buffer: Vec<u8>,
    stored: usize,
    is_complete: bool,
    bytes: u64,
    first_chunk: u64,
    /// The layout just after the snapshot's last batch; `None` until that is stored.
    base: Option<Layout>,
}

impl Compaction {
    pub fn begin(state: &mut dyn State) -> Self {
        let mut buffer = Vec::new();
        state.begin_snapshot(&mut buffer);
        Self { buffer, stored: 0, is_complete: false, bytes: 0, first_chunk: 0, base: None }
    }

    /// Called whenever every batch is stored. The first time, the snapshot holds just those.
    pub fn batch_stored(&mut self, layout: &Layout, garbage: &mut Vec<Range<u64>>) {
        if self.base.is_none() {
            self.base = Some(layout.clone());
            self.first_chunk = layout.next_chunk;
            // What an earlier owner left unfinished.
            garbage.push(layout.snapshot.end..layout.next_chunk);
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.base.is_some()
    }

    pub fn heap_size(&self) -> usize {
        self.buffer.capacity()
    }

    /// Whether no more than one chunk and the checkpoint remain.
    pub fn is_nearly_done(&self, options: &Options) -> bool {
        self.is_complete && self.unstored().len() <= options.record_bytes
    }

    pub fn request(
        &mut self,
        state: &mut dyn State,
        layout: &Layout,
        options: &Options,
    ) -> Request {
        while !self.is_complete && self.unstored().len() < options.record_bytes {
            self.buffer.drain(..std::mem::take(&mut self.stored));
            self.is_complete = state.continue_snapshot(&mut self.buffer);
        }
        match (self.chunk(options), &self.base) {
            ([], Some(base)) => {
                let (first, end) = (self.first_chunk, layout.next_chunk);
                let fields = [first, end, base.next_slot, layout.next_part, layout.term, layout.id];
                // It must be on the disk before the batches that it replaces are deleted.
                add(Kind::Checkpoint, layout.next_slot, &fields, &[], true)
            }
            (chunk, _) => add(Kind::Piece, layout.next_chunk, &[], chunk, false),
        }
    }

    /// Takes note that the last request succeeded. True if that was the checkpoint.
    pub fn advance(
        &mut self,
        layout: &mut Layout,
        options: &Options,
        garbage: &mut Vec<Range<u64>>,
    ) -> bool {
        let len = self.chunk(options).len();
        let (0, Some(base)) = (len, &self.base) else {
            self.stored += len;
            self.bytes += len as u64;
            layout.next_chunk += 1;
            return false;
        };
        layout.next_slot += 1;
        layout.snapshot = self.written(layout);
        layout.snapshot_bytes = self.bytes;
        layout.log_bytes -= base.log_bytes;
        garbage.push(CHUNKS..self.first_chunk);
        garbage.push(PARTS..base.next_part);
        // A seal stays: without it, the owner that it shut out could write in its slot.
        let mut from = LOG;
        for &slot in layout.seals.iter().chain([&base.next_slot]) {
            garbage.push(from..slot);
            from = slot + 1;
        }
        true
    }

    /// The keys of the chunks that are stored.
    pub fn written(&self, layout: &Layout) -> Range<u64> {
        if self.is_under_way() { self.first_chunk..layout.next_chunk } else { 0..0 }
    }

    fn unstored(&self) -> &[u8] {
        &self.buffer[self.stored..]
    }

    fn chunk(&self, options: &Options) -> &[u8] {
        self.unstored().chunks(options.record_bytes).next().unwrap_or_default()
    }
}
