//! One connection's side of the protocol. It has one batch in flight; calls that are made meanwhile
//! form the next. It keeps that batch, and its session, so that it can give both to any new owner.

use super::message::{Answer, Durability, PeerId, Refusal, Request, item, operation, status};
use crate::engine::Ticket;
use crate::journal::StorageError;
use crate::resp::frame::{Reader, put_bytes, put_numbers};
use crate::resp::{Protocol, Tape};
use std::collections::VecDeque;
use std::mem::take;

/// A batch is given up after this many failures of the store or the engine.
const MOST_FAILURES: u32 = 3;
/// Or after this many owners, should it be what brings each of them down.
const MOST_OWNERS: u32 = 32;
/// Late replies are confirmed with the next batch, or by themselves once there are this many.
const MOST_UNCONFIRMED: usize = 16;

pub enum Event {
    Reply(Ticket, Tape),
    Failed(Ticket, StorageError),
    /// A wait was cancelled before it was served.
    Withdrawn(Ticket),
    Push(Tape),
    /// Its state in the engine has changed to this.
    Session(Vec<u8>),
    /// The client has reached its first owner.
    Ready,
    /// It has reached another, and may have missed pushes.
    Gap,
    /// As `Gap`, and the data is not what it was: the store was cleared.
    Reset,
    /// Writes that were answered in the background could not be stored.
    Lost(StorageError),
    /// The last event, with the cause if there was a fault.
    Ended(Option<StorageError>),
}

struct Batch {
    calls: Vec<u8>,
    closes: bool,
    /// How many of the settled tickets every copy of this batch has confirmed.
    confirms: usize,
    made_at: i64,
    failures: u32,
    owners: u32,
    refusal: Option<Refusal>,
}

pub struct Client {
    pub id: PeerId,
    pub events: VecDeque<Event>,
    durability: Durability,
    epoch: u64,
    seq: u64,
    queue: Vec<u8>,
    batch: Option<Batch>,
    /// A request is to be sent, even if there are no calls.
    is_due: bool,
    closing: bool,
    ended: bool,
    session: Vec<u8>,
    listens: bool,
    waits: Vec<Ticket>,
    settled: Vec<Ticket>,
    database: Option<u64>,
}

impl Client {
    /// `session` is empty, or is the last [`Event::Session`] of a client that this one replaces.
    pub fn new(id: PeerId, durability: Durability, session: Vec<u8>) -> Self {
        Self {
            id,
            events: VecDeque::new(),
            durability,
            epoch: 0,
            seq: 0,
            queue: Vec::new(),
            batch: None,
            is_due: true,
            closing: false,
            ended: false,
            session,
            listens: false,
            waits: Vec::new(),
            settled: Vec::new(),
            database: None,
        }
    }

    /// Queues a command, whose arguments are as `resp::frame` writes them.
    pub fn call(&mut self, ticket: Ticket, protocol: Protocol, args: &[u8]) {
        let operation =
            if protocol == Protocol::Resp3 { operation::RESP3 } else { operation::RESP2 };
        put_numbers(&mut self.queue, &[ticket.into(), operation]);
        put_bytes(&mut self.queue, args);
    }

    pub fn cancel(&mut self, ticket: Ticket) {
        put_numbers(&mut self.queue, &[ticket.into(), operation::CANCEL]);
    }

    /// Ends the client once its calls so far are answered and stored.
    pub fn close(&mut self) {
        self.closing = true;
    }

    /// Ends it now. Its calls get no event.
    pub fn end(&mut self, cause: Option<StorageError>) {
        if !std::mem::replace(&mut self.ended, true) {
            self.batch = None;
            self.events.push_back(Event::Ended(cause));
        }
    }

    /// Whether every call so far has been run.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.batch.is_none() && self.queue.is_empty() && !self.is_due
    }

    /// Whether the owner may have something to say unasked.
    pub fn is_listening(&self) -> bool {
        self.listens || !self.waits.is_empty()
    }

    /// The bytes of the calls that have no answer yet.
    pub fn backlog(&self) -> usize {
        self.queue.len() + self.batch.as_ref().map_or(0, |batch| batch.calls.len())
    }

    /// Turns to a new owner, and from now on ignores the old one.
    pub fn rejoin(&mut self) {
        self.epoch += 1;
        self.is_due = true;
        if let Some(batch) = &mut self.batch {
            batch.owners += 1;
            if batch.owners >= MOST_OWNERS {
                batch.refusal = Some(Refusal { error: StorageError::Interrupted, reads_too: true });
            }
        }
    }

    /// Sends the batch in flight again, or else an empty one. That is always safe.
    pub fn resend(&mut self) {
        self.is_due = true;
    }

    /// A batch from before `time` is not to run, as the receipt that would show it ran may be gone.
    pub fn expire_batch(&mut self, time: i64) {
        if let Some(batch) = self.batch.as_mut().filter(|batch| batch.made_at < time) {
            batch.refusal = Some(Refusal { error: StorageError::Interrupted, reads_too: true });
        }
    }

    /// The batch in flight met a failure. It is sent again in any case, as it may have been stored.
    pub fn note_failure(&mut self, error: StorageError) {
        let Some(batch) = self.batch.as_mut().filter(|_| error != StorageError::Fenced) else {
            return;
        };
        batch.failures += 1;
        if error == StorageError::Quota || batch.failures >= MOST_FAILURES {
            let reads_too = batch.refusal.is_some() || error == StorageError::Interrupted;
            batch.refusal = Some(Refusal { error, reads_too });
        }
    }

    /// Appends the request that is to be sent now, and says whether there is one.
    pub fn request(&mut self, now: i64, out: &mut Vec<u8>) -> bool {
        let has_news =
            !self.queue.is_empty() || self.closing || self.settled.len() >= MOST_UNCONFIRMED;
        if self.ended || !(take(&mut self.is_due) || self.batch.is_none() && has_news) {
            return false;
        }
        self.seq += u64::from(self.batch.is_none());
        let batch = self.batch.get_or_insert_with(|| Batch {
            calls: take(&mut self.queue),
            closes: self.closing,
            confirms: self.settled.len(),
            made_at: now,
            failures: 0,
            owners: 0,
            refusal: None,
        });
        let hurries = batch.closes && self.durability == Durability::Background;
        let request = Request {
            peer: self.id,
            epoch: self.epoch,
            seq: self.seq,
            durability: if hurries { Durability::Commit } else { self.durability },
            refusal: batch.refusal,
            closes: batch.closes,
            session: &self.session,
            settled: self.settled.clone(),
            calls: &batch.calls,
        };
        request.put(out);
        true
    }

    /// Takes in a response, and says whether it came from the current owner.
    pub fn receive(&mut self, response: &[u8]) -> bool {
        let mut reader = Reader(response);
        let is_current = !self.ended && reader.varint() == Some(self.epoch);
        let mut ends = false;
        while is_current && self.read_item(&mut reader, &mut ends).is_some() {}
        if ends {
            self.end(None);
        }
        is_current
    }

    fn read_item(&mut self, reader: &mut Reader, ends: &mut bool) -> Option<()> {
        match reader.varint()? {
            item::JOINED => {
                let database = reader.varint()?;
                self.events.push_back(match self.database.replace(database) {
                    None => Event::Ready,
                    Some(known) if known == database => Event::Gap,
                    Some(_) => Event::Reset,
                });
            }
            item::ANSWER => {
                let (seq, answer) = (reader.varint()?, Answer::read(reader.bytes()?)?);
                if let Some(batch) = self.batch.take_if(|_| seq == self.seq) {
                    *ends |= batch.closes;
                    self.settled.drain(..batch.confirms);
                    self.read_answer(answer)?;
                }
            }
            item::LATE => {
                let (ticket, tape) = (reader.varint()? as Ticket, Tape::take(reader)?);
                let was_waiting = self.stop_waiting(ticket);
                if was_waiting {
                    self.events.push_back(Event::Reply(ticket, tape));
                }
                // An unknown ticket was settled long ago, unless it belongs to the batch in flight.
                if was_waiting || self.batch.is_none() && !self.settled.contains(&ticket) {
                    self.settled.push(ticket);
                }
            }
            item::PUSH => self.events.push_back(Event::Push(Tape::take(reader)?)),
            item::FAILED => {
                let [seq, code] = reader.numbers()?;
                let error = StorageError::from_code(code)?;
                if seq == self.seq && self.batch.is_some() {
                    self.note_failure(error);
                } else {
                    self.events.push_back(Event::Lost(error));
                }
            }
            item::DROPPED => {
                let (ticket, error) =
                    (reader.varint()? as Ticket, StorageError::from_code(reader.varint()?)?);
                if self.stop_waiting(ticket) {
                    self.events.push_back(Event::Failed(ticket, error));
                    self.settled.push(ticket);
                }
            }
            item::CLOSED => *ends = true,
            _ => return None,
        }
        Some(())
    }

    fn read_answer(&mut self, answer: Answer) -> Option<()> {
        self.listens = answer.listens;
        if !answer.session.is_empty() {
            self.session = answer.session.to_vec();
            self.events.push_back(Event::Session(self.session.clone()));
        }
        let mut results = Reader(answer.results);
        while !results.is_empty() {
            let (ticket, status) = (results.varint()? as Ticket, results.varint()?);
            let event = match status {
                status::REPLIED => Event::Reply(ticket, Tape::take(&mut results)?),
                status::WAITING => {
                    self.waits.push(ticket);
                    continue;
                }
                status::WITHDRAWN => {
                    self.stop_waiting(ticket);
                    Event::Withdrawn(ticket)
                }
                code => Event::Failed(ticket, StorageError::from_code(code)?),
            };
            self.events.push_back(event);
        }
        Some(())
    }

    fn stop_waiting(&mut self, ticket: Ticket) -> bool {
        let place = self.waits.iter().position(|&waiting| waiting == ticket);
        place.map(|place| self.waits.swap_remove(place)).is_some()
    }
}
