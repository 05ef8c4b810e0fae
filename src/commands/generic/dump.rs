//! Values as RDB bytes.

use crate::commands::args::{Options, integer, integer_in};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::Event;
use crate::rdb::{self, Fault};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[DUMP, RESTORE];

command! {
    /// Gives a value as bytes that RESTORE takes, here or on a Redis server. They do not hold the key's expiry.
    DUMP = "dump" "key" -> "string?",
    dump, arity 2, [READONLY], [at(1, RO | ACCESS)]
}
fn dump(cx: &mut Context, args: Args) -> Result {
    cx.reply.bulk_or_null(cx.db.lookup(args[1]).map(rdb::dump).as_deref());
    Ok(())
}

command! {
    /// Makes a key from the bytes that DUMP gave. `ttl` is in milliseconds, or with ABSTTL a Unix time in them; 0 is no expiry.
    RESTORE = "restore" "key ttl:int serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds:int | FREQ frequency:int]" -> "ok",
    restore, arity -4, [WRITE | DENYOOM | DANGEROUS], [at(1, OW | UPDATE)]
}
fn restore(cx: &mut Context, args: Args) -> Result {
    let (key, options) = (args[1], RestoreOptions::parse(Options(&args[4..]))?);
    if !options.replace && cx.db.kind(key).is_some() {
        return Err(Error::Text("BUSYKEY Target key name already exists."));
    }
    let deadline = match integer(args[2])? {
        ..0 => return Err(Error::Text("ERR Invalid TTL value, must be >= 0")),
        0 => None,
        time if options.absolute => Some(time),
        time => Some(cx.db.now().saturating_add(time)),
    };
    let (body, version) = rdb::unseal(args[3])
        .ok_or(Error::Text("ERR DUMP payload version or checksum are wrong"))?;
    let value =
        rdb::undump(body, version, &cx.limits, cx.db.budget()).map_err(|fault| match fault {
            Fault::TooLarge => Error::OutOfMemory,
            Fault::Unsupported(_) => Error::join(&[b"ERR ", &fault.cause()]),
            _ => Error::Text("ERR Bad data format"),
        })?;
    let stamp = cx.db.stamp_for(
        options.idle_seconds.map(|seconds| seconds.saturating_mul(1000)),
        options.frequency,
    );
    let mut place = cx.db.place(key);
    if deadline.is_some_and(|at| at <= place.now()) {
        place.remove(Event::DEL);
    } else {
        value.store(&mut place, deadline, Event::generic("restore"));
        place.set_last_use(stamp);
    }
    cx.ok()
}

#[derive(Default)]
struct RestoreOptions {
    replace: bool,
    absolute: bool,
    idle_seconds: Option<u64>,
    frequency: Option<u8>,
}

impl RestoreOptions {
    fn parse(mut options: Options) -> Result<Self> {
        let bounded = |arg, max, error| integer(arg).and_then(|_| integer_in(arg, 0, max, error));
        let mut parsed = Self::default();
        while !options.is_empty() {
            if options.flag("REPLACE") {
                parsed.replace = true;
            } else if options.flag("ABSTTL") {
                parsed.absolute = true;
            } else if parsed.frequency.is_none()
                && let Some(seconds) = options.value("IDLETIME")
            {
                parsed.idle_seconds =
                    Some(bounded(seconds, i64::MAX, "ERR Invalid IDLETIME value, must be >= 0")?
                        as u64);
            } else if parsed.idle_seconds.is_none()
                && let Some(frequency) = options.value("FREQ")
            {
                parsed.frequency = Some(bounded(
                    frequency,
                    255,
                    "ERR Invalid FREQ value, must be >= 0 and <= 255",
                )? as u8);
            } else {
                return Err(Error::Syntax);
            }
        }
        Ok(parsed)
    }
}
