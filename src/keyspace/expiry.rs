//! The removal of expired keys and hash fields: when a command meets one, and when a tick finds it due.
//! As in Redis, a key is alive during the millisecond of its deadline.

use super::log::Effect;
use super::{Class, Entry, Keyspace, Timer, Value};
use crate::types::{Bytes, Keyed, Slot};

/// The most keys and fields that one step removes, so that a mass expiry is no long pause.
const EXPIRED_A_STEP: usize = 5_000;

impl Keyspace {
    /// Removes what is due or, if that is a great deal, some of it. The next deadline is then past.
    pub fn catch_up(&mut self) {
        if self.next_expiry().is_some() {
            self.expire_due(EXPIRED_A_STEP);
        }
    }

    /// The first moment at which something will have expired.
    pub fn next_expiry(&self) -> Option<i64> {
        Timer::BOTH
            .into_iter()
            .filter_map(|timer| Some(self.earliest(timer)?.0.saturating_add(1)))
            .min()
    }

    /// Removes up to about `limit` keys and fields that are due, and says whether there were any.
    pub fn expire_due(&mut self, limit: usize) -> bool {
        let (now, selected, before) = (self.now(), self.selected, self.stats.expired());
        for timer in Timer::BOTH {
            while let left @ 1.. = limit.saturating_sub((self.stats.expired() - before) as usize)
                && let Some((_, db, entry)) =
                    self.earliest(timer).filter(|earliest| earliest.0 < now && !self.loading)
            {
                let key = Bytes::from(entry.key());
                self.selected = db;
                let slot = self.current().entries().find(&key).expect("a deadline without its key");
                self.expire(slot, &key, left);
            }
        }
        self.selected = selected;
        self.stats.expired() > before
    }

    /// The earliest deadline, with its database and entry.
    pub(super) fn earliest(&self, timer: Timer) -> Option<(i64, usize, &Entry)> {
        let firsts = self.databases.iter().enumerate().filter_map(|(index, db)| {
            let (at, entry) = db.deadlines(timer).next()?;
            Some((at, index, entry))
        });
        firsts.min_by_key(|first| first.0)
    }

    /// Removes the key if it is due, or else up to `limit` of its fields. Gives the slot if the key lives on.
    pub(super) fn expire(&mut self, slot: Slot, key: &[u8], limit: usize) -> Option<Slot> {
        if self.is_due(slot, Timer::Key) {
            self.stats.expired_keys += 1;
            self.drop_key(key, Class::EXPIRED, "expired");
            return None;
        }
        if self.is_due(slot, Timer::Fields) {
            self.expire_fields(slot, key, limit)
        } else {
            Some(slot)
        }
    }

    /// Removes a key that no command asked to remove.
    pub(super) fn drop_key(&mut self, key: &[u8], class: Class, event: &'static str) {
        let Some(slot) = self.current().entries().find(key) else { return };
        self.capture(slot);
        self.current_mut().remove(slot);
        self.log.append(Effect { db: self.selected, time: None }, &[b"del", key]);
        self.changes.record(self.selected, key, class, event, true);
    }

    #[inline(always)]
    fn is_due(&mut self, slot: Slot, timer: Timer) -> bool {
        let deadline = self.current().deadline(self.entry(slot), timer);
        deadline.is_some_and(|at| !self.loading && at < self.now())
    }

    #[cold]
    fn expire_fields(&mut self, slot: Slot, key: &[u8], limit: usize) -> Option<Slot> {
        self.capture(slot);
        let (now, db) = (self.now(), self.selected);
        let Some(Value::Hash(hash)) = self.databases[db].value_mut(slot) else { return Some(slot) };
        let mut fields = crate::types::Packed::default();
        hash.remove_expired(now, limit, &mut |field| fields.push(field));
        let (is_empty, next) = (hash.is_empty(), hash.next_deadline());
        self.stats.expired_fields += fields.len() as u64;
        let effect: Vec<&[u8]> = [b"hdel", key].into_iter().chain(fields.iter()).collect();
        self.log.append(Effect { db, time: None }, &effect);
        self.changes.record(db, key, Class::HASH, "hexpired", true);
        if is_empty {
            self.current_mut().remove(slot);
            self.changes.record(db, key, Class::GENERIC, "del", true);
            return None;
        }
        self.current_mut().set_deadline(slot, Timer::Fields, next);
        Some(slot)
    }
}
