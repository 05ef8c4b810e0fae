//! A string read as bits. Bit 0 is the highest bit of the first byte, and every bit past the end is 0.
//!
//! Offsets are `u64`, since a string may hold more bits than a 32-bit `usize` can count.

mod block;
mod combine;
mod field;
#[cfg(test)]
mod tests;

use core::ops::Range;

pub use combine::{Operator, combine};
pub use field::{Field, Overflow};

fn byte_at(bytes: &[u8], index: u64) -> u8 {
    let byte = usize::try_from(index).ok().and_then(|i| bytes.get(i));
    byte.copied().unwrap_or(0)
}

fn mask(offset: u64) -> u8 {
    0x80 >> (offset % 8)
}

pub fn get(bytes: &[u8], offset: u64) -> bool {
    byte_at(bytes, offset / 8) & mask(offset) != 0
}

/// Sets a bit that lies within `bytes`.
pub fn set(bytes: &mut [u8], offset: u64, bit: bool) {
    let byte = &mut bytes[(offset / 8) as usize];
    *byte = *byte & !mask(offset) | if bit { mask(offset) } else { 0 };
}

/// Cuts a range of bits into those before its first whole byte, its whole bytes, and those after them.
fn split(bits: Range<u64>) -> (Range<u64>, Range<usize>, Range<u64>) {
    let start = bits.start.next_multiple_of(8).min(bits.end);
    let end = (bits.end / 8 * 8).max(start);
    let whole = (start / 8) as usize..(end / 8) as usize;
    (bits.start..start, whole, end..bits.end)
}

/// The number of ones in a range of bits that lies within `bytes`.
pub fn count(bytes: &[u8], bits: Range<u64>) -> u64 {
    let (head, whole, tail) = split(bits);
    let (blocks, rest) = bytes[whole].as_chunks();
    let edges = head.chain(tail).filter(|&at| get(bytes, at)).count() as u32;
    let rest: u32 = rest.iter().map(|byte| byte.count_ones()).sum();
    block::count_ones(blocks) + u64::from(edges + rest)
}

/// The offset of the first bit equal to `bit`, in a range of bits that lies within `bytes`.
pub fn find(bytes: &[u8], bit: bool, bits: Range<u64>) -> Option<u64> {
    let (head, whole, tail) = split(bits);
    let blank = if bit { 0 } else { u64::MAX };
    let (words, _) = bytes[whole].as_chunks();
    let blanks = words.iter().take_while(|&&word| u64::from_ne_bytes(word) == blank);
    let rest = head.end + blanks.count() as u64 * 64..tail.end;
    head.chain(rest).find(|&at| get(bytes, at) == bit)
}
