//! What belongs to clients: their database and transaction, and the subscriptions, waits and
//! watches through which one client's command reaches another. It knows nothing of what commands do.

mod client;
mod index;
mod live;
mod outbox;
mod pubsub;
mod tracking;
mod waits;

pub use client::{Client, ClientId, ClientKind, Clients, ReplyMode, Transaction};
pub use index::{Index, KeyIndex};
pub use live::Live;
pub use outbox::{Message, Outbox, Output, Ticket};
pub use pubsub::{PubSub, Topic};
pub use tracking::{Tracking, TrackingMode, TrackingTable};
pub use waits::{Block, Wait, Waits};
