//! Reading strings.

use super::set::SetOptions;
use crate::commands::args::{index_range, integer};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[GET, MGET, GETDEL, GETEX, STRLEN, GETRANGE, SUBSTR, DIGEST];

command! {
    /// Reads the string at a key, or null if there is no such key.
    GET = "get" "key" -> "string?",
    get, arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn get(cx: &mut Context, args: Args) -> Result {
    cx.reply.bulk_or_null(cx.db.read_string(args[1])?);
    Ok(())
}

command! {
    /// Reads several strings. A key that is missing or of another type gives null.
    MGET = "mget" "key..." -> "[string?]",
    mget, arity -2, [READONLY | FAST], [range(1, -1, 1, RO | ACCESS)]
}
fn mget(cx: &mut Context, args: Args) -> Result {
    cx.reply.array(args.len() - 1);
    args[1..].iter().for_each(|key| cx.reply.bulk_or_null(cx.db.read_string(key).unwrap_or(None)));
    Ok(())
}

command! {
    /// Reads a string and deletes its key.
    GETDEL = "getdel" "key" -> "string?",
    getdel, arity 2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
fn getdel(cx: &mut Context, args: Args) -> Result {
    get(cx, args)?;
    cx.db.delete(args[1]);
    Ok(())
}

command! {
    /// Reads a string, and gives its key a new expiry or, with PERSIST, none.
    GETEX = "getex" "key [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | PERSIST]" -> "string?",
    getex, arity -2, [WRITE | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn getex(cx: &mut Context, args: Args) -> Result {
    let options = SetOptions::parse(&args[2..], "PERSIST")?;
    let string = cx.db.read_string(args[1])?;
    cx.reply.bulk_or_null(string);
    if string.is_some() {
        match options.deadline(&mut cx.db)? {
            Some(at) => cx.db.place(args[1]).expire_at(at),
            None if options.ttl_token => _ = cx.db.place(args[1]).persist(),
            None => {}
        }
    }
    Ok(())
}

command! {
    /// Counts the bytes of a string: 0 if there is no such key.
    STRLEN = "strlen" "key" -> "integer",
    strlen, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn strlen(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read_string(args[1])?.map_or(0, <[u8]>::len));
    Ok(())
}

command! {
    /// Reads the bytes of a string from `start` to `end`, both included. A negative offset counts from the end.
    GETRANGE = "getrange" "key start:int end:int" -> "string",
    getrange, arity 4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
command! {
    /// The old name of GETRANGE.
    SUBSTR = "substr" "key start:int end:int" -> "string",
    getrange, arity 4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn getrange(cx: &mut Context, args: Args) -> Result {
    let (start, end) = (integer(args[2])?, integer(args[3])?);
    let string = cx.db.read_string(args[1])?.unwrap_or_default();
    // Unlike in a list, an end before the first byte means the first byte.
    let range = if start < 0 && start > end {
        0..0
    } else {
        index_range(start, end.max(-(string.len() as i64)), string.len())
    };
    cx.reply.bulk(&string[range]);
    Ok(())
}

command! {
    /// Gives the XXH3 hash of a string as 16 hexadecimal digits, for the IFDEQ and IFDNE conditions.
    DIGEST = "digest" "key" -> "string?",
    digest, arity 2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn digest(cx: &mut Context, args: Args) -> Result {
    cx.reply.bulk_or_null(
        cx.db.read_string(args[1])?.map(digest_of).as_ref().map(|digits| &digits[..]),
    );
    Ok(())
}

pub fn has_digest(string: &[u8], digest: &[u8]) -> Result<bool> {
    if digest.len() != 16 {
        return Err(Error::Text("ERR must be exactly 16 hexadecimal characters"));
    }
    Ok(digest_of(string).eq_ignore_ascii_case(digest))
}

fn digest_of(string: &[u8]) -> [u8; 16] {
    let hash = xxhash_rust::xxh3::xxh3_64(string);
    std::array::from_fn(|digit| b"0123456789abcdef"[(hash >> (60 - 4 * digit)) as usize % 16])
}
