//! Adding members and changing their scores.

use super::reply_score;
use crate::commands::args::{float, is};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::SortedSet;

pub const COMMANDS: &[Command] = &[ZADD, ZINCRBY];

command! {
    /// Adds members to a sorted set, or changes their scores, and gives how many are new. NX only adds and XX only
    /// changes; GT and LT let a score only rise or fall; CH counts changed members too; INCR adds to the score, and gives the result.
    ZADD = "zadd" "key [NX | XX] [GT | LT] [CH] [INCR] <score:float member>..." -> "INCR => string?; integer",
    |cx, args| zadd(cx, args, false), arity -4, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// Adds to a member's score, which starts at 0, and gives the result.
    ZINCRBY = "zincrby" "key increment:float member" -> "string",
    |cx, args| zadd(cx, args, true), arity 4, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn zadd(cx: &mut Context, args: Args, increment: bool) -> Result {
    let mut pairs = &args[2..];
    let mut options = AddOptions { increment, ..AddOptions::default() };
    while pairs.first().is_some_and(|arg| options.take(arg)) {
        pairs = &pairs[1..];
    }
    let ([[score, name], others @ ..], []) = pairs.as_chunks() else {
        return Err(Error::Syntax);
    };
    options.check(1 + others.len())?;
    // Every score is read before anything changes. The usual single one needs no allocation.
    if others.is_empty() {
        return add(cx, args[1], options, &[(name, float(score)?)]);
    }
    let mut members = Vec::with_capacity(1 + others.len());
    for [score, name] in pairs.as_chunks().0 {
        members.push((*name, float(score)?));
    }
    add(cx, args[1], options, &members)
}

#[derive(Clone, Copy, Default)]
pub struct AddOptions {
    pub only_new: bool,
    pub only_existing: bool,
    pub count_changed: bool,
    only_higher: bool,
    only_lower: bool,
    increment: bool,
}

impl AddOptions {
    /// Takes an argument if it is NX, XX or CH, which GEOADD also has.
    pub fn take_common(&mut self, arg: &[u8]) -> bool {
        raise(&mut self.only_new, arg, "NX")
            || raise(&mut self.only_existing, arg, "XX")
            || raise(&mut self.count_changed, arg, "CH")
    }

    fn take(&mut self, arg: &[u8]) -> bool {
        // Most often it is the first score.
        arg.first().is_some_and(u8::is_ascii_alphabetic)
            && (self.take_common(arg)
                || raise(&mut self.only_higher, arg, "GT")
                || raise(&mut self.only_lower, arg, "LT")
                || raise(&mut self.increment, arg, "INCR"))
    }

    fn check(self, members: usize) -> Result {
        let conditions =
            u8::from(self.only_new) + u8::from(self.only_higher) + u8::from(self.only_lower);
        Err(Error::Text(if self.only_new && self.only_existing {
            "ERR XX and NX options at the same time are not compatible"
        } else if conditions > 1 {
            "ERR GT, LT, and/or NX options at the same time are not compatible"
        } else if self.increment && members > 1 {
            "ERR INCR option supports a single increment-element pair"
        } else {
            return Ok(());
        }))
    }

    /// The score that a member is to have, unless a condition fails. An increment can make it NaN.
    fn new_score(self, old: Option<f64>, given: f64) -> Option<f64> {
        let Some(old) = old else {
            return (!self.only_existing).then_some(given);
        };
        let new = if self.increment { old + given } else { given };
        let fails =
            self.only_new || self.only_higher && new <= old || self.only_lower && new >= old;
        (!fails).then_some(new)
    }
}

fn raise(flag: &mut bool, arg: &[u8], token: &str) -> bool {
    let matches = is(arg, token);
    *flag |= matches;
    matches
}

/// Stores names with their scores, and replies as ZADD does.
pub fn add(cx: &mut Context, key: &[u8], options: AddOptions, members: &[(&[u8], f64)]) -> Result {
    let (mut added, mut changed, mut last_score) = (0, 0, None);
    let event = if options.increment { "zincr" } else { "zadd" };
    cx.db.write_or_create::<SortedSet>(key)?.update(event, |set| {
        set.expect(members.len(), &cx.limits);
        for &(name, given) in members {
            set.update(name, &cx.limits, &mut |old| {
                last_score = options.new_score(old, given);
                let new = last_score.filter(|&new| old != Some(new) && !new.is_nan())?;
                changed += 1;
                added += usize::from(old.is_none());
                Some(new)
            });
        }
        changed
    });
    if !options.increment {
        cx.reply.count(if options.count_changed { changed } else { added });
    } else if last_score.is_some_and(f64::is_nan) {
        return Err(Error::Text("ERR resulting score is not a number (NaN)"));
    } else {
        reply_score(&mut cx.reply, last_score);
    }
    Ok(())
}
