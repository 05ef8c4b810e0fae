//! The two ends of a range, by rank, by score or by name.

use crate::commands::args::{index_range, integer};
use crate::resp::{Error, Result, parse_f64_loosely};
use crate::types::{Cut, SortedSet};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    Rank,
    Score,
    Name,
}

pub enum Bounds<'a> {
    Ranks(i64, i64),
    Cuts(Cut<'a>, Cut<'a>),
}

impl<'a> Bounds<'a> {
    pub fn parse(by: By, min: &'a [u8], max: &'a [u8]) -> Result<Self> {
        Ok(match by {
            By::Rank => Self::Ranks(integer(min)?, integer(max)?),
            By::Score => Self::Cuts(score_cut(min, false)?, score_cut(max, true)?),
            By::Name => Self::Cuts(name_cut(min, false)?, name_cut(max, true)?),
        })
    }

    /// The ranks within these bounds. With `reverse`, bounds that are ranks count from the top.
    pub fn ranks(&self, set: &SortedSet, reverse: bool) -> Range<usize> {
        match self {
            Self::Ranks(start, stop) => {
                part(0..set.len(), index_range(*start, *stop, set.len()), reverse)
            }
            Self::Cuts(min, max) => set.between(min, max),
        }
    }
}

/// The ranks at some offsets into a range, from its start or from its end.
pub fn part(ranks: Range<usize>, offsets: Range<usize>, from_end: bool) -> Range<usize> {
    let (near, far) = (offsets.start.min(ranks.len()), offsets.end.min(ranks.len()));
    if from_end { ranks.end - far..ranks.end - near } else { ranks.start + near..ranks.start + far }
}

/// `1.5` includes that score and `(1.5` leaves it out.
fn score_cut(arg: &[u8], is_max: bool) -> Result<Cut<'static>> {
    let open = arg.strip_prefix(b"(");
    let score = parse_f64_loosely(open.unwrap_or(arg))
        .ok_or(Error::Text("ERR min or max is not a float"))?;
    Ok(if is_max == open.is_none() { Cut::after_score(score) } else { Cut::before_score(score) })
}

/// `[a` includes that name and `(a` leaves it out; `-` and `+` are the ends of the set.
fn name_cut(arg: &[u8], is_max: bool) -> Result<Cut<'_>> {
    match (arg, is_max) {
        ([b'-'] | [b'-', 0, ..], _) => Ok(Cut::START),
        ([b'+'] | [b'+', 0, ..], _) => Ok(Cut::END),
        ([b'[', name @ ..], true) | ([b'(', name @ ..], false) => Ok(Cut::after_name(name)),
        ([b'[' | b'(', name @ ..], _) => Ok(Cut::before_name(name)),
        _ => Err(Error::Text("ERR min or max not valid string range item")),
    }
}
