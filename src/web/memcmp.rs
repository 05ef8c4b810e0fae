//! Every comparison of two keys, fields or members ends in `memcmp`, and the one that Rust supplies
//! for wasm takes a byte at a time. This one takes eight.

/// # Safety
/// Both pointers must be good for reading `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: every read starts at `at` and ends at or before `len`.
    unsafe {
        let mut at = 0;
        while at + 8 <= len {
            let [x, y] = [
                a.add(at).cast::<u64>().read_unaligned(),
                b.add(at).cast::<u64>().read_unaligned(),
            ];
            if x != y {
                let shift = (x ^ y).trailing_zeros() & !7;
                return i32::from((x >> shift) as u8) - i32::from((y >> shift) as u8);
            }
            if at == len - 8 {
                return 0;
            }
            // The last word overlaps the one before it.
            at = (at + 8).min(len - 8);
        }
        while at < len {
            let difference = i32::from(*a.add(at)) - i32::from(*b.add(at));
            if difference != 0 {
                return difference;
            }
            at += 1;
        }
        0
    }
}

#[cfg(test)]
mod tests {
    #[wasm_bindgen_test::wasm_bindgen_test]
    fn the_first_byte_that_differs_decides() {
        for len in 0..40 {
            let a = std::hint::black_box(vec![0x80u8; len]);
            assert!(a == a.clone());
            for at in 0..len {
                let mut b = a.clone();
                b[at..].fill(0xff);
                b[at] = 0x7f;
                assert_eq!((a.cmp(&b) as i8, b.cmp(&a) as i8, a == b), (1, -1, false));
            }
        }
    }
}
