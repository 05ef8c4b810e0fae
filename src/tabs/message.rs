//! What clients and owners say to each other. Numbers are varints, and commands go by name.
//!
//! ```text
//! request    peer, epoch, seq, durability, refusal, closes, session, settled tickets, calls...
//! call       ticket, operation, [arguments]
//! response   epoch, items...
//! answer     listens, [session], results...
//! result     ticket, status, [tape]
//! ```
//!
//! A client numbers its batches (`seq`) and has one in flight. It begins a new `epoch` for each
//! owner, and heeds responses to that epoch alone.

use crate::engine::Ticket;
use crate::journal::StorageError;
use crate::resp::frame::{Reader, put_bytes, put_numbers, put_varint};

/// Names a client, among all that ever use a database. It is drawn at random, and is not 0.
pub type PeerId = u64;

#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// Answered once the store has committed.
    Commit,
    /// As `Commit`, and the store is asked to reach the disk.
    Strict,
    /// Answered at once.
    Background,
}

impl Durability {
    pub fn from_code(code: u64) -> Option<Self> {
        [Self::Commit, Self::Strict, Self::Background].get(code as usize).copied()
    }
}

/// Sent with a batch that has failed before: what to reject, unless it turns out to be stored.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub error: StorageError,
    pub reads_too: bool,
}

pub mod operation {
    pub const RESP2: u64 = 0;
    pub const RESP3: u64 = 1;
    pub const CANCEL: u64 = 2;
}

pub mod item {
    /// The owner has set up the client's session anew. Then: the database's id.
    pub const JOINED: u64 = 0;
    /// Then: the batch's `seq`, and its answer as a byte string.
    pub const ANSWER: u64 = 1;
    /// Then: a ticket that waited, and its tape.
    pub const LATE: u64 = 2;
    /// Then: a tape.
    pub const PUSH: u64 = 3;
    /// The batch could not be stored. Then: its `seq`, and the error.
    pub const FAILED: u64 = 4;
    /// The engine has ended the connection.
    pub const CLOSED: u64 = 5;
    /// A wait was refused. Then: its ticket, and the error.
    pub const DROPPED: u64 = 6;
}

/// Any other status is the code of a `StorageError`.
pub mod status {
    pub const REPLIED: u64 = 0;
    pub const WAITING: u64 = 64;
    pub const WITHDRAWN: u64 = 65;
}

pub struct Request<'a> {
    pub peer: PeerId,
    pub epoch: u64,
    pub seq: u64,
    pub durability: Durability,
    pub refusal: Option<Refusal>,
    /// The client ends after this batch.
    pub closes: bool,
    /// The client's state in the engine, as the last answer gave it.
    pub session: &'a [u8],
    /// The waits whose replies have arrived since then.
    pub settled: Vec<Ticket>,
    pub calls: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn put(&self, out: &mut Vec<u8>) {
        let (error, reads_too) = self.refusal.map_or((0, false), |r| (r.error as u64, r.reads_too));
        put_numbers(out, &[self.peer, self.epoch, self.seq, self.durability as u64, error]);
        put_numbers(out, &[reads_too.into(), self.closes.into(), self.settled.len() as u64]);
        self.settled.iter().for_each(|&ticket| put_varint(out, ticket.into()));
        put_bytes(out, self.session);
        out.extend_from_slice(self.calls);
    }

    pub fn read(mut reader: Reader<'a>) -> Option<Self> {
        let [peer, epoch, seq, durability, error, reads_too, closes, count] = reader.numbers()?;
        let mut settled = Vec::new();
        for _ in 0..count {
            settled.push(reader.varint()? as Ticket);
        }
        Some(Self {
            peer,
            epoch,
            seq,
            durability: Durability::from_code(durability)?,
            refusal: StorageError::from_code(error)
                .map(|error| Refusal { error, reads_too: reads_too != 0 }),
            closes: closes != 0,
            session: reader.bytes()?,
            settled,
            calls: reader.0,
        })
    }
}

/// The reply to a batch.
pub struct Answer<'a> {
    /// Whether the client may get pushes.
    pub listens: bool,
    /// Empty if it is as the request had it.
    pub session: &'a [u8],
    pub results: &'a [u8],
}

impl<'a> Answer<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![self.listens.into()];
        put_bytes(&mut out, self.session);
        out.extend_from_slice(self.results);
        out
    }

    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        Some(Self { listens: reader.varint()? != 0, session: reader.bytes()?, results: reader.0 })
    }
}
