//! Sine, cosine and arcsine that give the same bits on every platform.
//!
//! `STOREDIST` exposes every digit of a distance, and Redis gets those digits from the C library,
//! whose results are almost always the correctly rounded ones. Rust's functions are not the same
//! in wasm as in a native build, and in wasm are often a last bit away from that. These are Taylor
//! series whose leading terms are summed in double-double arithmetic (Dekker, "A Floating-Point
//! Technique for Extending the Available Precision"), within a thousandth of an ulp before the
//! final rounding. Angles on a globe need no general range reduction.

use std::f64::consts::FRAC_PI_2;

/// The unevaluated sum of two doubles, the second smaller than an ulp of the first.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

const QUARTER_TURN: Wide = Wide(FRAC_PI_2, 6.123233995736766e-17);

impl Wide {
    const fn normalised(high: f64, low: f64) -> Self {
        let sum = high + low;
        Self(sum, low - (sum - high))
    }

    const fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let part = sum - self.0;
        let error = (self.0 - (sum - part)) + (other.0 - part);
        Self::normalised(sum, error + (self.1 + other.1))
    }

    const fn mul(self, other: Self) -> Self {
        let product = self.0 * other.0;
        let (Wide(a, b), Wide(c, d)) = (halves(self.0), halves(other.0));
        let error = ((a * c - product) + a * d + b * c) + b * d;
        Self::normalised(product, error + (self.0 * other.1 + self.1 * other.0))
    }

    /// What is left of `self` after taking away `a` times `b`.
    const fn remainder(self, a: f64, b: f64) -> f64 {
        self.add(Wide(-a, 0.0).mul(Wide(b, 0.0))).0
    }

    const fn div(self, divisor: f64) -> Self {
        let quotient = self.0 / divisor;
        Self::normalised(quotient, self.remainder(quotient, divisor) / divisor)
    }
}

/// Splits a double in two of 26 bits each, whose products are exact.
const fn halves(x: f64) -> Wide {
    let scaled = x * 134_217_729.0;
    let high = scaled - (scaled - x);
    Wide(high, x - high)
}

/// How many terms after the first are too large to sum in plain doubles.
const WIDE_TERMS: usize = 4;

/// x + c₁x³ + c₂x⁵ + …
struct OddSeries<Coefficients: ?Sized> {
    /// What rounding took from the leading coefficients.
    residues: [f64; WIDE_TERMS],
    coefficients: Coefficients,
}

/// Converges for |x| ≤ π/2.
const SINE: &OddSeries<[f64]> = &series::<12>(false);
/// Converges for |x| ≤ 1/2.
const ARCSINE: &OddSeries<[f64]> = &series::<29>(true);

const fn series<const TERMS: usize>(inverse: bool) -> OddSeries<[f64; TERMS]> {
    let mut series = OddSeries { residues: [0.0; WIDE_TERMS], coefficients: [0.0; TERMS] };
    let mut coefficient = Wide(1.0, 0.0);
    let mut index = 0;
    while index < TERMS {
        let power = (2 * index + 1) as f64;
        let factor = if inverse { power * power } else { -1.0 };
        coefficient = coefficient.mul(Wide(factor, 0.0)).div((power + 1.0) * (power + 2.0));
        series.coefficients[index] = coefficient.0;
        if index < WIDE_TERMS {
            series.residues[index] = coefficient.1;
        }
        index += 1;
    }
    series
}

impl OddSeries<[f64]> {
    fn at(&self, x: Wide) -> Wide {
        let square = x.0 * x.0;
        let horner = |terms: &[f64]| terms.iter().rev().fold(0.0, |sum, c| sum * square + c);
        // Places within 200 km of each other, the usual case, need only a small correction to x.
        if x.0.abs() < 1.0 / 64.0 {
            return Wide::normalised(x.0, x.1 + x.0 * square * horner(&self.coefficients[..5]));
        }
        let mut sum = Wide(horner(&self.coefficients[WIDE_TERMS..]), 0.0);
        let square = x.mul(x);
        for index in (0..WIDE_TERMS).rev() {
            sum = sum.mul(square).add(Wide(self.coefficients[index], self.residues[index]));
        }
        x.add(x.mul(square).mul(sum))
    }
}

/// For |x| ≤ π.
pub fn sin(x: f64) -> f64 {
    let mut angle = Wide(x.abs(), 0.0);
    if angle.0 > FRAC_PI_2 {
        angle = QUARTER_TURN.add(QUARTER_TURN).add(Wide(-angle.0, 0.0));
    }
    SINE.at(angle).0.copysign(x)
}

/// For |x| ≤ π.
pub fn cos(x: f64) -> f64 {
    SINE.at(QUARTER_TURN.add(Wide(-x.abs(), 0.0))).0
}

/// For x ≥ 0. Rounding can carry a haversine just past 1, which counts as 1.
pub fn asin(x: f64) -> f64 {
    if x <= 0.5 {
        return ARCSINE.at(Wide(x, 0.0)).0;
    }
    if x >= 1.0 {
        return FRAC_PI_2;
    }
    // asin x = π/2 − 2 asin √((1 − x) / 2)
    let square = (1.0 - x) / 2.0;
    let root = square.sqrt();
    let half = ARCSINE.at(Wide(root, Wide(square, 0.0).remainder(root, root) / (2.0 * root)));
    QUARTER_TURN.add(Wide(-2.0 * half.0, -2.0 * half.1)).0
}
