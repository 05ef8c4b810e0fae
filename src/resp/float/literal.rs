//! The float syntax of C's `strtod`, bar NaN, and its exact conversion to binary.
//!
//! A literal is an integer of significant digits times a power of ten, and 10^n is 5^n × 2^n. With
//! up to 38 digits and |n| ≤ 27, one 128-bit multiplication or division by 5^|n| gives more bits
//! than any format keeps. All other literals take the same steps on a [`Bignum`]. There is no table
//! of cached powers, which would be 10 kB to download.

use super::bignum::Bignum;
use super::binary::{Format, Magnitude, POWERS_OF_TEN};

/// The most digits that always fit 128 bits, in base ten and in base sixteen.
const WIDE_DIGITS: [usize; 2] = [38, 32];
/// The most decimal digits that always fit 64 bits.
const NARROW_DIGITS: usize = 19;
/// 5^27 is the largest power of five below 2^63.
const MAX_FAST_POWER: u64 = 27;
/// Later digits only break ties: a double's longest tie has 768 digits, and Redis refuses a long
/// double of this length.
pub const MAX_DIGITS: usize = 5120;
/// A written exponent stops growing here, where no number of digits can bring the value into range.
const MAX_EXPONENT: i64 = 1 << 40;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Decimal,
    Hexadecimal,
    Infinity,
}

pub struct Literal<'a> {
    pub negative: bool,
    kind: Kind,
    /// The digits as written, with the point if there is one.
    written: &'a [u8],
    /// How many digits there are, from the first that is not zero.
    count: usize,
    /// The value of the first of those digits, as many as fit.
    leading: u128,
    /// The power (of ten, or for hexadecimal of two) by which the digits, as an integer, are scaled.
    exponent: i64,
}

impl<'a> Literal<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (negative, text) = split_sign(text);
        let (kind, written) = match text {
            [b'0', b'x' | b'X', digits @ ..] => (Kind::Hexadecimal, digits),
            [b'i' | b'I', ..] => (Kind::Infinity, text),
            _ => (Kind::Decimal, text),
        };
        let mut literal = Self { negative, kind, written, count: 0, leading: 0, exponent: 0 };
        if kind == Kind::Infinity {
            let known = text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity");
            return known.then_some(literal);
        }
        let marker = if kind == Kind::Decimal { b'e' } else { b'p' };
        match literal.scan_digits()? {
            [] => {}
            [first, rest @ ..] if first | 0x20 == marker => {
                literal.exponent += parse_exponent(rest)?
            }
            _ => return None,
        }
        Some(literal)
    }

    /// Takes in the digits and the point, and returns the text after them.
    fn scan_digits(&mut self) -> Option<&'a [u8]> {
        let hexadecimal = self.kind == Kind::Hexadecimal;
        let radix = if hexadecimal { 16 } else { 10 };
        let (mut point, mut end) = (None, 0);
        for &byte in self.written {
            match char::from(byte).to_digit(radix) {
                Some(0) if self.count == 0 => {}
                Some(digit) => self.push_digit(digit, radix),
                None if byte == b'.' && point.is_none() => point = Some(end),
                None => break,
            }
            end += 1;
        }
        let decimals = point.map_or(0, |point| end - point - 1) as i64;
        self.exponent = -decimals * if hexadecimal { 4 } else { 1 };
        let rest;
        (self.written, rest) = self.written.split_at(end);
        (end > usize::from(point.is_some())).then_some(rest)
    }

    #[inline(always)]
    fn push_digit(&mut self, digit: u32, radix: u32) {
        // Wasm has no 128-bit multiplication, so the common lengths avoid one.
        if self.count < 16 {
            self.leading = (self.leading as u64 * u64::from(radix) + u64::from(digit)).into();
        } else if self.count < WIDE_DIGITS[self.kind as usize] {
            self.leading = self.leading * u128::from(radix) + u128::from(digit);
        }
        self.count += 1;
    }

    /// The digits and the power of ten, if the literal is decimal and its digits fit 64 bits.
    pub fn narrow(&self) -> Option<(u64, i64)> {
        let narrow = self.kind == Kind::Decimal && self.count <= NARROW_DIGITS;
        narrow.then_some((self.leading as u64, self.exponent))
    }

    /// Whether `rounded` is zero or infinite only because the literal is out of range.
    pub fn is_lost_in(&self, rounded: Magnitude) -> bool {
        self.count > 0 && (rounded == Magnitude::ZERO || rounded == Magnitude::INFINITY)
    }

    /// The nearest magnitude that `format` has.
    pub fn round(&self, format: &Format) -> Magnitude {
        match self.kind {
            Kind::Infinity => Magnitude::INFINITY,
            _ if self.count == 0 => Magnitude::ZERO,
            Kind::Hexadecimal => self.round_hexadecimal(format),
            Kind::Decimal => match self.narrow() {
                Some((digits, 0)) => format.round(digits.into(), 0, false),
                Some((digits, exponent @ -13..0)) => {
                    round_short(digits, -exponent as usize, format)
                }
                _ => self.round_wide(format).unwrap_or_else(|| self.round_long(format)),
            },
        }
    }

    fn significant_digits(&self) -> impl Iterator<Item = u8> {
        self.written.iter().copied().filter(|&byte| byte != b'.').skip_while(|&byte| byte == b'0')
    }

    fn round_hexadecimal(&self, format: &Format) -> Magnitude {
        let kept = self.count.min(WIDE_DIGITS[Kind::Hexadecimal as usize]);
        let exponent = self.exponent + 4 * (self.count - kept) as i64;
        let inexact = self.significant_digits().skip(kept).any(|byte| byte != b'0');
        format.round(self.leading, exponent.clamp(-1 << 20, 1 << 20) as i32, inexact)
    }

    fn round_wide(&self, format: &Format) -> Option<Magnitude> {
        let power = self.exponent.unsigned_abs();
        if self.count > WIDE_DIGITS[Kind::Decimal as usize] || power > MAX_FAST_POWER {
            return None;
        }
        let (fives, exponent) = (u128::from(5u64.pow(power as u32)), self.exponent as i32);
        let spare = self.leading.leading_zeros();
        if exponent >= 0 {
            let fits = spare + fives.leading_zeros() >= 128;
            return fits.then(|| format.round(self.leading * fives, exponent, false));
        }
        let dividend = self.leading << spare;
        let quotient = dividend / fives;
        let inexact = (quotient as u64).wrapping_mul(fives as u64) != dividend as u64;
        Some(format.round(quotient, exponent - spare as i32, inexact))
    }

    #[cold]
    fn round_long(&self, format: &Format) -> Magnitude {
        if let Some(limit) = format.saturate(self.exponent + self.count as i64) {
            return limit;
        }
        let (mut number, mut inexact) = (Bignum::default(), false);
        for (index, byte) in self.significant_digits().enumerate() {
            if index < MAX_DIGITS {
                number.multiply_add(10, u32::from(byte - b'0'));
            } else {
                inexact |= byte != b'0';
            }
        }
        let power = (self.exponent + self.count.saturating_sub(MAX_DIGITS) as i64) as i32;
        // A division by five takes fewer than three bits; 128 must be left.
        let headroom = 128 - 3 * power.min(0);
        number.shift_left(headroom as u32);
        inexact |= number.scale_by_five(power);
        let (bits, below, any_below) = number.leading_bits();
        format.round(bits, power + below - headroom, inexact || any_below)
    }
}

/// Long division by a power of five that fits 32 bits, which takes no 128-bit arithmetic.
/// The quotient is over 2^95 / 5^13, so it has at least 65 bits.
fn round_short(digits: u64, decimals: usize, format: &Format) -> Magnitude {
    let (fives, spare) = (POWERS_OF_TEN[decimals] >> decimals, digits.leading_zeros());
    let step = |dividend: u64| (u128::from(dividend / fives), dividend % fives);
    let (high, remainder) = step(digits << spare);
    let (low, remainder) = step(remainder << 32);
    let exponent = -(decimals as i32 + spare as i32 + 32);
    format.round(high << 32 | low, exponent, remainder != 0)
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let mut exponent = 0;
    for &byte in digits {
        exponent = (exponent * 10 + i64::from(char::from(byte).to_digit(10)?)).min(MAX_EXPONENT);
    }
    (!digits.is_empty()).then_some(if negative { -exponent } else { exponent })
}
