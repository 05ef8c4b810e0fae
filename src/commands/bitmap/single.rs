//! One bit at a time.

use super::{bit_offset, edit_bits};
use crate::commands::args::integer_in;
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Result, parse_i64};
use crate::types::bits;

pub const COMMANDS: &[Command] = &[GETBIT, SETBIT];

command! {
    /// Reads one bit of a string. Bit 0 is the highest of the first byte, and those past the end are 0.
    GETBIT = "getbit" "key offset:int" -> "integer",
    getbit, arity 3, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn getbit(cx: &mut Context, args: Args) -> Result {
    let offset = bit_offset(parse_i64(args[2]))?;
    cx.reply.flag(bits::get(cx.db.read_string(args[1])?.unwrap_or_default(), offset));
    Ok(())
}

command! {
    /// Sets one bit of a string to 0 or 1, padding the string with zeros to reach it, and gives the old bit.
    SETBIT = "setbit" "key offset:int value:int" -> "integer",
    setbit, arity 4, [WRITE | DENYOOM | QUICK], [at(1, RW | ACCESS | UPDATE)]
}
fn setbit(cx: &mut Context, args: Args) -> Result {
    let offset = bit_offset(parse_i64(args[2]))?;
    let bit = integer_in(args[3], 0, 1, "ERR bit is not an integer or out of range")? == 1;
    edit_bits(&mut cx.db, args[1], offset + 1, &mut |bytes| {
        let old = bits::get(bytes, offset);
        bits::set(bytes, offset, bit);
        cx.reply.flag(old);
        old != bit
    })
}
