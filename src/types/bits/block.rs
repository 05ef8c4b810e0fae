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

    pub fn count_ones(blocks: &[Block]) -> u64 {
        // A byte lane gains at most 8 a block, so it can take 31 blocks before it is emptied.
        let mut total = u32x4_splat(0);
        for run in blocks.chunks(31) {
            let mut lanes = u8x16_splat(0);
            for block in run {
                lanes = u8x16_add(lanes, u8x16_popcnt(load(block)));
            }
            let widened = u32x4_extadd_pairwise_u16x8(u16x8_extadd_pairwise_u8x16(lanes));
            total = u32x4_add(total, widened);
        }
        // A 32-bit lane sees a quarter of the bits, so it holds the count of any slice under 2 GB.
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
