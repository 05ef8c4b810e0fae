//! Combining strings bit by bit.

use crate::commands::args::choice;
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::Entry;
use crate::resp::{Error, Result};
use crate::types::bits::{Operator, combine};

pub const COMMANDS: &[Command] = &[BITOP];

command! {
    /// Combines strings bit by bit, stores the result and gives its length; shorter ones are padded with zeros.
    /// DIFF keeps the bits that only the first has, DIFF1 those of the others that the first lacks,
    /// ANDOR those that the first shares with any other, and ONE those that exactly one has.
    BITOP = "bitop" "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey:key key..." -> "integer",
    bitop, arity -4, [WRITE | DENYOOM], [at(2, OW | UPDATE), range(3, -1, 1, RO | ACCESS)]
}
fn bitop(cx: &mut Context, args: Args) -> Result {
    let (destination, keys) = (args[2], &args[3..]);
    let operator = parse_operator(args[1], keys.len())?;
    let mut longest = 0;
    for key in keys {
        longest = cx.db.read_string(key)?.map_or(0, <[u8]>::len).max(longest);
    }
    cx.reply.count(longest);
    if longest == 0 {
        cx.db.delete(destination);
        return Ok(());
    }
    cx.db.reserve(longest as u64)?;
    let string =
        |key: &&[u8]| cx.db.peek(key).map(Entry::string).and_then(Result::ok).unwrap_or_default();
    let result = combine(operator, &keys.iter().map(string).collect::<Vec<_>>());
    cx.db.store(destination, result, "set");
    Ok(())
}

fn parse_operator(arg: &[u8], sources: usize) -> Result<Operator> {
    use Operator::{And, AndOr, Diff, Diff1, Not, One, Or, Xor};
    let index = choice(arg, "AND OR XOR NOT DIFF DIFF1 ANDOR ONE")?;
    match ([And, Or, Xor, Not, Diff, Diff1, AndOr, One][index], sources) {
        (Not, 2..) => Err(Error::Text("ERR BITOP NOT must be called with a single source key.")),
        (Diff | Diff1 | AndOr, 1) => Err(Error::join(&[
            b"ERR BITOP ",
            &arg.to_ascii_uppercase(),
            b" must be called with at least two source keys.",
        ])),
        (operator, _) => Ok(operator),
    }
}
