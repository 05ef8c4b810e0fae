//! Sorted sets.

pub(super) mod add;
mod bounds;
mod combine;
mod pop;
mod range;
mod read;
mod remove;

use super::Context;
use crate::resp::{Reply, Result};
use crate::types::SortedSet;
use std::ops::Range;

pub const FAMILY: super::Family = super::Family {
    group: "sorted-set",
    commands: &[
        add::COMMANDS,
        read::COMMANDS,
        range::COMMANDS,
        remove::COMMANDS,
        pop::COMMANDS,
        combine::COMMANDS,
    ],
};

/// The form of a list of members in a reply.
#[derive(Clone, Copy)]
enum Listing {
    Names,
    /// Names with scores: flat in RESP2, and nested in RESP3.
    Scored,
    /// Names with scores, nested in both protocols.
    Nested,
    /// Names with scores, as further items of an array that has begun.
    Inline,
}

impl Listing {
    fn new(with_scores: bool) -> Self {
        if with_scores { Self::Scored } else { Self::Names }
    }

    fn begin(self, reply: &mut Reply, len: usize) {
        match self {
            Self::Names | Self::Nested => reply.array(len),
            Self::Scored => reply.pairs(len),
            Self::Inline => {}
        }
    }

    fn member(self, reply: &mut Reply, name: &[u8], score: f64) {
        match self {
            Self::Names => return reply.bulk(name),
            Self::Scored => reply.pair(),
            Self::Nested => reply.array(2),
            Self::Inline => {}
        }
        reply.bulk(name);
        reply.double(score);
    }

    fn range(self, reply: &mut Reply, set: &SortedSet, ranks: Range<usize>, reverse: bool) {
        self.begin(reply, ranks.len());
        for (name, score) in set.range(ranks, reverse) {
            self.member(reply, name, score);
        }
    }
}

fn reply_score(reply: &mut Reply, score: Option<f64>) {
    match score {
        Some(score) => reply.double(score),
        None => reply.null(),
    }
}

/// Puts a computed set at a key, packed if it fits, and replies with its size.
pub(super) fn store(
    cx: &mut Context,
    key: &[u8],
    mut set: SortedSet,
    event: &'static str,
) -> Result {
    set.pack(&cx.limits);
    cx.db.check_room()?;
    cx.reply.count(set.len());
    cx.db.store(key, set, event);
    Ok(())
}
