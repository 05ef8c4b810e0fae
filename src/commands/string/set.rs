//! Replacing and deleting strings, with conditions and expiry.

use super::get::has_digest;
use crate::commands::args::{Options, TimeUnit, integer_in, is};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Event, Keyspace, Place, Ttl};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[SET, SETNX, SETEX, PSETEX, GETSET, MSET, MSETNX, MSETEX, DELEX];

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Absent,
    Present,
    Equal,
    Unequal,
    DigestEqual,
    DigestUnequal,
}

impl Test {
    const OF_EXISTENCE: [(&str, Self); 2] = [("NX", Self::Absent), ("XX", Self::Present)];
    const OF_CONTENTS: [(&str, Self); 4] = [
        ("IFEQ", Self::Equal),
        ("IFNE", Self::Unequal),
        ("IFDEQ", Self::DigestEqual),
        ("IFDNE", Self::DigestUnequal),
    ];

    fn passes(self, place: &Place, operand: &[u8]) -> Result<bool> {
        if let Self::Absent | Self::Present = self {
            return Ok(place.exists() == (self == Self::Present));
        }
        let same = match place.string()? {
            None => false,
            Some(string) if matches!(self, Self::Equal | Self::Unequal) => string == operand,
            Some(string) => has_digest(string, operand)?,
        };
        Ok(same == matches!(self, Self::Equal | Self::DigestEqual))
    }
}

/// The options of SET, of which MSETEX and GETEX take some.
#[derive(Default)]
pub struct SetOptions<'a> {
    /// NX or XX.
    existence: Option<Test>,
    /// IFEQ or its kin, with the operand.
    contents: Option<(Test, &'a [u8])>,
    get: bool,
    time: Option<(TimeUnit, &'a [u8])>,
    /// KEEPTTL, or for GETEX, PERSIST.
    pub ttl_token: bool,
}

impl<'a> SetOptions<'a> {
    /// An option may be repeated, and the last counts; two that exclude each other are an error.
    /// Redis takes NX or XX after IFEQ and its kin, though not before, and then both must hold.
    pub fn parse(args: Args<'a>, ttl_token: &str) -> Result<Self> {
        let (mut set, mut options, writes) =
            (Self::default(), Options(args), ttl_token == "KEEPTTL");
        while !options.is_empty() {
            let clashes = if let Some(time) = options.time() {
                set.time.replace(time).is_some_and(|before| before.0 != time.0)
            } else if options.flag(ttl_token) {
                set.ttl_token = true;
                false
            } else if options.flag("GET") {
                set.get = true;
                !writes
            } else if let Some(&(_, test)) =
                Test::OF_EXISTENCE.iter().find(|test| options.flag(test.0))
            {
                set.existence.replace(test).is_some_and(|before| before != test) || !writes
            } else {
                let found = Test::OF_CONTENTS
                    .iter()
                    .find_map(|test| Some((test.1, options.value(test.0)?)));
                let contents =
                    found.filter(|_| writes && set.existence.is_none()).ok_or(Error::Syntax)?;
                set.contents.replace(contents).is_some_and(|before| before.0 != contents.0)
            };
            if clashes || set.ttl_token && set.time.is_some() {
                return Err(Error::Syntax);
            }
        }
        Ok(set)
    }

    pub fn deadline(&self, db: &mut Keyspace) -> Result<Option<i64>> {
        self.time.map(|(unit, time)| unit.positive_deadline(db, time)).transpose()
    }

    fn pass(&self, place: &Place) -> Result<bool> {
        Ok(self.existence.map_or(Ok(true), |test| test.passes(place, b""))?
            && self.contents.map_or(Ok(true), |(test, operand)| test.passes(place, operand))?)
    }

    fn ttl(&self, db: &mut Keyspace) -> Result<Ttl> {
        Ok(self.deadline(db)?.map_or(if self.ttl_token { Ttl::Keep } else { Ttl::Clear }, Ttl::At))
    }
}

/// Sets a string, or deletes the key if its deadline has passed already.
fn put(mut place: Place, string: &[u8], ttl: Ttl) {
    match ttl {
        Ttl::At(at) if at <= place.now() => drop(place.remove(Event::DEL)),
        _ => place.set_string(string, ttl, "set"),
    }
}

command! {
    /// Stores a string, in place of whatever the key held and of its expiry. With a condition that
    /// fails it stores nothing and gives null. With GET it gives the old string.
    SET = "set" "key value [NX | XX | IFEQ value | IFNE value | IFDEQ digest | IFDNE digest] [GET] [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | KEEPTTL]" -> "GET => string?; NX XX IFEQ IFNE IFDEQ IFDNE => ok?; ok",
    set, arity -3, [WRITE | DENYOOM | QUICK], [at(1, RW | ACCESS | UPDATE | VARIABLE_FLAGS)]
}
fn set(cx: &mut Context, args: Args) -> Result {
    if let [_, key, string] = args {
        cx.db.place(key).set_string(string, Ttl::Clear, "set");
        cx.reply.ok();
        return Ok(());
    }
    set_with(cx, args[1], args[2], &SetOptions::parse(&args[3..], "KEEPTTL")?)
}

fn set_with(cx: &mut Context, key: &[u8], string: &[u8], options: &SetOptions) -> Result {
    let ttl = options.ttl(&mut cx.db)?;
    let mut place = cx.db.place(key);
    if options.get {
        cx.reply.bulk_or_null(place.read_string()?);
    }
    let passes = options.pass(&place)?;
    if passes {
        put(place, string, ttl);
    }
    match (options.get, passes) {
        (true, _) => {}
        (false, true) => cx.reply.ok(),
        (false, false) => cx.reply.null(),
    }
    Ok(())
}

command! {
    /// Stores a string that expires after some seconds.
    SETEX = "setex" "key seconds:int value" -> "ok",
    |cx, args| setex(cx, args, TimeUnit::Seconds), arity 4, [WRITE | DENYOOM | QUICK], [at(1, OW | UPDATE)]
}
command! {
    /// Stores a string that expires after some milliseconds.
    PSETEX = "psetex" "key milliseconds:int value" -> "ok",
    |cx, args| setex(cx, args, TimeUnit::Milliseconds), arity 4, [WRITE | DENYOOM | QUICK], [at(1, OW | UPDATE)]
}
fn setex(cx: &mut Context, args: Args, unit: TimeUnit) -> Result {
    set_with(
        cx,
        args[1],
        args[3],
        &SetOptions { time: Some((unit, args[2])), ..Default::default() },
    )
}

command! {
    /// Stores a string and gives the one that it replaced.
    GETSET = "getset" "key value" -> "string?",
    getset, arity 3, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn getset(cx: &mut Context, args: Args) -> Result {
    set_with(cx, args[1], args[2], &SetOptions { get: true, ..Default::default() })
}

command! {
    /// Stores several strings at once.
    MSET = "mset" "<key value>..." -> "ok",
    mset, arity -3, [WRITE | DENYOOM | QUICK], [range(1, -1, 2, OW | UPDATE)]
}
fn mset(cx: &mut Context, args: Args) -> Result {
    set_all(&mut cx.db, &args[1..], None, Ttl::Clear)?;
    cx.reply.ok();
    Ok(())
}

command! {
    /// Stores a string if its key is free. Gives 1 if it did.
    SETNX = "setnx" "key value" -> "integer",
    msetnx, arity 3, [WRITE | DENYOOM | FAST], [at(1, OW | INSERT)]
}
command! {
    /// Stores several strings if all their keys are free, and otherwise none. Gives 1 if it did.
    MSETNX = "msetnx" "<key value>..." -> "integer",
    msetnx, arity -3, [WRITE | DENYOOM | QUICK], [range(1, -1, 2, OW | INSERT)]
}
fn msetnx(cx: &mut Context, args: Args) -> Result {
    cx.reply.flag(set_all(&mut cx.db, &args[1..], Some(Test::Absent), Ttl::Clear)?);
    Ok(())
}

command! {
    /// Stores several strings with one expiry. NX and XX must hold for every key. Gives 1 if it stored them.
    MSETEX = "msetex" "numkeys:int <key value>... [NX | XX] [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | KEEPTTL]" -> "integer",
    msetex, arity -4, [WRITE | DENYOOM | QUICK], [counted(1, 2, OW | UPDATE)]
}
fn msetex(cx: &mut Context, args: Args) -> Result {
    let keys = integer_in(args[1], 1, i32::MAX.into(), "ERR invalid numkeys value")? as usize;
    let (pairs, options) = args[2..]
        .split_at_checked(2 * keys)
        .ok_or(Error::Text("ERR wrong number of key-value pairs"))?;
    let options = SetOptions::parse(options, "KEEPTTL")?;
    if options.get || options.contents.is_some() {
        return Err(Error::Syntax);
    }
    let ttl = options.ttl(&mut cx.db)?;
    cx.reply.flag(set_all(&mut cx.db, pairs, options.existence, ttl)?);
    Ok(())
}

fn set_all(db: &mut Keyspace, pairs: Args, test: Option<Test>, ttl: Ttl) -> Result<bool> {
    let (pairs, []) = pairs.as_chunks() else { return Err(Error::Arity) };
    let passes = test.is_none_or(|test| {
        pairs.iter().all(|[key, _]| test.passes(&db.place(key), b"") == Ok(true))
    });
    if passes {
        pairs.iter().for_each(|[key, string]| put(db.place(key), string, ttl));
    }
    Ok(passes)
}

command! {
    /// Deletes a key, if its string meets the condition. Gives 1 if it did.
    DELEX = "delex" "key [IFEQ value | IFNE value | IFDEQ digest | IFDNE digest]" -> "integer",
    delex, arity -2, [WRITE | FAST], [at(1, RW | DELETE | VARIABLE_FLAGS)]
}
fn delex(cx: &mut Context, args: Args) -> Result {
    let mut place = cx.db.place(args[1]);
    let passes = match args[2..] {
        [] => true,
        [_, _] if !place.exists() => false,
        [name, operand] => {
            place.string().map_err(|_| {
                Error::Text("ERR Key should be of string type if conditions are specified")
            })?;
            let test = Test::OF_CONTENTS.iter().find(|test| is(name, test.0));
            test.ok_or(Error::Text("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"))?
                .1
                .passes(&place, operand)?
        }
        _ => return Err(Error::Arity),
    };
    cx.reply.flag(passes && place.remove(Event::DEL).is_some());
    Ok(())
}
