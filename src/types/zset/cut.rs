//! A place between two members in a sorted set's order. Every search finds the rank of one.

use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Cut<'a> {
    /// NaN is neither below nor above any score, which leaves the names to decide.
    pub(super) score: f64,
    name: &'a [u8],
    /// Whether the cut lies after the members that it ties with.
    inclusive: bool,
}

impl<'a> Cut<'a> {
    /// Before every member.
    pub const START: Self = Self::before(f64::NAN, b"");
    /// After every member.
    pub const END: Self = Self::after_score(f64::INFINITY);

    /// Just before where a member with this score and name is, or would be.
    pub(super) const fn before(score: f64, name: &'a [u8]) -> Self {
        Self { score, name, inclusive: false }
    }

    pub fn before_score(score: f64) -> Self {
        Self::before(score, b"")
    }

    pub const fn after_score(score: f64) -> Self {
        Self { score, name: b"", inclusive: true }
    }

    /// Meaningful, as in Redis, only in a set whose scores are all equal.
    pub fn before_name(name: &'a [u8]) -> Self {
        Self::before(f64::NAN, name)
    }

    /// Meaningful, as in Redis, only in a set whose scores are all equal.
    pub fn after_name(name: &'a [u8]) -> Self {
        Self { inclusive: true, ..Self::before_name(name) }
    }

    /// Whether a member lies before this cut. Its name is fetched only to break a tie.
    #[inline(always)]
    pub(super) fn follows<'n>(&self, score: f64, name: impl FnOnce() -> &'n [u8]) -> bool {
        match score.partial_cmp(&self.score) {
            Some(Ordering::Less) => true,
            Some(Ordering::Greater) => false,
            Some(Ordering::Equal) => self.inclusive || name() < self.name,
            None if self.inclusive => name() <= self.name,
            None => name() < self.name,
        }
    }
}
