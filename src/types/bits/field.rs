//! Integers of any width at any bit offset, highest bit first, as BITFIELD keeps them.

use super::byte_at;

/// What becomes of a value that its field cannot hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Wrap,
    Saturate,
    Fail,
}

/// An integer type whose every value fits an `i64`.
#[derive(Clone, Copy)]
pub struct Field {
    signed: bool,
    width: u32,
}

impl Field {
    pub fn new(signed: bool, width: i64) -> Option<Self> {
        let fits = (1..=63 + i64::from(signed)).contains(&width);
        fits.then_some(Self { signed, width: width as u32 })
    }

    pub fn is_signed(self) -> bool {
        self.signed
    }

    pub fn width(self) -> u64 {
        self.width.into()
    }

    /// The indexes of the bytes that the field touches, and how many bits of the last lie after it.
    fn span(self, offset: u64) -> (core::ops::Range<u64>, u64) {
        let end = offset + self.width();
        (offset / 8..end.div_ceil(8), end.next_multiple_of(8) - end)
    }

    /// Reads the low bits of `raw` as this type.
    fn wrap(self, raw: u64) -> i64 {
        let spare = 64 - self.width;
        if self.signed { (raw << spare) as i64 >> spare } else { (raw << spare >> spare) as i64 }
    }

    pub fn read(self, bytes: &[u8], offset: u64) -> i64 {
        let (indexes, after) = self.span(offset);
        let window = indexes.fold(0, |window, i| window << 8 | u128::from(byte_at(bytes, i)));
        self.wrap((window >> after) as u64)
    }

    /// Writes a field that lies within `bytes`.
    pub fn write(self, bytes: &mut [u8], offset: u64, value: i64) {
        let (indexes, after) = self.span(offset);
        let differing = (value ^ self.read(bytes, offset)) as u64 & u64::MAX >> (64 - self.width);
        let mut flips = u128::from(differing) << after;
        for index in indexes.rev() {
            bytes[index as usize] ^= flips as u8;
            flips >>= 8;
        }
    }

    /// The value that the field takes in place of `value`, unless that is a failure.
    pub fn fit(self, value: i128, overflow: Overflow) -> Option<i64> {
        let wrapped = self.wrap(value as u64);
        if overflow == Overflow::Wrap || i128::from(wrapped) == value {
            return Some(wrapped);
        }
        let max = i64::MAX >> (63 + u32::from(self.signed) - self.width);
        let min = if self.signed { !max } else { 0 };
        (overflow == Overflow::Saturate).then_some(if value < 0 { min } else { max })
    }
}
