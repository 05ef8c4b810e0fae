//! One numbered database: its entries, and their deadlines in order.
//!
//! Deadlines are in binary heaps that point at their entries, and each entry knows its index in
//! them. So the next deadline is known at once, changing one is O(log n), and no key is stored twice.
//! The pointers are sound because every change to the table goes through this file, and takes an
//! entry out of the heaps before it leaves the table.

use super::Value;
use super::entry::{Entry, NO_TIMER};
use crate::types::{Keyed, Rng, Slot, Table};
use std::mem::ManuallyDrop;

/// What a deadline is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Timer {
    Key = 0,
    /// The first of a hash's fields to expire.
    Fields = 1,
}

impl Timer {
    pub const BOTH: [Self; 2] = [Self::Key, Self::Fields];
}

#[derive(Default)]
pub struct Database {
    entries: Table<Entry>,
    heaps: [Vec<Deadline>; 2],
    /// What is left to copy into the snapshot under way.
    pub(super) uncaptured: Option<super::capture::Progress>,
}

struct Deadline {
    at: i64,
    entry: ManuallyDrop<Entry>,
}

/// An entry that has been found, with a short cut to it that spares the walk through the table.
pub(super) struct Found {
    pub slot: Slot,
    entry: ManuallyDrop<Entry>,
}

impl Found {
    /// # Safety
    /// The entry must still be in its database, and stay there while it is borrowed.
    #[inline(always)]
    pub unsafe fn entry(&self) -> &Entry {
        &self.entry
    }

    /// # Safety
    /// As for `entry`, and nothing else may read the entry while it is borrowed.
    #[inline(always)]
    pub unsafe fn entry_mut(&mut self) -> &mut Entry {
        &mut self.entry
    }
}

impl Database {
    #[inline(always)]
    pub(super) fn find(&self, key: &[u8]) -> Option<Found> {
        // SAFETY: `Found` passes the conditions on to its users.
        self.entries
            .find_item(key)
            .map(|(slot, entry)| Found { slot, entry: unsafe { entry.alias() } })
    }

    pub(super) fn found_at(&self, slot: Slot) -> Found {
        // SAFETY: as in `find`.
        Found { slot, entry: unsafe { self.entries.at(slot).alias() } }
    }

    /// Every entry, with those that have expired and are not yet removed.
    #[inline(always)]
    pub fn entries(&self) -> &Table<Entry> {
        &self.entries
    }

    /// The last millisecond in which the key, or all of its fields, are alive.
    #[inline(always)]
    pub fn deadline(&self, entry: &Entry, timer: Timer) -> Option<i64> {
        let index = entry.timers()?[timer as usize].get();
        self.heaps[timer as usize].get(index as usize).map(|deadline| deadline.at)
    }

    /// The deadlines, the earliest first and the rest in no order.
    pub fn deadlines(&self, timer: Timer) -> impl ExactSizeIterator<Item = (i64, &Entry)> {
        self.heaps[timer as usize].iter().map(|deadline| (deadline.at, &*deadline.entry))
    }

    pub(super) fn random_volatile(&self, rng: &mut Rng) -> Option<&Entry> {
        let heap = &self.heaps[Timer::Key as usize];
        heap.get(rng.below(heap.len().max(1))).map(|deadline| &*deadline.entry)
    }

    pub(super) fn value_mut(&mut self, slot: Slot) -> Option<&mut Value> {
        self.entries.at_mut(slot).value_mut()
    }

    pub(super) fn insert(&mut self, entry: Entry) -> Slot {
        self.entries.insert_new(entry)
    }

    /// Puts an entry with the same key in a slot. It takes over the key's deadline if it is timed.
    pub(super) fn replace(&mut self, slot: Slot, entry: Entry) {
        self.set_deadline(slot, Timer::Fields, None);
        if entry.timers().is_none() {
            self.set_deadline(slot, Timer::Key, None);
        }
        let old = self.entries.at(slot);
        entry.stamp().set(old.stamp().get());
        entry.set_mark(old.mark());
        if let (Some([from, _]), Some([to, _])) = (old.timers(), entry.timers())
            && let Some(deadline) = self.heaps[Timer::Key as usize].get_mut(from.get() as usize)
        {
            to.set(from.get());
            // SAFETY: the entry goes into the table just below.
            deadline.entry = unsafe { entry.alias() };
        }
        *self.entries.at_mut(slot) = entry;
    }

    pub(super) fn remove(&mut self, slot: Slot) -> Entry {
        Timer::BOTH.into_iter().for_each(|timer| self.set_deadline(slot, timer, None));
        self.entries.remove_at(slot)
    }

    pub(super) fn set_deadline(&mut self, slot: Slot, timer: Timer, at: Option<i64>) {
        if at != self.deadline(self.entries.at(slot), timer) {
            self.move_deadline(slot, timer, at);
        }
    }

    fn move_deadline(&mut self, slot: Slot, timer: Timer, at: Option<i64>) {
        let entry = self.entries.at(slot);
        let Some(timers) = entry.timers() else {
            let timed = Entry::with_string(entry.key(), entry.string().unwrap_or_default(), true);
            self.replace(slot, timed);
            return self.move_deadline(slot, timer, at);
        };
        let heap = &mut self.heaps[timer as usize];
        let index = heap.len().min(timers[timer as usize].replace(NO_TIMER) as usize);
        match at {
            // SAFETY: the entry is in the table, and leaves the heap before it leaves the table.
            Some(at) if index == heap.len() => {
                heap.push(Deadline { at, entry: unsafe { entry.alias() } })
            }
            Some(at) => heap[index].at = at,
            None => _ = heap.swap_remove(index),
        }
        if index < heap.len() {
            sift(heap, timer, index);
        }
        if heap.len() < heap.capacity() / 4 {
            heap.shrink_to(heap.len() * 2);
        }
    }
}

/// Moves the deadline at `index` up or down to its place.
fn sift(heap: &mut [Deadline], timer: Timer, mut index: usize) {
    loop {
        let parent = index.saturating_sub(1) / 2;
        let left = 2 * index + 1;
        let child = left + usize::from(left + 1 < heap.len() && heap[left + 1].at < heap[left].at);
        let next = match heap.get(child) {
            _ if heap[index].at < heap[parent].at => parent,
            Some(child_deadline) if child_deadline.at < heap[index].at => child,
            _ => index,
        };
        heap.swap(index, next);
        if let Some(timers) = heap[index].entry.timers() {
            timers[timer as usize].set(index as u32);
        }
        if next == index {
            return;
        }
        index = next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, option, prelude::*};
    use std::collections::HashMap;

    proptest! {
        #![proptest_config(crate::types::seeded(60))]
        #[test]
        fn behaves_as_a_map_of_strings_and_deadlines(
            steps in vec((0..6u8, 0..24usize, prop_oneof![9 => 0..5usize, 1 => 65_534..65_538usize], option::of(0..50i64)), 0..300),
        ) {
            let (mut database, mut model) = (Database::default(), HashMap::<Vec<u8>, (Vec<u8>, Option<i64>)>::new());
            for (step, key, len, at) in steps {
                // The last keys straddle the longest that a plain string can have.
                let key = vec![b'k'; if key < 20 { key } else { 8_170 + key }];
                let string = vec![step; len];
                let timed = at.is_some() || step == 5;
                let entry = match step {
                    5 => Entry::with_value(&key, Value::String(string.clone())),
                    _ => Entry::with_string(&key, &string, timed),
                };
                match (database.entries().find(&key), step) {
                    (None, _) => {
                        database.insert(entry);
                        model.insert(key, (string, None));
                    }
                    (Some(slot), 0) => {
                        let removed = database.remove(slot).into_value();
                        prop_assert!(matches!(removed, Value::String(old) if old == model.remove(&key).unwrap().0));
                    }
                    (Some(slot), 1 | 2) => {
                        database.set_deadline(slot, Timer::Key, at);
                        model.get_mut(&key).unwrap().1 = at;
                    }
                    (Some(slot), 3) if database.entries.at_mut(slot).overwrite(&string) => model.get_mut(&key).unwrap().0 = string,
                    (Some(slot), _) => {
                        let kept = model[&key].1.filter(|_| entry.timers().is_some());
                        database.replace(slot, entry);
                        model.insert(key, (string, kept));
                    }
                }
                let earliest = database.deadlines(Timer::Key).next().map(|(at, _)| at);
                prop_assert_eq!(earliest, model.values().filter_map(|value| value.1).min());
                prop_assert!(database.deadlines(Timer::Key).all(|(at, entry)| model[entry.key()].1 == Some(at)));
            }
            prop_assert_eq!(database.entries().len(), model.len());
            for entry in database.entries().iter() {
                let found = (entry.string().unwrap().to_vec(), database.deadline(entry, Timer::Key));
                prop_assert_eq!(&found, &model[entry.key()]);
            }
        }
    }
}
