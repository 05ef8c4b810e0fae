//! A list: a deque of packed nodes of about 1 kB.
//!
//! Work at either end touches one node. Each node knows the position of its first element, on a
//! scale that wraps and has no fixed origin, so a push at the head renumbers nothing and an index
//! is found by binary search. An edit in the middle moves the bytes of one node, and renumbers the
//! nodes on its shorter side.
//!
//! The layout is the same at every size; `encoding.rs` works out the name that Redis would give it.

mod encoding;
#[cfg(test)]
mod tests;

use super::{Limits, Offset, Packed};
use encoding::Encoding;
use std::collections::VecDeque;
use std::ops::Range;

/// Only a node with a single element is larger.
const NODE_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Head,
    Tail,
}

#[derive(Clone, Default)]
pub struct List {
    /// None is empty.
    nodes: VecDeque<Node>,
    len: usize,
    encoding: Encoding,
}

#[derive(Clone)]
struct Node {
    position: usize,
    items: Packed,
}

impl List {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn heap_size(&self) -> usize {
        let items: usize = self.nodes.iter().map(|node| node.items.heap_size()).sum();
        items + self.nodes.capacity() * size_of::<Node>()
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.range(index..index.saturating_add(1)).next()
    }

    pub fn iter(&self) -> ListIter<'_> {
        self.iter_from(End::Head)
    }

    /// Every element, beginning with the one at `end`.
    #[inline]
    pub fn iter_from(&self, end: End) -> ListIter<'_> {
        let (node, at) = match (end, self.nodes.back()) {
            (End::Tail, Some(last)) => (self.nodes.len() - 1, last.items.end()),
            _ => (0, 0),
        };
        self.walk(node, at, self.len, end)
    }

    /// The elements whose indices are in `range`.
    pub fn range(&self, range: Range<usize>) -> ListIter<'_> {
        let left = range.end.min(self.len).saturating_sub(range.start);
        let (node, at) = if left == 0 { (0, 0) } else { self.locate(range.start) };
        self.walk(node, at, left, End::Head)
    }

    fn walk(&self, node: usize, at: Offset, left: usize, from: End) -> ListIter<'_> {
        const NONE: &Packed = &Packed::new();
        let items = self.nodes.get(node).map_or(NONE, |node| &node.items);
        ListIter { nodes: &self.nodes, node, items, at, left, from }
    }

    pub fn push(&mut self, end: End, item: &[u8], limits: &Limits) {
        self.extend(end, &[item], limits);
    }

    /// Pushes each item in turn.
    pub fn extend(&mut self, end: End, items: &[&[u8]], limits: &Limits) {
        self.encoding.before_adding(self.len, items, limits);
        for item in items {
            let node = self.node_with_room(end, item.len());
            match end {
                End::Tail => node.items.push(item),
                End::Head => {
                    node.items.insert(0, item);
                    node.position = node.position.wrapping_sub(1);
                }
            }
            self.encoding.add(item);
        }
        self.len += items.len();
    }

    /// Removes up to `count` elements from an end, and shows each to `visit` as it goes.
    pub fn pop(&mut self, end: End, count: usize, limits: &Limits, visit: &mut dyn FnMut(&[u8])) {
        let mut left = count.min(self.len);
        self.len -= left;
        while left > 0 {
            let index = if end == End::Head { 0 } else { self.nodes.len() - 1 };
            let Node { position, items } = &mut self.nodes[index];
            let taken = left.min(items.len());
            let mut at = if end == End::Head { 0 } else { items.end() };
            for _ in 0..taken {
                let item = step(items, &mut at, end);
                self.encoding.remove(item);
                visit(item);
            }
            if taken == items.len() {
                self.nodes.remove(index);
            } else if end == End::Head {
                items.remove(0, taken);
                *position = position.wrapping_add(taken);
            } else {
                items.remove(at, taken);
            }
            left -= taken;
        }
        self.after_removal(limits);
    }

    /// Puts `item` at `index`, which is at most `len()`.
    pub fn insert(&mut self, index: usize, item: &[u8], limits: &Limits) {
        if index == self.len {
            return self.push(End::Tail, item, limits);
        }
        self.encoding.before_adding(self.len, &[item], limits);
        self.encoding.add(item);
        let (node, at) = self.locate(index);
        self.nodes[node].items.insert(at, item);
        self.len += 1;
        self.renumber(node..node + 1);
        self.split_if_large(node);
    }

    /// Replaces the element at `index`, which is below `len()`.
    pub fn set(&mut self, index: usize, item: &[u8], limits: &Limits) {
        self.encoding.before_adding(self.len, &[item], limits);
        let (node, at) = self.locate(index);
        let items = &mut self.nodes[node].items;
        self.encoding.remove(items.read(at).0);
        self.encoding.add(item);
        items.replace(at, item);
        self.split_if_large(node);
        self.after_removal(limits);
    }

    /// Removes the elements that equal `unwanted` among those in `range`, which is within the list and not empty.
    pub fn remove_equal(&mut self, range: Range<usize>, unwanted: &[u8], limits: &Limits) {
        let (first, mut at) = self.locate(range.start);
        let (mut node, mut left) = (first, range.len());
        while left > 0 {
            let items = &mut self.nodes[node].items;
            if at == items.end() {
                (node, at) = (node + 1, 0);
                continue;
            }
            let (item, next) = items.read(at);
            if item == unwanted {
                items.remove(at, 1);
                self.encoding.remove(unwanted);
                self.len -= 1;
            } else {
                at = next;
            }
            left -= 1;
        }
        self.merge_small(first.saturating_sub(1)..self.nodes.len().min(node + 2));
        self.after_removal(limits);
    }

    /// The node that holds the element at `index`, and its offset there.
    fn locate(&self, index: usize) -> (usize, Offset) {
        let origin = self.nodes[0].position;
        let first_index = |node: &Node| node.position.wrapping_sub(origin);
        let found = self.nodes.partition_point(|node| first_index(node) <= index) - 1;
        let node = &self.nodes[found];
        (found, node.items.offset_of(index - first_index(node)))
    }

    #[inline]
    fn node_with_room(&mut self, end: End, bytes: usize) -> &mut Node {
        let outermost = |count: usize| if end == End::Head { 0 } else { count.wrapping_sub(1) };
        let node = self.nodes.get(outermost(self.nodes.len()));
        if node.is_none_or(|node| node.items.end() + Packed::size_of(bytes) > NODE_BYTES) {
            self.add_node(end, bytes);
        }
        let index = outermost(self.nodes.len());
        &mut self.nodes[index]
    }

    #[cold]
    fn add_node(&mut self, end: End, bytes: usize) {
        let origin = self.nodes.front().map_or(0, |node| node.position);
        let (index, position) = match end {
            End::Head => (0, origin),
            End::Tail => (self.nodes.len(), self.nodes.back().map_or(0, Node::next_position)),
        };
        // Most lists never need a second node. One that does will probably fill it.
        let will_fill = !self.nodes.is_empty() && bytes <= NODE_BYTES / 8;
        self.nodes.reserve_exact(usize::from(self.nodes.is_empty()));
        let items = Packed::with_capacity(if will_fill { NODE_BYTES } else { 0 });
        self.nodes.insert(index, Node { position, items });
    }

    /// Each call halves the node's elements, so it recurses ten deep at most.
    fn split_if_large(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        if node.items.end() > NODE_BYTES && node.items.len() > 1 {
            let items = node.items.split_off(node.items.offset_of(node.items.len() / 2));
            let position = node.next_position();
            self.nodes.insert(index + 1, Node { position, items });
            self.split_if_large(index + 1);
            self.split_if_large(index);
        }
    }

    /// Joins neighbours that fit in one node, and drops empty nodes.
    fn merge_small(&mut self, nodes: Range<usize>) {
        let mut kept = nodes.start;
        for index in nodes.clone() {
            let items = std::mem::take(&mut self.nodes[index].items);
            if kept > nodes.start && self.nodes[kept - 1].items.end() + items.end() <= NODE_BYTES {
                self.nodes[kept - 1].items.append(&items);
            } else if !items.is_empty() {
                self.nodes[kept].items = items;
                kept += 1;
            }
        }
        self.nodes.drain(kept..nodes.end);
        self.renumber(nodes.start..kept);
    }

    /// Mends the positions after the nodes in `changed` gained or lost elements.
    fn renumber(&mut self, changed: Range<usize>) {
        let count = self.nodes.len();
        if changed.start > count - changed.end {
            for index in changed.start..count {
                self.nodes[index].position = self.nodes[index - 1].next_position();
            }
        } else {
            let mut position = self.nodes.get(changed.end).map_or(0, |node| node.position);
            for index in (0..changed.end).rev() {
                position = position.wrapping_sub(self.nodes[index].items.len());
                self.nodes[index].position = position;
            }
        }
    }

    fn after_removal(&mut self, limits: &Limits) {
        self.encoding.after_removing(self.len, limits);
        if self.nodes.len() < self.nodes.capacity() / 8 {
            self.nodes.shrink_to(self.nodes.len() * 2);
        }
    }
}

impl Node {
    fn next_position(&self) -> usize {
        self.position.wrapping_add(self.items.len())
    }
}

/// Reads the element beside `at`, and moves `at` past it, away from the end `from`.
#[inline(always)]
fn step<'a>(items: &'a Packed, at: &mut Offset, from: End) -> &'a [u8] {
    let item;
    (item, *at) = if from == End::Head { items.read(*at) } else { items.read_back(*at) };
    item
}

/// Walks in either direction, so that a command needs one loop for both.
#[derive(Clone)]
pub struct ListIter<'a> {
    nodes: &'a VecDeque<Node>,
    node: usize,
    /// That node's elements.
    items: &'a Packed,
    at: Offset,
    left: usize,
    from: End,
}

impl ListIter<'_> {
    #[cold]
    fn enter_next_node(&mut self) {
        self.node = if self.from == End::Head { self.node + 1 } else { self.node - 1 };
        self.items = &self.nodes[self.node].items;
        self.at = if self.from == End::Head { 0 } else { self.items.end() };
    }
}

impl<'a> Iterator for ListIter<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        self.left = self.left.checked_sub(1)?;
        if self.at == if self.from == End::Head { self.items.end() } else { 0 } {
            self.enter_next_node();
        }
        Some(step(self.items, &mut self.at, self.from))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for ListIter<'_> {}
