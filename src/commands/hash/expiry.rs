//! Setting, reading and clearing the deadlines of fields.

use super::change::{Change, each_field};
use super::options::{FieldList, only_fields};
use crate::commands::args::TimeUnit;
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::Hash;

pub const COMMANDS: &[Command] =
    &[HEXPIRE, HPEXPIRE, HEXPIREAT, HPEXPIREAT, HTTL, HPTTL, HEXPIRETIME, HPEXPIRETIME, HPERSIST];

const NO_FIELD: i64 = -2;
const NO_DEADLINE: i64 = -1;
const CONDITION_FAILED: i64 = 0;
const CHANGED: i64 = 1;
const DELETED: i64 = 2;

command! {
    /// Gives fields a time to live, in seconds. For each, the reply is 1 if that was set, 2 if the
    /// time was up and the field is deleted, 0 if the condition failed, or -2 if there is no such field.
    HEXPIRE = "hexpire" "key seconds:int [NX | XX | GT | LT] FIELDS numfields:int field..." -> "[integer]",
    |cx, args| expire(cx, args, TimeUnit::Seconds), arity -6, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As HEXPIRE, in milliseconds.
    HPEXPIRE = "hpexpire" "key milliseconds:int [NX | XX | GT | LT] FIELDS numfields:int field..." -> "[integer]",
    |cx, args| expire(cx, args, TimeUnit::Milliseconds), arity -6, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As HEXPIRE, with the moment of expiry as a Unix time in milliseconds.
    HPEXPIREAT = "hpexpireat" "key unix-time-milliseconds:int [NX | XX | GT | LT] FIELDS numfields:int field..." -> "[integer]",
    |cx, args| expire(cx, args, TimeUnit::UnixMilliseconds), arity -6, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As HEXPIRE, with the moment of expiry as a Unix time in seconds.
    HEXPIREAT = "hexpireat" "key unix-time-seconds:int [NX | XX | GT | LT] FIELDS numfields:int field..." -> "[integer]",
    |cx, args| expire(cx, args, TimeUnit::UnixSeconds), arity -6, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn expire(cx: &mut Context, args: Args, unit: TimeUnit) -> Result {
    let (mut at, mut change, mut condition) = (0, Change::Keep, None);
    let fields = Change::deadline(&mut cx.db, unit, args[2]).and_then(|deadline| {
        (at, change) = (deadline, Change::expire_at(&mut cx.db, deadline));
        fields_and_condition(&args[3..], &mut condition)
    });
    each_field(cx, args[1], fields, change.event(), &|hash, field, reply| {
        hash.expect_deadlines();
        let outcome = match hash.deadline(field) {
            None => NO_FIELD,
            Some(old) if condition.is_some_and(|condition| !condition.allows(old, at)) => {
                CONDITION_FAILED
            }
            Some(_) => {
                change.apply(hash, field);
                if change == Change::Delete { DELETED } else { CHANGED }
            }
        };
        reply.integer(outcome);
        outcome >= CHANGED
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Without,
    With,
    Later,
    Sooner,
}

impl Condition {
    const TOKENS: [(&str, Self); 4] =
        [("NX", Self::Without), ("XX", Self::With), ("GT", Self::Later), ("LT", Self::Sooner)];

    /// A field without a deadline counts as one that lives for ever.
    fn allows(self, old: Option<i64>, new: i64) -> bool {
        match self {
            Self::Without => old.is_none(),
            Self::With => old.is_some(),
            Self::Later => old.is_some_and(|old| new > old),
            Self::Sooner => old.is_none_or(|old| new < old),
        }
    }
}

fn fields_and_condition<'a>(args: Args<'a>, condition: &mut Option<Condition>) -> Result<Args<'a>> {
    const FIELDS: FieldList = FieldList {
        width: 1,
        least: 2,
        cut_short: Error::Text("ERR FIELDS requires at least numfields and one field argument"),
        bad_count: "ERR Parameter `numFields` should be greater than 0",
    };
    let mut conflict = false;
    let fields = FIELDS.parse(args, &mut |options| {
        let given = Condition::TOKENS.iter().find(|(token, _)| options.flag(token));
        conflict |= given.is_some_and(|&(_, given)| *condition.get_or_insert(given) != given);
        Ok(given.is_some())
    })?;
    if conflict { Err(Error::Text("ERR Multiple condition flags specified")) } else { Ok(fields) }
}

command! {
    /// Gives the seconds that each field has left to live: -1 if it does not expire, and -2 if there
    /// is no such field.
    HTTL = "httl" "key FIELDS numfields:int field..." -> "[integer]",
    |cx, args| report(cx, args, TimeUnit::Seconds), arity -5, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As HTTL, in milliseconds.
    HPTTL = "hpttl" "key FIELDS numfields:int field..." -> "[integer]",
    |cx, args| report(cx, args, TimeUnit::Milliseconds), arity -5, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As HTTL, but gives the moment of expiry as a Unix time in seconds.
    HEXPIRETIME = "hexpiretime" "key FIELDS numfields:int field..." -> "[integer]",
    |cx, args| report(cx, args, TimeUnit::UnixSeconds), arity -5, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As HTTL, but gives the moment of expiry as a Unix time in milliseconds.
    HPEXPIRETIME = "hpexpiretime" "key FIELDS numfields:int field..." -> "[integer]",
    |cx, args| report(cx, args, TimeUnit::UnixMilliseconds), arity -5, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn report(cx: &mut Context, args: Args, unit: TimeUnit) -> Result {
    let (origin, scale) = (unit.origin(&mut cx.db), unit.milliseconds());
    let hash = cx.db.read::<Hash>(args[1])?;
    let fields = only_fields(args)?;
    cx.reply.array(fields.len());
    for field in fields {
        cx.reply.integer(match hash.and_then(|hash| hash.deadline(field)) {
            None => NO_FIELD,
            Some(None) => NO_DEADLINE,
            // Rounded up, where TTL rounds to the nearest.
            Some(Some(at)) => (at - origin + scale - 1) / scale,
        });
    }
    Ok(())
}

command! {
    /// Makes fields live for ever. For each, the reply is 1 if it had a time to live, -1 if it had
    /// none, or -2 if there is no such field.
    HPERSIST = "hpersist" "key FIELDS numfields:int field..." -> "[integer]",
    hpersist, arity -5, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn hpersist(cx: &mut Context, args: Args) -> Result {
    each_field(cx, args[1], only_fields(args), Change::Clear.event(), &|hash, field, reply| {
        let outcome = match hash.deadline(field) {
            None => NO_FIELD,
            Some(_) if Change::Clear.apply(hash, field) => CHANGED,
            Some(_) => NO_DEADLINE,
        };
        reply.integer(outcome);
        outcome == CHANGED
    })
}
