//! What an owner keeps in the journal: the engine's data, and the receipts that go with it.
//!
//! ```text
//! batch      receipts (a byte string), effects
//! snapshot   Unix ms, receipts (a byte string), an RDB file
//! ```

use super::ledger::Ledger;
use crate::engine::Engine;
use crate::journal::{Layout, State, StorageError};
use crate::rdb::{self, Extras, Snapshot};
use crate::resp::frame::{Reader, put_bytes, put_varint};

/// How much of a snapshot is made at a time.
const SLICE_BYTES: usize = 32 * 1024;

pub struct Data {
    pub engine: Engine,
    pub ledger: Ledger,
    /// The start of a snapshot that is being loaded, until the receipts in it are whole.
    head: Option<Vec<u8>>,
    rdb: Option<rdb::Loader>,
}

impl Data {
    pub fn new(engine: Engine, ledger: Ledger) -> Self {
        Self { engine, ledger, head: Some(Vec::new()), rdb: None }
    }

    #[inline]
    pub fn now(&mut self) -> i64 {
        let clock = &mut self.engine.context().db.clock;
        clock.release();
        clock.now()
    }

    /// Keeps INFO true.
    pub fn note_layout(&mut self, layout: &Layout) {
        let persistence = &mut self.engine.context().server.persistence;
        (persistence.snapshot_bytes, persistence.log_bytes) =
            (layout.snapshot_bytes, layout.log_bytes);
    }

    /// An RDB file of the data, with the keys so far of a snapshot that was being loaded.
    pub fn salvage(&mut self) -> Vec<u8> {
        if let Some(loader) = self.rdb.take() {
            _ = self.engine.load(|cx| cx.adopt(loader.salvage()));
        }
        let (cx, mut file) = (self.engine.context(), Vec::new());
        Snapshot::whole(
            &cx.db,
            &Extras { libraries: cx.server.libraries.clone(), ..Extras::default() },
            &mut file,
        );
        file
    }

    fn load_rdb(&mut self, bytes: &[u8], is_last: bool) -> Result<(), StorageError> {
        let cx = self.engine.context();
        let mut result =
            self.rdb.get_or_insert_with(|| rdb::Loader::new(&mut cx.db, cx.limits)).feed(bytes);
        if let Some(loader) = self.rdb.take_if(|_| is_last && result.is_ok()) {
            result = self.engine.load(|cx| cx.adopt(loader.finish()?));
            self.engine.context().db.log.writes = 0;
        }
        result.map_err(|_| StorageError::Damaged)
    }
}

impl State for Data {
    fn take_batch(&mut self, out: &mut Vec<u8>) {
        put_bytes(out, &self.ledger.take_changes());
        out.extend_from_slice(&self.engine.take_effects());
    }

    fn replay(&mut self, batch: &[u8]) -> Result<(), StorageError> {
        let mut reader = Reader(batch);
        let receipts = reader.bytes().and_then(|receipts| self.ledger.load(receipts));
        receipts.and_then(|()| self.engine.replay(reader.0).ok()).ok_or(StorageError::Damaged)
    }

    fn begin_snapshot(&mut self, out: &mut Vec<u8>) {
        let now = self.now();
        put_varint(out, now as u64);
        put_bytes(out, &self.ledger.snapshot(now));
        self.engine.context().save_began();
        self.engine.context().begin_snapshot(out);
    }

    fn continue_snapshot(&mut self, out: &mut Vec<u8>) -> bool {
        self.engine.context().snapshot_slice(SLICE_BYTES, out)
    }

    fn end_snapshot(&mut self, published: bool) {
        self.engine.context().cancel_snapshot();
        self.engine.context().save_ended(published);
    }

    fn load(&mut self, chunk: &[u8], is_last: bool) -> Result<(), StorageError> {
        let Some(mut head) = self.head.take() else { return self.load_rdb(chunk, is_last) };
        head.extend_from_slice(chunk);
        let mut reader = Reader(&head);
        let (Some(time), Some(receipts)) = (reader.varint(), reader.bytes()) else {
            self.head = Some(head);
            return if is_last { Err(StorageError::Damaged) } else { Ok(()) };
        };
        self.engine.context().server.persistence.saved_at = Some(time as i64);
        self.ledger.load(receipts).ok_or(StorageError::Damaged)?;
        self.load_rdb(reader.0, is_last)
    }

    fn size(&mut self) -> usize {
        let cx = self.engine.context();
        cx.measure_memory();
        cx.db.memory.used()
    }
}
