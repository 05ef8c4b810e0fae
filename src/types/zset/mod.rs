//! Sorted sets: unique names, ordered by score and then by name.
//!
//! A set starts [`Small`] and turns [`Large`] for good once it outgrows the limits. Both answer
//! in ranks: a range of scores or of names is first turned into a range of ranks by
//! [`SortedSet::between`], so counting, paging and removal need no walk to find their place.
//! No score is ever NaN.

mod cut;
mod large;
mod member;
mod small;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

use super::{Keyed, Limits, PackedIter, Rng, Table};
pub use cut::Cut;
use large::{Entries, Large};
use member::Member;
use small::Small;

/// Given a member's score, or `None` if it is absent: the score to store, or `None` to do nothing.
type Rescore<'a> = &'a mut dyn FnMut(Option<f64>) -> Option<f64>;

#[derive(Default)]
pub struct SortedSet(Encoding);

enum Encoding {
    Small(Small),
    Large(Box<Large>),
}

impl Default for Encoding {
    fn default() -> Self {
        Self::Small(Small::default())
    }
}

impl Clone for SortedSet {
    fn clone(&self) -> Self {
        match &self.0 {
            Encoding::Small(small) => Self(Encoding::Small(small.clone())),
            Encoding::Large(_) => self.to_large(),
        }
    }
}

impl SortedSet {
    pub fn len(&self) -> usize {
        match &self.0 {
            Encoding::Small(small) => small.len(),
            Encoding::Large(large) => large.members().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.0, Encoding::Small(_))
    }

    pub fn encoding(&self) -> &'static str {
        if self.is_packed() { "listpack" } else { "skiplist" }
    }

    pub fn heap_size(&self) -> usize {
        match &self.0 {
            Encoding::Small(small) => small.heap_size(),
            Encoding::Large(large) => large.heap_size(),
        }
    }

    pub fn score(&self, name: &[u8]) -> Option<f64> {
        match &self.0 {
            Encoding::Small(small) => small.find(name).map(|found| found.score),
            Encoding::Large(large) => large.members().get(name).map(Member::score),
        }
    }

    /// A member's rank, from the lowest, and its score.
    pub fn rank(&self, name: &[u8]) -> Option<(usize, f64)> {
        match &self.0 {
            Encoding::Small(small) => small.find(name).map(|found| (found.rank, found.score)),
            Encoding::Large(large) => large.locate(name),
        }
    }

    /// The ranks of the members between two cuts.
    pub fn between(&self, from: &Cut, to: &Cut) -> Range<usize> {
        let rank = |cut| match &self.0 {
            Encoding::Small(small) => small.rank(cut),
            Encoding::Large(large) => large.rank(cut),
        };
        let start = rank(from);
        start..rank(to).max(start)
    }

    /// Every name and score, from the lowest.
    pub fn iter(&self) -> Members<'_> {
        self.range(0..self.len(), false)
    }

    /// The names and scores at these ranks, which must lie within the set.
    pub fn range(&self, ranks: Range<usize>, reverse: bool) -> Members<'_> {
        let walk = match &self.0 {
            Encoding::Small(small) => Walk::Small(small.range(ranks)),
            Encoding::Large(large) => Walk::Large(large.range(ranks)),
        };
        Members { walk, reverse }
    }

    pub fn random(&self, rng: &mut Rng) -> Option<(&[u8], f64)> {
        match &self.0 {
            Encoding::Small(small) if small.len() == 0 => None,
            Encoding::Small(small) => self.range(rng.below(small.len())..small.len(), false).next(),
            Encoding::Large(large) => {
                large.members().random(rng).map(|member| (member.key(), member.score()))
            }
        }
    }

    /// One step of ZSCAN. A packed set is visited whole.
    pub fn scan<'a>(
        &'a self,
        cursor: u64,
        count: usize,
        visit: &mut dyn FnMut(&'a [u8], f64),
    ) -> u64 {
        if let Encoding::Large(large) = &self.0 {
            return large
                .members()
                .scan(cursor, count, &mut |member| visit(member.key(), member.score()));
        }
        self.iter().for_each(|(name, score)| visit(name, score));
        0
    }

    /// Sets a member's score, and says whether the member is new.
    pub fn insert(&mut self, name: &[u8], score: f64, limits: &Limits) -> bool {
        let before = self.len();
        self.update(name, limits, &mut |_| Some(score));
        self.len() > before
    }

    /// Adds a member or changes its score, as `rescore` decides, with one lookup.
    pub fn update(&mut self, name: &[u8], limits: &Limits, rescore: Rescore) {
        let small = match &mut self.0 {
            Encoding::Small(small) => small,
            Encoding::Large(large) => return large.update(name, rescore),
        };
        let found = small.find(name);
        let old = found.map(|found| found.score);
        let Some(score) = rescore(old).filter(|&new| is_change(old, new)) else {
            return;
        };
        match found {
            Some(found) => small.rescore(found.at, name, score),
            None if fits_packed(small.len() + 1, name, limits) => small.insert(name, score),
            None => {
                self.unpack();
                self.insert(name, score, limits);
            }
        }
    }

    pub fn remove(&mut self, name: &[u8]) -> bool {
        match &mut self.0 {
            Encoding::Small(small) => {
                small.find(name).map(|found| small.remove(found.at)).is_some()
            }
            Encoding::Large(large) => large.remove(name),
        }
    }

    /// Removes the members at these ranks, which must lie within the set.
    pub fn remove_ranks(&mut self, ranks: Range<usize>) {
        match &mut self.0 {
            Encoding::Small(small) => small.remove_ranks(ranks),
            Encoding::Large(large) => large.remove_ranks(ranks),
        }
    }

    /// Leaves the packed encoding at once if `count` members would not fit in it.
    pub fn expect(&mut self, count: usize, limits: &Limits) {
        if count > limits.zset_max_listpack_entries {
            self.unpack();
        }
    }

    /// Returns to the packed encoding, if the members fit in it.
    pub fn pack(&mut self, limits: &Limits) {
        let len = self.len();
        if !self.is_packed() && self.iter().all(|(name, _)| fits_packed(len, name, limits)) {
            let mut small = Small::default();
            self.iter().for_each(|(name, score)| small.insert(name, score));
            self.0 = Encoding::Small(small);
        }
    }

    #[cold]
    fn unpack(&mut self) {
        if self.is_packed() {
            *self = self.to_large();
        }
    }

    fn to_large(&self) -> Self {
        Self(Encoding::Large(Box::new(self.iter().collect())))
    }
}

fn fits_packed(len: usize, name: &[u8], limits: &Limits) -> bool {
    len <= limits.zset_max_listpack_entries && name.len() <= limits.zset_max_listpack_value
}

fn is_change(old: Option<f64>, new: f64) -> bool {
    old != Some(new) && !new.is_nan()
}

/// Names and scores, in order.
#[derive(Clone)]
pub struct Members<'a> {
    walk: Walk<'a>,
    reverse: bool,
}

#[derive(Clone)]
enum Walk<'a> {
    Small(PackedIter<'a>),
    Large(Entries<'a>),
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a [u8], f64);

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.walk {
            Walk::Small(items) if self.reverse => items.next_back().map(small::decode),
            Walk::Small(items) => items.next().map(small::decode),
            Walk::Large(entries) => entries.take(self.reverse),
        }
    }
}

/// Gathers scores by name, and puts the members in order once, when their scores are final.
#[derive(Default)]
pub struct Tally(Table<Member>);

impl Tally {
    /// Adds a member with `score`, or gives one that is here the score that `again` makes of its own.
    pub fn add(&mut self, name: &[u8], score: f64, again: &dyn Fn(f64) -> f64) {
        let (member, is_new) = self.0.get_or_insert(name, || Member::new(name, score));
        if !is_new {
            member.set_score(again(member.score()));
        }
        assert!(!member.score().is_nan(), "the tree could not find this member again");
    }

    pub fn insert(&mut self, name: &[u8], score: f64) {
        self.add(name, score, &|_| score);
    }

    pub fn remove(&mut self, name: &[u8]) {
        self.0.remove(name);
    }

    /// The set is not packed, however small it is.
    pub fn into_set(self) -> SortedSet {
        SortedSet(Encoding::Large(Box::new(self.0.into())))
    }
}
