//! Which key goes when memory is short, and the stamp on each entry that decides it.
//!
//! As in Redis, the choice is the worst of a random sample. A stamp is the time of the last use
//! (or, for LRM, the last write). For LFU it is the minute of the last use, above a logarithmic
//! counter of 8 bits that loses one for each idle period.

use super::clock::STAMP_SHIFT;
use super::{Class, Entry, Keyspace, Timer};
use crate::types::{Bytes, Keyed};

/// A new key's counter, high enough that the key is not the first to go.
const FIRST_FREQUENCY: u32 = 5;
/// Redis keeps its best candidates from round to round. A sample this much larger does as well.
const SAMPLE_FACTOR: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Policy {
    pub order: Order,
    /// Only keys with a deadline may go.
    pub volatile: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Never,
    LeastRecentlyUsed,
    LeastFrequentlyUsed,
    LeastRecentlyModified,
    Random,
    SoonestDeadline,
}

impl Policy {
    pub const NAMED: [(&str, Self); 10] = {
        const fn policy(volatile: bool, order: Order) -> Policy {
            Policy { order, volatile }
        }
        [
            ("volatile-lru", policy(true, Order::LeastRecentlyUsed)),
            ("volatile-lfu", policy(true, Order::LeastFrequentlyUsed)),
            ("volatile-random", policy(true, Order::Random)),
            ("volatile-ttl", policy(true, Order::SoonestDeadline)),
            ("volatile-lrm", policy(true, Order::LeastRecentlyModified)),
            ("allkeys-lru", policy(false, Order::LeastRecentlyUsed)),
            ("allkeys-lfu", policy(false, Order::LeastFrequentlyUsed)),
            ("allkeys-random", policy(false, Order::Random)),
            ("allkeys-lrm", policy(false, Order::LeastRecentlyModified)),
            ("noeviction", policy(false, Order::Never)),
        ]
    };

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }

    pub fn counts_uses(self) -> bool {
        self.order == Order::LeastFrequentlyUsed
    }
}

impl Keyspace {
    /// Whether the data is within the limit, once the policy has evicted what it may.
    pub fn make_room(&mut self) -> bool {
        self.evict_to(self.memory.limit())
    }

    /// Answers a growth of the wasm memory. When values get larger, the holes that evicted ones leave
    /// are too small for them, and a full cache would take ever more memory. So once it is well past
    /// its limit it evicts ahead: the next victims were mostly written together, and their holes join.
    /// A large growth is for a buffer, and says nothing of the holes.
    #[cold]
    pub fn join_holes(&mut self, growth: usize) {
        const STEP: usize = 1 << 20;
        let (limit, used) = (self.memory.limit(), self.memory.used());
        let is_wasteful = self.memory.held() > limit + limit / 8 + STEP && growth <= STEP;
        if is_wasteful && self.stats.evicted_keys > 0 {
            self.evict_to(used.saturating_sub((limit / 8).min(4 * STEP)).max(limit / 4));
        }
    }

    fn evict_to(&mut self, allowed: usize) -> bool {
        let selected = self.selected;
        // Each eviction adds to the log and to the changes. Neither is a reason to evict more.
        let pending =
            |db: &Self| db.log.heap_size() + db.changes.heap_size() + db.capture_buffer_size();
        let before = pending(self);
        let fits = |db: &Self| db.memory.used().saturating_sub(pending(db) - before) <= allowed;
        while !fits(self) && self.expire_due(1) {}
        while !fits(self)
            && let Some((db, key)) = self.victim()
        {
            self.selected = db;
            self.stats.evicted_keys += 1;
            self.drop_key(&key, Class::EVICTED, "evicted");
        }
        self.selected = selected;
        fits(self)
    }

    /// The milliseconds since the entry was used.
    pub fn idle_time(&mut self, stamp: Stamp) -> u64 {
        // A clock that was set back leaves stamps in the future; those count as fresh.
        let age = ((self.now() >> STAMP_SHIFT) as u32).wrapping_sub(stamp.0) as i32;
        (age.max(0) as u64) << STAMP_SHIFT
    }

    /// The LFU counter, after its decay.
    pub fn frequency(&mut self, stamp: Stamp) -> u32 {
        let idle_minutes = self.minute().wrapping_sub(stamp.0 & !0xff) >> 8;
        let decay = (idle_minutes as usize).checked_div(self.memory.lfu_decay_minutes).unwrap_or(0);
        (stamp.0 & 0xff).saturating_sub(decay as u32)
    }

    /// The stamp of a key that was last used `idle` milliseconds ago, or whose counter is `frequency`.
    pub fn stamp_for(&mut self, idle: Option<u64>, frequency: Option<u8>) -> Stamp {
        Stamp(if self.memory.policy.counts_uses() {
            self.minute() | frequency.map_or(FIRST_FREQUENCY, u32::from)
        } else {
            let age = (idle.unwrap_or(0) >> STAMP_SHIFT).min(i32::MAX as u64 / 2);
            ((self.clock.roughly() >> STAMP_SHIFT) as u32).wrapping_sub(age as u32)
        })
    }

    /// The stamp after one more use.
    #[inline(always)]
    pub(super) fn used(&mut self, stamp: Stamp) -> Stamp {
        match self.memory.policy.order {
            Order::LeastFrequentlyUsed => self.counted(stamp),
            Order::LeastRecentlyModified => stamp,
            _ => Stamp((self.clock.roughly() >> STAMP_SHIFT) as u32),
        }
    }

    fn counted(&mut self, stamp: Stamp) -> Stamp {
        let frequency = self.frequency(stamp);
        let odds = (frequency.saturating_sub(FIRST_FREQUENCY) as usize)
            .saturating_mul(self.memory.lfu_log_factor);
        let rises = frequency < 255 && self.rng.below(odds.saturating_add(1)) == 0;
        Stamp(self.minute() | (frequency + u32::from(rises)))
    }

    fn minute(&mut self) -> u32 {
        ((self.clock.roughly() / 60_000) as u32) << 8
    }

    fn victim(&mut self) -> Option<(usize, Bytes)> {
        let Policy { order, volatile } = self.memory.policy;
        let samples = match order {
            Order::Never => return None,
            Order::SoonestDeadline => {
                return self.earliest(Timer::Key).map(|(_, db, entry)| (db, entry.key().into()));
            }
            Order::Random => 1,
            _ => self.memory.samples * SAMPLE_FACTOR,
        };
        // Drawing again from a copy of the generator finds the worst entry, with no key copied on the way.
        let mut worst = (0, self.rng.clone());
        for _ in 0..samples {
            let (before, mut rng) = (self.rng.clone(), self.rng.clone());
            let stamp = self.sample(volatile, &mut rng)?.1.last_use();
            self.rng = rng;
            let badness = match order {
                Order::LeastFrequentlyUsed => u64::from(255 - self.frequency(stamp)),
                _ => self.idle_time(stamp),
            };
            if badness >= worst.0 {
                worst = (badness, before);
            }
        }
        self.sample(volatile, &mut worst.1).map(|(db, entry)| (db, entry.key().into()))
    }

    /// A random entry of any database.
    fn sample(&self, volatile: bool, rng: &mut crate::types::Rng) -> Option<(usize, &Entry)> {
        let len = |db: &super::Database| {
            if volatile { db.deadlines(Timer::Key).len() } else { db.entries().len() }
        };
        let mut nth = rng.below(self.databases.iter().map(len).sum::<usize>().max(1));
        let index = self
            .databases
            .iter()
            .position(|db| nth.checked_sub(len(db)).map(|rest| nth = rest).is_none())?;
        let db = &self.databases[index];
        Some((index, if volatile { db.random_volatile(rng) } else { db.entries().random(rng) }?))
    }
}

/// How an entry has been used. Its meaning depends on the policy.
#[derive(Clone, Copy)]
pub struct Stamp(pub(super) u32);

impl Entry {
    #[inline(always)]
    pub fn last_use(&self) -> Stamp {
        Stamp(self.stamp().get())
    }
}
