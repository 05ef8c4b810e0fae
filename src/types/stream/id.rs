//! The ID of a stream entry: a time in milliseconds, and a sequence number within it.

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(Debug))]
pub struct Id {
    pub ms: u64,
    pub seq: u64,
}

impl Id {
    pub const MIN: Self = Self { ms: 0, seq: 0 };
    pub const MAX: Self = Self { ms: u64::MAX, seq: u64::MAX };

    pub fn next(self) -> Option<Self> {
        u128::from(self).checked_add(1).map(Self::from)
    }

    pub fn previous(self) -> Option<Self> {
        u128::from(self).checked_sub(1).map(Self::from)
    }
}

impl From<Id> for u128 {
    fn from(id: Id) -> Self {
        Self::from(id.ms) << 64 | Self::from(id.seq)
    }
}

impl From<u128> for Id {
    fn from(number: u128) -> Self {
        Self { ms: (number >> 64) as u64, seq: number as u64 }
    }
}
