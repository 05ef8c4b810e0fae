//! A hash in one buffer: field, value, field, value, …
//!
//! Once it is timed, each value is followed by a third string: six bytes of deadline, or none. The
//! records then stand in Redis's order, by deadline, with the fields that have none at the end.

use super::TimedVisitor;
use crate::types::{Offset, Packed, Rng};

const DEADLINE_BYTES: usize = 6;

#[derive(Clone, Default)]
pub struct Small {
    items: Packed,
    timed: bool,
}

impl Small {
    #[inline]
    pub fn len(&self) -> usize {
        if self.timed { self.items.len() / 3 } else { self.items.len() / 2 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn is_timed(&self) -> bool {
        self.timed
    }

    pub fn heap_size(&self) -> usize {
        self.items.heap_size()
    }

    /// Strings in a record.
    #[inline]
    fn stride(&self) -> usize {
        2 + usize::from(self.timed)
    }

    /// The offset of a field's record.
    #[inline]
    pub fn find(&self, field: &[u8]) -> Option<Offset> {
        self.items.find(field, self.stride())
    }

    #[inline]
    pub fn pair(&self, at: Offset) -> (&[u8], &[u8]) {
        let (field, next) = self.items.read(at);
        (field, self.items.read(next).0)
    }

    pub fn deadline(&self, at: Offset) -> Option<i64> {
        self.read_deadline(self.items.read(self.items.read(at).1).1).0
    }

    /// The deadline of the record whose value ends at `at`, and the offset of the next record.
    #[inline]
    fn read_deadline(&self, at: Offset) -> (Option<i64>, Offset) {
        if !self.timed {
            return (None, at);
        }
        let (bytes, next) = self.items.read(at);
        let deadline =
            bytes.iter().rev().fold(0, |deadline, &byte| deadline << 8 | i64::from(byte));
        ((!bytes.is_empty()).then_some(deadline), next)
    }

    pub fn for_each<'a>(&'a self, visit: &mut TimedVisitor<'a, '_>) {
        let mut at = 0;
        while at < self.items.end() {
            let (field, next) = self.items.read(at);
            let (value, next) = self.items.read(next);
            let (deadline, next) = self.read_deadline(next);
            visit(field, value, deadline);
            at = next;
        }
    }

    pub fn random(&self, rng: &mut Rng) -> Option<(&[u8], &[u8])> {
        (!self.is_empty())
            .then(|| self.pair(self.items.offset_of(rng.below(self.len()) * self.stride())))
    }

    pub fn next_to_expire(&self) -> Option<(&[u8], i64)> {
        if self.is_empty() {
            return None;
        }
        Some((self.items.read(0).0, self.deadline(0)?))
    }

    pub fn push(&mut self, field: &[u8], value: &[u8]) {
        self.items.push(field);
        self.items.push(value);
        if self.timed {
            self.items.push(b"");
        }
    }

    pub fn replace(&mut self, at: Offset, value: &[u8]) {
        self.items.replace(self.items.read(at).1, value);
    }

    pub fn remove(&mut self, at: Offset) {
        self.items.remove(at, self.stride());
    }

    pub fn make_timed(&mut self) {
        if !self.timed {
            let mut timed = Self { items: Packed::default(), timed: true };
            self.for_each(&mut |field, value, _| timed.push(field, value));
            *self = timed;
        }
    }

    /// The record goes before others with the same deadline or, if it lost its deadline, to the end.
    pub fn set_deadline(&mut self, field: &[u8], deadline: Option<i64>) {
        let Some(at) = self.find(field).filter(|&at| deadline.or(self.deadline(at)).is_some())
        else {
            return;
        };
        let value = crate::types::Bytes::from(self.pair(at).1);
        self.remove(at);
        let Some(deadline) = deadline else {
            return self.push(field, &value);
        };
        let at = self.first_not_before(deadline);
        for item in [&deadline.to_le_bytes()[..DEADLINE_BYTES], &value, field] {
            self.items.insert(at, item);
        }
    }

    fn first_not_before(&self, deadline: i64) -> Offset {
        let mut at = 0;
        while at < self.items.end() {
            match self.read_deadline(self.items.read(self.items.read(at).1).1) {
                (Some(other), next) if other < deadline => at = next,
                _ => break,
            }
        }
        at
    }
}
