//! Who is interested in a name: the subscribers of a channel, the waiters on a key, and so on.

use crate::keyspace::DATABASES;
use crate::types::{Bytes, Table};
use std::collections::VecDeque;

/// The ids under each name are in ascending order, which for waits is their order of arrival.
#[derive(Default)]
pub struct Index(Table<(Bytes, VecDeque<u64>)>);

impl Index {
    /// The number of names.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &VecDeque<u64>)> {
        self.0.iter().map(|(name, ids)| (&**name, ids))
    }

    pub fn get(&self, name: &[u8]) -> &VecDeque<u64> {
        const NONE: &VecDeque<u64> = &VecDeque::new();
        if self.is_empty() { NONE } else { self.0.get(name).map_or(NONE, |named| &named.1) }
    }

    /// Says whether the id is new under that name.
    pub fn add(&mut self, name: &[u8], id: u64) -> bool {
        let ids = &mut self.0.get_or_insert(name, || (name.into(), VecDeque::new())).0.1;
        ids.binary_search(&id).map_err(|place| ids.insert(place, id)).is_err()
    }

    pub fn remove(&mut self, name: &[u8], id: u64) {
        let Some((_, ids)) = self.0.get_mut(name) else { return };
        if let Ok(place) = ids.binary_search(&id) {
            ids.remove(place);
        }
        if ids.is_empty() {
            self.0.remove(name);
        }
    }

    pub fn take(&mut self, name: &[u8]) -> VecDeque<u64> {
        self.0.remove(name).map(|named| named.1).unwrap_or_default()
    }
}

/// An index for the keys of each database.
#[derive(Default)]
pub struct KeyIndex {
    databases: [Index; DATABASES],
    len: usize,
}

impl KeyIndex {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn database(&self, db: usize) -> &Index {
        &self.databases[db]
    }

    pub fn add(&mut self, db: usize, key: &[u8], id: u64) -> bool {
        self.len -= self.databases[db].len();
        let added = self.databases[db].add(key, id);
        self.len += self.databases[db].len();
        added
    }

    pub fn remove(&mut self, db: usize, key: &[u8], id: u64) {
        self.len -= self.databases[db].len();
        self.databases[db].remove(key, id);
        self.len += self.databases[db].len();
    }
}
