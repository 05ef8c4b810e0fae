//! The owner's end of one client's connection, and the responses that it writes.

use super::message::{Durability, PeerId, Request, item};
use crate::engine::{ClientId, Ticket};
use crate::resp::frame::put_numbers;

pub struct Link {
    pub peer: PeerId,
    pub client: ClientId,
    pub epoch: u64,
    pub durability: Durability,
    /// Its next response, as far as it is written.
    pub out: Vec<u8>,
    /// The round that its last response waits for.
    pub held_for: u64,
    /// The `seq` of its last request that wrote, and the round that stores it.
    pub last_write: (u64, u64),
    pub is_closed: bool,
}

pub struct Response {
    pub round: u64,
    pub peer: PeerId,
    pub bytes: Vec<u8>,
}

impl Link {
    pub fn new(request: &Request, client: ClientId) -> Self {
        let Request { peer, epoch, durability, .. } = *request;
        Self {
            peer,
            client,
            epoch,
            durability,
            out: Vec::new(),
            held_for: 0,
            last_write: (0, 0),
            is_closed: false,
        }
    }

    pub fn put(&mut self, numbers: &[u64]) {
        put_numbers(&mut self.out, numbers);
    }

    pub fn put_late(&mut self, ticket: Ticket, framed_tape: &[u8]) {
        self.put(&[item::LATE, ticket.into()]);
        self.out.extend_from_slice(framed_tape);
    }

    pub fn take_response(&mut self) -> Response {
        let mut bytes = Vec::new();
        put_numbers(&mut bytes, &[self.epoch]);
        bytes.extend_from_slice(&std::mem::take(&mut self.out));
        Response { round: self.held_for, peer: self.peer, bytes }
    }
}
