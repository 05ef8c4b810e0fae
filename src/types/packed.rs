//! Byte strings in one buffer: the encoding of small collections, and of the nodes of long ones.
//!
//! Each string stands between two copies of its length, so the buffer can be walked both ways:
//!
//! ```text
//! under 255 bytes   [len: u8] [bytes] [len: u8]
//! longer            [0xFF] [len: u32] [bytes] [len: u32] [0xFF]
//! ```
//!
//! Unlike Redis's listpack it stores numbers as their text, so a reply is a plain copy.

use std::ops::Range;

/// Where a string begins in the buffer. An edit invalidates the offsets that follow it.
pub type Offset = usize;

const LONG: u8 = 0xFF;
const LONG_MARGIN: usize = 5;

#[derive(Clone, Default)]
pub struct Packed {
    buffer: Vec<u8>,
    len: usize,
}

impl Packed {
    pub const fn new() -> Self {
        Self { buffer: Vec::new(), len: 0 }
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self { buffer: Vec::with_capacity(bytes), len: 0 }
    }

    /// The bytes that a string of `len` bytes takes in the buffer.
    pub fn size_of(len: usize) -> usize {
        len + 2 * margin_for(len)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The offset after the last string, which is also the bytes in use.
    pub fn end(&self) -> Offset {
        self.buffer.len()
    }

    pub fn heap_size(&self) -> usize {
        self.buffer.capacity()
    }

    /// The string at `at`, and the offset of the next.
    #[inline(always)]
    pub fn read(&self, at: Offset) -> (&[u8], Offset) {
        let (contents, next) = self.span(at);
        (&self.buffer[contents], next)
    }

    /// The string that ends at `end`, and its offset.
    #[inline(always)]
    pub fn read_back(&self, end: Offset) -> (&[u8], Offset) {
        let (len, margin) = match self.buffer[end - 1] {
            LONG => (self.long_len(end - LONG_MARGIN), LONG_MARGIN),
            len => (usize::from(len), 1),
        };
        let start = end - margin - len;
        (&self.buffer[start..start + len], start - margin)
    }

    /// The offset of the string at `index`, or the end for `len()`. Walks from the nearer end.
    pub fn offset_of(&self, index: usize) -> Offset {
        if index <= self.len / 2 {
            (0..index).fold(0, |at, _| self.span(at).1)
        } else {
            (index..self.len).fold(self.end(), |end, _| self.read_back(end).1)
        }
    }

    /// The offset of the first string that equals `wanted`, among every `stride`th from the start.
    pub fn find(&self, wanted: &[u8], stride: usize) -> Option<Offset> {
        let mut at = 0;
        while at < self.end() {
            let (item, next) = self.read(at);
            // Members tend to share a prefix, so the last byte rules most of them out.
            if item.len() == wanted.len() && item.last() == wanted.last() && item == wanted {
                return Some(at);
            }
            at = (1..stride).fold(next, |at, _| self.span(at).1);
        }
        None
    }

    pub fn iter(&self) -> PackedIter<'_> {
        self.between(0..self.end())
    }

    pub fn between(&self, offsets: Range<Offset>) -> PackedIter<'_> {
        PackedIter { packed: self, offsets }
    }

    pub fn push(&mut self, item: &[u8]) {
        self.insert(self.end(), item);
    }

    pub fn insert(&mut self, at: Offset, item: &[u8]) {
        self.insert_blank(at, item.len()).copy_from_slice(item);
    }

    /// Inserts a string of `len` bytes, which the caller fills in.
    pub fn insert_blank(&mut self, at: Offset, len: usize) -> &mut [u8] {
        self.len += 1;
        self.make_room(at..at, len)
    }

    pub fn read_mut(&mut self, at: Offset) -> &mut [u8] {
        let contents = self.span(at).0;
        &mut self.buffer[contents]
    }

    pub fn replace(&mut self, at: Offset, item: &[u8]) {
        self.make_room(at..self.span(at).1, item.len()).copy_from_slice(item);
    }

    /// Removes `count` strings, the first of which is at `at`.
    pub fn remove(&mut self, at: Offset, count: usize) {
        let end = (0..count).fold(at, |at, _| self.span(at).1);
        self.resize_gap(at..end, 0);
        self.len -= count;
    }

    /// Moves the strings from `at` on into a new buffer.
    pub fn split_off(&mut self, at: Offset) -> Self {
        let len = self.between(at..self.end()).count();
        self.len -= len;
        let buffer = self.buffer.split_off(at);
        self.buffer.shrink_to_fit();
        Self { buffer, len }
    }

    pub fn append(&mut self, other: &Self) {
        self.buffer.reserve_exact(other.end());
        self.buffer.extend_from_slice(&other.buffer);
        self.len += other.len;
    }

    #[inline(always)]
    fn span(&self, at: Offset) -> (Range<usize>, Offset) {
        let (len, margin) = match self.buffer[at] {
            LONG => (self.long_len(at + 1), LONG_MARGIN),
            len => (usize::from(len), 1),
        };
        let start = at + margin;
        (start..start + len, start + len + margin)
    }

    #[cold]
    fn long_len(&self, at: usize) -> usize {
        self.buffer[at..].first_chunk().map_or(0, |len| u32::from_le_bytes(*len) as usize)
    }

    fn make_room(&mut self, old: Range<Offset>, len: usize) -> &mut [u8] {
        let (margin, size) = (margin_for(len), Self::size_of(len));
        let gap = self.resize_gap(old, size);
        let mark = len.min(usize::from(LONG)) as u8;
        (gap[0], gap[size - 1]) = (mark, mark);
        if mark == LONG {
            let len = (len as u32).to_le_bytes();
            gap[1..LONG_MARGIN].copy_from_slice(&len);
            gap[size - LONG_MARGIN..size - 1].copy_from_slice(&len);
        }
        &mut gap[margin..size - margin]
    }

    /// Makes the bytes `old` take `size` bytes. Spare room stays small, as there are many such buffers.
    fn resize_gap(&mut self, old: Range<usize>, size: usize) -> &mut [u8] {
        let before = self.buffer.len();
        let after = before - old.len() + size;
        if after > self.buffer.capacity() {
            self.buffer.reserve_exact(after - before + before / 8);
        }
        if after > before {
            self.buffer.resize(after, 0);
        }
        if after != before && old.end < before {
            self.buffer.copy_within(old.end..before, old.start + size);
        }
        self.buffer.truncate(after);
        if after < before && after + 32 < self.buffer.capacity() / 2 {
            self.buffer.shrink_to_fit();
        }
        &mut self.buffer[old.start..old.start + size]
    }
}

fn margin_for(len: usize) -> usize {
    if len < usize::from(LONG) { 1 } else { LONG_MARGIN }
}

#[derive(Clone)]
pub struct PackedIter<'a> {
    packed: &'a Packed,
    offsets: Range<Offset>,
}

impl<'a> Iterator for PackedIter<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.offsets.is_empty() {
            return None;
        }
        let (item, next) = self.packed.read(self.offsets.start);
        self.offsets.start = next;
        Some(item)
    }
}

impl DoubleEndedIterator for PackedIter<'_> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.offsets.is_empty() {
            return None;
        }
        let (item, start) = self.packed.read_back(self.offsets.end);
        self.offsets.end = start;
        Some(item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*, sample::Index};

    proptest! {
        #![proptest_config(crate::types::seeded(100))]
        #[test]
        fn behaves_as_a_vector(steps in vec((0..5u8, any::<Index>(), prop_oneof![0..4usize, 253..258usize], any::<u8>()), 0..60)) {
            let (mut packed, mut model) = (Packed::default(), Vec::<Vec<u8>>::new());
            for (step, index, len, byte) in steps {
                let (item, index) = (vec![byte; len], index.index(model.len() + 1));
                let at = packed.offset_of(index);
                match step {
                    0 if index < model.len() => {
                        packed.replace(at, &item);
                        model[index] = item.clone();
                    }
                    1 => {
                        let count = (len % 3).min(model.len() - index);
                        packed.remove(at, count);
                        model.drain(index..index + count);
                    }
                    2 => {
                        let tail = packed.split_off(at);
                        prop_assert_eq!((packed.len(), tail.len()), (index, model.len() - index));
                        packed.append(&tail);
                    }
                    _ => {
                        packed.insert(at, &item);
                        model.insert(index, item.clone());
                    }
                }
                prop_assert_eq!(packed.len(), model.len());
                prop_assert!(packed.iter().eq(&model) && packed.iter().rev().eq(model.iter().rev()));
                let position = model.iter().position(|other| *other == item);
                prop_assert_eq!(packed.find(&item, 1), position.map(|index| packed.offset_of(index)));
            }
        }
    }
}
