//! What a Durable Object asks of its owner. Most of its clients never say goodbye, and those that
//! listen stay connected while it is out of memory.

use super::Owner;
use crate::resp::frame::{Reader, put_varint};
use crate::tabs::message::{Answer, Durability, PeerId, Request};

/// An answer up to this size is always kept for a retry.
const SMALL_ANSWER_BYTES: usize = 256;

impl Owner {
    /// After a load: no client that has a receipt is connected.
    pub fn leave_all(&mut self) {
        let now = self.data.now();
        self.data.ledger.leave_all(now);
    }

    /// Drops a client's last answer if its batch can run again. If the answers of all clients still
    /// take more than `most_bytes`, the large ones lose their results: a retry of such a batch does
    /// not run it, and learns nothing of it.
    pub fn lighten(&mut self, peer: PeerId, most_bytes: usize) {
        let ledger = &mut self.data.ledger;
        let receipt = ledger.receipt(peer);
        if !receipt.is_binding && receipt.late.is_empty() {
            receipt.answer = Vec::new();
        } else if receipt.answer.len() > SMALL_ANSWER_BYTES && ledger.heap_size() > most_bytes {
            let empty = Answer { listens: false, session: &[], results: &[] };
            ledger.replace_answers(SMALL_ANSWER_BYTES, &empty.encode());
        }
    }

    /// What [`Owner::resume`] needs, if the client waits or may get pushes.
    pub fn listener(&mut self, peer: PeerId) -> Option<Vec<u8>> {
        let (link, mut state) = (self.links.iter().find(|link| link.peer == peer)?, Vec::new());
        put_varint(&mut state, link.epoch);
        let engine = &mut self.data.engine;
        let listens = engine.export_client(link.client, &mut state);
        (listens || engine.is_waiting(link.client)).then_some(state)
    }

    /// Connects a listener as it was when the last owner fell asleep. The client notices nothing.
    pub fn resume(&mut self, peer: PeerId, listener: &[u8]) {
        let mut reader = Reader(listener);
        let Some(epoch) = reader.varint() else { return };
        let request = Request {
            peer,
            epoch,
            seq: 0,
            durability: Durability::Commit,
            refusal: None,
            closes: false,
            session: reader.0,
            settled: Vec::new(),
            calls: &[],
        };
        let at = self.join(&request, false, &mut Vec::new());
        self.links[at].out.clear();
        self.finish_step(true);
    }
}
