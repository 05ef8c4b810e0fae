//! A small sorted set: one packed string for each member, in order. The string is the member's
//! name followed by the eight bytes of its score.

use std::ops::Range;

use super::cut::Cut;
use crate::types::{Offset, Packed, PackedIter};

const SCORE_SIZE: usize = size_of::<f64>();

#[derive(Clone, Default)]
pub struct Small(Packed);

#[derive(Clone, Copy)]
pub struct Found {
    pub at: Offset,
    pub rank: usize,
    pub score: f64,
}

impl Small {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn heap_size(&self) -> usize {
        self.0.heap_size()
    }

    pub fn find(&self, wanted: &[u8]) -> Option<Found> {
        // Names tend to share a prefix, so the last byte rules most of them out.
        let (rank, at) = self.seek(|name, _| {
            name.last() == wanted.last() && name.len() == wanted.len() && name == wanted
        });
        (rank < self.len()).then(|| Found { at, rank, score: decode(self.0.read(at).0).1 })
    }

    pub fn rank(&self, cut: &Cut) -> usize {
        self.seek_cut(cut).0
    }

    /// Strings for [`decode`].
    pub fn range(&self, ranks: Range<usize>) -> PackedIter<'_> {
        self.0.between(self.0.offset_of(ranks.start)..self.0.offset_of(ranks.end))
    }

    /// Adds a member that the set does not hold.
    pub fn insert(&mut self, name: &[u8], score: f64) {
        let cut = Cut::before(score, name);
        let last = self.0.iter().next_back().map(decode);
        let goes_last = last.is_none_or(|(name, score)| cut.follows(score, || name));
        let at = if goes_last { self.0.end() } else { self.seek_cut(&cut).1 };
        let item = self.0.insert_blank(at, name.len() + SCORE_SIZE);
        item[..name.len()].copy_from_slice(name);
        write_score(item, score);
    }

    /// Gives a new score to the member at `at`, in place if its neighbours allow.
    pub fn rescore(&mut self, at: Offset, name: &[u8], score: f64) {
        let before = self.0.between(0..at).next_back();
        let after = self.0.between(self.0.read(at).1..self.0.end()).next();
        if before.is_none_or(|item| decode(item).1 < score)
            && after.is_none_or(|item| decode(item).1 > score)
        {
            write_score(self.0.read_mut(at), score);
        } else {
            self.remove(at);
            self.insert(name, score);
        }
    }

    pub fn remove(&mut self, at: Offset) {
        self.0.remove(at, 1);
    }

    pub fn remove_ranks(&mut self, ranks: Range<usize>) {
        self.0.remove(self.0.offset_of(ranks.start), ranks.len());
    }

    fn seek_cut(&self, cut: &Cut) -> (usize, Offset) {
        self.seek(|name, score| !cut.follows(score, || name))
    }

    /// The rank and offset of the first member that passes a test, or of the end.
    #[inline(always)]
    fn seek(&self, test: impl Fn(&[u8], f64) -> bool) -> (usize, Offset) {
        let (mut rank, mut at) = (0, 0);
        while at < self.0.end() {
            let (item, next) = self.0.read(at);
            let (name, score) = decode(item);
            if test(name, score) {
                break;
            }
            (rank, at) = (rank + 1, next);
        }
        (rank, at)
    }
}

#[inline(always)]
pub fn decode(item: &[u8]) -> (&[u8], f64) {
    item.split_last_chunk().map_or((item, 0.0), |(name, score)| (name, f64::from_le_bytes(*score)))
}

/// Adding zero turns −0 into 0, as Redis's listpack does by storing it as an integer.
fn write_score(item: &mut [u8], score: f64) {
    let start = item.len() - SCORE_SIZE;
    item[start..].copy_from_slice(&(score + 0.0).to_le_bytes());
}
