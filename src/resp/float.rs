//! Doubles as Redis reads and prints them.

mod bignum;
pub(super) mod binary;
mod general;
mod grisu;
pub(super) mod literal;
#[cfg(test)]
mod tests;

use binary::{Format, Magnitude, POWERS_OF_TEN};
pub use general::format_general;
use literal::Literal;

/// Reads a score: what C's `strtod` takes, hexadecimal and `inf` included, but with no space before
/// it, no NaN, and nothing so large or small that it would become infinite or zero.
pub fn parse_f64(text: &[u8]) -> Option<f64> {
    read_f64(text, false)
}

/// Reads a double where Redis calls `strtod` with no further check, as for the ends of a score range.
/// The text ends at a NUL and may start with spaces; empty is zero; out of range is infinite or zero.
pub fn parse_f64_loosely(text: &[u8]) -> Option<f64> {
    let text = text.split(|&byte| byte == 0).next()?;
    match text.iter().position(|byte| !matches!(byte, b' ' | b'\t'..=b'\r')) {
        Some(start) => read_f64(&text[start..], true),
        None => text.is_empty().then_some(0.0),
    }
}

fn read_f64(text: &[u8], saturate: bool) -> Option<f64> {
    let literal = Literal::parse(text)?;
    let value = match literal.narrow() {
        // Both operands are exact, so the hardware rounds once, and rightly.
        Some((digits @ ..=0x20_0000_0000_0000, exponent @ -19..=0)) => {
            digits as f64 / POWERS_OF_TEN[-exponent as usize] as f64
        }
        narrow => {
            let rounded = literal.round(&Format::DOUBLE);
            // Redis has a fast path for these, which does not check the range.
            let saturate = saturate || matches!(narrow, Some((_, -342..=308)));
            if literal.is_lost_in(rounded) && !saturate {
                return None;
            }
            rounded.to_f64()
        }
    };
    Some(if literal.negative { -value } else { value })
}

/// Prints a score, digit for digit as Redis does.
pub fn format_f64(value: f64, buffer: &mut [u8; 32]) -> &[u8] {
    let magnitude = value.abs();
    let mut text = Backwards { start: buffer.len(), buffer };
    if magnitude <= (1u64 << 62) as f64 && magnitude as u64 as f64 == magnitude {
        text.digits(magnitude as u64, 0);
    } else if magnitude.is_finite() {
        let (digits, exponent) =
            short_decimal(magnitude).unwrap_or_else(|| grisu::to_decimal(magnitude));
        text.decimal(digits, exponent);
    } else {
        return non_finite_name(value);
    }
    if value.is_sign_negative() {
        text.byte(b'-');
    }
    &text.buffer[text.start..]
}

/// Appends `value` as C's `%.Nf` does, for N up to 19.
pub fn format_fixed(value: f64, decimals: usize, out: &mut Vec<u8>) {
    if !value.is_finite() {
        return out.extend_from_slice(non_finite_name(value));
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    Magnitude::from_f64(value).write_fixed(decimals, false, out);
}

fn non_finite_name(value: f64) -> &'static [u8] {
    match value {
        f64::INFINITY => b"inf",
        f64::NEG_INFINITY => b"-inf",
        _ => b"nan",
    }
}

/// The digits and power of ten of a fraction with up to three decimals. Such a number lies at least
/// 1/125 of the way into its double's rounding interval, so Grisu2 would find the same digits.
fn short_decimal(value: f64) -> Option<(u64, i32)> {
    let (mut digits, mut exponent) = ((value * 1e3 + 0.5) as u64, -3);
    if value >= 1e12 || digits as f64 / 1e3 != value {
        return None;
    }
    while digits % 10 == 0 {
        digits /= 10;
        exponent += 1;
    }
    Some((digits, exponent))
}

/// Text that is written from its end, the order in which division yields digits.
struct Backwards<'a> {
    buffer: &'a mut [u8; 32],
    start: usize,
}

impl Backwards<'_> {
    fn byte(&mut self, byte: u8) {
        self.start -= 1;
        self.buffer[self.start] = byte;
    }

    /// Writes the last `count` digits of `value` and returns the others.
    fn last_digits(&mut self, mut value: u64, count: i32) -> u64 {
        for _ in 0..count {
            self.byte(b'0' + (value % 10) as u8);
            value /= 10;
        }
        value
    }

    /// Writes `value` with a point before its last `decimals` digits.
    fn digits(&mut self, mut value: u64, decimals: i32) {
        if decimals > 0 {
            value = self.last_digits(value, decimals);
            self.byte(b'.');
        }
        value = self.last_digits(value, 1);
        while value != 0 {
            value = self.last_digits(value, 1);
        }
    }

    /// Writes `digits` × 10^`exponent`, in the notation that Redis chooses for it.
    fn decimal(&mut self, digits: u64, exponent: i32) {
        let decimals = digits.ilog10() as i32;
        let scientific = exponent + decimals;
        if (0..8).contains(&exponent) {
            self.last_digits(0, exponent);
            self.digits(digits, 0);
        } else if exponent < 0 && (exponent > -7 || scientific.abs() < 4) {
            self.digits(digits, -exponent);
        } else {
            self.digits(scientific.unsigned_abs().into(), 0);
            self.byte(if scientific < 0 { b'-' } else { b'+' });
            self.byte(b'e');
            self.digits(digits, decimals);
        }
    }
}
