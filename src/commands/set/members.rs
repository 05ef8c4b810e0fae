//! Adding, removing and reading members.

use super::reply_members;
use crate::commands::scan::scan_collection;
use crate::commands::{Args, Command, Context, command};
use crate::resp::Result;
use crate::types::Set;

pub const COMMANDS: &[Command] =
    &[SADD, SREM, SMOVE, SCARD, SISMEMBER, SMISMEMBER, SMEMBERS, SSCAN];

command! {
    /// Adds members to a set, and counts those that are new.
    SADD = "sadd" "key member..." -> "integer",
    sadd, arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | INSERT)]
}
fn sadd(cx: &mut Context, args: Args) -> Result {
    let mut set = cx.db.write_or_create::<Set>(args[1])?;
    cx.reply.count(set.update("sadd", |set| set.extend(&args[2..], &cx.limits)));
    Ok(())
}

command! {
    /// Removes members from a set, and counts those that were there.
    SREM = "srem" "key member..." -> "integer",
    srem, arity -3, [WRITE | FAST], [at(1, RW | DELETE)]
}
fn srem(cx: &mut Context, args: Args) -> Result {
    let removed = remove(cx, args[1], &args[2..])?;
    cx.reply.count(removed);
    Ok(())
}

fn remove(cx: &mut Context, key: &[u8], members: Args) -> Result<usize> {
    let Some(mut set) = cx.db.write::<Set>(key)? else { return Ok(0) };
    Ok(set.update("srem", |set| members.iter().filter(|member| set.remove(member)).count()))
}

command! {
    /// Moves a member from one set to another. Gives 1, or 0 if the source lacks it.
    SMOVE = "smove" "source:key destination:key member" -> "integer",
    smove, arity 4, [WRITE | FAST], [at(1, RW | ACCESS | DELETE), at(2, RW | INSERT)]
}
fn smove(cx: &mut Context, args: Args) -> Result {
    let (source, destination, member) = (args[1], args[2], args[3]);
    let found = cx.db.write::<Set>(source)?.map(|set| set.contains(member));
    if found.is_some() {
        // A destination of another type must fail before the source loses anything.
        cx.db.write::<Set>(destination)?;
    }
    if found == Some(true) && source != destination {
        remove(cx, source, &[member])?;
        cx.db
            .write_or_create::<Set>(destination)?
            .update("sadd", |set| set.insert(member, &cx.limits));
    }
    cx.reply.flag(found == Some(true));
    Ok(())
}

command! {
    /// Counts the members of a set.
    SCARD = "scard" "key" -> "integer",
    scard, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn scard(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read(args[1])?.map_or(0, Set::len));
    Ok(())
}

command! {
    /// Gives 1 if a set has the member, and 0 if not.
    SISMEMBER = "sismember" "key member" -> "integer",
    sismember, arity 3, [READONLY | FAST], [at(1, RO)]
}
fn sismember(cx: &mut Context, args: Args) -> Result {
    let set = cx.db.read::<Set>(args[1])?;
    for member in &args[2..] {
        cx.reply.flag(set.is_some_and(|set| set.contains(member)));
    }
    Ok(())
}

command! {
    /// For each member in turn, gives 1 if the set has it, and 0 if not.
    SMISMEMBER = "smismember" "key member..." -> "[integer]",
    smismember, arity -3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn smismember(cx: &mut Context, args: Args) -> Result {
    cx.reply.array(args.len() - 2);
    sismember(cx, args)
}

command! {
    /// Reads every member of a set, in no promised order.
    SMEMBERS = "smembers" "key" -> "[string]",
    smembers, arity 2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn smembers(cx: &mut Context, args: Args) -> Result {
    match cx.db.read::<Set>(args[1])? {
        Some(set) => {
            cx.server.slowlog.expect(set.len());
            reply_members(&mut cx.reply, set);
        }
        None => cx.reply.set(0),
    }
    Ok(())
}

command! {
    /// Reads a set a page at a time. Begin with the cursor 0, and pass each reply's cursor on until it is 0 again.
    SSCAN = "sscan" "key cursor [MATCH pattern] [COUNT count:int]" -> "(string, [string])",
    sscan, arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn sscan(cx: &mut Context, args: Args) -> Result {
    scan_collection::<Set>(cx, args, |set, scan| {
        set.scan(scan.cursor, scan.count, &mut |member| _ = scan.offer(member))
    })
}
