//! What the fuzzer must be told about a family of commands, beyond their declarations.

use crate::support::Value;
use crate::support::words::number;

pub struct Family {
    /// Redis's name for the group, as COMMAND DOCS gives it.
    pub group: &'static str,
    /// A value's name in the syntax (or `command.name`), and the words to draw it from.
    pub pools: &'static [(&'static str, &'static str)],
    /// Templates that build small and large values at the start of an episode.
    pub setup: &'static [&'static str],
    /// Templates for what the declared syntax would seldom hit.
    pub templates: &'static [&'static str],
    /// A reply of TYPE, and a command that reads such a value. `key` stands for its key.
    pub inspect: &'static [(&'static str, &'static str)],
    /// Commands that cannot be fuzzed. A container's name stands for all its subcommands.
    pub left_out: &'static [&'static str],
    pub rule: fn(&Call) -> Rule,
}

impl Family {
    pub const DEFAULT: Family = Family {
        group: "",
        pools: &[],
        setup: &[],
        templates: &[],
        inspect: &[],
        left_out: &[],
        rule: |_| Rule::Exact,
    };
}

/// How far Redlet's reply must agree with Redis's.
#[derive(Clone, Copy)]
pub enum Rule {
    Exact,
    /// As `Exact`, for a call whose keyspace events differ on purpose: it stays out of scenes.
    ExactReply,
    /// As the transcripts' `@unordered`.
    Unordered,
    /// As `@pairs`.
    Pairs,
    /// As `@shape`: for a read that depends on chance.
    Shape,
    /// Positive integers may differ by this much: for times.
    Near(i64),
    /// Equal once the function has been applied to both.
    Normalised(fn(&mut Value)),
    /// It changes what its connection is, so it runs only in a scene. It must agree exactly.
    Apart,
    /// It writes what depends on chance or the clock, so it runs on Redlet alone, to test the log.
    Alone,
    /// Never sent: it would take gigabytes, or Redis is at fault, or Redlet differs on purpose.
    Avoid,
}

impl Rule {
    pub fn normalise(self, reply: &mut Value) {
        match self {
            Rule::Unordered => reply.sort(0, 1),
            Rule::Pairs => reply.sort(0, 2),
            Rule::Shape => reply.keep_shape(),
            Rule::Normalised(normalise) => normalise(reply),
            Rule::Exact
            | Rule::ExactReply
            | Rule::Near(_)
            | Rule::Apart
            | Rule::Alone
            | Rule::Avoid => {}
        }
    }
}

/// A command as it will be sent. After mutation, it may hold anything in any place.
pub struct Call<'a> {
    /// As declared: `"set"`, `"object|encoding"`.
    pub name: &'a str,
    /// With the command's name at 0.
    pub words: &'a [Vec<u8>],
}

impl Call<'_> {
    pub fn int(&self, at: usize) -> Option<i64> {
        number(self.words.get(at)?)
    }

    pub fn has(&self, token: &str) -> bool {
        self.after(token).next().is_some()
    }

    /// The position after each use of a token.
    pub fn after(&self, token: &str) -> impl Iterator<Item = usize> {
        (2..=self.words.len())
            .filter(move |at| self.words[at - 1].eq_ignore_ascii_case(token.as_bytes()))
    }

    /// Whether a scan whose cursor is at `at` reads everything in one step, as the templates do.
    pub fn is_whole_scan(&self, at: usize) -> bool {
        self.int(at) == Some(0)
            && self.after("COUNT").eq([at + 2])
            && self.int(at + 2) == Some(100_000)
    }

    /// Whether a lifetime there, in seconds or milliseconds, could end within an episode.
    pub fn is_brief(&self, at: usize) -> bool {
        matches!(self.int(at), Some(1..100_000))
    }
}
