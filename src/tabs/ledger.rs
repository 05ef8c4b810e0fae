//! The last batch of each client, with its answer. It is stored with the writes that it describes,
//! so any owner can tell a batch that it must run from one that it must only answer again.

use super::message::PeerId;
use crate::engine::Ticket;
use crate::resp::frame::{Reader, put_bytes, put_numbers};

/// The receipt of a client that never wrote need only outlast its messages on their way.
const READER_RETENTION_MS: i64 = 5_000;

#[derive(Default)]
pub struct Receipt {
    pub peer: PeerId,
    pub seq: u64,
    pub time: i64,
    /// Empty if it was not worth storing, as the batch changed nothing and can run again.
    pub answer: Vec<u8>,
    /// The replies to waits that the client has not yet confirmed, as framed tapes.
    pub late: Vec<(Ticket, Vec<u8>)>,
    /// Whether the batch must not run again.
    pub is_binding: bool,
    was_stored: bool,
    is_gone: bool,
}

pub struct Ledger {
    /// How long the receipt of a client that has gone is kept, in case it comes back and asks again.
    retention_ms: i64,
    /// In order of peer.
    receipts: Vec<Receipt>,
    /// The peers whose receipts go into the next batch.
    changed: Vec<PeerId>,
}

impl Ledger {
    pub fn new(retention_ms: i64) -> Self {
        Self { retention_ms, receipts: Vec::new(), changed: Vec::new() }
    }

    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.receipts.iter().map(|receipt| receipt.peer)
    }

    pub fn receipt(&mut self, peer: PeerId) -> &mut Receipt {
        let place = self.receipts.partition_point(|receipt| receipt.peer < peer);
        if self.receipts.get(place).is_none_or(|receipt| receipt.peer != peer) {
            self.receipts.insert(place, Receipt { peer, ..Receipt::default() });
        }
        &mut self.receipts[place]
    }

    pub fn arrive(&mut self, peer: PeerId) {
        self.receipt(peer).is_gone = false;
    }

    pub fn leave(&mut self, peer: PeerId, now: i64) {
        let receipt = self.receipt(peer);
        receipt.is_gone = true;
        if !receipt.was_stored {
            receipt.time = now;
        }
        self.forget_old(now);
    }

    pub fn leave_all(&mut self, now: i64) {
        self.receipts.iter_mut().for_each(|receipt| receipt.is_gone = true);
        self.forget_old(now);
    }

    /// Puts `stand_in` in the place of every answer that is longer than `most_bytes`.
    pub fn replace_answers(&mut self, most_bytes: usize, stand_in: &[u8]) {
        for receipt in &mut self.receipts {
            if receipt.answer.len() > most_bytes && receipt.late.is_empty() {
                receipt.answer = stand_in.to_vec();
            }
        }
    }

    /// Has the peer's receipt stored with the next batch.
    pub fn bind(&mut self, peer: PeerId, now: i64) {
        let receipt = self.receipt(peer);
        (receipt.is_binding, receipt.was_stored, receipt.time) = (true, true, now);
        if !self.changed.contains(&peer) {
            self.changed.push(peer);
        }
    }

    pub fn heap_size(&self) -> usize {
        self.receipts.iter().map(|receipt| receipt.answer.capacity()).sum()
    }

    pub fn take_changes(&mut self) -> Vec<u8> {
        let mut out = Vec::new();
        for peer in std::mem::take(&mut self.changed) {
            self.receipt(peer).put(&mut out);
        }
        out
    }

    pub fn snapshot(&mut self, now: i64) -> Vec<u8> {
        self.forget_old(now);
        let mut out = Vec::new();
        self.receipts
            .iter()
            .filter(|receipt| receipt.was_stored)
            .for_each(|receipt| receipt.put(&mut out));
        out
    }

    /// Takes in what either of the two methods above gave.
    pub fn load(&mut self, bytes: &[u8]) -> Option<()> {
        let mut reader = Reader(bytes);
        while !reader.is_empty() {
            let [peer, seq, time, late] = reader.numbers()?;
            let receipt = self.receipt(peer);
            (receipt.seq, receipt.time) = (seq, time as i64);
            (receipt.is_binding, receipt.was_stored) = (true, true);
            receipt.answer = reader.bytes()?.to_vec();
            receipt.late.clear();
            for _ in 0..late {
                receipt.late.push((reader.varint()? as Ticket, reader.bytes()?.to_vec()));
            }
        }
        Some(())
    }

    fn forget_old(&mut self, now: i64) {
        self.receipts.retain(|receipt| {
            let retention =
                if receipt.was_stored { self.retention_ms } else { READER_RETENTION_MS };
            !receipt.is_gone || now - receipt.time < retention
        });
    }
}

impl Receipt {
    fn put(&self, out: &mut Vec<u8>) {
        put_numbers(out, &[self.peer, self.seq, self.time as u64, self.late.len() as u64]);
        // A late reply may be to this very batch, which would then wait a second time if it ran again.
        put_bytes(out, if self.is_binding || !self.late.is_empty() { &self.answer } else { &[] });
        for (ticket, tape) in &self.late {
            put_numbers(out, &[u64::from(*ticket)]);
            put_bytes(out, tape);
        }
    }
}
