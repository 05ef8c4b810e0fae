//! Subscriptions, and the delivery of a message to them.

use super::{Client, ClientId, Clients, Index, Outbox};
use crate::resp::{Reply, glob_matches};
use std::collections::VecDeque;

/// What a subscription names.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Channel,
    Pattern,
    Shard,
}

impl Topic {
    pub const ALL: [Self; 3] = [Self::Channel, Self::Pattern, Self::Shard];
}

#[derive(Default)]
pub struct PubSub([Index; 3]);

impl PubSub {
    pub fn subscribers(&self, topic: Topic) -> &Index {
        &self.0[topic as usize]
    }

    pub fn subscribe(&mut self, client: &mut Client, topic: Topic, name: &[u8]) {
        if self.0[topic as usize].add(name, client.id.into()) {
            client.subscriptions[topic as usize].insert_new(name.into());
        }
    }

    pub fn unsubscribe(&mut self, client: &mut Client, topic: Topic, name: &[u8]) {
        client.subscriptions[topic as usize].remove(name);
        self.0[topic as usize].remove(name, client.id.into());
    }

    pub fn unsubscribe_all(&mut self, client: &mut Client) {
        for (index, names) in self.0.iter_mut().zip(&mut client.subscriptions) {
            std::mem::take(names).iter().for_each(|name| index.remove(name, client.id.into()));
        }
    }

    /// Sends a message on a channel or a shard channel, and gives the number of deliveries.
    pub fn publish(
        &self,
        topic: Topic,
        channel: &[u8],
        message: &[u8],
        current: &mut Client,
        clients: &mut Clients,
        outbox: &mut Outbox,
    ) -> usize {
        let mut deliver = |ids: &VecDeque<u64>, parts: &[&[u8]]| {
            let mut tapes = [None, None];
            let write = |reply: &mut Reply| {
                reply.push(parts.len());
                parts.iter().for_each(|part| reply.bulk(part));
            };
            for &id in ids {
                if let Some(client) = clients.get(current, id as ClientId) {
                    outbox.push_shared(client.id, client.protocol, &write, &mut tapes);
                }
            }
            ids.len()
        };
        let kind: &[u8] = if topic == Topic::Shard { b"smessage" } else { b"message" };
        let mut count = deliver(self.subscribers(topic).get(channel), &[kind, channel, message]);
        if topic == Topic::Channel {
            for (pattern, ids) in self.subscribers(Topic::Pattern).iter() {
                if glob_matches(pattern, channel, false) {
                    count += deliver(ids, &[b"pmessage", pattern, channel, message]);
                }
            }
        }
        count
    }
}
