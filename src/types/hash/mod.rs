//! A hash, in one of Redis's three encodings. It moves down this list, and never back:
//!
//! - `listpack`: a few short fields and values, in the order of their arrival;
//! - `listpackex`: the same with a deadline after each value, the earliest first;
//! - `hashtable`: anything, in no order.
//!
//! A deadline is a Unix time in milliseconds. A field is alive during the millisecond of its
//! deadline, and stays until [`Hash::remove_expired`] is called.

mod large;
mod small;
#[cfg(test)]
mod tests;

use super::{Limits, Offset, Rng, Slot};
use large::Large;
use small::Small;

#[derive(Clone)]
pub struct Hash(Encoding);

#[derive(Clone)]
enum Encoding {
    Small(Small),
    Large(Box<Large>),
}

/// Where a field is, until the hash next changes.
#[derive(Clone, Copy)]
pub struct FieldPosition(Position);

#[derive(Clone, Copy)]
enum Position {
    Small(Offset),
    Large(Slot),
}

impl Default for Hash {
    fn default() -> Self {
        Self(Encoding::Small(Small::default()))
    }
}

impl Hash {
    /// The latest deadline that Redis takes.
    pub const MAX_DEADLINE: i64 = (1 << 46) - 1;

    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Encoding::Small(small) => small.len(),
            Encoding::Large(large) => large.fields.len(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Encoding::Small(small) => small.is_empty(),
            Encoding::Large(large) => large.fields.is_empty(),
        }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.0, Encoding::Small(_))
    }

    pub fn encoding(&self) -> &'static str {
        match &self.0 {
            Encoding::Small(small) if small.is_timed() => "listpackex",
            Encoding::Small(_) => "listpack",
            Encoding::Large(_) => "hashtable",
        }
    }

    pub fn heap_size(&self) -> usize {
        match &self.0 {
            Encoding::Small(small) => small.heap_size(),
            Encoding::Large(large) => large.heap_size(),
        }
    }

    #[inline]
    pub fn get(&self, field: &[u8]) -> Option<&[u8]> {
        self.find(field).map(|(_, value)| value)
    }

    /// A field's position, for [`Hash::put`], and its value.
    pub fn find(&self, field: &[u8]) -> Option<(FieldPosition, &[u8])> {
        let (position, value) = match &self.0 {
            Encoding::Small(small) => {
                small.find(field).map(|at| (Position::Small(at), small.pair(at).1))?
            }
            Encoding::Large(large) => large
                .fields
                .find(field)
                .map(|slot| (Position::Large(slot), &*large.fields.at(slot).1))?,
        };
        Some((FieldPosition(position), value))
    }

    /// Shows each field and its value.
    pub fn for_each<'a>(&'a self, visit: &mut dyn FnMut(&'a [u8], &'a [u8])) {
        match &self.0 {
            Encoding::Small(small) => small.for_each(&mut |field, value, _| visit(field, value)),
            Encoding::Large(large) => {
                large.fields.iter().for_each(|(field, value)| visit(field, value))
            }
        }
    }

    /// Shows each field, its value and its deadline.
    pub fn for_each_timed<'a>(&'a self, visit: &mut TimedVisitor<'a, '_>) {
        match &self.0 {
            Encoding::Small(small) => small.for_each(visit),
            Encoding::Large(large) => {
                self.for_each(&mut |field, value| visit(field, value, large.deadline(field)))
            }
        }
    }

    /// As [`super::Table::scan`]. A packed hash is visited whole.
    pub fn scan<'a>(
        &'a self,
        cursor: u64,
        count: usize,
        visit: &mut dyn FnMut(&'a [u8], &'a [u8]),
    ) -> u64 {
        if let Encoding::Large(large) = &self.0 {
            return large.fields.scan(cursor, count, &mut |(field, value)| visit(field, value));
        }
        self.for_each(visit);
        0
    }

    /// A field and its value, each as likely as any other.
    pub fn random(&self, rng: &mut Rng) -> Option<(&[u8], &[u8])> {
        match &self.0 {
            Encoding::Small(small) => small.random(rng),
            Encoding::Large(large) => {
                large.fields.random(rng).map(|(field, value)| (&**field, &**value))
            }
        }
    }

    /// Sets a field, without a deadline, and says whether it is new.
    pub fn insert(&mut self, field: &[u8], value: &[u8], limits: &Limits) -> bool {
        let position = self.find(field).map(|(position, _)| position);
        self.put(position, field, value, limits);
        if position.is_some() && self.next_deadline().is_some() {
            self.set_deadline(field, None);
        }
        position.is_none()
    }

    /// Sets the field that [`Hash::find`] just found at `position`, or did not find. It keeps its deadline.
    pub fn put(
        &mut self,
        position: Option<FieldPosition>,
        field: &[u8],
        value: &[u8],
        limits: &Limits,
    ) {
        match (&mut self.0, position.map(|position| position.0)) {
            (Encoding::Large(large), Some(Position::Large(slot))) => large.replace(slot, value),
            (Encoding::Large(large), _) => large.push(field, value),
            (Encoding::Small(small), position) => {
                let len = small.len() + usize::from(position.is_none());
                if !fits_packed(len, field.len().max(value.len()), limits) {
                    self.unpack();
                    return self.put(self.find(field).map(|found| found.0), field, value, limits);
                }
                match position {
                    Some(Position::Small(at)) => small.replace(at, value),
                    _ => small.push(field, value),
                }
            }
        }
    }

    /// Leaves the packed encoding at once if these fields and values, in turn, would not fit in it alone.
    pub fn expect(&mut self, pairs: &[&[u8]], limits: &Limits) {
        if self.is_packed()
            && !pairs.iter().all(|item| fits_packed(pairs.len() / 2, item.len(), limits))
        {
            self.unpack();
        }
    }

    /// Removes a field, and says whether it was there.
    pub fn remove(&mut self, field: &[u8]) -> bool {
        match &mut self.0 {
            Encoding::Small(small) => small.find(field).map(|at| small.remove(at)).is_some(),
            Encoding::Large(large) => large.remove(field),
        }
    }

    /// `None` if there is no such field, and `Some(None)` if it has no deadline.
    pub fn deadline(&self, field: &[u8]) -> Option<Option<i64>> {
        match &self.0 {
            Encoding::Small(small) => small.find(field).map(|at| small.deadline(at)),
            Encoding::Large(large) => large.fields.find(field).map(|_| large.deadline(field)),
        }
    }

    /// Sets or clears the deadline of a field that exists. It must not be after [`Hash::MAX_DEADLINE`].
    pub fn set_deadline(&mut self, field: &[u8], deadline: Option<i64>) {
        if deadline.is_some() {
            self.expect_deadlines();
        }
        match &mut self.0 {
            Encoding::Small(small) => small.set_deadline(field, deadline),
            Encoding::Large(large) => large.set_deadline(field, deadline),
        }
    }

    /// Turns a `listpack` into a `listpackex`.
    pub fn expect_deadlines(&mut self) {
        if let Encoding::Small(small) = &mut self.0 {
            small.make_timed();
        }
    }

    /// The earliest deadline of any field.
    #[inline]
    pub fn next_deadline(&self) -> Option<i64> {
        match &self.0 {
            Encoding::Small(small) if !small.is_timed() => None,
            _ => self.next_to_expire().map(|(_, deadline)| deadline),
        }
    }

    /// Removes up to `limit` fields whose deadlines are before `now`, the earliest first.
    pub fn remove_expired(&mut self, now: i64, limit: usize, removed: &mut dyn FnMut(&[u8])) {
        for _ in 0..limit {
            let Some((field, _)) = self.next_to_expire().filter(|&(_, deadline)| deadline < now)
            else {
                return;
            };
            let field = super::Bytes::from(field);
            self.remove(&field);
            removed(&field);
        }
    }

    fn next_to_expire(&self) -> Option<(&[u8], i64)> {
        match &self.0 {
            Encoding::Small(small) => small.next_to_expire(),
            Encoding::Large(large) => large.next_to_expire(),
        }
    }

    /// Changes to the encoding of large hashes.
    #[cold]
    pub fn unpack(&mut self) {
        let Encoding::Small(small) = &self.0 else { return };
        let mut large = Box::<Large>::default();
        small.for_each(&mut |field, value, deadline| {
            large.push(field, value);
            large.set_deadline(field, deadline);
        });
        self.0 = Encoding::Large(large);
    }
}

type TimedVisitor<'a, 'f> = dyn FnMut(&'a [u8], &'a [u8], Option<i64>) + 'f;

fn fits_packed(fields: usize, longest: usize, limits: &Limits) -> bool {
    fields <= limits.hash_max_listpack_entries && longest <= limits.hash_max_listpack_value
}
