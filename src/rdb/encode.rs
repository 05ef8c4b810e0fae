//! A value in the plainest of its encodings.

use super::{BLOOM_MODULE, MODULE_END, MODULE_STRING, Writer, kind};
use crate::keyspace::{Entry, Value};
use crate::types::Hash;

/// Writes the type's number, then the key if one is given, then the value.
pub fn encode(out: &mut Writer, key: Option<&[u8]>, entry: &Entry) {
    let mut begin = |kind| {
        out.byte(kind);
        key.into_iter().for_each(|key| out.string(key));
    };
    match entry.value() {
        None | Some(Value::String(_)) => {
            begin(kind::STRING);
            out.string(entry.string().unwrap_or_default());
        }
        Some(Value::List(list)) => {
            begin(kind::LIST);
            out.length(list.len() as u64);
            list.iter().for_each(|item| out.string(item));
        }
        Some(Value::Set(set)) => {
            begin(kind::SET);
            out.length(set.len() as u64);
            set.for_each(&mut |member| out.string(member));
        }
        Some(Value::SortedSet(set)) => {
            begin(kind::SORTED_SET);
            out.length(set.len() as u64);
            for (name, score) in set.iter() {
                out.string(name);
                out.bytes(&score.to_le_bytes());
            }
        }
        Some(Value::Hash(hash)) => {
            begin(if hash.next_deadline().is_some() { kind::TIMED_HASH } else { kind::HASH });
            encode_hash(out, hash);
        }
        Some(Value::Stream(stream)) => {
            begin(kind::STREAM_RELEASED);
            super::stream::encode(out, stream);
        }
        Some(Value::Bloom(filter)) => {
            begin(kind::MODULE);
            out.length(BLOOM_MODULE);
            out.length(MODULE_STRING);
            out.string(filter.as_bytes());
            out.length(MODULE_END);
        }
    }
}

/// With deadlines, the earliest comes first, and each field's is counted from it, plus one; 0 is none.
fn encode_hash(out: &mut Writer, hash: &Hash) {
    let earliest = hash.next_deadline();
    earliest.into_iter().for_each(|earliest| out.time(earliest));
    out.length(hash.len() as u64);
    hash.for_each_timed(&mut |field, value, deadline| {
        if let Some(earliest) = earliest {
            out.length(deadline.map_or(0, |at| at.abs_diff(earliest) + 1));
        }
        out.string(field);
        out.string(value);
    });
}
