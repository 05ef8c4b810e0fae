//! Appends batches to the log, and says when a reply may leave.
//!
//! **Group commit.** One request is in flight at a time, and the next batch is cut only when the
//! store is free, so it holds every change that was made meanwhile.
//!
//! **The fence.** A batch is added in the next slot. A new owner first adds a seal there, so the
//! old one's next batch collides with it. The new owner then checks that its seal is the last
//! record, as it may have landed in a slot that compaction had emptied.
//!
//! **Rounds and the lease.** A round is a batch, or a check that the next slot is still free. Each
//! proves that this owner was the only one when it began, and for [`LEASE_MS`] after that, because
//! a successor waits so long before it answers anyone. Within the lease a read needs no I/O.

use super::compaction::Compaction;
use super::layout::{LOG, Layout, PARTS, RESERVE};
use super::record::{Kind, encode};
use super::{Options, Outcome, Request, State, StorageError};
use crate::types::Rng;
use std::mem::take;
use std::ops::Range;

pub const LEASE_MS: i64 = 400;
/// Chromium keeps a value of this size in a file of its own, so deleting it makes room at once.
const RESERVE_WORDS: usize = 96 * 1024 / 8;

/// What the next batch holds, or needs.
#[derive(Clone, Copy, Default)]
pub struct Change {
    /// It must reach the disk, not only the store.
    pub flush: bool,
    /// It may add data, so it has no claim on the reserve.
    pub grows: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    Due,
    /// There was no room for a seal. Reads go on, each with its own check.
    Refused,
    Unverified,
    Sealed,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Seal,
    Verify,
    Check,
    Batch,
    Compact,
    /// A deletion or the reserve: nothing depends on its success.
    Tidy,
}

struct Batch {
    bytes: Vec<u8>,
    change: Change,
    parts_stored: u64,
}

pub struct Journal {
    options: Options,
    layout: Layout,
    fence: Fence,
    in_flight: Option<Step>,
    last_step: Step,
    rounds_begun: u64,
    rounds_done: u64,
    /// When the last round began.
    lease_from: i64,
    wants_check: bool,
    wants_snapshot: bool,
    next_batch: Option<Change>,
    batch: Option<Batch>,
    compaction: Option<Compaction>,
    /// Compaction is due when the log is this long, or the state is half of its greatest size.
    compact_at: u64,
    greatest_size: usize,
    garbage: Vec<Range<u64>>,
    wants_reserve: bool,
    reserve_spent: bool,
    /// Reported once the garbage is gone.
    failure: Option<StorageError>,
}

pub(super) fn add(kind: Kind, key: u64, fields: &[u64], data: &[u8], flush: bool) -> Request {
    Request::Add { key, record: encode(kind, key, fields, data), flush }
}

impl Journal {
    pub fn new(options: Options, layout: Layout, size: usize) -> Self {
        Self {
            options,
            fence: if options.shared { Fence::Due } else { Fence::Sealed },
            in_flight: None,
            last_step: Step::Tidy,
            rounds_begun: 0,
            rounds_done: 0,
            lease_from: 0,
            wants_check: false,
            wants_snapshot: false,
            next_batch: None,
            batch: None,
            compaction: None,
            compact_at: layout.snapshot_bytes.max(options.min_log_bytes),
            greatest_size: size,
            garbage: Vec::new(),
            wants_reserve: options.shared && layout.next_slot == LOG,
            reserve_spent: false,
            failure: None,
            layout,
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The state has changes that must be stored. Gives the round that will store them.
    pub fn changed(&mut self, change: Change) -> u64 {
        let next = self.next_batch.get_or_insert_default();
        next.flush |= change.flush;
        next.grows |= change.grows;
        self.rounds_begun + 1
    }

    /// Asks for a snapshot of this instant or a later one.
    pub fn compact(&mut self) {
        self.wants_snapshot = true;
    }

    /// The round that must be done before anything read at `now` may be told to a client.
    pub fn barrier(&mut self, now: i64) -> u64 {
        if self.next_batch.is_none() && self.has_lease(now) {
            return self.rounds_begun;
        }
        self.wants_check = true;
        self.rounds_begun + 1
    }

    pub fn rounds_begun(&self) -> u64 {
        self.rounds_begun
    }

    pub fn rounds_done(&self) -> u64 {
        self.rounds_done
    }

    /// Whether all that the state holds is stored, and is still the whole truth.
    #[inline]
    pub fn is_current(&self, now: i64) -> bool {
        self.next_batch.is_none() && self.rounds_done == self.rounds_begun && self.has_lease(now)
    }

    /// Whether the seal is in place and verified.
    pub fn is_sealed(&self) -> bool {
        self.fence == Fence::Sealed
    }

    /// Whether the first attempt to seal is over.
    pub fn is_open(&self) -> bool {
        matches!(self.fence, Fence::Sealed | Fence::Refused) || self.rounds_begun > 0
    }

    /// Whether no request is in flight. Ask after [`Journal::request`].
    pub fn is_idle(&self) -> bool {
        self.in_flight.is_none()
    }

    /// The bytes that it holds for the store.
    pub fn heap_size(&self) -> usize {
        self.batch.as_ref().map_or(0, |batch| batch.bytes.capacity())
            + self.compaction.as_ref().map_or(0, Compaction::heap_size)
    }

    /// No former owner can write any more, so the next compaction may delete the seals.
    pub fn forget_seals(&mut self) {
        self.layout.seals.clear();
    }

    #[inline]
    fn has_lease(&self, now: i64) -> bool {
        !self.options.shared
            || (self.is_sealed() && (0..LEASE_MS).contains(&(now - self.lease_from)))
    }

    /// The next thing to ask of the store, if it is free and there is any.
    pub fn request(&mut self, state: &mut dyn State, now: i64) -> Option<Request> {
        if self.in_flight.is_some() {
            return None;
        }
        let (step, request) = self.choose(state, now)?;
        (self.in_flight, self.last_step) = (Some(step), step);
        Some(request)
    }

    fn choose(&mut self, state: &mut dyn State, now: i64) -> Option<(Step, Request)> {
        while let Some(keys) = self.garbage.pop() {
            if !keys.is_empty() {
                return Some((Step::Tidy, Request::Delete { keys }));
            }
        }
        let others_wait = self.batch.is_some() || self.next_batch.is_some() || self.wants_check;
        if let Some(compaction) = &mut self.compaction
            && compaction.is_under_way()
            && (self.last_step != Step::Compact || !others_wait)
        {
            return Some((Step::Compact, compaction.request(state, &self.layout, &self.options)));
        }
        let wants_snapshot = self.wants_snapshot && self.compaction.is_none();
        // Chunks beside an empty log would look like damage, so there a batch comes first.
        let wants_batch = self.next_batch.is_some()
            || wants_snapshot && self.is_sealed() && self.layout.next_slot == LOG;
        if wants_batch && self.batch.is_none() {
            self.cut(state, now);
        } else if wants_snapshot && self.batch.is_none() && self.is_sealed() {
            self.begin_compaction(state);
            self.compaction.as_mut()?.batch_stored(&self.layout, &mut self.garbage);
            return self.choose(state, now);
        }
        let needs_seal = self.batch.is_some() || wants_snapshot;
        let Layout { next_slot, term, id, .. } = self.layout;
        let check = Request::Read { keys: next_slot..PARTS, limit: 1 };
        Some(match (self.fence, &self.batch) {
            (Fence::Due | Fence::Refused, _) if needs_seal || self.fence == Fence::Due => {
                self.lease_from = now;
                (Step::Seal, add(Kind::Seal, next_slot, &[term + 1, id], &[], false))
            }
            (Fence::Unverified, _) => (Step::Verify, check),
            (_, Some(batch)) => (Step::Batch, self.batch_request(batch)),
            _ if self.wants_check => {
                self.begin_round(now);
                (Step::Check, check)
            }
            _ if self.is_sealed() && take(&mut self.wants_reserve) => (Step::Tidy, self.reserve()),
            _ => return None,
        })
    }

    fn begin_round(&mut self, now: i64) {
        self.rounds_begun += 1;
        self.lease_from = now;
        self.wants_check = false;
    }

    fn cut(&mut self, state: &mut dyn State, now: i64) {
        self.begin_round(now);
        let mut bytes = Vec::new();
        state.take_batch(&mut bytes);
        let (size, log_bytes) = (state.size(), self.layout.log_bytes + bytes.len() as u64);
        self.greatest_size = self.greatest_size.max(size);
        let has_shrunk = size < self.greatest_size / 2
            && self.layout.snapshot_bytes + log_bytes > self.options.min_log_bytes / 8;
        let is_due = self.wants_snapshot || has_shrunk || log_bytes > self.compact_at;
        if is_due && self.compaction.is_none() {
            self.begin_compaction(state);
        }
        let change = self.next_batch.take().unwrap_or_default();
        self.batch = Some(Batch { bytes, change, parts_stored: 0 });
    }

    fn begin_compaction(&mut self, state: &mut dyn State) {
        (self.wants_snapshot, self.greatest_size) = (false, state.size());
        self.compaction = Some(Compaction::begin(state));
    }

    /// The part of a large batch that is to be stored next.
    fn next_part<'a>(&self, batch: &'a Batch) -> Option<&'a [u8]> {
        let mut parts = batch.bytes.chunks(self.options.record_bytes);
        if parts.len() > 1 { parts.nth(batch.parts_stored as usize) } else { None }
    }

    fn batch_request(&self, batch: &Batch) -> Request {
        let Layout { next_slot, next_part, .. } = self.layout;
        let (parts, flush) = ([next_part - batch.parts_stored, next_part], batch.change.flush);
        match self.next_part(batch) {
            Some(part) => add(Kind::Piece, next_part, &[], part, false),
            None if batch.parts_stored > 0 => add(Kind::LargeBatch, next_slot, &parts, &[], flush),
            None => add(Kind::Batch, next_slot, &[], &batch.bytes, flush),
        }
    }

    /// Noise, as a browser may compress what it stores.
    fn reserve(&mut self) -> Request {
        self.reserve_spent = false;
        let mut rng = Rng::new(self.layout.id);
        let mut record = Vec::new();
        (0..RESERVE_WORDS).for_each(|_| record.extend_from_slice(&rng.next_u64().to_le_bytes()));
        Request::Add { key: RESERVE, record, flush: false }
    }

    /// After an error the state may hold what the store does not: drop both, and load again.
    pub fn complete(
        &mut self,
        state: &mut dyn State,
        outcome: Outcome,
    ) -> Result<(), StorageError> {
        match (self.in_flight.take(), outcome) {
            (Some(Step::Tidy) | None, _) => {}
            (Some(_), Ok(records)) if !records.is_empty() => return Err(StorageError::Fenced),
            (Some(step), Ok(_)) => self.advance(state, step),
            (Some(step), Err(StorageError::Quota)) => self.make_room(state, step),
            (_, Err(error)) => return Err(error),
        }
        match self.failure {
            Some(error) if self.garbage.iter().all(Range::is_empty) => Err(error),
            _ => Ok(()),
        }
    }

    fn advance(&mut self, state: &mut dyn State, step: Step) {
        match step {
            Step::Seal => {
                self.layout.begin_term();
                self.fence = Fence::Unverified;
            }
            Step::Verify => self.fence = Fence::Sealed,
            Step::Check => self.rounds_done = self.rounds_begun,
            Step::Batch => self.advance_batch(),
            Step::Compact | Step::Tidy => {
                if let Some(compaction) = &mut self.compaction
                    && compaction.advance(&mut self.layout, &self.options, &mut self.garbage)
                {
                    self.wants_reserve = self.options.shared;
                    self.end_compaction(state, true);
                }
            }
        }
    }

    fn advance_batch(&mut self) {
        let Some(mut batch) = self.batch.take() else { return };
        if self.next_part(&batch).is_some() {
            batch.parts_stored += 1;
            self.layout.next_part += 1;
            self.batch = Some(batch);
            return;
        }
        self.layout.next_slot += 1;
        self.layout.charge(batch.bytes.len());
        self.rounds_done = self.rounds_begun;
        if let Some(compaction) = &mut self.compaction {
            compaction.batch_stored(&self.layout, &mut self.garbage);
        }
    }

    fn end_compaction(&mut self, state: &mut dyn State, published: bool) {
        let Some(compaction) = self.compaction.take() else { return };
        self.compact_at = self.layout.snapshot_bytes.max(self.options.min_log_bytes);
        if !published {
            self.garbage.push(compaction.written(&self.layout));
            self.compact_at = self.compact_at / 4 + self.layout.log_bytes;
        }
        state.end_snapshot(published);
    }

    /// Frees what it can, so that the step is tried again; with nothing left to free, gives it up.
    fn make_room(&mut self, state: &mut dyn State, step: Step) {
        let compaction = self.compaction.as_ref().filter(|compaction| compaction.is_under_way());
        let frees_room = match (step, compaction, &self.batch) {
            (Step::Compact, Some(compaction), _) => compaction.is_nearly_done(&self.options),
            (_, None, Some(batch)) => !batch.change.grows,
            _ => false,
        };
        if frees_room && self.options.shared && !self.reserve_spent {
            self.reserve_spent = true;
            self.garbage.push(RESERVE..LOG);
        } else if compaction.is_some() {
            self.end_compaction(state, false);
        } else if let Some(batch) = &self.batch {
            self.garbage.push(self.layout.next_part - batch.parts_stored..self.layout.next_part);
            self.failure = Some(StorageError::Quota);
        } else if step == Step::Seal {
            self.fence = Fence::Refused;
            if self.wants_snapshot {
                self.begin_compaction(state);
                self.end_compaction(state, false);
            }
        } else {
            self.failure = Some(StorageError::Quota);
        }
    }
}
