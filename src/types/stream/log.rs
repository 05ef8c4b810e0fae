//! The entries of a stream, and the counters from which a group's lag is worked out.

use super::{Entry, Id, Node, Ordered};
use crate::types::Limits;

#[derive(Clone, Default)]
pub struct Log {
    /// By base. Each has a live entry, and all its IDs are before the base of the next.
    nodes: Ordered<Node>,
    len: usize,
    /// No live entry is after it.
    pub last_id: Id,
    /// The greatest ID that was deleted by name. Trimming leaves it alone.
    pub max_deleted: Id,
    /// How many entries were ever added: at least the length, and at most `i64::MAX`.
    pub added: u64,
}

#[derive(Clone, Copy)]
pub enum Threshold {
    MaxLen(u64),
    MinId(Id),
}

#[derive(Clone, Copy)]
pub struct Trim {
    pub threshold: Threshold,
    /// Whether to spare a node of which only a part is due.
    pub approximate: bool,
    /// Trimming stops before a node that could take the count of removed entries past this.
    pub limit: u64,
}

impl Log {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn nodes(&self) -> &Ordered<Node> {
        &self.nodes
    }

    pub fn heap_size(&self) -> usize {
        self.nodes.heap_size() + self.nodes.iter().map(|(_, node)| node.heap_size()).sum::<usize>()
    }

    /// The live entries from `start` to `end`, both included.
    pub fn range(&self, start: Id, end: Id, reverse: bool) -> Range<'_> {
        let from = if reverse { end } else { start };
        let node = match self.nodes.floor(from) {
            None if !reverse => self.nodes.ceiling(from),
            node => node,
        };
        let node = node.map(|(_, node)| node);
        let slot = node.map_or(0, |node| match reverse {
            false => node.rank(start),
            true => end.next().map_or(node.slots(), |after| node.rank(after)).wrapping_sub(1),
        });
        Range { log: self, node, slot, start, end, reverse }
    }

    /// The live entries after `id`.
    pub fn after(&self, id: Id) -> Range<'_> {
        let (start, end) = id.next().map_or((Id::MAX, Id::MIN), |start| (start, Id::MAX));
        self.range(start, end, false)
    }

    pub fn get(&self, id: Id) -> Option<Entry<'_>> {
        self.range(id, id, false).next()
    }

    pub fn first(&self) -> Option<Entry<'_>> {
        self.range(Id::MIN, Id::MAX, false).next()
    }

    pub fn last(&self) -> Option<Entry<'_>> {
        self.range(Id::MIN, Id::MAX, true).next()
    }

    /// The ID of the first entry, or 0-0.
    pub fn first_id(&self) -> Id {
        self.first().map_or(Id::MIN, |entry| entry.id)
    }

    /// Adds an entry of names and values. `id` must be after `last_id`.
    pub fn append(&mut self, id: Id, fields: &[&[u8]], limits: &Limits) {
        match self.nodes.last_mut() {
            Some(tail) if tail.has_room(fields, limits) => {
                tail.make_way_for(id);
                tail.append(id, fields);
                self.len += 1;
            }
            _ => {
                let mut node = Node::new(id, fields, 2);
                node.append(id, fields);
                self.push_node(node);
            }
        }
        self.last_id = id;
        self.added = super::increment(self.added);
    }

    /// Adds a node at the end, and tells whether it follows every live entry, as it must.
    pub fn push_node(&mut self, node: Node) -> bool {
        if let Some(tail) = self.nodes.last_mut() {
            if !tail.make_way_for(node.base()) {
                return false;
            }
            tail.seal();
        }
        if node.live() > 0 {
            self.len += node.live();
            self.nodes.insert(node.base(), node);
        }
        true
    }

    pub fn delete(&mut self, id: Id) -> bool {
        let Some(&(base, _)) = self.nodes.floor(id) else { return false };
        let Some(node) = self.nodes.ceiling_mut(base) else { return false };
        let slot = node.rank(id);
        if slot == node.slots() || node.entry(slot).id != id || !node.delete(slot) {
            return false;
        }
        if node.live() == 0 {
            self.nodes.remove(base);
        }
        self.len -= 1;
        self.max_deleted = self.max_deleted.max(id);
        true
    }

    /// Removes the oldest entries, and counts them. With `release`, each entry that is due goes
    /// only if that allows it, and no node is spared for being due only in part.
    pub fn trim(&mut self, trim: Trim, mut release: Option<&mut dyn FnMut(Id) -> bool>) -> usize {
        let before = self.len;
        let mut from = Some(Id::MIN);
        while let Some(node) = from.and_then(|from| self.nodes.ceiling_mut(from)) {
            let base = node.base();
            let (due_slots, keep) = match trim.threshold {
                Threshold::MaxLen(keep) if self.len as u64 <= keep => break,
                Threshold::MaxLen(keep) => (node.slots(), keep as usize),
                Threshold::MinId(id) => (node.rank(id), 0),
            };
            let all_due = due_slots == node.slots() && self.len - node.live() >= keep;
            let by_node = release.is_none() && (all_due || trim.approximate);
            if (before - self.len + node.live()) as u64 > trim.limit || by_node && !all_due {
                break;
            }
            for slot in 0..if by_node { 0 } else { due_slots } {
                if self.len == keep {
                    break;
                }
                if node.is_live(slot) && release.as_mut().is_none_or(|f| f(node.entry(slot).id)) {
                    node.delete(slot);
                    self.len -= 1;
                }
            }
            if by_node || node.live() == 0 {
                self.len -= node.live();
                self.nodes.remove(base);
            }
            from = base.next().filter(|_| all_due);
        }
        before - self.len
    }

    /// How many entries were ever added up to `id`, if the counters can tell.
    pub fn added_until(&self, id: Id, first_id: Id) -> Option<u64> {
        if self.added == 0 || self.is_empty() && id <= self.last_id {
            return Some(self.added);
        }
        if id != Id::MIN && id < self.max_deleted || id > self.last_id {
            return None;
        }
        if id == self.last_id {
            return Some(self.added);
        }
        let unbroken = self.max_deleted == Id::MIN || self.max_deleted < first_id;
        (unbroken && id <= first_id)
            .then(|| self.added - self.len as u64 + u64::from(id == first_id))
    }

    /// Whether an entry at or after `id` may have been deleted.
    pub(super) fn has_gap_from(&self, id: Id) -> bool {
        !self.is_empty() && self.max_deleted != Id::MIN && id <= self.max_deleted
    }
}

pub struct Range<'a> {
    log: &'a Log,
    node: Option<&'a Node>,
    /// The next slot to look at. Any that the node lacks means that the node is done.
    slot: usize,
    start: Id,
    end: Id,
    reverse: bool,
}

impl<'a> Iterator for Range<'a> {
    type Item = Entry<'a>;

    fn next(&mut self) -> Option<Entry<'a>> {
        loop {
            let (node, slot) = (self.node?, self.slot);
            if slot >= node.slots() {
                self.node = None;
                let (_, next) = match self.reverse {
                    false => self.log.nodes.ceiling(node.base().next()?)?,
                    true => self.log.nodes.floor(node.base().previous()?)?,
                };
                self.node = Some(next);
                self.slot = if self.reverse { next.slots() - 1 } else { 0 };
                continue;
            }
            self.slot = if self.reverse { slot.wrapping_sub(1) } else { slot + 1 };
            if node.is_live(slot) {
                let entry = node.entry(slot);
                return (self.start..=self.end).contains(&entry.id).then_some(entry);
            }
        }
    }
}
