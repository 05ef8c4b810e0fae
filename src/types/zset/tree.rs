//! A counted B+tree: the order of a large sorted set.
//!
//! A leaf is a sorted run of entries, each a score and a pointer to its member. A branch holds its
//! children side by side, with a copy of the last entry of each, and every node knows how many
//! entries lie under it. So a search compares scores that sit together in memory, and reads a name
//! only to break a tie; a rank is the sum of the counts that the descent passed over.
//!
//! Nodes are vectors that grow in small steps, so a half-full node wastes no memory. That also
//! makes borrowing from a sibling needless: a node that runs low joins its neighbour when the two
//! fit in one, and goes when it is empty. The height stays logarithmic in the number of insertions
//! (Sen and Tarjan, "Deletion Without Rebalancing in Multiway Search Trees").

use std::mem;
use std::ops::Range;

use super::cut::Cut;
use super::member::Handle;

// Tests use narrow nodes, so that a few thousand members make a tall tree.
const LEAF_WIDTH: usize = if cfg!(test) { 8 } else { 64 };
const BRANCH_WIDTH: usize = if cfg!(test) { 8 } else { 32 };
const GROWTH_STEP: usize = 8;

/// Packed in wasm, where that makes it 12 bytes and not 16.
#[derive(Clone, Copy)]
#[cfg_attr(target_pointer_width = "32", repr(C, packed(4)))]
pub struct Entry {
    pub score: f64,
    pub member: Handle,
}

impl Entry {
    #[inline]
    pub fn name(&self) -> &[u8] {
        self.member.name()
    }

    #[inline]
    fn precedes(&self, cut: &Cut) -> bool {
        cut.follows(self.score, || self.name())
    }

    #[inline]
    fn cut(&self) -> Cut<'_> {
        Cut::before(self.score, self.name())
    }
}

#[derive(Default)]
pub struct Tree {
    /// A leaf's entries, or the last entry under each child of a branch.
    entries: Vec<Entry>,
    /// Empty in a leaf.
    children: Vec<Tree>,
    len: usize,
}

impl Tree {
    /// How many entries lie before the cut.
    pub fn rank(&self, cut: &Cut) -> usize {
        let (leaf, first_rank) = self.leaf_for(cut);
        first_rank + leaf.search(cut)
    }

    /// The rank of an entry that the tree holds.
    pub fn rank_of(&self, entry: Entry) -> usize {
        let (leaf, first_rank) = self.leaf_for(&entry.cut());
        first_rank + leaf.index_of(&entry)
    }

    /// The leaf that holds a rank, and the rank's place in it.
    pub fn leaf_at(&self, mut rank: usize) -> (&[Entry], usize) {
        let mut node = self;
        while !node.is_leaf() {
            node = &node.children[node.child_at(&mut rank)];
        }
        (&node.entries, rank)
    }

    /// Adds an entry that the tree does not hold.
    pub fn insert(&mut self, entry: Entry) {
        self.insert_below(entry, &entry.cut());
        if self.is_overfull() {
            let old_root = mem::take(self);
            self.len = old_root.len;
            self.adopt(0, old_root);
            self.split_child(0);
        }
    }

    /// Removes an entry that the tree holds.
    pub fn remove(&mut self, entry: Entry) {
        self.remove_below(&entry, None);
        self.lower_root();
    }

    /// Gives a new score to an entry that the tree holds.
    pub fn rescore(&mut self, entry: Entry, score: f64) {
        let moved = Entry { score, ..entry };
        if !self.remove_below(&entry, Some(&moved)) {
            self.lower_root();
            self.insert(moved);
        }
    }

    /// Removes a run of entries. None is read after `removed` has seen it.
    pub fn remove_ranks(&mut self, ranks: Range<usize>, removed: &mut dyn FnMut(&Entry)) {
        self.remove_run(ranks.start, ranks.len(), removed);
        self.lower_root();
    }

    pub fn heap_size(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
            + self.children.capacity() * size_of::<Tree>()
            + self.children.iter().map(Tree::heap_size).sum::<usize>()
    }

    fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    fn width(&self) -> usize {
        if self.is_leaf() { LEAF_WIDTH } else { BRANCH_WIDTH }
    }

    fn is_overfull(&self) -> bool {
        self.entries.len() >= self.width()
    }

    fn last(&self) -> Entry {
        self.entries[self.entries.len() - 1]
    }

    /// How many of this node's entries lie before the cut.
    fn search(&self, cut: &Cut) -> usize {
        let index = self.count_below(cut.score);
        match self.entries[index..].split_first() {
            Some((tied, rest)) if tied.precedes(cut) => {
                index + 1 + rest.partition_point(|entry| entry.precedes(cut))
            }
            _ => index,
        }
    }

    /// Where this leaf holds an entry. Among equal scores, pointers compare faster than names.
    fn index_of(&self, entry: &Entry) -> usize {
        let mut index = self.count_below(entry.score);
        while { self.entries[index].member } != { entry.member } {
            index += 1;
        }
        index
    }

    /// By score alone, a binary search has no branch to mispredict.
    fn count_below(&self, score: f64) -> usize {
        self.entries.partition_point(|entry| entry.score < score)
    }

    /// The leaf in which a cut falls, and the rank of that leaf's first entry.
    fn leaf_for(&self, cut: &Cut) -> (&Tree, usize) {
        let (mut node, mut rank) = (self, 0);
        while !node.is_leaf() {
            let index = node.search(cut).min(node.children.len() - 1);
            rank += total_len(&node.children[..index]);
            node = &node.children[index];
        }
        (node, rank)
    }

    /// Finds the child that holds a rank, and makes the rank relative to it.
    fn child_at(&self, rank: &mut usize) -> usize {
        let mut index = 0;
        while *rank >= self.children[index].len {
            *rank -= self.children[index].len;
            index += 1;
        }
        index
    }

    fn insert_below(&mut self, entry: Entry, cut: &Cut) {
        self.len += 1;
        let mut index = self.search(cut);
        if self.is_leaf() {
            return insert_tightly(&mut self.entries, index, entry);
        }
        if index == self.entries.len() {
            index -= 1;
            self.entries[index] = entry;
        }
        self.children[index].insert_below(entry, cut);
        if self.children[index].is_overfull() {
            self.split_child(index);
        }
    }

    #[cold]
    fn split_child(&mut self, index: usize) {
        let left = &mut self.children[index];
        let half = left.entries.len() / 2;
        let entries = left.entries.split_off(half);
        let children = left.children.split_off(half.min(left.children.len()));
        let len = if children.is_empty() { entries.len() } else { total_len(&children) };
        left.len -= len;
        left.entries.shrink_to_fit();
        left.children.shrink_to_fit();
        self.entries[index] = left.last();
        self.adopt(index + 1, Tree { entries, children, len });
    }

    fn adopt(&mut self, index: usize, child: Tree) {
        insert_tightly(&mut self.entries, index, child.last());
        insert_tightly(&mut self.children, index, child);
    }

    /// Says whether `successor` took the entry's place, as it does if it belongs in the same leaf.
    /// That spares most small changes of score a second descent.
    fn remove_below(&mut self, entry: &Entry, successor: Option<&Entry>) -> bool {
        let replaced = if self.is_leaf() {
            self.remove_here(entry, successor)
        } else {
            let index = self.search(&entry.cut());
            let replaced = self.children[index].remove_below(entry, successor);
            self.settle_child(index);
            replaced
        };
        self.len -= usize::from(!replaced);
        replaced
    }

    fn remove_here(&mut self, entry: &Entry, successor: Option<&Entry>) -> bool {
        let from = self.index_of(entry);
        if let Some(successor) = successor
            && (self.entries[0].score..=self.last().score).contains(&{ successor.score })
            && let to = self.search(&successor.cut())
            && (1..self.entries.len()).contains(&to)
        {
            let to = to - usize::from(to > from);
            if to > from {
                self.entries.copy_within(from + 1..=to, from);
            } else if to < from {
                self.entries.copy_within(to..from, to + 1);
            }
            self.entries[to] = *successor;
            return true;
        }
        self.entries.remove(from);
        false
    }

    fn remove_run(&mut self, start: usize, mut count: usize, removed: &mut dyn FnMut(&Entry)) {
        self.len -= count;
        if self.is_leaf() {
            self.entries[start..start + count].iter().for_each(removed);
            self.entries.copy_within(start + count.., start);
            return self.entries.truncate(self.len);
        }
        while count > 0 {
            let mut offset = start;
            let index = self.child_at(&mut offset);
            let child = &mut self.children[index];
            let taken = count.min(child.len - offset);
            child.remove_run(offset, taken, removed);
            self.settle_child(index);
            count -= taken;
        }
    }

    /// Restores this branch after one of its children lost entries.
    fn settle_child(&mut self, index: usize) {
        let child = &self.children[index];
        if child.len == 0 {
            self.entries.remove(index);
            self.children.remove(index);
            return;
        }
        self.entries[index] = child.last();
        if child.entries.len() <= child.width() / 4 {
            self.join_children(index.saturating_sub(1));
        }
    }

    /// Joins a child and the next one, if that leaves room to insert without splitting again.
    #[cold]
    fn join_children(&mut self, index: usize) {
        let [left, right, ..] = &mut self.children[index..] else {
            return;
        };
        if left.entries.len() + right.entries.len() > left.width() * 3 / 4 {
            return;
        }
        left.len += right.len;
        append_tightly(&mut left.entries, &mut right.entries);
        append_tightly(&mut left.children, &mut right.children);
        self.entries.remove(index);
        self.children.remove(index + 1);
    }

    fn lower_root(&mut self) {
        while let [only] = &mut self.children[..] {
            *self = mem::take(only);
        }
    }

    /// Checks the counts, the copied entries and the widths, and gives the height.
    #[cfg(test)]
    pub fn check(&self) -> usize {
        assert!(!self.is_overfull());
        if self.is_leaf() {
            assert_eq!(self.len, self.entries.len());
            return 1;
        }
        assert_eq!(self.len, total_len(&self.children));
        assert_eq!(self.entries.len(), self.children.len());
        let heights: Vec<_> = self.children.iter().map(Tree::check).collect();
        assert!(heights.iter().all(|&height| height == heights[0]));
        for (copy, child) in self.entries.iter().zip(&self.children) {
            let last = child.last();
            assert_eq!({ copy.score }, { last.score });
            assert!(std::ptr::eq(copy.name(), last.name()));
        }
        heights[0] + 1
    }
}

fn total_len(nodes: &[Tree]) -> usize {
    nodes.iter().map(|node| node.len).sum()
}

fn insert_tightly<T>(items: &mut Vec<T>, index: usize, item: T) {
    if items.len() == items.capacity() {
        items.reserve_exact(GROWTH_STEP);
    }
    items.insert(index, item);
}

fn append_tightly<T>(items: &mut Vec<T>, more: &mut Vec<T>) {
    items.reserve_exact(more.len());
    items.append(more);
}
