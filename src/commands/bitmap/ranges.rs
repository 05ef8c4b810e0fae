//! Counting and finding bits within a range.

use crate::commands::args::{choice, integer};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::bits;
use std::ops::Range;

pub const COMMANDS: &[Command] = &[BITCOUNT, BITPOS];

command! {
    /// Counts the ones in a string, or from `start` to `end` of it, both included. Those are bytes
    /// unless BIT is given, and count from the end if negative.
    BITCOUNT = "bitcount" "key [start:int end:int [BYTE | BIT]]" -> "integer",
    bitcount, arity -2, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn bitcount(cx: &mut Context, args: Args) -> Result {
    let (start, end) = match args.len() {
        2 => (0, -1),
        4 | 5 => (integer(args[2])?, integer(args[3])?),
        _ => return Err(Error::Syntax),
    };
    let unit = parse_unit(args.get(4))?;
    let bytes = cx.db.read_string(args[1])?.unwrap_or_default();
    cx.server.slowlog.expect(bytes.len());
    let is_backwards = end < start && start < 0;
    let range = if is_backwards { 0..0 } else { bit_range(start, end, unit, bytes) };
    cx.reply.integer(bits::count(bytes, range) as i64);
    Ok(())
}

command! {
    /// Finds the offset of the first 0 or 1 in a string, or in a range as BITCOUNT takes it, or gives -1.
    /// Without an `end`, zeros are taken to follow the string.
    BITPOS = "bitpos" "key bit:int [start:int [end:int [BYTE | BIT]]]" -> "integer",
    bitpos, arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn bitpos(cx: &mut Context, args: Args) -> Result {
    let bit = match integer(args[2])? {
        bit @ (0 | 1) if args.len() <= 6 => bit == 1,
        0 | 1 => return Err(Error::Syntax),
        _ => return Err(Error::Text("ERR The bit argument must be 1 or 0.")),
    };
    let number = |at: usize| args.get(at).map(|arg| integer(arg)).transpose();
    let (start, unit, end) = (number(3)?, parse_unit(args.get(5))?, number(4)?);
    let found = match cx.db.read_string(args[1])? {
        None => (!bit).then_some(0),
        Some(bytes) => {
            let range = bit_range(start.unwrap_or(0), end.unwrap_or(-1), unit, bytes);
            let padding = (!bit && end.is_none() && !range.is_empty()).then_some(range.end);
            bits::find(bytes, bit, range).or(padding)
        }
    };
    cx.reply.integer(found.map_or(-1, |offset| offset as i64));
    Ok(())
}

/// The bits in the unit of a range.
fn parse_unit(arg: Option<&&[u8]>) -> Result<i64> {
    arg.map_or(Ok(8), |arg| choice(arg, "BYTE BIT").map(|index| [8, 1][index]))
}

/// Unlike a list's range, one that ends before the string does still takes in its first unit.
fn bit_range(start: i64, end: i64, unit: i64, bytes: &[u8]) -> Range<u64> {
    let len = bytes.len() as i64 * 8 / unit;
    let from_start = |index: i64| if index < 0 { (index + len).max(0) } else { index };
    let end = from_start(end).min(len - 1) + 1;
    (from_start(start).min(end) * unit) as u64..(end * unit) as u64
}
