//! A value from any of its encodings. A collection's elements come either one by one from the file
//! or from a packed string; `Source` hides which, so each type is built in one place.

use super::listpack;
use super::ziplist::{unpack_intset, unpack_ziplist};
use super::{
    BLOOM_MODULE, Fault, MODULE_ALPHABET, MODULE_END, MODULE_STRING, Reader, Result,
    VALKEY_VERSION, kind,
};
use crate::keyspace::{Event, Place, Value};
use crate::resp::{parse_f64, parse_i64};
use crate::types::{Bloom, End, Hash, Limits, List, Packed, PackedIter, Set, SortedSet};
use std::borrow::Cow;

const DUPLICATE: Fault = Fault::Corrupt("a collection holds a member twice");

pub enum Decoded<'a> {
    String(Cow<'a, [u8]>),
    Other(Value),
}

impl Decoded<'_> {
    pub fn store(self, place: &mut Place, deadline: Option<i64>, event: Event) {
        match self {
            Self::String(string) => place.restore_string(&string, deadline, event),
            Self::Other(value) => place.set_value(value, deadline, event),
        }
    }
}

/// Reads a value whose type number is `kind`, in RDB of `version`.
pub fn decode<'a>(
    reader: &mut Reader<'a>,
    kind: u8,
    version: u16,
    limits: &Limits,
) -> Result<Decoded<'a>> {
    let is_known = kind < kind::VALKEY_TIMED_HASH
        || (kind == kind::VALKEY_TIMED_HASH) == (version >= VALKEY_VERSION);
    Ok(Decoded::Other(match kind {
        kind::STRING => return reader.string().map(Decoded::String),
        kind::LIST | kind::LIST_ZIPLIST | kind::LIST_ZIPLISTS | kind::LIST_LISTPACKS => {
            list(reader, kind, limits)?.into()
        }
        kind::SET | kind::SET_INTSET | kind::SET_LISTPACK => set(reader, kind, limits)?.into(),
        kind::SORTED_SET_TEXT
        | kind::SORTED_SET
        | kind::SORTED_SET_ZIPLIST
        | kind::SORTED_SET_LISTPACK => sorted_set(reader, kind, limits)?.into(),
        kind::HASH
        | kind::HASH_ZIPLIST
        | kind::HASH_LISTPACK
        | kind::VALKEY_TIMED_HASH
        | kind::TIMED_HASH
        | kind::TIMED_HASH_LISTPACK
            if is_known =>
        {
            hash(reader, kind, limits)?.into()
        }
        kind::STREAM
        | kind::STREAM_COUNTED
        | kind::STREAM_ACTIVE
        | kind::STREAM_IDEMPOTENT
        | kind::STREAM_RELEASED
            if is_known =>
        {
            super::stream::decode(reader, kind, limits)?.into()
        }
        kind::MODULE => module(reader)?,
        kind::ARRAY if is_known => return Err(Fault::Unsupported(b"array".to_vec())),
        _ => return Err(Fault::Corrupt("a value has an unknown type")),
    }))
}

struct Source<'a, 'r> {
    reader: &'r mut Reader<'a>,
    packed: Option<PackedIter<'r>>,
}

impl<'r> Source<'_, 'r> {
    fn next(&mut self) -> Result<Cow<'r, [u8]>> {
        let Some(packed) = &mut self.packed else { return self.reader.string() };
        self.reader.reserve(0)?;
        packed
            .next()
            .map(Cow::from)
            .ok_or(Fault::Corrupt("a packed collection ends within an element"))
    }
}

/// Calls `read` for each element of a collection, of which a packed one has `width` strings.
fn each(
    reader: &mut Reader,
    kind: u8,
    width: usize,
    read: &mut dyn FnMut(&mut Source) -> Result,
) -> Result {
    let unpack = match kind {
        kind::LIST_ZIPLIST | kind::SORTED_SET_ZIPLIST | kind::HASH_ZIPLIST => unpack_ziplist,
        kind::SET_INTSET => unpack_intset,
        kind::SET_LISTPACK
        | kind::SORTED_SET_LISTPACK
        | kind::HASH_LISTPACK
        | kind::TIMED_HASH_LISTPACK => listpack::unpack,
        _ => {
            return (0..reader.length()?)
                .try_for_each(|_| read(&mut Source { reader, packed: None }));
        }
    };
    let packed: Packed = unpack(&reader.string()?, reader.budget)?;
    let mut source = Source { reader, packed: Some(packed.iter()) };
    (0..packed.len().div_ceil(width)).try_for_each(|_| read(&mut source))
}

fn list(reader: &mut Reader, kind: u8, limits: &Limits) -> Result<List> {
    const PLAIN_NODE: u64 = 1;
    const PACKED_NODE: u64 = 2;
    let mut list = List::default();
    let mut push =
        |source: &mut Source| source.next().map(|item| list.push(End::Tail, &item, limits));
    match kind {
        kind::LIST_ZIPLISTS => {
            (0..reader.length()?).try_for_each(|_| each(reader, kind::LIST_ZIPLIST, 1, &mut push))
        }
        kind::LIST_LISTPACKS => (0..reader.length()?).try_for_each(|_| match reader.length()? {
            PLAIN_NODE => push(&mut Source { reader, packed: None }),
            PACKED_NODE => each(reader, kind::SET_LISTPACK, 1, &mut push),
            _ => Err(Fault::Corrupt("a list has a node of an unknown kind")),
        }),
        _ => each(reader, kind, 1, &mut push),
    }?;
    Ok(list)
}

fn set(reader: &mut Reader, kind: u8, limits: &Limits) -> Result<Set> {
    let mut set = Set::default();
    each(reader, kind, 1, &mut |source| {
        set.insert(&source.next()?, limits).then_some(()).ok_or(DUPLICATE)
    })?;
    Ok(set)
}

fn sorted_set(reader: &mut Reader, kind: u8, limits: &Limits) -> Result<SortedSet> {
    let mut set = SortedSet::default();
    each(reader, kind, 2, &mut |source| {
        let name = source.next()?;
        let score = match kind {
            kind::SORTED_SET => Some(f64::from_le_bytes(source.reader.array()?)),
            kind::SORTED_SET_TEXT => match source.reader.byte()? {
                254 => Some(f64::INFINITY),
                255 => Some(f64::NEG_INFINITY),
                len => parse_f64(source.reader.take(len.into())?),
            },
            _ => parse_f64(&source.next()?),
        };
        let score = score
            .filter(|score| !score.is_nan())
            .ok_or(Fault::Corrupt("a score is not a number"))?;
        set.insert(&name, score, limits).then_some(()).ok_or(DUPLICATE)
    })?;
    Ok(set)
}

fn hash(reader: &mut Reader, kind: u8, limits: &Limits) -> Result<Hash> {
    let mut hash = Hash::default();
    let earliest = if matches!(kind, kind::TIMED_HASH | kind::TIMED_HASH_LISTPACK) {
        reader.signed(8)?
    } else {
        0
    };
    each(reader, kind, if kind == kind::TIMED_HASH_LISTPACK { 3 } else { 2 }, &mut |source| {
        let after_earliest =
            if kind == kind::TIMED_HASH { source.reader.length()?.checked_sub(1) } else { None };
        let (field, value) = (source.next()?, source.next()?);
        let deadline = match kind {
            kind::TIMED_HASH_LISTPACK => {
                Some(parse_i64(&source.next()?).unwrap_or(-1)).filter(|&at| at != 0)
            }
            kind::VALKEY_TIMED_HASH => Some(source.reader.signed(8)?).filter(|&at| at != -1),
            _ => after_earliest.map(|later| earliest.saturating_add_unsigned(later)),
        };
        hash.insert(&field, &value, limits).then_some(()).ok_or(DUPLICATE)?;
        match deadline {
            None => {}
            Some(0..=Hash::MAX_DEADLINE) => hash.set_deadline(&field, deadline),
            Some(_) => return Err(Fault::Corrupt("a field's time of expiry is out of range")),
        }
        Ok(())
    })?;
    Ok(hash)
}

fn module(reader: &mut Reader) -> Result<Value> {
    let id = reader.length()?;
    if id != BLOOM_MODULE {
        return Err(unknown_module(id));
    }
    let (opening, bytes, closing) = (reader.length()?, reader.string()?, reader.length()?);
    let filter = Bloom::from_bytes(bytes.into_owned())
        .filter(|_| (opening, closing) == (MODULE_STRING, MODULE_END));
    filter.map(Value::from).ok_or(Fault::Corrupt("a Bloom filter is malformed"))
}

fn unknown_module(id: u64) -> Fault {
    Fault::Unsupported(
        (0..9).map(|index| MODULE_ALPHABET[(id >> (58 - 6 * index)) as usize % 64]).collect(),
    )
}

/// Passes over what a module stored about itself, apart from any key.
pub fn skip_module_data(reader: &mut Reader) -> Result {
    reader.length()?;
    loop {
        match reader.length()? {
            MODULE_END => return Ok(()),
            1 | 2 => reader.length().map(drop),
            3 => reader.take(4).map(drop),
            4 => reader.take(8).map(drop),
            MODULE_STRING => reader.string().map(drop),
            _ => Err(Fault::Corrupt("a module's data is malformed")),
        }?;
    }
}
