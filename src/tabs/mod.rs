//! One database for many clients, with each command taking effect exactly once. Nothing here does I/O.
//!
//! An [`Owner`] runs the engine over a journal, and a [`Client`] sends it batches of calls. Those
//! two are all that a Durable Object needs. In a browser each context has a [`Node`], which holds
//! its clients, finds the owner, and becomes the owner when it gets the lock.

mod client;
mod data;
mod election;
mod host;
mod ledger;
mod link;
mod message;
mod node;
mod owner;
mod run;

pub use client::{Client, Event};
pub use host::{EVERYONE, Host, Input};
pub use message::{Durability, PeerId};
pub use node::Node;
pub use owner::Owner;
