//! Setting and reading the expiry of keys.

use crate::commands::args::TimeUnit::{self, Milliseconds, Seconds, UnixMilliseconds, UnixSeconds};
use crate::commands::args::{integer, is};
use crate::commands::{Args, Command, Context, command, quoted};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] =
    &[EXPIRE, PEXPIRE, EXPIREAT, PEXPIREAT, TTL, PTTL, EXPIRETIME, PEXPIRETIME, PERSIST];

command! {
    /// Makes a key expire after some seconds. NX is for a key with no expiry and XX for one with;
    /// GT only lengthens its life and LT only shortens it. Gives 1 if it was set.
    EXPIRE = "expire" "key seconds:int [NX | XX] [GT | LT]" -> "integer",
    |cx, args| expire(cx, args, Seconds), arity -3, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As EXPIRE, in milliseconds.
    PEXPIRE = "pexpire" "key milliseconds:int [NX | XX] [GT | LT]" -> "integer",
    |cx, args| expire(cx, args, Milliseconds), arity -3, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As EXPIRE, at a Unix time in seconds.
    EXPIREAT = "expireat" "key unix-time-seconds:int [NX | XX] [GT | LT]" -> "integer",
    |cx, args| expire(cx, args, UnixSeconds), arity -3, [WRITE | FAST], [at(1, RW | UPDATE)]
}
command! {
    /// As EXPIRE, at a Unix time in milliseconds.
    PEXPIREAT = "pexpireat" "key unix-time-milliseconds:int [NX | XX] [GT | LT]" -> "integer",
    |cx, args| expire(cx, args, UnixMilliseconds), arity -3, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn expire(cx: &mut Context, args: Args, unit: TimeUnit) -> Result {
    let [nx, xx, gt, lt] = conditions(&args[3..])?;
    let at = unit.deadline(&mut cx.db, integer(args[2])?)?;
    let mut place = cx.db.place(args[1]);
    let allowed = place.exists()
        && match place.deadline() {
            Some(old) => !nx && (!gt || at > old) && (!lt || at < old),
            None => !xx && !gt,
        };
    if allowed {
        place.expire_at(at);
    }
    cx.reply.flag(allowed);
    Ok(())
}

fn conditions(options: Args) -> Result<[bool; 4]> {
    let mut given = [false; 4];
    for option in options {
        let index = ["NX", "XX", "GT", "LT"].iter().position(|name| is(option, name));
        given[index.ok_or_else(|| {
            Error::join(&[b"ERR Unsupported option ", quoted(option, usize::MAX)])
        })?] = true;
    }
    match given {
        [true, xx, gt, lt] if xx || gt || lt => {
            Err(Error::Text("ERR NX and XX, GT or LT options at the same time are not compatible"))
        }
        [_, _, true, true] => {
            Err(Error::Text("ERR GT and LT options at the same time are not compatible"))
        }
        _ => Ok(given),
    }
}

command! {
    /// Gives the seconds that a key has left: -1 if it does not expire, -2 if it does not exist.
    TTL = "ttl" "key" -> "integer",
    |cx, args| ttl(cx, args, Seconds), arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As TTL, in milliseconds.
    PTTL = "pttl" "key" -> "integer",
    |cx, args| ttl(cx, args, Milliseconds), arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As TTL, as a Unix time in seconds.
    EXPIRETIME = "expiretime" "key" -> "integer",
    |cx, args| ttl(cx, args, UnixSeconds), arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
command! {
    /// As TTL, as a Unix time in milliseconds.
    PEXPIRETIME = "pexpiretime" "key" -> "integer",
    |cx, args| ttl(cx, args, UnixMilliseconds), arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn ttl(cx: &mut Context, args: Args, unit: TimeUnit) -> Result {
    let time = match cx.db.inspect(args[1]) {
        None => -2,
        Some((_, None)) => -1,
        Some((_, Some(at))) => {
            let (left, step) = (
                at.saturating_sub(unit.origin(&mut cx.db)).max(0) as u64,
                unit.milliseconds() as u64,
            );
            ((left + step / 2) / step) as i64
        }
    };
    cx.reply.integer(time);
    Ok(())
}

command! {
    /// Takes a key's expiry away. Gives 1 if it had one.
    PERSIST = "persist" "key" -> "integer",
    persist, arity 2, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn persist(cx: &mut Context, args: Args) -> Result {
    cx.reply.flag(cx.db.place(args[1]).persist());
    Ok(())
}
