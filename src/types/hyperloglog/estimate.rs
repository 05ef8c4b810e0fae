//! The improved raw estimator of Otmar Ertl, "New cardinality estimation algorithms for
//! HyperLogLog sketches" (2017). It needs only how many registers hold each rank, and no table of
//! corrections: σ accounts for the empty registers and τ for the full ones.

use super::{Corrupt, RANK_BITS, REGISTERS};

/// The number of registers of each rank.
pub type Histogram = [u32; 64];

pub fn histogram(ranks: &[u8]) -> Histogram {
    // Neighbours tend to share a rank; with a tally each, no increment waits for the last one.
    let mut tallies = [[0; 64]; 4];
    for &[a, b, c, d] in ranks.as_chunks().0 {
        tallies[0][usize::from(a % 64)] += 1;
        tallies[1][usize::from(b % 64)] += 1;
        tallies[2][usize::from(c % 64)] += 1;
        tallies[3][usize::from(d % 64)] += 1;
    }
    std::array::from_fn(|rank| tallies.iter().map(|tally| tally[rank]).sum())
}

/// Registers that stand for more elements than there are hashes cannot have come from any.
pub fn estimate(histogram: &Histogram) -> Result<i64, Corrupt> {
    const ALPHA: f64 = 0.5 / std::f64::consts::LN_2;
    const M: f64 = REGISTERS as f64;
    let full = RANK_BITS as usize + 1;
    let mut sum = M * tau((M - f64::from(histogram[full])) / M);
    for &registers in histogram[1..full].iter().rev() {
        sum = (sum + f64::from(registers)) * 0.5;
    }
    sum += M * sigma(f64::from(histogram[0]) / M);
    let estimate = (ALPHA * M * M / sum).round();
    if estimate < i64::MAX as f64 { Ok(estimate as i64) } else { Err(Corrupt) }
}

/// x + Σ x^(2^k) · 2^(k-1), for k from 1, summed until it stops changing.
fn sigma(x: f64) -> f64 {
    if x == 1.0 {
        return f64::INFINITY;
    }
    let (mut power, mut weight, mut sum) = (x, 1.0, x);
    loop {
        power *= power;
        let next = sum + power * weight;
        if next == sum {
            return sum;
        }
        (sum, weight) = (next, weight * 2.0);
    }
}

/// (1 - x - Σ (1 - x^(2^-k))² · 2^-k) / 3, for k from 1, likewise.
fn tau(x: f64) -> f64 {
    if x == 0.0 {
        return 0.0;
    }
    let (mut root, mut weight, mut sum) = (x, 0.5, 1.0 - x);
    loop {
        root = root.sqrt();
        let next = sum - (1.0 - root) * (1.0 - root) * weight;
        if next == sum {
            return sum / 3.0;
        }
        (sum, weight) = (next, weight * 0.5);
    }
}
