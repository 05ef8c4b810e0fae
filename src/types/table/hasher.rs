//! The hash function, keyed by a secret so that no one can choose keys that collide.

use foldhash::{SharedSeed, quality::FoldHasher};
use std::{hash::Hasher as _, sync::OnceLock};

static SECRET: OnceLock<SharedSeed> = OnceLock::new();

/// Gives the secret to the tables that take their first item from now on. Later calls do nothing.
pub fn seed_hasher(seed: u64) {
    SECRET.get_or_init(|| SharedSeed::from_u64(seed));
}

#[derive(Clone, Copy)]
pub struct Hasher(&'static SharedSeed);

impl Hasher {
    pub fn current() -> Self {
        Self(SECRET.get().unwrap_or(SharedSeed::global_fixed()))
    }

    #[inline]
    pub fn hash(self, key: &[u8]) -> KeyHash {
        let mut hasher = FoldHasher::with_seed(0x243f_6a88_85a3_08d3, self.0);
        hasher.write(key);
        KeyHash(hasher.finish())
    }
}

/// One half of the hash chooses the segment, and the other the bucket within it.
#[derive(Clone, Copy)]
pub struct KeyHash(u64);

impl KeyHash {
    /// The key's place in `0..2^32`, bent so that keys lie twice as densely at one end as at the
    /// other. Evenly filled segments would all split at once, and leave the whole table half empty.
    #[inline(always)]
    pub fn position(self) -> u32 {
        let even = (self.0 >> 32) as u32;
        even - ((u64::from(even) * u64::from(!even)) >> 32) as u32 / 3
    }

    /// hashbrown takes its tag from the top of a `usize`, so both halves hold the same bits.
    #[inline(always)]
    pub fn within_segment(self) -> u64 {
        self.0 << 32 | u64::from(self.0 as u32)
    }
}
