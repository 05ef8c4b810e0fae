//! What a [`super::Node`] needs from its surroundings: locks, channels, a store and a clock.

use super::PeerId;
use crate::engine::Engine;
use crate::journal::{Outcome, Request};

/// The channel that all contexts share. Every other channel is one client's, and has its id.
pub const EVERYONE: PeerId = 0;

/// Each method only begins its work. What comes of it is an [`Input`], never within the call.
pub trait Host {
    /// Unix time in milliseconds: the same clock in every context.
    fn now(&self) -> i64;
    fn new_engine(&mut self) -> Engine;

    /// Queues for the owner's lock, or takes it from its holder. Once it is granted, the host
    /// also takes a share of the writers' lock, which cannot be stolen.
    fn claim(&mut self, claim: u32, steal: bool);
    /// Gives up both locks, or the place in the queue. It also ends all watches.
    fn release(&mut self);
    /// Asks whether this context has the only share of the writers' lock.
    fn ask_if_alone(&mut self, run: u32);
    /// Opens the store, if it is closed.
    fn store(&mut self, run: u32, request: Request);
    fn close_store(&mut self);

    /// Takes the lock that shows a client to be alive, until [`Host::detach`].
    fn attach(&mut self, peer: PeerId);
    fn detach(&mut self, peer: PeerId);
    /// Waits for a client's lock to be free.
    fn watch(&mut self, peer: PeerId);

    fn open_channel(&mut self, channel: PeerId);
    fn close_channel(&mut self, channel: PeerId);
    /// Posts to the other contexts that have the channel open, if this one has.
    fn post(&mut self, channel: PeerId, message: &[u8]);
}

/// The numbers are those that the node gave, so that it can ignore what comes too late.
pub enum Input<'a> {
    Granted {
        claim: u32,
    },
    Stolen {
        claim: u32,
    },
    /// This context may not use locks.
    Denied,
    Alone {
        run: u32,
    },
    Stored {
        run: u32,
        outcome: Outcome,
    },
    /// The store was cleared, deleted or disconnected.
    StoreClosed,
    Attached(PeerId),
    Gone(PeerId),
    Message {
        channel: PeerId,
        bytes: &'a [u8],
    },
    /// The deadline may have come, or the engine asked for attention after a direct read.
    Tick,
    /// The context stops running. If it `leaves`, for the back/forward cache, its clients count as gone.
    Suspend {
        leaves: bool,
    },
    Resume,
}
