//! Reading or setting fields, and changing their deadlines or deleting them, in one step.

use super::change::{Change, each_field};
use super::options::{FieldList, only_fields};
use crate::commands::args::{Options, TimeUnit};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::Keyspace;
use crate::resp::{Error, Reply, Result};
use crate::types::Hash;

pub const COMMANDS: &[Command] = &[HGETDEL, HGETEX, HSETEX];

command! {
    /// Reads fields and deletes them, with null for each that is absent.
    HGETDEL = "hgetdel" "key FIELDS numfields:int field..." -> "[string?]",
    hgetdel, arity -5, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
fn hgetdel(cx: &mut Context, args: Args) -> Result {
    each_field(cx, args[1], only_fields(args), Change::Delete.event(), &|hash, field, reply| {
        read_and_change(hash, field, reply, Change::Delete)
    })
}

command! {
    /// Reads fields, and sets their time to live or, with PERSIST, takes it away.
    HGETEX = "hgetex" "key [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | PERSIST] FIELDS numfields:int field..." -> "[string?]",
    hgetex, arity -5, [WRITE | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn hgetex(cx: &mut Context, args: Args) -> Result {
    let mut change = None;
    let fields = field_list(1).parse(&args[2..], &mut |options| {
        take_change(&mut cx.db, options, ("PERSIST", Change::Clear), &mut change)
    });
    let change = change.unwrap_or(Change::Keep);
    each_field(cx, args[1], fields, change.event(), &|hash, field, reply| {
        if change != Change::Keep {
            hash.expect_deadlines();
        }
        read_and_change(hash, field, reply, change)
    })
}

fn read_and_change(hash: &mut Hash, field: &[u8], reply: &mut Reply, change: Change) -> bool {
    let value = hash.get(field);
    reply.bulk_or_null(value);
    value.is_some() && change.apply(hash, field)
}

command! {
    /// Sets fields and their time to live. With FNX none of them may exist, and with FXX all must.
    /// Gives 1 if they were set, and 0 if none was.
    HSETEX = "hsetex" "key [FNX | FXX] [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | KEEPTTL] FIELDS numfields:int <field value>..." -> "integer",
    hsetex, arity -6, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn hsetex(cx: &mut Context, args: Args) -> Result {
    let (mut change, mut must_exist) = (None, None);
    let items = field_list(2).parse(&args[2..], &mut |options| {
        Ok(take_existence(options, &mut must_exist)?
            || take_change(&mut cx.db, options, ("KEEPTTL", Change::Keep), &mut change)?)
    })?;
    let (change, pairs) = (change.unwrap_or(Change::Clear), items.as_chunks().0);
    let mut hash = cx.db.write_or_create::<Hash>(args[1])?;
    let allowed = must_exist
        .is_none_or(|must| pairs.iter().all(|[field, _]| hash.get(field).is_some() == must));
    cx.reply.flag(allowed);
    if !allowed {
        return Ok(());
    }
    let expires = matches!(change, Change::At(_) | Change::Delete);
    hash.update("hset", |hash| {
        hash.expect(items, &cx.limits);
        if expires {
            hash.expect_deadlines();
        }
        for [field, value] in pairs {
            hash.put(hash.find(field).map(|found| found.0), field, value, &cx.limits);
            change.apply(hash, field);
        }
    });
    if expires {
        hash.announce(change.event());
    }
    Ok(())
}

fn field_list(width: usize) -> FieldList {
    FieldList {
        width,
        least: 1,
        cut_short: Error::Arity,
        bad_count: "ERR invalid number of fields",
    }
}

/// Takes FXX or FNX, if one is next.
fn take_existence(options: &mut Options, must_exist: &mut Option<bool>) -> Result<bool> {
    let must = options.flag("FXX");
    let taken = must || options.flag("FNX");
    if taken && must_exist.replace(must).is_some() {
        return Err(Error::Text("ERR Only one of FXX or FNX arguments can be specified"));
    }
    Ok(taken)
}

/// Takes a time, or the token that the command has in place of one, if either is next.
fn take_change(
    db: &mut Keyspace,
    options: &mut Options,
    (token, untimed): (&str, Change),
    change: &mut Option<Change>,
) -> Result<bool> {
    let unit = TimeUnit::of_option(options.0[0]);
    if unit.is_none() && !options.flag(token) {
        return Ok(false);
    }
    if change.is_some() {
        let start = b"ERR Only one of EX, PX, EXAT, PXAT or ";
        return Err(Error::join(&[start, token.as_bytes(), b" arguments can be specified"]));
    }
    *change = Some(untimed);
    if unit.is_some() {
        let (unit, time) = options.time().ok_or(Error::Text("ERR missing expire time"))?;
        let at = Change::deadline(db, unit, time)?;
        *change = Some(Change::expire_at(db, at));
    }
    Ok(true)
}
