//! Members drawn at random.

use super::reply_members;
use crate::commands::draw::Draw;
use crate::commands::{Args, Command, Context, args, command};
use crate::resp::{Error, Result};
use crate::types::{Bytes, Set};

pub const COMMANDS: &[Command] = &[SRANDMEMBER, SPOP];

command! {
    /// Reads a random member, or up to `count` different ones. With a negative count it gives
    /// exactly that many, and they may repeat.
    SRANDMEMBER = "srandmember" "key [count:int]" -> "count => [string]; string?",
    srandmember, arity -2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn srandmember(cx: &mut Context, args: Args) -> Result {
    if let Some(count) = count_of(args)? {
        cx.server.slowlog.start();
        return draw_many(cx, args[1], Draw::parse(count, false)?);
    }
    let member = cx.db.read::<Set>(args[1])?.and_then(|set| set.random(&mut cx.rng));
    cx.reply.bulk_or_null(member.as_deref());
    Ok(())
}

fn draw_many(cx: &mut Context, key: &[u8], draw: Draw) -> Result {
    let empty = Set::default();
    let set = cx.db.read(key)?.unwrap_or(&empty);
    cx.reply.array(draw.size(set.len(), &cx.reply)?);
    let mut all = || {
        let mut members = Vec::<Bytes>::with_capacity(set.len());
        set.for_each(&mut |member| members.push(member.into()));
        members
    };
    draw.run(
        set.len(),
        &mut cx.rng,
        &mut all,
        &mut |rng| set.random(rng).unwrap_or_default(),
        &mut |member| {
            cx.reply.bulk(&member);
            !cx.reply.is_full()
        },
    );
    Ok(())
}

command! {
    /// Takes a random member out of a set, or up to `count` of them.
    SPOP = "spop" "key [count:int]" -> "count => [string]; string?",
    spop, arity -2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
fn spop(cx: &mut Context, args: Args) -> Result {
    if let Some(count) = count_of(args)? {
        return pop_many(cx, args[1], args::count(count)?);
    }
    let member = cx
        .db
        .write::<Set>(args[1])?
        .and_then(|mut set| set.update("spop", |set| set.pop(&mut cx.rng)));
    cx.reply.bulk_or_null(member.as_deref());
    if let Some(member) = member {
        cx.db.log_instead(&[b"srem", args[1], &member]);
    }
    Ok(())
}

fn pop_many(cx: &mut Context, key: &[u8], count: usize) -> Result {
    let Some(mut set) = cx.db.write::<Set>(key)?.filter(|_| count > 0) else {
        cx.reply.set(0);
        return Ok(());
    };
    if count >= set.len() {
        set.update("spop", |set| reply_members(&mut cx.reply, &std::mem::take(set)));
        return Ok(());
    }
    let mut popped = Vec::with_capacity(count);
    set.update("spop", |set| popped.extend((0..count).filter_map(|_| set.pop(&mut cx.rng))));
    drop(set);
    let mut effect = vec![b"srem", key];
    cx.reply.set(count);
    for member in &popped {
        cx.reply.bulk(member);
        effect.push(member);
    }
    cx.db.log_instead(&effect);
    Ok(())
}

fn count_of(args: Args<'_>) -> Result<Option<&[u8]>> {
    if args.len() > 3 { Err(Error::Syntax) } else { Ok(args.get(2).copied()) }
}
