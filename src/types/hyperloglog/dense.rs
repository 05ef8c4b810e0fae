//! The dense encoding: six bits a register, lowest bits first, so eight registers fill six bytes.

use super::HEADER;

const MASK: u16 = 0x3f;

/// The first of two bytes that hold a register, and its shift within them. The byte before the
/// register counts too, so that the last register needs no byte past the end.
fn locate(index: usize) -> (usize, usize) {
    let last_bit = HEADER * 8 + index * 6 + 5;
    (last_bit / 8 - 1, last_bit % 8 + 3)
}

pub fn get(value: &[u8], index: usize) -> u8 {
    let (at, shift) = locate(index);
    (u16::from_le_bytes([value[at], value[at + 1]]) >> shift & MASK) as u8
}

pub fn set(value: &mut [u8], index: usize, rank: u8) {
    let (at, shift) = locate(index);
    let others = u16::from_le_bytes([value[at], value[at + 1]]) & !(MASK << shift);
    [value[at], value[at + 1]] = (others | u16::from(rank) << shift).to_le_bytes();
}

/// Lifts each of `ranks` to its register in `value`, eight in a step.
pub fn unpack_greater(value: &[u8], ranks: &mut [u8]) {
    const TOPS: u64 = 0x8080_8080_8080_8080;
    let packed = value[HEADER..].as_chunks().0;
    for (&[a, b, c, d, e, f], ranks) in packed.iter().zip(ranks.as_chunks_mut().0) {
        let halves = u64::from_le_bytes([a, b, c, 0, d, e, f, 0]);
        let quarters = halves & 0x0000_0fff_0000_0fff | halves << 4 & 0x0fff_0000_0fff_0000;
        let new = quarters & 0x003f_003f_003f_003f | quarters << 2 & 0x3f00_3f00_3f00_3f00;
        let old = u64::from_le_bytes(*ranks);
        // A byte's top bit survives the subtraction where the old rank is not the smaller.
        let keeps = ((old | TOPS) - new) & TOPS;
        let kept = keeps - (keeps >> 7);
        *ranks = (old & kept | new & !kept).to_le_bytes();
    }
}

pub fn pack(ranks: &[u8], value: &mut [u8]) {
    for (ranks, packed) in ranks.as_chunks().0.iter().zip(value[HEADER..].as_chunks_mut().0) {
        let bytes = u64::from_le_bytes(*ranks);
        let quarters = bytes & 0x003f_003f_003f_003f | bytes >> 2 & 0x0fc0_0fc0_0fc0_0fc0;
        let halves = quarters & 0x0000_0fff_0000_0fff | quarters >> 4 & 0x00ff_f000_00ff_f000;
        let [a, b, c, _, d, e, f, _] = halves.to_le_bytes();
        *packed = [a, b, c, d, e, f];
    }
}
