//! Finding, deleting, moving and copying keys.

use crate::commands::args::{Options, database};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Event, Keyspace};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[DEL, UNLINK, EXISTS, TOUCH, TYPE, RENAME, RENAMENX, MOVE, COPY];

const SAME_KEY: Error = Error::Text("ERR source and destination objects are the same");

command! {
    /// Deletes keys, and counts those that existed.
    DEL = "del" "key..." -> "integer",
    del, arity -2, [WRITE | QUICK], [range(1, -1, 1, RM | DELETE)]
}
command! {
    /// The same as DEL: Redlet has no second thread to free memory on.
    UNLINK = "unlink" "key..." -> "integer",
    del, arity -2, [WRITE | FAST], [range(1, -1, 1, RM | DELETE)]
}
fn del(cx: &mut Context, args: Args) -> Result {
    let mut deleted = 0;
    for key in &args[1..] {
        let Some(entry) = cx.db.place(key).remove(Event::DEL) else { continue };
        // Freeing a collection can be slow.
        if entry.value().is_some() {
            cx.server.slowlog.start();
        }
        deleted += 1;
    }
    cx.reply.count(deleted);
    Ok(())
}

command! {
    /// Counts the given keys that exist. One that is named twice counts twice.
    EXISTS = "exists" "key..." -> "integer",
    exists, arity -2, [READONLY | FAST], [range(1, -1, 1, RO)]
}
fn exists(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(args[1..].iter().filter(|key| cx.db.inspect(key).is_some()).count());
    Ok(())
}

command! {
    /// Marks keys as just used, which puts off their eviction, and counts those that exist.
    TOUCH = "touch" "key..." -> "integer",
    touch, arity -2, [READONLY | FAST], [range(1, -1, 1, RO)]
}
fn touch(cx: &mut Context, args: Args) -> Result {
    cx.db.touching = true;
    cx.reply.count(args[1..].iter().filter(|key| cx.db.lookup(key).is_some()).count());
    cx.db.touching = !cx.client.no_touch;
    Ok(())
}

command! {
    /// Names the type of a key's value: string, list, hash, set, zset or stream, or none.
    TYPE = "type" "key" -> "status",
    type_of, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn type_of(cx: &mut Context, args: Args) -> Result {
    cx.reply
        .status(cx.db.inspect(args[1]).map_or("none", |(entry, _)| entry.kind().name()).as_bytes());
    Ok(())
}

command! {
    /// Gives a key another name, with its expiry. Whatever had that name is deleted.
    RENAME = "rename" "key newkey:key" -> "ok",
    rename, arity 3, [WRITE | QUICK], [at(1, RW | ACCESS | DELETE), at(2, OW | UPDATE)]
}
fn rename(cx: &mut Context, args: Args) -> Result {
    cx.db.kind(args[1]).ok_or(Error::NoSuchKey)?;
    if args[1] != args[2] {
        rename_key(&mut cx.db, args[1], args[2]);
    }
    cx.reply.ok();
    Ok(())
}

command! {
    /// Gives a key another name if that name is free. Gives 1 if it did.
    RENAMENX = "renamenx" "key newkey:key" -> "integer",
    renamenx, arity 3, [WRITE | FAST], [at(1, RW | ACCESS | DELETE), at(2, OW | INSERT)]
}
fn renamenx(cx: &mut Context, args: Args) -> Result {
    cx.db.kind(args[1]).ok_or(Error::NoSuchKey)?;
    cx.reply.flag(cx.db.kind(args[2]).is_none() && rename_key(&mut cx.db, args[1], args[2]));
    Ok(())
}

fn rename_key(db: &mut Keyspace, from: &[u8], to: &[u8]) -> bool {
    transfer(db, from, (db.selected(), to), ["rename_from", "rename_to"])
}

command! {
    /// Moves a key to another database, if the name is free there. Gives 1 if it did.
    MOVE = "move" "key db:int" -> "integer",
    move_key, arity 3, [WRITE | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn move_key(cx: &mut Context, args: Args) -> Result {
    let (key, target) = (args[1], database(args[2])?);
    if target == cx.db.selected() {
        return Err(SAME_KEY);
    }
    let is_free = within(&mut cx.db, target, |db| db.kind(key).is_none());
    cx.reply.flag(is_free && transfer(&mut cx.db, key, (target, key), ["move_from", "move_to"]));
    Ok(())
}

fn transfer(
    db: &mut Keyspace,
    from: &[u8],
    (target, to): (usize, &[u8]),
    events: [&'static str; 2],
) -> bool {
    let mut source = db.place(from);
    let deadline = source.deadline();
    let Some(entry) = source.remove(Event::generic(events[0])) else { return false };
    within(db, target, |db| db.place(to).set_from(entry, deadline, Event::generic(events[1])));
    true
}

command! {
    /// Copies a value and its expiry to another key, which must be free unless REPLACE is given. Gives 1 if it did.
    COPY = "copy" "source:key destination:key [DB destination-db:int] [REPLACE]" -> "integer",
    copy, arity -3, [WRITE | DENYOOM], [at(1, RO | ACCESS), at(2, OW | UPDATE)]
}
fn copy(cx: &mut Context, args: Args) -> Result {
    let (from, to, mut options) = (args[1], args[2], Options(&args[3..]));
    let (mut target, mut replace) = (cx.db.selected(), false);
    while !options.is_empty() {
        if options.flag("REPLACE") {
            replace = true;
        } else {
            target = database(options.value("DB").ok_or(Error::Syntax)?)?;
        }
    }
    if (target, to) == (cx.db.selected(), from) {
        return Err(SAME_KEY);
    }
    let may_copy = replace || within(&mut cx.db, target, |db| db.kind(to).is_none());
    let size = cx.db.lookup(from).filter(|_| may_copy).map(|entry| entry.heap_size());
    cx.reply.flag(size.is_some());
    let Some(size) = size else { return Ok(()) };
    cx.db.reserve(size as u64)?;
    let source = cx.db.place(from);
    if let (Some(entry), deadline) = (source.entry().cloned(), source.deadline()) {
        within(&mut cx.db, target, |db| {
            db.place(to).set_from(entry, deadline, Event::generic("copy_to"))
        });
    }
    Ok(())
}

fn within<T>(db: &mut Keyspace, target: usize, act: impl FnOnce(&mut Keyspace) -> T) -> T {
    let selected = db.selected();
    db.select(target);
    let result = act(db);
    db.select(selected);
    result
}
