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
pub struct Outbox(pub VecDeque<Output>);

impl Outbox {
    pub fn send(&mut self, client: ClientId, message: Message) {
        self.0.push_back(Output { client, message });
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
            Rc::new(reply.into_tape())
        });
        self.send(client, Message::Push(tape.clone()));
    }
}
