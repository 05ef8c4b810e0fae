//! Lists.

mod edit;
mod moves;
mod pop;
mod push;
mod read;

use super::args::choice;
use crate::resp::Result;
use crate::types::End;

pub const FAMILY: super::Family = super::Family {
    group: "list",
    commands: &[push::COMMANDS, pop::COMMANDS, moves::COMMANDS, read::COMMANDS, edit::COMMANDS],
};

const ENDS: [End; 2] = [End::Head, End::Tail];
const END_TOKENS: &str = "LEFT RIGHT";

fn parse_end(arg: &[u8]) -> Result<End> {
    choice(arg, END_TOKENS).map(|index| ENDS[index])
}

/// The end at which a search begins: a negative rank or count goes backwards.
fn origin_of(number: i64) -> End {
    if number < 0 { End::Tail } else { End::Head }
}

/// The index of the element that lies `steps` from an end.
fn index_from(end: End, steps: usize, len: usize) -> usize {
    if end == End::Head { steps } else { len - 1 - steps }
}

fn push_event(end: End) -> &'static str {
    if end == End::Head { "lpush" } else { "rpush" }
}

fn pop_event(end: End) -> &'static str {
    if end == End::Head { "lpop" } else { "rpop" }
}
