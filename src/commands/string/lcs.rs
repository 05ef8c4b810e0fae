//! The longest common subsequence of two strings.
//!
//! This is the textbook table, filled a row at a time. Of each cell only one bit is kept: which way
//! to go from it when the two bytes differ. That is enough to walk back along the same subsequence
//! as Redis does, in a thirty-second of its memory.

use crate::commands::args::{Options, integer, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::Entry;
use crate::resp::{Error, Reply, Result};

pub const COMMANDS: &[Command] = &[LCS];

/// Redis's limit, which also holds the time to a fraction of a second.
const MAX_CELLS: u64 = 128 << 20;

/// A stretch that the strings share: where it begins in each, and its length.
struct Run {
    starts: [usize; 2],
    len: usize,
}

command! {
    /// Finds the longest subsequence that two strings share: the text, its length with LEN, or its
    /// stretches with IDX. The time grows with the product of the lengths.
    LCS = "lcs" "key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:int] [WITHMATCHLEN]" -> "LEN => integer; IDX => [any]; string",
    lcs, arity -3, [READONLY], [range(1, 1, 1, RO | ACCESS)]
}
fn lcs(cx: &mut Context, args: Args) -> Result {
    args[1..3].iter().for_each(|key| _ = cx.db.lookup(key));
    let string = |key| cx.db.peek(key).map_or(Ok(&b""[..]), Entry::string);
    let (Ok(first), Ok(second)) = (string(args[1]), string(args[2])) else {
        return Err(Error::Text("ERR The specified keys must contain string values"));
    };
    let (mut len, mut indices, mut with_len, mut least) = (false, false, false, 0);
    let mut options = Options(&args[3..]);
    while !options.is_empty() {
        if let Some(length) = options.value("MINMATCHLEN") {
            least = to_usize(integer(length)?);
            continue;
        }
        let flags = [("LEN", &mut len), ("IDX", &mut indices), ("WITHMATCHLEN", &mut with_len)];
        *flags.into_iter().find(|flag| options.flag(flag.0)).ok_or(Error::Syntax)?.1 = true;
    }
    if len && indices {
        return Err(Error::Text(
            "ERR If you want both the length and indexes, please just use IDX.",
        ));
    }
    let cells = (first.len() as u64 + 1) * (second.len() as u64 + 1);
    if cells > MAX_CELLS {
        return Err(Error::Text(
            "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len",
        ));
    }
    let scratch = cells / 8 + second.len() as u64 * 2;
    if scratch > 1 << 20 {
        cx.db.reserve(scratch)?;
    }
    let mut runs = common_runs(first, second);
    let total = runs.iter().map(|run| run.len).sum();
    if indices {
        runs.retain(|run| run.len >= least);
        reply_runs(&mut cx.reply, &runs, with_len, total);
    } else if len {
        cx.reply.count(total);
    } else {
        let text: Vec<u8> =
            runs.iter().rev().flat_map(|run| &first[run.starts[0]..][..run.len]).copied().collect();
        cx.reply.bulk(&text);
    }
    Ok(())
}

/// The stretches of a longest common subsequence, from the last to the first.
fn common_runs(first: &[u8], second: &[u8]) -> Vec<Run> {
    let mut goes_up = vec![0u8; (first.len() * second.len()).div_ceil(8)];
    // No subsequence is longer than the square root of `MAX_CELLS`.
    let (mut row, mut cell) = (vec![0u16; second.len()], 0);
    for first_byte in first {
        let (mut left, mut diagonal) = (0, 0);
        for (second_byte, above) in second.iter().zip(&mut row) {
            goes_up[cell / 8] |= u8::from(*above > left) << (cell % 8);
            left = if first_byte == second_byte { diagonal + 1 } else { left.max(*above) };
            diagonal = std::mem::replace(above, left);
            cell += 1;
        }
    }
    let (mut runs, mut ends) = (Vec::<Run>::new(), [first.len(), second.len()]);
    while let (i @ 1.., j @ 1..) = ends.into() {
        let (starts, cell) = ([i - 1, j - 1], (i - 1) * second.len() + j - 1);
        if first[i - 1] != second[j - 1] {
            ends[usize::from(goes_up[cell / 8] >> (cell % 8) & 1 == 0)] -= 1;
            continue;
        }
        match runs.last_mut().filter(|run| run.starts == ends) {
            Some(run) => *run = Run { starts, len: run.len + 1 },
            None => runs.push(Run { starts, len: 1 }),
        }
        ends = starts;
    }
    runs
}

fn reply_runs(reply: &mut Reply, runs: &[Run], with_len: bool, total: usize) {
    reply.map(2);
    reply.text("matches");
    reply.array(runs.len());
    for run in runs {
        reply.array(2 + usize::from(with_len));
        for start in run.starts {
            reply.array(2);
            reply.count(start);
            reply.count(start + run.len - 1);
        }
        if with_len {
            reply.count(run.len);
        }
    }
    reply.text("len");
    reply.count(total);
}
