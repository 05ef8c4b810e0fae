//! Where a command's keys are among its arguments, in the terms of Redis's key specifications.

use super::{Args, Command, args::is};
use crate::resp::parse_i64;

pub struct KeySpec {
    pub flags: u16,
    pub start: Start,
    pub extent: Extent,
}

#[derive(Clone, Copy)]
pub enum Start {
    Index(u8),
    /// After a keyword, which is sought from an index on.
    Keyword(&'static str, u8),
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// Up to `last`: counted from the start or, if negative, from the end. With `half`, only the first half of those.
    Range { last: i8, step: u8, half: bool },
    /// The start holds the number of keys, and they follow it.
    Counted { step: u8 },
}

/// The words of a declaration's key specs.
pub mod key_specs {
    use super::{Extent, KeySpec, Start};

    /// In the order of their bits.
    pub const NAMES: &str =
        "RO RW OW RM access update insert delete not_key incomplete variable_flags";

    pub const RO: u16 = 1;
    pub const RW: u16 = 1 << 1;
    pub const OW: u16 = 1 << 2;
    pub const RM: u16 = 1 << 3;
    pub const ACCESS: u16 = 1 << 4;
    pub const UPDATE: u16 = 1 << 5;
    pub const INSERT: u16 = 1 << 6;
    pub const DELETE: u16 = 1 << 7;
    pub const NOT_KEY: u16 = 1 << 8;
    pub const INCOMPLETE: u16 = 1 << 9;
    pub const VARIABLE_FLAGS: u16 = 1 << 10;

    const ONE: Extent = Extent::Range { last: 0, step: 1, half: false };

    pub const fn at(index: u8, flags: u16) -> KeySpec {
        range(index, 0, 1, flags)
    }

    pub const fn range(index: u8, last: i8, step: u8, flags: u16) -> KeySpec {
        KeySpec {
            flags,
            start: Start::Index(index),
            extent: Extent::Range { last, step, half: false },
        }
    }

    pub const fn counted(index: u8, step: u8, flags: u16) -> KeySpec {
        KeySpec { flags, start: Start::Index(index), extent: Extent::Counted { step } }
    }

    pub const fn after(keyword: &'static str, from: u8, flags: u16) -> KeySpec {
        KeySpec { flags, start: Start::Keyword(keyword, from), extent: ONE }
    }

    pub const fn half_after(keyword: &'static str, from: u8, flags: u16) -> KeySpec {
        KeySpec {
            flags,
            start: Start::Keyword(keyword, from),
            extent: Extent::Range { last: -1, step: 1, half: true },
        }
    }

    /// Keys that only the data can tell, as with SORT's patterns.
    pub const fn unknown(flags: u16) -> KeySpec {
        KeySpec { flags, start: Start::Unknown, extent: ONE }
    }
}

impl Command {
    /// The index and flags of each key in `args`, or `None` if a count of keys is wrong.
    pub fn find_keys(&self, args: Args) -> Option<Vec<(usize, u16)>> {
        let mut keys = Vec::new();
        for spec in self.keys {
            let Some(first) = spec.first(args) else { continue };
            let (first, count, step) = match spec.extent {
                Extent::Counted { step } => {
                    (first + 1, usize::try_from(parse_i64(args.get(first)?)?).ok()?, step)
                }
                Extent::Range { last: last @ 0.., step, .. } => {
                    (first, last as usize / usize::from(step) + 1, step)
                }
                Extent::Range { last, step, half } => {
                    let span =
                        (args.len() + 1).checked_sub(first + usize::from(last.unsigned_abs()))?;
                    (first, if half { span / 2 } else { span.div_ceil(step.into()) }, step)
                }
            };
            let before = keys.len();
            keys.extend(
                (first..args.len())
                    .step_by(step.into())
                    .take(count)
                    .map(|index| (index, spec.flags)),
            );
            if keys.len() - before < count {
                return None;
            }
        }
        Some(keys)
    }

    /// Whether it can read keys that are not among its arguments.
    pub fn has_unknown_keys(&self) -> bool {
        self.keys.iter().any(|spec| matches!(spec.start, Start::Unknown))
    }
}

impl KeySpec {
    fn first(&self, args: Args) -> Option<usize> {
        let is_keyword = |keyword| move |index: &usize| is(args[*index], keyword);
        let candidates = |from: u8| usize::from(from)..args.len().saturating_sub(1);
        match self.start {
            Start::Index(index) => Some(index.into()),
            Start::Keyword(keyword, from) => {
                candidates(from).find(is_keyword(keyword)).map(|index| index + 1)
            }
            // Redis calls SORT's destination unknown because the last STORE counts, not the first.
            Start::Unknown if self.flags & key_specs::OW != 0 => {
                candidates(2).rfind(is_keyword("STORE")).map(|index| index + 1)
            }
            Start::Unknown => None,
        }
    }
}
