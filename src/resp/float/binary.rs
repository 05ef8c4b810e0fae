//! A binary float taken apart, so that one rounding rule and one printer serve both the IEEE
//! double and the x87 long double.

use super::bignum::Bignum;

pub static POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut power) = ([1; 20], 1);
    while power < powers.len() {
        powers[power] = powers[power - 1] * 10;
        power += 1;
    }
    powers
};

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
        // In two words, as a shift of 128 bits is a function call in wasm.
        let (high, low, exponent) = match ((bits >> 64) as u64, bits as u64) {
            (0, 0) => return Magnitude::ZERO,
            (0, low) => (low, 0, exponent),
            (high, low) => (high, low, exponent + 64),
        };
        let spare = high.leading_zeros();
        let (high, low) = (high << spare | low >> 1 >> (63 - spare), low << spare);
        let exponent = exponent - spare as i32;
        let dropped = (64 - self.precision).max(self.min_exponent - exponent);
        let (kept, fraction) = shift_right(high, low | u64::from(inexact), dropped as u32);
        let rounded = match kept.checked_add(rounds_up(kept, fraction).into()) {
            Some(kept) => Magnitude::new(kept, exponent + dropped),
            None => Magnitude::new(1, exponent + 64),
        };
        if rounded.exponent > self.max_exponent - 64 { Magnitude::INFINITY } else { rounded }
    }
}

/// Shifts a number of two words. The last bit is set if any was lost, which is all that rounding needs.
#[inline]
pub fn shift_right(high: u64, low: u64, shift: u32) -> (u64, u64) {
    let (high, low, lost) = match shift {
        0 => (high, low, 0),
        1..64 => (high >> shift, high << (64 - shift) | low >> shift, low << (64 - shift)),
        64..128 => (0, high >> (shift - 64), high << 1 << (127 - shift) | low),
        _ => (0, 0, high | low),
    };
    (high, low | u64::from(lost != 0))
}

/// Whether `whole` and `fraction` / 2^64 are nearer to the next integer, with ties to even.
#[inline]
fn rounds_up(whole: u64, fraction: u64) -> bool {
    fraction | whole & 1 > 1 << 63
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

    #[inline]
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

    /// Appends the value as C's `%.Nf` does, for N up to 19. `trim` leaves out the zeros that end the
    /// fraction, and the point with the last of them.
    pub fn write_fixed(self, mut decimals: usize, trim: bool, out: &mut Vec<u8>) {
        let start = out.len();
        if self == Self::INFINITY {
            return out.extend_from_slice(b"inf");
        }
        let (whole, mut fraction) = self.split_at_point(POWERS_OF_TEN[decimals]);
        while trim && decimals >= 4 && fraction % 10_000 == 0 {
            (fraction, decimals) = (fraction / 10_000, decimals - 4);
        }
        while trim && decimals > 0 && fraction % 10 == 0 {
            (fraction, decimals) = (fraction / 10, decimals - 1);
        }
        // Digits come out last first, so the text is built backwards and then turned round.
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
        // The fraction with the point just above its word, or further up if there is no whole part.
        let scaled = u128::from(self.mantissa << 64u32.saturating_sub(shift)) * u128::from(scale);
        let (units, rest) =
            shift_right((scaled >> 64) as u64, scaled as u64, shift.saturating_sub(64));
        let last_digit = if scale == 1 { whole } else { units };
        match units + u64::from(rounds_up(last_digit, rest)) {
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
