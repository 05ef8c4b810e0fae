//! The x87's 80-bit float, in software. Redis adds in it for INCRBYFLOAT and prints 17 decimals,
//! which is why 0.1 and 0.2 make 0.3 there.

use core::cmp::Ordering;
use core::ops::{Add, Neg};

use super::float::binary::{Format, Magnitude, shift_right};
use super::float::literal::{Literal, MAX_DIGITS};

/// A long double. It has no NaN: a sum that would be NaN is infinite, and Redis refuses both alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LongDouble {
    /// Never set for zero.
    negative: bool,
    magnitude: Magnitude,
}

impl LongDouble {
    pub const ZERO: Self = Self { negative: false, magnitude: Magnitude::ZERO };
    pub const MAX: Self =
        Self { negative: false, magnitude: Magnitude { exponent: 16384 - 64, mantissa: u64::MAX } };

    fn new(negative: bool, magnitude: Magnitude) -> Self {
        Self { negative: negative && magnitude != Magnitude::ZERO, magnitude }
    }

    /// Reads what C's `strtold` takes, but with no space before it, no NaN, and nothing out of range.
    pub fn parse(text: &[u8]) -> Option<Self> {
        if text.len() >= MAX_DIGITS {
            return None;
        }
        let literal = Literal::parse(text)?;
        let magnitude = literal.round(&Format::EXTENDED);
        (!literal.is_lost_in(magnitude)).then(|| Self::new(literal.negative, magnitude))
    }

    pub fn from_f64(value: f64) -> Self {
        Self::new(value < 0.0, Magnitude::from_f64(value))
    }

    pub fn is_finite(self) -> bool {
        self.magnitude != Magnitude::INFINITY
    }

    /// Appends the value as INCRBYFLOAT prints it: 17 decimals, less the zeros at their end.
    pub fn format(self, out: &mut Vec<u8>) {
        let start = out.len();
        if self.negative {
            out.push(b'-');
        }
        self.magnitude.write_fixed(17, true, out);
        if let b"-0" = &out[start..] {
            out.remove(start);
        }
    }
}

impl Add for LongDouble {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) =
            if self.magnitude < other.magnitude { (other, self) } else { (self, other) };
        let gap = large.magnitude.exponent - small.magnitude.exponent;
        if gap > 66 || !large.is_finite() {
            return large;
        }
        // 63 bits below the mantissa hold the smaller term; one above it holds the carry.
        let (high, low) = shift_right(small.magnitude.mantissa, 0, gap as u32 + 1);
        let aligned = u128::from(high) << 64 | u128::from(low);
        let wide = u128::from(large.magnitude.mantissa) << 63;
        let sum = if large.negative == small.negative { wide + aligned } else { wide - aligned };
        Self::new(large.negative, Format::EXTENDED.round(sum, large.magnitude.exponent - 63, false))
    }
}

impl Neg for LongDouble {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(!self.negative, self.magnitude)
    }
}

impl Ord for LongDouble {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_magnitude = self.magnitude.cmp(&other.magnitude);
        let by_value = if self.negative { by_magnitude.reverse() } else { by_magnitude };
        other.negative.cmp(&self.negative).then(by_value)
    }
}

impl PartialOrd for LongDouble {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::LongDouble;
    use proptest::prelude::*;

    fn parse(text: &str) -> Option<LongDouble> {
        LongDouble::parse(text.as_bytes())
    }

    #[test]
    fn adds_and_prints_as_redis_does() {
        let cases = [
            ("0.1", "0.2", "0.3"),
            ("10.5", "-10.5", "0"),
            ("0", "-0.000000000000000004", "0"),
            ("0", "0.000000000000000006", "0.00000000000000001"),
            ("0", "123456.7890123", "123456.78901230000000311"),
            ("0", "12345678901234567890123456", "12345678901234567890337792"),
            ("0x1p64", "-0.5", "18446744073709551616"),
            ("0x1p64", "-0x8000000000000001p-64", "18446744073709551615"),
            ("2e-4951", "-1e3", "-1000"),
        ];
        for (a, b, expected) in cases {
            let mut text = Vec::new();
            (parse(a).unwrap() + parse(b).unwrap()).format(&mut text);
            assert_eq!(String::from_utf8(text).unwrap(), expected, "{a} + {b}");
        }
    }

    #[test]
    fn keeps_to_its_range() {
        for text in ["1.2e4932", "1e-4951", "nan", " 1", "", &"0".repeat(5120)] {
            assert_eq!(parse(text), None, "{text}");
        }
        let (huge, infinity) = (parse("1e4932").unwrap(), parse("inf").unwrap());
        assert!(
            huge.is_finite() && !(huge + huge).is_finite() && !(infinity + -infinity).is_finite()
        );
    }

    proptest! {
        #![proptest_config(crate::types::seeded(2000))]

        #[test]
        fn holds_every_64_bit_integer(a: i64, b: i64) {
            let [a, b, sum] = [a.into(), b.into(), i128::from(a) + i128::from(b)].map(|n| parse(&n.to_string()).unwrap());
            prop_assert_eq!(a + b, sum);
        }

        #[test]
        fn orders_as_doubles_do(a: f64, b: f64) {
            prop_assert_eq!(LongDouble::from_f64(a).partial_cmp(&LongDouble::from_f64(b)), a.partial_cmp(&b));
        }
    }
}
