//! CLIENT TRACKING: telling a client that a key which it may have cached has changed.

use super::{Client, ClientId, Clients, Index, Outbox};
use crate::resp::{Protocol, Reply};
use crate::types::Bytes;

/// Past this many remembered keys, one is invalidated for each that is added.
const MAX_KEYS: usize = 1_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TrackingMode {
    /// Every key that the client reads.
    #[default]
    Reads,
    OptIn,
    OptOut,
    /// Every key with one of its prefixes, read or not.
    Broadcast,
}

#[derive(Default)]
pub struct Tracking {
    pub mode: TrackingMode,
    pub prefixes: Vec<Bytes>,
    pub redirect: Option<ClientId>,
    /// It is not told of its own writes.
    pub no_loop: bool,
    /// CLIENT CACHING has turned the mode's default round for the next command.
    pub exception: bool,
    pub redirect_broken: bool,
}

impl Tracking {
    pub fn remembers_reads(&self) -> bool {
        match self.mode {
            TrackingMode::Reads => true,
            TrackingMode::OptIn => self.exception,
            TrackingMode::OptOut => !self.exception,
            TrackingMode::Broadcast => false,
        }
    }
}

/// As in Redis, keys are tracked by name, whatever their database.
#[derive(Default)]
pub struct TrackingTable {
    pub clients: Vec<ClientId>,
    readers: Index,
}

impl TrackingTable {
    /// Remembers a read, and gives a key to invalidate if there are now too many.
    pub fn remember(&mut self, key: &[u8], client: ClientId) -> Option<Bytes> {
        self.readers.add(key, client.into());
        self.readers
            .iter()
            .next()
            .filter(|_| self.readers.len() > MAX_KEYS)
            .map(|(key, _)| key.into())
    }

    pub fn stop(&mut self, client: &mut Client) {
        client.tracking = None;
        self.clients.retain(|&id| id != client.id);
        if self.clients.is_empty() {
            self.readers = Index::default();
        }
    }

    /// Invalidates one key, or all of them. `writer` is the client that changed it, if one did.
    pub fn invalidate(
        &mut self,
        key: Option<&[u8]>,
        writer: Option<ClientId>,
        current: &mut Client,
        clients: &mut Clients,
        outbox: &mut Outbox,
    ) {
        let readers = key.map(|key| self.readers.take(key)).unwrap_or_default();
        if key.is_none() {
            self.readers = Index::default();
        }
        for &id in &self.clients {
            let Some(Client { tracking: Some(tracking), .. }) = clients.get(current, id) else {
                continue;
            };
            let concerned = key.is_none_or(|key| match tracking.mode {
                _ if tracking.no_loop && writer == Some(id) => false,
                TrackingMode::Broadcast => {
                    tracking.prefixes.iter().any(|prefix| key.starts_with(prefix))
                }
                _ => readers.binary_search(&id.into()).is_ok(),
            });
            if concerned {
                let receiver = tracking.redirect.unwrap_or(id);
                send(key, id, receiver, current, clients, outbox);
            }
        }
    }
}

fn send(
    key: Option<&[u8]>,
    id: ClientId,
    receiver: ClientId,
    current: &mut Client,
    clients: &mut Clients,
    outbox: &mut Outbox,
) {
    let write = |reply: &mut Reply| {
        let head: &[&str] =
            if reply.is_resp3() { &["invalidate"] } else { &["message", "__redis__:invalidate"] };
        reply.push(head.len() + 1);
        head.iter().for_each(|text| reply.text(text));
        if key.is_some() {
            reply.array(1);
        }
        reply.bulk_or_null(key);
    };
    if let Some(client) = clients.get(current, receiver) {
        if client.protocol == Protocol::Resp3 || receiver != id && client.is_subscribed() {
            outbox.push(receiver, client.protocol, &write);
        }
    } else if let Some(Client { tracking: Some(tracking), protocol, .. }) = clients.get(current, id)
    {
        tracking.redirect_broken = true;
        if *protocol == Protocol::Resp3 {
            outbox.push(id, Protocol::Resp3, &|reply| {
                reply.push(2);
                reply.text("tracking-redir-broken");
                reply.integer(receiver.into());
            });
        }
    }
}
