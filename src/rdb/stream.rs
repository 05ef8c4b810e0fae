//! Streams. Each of their five type numbers adds to the one before; the number in front of a part
//! is the first that has it.
//!
//! ```text
//! stream    n([base: raw ID, as a string] [node: listpack]) [length] [last: ID]
//!           19:([first: ID] [max deleted: ID] [entries added]) n(group) 26:idempotence
//! node      live deleted n(name) 0 entry...
//! entry     flags (ms - base.ms) (seq - base.seq) <value... | n(name value)> [count of those elements]
//! group     [name] [last: ID] 19:[entries read] n([raw ID] [time] [deliveries])
//!           n([consumer] [seen: time] 21:[active: time] n([raw ID])) 27:n([raw ID with no owner])
//! idempotence  [duration] [max size] n([producer] n([message] [ID])) [added] [duplicates]
//! ```
//!
//! `n(…)` is a count and that many. An ID is two lengths; a raw one is 16 big-endian bytes.
//!
//! Deleted entries are kept, since they decide where a node ends. Pending entries are written in
//! the order of delivery, which their times alone would lose. So a log replays exactly on top of it.

use super::listpack::{self, Builder};
use super::{Fault, Reader, Result, Writer, kind};
use crate::resp::parse_i64;
use crate::types::stream::{Group, Id, Idempotence, Log, Node};
use crate::types::{Keyed, Limits, Packed, Stream};
use std::borrow::Cow;
use std::ops::RangeInclusive;

const DELETED: i64 = 1;
const SHARED: i64 = 2;
const UNKNOWN_COUNT: u64 = u64::MAX;

const BAD_NODE: Fault = Fault::Corrupt("a stream has a malformed node");
const BAD_COUNTERS: Fault = Fault::Corrupt("a stream's counters do not fit its entries");
const BAD_NAMES: Fault = Fault::Corrupt("a stream has names that repeat or are out of order");
const BAD_PENDING: Fault = Fault::Corrupt("a stream's lists of pending entries disagree");

pub fn encode(out: &mut Writer, stream: &Stream) {
    let (log, seen) = (&stream.log, &stream.idempotence);
    out.length(log.nodes().len() as u64);
    for (base, node) in log.nodes().iter() {
        out.length(16);
        put_raw_id(out, *base);
        out.string(&pack(node));
    }
    out.length(log.len() as u64);
    for id in [log.last_id, log.first_id(), log.max_deleted] {
        put_id(out, id);
    }
    out.length(log.added);
    out.length(stream.groups.len() as u64);
    stream.groups.iter().for_each(|group| put_group(out, group));

    for number in [seen.duration, seen.max_size, seen.producers().len()] {
        out.length(number as u64);
    }
    for producer in seen.producers() {
        out.string(producer.key());
        out.length(producer.records().len() as u64);
        for record in producer.records() {
            out.string(&record.message);
            put_id(out, record.id);
        }
    }
    out.length(seen.added);
    out.length(seen.duplicates);
}

fn pack(node: &Node) -> Vec<u8> {
    let (mut pack, base) = (Builder::default(), node.base());
    for count in [node.live(), node.slots() - node.live(), node.names().len()] {
        pack.integer(count as i64);
    }
    node.names().for_each(|name| pack.string(name));
    pack.integer(0);
    for entry in (0..node.slots()).map(|slot| node.entry(slot)) {
        let pairs = entry.fields.len() as i64 / 2;
        pack.integer(i64::from(entry.deleted) * DELETED + i64::from(entry.shared) * SHARED);
        pack.integer(entry.id.ms.wrapping_sub(base.ms) as i64);
        pack.integer(entry.id.seq.wrapping_sub(base.seq) as i64);
        if !entry.shared {
            pack.integer(pairs);
        }
        for (index, string) in entry.fields.enumerate() {
            if !entry.shared || index % 2 == 1 {
                pack.string(string);
            }
        }
        pack.integer(if entry.shared { pairs + 3 } else { 2 * pairs + 4 });
    }
    pack.finish()
}

fn put_group(out: &mut Writer, group: &Group) {
    out.string(group.key());
    put_id(out, group.last_id);
    out.length(group.entries_read.unwrap_or(UNKNOWN_COUNT));
    out.length(group.pending().len() as u64);
    for (id, delivery) in group.by_time() {
        put_raw_id(out, id);
        out.time(delivery.time);
        out.length(delivery.count);
    }
    out.length(group.consumers.len() as u64);
    for consumer in group.consumers.iter() {
        out.string(consumer.key());
        out.time(consumer.seen);
        out.time(consumer.active);
        out.length(consumer.pending().len() as u64);
        for &(id, ()) in consumer.pending().iter() {
            put_raw_id(out, id);
        }
    }
    out.length(group.released() as u64);
    for (id, _) in group.by_time().take(group.released()) {
        put_raw_id(out, id);
    }
}

fn put_id(out: &mut Writer, id: Id) {
    out.length(id.ms);
    out.length(id.seq);
}

fn put_raw_id(out: &mut Writer, id: Id) {
    out.bytes(&u128::from(id).to_be_bytes());
}

pub fn decode(reader: &mut Reader, kind: u8, limits: &Limits) -> Result<Box<Stream>> {
    let mut stream = Stream::new(limits);
    read_log(reader, kind, &mut stream.log)?;
    for _ in 0..reader.length()? {
        let name = next_name(reader, stream.groups.last().map(Keyed::key))?;
        let group = stream.add_group(&name).ok_or(BAD_NAMES)?;
        read_group(reader, kind, &stream.log, &mut stream.groups[group])?;
    }
    if kind >= kind::STREAM_IDEMPOTENT {
        read_idempotence(reader, &mut stream.idempotence)?;
    }
    Ok(stream)
}

fn read_log(reader: &mut Reader, kind: u8, log: &mut Log) -> Result {
    for _ in 0..reader.length()? {
        let base = u128::from_be_bytes((*reader.string()?).try_into().map_err(|_| BAD_NODE)?);
        let elements = listpack::unpack(&reader.string()?, reader.budget)?;
        reader.reserve(elements.heap_size() as u64)?;
        if !unpack(base.into(), &elements).is_some_and(|node| log.push_node(node)) {
            return Err(BAD_NODE);
        }
    }
    let len = reader.length()?;
    (log.last_id, log.added) = (id(reader)?, len);
    if kind >= kind::STREAM_COUNTED {
        // The first ID is always worked out from the entries.
        id(reader)?;
        (log.max_deleted, log.added) = (id(reader)?, count(reader)?);
    }
    let fits = len == log.len() as u64
        && len <= log.added
        && log.last().is_none_or(|last| last.id <= log.last_id);
    if fits { Ok(()) } else { Err(BAD_COUNTERS) }
}

struct Elements<'a> {
    packed: &'a Packed,
    at: usize,
    /// What `strings` read last.
    strings: Vec<&'a [u8]>,
}

impl Elements<'_> {
    fn strings(&mut self, count: i64) -> Option<()> {
        self.strings.clear();
        for _ in 0..u64::try_from(count).ok()? {
            let (string, next) =
                (self.at < self.packed.end()).then(|| self.packed.read(self.at))?;
            self.strings.push(string);
            self.at = next;
        }
        Some(())
    }

    fn integer(&mut self) -> Option<i64> {
        self.strings(1)?;
        parse_i64(self.strings[0])
    }
}

fn unpack(base: Id, packed: &Packed) -> Option<Node> {
    let mut elements = Elements { packed, at: 0, strings: Vec::new() };
    let (live, _deleted, names) = (elements.integer()?, elements.integer()?, elements.integer()?);
    elements.strings(names)?;
    let mut node = Node::new(base, &elements.strings, 1);
    elements.integer().filter(|&end| end == 0)?;
    while elements.at < packed.end() {
        let flags = elements.integer()?;
        let ms = base.ms.wrapping_add_signed(elements.integer()?);
        let id = Id { ms, seq: base.seq.wrapping_add_signed(elements.integer()?) };
        let shared = flags & SHARED != 0;
        let strings = if shared { names } else { elements.integer()?.checked_mul(2)? };
        elements.strings(strings).filter(|()| node.make_way_for(id))?;
        node.push(id, shared, &elements.strings, 1);
        if flags & DELETED != 0 {
            node.delete(node.slots() - 1);
        }
        elements.integer().filter(|&count| count == strings + 4 - i64::from(shared))?;
    }
    (live == node.live() as i64).then_some(node)
}

fn read_group(reader: &mut Reader, kind: u8, log: &Log, group: &mut Group) -> Result {
    group.last_id = id(reader)?;
    group.entries_read = match kind {
        kind::STREAM => log.added_until(group.last_id, log.first_id()),
        _ => Some(reader.length()?).filter(|&read| read <= i64::MAX as u64),
    };
    let pending = reader.length()?;
    for _ in 0..pending {
        group.assign(raw_id(reader)?, None, reader.signed(8)?, count(reader)?);
    }
    for _ in 0..reader.length()? {
        let name = next_name(reader, group.consumers.last().map(Keyed::key))?;
        let seen = reader.signed(8)?;
        let consumer = group.join(&name, seen);
        group.consumers[consumer].active =
            if kind >= kind::STREAM_ACTIVE { reader.signed(8)? } else { seen };
        for _ in 0..reader.length()? {
            group.adopt(raw_id(reader)?, consumer).ok_or(BAD_PENDING)?;
        }
    }
    let released = if kind >= kind::STREAM_RELEASED { reader.length()? } else { 0 };
    for _ in 0..released {
        let id = raw_id(reader)?;
        let delivery = group.pending().get(id).filter(|delivery| delivery.owner().is_none());
        group.assign(id, None, 0, delivery.ok_or(BAD_PENDING)?.count);
    }
    let agree = (pending, released) == (group.pending().len() as u64, group.released() as u64);
    if agree { Ok(()) } else { Err(BAD_PENDING) }
}

fn read_idempotence(reader: &mut Reader, seen: &mut Idempotence) -> Result {
    seen.duration = setting(reader, 1..=Idempotence::MOST_SECONDS)?;
    seen.max_size = setting(reader, 1..=Idempotence::MOST_RECORDS)?;
    for _ in 0..reader.length()? {
        let producer = next_name(reader, seen.producers().last().map(Keyed::key))?;
        for _ in 0..setting(reader, 0..=seen.max_size as i64)? {
            // As of time zero, so that nothing lapses before the log is replayed.
            seen.record(&producer, &reader.string()?, id(reader)?, 0);
        }
    }
    (seen.added, seen.duplicates) = (count(reader)?, count(reader)?);
    Ok(())
}

fn setting(reader: &mut Reader, range: RangeInclusive<i64>) -> Result<usize> {
    let number = Some(reader.length()? as i64).filter(|number| range.contains(number));
    let fault = Fault::Corrupt("a stream's records of producers are out of range");
    number.map(|number| number as usize).ok_or(fault)
}

/// Names come in order. Holding a file to that keeps each insertion from moving the others.
fn next_name<'a>(reader: &mut Reader<'a>, last: Option<&[u8]>) -> Result<Cow<'a, [u8]>> {
    let name = reader.string()?;
    if last.is_some_and(|last| *last >= *name) { Err(BAD_NAMES) } else { Ok(name) }
}

/// A counter, which here stops at the greatest integer that a reply can hold.
fn count(reader: &mut Reader) -> Result<u64> {
    Ok(reader.length()?.min(i64::MAX as u64))
}

fn id(reader: &mut Reader) -> Result<Id> {
    Ok(Id { ms: reader.length()?, seq: reader.length()? })
}

fn raw_id(reader: &mut Reader) -> Result<Id> {
    reader.reserve(0)?;
    Ok(u128::from_be_bytes(reader.array()?).into())
}
