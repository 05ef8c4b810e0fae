//! Handing the keyspace's changes to those who listen.

use super::{Args, Command, Context, Server};
use crate::connection::{ClientId, Topic};
use crate::keyspace::{Change, Class};
use crate::resp::with_integer;
use crate::types::Bytes;

impl Context {
    pub fn announce_changes(&mut self) {
        let mut changes = std::mem::take(&mut self.db.changes.list);
        for change in changes.drain(..) {
            if change.modifies {
                let by_command = !change.class.meets(Class(Class::EXPIRED.0 | Class::EVICTED.0));
                self.touch_key(change.db, &change.key);
                self.invalidate(Some(&change.key), by_command);
            } else if change.event.is_empty() {
                self.server.live.changed(change.db, Some(&change.key), &mut self.server.outbox);
            }
            if self.db.changes.notified.meets(change.class) && !change.event.is_empty() {
                self.notify(&change);
            }
        }
        changes.shrink_to(64);
        self.db.changes.list = changes;
    }

    /// Tells the watchers of a database that is about to be flushed, or to trade places with `other`.
    pub fn touch_database(&mut self, db: usize, other: usize) {
        let Server { watchers, waits, live, .. } = &self.server;
        let exists = |key: &&[u8]| {
            [db, other].iter().any(|&db| self.db.databases()[db].entries().get(key).is_some())
        };
        let watched = [watchers, waits.keys(), live.keys()]
            .into_iter()
            .flat_map(|index| index.database(db).iter());
        let keys: Vec<Bytes> =
            watched.map(|(key, _)| key).filter(exists).map(Bytes::from).collect();
        keys.iter().for_each(|key| self.touch_key(db, key));
        self.server.live.changed(db, None, &mut self.server.outbox);
    }

    pub fn publish(&mut self, topic: Topic, channel: &[u8], message: &[u8]) -> usize {
        let Server { pubsub, clients, outbox, .. } = &mut self.server;
        pubsub.publish(topic, channel, message, &mut self.client, clients, outbox)
    }

    #[cold]
    pub(super) fn track_reads(&mut self, command: &Command, args: Args) {
        if self.client.tracking.as_ref().is_some_and(|tracking| tracking.remembers_reads()) {
            for (index, _) in command.find_keys(args).unwrap_or_default() {
                if let Some(key) = self.server.tracking.remember(args[index], self.client.id) {
                    self.invalidate(Some(&key), false);
                }
            }
        }
    }

    fn touch_key(&mut self, db: usize, key: &[u8]) {
        let Server { watchers, waits, live, clients, outbox, .. } = &mut self.server;
        for &id in watchers.database(db).get(key) {
            if let Some(client) = clients.get(&mut self.client, id as ClientId) {
                client.watch_broken = true;
            }
        }
        waits.signal(db, key);
        live.changed(db, Some(key), outbox);
    }

    /// Tells the clients that track a key, or with `None` all keys, that it changed.
    pub fn invalidate(&mut self, key: Option<&[u8]>, by_command: bool) {
        let Server { tracking, clients, outbox, .. } = &mut self.server;
        if !tracking.clients.is_empty() {
            tracking.invalidate(
                key,
                by_command.then_some(self.client.id),
                &mut self.client,
                clients,
                outbox,
            );
        }
    }

    fn notify(&mut self, change: &Change) {
        let (key, event) = (&*change.key, change.event.as_bytes());
        let config = &self.server.config;
        let channels = [
            (config.keyspace_events, b"__keyspace@", key, event),
            (config.keyevent_events, b"__keyevent@", event, key),
        ];
        for (wanted, prefix, suffix, message) in channels {
            if wanted {
                let channel =
                    with_integer(change.db as i64, |db| [prefix, db, b"__:", suffix].concat());
                self.publish(Topic::Channel, &channel, message);
            }
        }
    }
}
