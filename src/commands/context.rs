//! All that a command can reach.

use super::Registry;
use super::server::{Config, Persistence, SlowLog, Snapshots};
use crate::connection::{
    Block, Client, ClientId, Clients, KeyIndex, Live, Message, Outbox, PubSub, TrackingTable, Waits,
};
use crate::keyspace::Keyspace;
use crate::resp::Reply;
use crate::types::{Limits, Rng};

pub struct Context {
    pub db: Keyspace,
    pub reply: Reply,
    /// The client whose command runs.
    pub client: Box<Client>,
    pub limits: Limits,
    pub rng: Rng,
    pub server: Server,
}

/// What is neither data nor one client's.
pub struct Server {
    pub registry: Registry,
    pub config: Config,
    pub clients: Clients,
    pub outbox: Outbox,
    pub pubsub: PubSub,
    pub waits: Waits,
    /// The clients under WATCH, by key.
    pub watchers: KeyIndex,
    pub live: Live,
    pub tracking: TrackingTable,
    pub monitors: Vec<ClientId>,
    pub slowlog: SlowLog,
    pub snapshots: Snapshots,
    /// The source of each function library. It is stored with the keys.
    pub libraries: Vec<Vec<u8>>,
    pub persistence: Persistence,
    pub scripting: Scripting,
    pub pause: Option<Pause>,
    /// What the running command waits for, in place of a reply.
    pub block: Option<Block>,
    /// The running command is inside a transaction, a script or the log, where nothing can wait.
    pub nested: bool,
    /// The bytes that the host holds in wasm memory for requests and storage.
    pub host_buffers: usize,
    pub started_at: i64,
}

/// What the module `script` keeps between commands, and shares with the others.
pub struct Scripting {
    /// Made on first use. Only `script` knows the type.
    pub interpreters: Option<Box<dyn std::any::Any>>,
    /// The bytes that they hold. As in Redis, these do not count against `maxmemory`.
    pub heap_size: usize,
    /// Whether `libraries` have changed since they were compiled.
    pub libraries_changed: bool,
    pub running: bool,
    pub max_steps: i64,
    pub max_memory: usize,
}

impl Scripting {
    /// `maxmemory` is that setting's default, which tells how much room the runtime has.
    pub fn new(maxmemory: usize) -> Self {
        Self {
            interpreters: None,
            heap_size: 0,
            libraries_changed: false,
            running: false,
            max_steps: 1_000_000_000,
            max_memory: (maxmemory / 4).max(16 << 20),
        }
    }
}

/// CLIENT PAUSE.
#[derive(Clone, Copy)]
pub struct Pause {
    pub until: i64,
    pub reads_too: bool,
}

impl Context {
    /// Replies OK, as the last step of a handler.
    pub fn ok(&mut self) -> crate::resp::Result {
        self.reply.ok();
        Ok(())
    }

    /// Whether a blocking command may wait. If not, it answers as its form that does not block.
    pub fn can_block(&self) -> bool {
        !self.server.nested
    }

    /// Makes the running command wait in place of a reply, or time out at once where it cannot.
    pub fn block(&mut self, block: Block) -> crate::resp::Result {
        if self.can_block() {
            self.server.block = Some(block);
        } else {
            (block.timeout_reply)(&mut self.reply);
        }
        Ok(())
    }

    pub fn find_client(&mut self, id: ClientId) -> Option<&mut Client> {
        self.server.clients.get(&mut self.client, id)
    }

    /// Makes `id` the client whose command runs, if there is such a client.
    #[inline(always)]
    pub fn switch_to(&mut self, id: ClientId) -> bool {
        let found = self.client.id == id || self.server.clients.exchange(&mut self.client, id);
        self.db.select(self.client.db);
        self.db.touching = !self.client.no_touch;
        found
    }

    pub fn select(&mut self, db: usize) {
        self.client.db = db;
        self.db.select(db);
    }

    /// Brings the count of used memory up to date, by leaving out what only passes through.
    #[inline(always)]
    pub fn measure_memory(&mut self) {
        let storage = self.db.log.heap_size()
            + self.db.capture_buffer_size()
            + self.server.snapshots.buffer_size();
        self.db.memory.buffers = self.reply.heap_size()
            + self.server.outbox.heap_size()
            + self.server.host_buffers
            + self.server.scripting.heap_size
            + storage;
    }

    /// Whether the data, and `bytes` more, are within the limit.
    #[inline]
    pub fn fits(&mut self, bytes: usize) -> bool {
        self.measure_memory();
        self.db.memory.used().saturating_add(bytes) <= self.db.memory.limit()
    }

    /// Ends the running client's transaction, watches, subscriptions, queries and modes.
    pub fn reset_client(&mut self) {
        self.unwatch();
        let Server { pubsub, live, tracking, monitors, .. } = &mut self.server;
        pubsub.unsubscribe_all(&mut self.client);
        live.forget(self.client.id, 0, u32::MAX);
        tracking.stop(&mut self.client);
        monitors.retain(|&id| id != self.client.id);
        self.client.monitoring = false;
        self.client.transaction = None;
        self.review_watching();
    }

    /// Removes a client, with all that it left. Its waits get no reply.
    pub fn disconnect(&mut self, id: ClientId) {
        let running = self.client.id;
        if !self.switch_to(id) {
            return;
        }
        self.server
            .waits
            .of_client(id)
            .into_iter()
            .for_each(|wait| drop(self.server.waits.remove(wait)));
        self.reset_client();
        self.end_export(id);
        self.server.clients.remove(id);
        *self.client = Client::default();
        self.switch_to(running);
    }

    /// Disconnects a client that did not ask its host to, and tells the host.
    pub fn close(&mut self, id: ClientId) {
        self.disconnect(id);
        self.server.outbox.send(id, Message::Closed);
    }

    pub fn unwatch(&mut self) {
        self.client.watch_broken = false;
        for (db, key) in std::mem::take(&mut self.client.watched) {
            self.server.watchers.remove(db, &key, self.client.id.into());
        }
        self.review_watching();
    }

    /// Tells the keyspace whether anyone needs to hear of changes. Call it when that may have changed.
    pub fn review_watching(&mut self) {
        let Server { watchers, waits, live, tracking, .. } = &self.server;
        self.db.changes.watched = !(watchers.is_empty()
            && waits.keys().is_empty()
            && live.is_empty()
            && tracking.clients.is_empty());
    }

    /// Evicts what the policy allows until the data is within the limit, and says whether it is.
    #[cold]
    pub fn evict(&mut self) -> bool {
        let fits = self.db.loading || self.db.make_room();
        self.announce_changes();
        fits
    }
}
