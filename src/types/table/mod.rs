//! The hash table behind the keyspace and the large hashes, sets and sorted sets.
//!
//! It is extendible hashing (Fagin and others, 1979) over hashbrown's tables. A directory, indexed
//! by the top bits of a key's position, leads to a segment of at most 1,024 buckets. A full segment
//! splits in two, and two sparse neighbours merge, so no insert or removal moves more than one
//! segment's items, however large the table is. An item costs its size plus one byte, at a load of
//! about 0.62.

mod hasher;
mod scan;
#[cfg(test)]
mod tests;

use super::Rng;
use hashbrown::HashTable;
pub use hasher::seed_hasher;
use hasher::{Hasher, KeyHash};

const SEGMENT_BUCKETS: usize = 1024;
const SEGMENT_CAPACITY: usize = SEGMENT_BUCKETS / 8 * 7;
/// Enough for 500 million items, which is more than fit in wasm's memory.
const MAX_DEPTH: u32 = 20;

/// An item that holds its own key. The key must not change while the item is in a table.
pub trait Keyed {
    fn key(&self) -> &[u8];
}

/// Where an item is, until the next insert or removal.
#[derive(Clone, Copy)]
pub struct Slot {
    segment: usize,
    bucket: usize,
}

#[derive(Clone)]
pub struct Table<T> {
    segments: Vec<Segment<T>>,
    /// Indices into `segments`. Its length is a power of two, or zero with no segments.
    directory: Vec<u32>,
    len: usize,
    hasher: Hasher,
}

/// The items whose positions share their top `depth` bits with `start`.
#[derive(Clone)]
struct Segment<T> {
    items: HashTable<T>,
    start: u32,
    depth: u32,
    /// Counts the times that the items moved, for a scan that stopped among them.
    generation: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { segments: Vec::new(), directory: Vec::new(), len: 0, hasher: Hasher::current() }
    }
}

impl<T: Keyed> Table<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes of the table itself, without what its items point to.
    pub fn heap_size(&self) -> usize {
        let buckets: usize =
            self.segments.iter().map(|segment| segment.items.allocation_size()).sum();
        buckets + self.segments.capacity() * size_of::<Segment<T>>() + self.directory.capacity() * 4
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.segments.iter().flat_map(|segment| segment.items.iter())
    }

    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<&T> {
        self.find_item(key).map(|found| found.1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &[u8]) -> Option<&mut T> {
        self.find(key).map(|slot| self.at_mut(slot))
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Option<Slot> {
        self.find_item(key).map(|found| found.0)
    }

    #[inline]
    pub fn find_item(&self, key: &[u8]) -> Option<(Slot, &T)> {
        let hash = self.hasher.hash(key);
        let segment = *self.directory.get(self.directory_index(hash.position()))? as usize;
        let items = &self.segments.get(segment)?.items;
        let bucket = items.find_bucket_index(hash.within_segment(), |item| item.key() == key)?;
        Some((Slot { segment, bucket }, items.get_bucket(bucket)?))
    }

    #[inline]
    pub fn at(&self, slot: Slot) -> &T {
        self.segments[slot.segment].items.get_bucket(slot.bucket).expect("stale slot")
    }

    #[inline]
    pub fn at_mut(&mut self, slot: Slot) -> &mut T {
        self.segments[slot.segment].items.get_bucket_mut(slot.bucket).expect("stale slot")
    }

    /// The item with `key`, and whether `make` had to supply it.
    #[inline]
    pub fn get_or_insert(&mut self, key: &[u8], make: impl FnOnce() -> T) -> (&mut T, bool) {
        let found = self.find(key);
        let slot = found.unwrap_or_else(|| self.insert_new(make()));
        (self.at_mut(slot), found.is_none())
    }

    /// Adds an item whose key is not in the table.
    pub fn insert_new(&mut self, item: T) -> Slot {
        if self.segments.is_empty() {
            self.begin();
        }
        let hash = self.hasher.hash(item.key());
        self.len += 1;
        loop {
            let segment = self.segment_at(hash.position());
            let items = &mut self.segments[segment].items;
            if items.len() < items.capacity() {
                return Slot { segment, bucket: place(items, hash, item) };
            }
            self.make_room(segment);
        }
    }

    pub fn remove(&mut self, key: &[u8]) -> Option<T> {
        self.find(key).map(|slot| self.remove_at(slot))
    }

    pub fn remove_at(&mut self, slot: Slot) -> T {
        let items = &mut self.segments[slot.segment].items;
        let (item, _) = items.get_bucket_entry(slot.bucket).ok().expect("stale slot").remove();
        self.len -= 1;
        if items.len() < items.num_buckets() / 8 {
            self.shrink(slot.segment);
        }
        item
    }

    pub fn random(&self, rng: &mut Rng) -> Option<&T> {
        self.random_slot(rng).map(|slot| self.at(slot))
    }

    /// Every item is equally likely: the segments have as many buckets each, and an empty one is drawn again.
    pub fn random_slot(&self, rng: &mut Rng) -> Option<Slot> {
        if self.is_empty() {
            return None;
        }
        loop {
            let draw = rng.next_u64();
            let segment = (((draw >> 32) * self.segments.len() as u64) >> 32) as usize;
            let items = &self.segments[segment].items;
            let bucket = draw as usize & (items.num_buckets() - 1);
            if items.get_bucket(bucket).is_some() {
                return Some(Slot { segment, bucket });
            }
        }
    }

    #[inline(always)]
    fn directory_index(&self, position: u32) -> usize {
        ((u64::from(position) * self.directory.len() as u64) >> 32) as usize
    }

    fn segment_at(&self, position: u32) -> usize {
        self.directory[self.directory_index(position)] as usize
    }

    #[cold]
    fn begin(&mut self) {
        self.hasher = Hasher::current();
        self.segments =
            vec![Segment { items: HashTable::new(), start: 0, depth: 0, generation: 0 }];
        self.directory = vec![0];
    }

    /// Grows or splits a full segment. If removals filled it with tombstones, it only sheds those.
    #[cold]
    fn make_room(&mut self, index: usize) {
        let Segment { ref items, start, depth, generation } = self.segments[index];
        let wanted = items.len() + items.len() / 4 + 1;
        if wanted <= SEGMENT_CAPACITY || depth == MAX_DEPTH {
            return self.rebuild(index, wanted, HashTable::new());
        }
        if self.directory.len() == 1 << depth {
            self.directory = (0..2 << depth).map(|entry| self.directory[entry / 2]).collect();
        }
        let items = HashTable::with_capacity(SEGMENT_CAPACITY);
        let start = start | (1 << 31) >> depth;
        self.segments.push(Segment { items, start, depth: depth + 1, generation });
        self.point_to(self.segments.len() - 1);
        self.segments[index].depth += 1;
        self.rebuild(index, SEGMENT_CAPACITY, HashTable::new());
    }

    /// Shrinks the only segment, or merges a sparse one with its twin.
    #[cold]
    fn shrink(&mut self, mut index: usize) {
        if self.segments.len() == 1 {
            self.directory = vec![0];
            self.segments.shrink_to_fit();
            return self.rebuild(0, self.len * 2, HashTable::new());
        }
        while let Some(twin) = self.sparse_twin(index) {
            let (kept, dropped) = (index.min(twin), index.max(twin));
            let other = self.segments.swap_remove(dropped);
            let merged = &mut self.segments[kept];
            merged.start = merged.start.min(other.start);
            merged.depth -= 1;
            merged.generation = merged.generation.max(other.generation);
            self.point_to(kept);
            if dropped < self.segments.len() {
                self.point_to(dropped);
            }
            self.rebuild(kept, SEGMENT_CAPACITY, other.items);
            index = kept;
        }
    }

    fn sparse_twin(&self, index: usize) -> Option<usize> {
        let segment = &self.segments[index];
        let twin = self.segment_at(segment.start ^ (1 << 31) >> segment.depth.checked_sub(1)?);
        let other = &self.segments[twin];
        let fits = segment.items.len() + other.items.len() <= SEGMENT_CAPACITY / 2;
        (other.depth == segment.depth && fits).then_some(twin)
    }

    fn point_to(&mut self, index: usize) {
        let first = self.directory_index(self.segments[index].start);
        let count = self.directory.len() >> self.segments[index].depth;
        self.directory[first..first + count].fill(index as u32);
    }

    /// Gives a segment new buckets, and sends its items and `extra` where the directory says.
    fn rebuild(&mut self, index: usize, capacity: usize, extra: HashTable<T>) {
        let segment = &mut self.segments[index];
        let capacity = if segment.depth == 0 { capacity } else { capacity.max(SEGMENT_CAPACITY) };
        segment.generation = segment.generation.wrapping_add(1);
        let old = std::mem::replace(&mut segment.items, HashTable::with_capacity(capacity));
        for item in old.into_iter().chain(extra) {
            let hash = self.hasher.hash(item.key());
            let segment = self.segment_at(hash.position());
            place(&mut self.segments[segment].items, hash, item);
        }
    }
}

/// Puts an item in a table that has room for it, and gives its bucket.
fn place<T>(items: &mut HashTable<T>, hash: KeyHash, item: T) -> usize {
    items.insert_unique(hash.within_segment(), item, |_| unreachable!()).bucket_index()
}
