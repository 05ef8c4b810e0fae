//! Grisu2, from Florian Loitsch, "Printing Floating-Point Numbers Quickly and Accurately with
//! Integers" (PLDI 2010).
//!
//! The double and the two ends of its rounding interval are scaled by a cached power of ten, in 64
//! bits. Digits of the upper end are then taken until what is left of it fits inside the interval.
//! The result always reads back as the same double, but now and then is not the shortest that does
//! (1e23 gives 9.999999999999999e22). Redis prints those digits, so a newer algorithm will not do.

use super::binary::{Magnitude, split_f64};

const FIRST_POWER: i32 = -348;
const POWER_STEP: i32 = 8;
const POWER_COUNT: usize = 87;

/// The mantissas of 10^-348, 10^-340, … 10^340.
static CACHED_POWERS: [u64; POWER_COUNT] = {
    let mut powers = [0; POWER_COUNT];
    let mut index = 0;
    while index < POWER_COUNT {
        powers[index] = power_of_ten_mantissa(FIRST_POWER + POWER_STEP * index as i32);
        index += 1;
    }
    powers
};

/// Works in 124 bits, where the error of 348 steps stays far below the 64 that are kept.
const fn power_of_ten_mantissa(power: i32) -> u64 {
    let mut bits = 1u128 << 127;
    let mut steps = power.abs();
    while steps > 0 {
        bits = if power < 0 { bits / 10 } else { (bits >> 4) * 10 };
        bits <<= bits.leading_zeros();
        steps -= 1;
    }
    (bits >> 63).div_ceil(2) as u64
}

/// A power of ten that leaves 32 to 60 bits after the point when it scales a mantissa with this
/// exponent: the power, its mantissa, and that number of bits.
fn cached_power(exponent: i32) -> (i32, u64, u32) {
    // Two entries may qualify, and round differently; this estimate leads to the one Redis takes.
    let estimate = (-f64::from(exponent + 87) * core::f64::consts::LOG10_2) as i32;
    let mut index = (estimate - FIRST_POWER) / POWER_STEP;
    loop {
        let power = FIRST_POWER + POWER_STEP * index;
        // 217,706 / 2^16 is log2(10).
        let fraction_bits = -(exponent + ((power * 217_706) >> 16) + 1);
        match fraction_bits {
            61.. => index += 1,
            ..32 => index -= 1,
            _ => return (power, CACHED_POWERS[index as usize], fraction_bits as u32),
        }
    }
}

/// Digits and a power of ten whose product reads back as `value`, which is finite and not zero.
pub fn to_decimal(value: f64) -> (u64, i32) {
    let (mantissa, exponent) = split_f64(value);
    let upper = Magnitude::new(2 * mantissa + 1, exponent - 1);
    let half_step = 1 << (exponent - 1 - upper.exponent);
    let exact = upper.mantissa - half_step;
    // The next double below a power of two is half as far away.
    let lower = exact - if mantissa == 1 << 52 { half_step / 2 } else { half_step };

    let (power, factor, fraction_bits) = cached_power(upper.exponent);
    let scale = |bits: u64| ((u128::from(bits) * u128::from(factor) + (1 << 63)) >> 64) as u64;
    // Each end moves inwards by the most that scaling can have moved it.
    let (upper, lower) = (scale(upper.mantissa) - 1, scale(lower) + 1);
    let interval = Interval { width: upper - lower, to_value: upper - scale(exact) };
    let (digits, position) = interval.cut(upper, fraction_bits);
    (digits, position - power)
}

/// The numbers that read back as the double, as distances below the upper end.
struct Interval {
    width: u64,
    to_value: u64,
}

impl Interval {
    /// The shortest head of `upper` that lies inside, and the power of ten of its last digit.
    fn cut(mut self, upper: u64, fraction_bits: u32) -> (u64, i32) {
        let one = 1 << fraction_bits;
        let (mut digits, mut rest) = (upper >> fraction_bits, upper & (one - 1));
        let (mut position, mut unit) = (0, one);
        // Past the point, Redis counts the lower end itself as outside.
        while rest > self.width || position < 0 && rest == self.width {
            rest *= 10;
            self.width *= 10;
            self.to_value *= 10;
            digits = digits * 10 + (rest >> fraction_bits);
            rest &= one - 1;
            position -= 1;
        }
        while position >= 0 && rest + digits % 10 * unit <= self.width {
            rest += digits % 10 * unit;
            digits /= 10;
            unit *= 10;
            position += 1;
        }
        (digits - self.steps_to_value(rest, unit), position)
    }

    /// How many units to take from the last digit to come nearest to the double and stay inside.
    fn steps_to_value(&self, mut rest: u64, unit: u64) -> u64 {
        let mut steps = 0;
        while rest < self.to_value
            && self.width - rest >= unit
            && (rest + unit).abs_diff(self.to_value) < self.to_value - rest
        {
            rest += unit;
            steps += 1;
        }
        steps
    }
}
