//! A binary float taken apart, so that one rounding rule and one printer serve both the IEEE
//! double and the x87 long double.

use super::bignum::Bignum;

/// The range and precision of a floating-point type.
pub struct Format {
    /// Bits in the mantissa, the leading one included.
    precision: i32,
    /// The smallest positive value is 2 to this power.
    min_exponent: i32,
    /// Every finite value is below 2 to this power.
    max_exponent: i32,
}

impl Format {
    pub const DOUBLE: Self = Self { precision: 53, min_exponent: -1074, max_exponent: 1024 };
    pub const EXTENDED: Self = Self { precision: 64, min_exponent: -16445, max_exponent: 16384 };

    /// What any value between 10^(`digits` - 1) and 10^`digits` becomes, if all are out of range.
    pub fn saturate(&self, digits: i64) -> Option<Magnitude> {
        // A decimal digit is more than three bits.
        if digits * 3 > i64::from(self.max_exponent) {
            Some(Magnitude::INFINITY)
        } else if digits * 3 < i64::from(self.min_exponent) {
            Some(Magnitude::ZERO)
        } else {
            None
        }
    }

    /// The value nearest to `bits` × 2^`exponent`, ties to even. `inexact` says that the true value
    /// is a fraction of the last bit larger; `bits` must then be wider than the precision.
    pub fn round(&self, bits: u128, exponent: i32, inexact: bool) -> Magnitude {
        if bits == 0 {
            return Magnitude::ZERO;
        }
        let spare = bits.leading_zeros();
        let exponent = exponent - spare as i32;
        let dropped = (128 - self.precision).max(self.min_exponent - exponent);
        let kept = shift_to_nearest(bits << spare, dropped as u32, inexact);
        let exponent = exponent + dropped;
        let rounded = match u64::try_from(kept) {
            Ok(kept) => Magnitude::new(kept, exponent),
            Err(_) => Magnitude::new(1, exponent + 64),
        };
        if rounded.exponent > self.max_exponent - 64 { Magnitude::INFINITY } else { rounded }
    }
}

/// `bits` / 2^`shift` to the nearest integer, ties to even. `inexact` breaks a tie upwards.
fn shift_to_nearest(bits: u128, shift: u32, inexact: bool) -> u128 {
    if shift > 128 {
        return 0;
    }
    let kept = bits >> 1 >> (shift - 1);
    let fraction = bits << (128 - shift);
    let half = 1 << 127;
    kept + u128::from(fraction > half || fraction == half && (inexact || kept & 1 == 1))
}

/// `mantissa` × 2^`exponent`. The mantissa's top bit is set, so the derived order is the numeric one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Magnitude {
    pub exponent: i32,
    pub mantissa: u64,
}

impl Magnitude {
    // Far outside every format, yet safe to subtract from each other.
    pub const ZERO: Self = Self { exponent: -(1 << 24), mantissa: 0 };
    pub const INFINITY: Self = Self { exponent: 1 << 24, mantissa: 1 << 63 };

    pub fn new(mantissa: u64, exponent: i32) -> Self {
        if mantissa == 0 {
            return Self::ZERO;
        }
        let spare = mantissa.leading_zeros();
        Self { exponent: exponent - spare as i32, mantissa: mantissa << spare }
    }

    /// Drops the sign. NaN counts as infinite.
    pub fn from_f64(value: f64) -> Self {
        if !value.is_finite() {
            return Self::INFINITY;
        }
        let (mantissa, exponent) = split_f64(value);
        Self::new(mantissa, exponent)
    }

    /// Exact for a value that [`Format::DOUBLE`] has rounded.
    pub fn to_f64(self) -> f64 {
        match self.exponent + 63 + 1023 {
            ..-52 => 0.0,
            biased @ -52..=0 => f64::from_bits(self.mantissa >> 11 >> (1 - biased)),
            biased @ 1..2047 => f64::from_bits((biased as u64) << 52 | self.mantissa << 1 >> 12),
            _ => f64::INFINITY,
        }
    }

    /// Appends the value as C's `%.Nf` does, for N up to 19.
    pub fn write_fixed(self, decimals: usize, out: &mut Vec<u8>) {
        let start = out.len();
        if self == Self::INFINITY {
            return out.extend_from_slice(b"inf");
        }
        // Digits come out last first, so the text is built backwards and then turned round.
        let scale = 10u64.pow(decimals as u32);
        let (whole, fraction) = self.split_at_point(scale);
        if decimals > 0 {
            push_digits_backwards(fraction, decimals, out);
            out.push(b'.');
        }
        if self.exponent > 0 {
            self.push_huge_backwards(out);
        } else {
            push_digits_backwards(whole, 1, out);
        }
        out[start..].reverse();
    }

    /// The whole part (if the exponent is not positive), and the fraction in units of 1/`scale`.
    fn split_at_point(self, scale: u64) -> (u64, u64) {
        if self.exponent >= 0 {
            return (self.mantissa, 0);
        }
        let shift = self.exponent.unsigned_abs();
        let whole = self.mantissa.checked_shr(shift).unwrap_or(0);
        let scaled = shift_to_nearest(u128::from(self.mantissa) * u128::from(scale), shift, false);
        // The difference is at most `scale`, so the low halves are enough to find it.
        match (scaled as u64).wrapping_sub(whole.wrapping_mul(scale)) {
            fraction if fraction == scale => (whole + 1, 0),
            fraction => (whole, fraction),
        }
    }

    #[cold]
    fn push_huge_backwards(self, out: &mut Vec<u8>) {
        let mut number = Bignum::new(self.mantissa);
        number.shift_left(self.exponent as u32);
        while !number.is_zero() {
            let digits = number.divide(1_000_000_000);
            push_digits_backwards(digits.into(), if number.is_zero() { 1 } else { 9 }, out);
        }
    }
}

/// A finite double's mantissa and exponent as it stores them, without the sign.
pub fn split_f64(value: f64) -> (u64, i32) {
    let fraction = value.to_bits() << 12 >> 12;
    match (value.to_bits() << 1 >> 53) as i32 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

pub fn push_digits_backwards(mut value: u64, min_digits: usize, out: &mut Vec<u8>) {
    let min_len = out.len() + min_digits;
    while value != 0 || out.len() < min_len {
        out.push(b'0' + (value % 10) as u8);
        value /= 10;
    }
}
