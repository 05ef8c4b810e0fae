//! A consumer group: how far it has read, and the entries that were delivered but not acknowledged.
//!
//! Those pending entries are in three orders at once: by ID, by ID within each consumer, and by time
//! of delivery, where the ones that XNACK released come first. Only `put` and `acknowledge`
//! change them, which keeps the three in step.

use super::{Entry, Id, Log, Named, Ordered, increment};
use crate::types::{Bytes, Keyed};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Group {
    name: Bytes,
    pub last_id: Id,
    /// How many entries were ever added up to `last_id`, if that is known. At most `i64::MAX`.
    pub entries_read: Option<u64>,
    pub consumers: Named<Consumer>,
    pending: Ordered<Delivery>,
    by_time: Ordered<Id>,
    released: usize,
    assignments: u64,
}

#[derive(Clone)]
pub struct Consumer {
    name: Rc<[u8]>,
    /// When it last tried to read or claim.
    pub seen: i64,
    /// When it last got an entry, or -1.
    pub active: i64,
    pending: Ordered<()>,
}

#[derive(Clone)]
pub struct Delivery {
    owner: Option<Rc<[u8]>>,
    pub time: i64,
    pub count: u64,
    /// Orders the deliveries of one millisecond.
    serial: u64,
}

impl Group {
    pub(super) fn new(name: &[u8]) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn pending(&self) -> &Ordered<Delivery> {
        &self.pending
    }

    /// The pending entries, the longest idle first.
    pub fn by_time(&self) -> impl Iterator<Item = (Id, &Delivery)> {
        self.by_time.iter().filter_map(|&(_, id)| Some((id, self.pending.get(id)?)))
    }

    /// How many pending entries have no owner. They lead [`Group::by_time`].
    pub fn released(&self) -> usize {
        self.released
    }

    /// The index of the consumer `name`, which is added if need be.
    pub fn join(&mut self, name: &[u8], now: i64) -> usize {
        self.consumers.position(name).unwrap_or_else(|at| {
            let (name, pending) = (name.into(), Ordered::default());
            self.consumers.0.insert(at, Consumer { name, seen: now, active: -1, pending });
            at
        })
    }

    /// Removes a consumer with its pending entries, and counts those.
    pub fn remove_consumer(&mut self, consumer: usize) -> usize {
        let Consumer { pending, .. } = self.consumers.0.remove(consumer);
        for &(id, ()) in pending.iter() {
            self.acknowledge(id);
        }
        pending.len()
    }

    /// Makes `id` pending for a consumer, or for none, in place of whoever had it.
    pub fn assign(&mut self, id: Id, consumer: Option<usize>, time: i64, count: u64) {
        self.assignments += 1;
        self.put(id, consumer, Delivery { owner: None, time, count, serial: self.assignments });
    }

    /// Gives an owner to a pending entry that has none, and changes nothing else about it.
    pub fn adopt(&mut self, id: Id, consumer: usize) -> Option<()> {
        let delivery = self.pending.get(id).filter(|delivery| delivery.owner.is_none())?;
        self.put(id, Some(consumer), delivery.clone());
        Some(())
    }

    fn put(&mut self, id: Id, consumer: Option<usize>, mut delivery: Delivery) {
        self.acknowledge(id);
        delivery.owner = consumer.map(|consumer| {
            let consumer = &mut self.consumers[consumer];
            consumer.pending.insert(id, ());
            consumer.name.clone()
        });
        self.released += usize::from(consumer.is_none());
        self.by_time.insert(delivery.place_in_time(), id);
        self.pending.insert(id, delivery);
    }

    /// Counts one more delivery of a pending entry, to `consumer`.
    pub fn redeliver(&mut self, id: Id, consumer: usize, now: i64) {
        let count = self.pending.get(id).map_or(0, |delivery| delivery.count);
        self.assign(id, Some(consumer), now, increment(count));
    }

    /// Tells whether `id` was pending.
    pub fn acknowledge(&mut self, id: Id) -> bool {
        let Some(delivery) = self.pending.remove(id) else { return false };
        self.by_time.remove(delivery.place_in_time());
        match delivery.owner().map(|name| self.consumers.position(name)) {
            Some(Ok(consumer)) => drop(self.consumers[consumer].pending.remove(id)),
            Some(Err(_)) => {}
            None => self.released -= 1,
        }
        true
    }

    /// Moves past at most `count` new entries, and makes them pending for `consumer`, if there is one.
    pub fn deliver(
        &mut self,
        log: &Log,
        consumer: Option<usize>,
        count: usize,
        now: i64,
        visit: &mut dyn FnMut(Entry),
    ) {
        let first_id = log.first_id();
        for entry in log.after(self.last_id).take(count) {
            let in_step = self.last_id >= first_id && !log.has_gap_from(self.last_id);
            self.entries_read = match self.entries_read {
                Some(read) if in_step => Some(increment(read)),
                _ => log.added_until(entry.id, first_id),
            };
            self.last_id = entry.id;
            if consumer.is_some() {
                self.assign(entry.id, consumer, now, 1);
            }
            visit(entry);
        }
    }

    /// How many entries are still to be delivered, if the counters can tell.
    pub fn lag(&self, log: &Log) -> Option<i64> {
        let first_id = log.first_id();
        if log.is_empty() || self.last_id < first_id && log.max_deleted < first_id {
            return Some(log.len() as i64);
        }
        let counted = self.entries_read.filter(|_| !log.has_gap_from(self.last_id));
        let read = counted.or_else(|| log.added_until(self.last_id, first_id))?;
        Some(log.added as i64 - read as i64)
    }

    pub(super) fn heap_size(&self) -> usize {
        let consumers = self.consumers.heap_size(|one| one.name.len() + one.pending.heap_size());
        self.name.heap_size() + consumers + self.pending.heap_size() + self.by_time.heap_size()
    }
}

impl Consumer {
    pub fn pending(&self) -> &Ordered<()> {
        &self.pending
    }
}

impl Delivery {
    /// The name of the consumer that has the entry. XNACK leaves it with none.
    pub fn owner(&self) -> Option<&[u8]> {
        self.owner.as_deref()
    }

    pub fn idle(&self, now: i64) -> i64 {
        now.saturating_sub(self.time).max(0)
    }

    /// An entry with no owner is idle for as long as anyone asks.
    pub fn is_idle_for(&self, milliseconds: i64, now: i64) -> bool {
        self.owner.is_none() || self.idle(now) >= milliseconds
    }

    fn place_in_time(&self) -> Id {
        let ms = if self.owner.is_some() { self.time.max(0) as u64 + 1 } else { 0 };
        Id { ms, seq: self.serial }
    }
}

impl Keyed for Group {
    fn key(&self) -> &[u8] {
        &self.name
    }
}

impl Keyed for Consumer {
    fn key(&self) -> &[u8] {
        &self.name
    }
}
