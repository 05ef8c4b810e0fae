//! A map in the order of its IDs: sorted rows, cut into chunks.
//!
//! A seek is two binary searches, and an edit moves the rows of one chunk. Streams mostly add at the
//! end, which leaves chunks full. It does the work of a B-tree in a fraction of the code.

use super::Id;

const CHUNK: usize = 64;

#[derive(Clone)]
pub struct Ordered<V> {
    /// No chunk is empty.
    chunks: Vec<Vec<(Id, V)>>,
    len: usize,
}

impl<V> Default for Ordered<V> {
    fn default() -> Self {
        Self { chunks: Vec::new(), len: 0 }
    }
}

impl<V> Ordered<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn heap_size(&self) -> usize {
        let rows: usize = self.chunks.iter().map(Vec::capacity).sum();
        rows * size_of::<(Id, V)>() + self.chunks.capacity() * size_of::<Vec<V>>()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Id, V)> {
        self.chunks.iter().flatten()
    }

    pub fn get(&self, id: Id) -> Option<&V> {
        self.ceiling(id).filter(|row| row.0 == id).map(|row| &row.1)
    }

    /// The first row at or after `id`.
    pub fn ceiling(&self, id: Id) -> Option<&(Id, V)> {
        let (chunk, row) = self.position(id);
        self.chunks.get(chunk)?.get(row)
    }

    pub fn ceiling_mut(&mut self, id: Id) -> Option<&mut V> {
        let (chunk, row) = self.position(id);
        Some(&mut self.chunks.get_mut(chunk)?.get_mut(row)?.1)
    }

    /// The last row at or before `id`.
    pub fn floor(&self, id: Id) -> Option<&(Id, V)> {
        let (chunk, row) = self.position(id);
        let rows = self.chunks.get(chunk)?;
        match rows.get(row) {
            Some(found) if found.0 == id => Some(found),
            _ if row > 0 => rows.get(row - 1),
            _ => self.chunks[..chunk].last()?.last(),
        }
    }

    pub fn last_mut(&mut self) -> Option<&mut V> {
        Some(&mut self.chunks.last_mut()?.last_mut()?.1)
    }

    /// Adds a row whose ID is not in the map.
    pub fn insert(&mut self, id: Id, value: V) {
        let (mut chunk, mut row) = self.position(id);
        if self.chunks.is_empty() || row == CHUNK {
            (chunk, row) = (self.chunks.len(), 0);
            self.chunks.push(Vec::with_capacity(1));
        } else if self.chunks[chunk].len() == CHUNK {
            let upper = self.chunks[chunk].split_off(CHUNK / 2);
            self.chunks.insert(chunk + 1, upper);
            if row > CHUNK / 2 {
                (chunk, row) = (chunk + 1, row - CHUNK / 2);
            }
        }
        self.chunks[chunk].insert(row, (id, value));
        self.len += 1;
    }

    pub fn remove(&mut self, id: Id) -> Option<V> {
        let (chunk, row) = self.position(id);
        let rows = self.chunks.get_mut(chunk)?;
        rows.get(row).filter(|row| row.0 == id)?;
        let (_, value) = rows.remove(row);
        if rows.is_empty() {
            self.chunks.remove(chunk);
        } else if rows.len() < rows.capacity() / 8 {
            rows.shrink_to_fit();
        }
        self.len -= 1;
        Some(value)
    }

    /// Where `id` is or belongs. Only in the last chunk can that be past the last row.
    fn position(&self, id: Id) -> (usize, usize) {
        let Some((_, earlier)) = self.chunks.split_last() else { return (0, 0) };
        let chunk = earlier.partition_point(|rows| rows.last().is_some_and(|row| row.0 < id));
        (chunk, self.chunks[chunk].partition_point(|row| row.0 < id))
    }
}
