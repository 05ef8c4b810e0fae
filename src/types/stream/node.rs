//! A run of neighbouring entries in one buffer.
//!
//! ```text
//! node    [name]... [entry]...
//! entry   [pairs << 2 | SHARED | DELETED] [ms - base.ms] [seq] [name, unless SHARED; value]...
//! ```
//!
//! Numbers are varints, and a string is its length and bytes. Entries tend to have the same fields,
//! so one whose names are the node's holds only its values. A deleted entry stays, marked, until
//! the whole node goes. The offset of each entry is kept aside, so a seek is a binary search.
//!
//! Trimming with `~` removes whole nodes, so users can see where nodes end. They end where Redis's
//! do: each node counts the bytes that it would take as one of Redis's listpacks.

use super::Id;
use crate::resp::frame::{Reader, put_bytes, put_varint};
use crate::types::Limits;
use crate::types::footprint::{of_integer, of_string};

const DELETED: u8 = 1;
const SHARED: u8 = 2;
/// The size at which Redis ends a node, whatever the settings say.
const MOST_BYTES: usize = 1 << 30;
/// A listpack's header and end mark, and the zero that follows the names.
const LISTPACK_FRAME: usize = 9;

#[derive(Clone)]
pub struct Node {
    /// No entry is before it.
    base: Id,
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    names: usize,
    live: usize,
    /// The size as a listpack, without the two counts at its head.
    weight: usize,
}

impl Node {
    /// A node for entries from `base` on, whose names are every `step`th of `strings`.
    pub fn new(base: Id, strings: &[&[u8]], step: usize) -> Self {
        let names = strings.len() / step;
        let weight = LISTPACK_FRAME + of_integer(names as i64);
        let mut node =
            Self { base, bytes: Vec::new(), offsets: Vec::new(), names, live: 0, weight };
        node.put_strings(strings, step);
        node
    }

    pub fn base(&self) -> Id {
        self.base
    }

    /// How many entries it holds, deleted ones included.
    pub fn slots(&self) -> usize {
        self.offsets.len()
    }

    pub fn live(&self) -> usize {
        self.live
    }

    pub fn heap_size(&self) -> usize {
        self.bytes.capacity() + self.offsets.capacity() * size_of::<u32>()
    }

    pub fn names(&self) -> Strings<'_> {
        Strings { next: Reader(&self.bytes), other: None, left: self.names }
    }

    pub fn entry(&self, slot: usize) -> Entry<'_> {
        let mut body = Reader(&self.bytes[self.offsets[slot] as usize..]);
        let mut number = || body.varint().unwrap_or(0);
        let head = number();
        let id = Id { ms: self.base.ms + number(), seq: number() };
        let (deleted, shared) = (head as u8 & DELETED != 0, head as u8 & SHARED != 0);
        let (next, other) = if shared { (Reader(&self.bytes), Some(body)) } else { (body, None) };
        Entry {
            id,
            deleted,
            shared,
            fields: Strings { next, other, left: (head >> 2) as usize * 2 },
        }
    }

    /// Adds an entry from `base` on, after all the others. A `shared` one gives only its values, as
    /// every `step`th of `strings`; any other gives names and values.
    pub fn push(&mut self, id: Id, shared: bool, strings: &[&[u8]], step: usize) {
        let pairs = if shared { self.names } else { strings.len() / 2 };
        self.offsets.push(self.bytes.len() as u32);
        let head = (pairs as u64) << 2 | u64::from(if shared { SHARED } else { 0 });
        for number in [head, id.ms - self.base.ms, id.seq] {
            put_varint(&mut self.bytes, number);
        }
        self.put_strings(strings, step);
        self.live += 1;

        let elements = if shared { pairs + 3 } else { 2 * pairs + 4 };
        self.weight += of_integer(0)
            + of_integer(id.ms.wrapping_sub(self.base.ms) as i64)
            + of_integer(id.seq.wrapping_sub(self.base.seq) as i64)
            + if shared { 0 } else { of_integer(pairs as i64) }
            + of_integer(elements as i64);
    }

    /// Marks the entry in `slot` as deleted, and tells whether it was live.
    pub fn delete(&mut self, slot: usize) -> bool {
        let was_live = self.is_live(slot);
        self.bytes[self.offsets[slot] as usize] |= DELETED;
        self.live -= usize::from(was_live);
        was_live
    }

    /// Drops the deleted entries at the end that are not before `id`, and tells whether `id` now
    /// follows every entry. XSETID can move a stream's last ID back behind deleted entries.
    pub fn make_way_for(&mut self, id: Id) -> bool {
        while let Some(last) = self.slots().checked_sub(1) {
            let entry = self.entry(last);
            if entry.id < id || !entry.deleted {
                return entry.id < id;
            }
            self.offsets.pop();
        }
        self.base <= id
    }

    pub(super) fn is_live(&self, slot: usize) -> bool {
        self.bytes[self.offsets[slot] as usize] & DELETED == 0
    }

    /// How many slots hold an ID before `id`.
    pub(super) fn rank(&self, id: Id) -> usize {
        let (mut low, mut high) = (0, self.slots());
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(middle).id < id {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    pub(super) fn has_room(&self, fields: &[&[u8]], limits: &Limits) -> bool {
        let counts = of_integer(self.live as i64) + of_integer((self.slots() - self.live) as i64);
        let size = fields.iter().fold(self.weight + counts, |sum, field| sum + field.len());
        // A limit of zero is no limit.
        size < MOST_BYTES
            && size <= limits.stream_node_max_bytes.wrapping_sub(1)
            && self.slots() <= limits.stream_node_max_entries.wrapping_sub(1)
    }

    pub(super) fn append(&mut self, id: Id, fields: &[&[u8]]) {
        let shared = self.names * 2 == fields.len()
            && self.names().zip(fields.chunks(2)).all(|(name, pair)| name == pair[0]);
        let skipped = usize::from(shared);
        self.push(id, shared, &fields[skipped..], 1 + skipped);
    }

    /// Gives back the room that was kept for more entries.
    pub(super) fn seal(&mut self) {
        self.bytes.shrink_to_fit();
        self.offsets.shrink_to_fit();
    }

    fn put_strings(&mut self, strings: &[&[u8]], step: usize) {
        for string in strings.iter().step_by(step) {
            put_bytes(&mut self.bytes, string);
            self.weight += of_string(string);
        }
    }
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub id: Id,
    pub deleted: bool,
    /// Whether its names are those of its node.
    pub shared: bool,
    /// Names and values in turn.
    pub fields: Strings<'a>,
}

#[derive(Clone)]
pub struct Strings<'a> {
    next: Reader<'a>,
    /// If present, takes turns with `next`.
    other: Option<Reader<'a>>,
    left: usize,
}

impl<'a> Iterator for Strings<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        self.left = self.left.checked_sub(1)?;
        let string = self.next.bytes();
        if let Some(other) = &mut self.other {
            std::mem::swap(&mut self.next, other);
        }
        string
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Strings<'_> {}
