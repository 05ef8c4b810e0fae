//! What producers have lately added, so that an XADD that is sent again adds nothing.
//!
//! Each producer has a short queue of records, from its own name for a message to the entry's ID.
//! A record lapses when that ID is `duration` seconds old. Lapsed records are passed over, and swept
//! out later, so no result depends on when a sweep ran.

use super::{Id, Named, increment};
use crate::types::{Bytes, Keyed, Limits};
use xxhash_rust::xxh3::xxh3_64;

const SWEEP_EVERY_MS: u64 = 1000;

#[derive(Clone)]
pub struct Idempotence {
    /// How many seconds a record lasts.
    pub duration: usize,
    /// How many records a producer keeps.
    pub max_size: usize,
    pub added: u64,
    pub duplicates: u64,
    producers: Named<Producer>,
    swept: i64,
}

#[derive(Clone)]
pub struct Producer {
    name: Bytes,
    /// The oldest first.
    records: Vec<Record>,
}

#[derive(Clone)]
pub struct Record {
    pub message: Bytes,
    pub id: Id,
    /// Of `message`. It makes a search of the queue quick.
    hash: u64,
}

impl Default for Idempotence {
    fn default() -> Self {
        Self::new(&Limits::default())
    }
}

impl Idempotence {
    pub const MOST_SECONDS: i64 = 86_400;
    pub const MOST_RECORDS: i64 = 10_000;

    pub fn new(limits: &Limits) -> Self {
        let (duration, max_size) = (limits.stream_idmp_duration, limits.stream_idmp_maxsize);
        Self { duration, max_size, added: 0, duplicates: 0, producers: Named::default(), swept: 0 }
    }

    /// A name for a message that depends on its pairs of name and value, but not on their order.
    pub fn digest(fields: &[&[u8]]) -> [u8; 16] {
        let mut sum = 0u128;
        for pair in fields.chunks_exact(2) {
            let name_len = (pair[0].len() as u32).to_le_bytes();
            let text = [&[0][..], &name_len, pair[0], pair[1]].concat();
            sum = sum.wrapping_add(Id { ms: xxh3_64(&text), seq: xxh3_64(&text[1..]) }.into());
        }
        sum.to_le_bytes()
    }

    pub fn producers(&self) -> &[Producer] {
        &self.producers
    }

    /// The records of `producer` that have not lapsed.
    pub fn current<'a>(&self, producer: &'a Producer, now: i64) -> &'a [Record] {
        &producer.records[producer.lapsed(self.duration, now)..]
    }

    pub fn find(&self, producer: &[u8], message: &[u8], now: i64) -> Option<Id> {
        let (records, hash) = (self.current(self.producers.find(producer)?, now), xxh3_64(message));
        records.iter().find(|one| one.hash == hash && *one.message == *message).map(|one| one.id)
    }

    /// Remembers a message that [`Idempotence::find`] does not know.
    pub fn record(&mut self, producer: &[u8], message: &[u8], id: Id, now: i64) {
        let at = self.producers.position(producer).unwrap_or_else(|at| {
            self.producers.0.insert(at, Producer { name: producer.into(), records: Vec::new() });
            at
        });
        let producer = &mut self.producers[at];
        let full = producer.records.len() >= self.max_size;
        producer.records.drain(..producer.lapsed(self.duration, now).max(usize::from(full)));
        producer.records.push(Record { message: message.into(), id, hash: xxh3_64(message) });
        self.added = increment(self.added);
    }

    pub fn clear(&mut self) {
        self.producers = Named::default();
    }

    /// Frees the producers whose records have all lapsed, at most once a second.
    pub fn sweep(&mut self, now: i64) {
        if now.abs_diff(self.swept) >= SWEEP_EVERY_MS {
            self.swept = now;
            self.producers.0.retain(|one| one.lapsed(self.duration, now) < one.records.len());
        }
    }

    pub(super) fn heap_size(&self) -> usize {
        self.producers.heap_size(|producer| {
            let messages: usize = producer.records.iter().map(|one| one.message.heap_size()).sum();
            producer.name.heap_size() + producer.records.capacity() * size_of::<Record>() + messages
        })
    }
}

impl Producer {
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    fn lapsed(&self, duration: usize, now: i64) -> usize {
        let horizon = (now - duration as i64 * 1000 + 1).max(0) as u64;
        self.records.iter().take_while(|record| record.id.ms < horizon).count()
    }
}

impl Keyed for Producer {
    fn key(&self) -> &[u8] {
        &self.name
    }
}
