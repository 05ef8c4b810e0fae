//! The stored form of a record:
//!
//! ```text
//! format (1 byte) | kind (1 byte) | key (varint) | fields (varints) | data | XXH3-64 of all that
//! ```
//!
//! The first byte and the checksum keep their places in every format, which is how a record from a
//! later version is told from a damaged one. A record names its own key, so that a store need only
//! return values, and a record in the wrong place is noticed.

use super::StorageError;
use crate::resp::frame::{Reader, put_numbers, put_varint};
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Data: one batch.
    Batch = 0,
    /// Publishes a batch that was too large for one record. Fields: its first key, and one past its last.
    LargeBatch = 1,
    /// Publishes a snapshot. Fields: its first key, one past its last, the slot of the first batch
    /// that it lacks, the next key for a part, the term, the database's id.
    Checkpoint = 2,
    /// Begins an owner's term, in the slot that the last owner would write next. Fields: the term,
    /// the database's id.
    Seal = 3,
    /// Data: a piece of a snapshot or of a large batch.
    Piece = 4,
}

const KINDS: [(Kind, usize); 5] = [
    (Kind::Batch, 0),
    (Kind::LargeBatch, 2),
    (Kind::Checkpoint, 6),
    (Kind::Seal, 2),
    (Kind::Piece, 0),
];

pub struct Record {
    pub kind: Kind,
    pub key: u64,
    pub fields: [u64; 6],
    bytes: Vec<u8>,
    data_start: usize,
}

pub fn encode(kind: Kind, key: u64, fields: &[u64], data: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(data.len() + 64);
    out.extend_from_slice(&[FORMAT, kind as u8]);
    put_varint(&mut out, key);
    put_numbers(&mut out, fields);
    out.extend_from_slice(data);
    let checksum = xxh3_64(&out);
    out.extend_from_slice(&checksum.to_le_bytes());
    out
}

impl Record {
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self, StorageError> {
        let (body, checksum) = bytes.split_last_chunk().ok_or(StorageError::Damaged)?;
        match body {
            _ if xxh3_64(body) != u64::from_le_bytes(*checksum) => Err(StorageError::Damaged),
            [format, ..] if *format > FORMAT => Err(StorageError::NewerFormat),
            _ => {
                bytes.truncate(body.len());
                Self::parse(bytes).ok_or(StorageError::Damaged)
            }
        }
    }

    pub fn data(&self) -> &[u8] {
        &self.bytes[self.data_start..]
    }

    fn parse(bytes: Vec<u8>) -> Option<Self> {
        let [FORMAT, kind, rest @ ..] = &bytes[..] else { return None };
        let &(kind, field_count) = KINDS.get(usize::from(*kind))?;
        let mut reader = Reader(rest);
        let key = reader.varint()?;
        let mut fields = [0; 6];
        reader.fill(&mut fields[..field_count])?;
        let data_start = bytes.len() - reader.0.len();
        Some(Self { kind, key, fields, bytes, data_start })
    }
}
