//! IDs in arguments, and IDs and entries in replies.

use crate::commands::Args;
use crate::resp::{Error, Reply, Result, parse_i64};
use crate::types::stream::{Entry, Id, Range};

pub const INVALID: Error =
    Error::Text("ERR Invalid stream ID specified as stream command argument");
const LONGEST: usize = 127;
/// The digits of the greatest `u64`.
const DIGITS: usize = 20;

/// `ms-seq`, or `ms` for `ms-0`.
pub fn parse(arg: &[u8]) -> Result<Id> {
    parse_with(arg, 0)
}

/// All of them, so that a bad one fails the command before it changes anything.
pub fn parse_all(args: Args) -> Result<Vec<Id>> {
    let mut ids = Vec::with_capacity(args.len());
    for arg in args {
        ids.push(parse(arg)?);
    }
    Ok(ids)
}

/// As `parse`, or `-` or `+`. A bare time takes `seq`.
pub fn parse_bound(arg: &[u8], seq: u64) -> Result<Id> {
    match arg {
        b"-" => Ok(Id::MIN),
        b"+" => Ok(Id::MAX),
        _ => parse_with(arg, seq),
    }
}

/// The first ID of an interval. `(` leaves out the one that is named.
pub fn parse_start(arg: &[u8]) -> Result<Id> {
    let Some(id) = arg.strip_prefix(b"(") else { return parse_bound(arg, 0) };
    parse(id)?.next().ok_or(Error::Text("ERR invalid start ID for the interval"))
}

pub fn parse_end(arg: &[u8]) -> Result<Id> {
    let Some(id) = arg.strip_prefix(b"(") else { return parse_bound(arg, u64::MAX) };
    parse_with(id, u64::MAX)?.previous().ok_or(Error::Text("ERR invalid end ID for the interval"))
}

fn parse_with(arg: &[u8], seq: u64) -> Result<Id> {
    let (ms, seq) = match arg.iter().position(|&byte| byte == b'-') {
        Some(dash) => (&arg[..dash], number(&arg[dash + 1..])),
        None => (arg, Some(seq)),
    };
    let id = number(ms).zip(seq).filter(|_| arg.len() <= LONGEST);
    id.map(|(ms, seq)| Id { ms, seq }).ok_or(INVALID)
}

/// A half of an ID. Redis takes whatever C's `strtoull` does, bar a plain negative number.
pub fn number(text: &[u8]) -> Option<u64> {
    if let Some(number) = parse_i64(text) {
        return number.try_into().ok();
    }
    let text = &text[text.iter().position(|byte| !matches!(byte, b'\t'..=b'\r' | b' '))?..];
    let digits = text.strip_prefix(b"+").or(text.strip_prefix(b"-")).unwrap_or(text);
    digits.first()?;
    let magnitude = digits.iter().try_fold(0u64, |sum, &digit| {
        sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })?;
    Some(if text[0] == b'-' { magnitude.wrapping_neg() } else { magnitude })
}

/// Writes an ID at the end of `buffer`.
pub fn format(id: Id, buffer: &mut [u8; 2 * DIGITS + 2]) -> &[u8] {
    let mut start = buffer.len();
    for half in [id.seq, id.ms] {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(half).as_bytes();
        start -= digits.len() + 1;
        buffer[start] = b'-';
        buffer[start + 1..][..digits.len()].copy_from_slice(digits);
    }
    &buffer[start + 1..]
}

pub fn reply_id(reply: &mut Reply, id: Id) {
    reply.bulk(format(id, &mut [0; _]));
}

/// Replies with an entry as an array of `len`, of which the caller writes all but two.
pub fn reply_entry(reply: &mut Reply, entry: Entry, len: usize) {
    reply.array(len);
    reply_id(reply, entry.id);
    reply.array(entry.fields.len());
    for field in entry.fields {
        reply.bulk(field);
    }
}

/// Replies with an array of at most `count` entries, and counts them.
pub fn reply_entries(reply: &mut Reply, mut entries: Range, count: usize) -> usize {
    let (array, mut len) = (reply.begin(), 0);
    while len < count
        && !reply.is_full()
        && let Some(entry) = entries.next()
    {
        reply_entry(reply, entry, 2);
        len += 1;
    }
    reply.finish(array, Reply::array, len);
    len
}
