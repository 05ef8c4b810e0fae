//! Intersections, unions and differences. A missing key is an empty set.

use crate::commands::args::{Options, integer_in, limit, numkeys};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::Keyspace;
use crate::resp::{Error, Reply, Result};
use crate::types::{Limits, Set, sort_by};

pub const COMMANDS: &[Command] =
    &[SINTER, SUNION, SDIFF, SINTERSTORE, SUNIONSTORE, SDIFFSTORE, SINTERCARD];

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Intersection,
    Union,
    Difference,
}

use Operation::{Difference, Intersection, Union};

command! {
    /// Reads the members that all the sets have.
    SINTER = "sinter" "key..." -> "[string]",
    |cx, args| read(cx, args, Intersection), arity -2, [READONLY], [range(1, -1, 1, RO | ACCESS)]
}
command! {
    /// Reads the members that any of the sets has.
    SUNION = "sunion" "key..." -> "[string]",
    |cx, args| read(cx, args, Union), arity -2, [READONLY], [range(1, -1, 1, RO | ACCESS)]
}
command! {
    /// Reads the members of the first set that none of the others has.
    SDIFF = "sdiff" "key..." -> "[string]",
    |cx, args| read(cx, args, Difference), arity -2, [READONLY], [range(1, -1, 1, RO | ACCESS)]
}
fn read(cx: &mut Context, args: Args, operation: Operation) -> Result {
    let sets = operands(&mut cx.db, &args[1..], operation)?;
    if is_built(&sets, operation) {
        // Only integers have an order to keep, and a table is quicker to fill than a listpack.
        let empty =
            if sets.iter().all(|set| set.is_intset()) { Set::default() } else { Set::hashed() };
        super::reply_members(&mut cx.reply, &build(empty, &sets, operation, &cx.limits));
    } else {
        let pending = cx.reply.begin();
        let len = sift(&sets, operation, usize::MAX, &mut |member| cx.reply.bulk(member));
        cx.reply.finish(pending, Reply::set, len);
    }
    Ok(())
}

command! {
    /// Stores what SINTER gives in place of whatever `destination` holds, and gives its size.
    SINTERSTORE = "sinterstore" "destination:key key..." -> "integer",
    |cx, args| store(cx, args, Intersection, "sinterstore"),
    arity -3, [WRITE | DENYOOM], [at(1, OW | UPDATE), range(2, -1, 1, RO | ACCESS)]
}
command! {
    /// Stores what SUNION gives in place of whatever `destination` holds, and gives its size.
    SUNIONSTORE = "sunionstore" "destination:key key..." -> "integer",
    |cx, args| store(cx, args, Union, "sunionstore"),
    arity -3, [WRITE | DENYOOM], [at(1, OW | UPDATE), range(2, -1, 1, RO | ACCESS)]
}
command! {
    /// Stores what SDIFF gives in place of whatever `destination` holds, and gives its size.
    SDIFFSTORE = "sdiffstore" "destination:key key..." -> "integer",
    |cx, args| store(cx, args, Difference, "sdiffstore"),
    arity -3, [WRITE | DENYOOM], [at(1, OW | UPDATE), range(2, -1, 1, RO | ACCESS)]
}
fn store(cx: &mut Context, args: Args, operation: Operation, event: &'static str) -> Result {
    if operation == Union {
        let sources = args[2..].iter().filter_map(|key| cx.db.peek(key)?.get().ok());
        cx.db.reserve(sources.map(Set::heap_size).max().unwrap_or(0) as u64)?;
    }
    let sets = operands(&mut cx.db, &args[2..], operation)?;
    // An intersection keeps the order of its smallest set, unless it turns out to hold only integers.
    let mut result = if operation == Intersection { Set::packed() } else { Set::default() };
    if is_built(&sets, operation) {
        result = build(result, &sets, operation, &cx.limits);
    } else {
        sift(&sets, operation, usize::MAX, &mut |member| _ = result.insert(member, &cx.limits));
    }
    if operation == Intersection {
        result.prefer_intset(&cx.limits);
    }
    cx.db.check_room()?;
    cx.reply.count(result.len());
    cx.db.store(args[1], result, event);
    Ok(())
}

command! {
    /// Counts the members that all the sets have. With a LIMIT other than 0, it stops at that many.
    SINTERCARD = "sintercard" "numkeys:int key... [LIMIT limit:int]" -> "integer",
    sintercard, arity -3, [READONLY], [counted(1, 1, RO | ACCESS)]
}
fn sintercard(cx: &mut Context, args: Args) -> Result {
    let (keys, rest) = args[2..]
        .split_at_checked(numkeys(args[1])?)
        .ok_or(Error::Text("ERR Number of keys can't be greater than number of args"))?;
    let (mut options, mut most) = (Options(rest), usize::MAX);
    while let Some(arg) = options.value("LIMIT") {
        most = limit(integer_in(arg, 0, i64::MAX, "ERR LIMIT can't be negative")?);
    }
    options.finish()?;
    cx.reply.count(sift(
        &operands(&mut cx.db, keys, Intersection)?,
        Intersection,
        most,
        &mut |_| {},
    ));
    Ok(())
}

/// The sets that exist, or none if a missing one makes the result empty. An intersection's smallest comes first.
fn operands<'a>(db: &'a mut Keyspace, keys: Args, operation: Operation) -> Result<Vec<&'a Set>> {
    let (mut sets, mut is_empty) = (Vec::<&Set>::with_capacity(keys.len()), false);
    for (index, entry) in db.lookup_all(keys).into_iter().enumerate() {
        match entry {
            Some(entry) => sets.push(entry.get()?),
            None => is_empty |= operation == Intersection || operation == Difference && index == 0,
        }
    }
    if is_empty {
        sets.clear();
    } else if operation == Intersection {
        sort_by(&mut sets, |a, b| a.len().cmp(&b.len()));
    }
    Ok(sets)
}

/// Whether to `build` the result rather than `sift` it. For a difference, that is when reading every
/// set once is less work than looking for each member of the first in half of the sets.
fn is_built(sets: &[&Set], operation: Operation) -> bool {
    let members = || sets.iter().map(|set| set.len() as u64).sum();
    match (operation, sets.first()) {
        (Difference, Some(first)) => first.len() as u64 * sets.len() as u64 / 2 > members(),
        _ => operation == Union,
    }
}

fn build(mut result: Set, sets: &[&Set], operation: Operation, limits: &Limits) -> Set {
    for (index, set) in sets.iter().enumerate() {
        if operation == Union || index == 0 {
            result.insert_all(set, limits);
        } else {
            set.for_each(&mut |member| _ = result.remove(member));
        }
    }
    result
}

/// Shows, and counts, up to `most` members of the first set that all the others have or that all lack.
fn sift(sets: &[&Set], operation: Operation, most: usize, visit: &mut dyn FnMut(&[u8])) -> usize {
    let Some((first, others)) = sets.split_first() else { return 0 };
    let mut count = 0;
    first.all(&mut |member| {
        if others.iter().all(|other| other.contains(member) == (operation == Intersection)) {
            visit(member);
            count += 1;
        }
        count < most
    });
    count
}
