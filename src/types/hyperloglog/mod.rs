//! HyperLogLog, as functions on a string's bytes, in the layout that Redis stores.
//!
//! The low 14 bits of an element's hash choose one of 16,384 registers, which keeps the greatest
//! rank seen: one more than the number of trailing zeros in the other 50 bits.
//!
//! | Bytes | Content |
//! |---|---|
//! | 0..4 | `HYLL` |
//! | 4 | 0 for dense, 1 for sparse; three unused bytes follow |
//! | 8..16 | The last estimate, little-endian; the top bit says that it is stale |
//! | 16.. | The registers: see `dense` and `sparse` |

mod dense;
mod estimate;
mod sparse;
#[cfg(test)]
mod tests;

use estimate::Histogram;

const INDEX_BITS: u32 = 14;
const REGISTERS: usize = 1 << INDEX_BITS;
const RANK_BITS: u32 = 64 - INDEX_BITS;

const ENCODING: usize = 4;
const DENSE: u8 = 0;
const SPARSE: u8 = 1;
const CACHE: usize = 8;
const HEADER: usize = 16;
const STALE: u8 = 0x80;

/// The length of a dense value.
const DENSE_SIZE: usize = HEADER + REGISTERS * 6 / 8;

/// A value to which nothing was added.
pub const EMPTY: &[u8] = b"HYLL\x01\0\0\0\0\0\0\0\0\0\0\x80\x7f\xff";

/// The header is right, but the registers cannot be.
#[derive(PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub struct Corrupt;

/// Whether a string has a HyperLogLog's header. Every other function here requires it.
pub fn is_valid(value: &[u8]) -> bool {
    value.len() >= HEADER
        && value.starts_with(b"HYLL")
        && (value[ENCODING] == SPARSE || (is_dense(value) && value.len() == DENSE_SIZE))
}

fn is_dense(value: &[u8]) -> bool {
    value[ENCODING] == DENSE
}

/// What an element does to a value: it lifts one register to at least a rank.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug))]
pub struct Sample {
    index: usize,
    rank: u8,
}

impl Sample {
    pub fn of(element: &[u8]) -> Self {
        let hash = murmur64a(element);
        let rank = (hash >> INDEX_BITS | 1 << RANK_BITS).trailing_zeros() + 1;
        Self { index: hash as usize % REGISTERS, rank: rank as u8 }
    }

    /// Says whether the value changed. A sparse one turns dense sooner than grow past
    /// `sparse_limit` bytes.
    pub fn add_to(self, value: &mut Vec<u8>, sparse_limit: usize) -> Result<bool, Corrupt> {
        if !is_dense(value) {
            let start = &mut sparse::Cursor::default();
            if let Some(changed) = sparse::raise(value, start, self, sparse_limit)? {
                return Ok(changed);
            }
            let mut union = Union::default();
            union.include(value)?;
            union.store_dense(value);
        }
        let rises = dense::get(value, self.index) < self.rank;
        if rises {
            dense::set(value, self.index, self.rank);
            mark_stale(value);
        }
        Ok(rises)
    }
}

fn mark_stale(value: &mut [u8]) {
    value[HEADER - 1] |= STALE;
}

/// The estimate in the header, unless a register changed since it was put there.
pub fn cached_count(value: &[u8]) -> Option<i64> {
    let count = i64::from_le_bytes(*value[CACHE..].first_chunk()?);
    (count >= 0).then_some(count)
}

pub fn set_cached_count(value: &mut [u8], count: i64) {
    value[CACHE..HEADER].copy_from_slice(&count.to_le_bytes());
}

/// Estimates the number of distinct elements from the registers.
pub fn count(value: &[u8]) -> Result<i64, Corrupt> {
    if is_dense(value) {
        let mut union = Union::default();
        union.include(value)?;
        return union.count();
    }
    let mut histogram: Histogram = [0; 64];
    sparse::each_run(value, &mut |_, run| histogram[usize::from(run.rank)] += run.length as u32)?;
    estimate::estimate(&histogram)
}

/// The greatest rank of each register among several values, a byte each.
pub struct Union {
    ranks: Vec<u8>,
    has_dense: bool,
}

impl Default for Union {
    fn default() -> Self {
        Self { ranks: vec![0; REGISTERS], has_dense: false }
    }
}

impl Union {
    pub fn include(&mut self, value: &[u8]) -> Result<(), Corrupt> {
        if is_dense(value) {
            self.has_dense = true;
            dense::unpack_greater(value, &mut self.ranks);
            return Ok(());
        }
        sparse::each_run(value, &mut |first, run| {
            if run.rank > 0 {
                for rank in &mut self.ranks[first..first + run.length] {
                    *rank = run.rank.max(*rank);
                }
            }
        })
    }

    pub fn count(&self) -> Result<i64, Corrupt> {
        estimate::estimate(&estimate::histogram(&self.ranks))
    }

    /// Writes the union over `value`, which is empty or was included. It stays sparse if every
    /// part was sparse and the result fits.
    pub fn store(&self, value: &mut Vec<u8>, sparse_limit: usize) {
        mark_stale(value);
        let mut cursor = sparse::Cursor::default();
        let mut raise = |(index, &rank): (usize, &u8)| {
            let sample = Sample { index, rank };
            rank == 0
                || matches!(sparse::raise(value, &mut cursor, sample, sparse_limit), Ok(Some(_)))
        };
        if self.has_dense || !self.ranks.iter().enumerate().all(&mut raise) {
            self.store_dense(value);
        }
    }

    fn store_dense(&self, value: &mut Vec<u8>) {
        value[ENCODING] = DENSE;
        value.resize(DENSE_SIZE, 0);
        dense::pack(&self.ranks, value);
    }
}

/// Austin Appleby's MurmurHash64A, with the seed that makes estimates equal to Redis's.
fn murmur64a(bytes: &[u8]) -> u64 {
    const SEED: u64 = 0xadc8_3b19;
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let fold = |bits: u64| bits ^ bits >> 47;
    let (words, tail) = bytes.as_chunks();
    let mut hash = SEED ^ (bytes.len() as u64).wrapping_mul(FACTOR);
    for word in words {
        let mixed = fold(u64::from_le_bytes(*word).wrapping_mul(FACTOR)).wrapping_mul(FACTOR);
        hash = (hash ^ mixed).wrapping_mul(FACTOR);
    }
    if !tail.is_empty() {
        let word = tail.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        hash = (hash ^ word).wrapping_mul(FACTOR);
    }
    fold(fold(hash).wrapping_mul(FACTOR))
}
