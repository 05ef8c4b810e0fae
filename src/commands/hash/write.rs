//! Setting, adding to and deleting fields.

use crate::commands::{Args, Command, Context, args::integer, command};
use crate::resp::{Error, LongDouble, Result, parse_i64, with_integer};
use crate::types::Hash;

pub const COMMANDS: &[Command] = &[HSET, HMSET, HSETNX, HINCRBY, HINCRBYFLOAT, HDEL];

command! {
    /// Sets fields of a hash, and counts those that are new. A field that had a time to live loses it.
    HSET = "hset" "key <field value>..." -> "integer",
    hset, arity -4, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn hset(cx: &mut Context, args: Args) -> Result {
    set_pairs(cx, args).map(|added| cx.reply.count(added))
}

command! {
    /// The old form of HSET, which replies OK.
    HMSET = "hmset" "key <field value>..." -> "ok",
    hmset, arity -4, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn hmset(cx: &mut Context, args: Args) -> Result {
    set_pairs(cx, args).map(|_| cx.reply.ok())
}

fn set_pairs(cx: &mut Context, args: Args) -> Result<usize> {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::Arity) };
    let mut added = 0;
    cx.db.write_or_create::<Hash>(args[1])?.update("hset", |hash| {
        hash.expect(&args[2..], &cx.limits);
        added = pairs.iter().filter(|[field, value]| hash.insert(field, value, &cx.limits)).count();
    });
    Ok(added)
}

command! {
    /// Sets a field unless the hash has it already. Gives 1 if it was set, and 0 if not.
    HSETNX = "hsetnx" "key field value" -> "integer",
    hsetnx, arity 4, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
fn hsetnx(cx: &mut Context, args: Args) -> Result {
    let mut hash = cx.db.write_or_create::<Hash>(args[1])?;
    let is_new = hash.get(args[2]).is_none();
    if is_new {
        hash.update("hset", |hash| hash.put(None, args[2], args[3], &cx.limits));
    }
    cx.reply.flag(is_new);
    Ok(())
}

command! {
    /// Adds to the 64-bit integer in a field, and gives the sum. An absent field counts as 0.
    HINCRBY = "hincrby" "key field increment:int" -> "integer",
    hincrby, arity 4, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn hincrby(cx: &mut Context, args: Args) -> Result {
    let increment = integer(args[3])?;
    let mut hash = cx.db.write_or_create::<Hash>(args[1])?;
    let (position, old) = hash.find(args[2]).unzip();
    let old =
        old.map_or(Some(0), parse_i64).ok_or(Error::Text("ERR hash value is not an integer"))?;
    let sum = old.checked_add(increment).ok_or(Error::Overflow)?;
    with_integer(sum, |text| {
        hash.update("hincrby", |hash| hash.put(position, args[2], text, &cx.limits))
    });
    cx.reply.integer(sum);
    Ok(())
}

command! {
    /// Adds to the decimal number in a field, and gives the sum as text. An absent field counts as 0.
    HINCRBYFLOAT = "hincrbyfloat" "key field increment:float" -> "string",
    hincrbyfloat, arity 4, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn hincrbyfloat(cx: &mut Context, args: Args) -> Result {
    let increment = LongDouble::parse(args[3]).ok_or(Error::NotFloat)?;
    if !increment.is_finite() {
        return Err(Error::Text("ERR value is NaN or Infinity"));
    }
    let mut hash = cx.db.write_or_create::<Hash>(args[1])?;
    let (position, old) = hash.find(args[2]).unzip();
    let old = old.map_or(Some(LongDouble::ZERO), LongDouble::parse);
    let sum = old.ok_or(Error::Text("ERR hash value is not a float"))? + increment;
    if !sum.is_finite() {
        return Err(Error::Text("ERR increment would produce NaN or Infinity"));
    }
    let mut text = Vec::with_capacity(40);
    sum.format(&mut text);
    hash.update("hincrbyfloat", |hash| hash.put(position, args[2], &text, &cx.limits));
    cx.reply.bulk(&text);
    Ok(())
}

command! {
    /// Deletes fields, and counts those that were there. A hash ends with its last field.
    HDEL = "hdel" "key field..." -> "integer",
    hdel, arity -3, [WRITE | FAST], [at(1, RW | DELETE)]
}
fn hdel(cx: &mut Context, args: Args) -> Result {
    let remove = |hash: &mut Hash| args[2..].iter().filter(|field| hash.remove(field)).count();
    let removed = cx.db.write::<Hash>(args[1])?.map_or(0, |mut hash| hash.update("hdel", remove));
    cx.reply.count(removed);
    Ok(())
}
