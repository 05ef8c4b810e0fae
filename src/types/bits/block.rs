//! Work on 16 bytes at a time: wasm SIMD where it exists, and `u128` elsewhere.

pub type Block = [u8; 16];

pub use target::{blend, count_ones};

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod target {
    use super::Block;
    use core::arch::wasm32::*;

    fn load(block: &Block) -> v128 {
        // SAFETY: a block is 16 readable bytes, and `v128_load` needs no alignment.
        unsafe { v128_load(block.as_ptr().cast()) }
    }

    /// Adds three bits in each of 128 places, and gives the carries and the sums.
    #[inline(always)]
    fn add_bits(a: v128, b: v128, c: v128) -> (v128, v128) {
        let differ = v128_xor(a, b);
        (v128_bitselect(c, a, differ), v128_xor(differ, c))
    }

    /// A 32-bit lane sees a quarter of the bits, so it holds the count of any slice under 2 GB.
    #[inline(always)]
    fn lane_counts(bits: v128) -> v128 {
        u32x4_extadd_pairwise_u16x8(u16x8_extadd_pairwise_u8x16(u8x16_popcnt(bits)))
    }

    /// Harley and Seal's method: x86 has no quick count for a vector, so eight blocks are first
    /// added bit by bit, and only the carries out of that are counted.
    pub fn count_ones(blocks: &[Block]) -> u64 {
        let (groups, rest) = blocks.as_chunks::<8>();
        let [mut ones, mut twos, mut fours, mut eights] = [u32x4_splat(0); 4];
        for [a, b, c, d, e, f, g, h] in groups {
            let (ab, sums) = add_bits(ones, load(a), load(b));
            let (cd, sums) = add_bits(sums, load(c), load(d));
            let (ef, sums) = add_bits(sums, load(e), load(f));
            let (gh, sums) = add_bits(sums, load(g), load(h));
            let (abcd, pairs) = add_bits(twos, ab, cd);
            let (efgh, pairs) = add_bits(pairs, ef, gh);
            let (carries, quads) = add_bits(fours, abcd, efgh);
            (ones, twos, fours) = (sums, pairs, quads);
            eights = u32x4_add(eights, lane_counts(carries));
        }
        let total = [fours, twos, ones]
            .iter()
            .fold(eights, |total, &bits| u32x4_add(u32x4_shl(total, 1), lane_counts(bits)));
        let total =
            rest.iter().fold(total, |total, block| u32x4_add(total, lane_counts(load(block))));
        let pairs = u64x2_add(u64x2_extend_low_u32x4(total), u64x2_extend_high_u32x4(total));
        u64x2_extract_lane::<0>(pairs) + u64x2_extract_lane::<1>(pairs)
    }

    pub fn blend(into: &mut [Block], from: &[Block], terms: [u8; 3]) {
        let [left, right, both] = terms.map(|term| u8x16_splat(term));
        for (into, from) in into.iter_mut().zip(from) {
            let (a, b) = (load(into), load(from));
            let blended =
                v128_xor(v128_and(a, left), v128_and(b, v128_xor(right, v128_and(a, both))));
            // SAFETY: a block is 16 writable bytes, and `v128_store` needs no alignment.
            unsafe { v128_store(into.as_mut_ptr().cast(), blended) }
        }
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod target {
    use super::Block;

    pub fn count_ones(blocks: &[Block]) -> u64 {
        let ones = |block: &Block| u64::from(u128::from_ne_bytes(*block).count_ones());
        blocks.iter().map(ones).sum()
    }

    pub fn blend(into: &mut [Block], from: &[Block], terms: [u8; 3]) {
        let [left, right, both] = terms.map(|term| u128::from_ne_bytes([term; 16]));
        for (into, from) in into.iter_mut().zip(from) {
            let (a, b) = (u128::from_ne_bytes(*into), u128::from_ne_bytes(*from));
            *into = (a & left ^ b & (right ^ a & both)).to_ne_bytes();
        }
    }
}
