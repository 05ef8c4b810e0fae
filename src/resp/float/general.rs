//! C's `%.17g`: the exact decimal expansion of a double, rounded to 17 digits.

use super::bignum::Bignum;
use super::binary::{push_digits_backwards, split_f64};
use super::format_f64;

const DIGITS: usize = 17;

/// Appends `value` as ZSCAN prints the scores of a large set.
pub fn format_general(value: f64, out: &mut Vec<u8>) {
    if !value.is_finite() || value.abs() < 1e17 && value.trunc() == value {
        return out.extend_from_slice(format_f64(value, &mut [0; 32]));
    }
    if value < 0.0 {
        out.push(b'-');
    }
    let (digits, exponent) = leading_digits(value);
    let is_plain = (-4..DIGITS as i32).contains(&exponent);
    let (start, zeros) = (out.len(), if is_plain { (-exponent).max(0) as usize } else { 0 });
    push_digits_backwards(digits, DIGITS + zeros, out);
    out[start..].reverse();
    out.insert(start + 1 + if is_plain { exponent.max(0) as usize } else { 0 }, b'.');
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    out.pop_if(|byte| *byte == b'.');
    if !is_plain {
        out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        let start = out.len();
        push_digits_backwards(exponent.unsigned_abs().into(), 2, out);
        out[start..].reverse();
    }
}

/// The first 17 digits, rounded to nearest with ties to even, and the first one's power of ten.
fn leading_digits(value: f64) -> (u64, i32) {
    const LIMIT: u64 = 10u64.pow(DIGITS as u32);
    let (mantissa, twos) = split_f64(value);
    // Scaled by a power of ten that leaves 18 or 19 digits. 78,913 / 2^18 is log10(2).
    let mut exponent = ((twos + mantissa.ilog2() as i32) * 78_913) >> 18;
    let tens = DIGITS as i32 - exponent;
    let mut number = Bignum::new(mantissa);
    number.shift_left((twos + tens).max(0) as u32);
    let mut inexact = number.scale_by_five(tens);
    let (bits, below, is_cut) = number.leading_bits();
    let shift = (-(twos + tens)).max(0) - below;
    let mut digits = (bits >> shift) as u64;
    inexact |= is_cut || u128::from(digits) << shift != bits;
    if digits >= 10 * LIMIT {
        inexact |= !digits.is_multiple_of(10);
        (digits, exponent) = (digits / 10, exponent + 1);
    }
    let is_tie_to_even = digits % 20 == 5 && !inexact;
    match (digits + 5) / 10 - u64::from(is_tie_to_even) {
        LIMIT => (LIMIT / 10, exponent + 1),
        rounded => (rounded, exponent),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn general(value: f64) -> String {
        let mut text = Vec::new();
        super::format_general(value, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn chooses_the_notation_that_c_does() {
        let cases = [
            (0.1, "0.10000000000000001"),
            (-1234.5, "-1234.5"),
            (-0.0, "-0"),
            (0.0001, "0.0001"),
            (1e-5, "1.0000000000000001e-05"),
            (1e-14, "1e-14"),
            (1e16, "10000000000000000"),
            (1e17, "1e+17"),
            (5e-324, "4.9406564584124654e-324"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        for (value, text) in cases {
            assert_eq!(general(value), text);
        }
    }

    proptest! {
        #![proptest_config(crate::types::seeded(5000))]
        #[test]
        fn rounds_as_std_does(any in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, odd in 1..1u64 << 30) {
            // Short binary fractions make exact ties.
            for value in [any.abs(), odd as f64 / f64::from(1 << 14)] {
                let (digits, exponent) = super::leading_digits(value);
                prop_assert_eq!(format!("{digits}e{exponent}"), format!("{value:.16e}").replace('.', ""));
            }
        }
    }
}
