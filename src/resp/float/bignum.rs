//! Just enough of an unbounded natural number for the slow paths of float conversion.

/// Digits in base 2^32, the least significant first, with no zero at the top.
#[derive(Default)]
pub struct Bignum(Vec<u32>);

/// 5^13 is the largest power of five that fits a limb.
const FIVES_PER_LIMB: u32 = 13;

impl Bignum {
    pub fn new(value: u64) -> Self {
        let mut number = Self(vec![value as u32, (value >> 32) as u32]);
        number.trim();
        number
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        if carry != 0 {
            self.0.push(carry as u32);
        }
    }

    /// Divides in place and returns the remainder.
    pub fn divide(&mut self, divisor: u32) -> u32 {
        let mut remainder = 0;
        for limb in self.0.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*limb);
            *limb = (dividend / u64::from(divisor)) as u32;
            remainder = dividend % u64::from(divisor);
        }
        self.trim();
        remainder as u32
    }

    pub fn shift_left(&mut self, bits: u32) {
        let (zeros, len) = ((bits / 32) as usize, self.0.len());
        self.0.resize(zeros + len, 0);
        self.0.copy_within(..len, zeros);
        self.0[..zeros].fill(0);
        self.multiply_add(1 << (bits % 32), 0);
    }

    /// Multiplies by 5^`power`, rounding down. Returns whether anything was rounded away.
    pub fn scale_by_five(&mut self, power: i32) -> bool {
        let mut inexact = false;
        let mut left = power.unsigned_abs();
        while left > 0 {
            let step = left.min(FIVES_PER_LIMB);
            if power < 0 {
                inexact |= self.divide(5u32.pow(step)) != 0;
            } else {
                self.multiply_add(5u32.pow(step), 0);
            }
            left -= step;
        }
        inexact
    }

    /// The top four limbs, how many bits lie below them, and whether any of those is set.
    pub fn leading_bits(&self) -> (u128, i32, bool) {
        let (low, high) = self.0.split_at(self.0.len().saturating_sub(4));
        let leading = high.iter().rev().fold(0, |bits, &limb| bits << 32 | u128::from(limb));
        (leading, low.len() as i32 * 32, low.iter().any(|&limb| limb != 0))
    }

    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }
}
