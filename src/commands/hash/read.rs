//! Reading a hash.

use crate::commands::draw::Draw;
use crate::commands::scan::scan_collection;
use crate::commands::{Args, Command, Context, args::Options, command};
use crate::resp::{Reply, Result};
use crate::types::{Hash, Keyed};

pub const COMMANDS: &[Command] =
    &[HGET, HMGET, HEXISTS, HSTRLEN, HLEN, HGETALL, HKEYS, HVALS, HSCAN, HRANDFIELD];

command! {
    /// Reads one field of a hash.
    HGET = "hget" "key field" -> "string?",
    hget, arity 3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn hget(cx: &mut Context, args: Args) -> Result {
    let hash = cx.db.read::<Hash>(args[1])?;
    cx.reply.bulk_or_null(hash.and_then(|hash| hash.get(args[2])));
    Ok(())
}

command! {
    /// Reads several fields of a hash, with null for each that is absent.
    HMGET = "hmget" "key field..." -> "[string?]",
    hmget, arity -3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn hmget(cx: &mut Context, args: Args) -> Result {
    let hash = cx.db.read::<Hash>(args[1])?;
    cx.reply.array(args.len() - 2);
    for field in &args[2..] {
        cx.reply.bulk_or_null(hash.and_then(|hash| hash.get(field)));
    }
    Ok(())
}

command! {
    /// Gives 1 if a hash has the field, and 0 if not.
    HEXISTS = "hexists" "key field" -> "integer",
    hexists, arity 3, [READONLY | FAST], [at(1, RO)]
}
fn hexists(cx: &mut Context, args: Args) -> Result {
    let hash = cx.db.read::<Hash>(args[1])?;
    cx.reply.flag(hash.and_then(|hash| hash.get(args[2])).is_some());
    Ok(())
}

command! {
    /// Counts the bytes in a field's value. An absent field has 0.
    HSTRLEN = "hstrlen" "key field" -> "integer",
    hstrlen, arity 3, [READONLY | FAST], [at(1, RO)]
}
fn hstrlen(cx: &mut Context, args: Args) -> Result {
    let hash = cx.db.read::<Hash>(args[1])?;
    cx.reply.count(hash.and_then(|hash| hash.get(args[2])).map_or(0, <[u8]>::len));
    Ok(())
}

command! {
    /// Counts the fields of a hash.
    HLEN = "hlen" "key" -> "integer",
    hlen, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn hlen(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read::<Hash>(args[1])?.map_or(0, Hash::len));
    Ok(())
}

command! {
    /// Reads a whole hash: every field with its value.
    HGETALL = "hgetall" "key" -> "record",
    |cx, args| list(cx, args[1], Parts::Both), arity 2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Lists the names of a hash's fields.
    HKEYS = "hkeys" "key" -> "[string]",
    |cx, args| list(cx, args[1], Parts::Fields), arity 2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// Lists a hash's values, without their fields.
    HVALS = "hvals" "key" -> "[string]",
    |cx, args| list(cx, args[1], Parts::Values), arity 2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    Fields,
    Values,
    Both,
}

fn list(cx: &mut Context, key: &[u8], parts: Parts) -> Result {
    let hash = cx.db.read::<Hash>(key)?;
    let header = if parts == Parts::Both { Reply::map } else { Reply::array };
    header(&mut cx.reply, hash.map_or(0, Hash::len));
    let Some(hash) = hash else { return Ok(()) };
    cx.server.slowlog.expect(hash.len());
    hash.for_each(&mut |field, value| {
        if parts != Parts::Values {
            cx.reply.bulk(field);
        }
        if parts != Parts::Fields {
            cx.reply.bulk(value);
        }
    });
    Ok(())
}

command! {
    /// Reads a hash a page at a time. Start with cursor 0, and go on with the cursor of each reply
    /// until it is 0 again. NOVALUES lists the fields alone.
    HSCAN = "hscan" "key cursor [MATCH pattern] [COUNT count:int] [NOVALUES]" -> "(string, [string])",
    hscan, arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn hscan(cx: &mut Context, args: Args) -> Result {
    scan_collection::<Hash>(cx, args, |hash, scan| {
        hash.scan(scan.cursor, scan.count, &mut |field, value| {
            if scan.offer(field) && !scan.no_values {
                scan.found.bulk(value);
            }
        })
    })
}

command! {
    /// Picks a field at random, or up to `count` different ones. With a negative count it picks
    /// exactly that many, and a field can come more than once.
    HRANDFIELD = "hrandfield" "key [count:int [WITHVALUES]]" -> "count => [string]; string?",
    hrandfield, arity -2, [READONLY], [at(1, RO | ACCESS)]
}
fn hrandfield(cx: &mut Context, args: Args) -> Result {
    let Some(count) = args.get(2) else {
        let pair = cx.db.read::<Hash>(args[1])?.and_then(|hash| hash.random(&mut cx.rng));
        cx.reply.bulk_or_null(pair.map(|(field, _)| field));
        return Ok(());
    };
    let mut options = Options(&args[3..]);
    let with_values = options.flag("WITHVALUES");
    let draw = Draw::parse(count, with_values && options.is_empty())?;
    options.finish()?;
    draw_fields(cx, args[1], draw, with_values)
}

#[derive(Clone)]
struct Pair<'a>(&'a [u8], &'a [u8]);

impl Keyed for Pair<'_> {
    fn key(&self) -> &[u8] {
        self.0
    }
}

fn draw_fields(cx: &mut Context, key: &[u8], draw: Draw, with_values: bool) -> Result {
    let empty = Hash::default();
    let (hash, reply) = (cx.db.read::<Hash>(key)?.unwrap_or(&empty), &mut cx.reply);
    let size = draw.size(hash.len(), reply)?;
    if with_values {
        reply.pairs(size)
    } else {
        reply.array(size)
    }
    let all = &mut || {
        let mut pairs = Vec::with_capacity(hash.len());
        hash.for_each(&mut |field, value| pairs.push(Pair(field, value)));
        pairs
    };
    let pick = &mut |rng: &mut _| {
        let (field, value) = hash.random(rng).unwrap_or_default();
        Pair(field, value)
    };
    draw.run(hash.len(), &mut cx.rng, all, pick, &mut |Pair(field, value)| {
        if with_values {
            reply.pair();
        }
        reply.bulk(field);
        if with_values {
            reply.bulk(value);
        }
        !reply.is_full()
    });
    Ok(())
}
