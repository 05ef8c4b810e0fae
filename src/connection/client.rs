//! One connection's state, and the list of connections.

use super::Tracking;
use crate::resp::Protocol;
use crate::types::{Bytes, Table};

/// As CLIENT ID gives it. No number is used twice.
pub type ClientId = u32;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ClientKind {
    /// Redlet's own client. Its requests carry tickets, so it can have several waits at once and
    /// run commands while it is subscribed; each request gets exactly one reply.
    #[default]
    Embedded,
    /// A RESP connection, which keeps all of Redis's rules.
    Socket,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ReplyMode {
    #[default]
    On,
    Off,
    /// The replies of this many commands are dropped.
    Skip(u8),
}

#[derive(Default)]
pub struct Transaction {
    /// The queued commands' arguments, as `resp::frame` writes them.
    pub queued: Vec<u8>,
    pub len: usize,
    /// A command was refused, so EXEC must be.
    pub aborted: bool,
    /// A queued command may take memory, so EXEC is refused if there is none.
    pub needs_memory: bool,
}

#[derive(Default)]
pub struct Client {
    pub id: ClientId,
    pub kind: ClientKind,
    pub db: usize,
    /// What HELLO chose: the form of its pushes and, on a socket, of its replies.
    pub protocol: Protocol,
    pub authenticated: bool,
    pub transaction: Option<Transaction>,
    /// The database and name of each key under WATCH.
    pub watched: Vec<(usize, Bytes)>,
    pub watch_broken: bool,
    /// By `Topic`.
    pub subscriptions: [Table<Bytes>; 3],
    pub tracking: Option<Tracking>,
    pub monitoring: bool,
    pub reply_mode: ReplyMode,
    pub no_touch: bool,
    pub no_evict: bool,
    /// It ends once its running command has replied.
    pub closing: bool,
    pub name: Vec<u8>,
    pub library_name: Vec<u8>,
    pub library_version: Vec<u8>,
    /// The two ends of a socket.
    pub address: Vec<u8>,
    pub local_address: Vec<u8>,
    pub connected_at: i64,
    pub last_command: &'static str,
}

impl Client {
    pub fn is_subscribed(&self) -> bool {
        self.subscriptions.iter().any(|names| !names.is_empty())
    }

    /// Whether it may only manage its subscriptions, as replies and messages look alike in RESP2.
    pub fn is_subscribed_only(&self) -> bool {
        self.kind == ClientKind::Socket && self.protocol == Protocol::Resp2 && self.is_subscribed()
    }
}

/// Every client, in order of id. The one whose command runs is lent out, and has an empty place.
#[derive(Default)]
pub struct Clients {
    places: Vec<(ClientId, Option<Box<Client>>)>,
    last_id: ClientId,
}

impl Clients {
    pub fn add(&mut self, client: Client) -> ClientId {
        self.last_id += 1;
        self.places.push((self.last_id, Some(Box::new(Client { id: self.last_id, ..client }))));
        self.last_id
    }

    pub fn remove(&mut self, id: ClientId) {
        if let Some(place) = self.place(id) {
            self.places.remove(place);
        }
    }

    pub fn ids(&self) -> Vec<ClientId> {
        self.places.iter().map(|place| place.0).collect()
    }

    /// How many have ever connected.
    pub fn total(&self) -> u32 {
        self.last_id
    }

    /// Finds a client, be it the `current` one or another.
    pub fn get<'a>(&'a mut self, current: &'a mut Client, id: ClientId) -> Option<&'a mut Client> {
        if current.id == id {
            return Some(current);
        }
        let place = self.place(id)?;
        self.places[place].1.as_deref_mut()
    }

    /// Lends the client `id` in exchange for `current`. One that is not listed is dropped.
    pub fn exchange(&mut self, current: &mut Box<Client>, id: ClientId) -> bool {
        let Some(wanted) = self.place(id).and_then(|place| self.places[place].1.take()) else {
            return false;
        };
        self.give_back(std::mem::replace(current, wanted));
        true
    }

    pub fn give_back(&mut self, client: Box<Client>) {
        if let Some(place) = self.place(client.id) {
            self.places[place].1 = Some(client);
        }
    }

    fn place(&self, id: ClientId) -> Option<usize> {
        self.places.binary_search_by_key(&id, |place| place.0).ok()
    }
}
