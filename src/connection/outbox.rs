//! What the engine has to say apart from the reply to the running command, in order.

use super::ClientId;
use crate::resp::{Protocol, Reply, Tape};
use std::{collections::VecDeque, rc::Rc};

/// The host's name for a request, which comes back with a late reply.
pub type Ticket = u32;

pub struct Output {
    pub client: ClientId,
    pub message: Message,
}

pub enum Message {
    /// The reply to a request that waited.
    Reply(Ticket, Tape),
    /// A pub/sub message, a MONITOR line, or word that a key changed. Its receivers share it.
    Push(Rc<Tape>),
    /// All that a socket gets. With `more`, it holds input that it has not run: once these bytes
    /// are written, call `Engine::receive` again, with nothing new if need be.
    Bytes { bytes: Vec<u8>, more: bool },
    /// The client has been disconnected, by QUIT, CLIENT KILL or a breach of the protocol.
    Closed,
}

#[derive(Default)]
pub struct Outbox {
    outputs: VecDeque<Output>,
    /// The bytes of the messages that were sent since it was last empty.
    message_bytes: usize,
}

impl Outbox {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.outputs.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        self.message_bytes + self.outputs.capacity() * size_of::<Output>()
    }

    pub fn send(&mut self, client: ClientId, message: Message) {
        self.insert(self.len(), client, message);
    }

    /// Sends a message ahead of the outputs from `index` on.
    pub fn insert(&mut self, index: usize, client: ClientId, message: Message) {
        self.message_bytes += match &message {
            Message::Reply(_, tape) => tape.heap_size(),
            Message::Bytes { bytes, .. } => bytes.capacity(),
            // A push is counted once, when it is made.
            Message::Push(_) | Message::Closed => 0,
        };
        self.outputs.insert(index, Output { client, message });
    }

    /// Whether any output from `index` on is for this client.
    pub fn has_any_for(&self, client: ClientId, index: usize) -> bool {
        self.outputs.range(index..).any(|output| output.client == client)
    }

    pub fn take(&mut self) -> Option<Output> {
        if self.is_empty() {
            self.message_bytes = 0;
            self.outputs.shrink_to(64);
        }
        self.outputs.pop_front()
    }

    /// Sends a push to one client.
    pub fn push(&mut self, client: ClientId, protocol: Protocol, write: &dyn Fn(&mut Reply)) {
        self.push_shared(client, protocol, write, &mut [None, None]);
    }

    /// Sends a push that `tapes` keeps, for each protocol, for its next receiver.
    pub fn push_shared(
        &mut self,
        client: ClientId,
        protocol: Protocol,
        write: &dyn Fn(&mut Reply),
        tapes: &mut [Option<Rc<Tape>>; 2],
    ) {
        let tape = tapes[protocol as usize].get_or_insert_with(|| {
            let mut reply = Reply::new(protocol);
            write(&mut reply);
            self.message_bytes += reply.heap_size();
            Rc::new(reply.into_tape())
        });
        self.send(client, Message::Push(tape.clone()));
    }
}
