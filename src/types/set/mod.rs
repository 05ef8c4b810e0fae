//! A set, in one of Redis's three encodings. It moves down this list as it grows, and stays as it shrinks:
//!
//! - `intset`: integers only, in ascending order;
//! - `listpack`: a few short members, in the order of their arrival;
//! - `hashtable`: anything, in no order.
//!
//! Members are shown to a callback, since those of an intset have no text until it is asked for.

#[cfg(test)]
mod tests;

use super::{Bytes, Limits, Packed, Rng, Table};
use crate::resp::{parse_i64, with_integer};

#[derive(Clone)]
pub struct Set(Members);

#[derive(Clone)]
enum Members {
    Integers(Vec<i64>),
    Packed(Packed),
    Table(Box<Table<Bytes>>),
}

impl Default for Set {
    fn default() -> Self {
        Self(Members::Integers(Vec::new()))
    }
}

impl Set {
    /// An empty set that keeps the order of arrival, even of integers.
    pub fn packed() -> Self {
        Self(Members::Packed(Packed::default()))
    }

    /// An empty set that is already in the encoding of large ones.
    pub fn hashed() -> Self {
        Self(Members::Table(Box::default()))
    }

    pub fn len(&self) -> usize {
        match &self.0 {
            Members::Integers(numbers) => numbers.len(),
            Members::Packed(packed) => packed.len(),
            Members::Table(table) => table.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_intset(&self) -> bool {
        matches!(self.0, Members::Integers(_))
    }

    pub fn encoding(&self) -> &'static str {
        match self.0 {
            Members::Integers(_) => "intset",
            Members::Packed(_) => "listpack",
            Members::Table(_) => "hashtable",
        }
    }

    pub fn heap_size(&self) -> usize {
        match &self.0 {
            Members::Integers(numbers) => numbers.capacity() * size_of::<i64>(),
            Members::Packed(packed) => packed.heap_size(),
            Members::Table(table) => {
                let members: usize = table.iter().map(Bytes::heap_size).sum();
                size_of::<Table<Bytes>>() + table.heap_size() + members
            }
        }
    }

    pub fn contains(&self, member: &[u8]) -> bool {
        match &self.0 {
            Members::Integers(numbers) => index_of(numbers, member).is_some(),
            Members::Packed(packed) => packed.find(member, 1).is_some(),
            Members::Table(table) => table.find(member).is_some(),
        }
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(&[u8])) {
        self.all(&mut |member| {
            visit(member);
            true
        });
    }

    /// Whether `test` holds for every member. It stops at the first that fails.
    #[inline]
    pub fn all(&self, test: &mut dyn FnMut(&[u8]) -> bool) -> bool {
        match &self.0 {
            Members::Integers(numbers) => numbers.iter().all(|&n| with_integer(n, &mut *test)),
            Members::Packed(packed) => packed.iter().all(test),
            Members::Table(table) => table.iter().all(|member| test(member)),
        }
    }

    /// As [`Table::scan`]. A small set is visited whole.
    pub fn scan(&self, cursor: u64, count: usize, visit: &mut dyn FnMut(&[u8])) -> u64 {
        if let Members::Table(table) = &self.0 {
            return table.scan(cursor, count, &mut |member| visit(member));
        }
        self.for_each(visit);
        0
    }

    /// A member, each as likely as any other.
    pub fn random(&self, rng: &mut Rng) -> Option<Bytes> {
        match &self.0 {
            Members::Table(table) => table.random(rng).cloned(),
            _ if self.is_empty() => None,
            Members::Integers(numbers) => {
                Some(with_integer(numbers[rng.below(numbers.len())], |text| text.into()))
            }
            Members::Packed(packed) => {
                Some(packed.read(packed.offset_of(rng.below(packed.len()))).0.into())
            }
        }
    }

    /// Removes a member, each as likely as any other.
    pub fn pop(&mut self, rng: &mut Rng) -> Option<Bytes> {
        if let Members::Table(table) = &mut self.0 {
            return table.random_slot(rng).map(|slot| table.remove_at(slot));
        }
        let member = self.random(rng)?;
        self.remove(&member);
        Some(member)
    }

    /// Adds members and counts the new ones. As in Redis, their number alone can decide the encoding.
    pub fn extend(&mut self, members: &[&[u8]], limits: &Limits) -> usize {
        let fits_intset = members.len() <= limits.set_max_intset_entries;
        if self.is_empty() && !(fits_intset && members.first().is_none_or(|m| is_integer(m))) {
            *self = Self::packed();
        }
        match self.0 {
            Members::Integers(_) if !fits_intset => self.convert(Self::hashed(), limits),
            Members::Packed(_) if members.len() > limits.set_max_listpack_entries => {
                self.convert(Self::hashed(), limits);
            }
            _ => {}
        }
        members.iter().filter(|member| self.insert(member, limits)).count()
    }

    /// Adds a member, and tells whether it is new.
    pub fn insert(&mut self, member: &[u8], limits: &Limits) -> bool {
        let next = match &mut self.0 {
            Members::Table(table) => return table.get_or_insert(member, || member.into()).1,
            Members::Packed(packed) => {
                if packed.find(member, 1).is_some() {
                    return false;
                }
                if packed.len() < limits.set_max_listpack_entries
                    && member.len() <= limits.set_max_listpack_value
                {
                    packed.push(member);
                    return true;
                }
                Self::hashed()
            }
            Members::Integers(numbers) => match parse_i64(member) {
                Some(number) => {
                    let Err(index) = numbers.binary_search(&number) else { return false };
                    if numbers.len() < limits.set_max_intset_entries {
                        numbers.insert(index, number);
                        return true;
                    }
                    Self::hashed()
                }
                None => Self::packed(),
            },
        };
        self.convert(next, limits);
        self.insert(member, limits)
    }

    /// Removes a member, and tells whether it was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        match &mut self.0 {
            Members::Integers(numbers) => {
                let Some(index) = index_of(numbers, member) else { return false };
                numbers.remove(index);
                if numbers.len() < numbers.capacity() / 4 {
                    numbers.shrink_to_fit();
                }
                true
            }
            Members::Packed(packed) => {
                packed.find(member, 1).map(|at| packed.remove(at, 1)).is_some()
            }
            Members::Table(table) => table.remove(member).is_some(),
        }
    }

    /// Adds every member of `other`.
    pub fn insert_all(&mut self, other: &Self, limits: &Limits) {
        other.for_each(&mut |member| {
            self.insert(member, limits);
        });
    }

    /// Becomes an intset, if the members fit in one.
    pub fn prefer_intset(&mut self, limits: &Limits) {
        if self.len() <= limits.set_max_intset_entries && self.all(&mut is_integer) {
            self.convert(Self::default(), limits);
        }
    }

    /// Moves the members into an empty set of another encoding, which they may outgrow in turn.
    #[cold]
    fn convert(&mut self, empty: Self, limits: &Limits) {
        let old = std::mem::replace(self, empty);
        self.insert_all(&old, limits);
    }
}

fn is_integer(member: &[u8]) -> bool {
    parse_i64(member).is_some()
}

fn index_of(numbers: &[i64], member: &[u8]) -> Option<usize> {
    numbers.binary_search(&parse_i64(member)?).ok()
}
