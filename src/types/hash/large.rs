//! A hash in a table. Its deadlines are a sorted set of field names, which allocates nothing while
//! no field has one. A deadline has 46 bits, so a score holds it exactly.

use crate::types::{Bytes, Limits, Slot, SortedSet, Table};

#[derive(Clone, Default)]
pub struct Large {
    pub fields: Table<(Bytes, Bytes)>,
    deadlines: SortedSet,
    /// What the fields and values allocated, so that measuring a hash takes no walk.
    contents_size: usize,
}

impl Large {
    pub fn heap_size(&self) -> usize {
        size_of::<Self>()
            + self.fields.heap_size()
            + self.deadlines.heap_size()
            + self.contents_size
    }

    /// Adds a field that is not there yet.
    pub fn push(&mut self, field: &[u8], value: &[u8]) {
        let (field, value) = (Bytes::from(field), Bytes::from(value));
        self.contents_size += field.heap_size() + value.heap_size();
        self.fields.insert_new((field, value));
    }

    pub fn replace(&mut self, slot: Slot, value: &[u8]) {
        let stored = &mut self.fields.at_mut(slot).1;
        self.contents_size -= stored.heap_size();
        *stored = value.into();
        self.contents_size += stored.heap_size();
    }

    pub fn remove(&mut self, field: &[u8]) -> bool {
        let Some((field, value)) = self.fields.remove(field) else { return false };
        self.contents_size -= field.heap_size() + value.heap_size();
        self.set_deadline(&field, None);
        true
    }

    pub fn deadline(&self, field: &[u8]) -> Option<i64> {
        self.deadlines.score(field).map(|score| score as i64)
    }

    pub fn set_deadline(&mut self, field: &[u8], deadline: Option<i64>) {
        if let Some(deadline) = deadline {
            let limits = Limits { zset_max_listpack_entries: 16, ..Limits::default() };
            self.deadlines.insert(field, deadline as f64, &limits);
        } else if self.deadlines.remove(field) && self.deadlines.is_empty() {
            self.deadlines = SortedSet::default();
        }
    }

    pub fn next_to_expire(&self) -> Option<(&[u8], i64)> {
        if self.deadlines.is_empty() {
            return None;
        }
        self.deadlines.range(0..1, false).next().map(|(field, score)| (field, score as i64))
    }
}
