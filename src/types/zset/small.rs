//! A small sorted set: in one buffer and in order, each name followed by its score's eight bytes.

use std::cmp::Ordering;
use std::ops::Range;

use super::cut::Cut;
use crate::types::{Offset, Packed, PackedIter};

#[derive(Clone, Default)]
pub struct Small(Packed);

impl Small {
    pub fn len(&self) -> usize {
        self.0.len() / 2
    }

    pub fn heap_size(&self) -> usize {
        self.0.heap_size()
    }

    /// Where a member is, and its score.
    pub fn find(&self, name: &[u8]) -> Option<(Offset, f64)> {
        let at = self.0.find(name, 2)?;
        Some((at, decode(self.0.read(self.0.read(at).1).0)))
    }

    /// A member's rank and score.
    pub fn locate(&self, name: &[u8]) -> Option<(usize, f64)> {
        let (at, score) = self.find(name)?;
        Some((self.0.between(0..at).count() / 2, score))
    }

    pub fn rank(&self, cut: &Cut) -> usize {
        self.seek(cut).0
    }

    pub fn range(&self, ranks: Range<usize>) -> Pairs<'_> {
        Pairs(self.0.between(self.0.offset_of(2 * ranks.start)..self.0.offset_of(2 * ranks.end)))
    }

    /// Adds a member that the set does not hold.
    pub fn insert(&mut self, name: &[u8], score: f64) {
        let cut = Cut::before(score, name);
        let last = Pairs(self.0.iter()).next_back();
        let goes_last = last.is_none_or(|(name, score)| cut.follows(score, || name));
        let at = if goes_last { self.0.end() } else { self.seek(&cut).1 };
        self.0.insert(at, name);
        self.0.insert(self.0.read(at).1, &encode(score));
    }

    /// Gives a new score to the member at `at`, in place if its neighbours allow.
    pub fn rescore(&mut self, at: Offset, name: &[u8], score: f64) {
        let score_at = self.0.read(at).1;
        let before = Pairs(self.0.between(0..at)).next_back();
        let after = Pairs(self.0.between(self.0.read(score_at).1..self.0.end())).next();
        let lies = |side, other: Option<(&[u8], f64)>| {
            other.is_none_or(|(_, other)| other.partial_cmp(&score) == Some(side))
        };
        if lies(Ordering::Less, before) && lies(Ordering::Greater, after) {
            self.0.replace(score_at, &encode(score));
        } else {
            self.remove(at);
            self.insert(name, score);
        }
    }

    pub fn remove(&mut self, at: Offset) {
        self.0.remove(at, 2);
    }

    pub fn remove_ranks(&mut self, ranks: Range<usize>) {
        self.0.remove(self.0.offset_of(2 * ranks.start), 2 * ranks.len());
    }

    /// The rank and the offset of the first member after a cut.
    fn seek(&self, cut: &Cut) -> (usize, Offset) {
        let (mut rank, mut at) = (0, 0);
        while at < self.0.end() {
            let (name, score_at) = self.0.read(at);
            let (score, next) = self.0.read(score_at);
            if !cut.follows(decode(score), || name) {
                break;
            }
            (rank, at) = (rank + 1, next);
        }
        (rank, at)
    }
}

/// Adding zero turns −0 into 0, as Redis's listpack does by storing it as an integer.
fn encode(score: f64) -> [u8; 8] {
    (score + 0.0).to_le_bytes()
}

fn decode(score: &[u8]) -> f64 {
    score.first_chunk().map_or(0.0, |bytes| f64::from_le_bytes(*bytes))
}

#[derive(Clone)]
pub struct Pairs<'a>(PackedIter<'a>);

impl<'a> Iterator for Pairs<'a> {
    type Item = (&'a [u8], f64);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, decode(self.0.next()?)))
    }
}

impl DoubleEndedIterator for Pairs<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let score = decode(self.0.next_back()?);
        Some((self.0.next_back()?, score))
    }
}
