//! HyperLogLog: counting distinct elements in a string of at most 12 kB.

use super::{Args, Context, Family, command};
use crate::keyspace::{Keyspace, Write};
use crate::resp::{Error, Result};
use crate::types::hyperloglog::{self, Corrupt, Sample, Union};

pub const FAMILY: Family = Family { group: "hyperloglog", commands: &[&[PFADD, PFCOUNT, PFMERGE]] };

impl From<Corrupt> for Error {
    fn from(_: Corrupt) -> Self {
        Error::Text("INVALIDOBJ Corrupted HLL object detected")
    }
}

fn checked(value: &[u8]) -> Result<&[u8]> {
    match hyperloglog::is_valid(value) {
        true => Ok(value),
        false => Err(Error::Text("WRONGTYPE Key is not a valid HyperLogLog string value.")),
    }
}

/// The value at `key`, to change it. That of a new key has no bytes until [`begin`] gives them.
fn write<'a>(db: &'a mut Keyspace, key: &'a [u8]) -> Result<Write<'a, Vec<u8>>> {
    let value = db.write_or_create::<Vec<u8>>(key)?;
    if !value.is_new() {
        checked(&value)?;
    }
    Ok(value)
}

/// Says whether the value is new.
fn begin(value: &mut Vec<u8>) -> bool {
    let is_new = value.is_empty();
    if is_new {
        value.extend_from_slice(hyperloglog::EMPTY);
    }
    is_new
}

fn union(db: &mut Keyspace, keys: Args) -> Result<Union> {
    let mut union = Union::default();
    for key in keys {
        if let Some(value) = db.read_string(key)? {
            union.include(checked(value)?)?;
        }
    }
    Ok(union)
}

command! {
    /// Adds elements to a HyperLogLog. Gives 1 if it is new or its estimate may have changed, else 0.
    PFADD = "pfadd" "key [element...]" -> "integer",
    pfadd, arity -2, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
fn pfadd(cx: &mut Context, args: Args) -> Result {
    let limit = cx.limits.hll_sparse_max_bytes;
    let (changed, damaged_at) = write(&mut cx.db, args[1])?.update("pfadd", |value| {
        let mut changed = begin(value);
        let damaged_at = (2..args.len()).find(|&at| {
            Sample::of(args[at]).add_to(value, limit).map(|rose| changed |= rose).is_err()
        });
        (changed, damaged_at)
    });
    if let Some(at) = damaged_at {
        // As in Redis, the elements before the damage stay. The log holds no command that fails.
        if changed {
            cx.db.log_instead(&args[..at]);
        }
        return Err(Corrupt.into());
    }
    cx.reply.flag(changed);
    Ok(())
}

command! {
    /// Estimates how many distinct elements were added to the HyperLogLogs, with a standard error of 0.81%.
    PFCOUNT = "pfcount" "key..." -> "integer",
    pfcount, arity -2, [READONLY], [range(1, -1, 1, RW | ACCESS)]
}
fn pfcount(cx: &mut Context, args: Args) -> Result {
    let count = match args {
        [_, key] => count_one(&mut cx.db, key)?,
        _ => union(&mut cx.db, &args[1..])?.count()?,
    };
    cx.reply.integer(count);
    Ok(())
}

/// A fresh estimate is kept in the value's header. GET shows it there, so it counts as a write.
fn count_one(db: &mut Keyspace, key: &[u8]) -> Result<i64> {
    let Some(value) = db.read_string(key)? else { return Ok(0) };
    if let Some(count) = hyperloglog::cached_count(checked(value)?) {
        return Ok(count);
    }
    let count = hyperloglog::count(value)?;
    write(db, key)?.update("", |value| hyperloglog::set_cached_count(value, count));
    Ok(count)
}

command! {
    /// Makes the first HyperLogLog the union of itself and the others.
    PFMERGE = "pfmerge" "destination:key [source:key...]" -> "ok",
    pfmerge, arity -2, [WRITE | DENYOOM], [at(1, RW | ACCESS | INSERT), range(2, -1, 1, RO | ACCESS)]
}
fn pfmerge(cx: &mut Context, args: Args) -> Result {
    let (union, limit) = (union(&mut cx.db, &args[1..])?, cx.limits.hll_sparse_max_bytes);
    write(&mut cx.db, args[1])?.update("pfadd", |value| {
        begin(value);
        union.store(value, limit);
    });
    cx.ok()
}
