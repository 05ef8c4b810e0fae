//! A large sorted set: a hash table finds a member by name, and a tree keeps the order.
//!
//! The table owns the members and the tree holds a handle to each. This file alone keeps the two
//! in step: a member leaves the tree before the table drops it.

use std::ops::Range;

use super::cut::Cut;
use super::member::Member;
use super::tree::{Entry, Tree};
use super::{Rescore, is_change};
use crate::types::Table;

#[derive(Default)]
pub struct Large {
    members: Table<Member>,
    order: Tree,
}

impl Large {
    pub fn members(&self) -> &Table<Member> {
        &self.members
    }

    pub fn heap_size(&self) -> usize {
        size_of::<Self>()
            + self.members.heap_size()
            + self.members.iter().map(Member::heap_size).sum::<usize>()
            + self.order.heap_size()
    }

    pub fn rank(&self, cut: &Cut) -> usize {
        self.order.rank(cut)
    }

    /// A member's rank and score.
    pub fn locate(&self, name: &[u8]) -> Option<(usize, f64)> {
        let entry = entry(self.members.get(name)?);
        Some((self.order.rank_of(entry), entry.score))
    }

    pub fn range(&self, ranks: Range<usize>) -> Entries<'_> {
        Entries { order: &self.order, ranks, leaf: &[] }
    }

    pub fn update(&mut self, name: &[u8], rescore: Rescore) {
        let member = self.members.get_mut(name);
        let old = member.as_deref().map(Member::score);
        let Some(score) = rescore(old).filter(|&new| is_change(old, new)) else {
            return;
        };
        let Some(member) = member else {
            return self.insert(name, score);
        };
        self.order.rescore(entry(member), score);
        member.set_score(score);
    }

    /// Adds a member that the set does not hold.
    fn insert(&mut self, name: &[u8], score: f64) {
        let member = Member::new(name, score);
        let entry = entry(&member);
        self.members.insert_new(member);
        self.order.insert(entry);
    }

    pub fn remove(&mut self, name: &[u8]) -> bool {
        self.members.remove(name).map(|member| self.order.remove(entry(&member))).is_some()
    }

    pub fn remove_ranks(&mut self, ranks: Range<usize>) {
        self.order.remove_ranks(ranks, &mut |entry| {
            if let Some(slot) = self.members.find(entry.name()) {
                self.members.remove_at(slot);
            }
        });
    }

    #[cfg(test)]
    pub fn checked_height(&self) -> usize {
        self.order.check()
    }
}

impl From<Table<Member>> for Large {
    fn from(members: Table<Member>) -> Self {
        let mut order = Tree::default();
        members.iter().for_each(|member| order.insert(entry(member)));
        Self { members, order }
    }
}

/// The names must be distinct.
impl<'a> FromIterator<(&'a [u8], f64)> for Large {
    fn from_iter<I: IntoIterator<Item = (&'a [u8], f64)>>(members: I) -> Self {
        let mut large = Self::default();
        members.into_iter().for_each(|(name, score)| large.insert(name, score));
        large
    }
}

fn entry(member: &Member) -> Entry {
    // SAFETY: the entry goes only to the tree that stands beside the member's table, and every
    // method here takes it out of that tree no later than it drops the member.
    Entry { score: member.score(), member: unsafe { member.handle() } }
}

/// Walks a run of ranks from one of its ends. It descends from the root for each leaf, which
/// costs little over so many entries, and spares the leaves links to their neighbours.
#[derive(Clone)]
pub struct Entries<'a> {
    order: &'a Tree,
    /// Those that are left, `leaf` aside.
    ranks: Range<usize>,
    leaf: &'a [Entry],
}

impl<'a> Entries<'a> {
    /// `from_back` must be the same in every call.
    #[inline]
    pub fn take(&mut self, from_back: bool) -> Option<(&'a [u8], f64)> {
        if self.leaf.is_empty() && !self.ranks.is_empty() {
            self.enter_leaf(from_back);
        }
        let entry =
            if from_back { self.leaf.split_off_last() } else { self.leaf.split_off_first() }?;
        Some((entry.name(), entry.score))
    }

    fn enter_leaf(&mut self, from_back: bool) {
        if from_back {
            let (leaf, last) = self.order.leaf_at(self.ranks.end - 1);
            self.leaf = &leaf[(last + 1).saturating_sub(self.ranks.len())..=last];
            self.ranks.end -= self.leaf.len();
        } else {
            let (leaf, first) = self.order.leaf_at(self.ranks.start);
            self.leaf = &leaf[first..leaf.len().min(first + self.ranks.len())];
            self.ranks.start += self.leaf.len();
        }
    }
}
