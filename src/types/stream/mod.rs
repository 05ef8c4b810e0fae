//! A stream: a log of entries in the order of their IDs, the consumer groups that read it, and a
//! record of what producers have lately added.

mod group;
mod id;
mod idempotence;
mod log;
mod named;
mod node;
mod ordered;
#[cfg(test)]
mod tests;

pub use group::{Consumer, Delivery, Group};
pub use id::Id;
pub use idempotence::Idempotence;
pub use log::{Log, Range, Threshold, Trim};
pub use named::Named;
pub use node::{Entry, Node};
pub use ordered::Ordered;

#[derive(Clone, Default)]
pub struct Stream {
    pub log: Log,
    pub groups: Named<Group>,
    pub idempotence: Idempotence,
}

/// What removing an entry does about the groups that still refer to it.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub enum References {
    /// It stays pending.
    Keep,
    /// It is pending no more.
    Delete,
    /// It is not removed until every group has read and acknowledged it.
    Acknowledged,
}

impl Stream {
    pub fn new(limits: &super::Limits) -> Box<Self> {
        Box::new(Self { idempotence: Idempotence::new(limits), ..Self::default() })
    }

    pub fn len(&self) -> usize {
        self.log.len()
    }

    pub fn is_empty(&self) -> bool {
        self.log.is_empty()
    }

    pub fn encoding(&self) -> &'static str {
        "stream"
    }

    pub fn heap_size(&self) -> usize {
        self.log.heap_size()
            + self.groups.heap_size(Group::heap_size)
            + self.idempotence.heap_size()
    }

    /// Adds a group that has read nothing, unless the name is taken, and gives its index.
    pub fn add_group(&mut self, name: &[u8]) -> Option<usize> {
        let at = self.groups.position(name).err()?;
        self.groups.0.insert(at, Group::new(name));
        Some(at)
    }

    pub fn remove_group(&mut self, name: &[u8]) -> bool {
        self.groups.position(name).map(|at| self.groups.0.remove(at)).is_ok()
    }

    /// Deals with the references to `id`, and tells whether the entry may go.
    pub fn release(&mut self, id: Id, references: References) -> bool {
        release(&mut self.groups, id, references)
    }

    /// Removes the oldest entries, and counts them.
    pub fn trim(&mut self, trim: Trim, references: References) -> usize {
        let mut release = |id| release(&mut self.groups, id, references);
        self.log.trim(trim, if references == References::Keep { None } else { Some(&mut release) })
    }
}

/// Adds one to a counter that must stay within an integer reply.
pub fn increment(count: u64) -> u64 {
    count + u64::from(count < i64::MAX as u64)
}

/// Whether some group has yet to read or to acknowledge `id`.
fn is_needed(groups: &[Group], id: Id) -> bool {
    groups.iter().any(|group| group.last_id < id || group.pending().get(id).is_some())
}

fn release(groups: &mut [Group], id: Id, references: References) -> bool {
    if references == References::Delete {
        for group in &mut *groups {
            group.acknowledge(id);
        }
    }
    references != References::Acknowledged || !is_needed(groups, id)
}
