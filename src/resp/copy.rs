//! Copying short strings. In wasm a copy of unknown length is a call out to the runtime, which costs
//! as much as a lookup. Up to 32 bytes, two moves that overlap do the same with no call.

/// # Safety
/// `to` must have room for `from`, and not overlap it.
#[inline(always)]
pub unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    // SAFETY: each case has at least as many bytes as its word, and at most twice as many.
    unsafe {
        match from.len() {
            0 => {}
            1 => *to = from[0],
            2..4 => copy_ends::<u16>(from, to),
            4..8 => copy_ends::<u32>(from, to),
            8..16 => copy_ends::<u64>(from, to),
            16..=32 => copy_ends::<u128>(from, to),
            len => to.copy_from_nonoverlapping(from.as_ptr(), len),
        }
    }
}

/// As `extend_from_slice`.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    if out.capacity() - out.len() < bytes.len() {
        out.reserve(bytes.len());
    }
    // SAFETY: there is room for the bytes, and they are written before the length covers them.
    unsafe {
        copy_bytes(bytes, out.as_mut_ptr().add(out.len()));
        out.set_len(out.len() + bytes.len());
    }
}

#[inline(always)]
unsafe fn copy_ends<Word>(from: &[u8], to: *mut u8) {
    let last = from.len() - size_of::<Word>();
    // SAFETY: the caller has a whole word to copy, and room for it.
    unsafe {
        to.cast::<Word>().write_unaligned(from.as_ptr().cast::<Word>().read_unaligned());
        to.add(last)
            .cast::<Word>()
            .write_unaligned(from.as_ptr().add(last).cast::<Word>().read_unaligned());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn appends_every_length_and_nothing_beyond() {
        let bytes: Vec<u8> = (1..=70).collect();
        for len in 0..bytes.len() {
            let mut out = vec![0; 100];
            out.truncate(3);
            super::append(&mut out, &bytes[..len]);
            assert_eq!(out, [&[0; 3], &bytes[..len]].concat());
            // SAFETY: all 100 bytes were written above.
            assert_eq!(unsafe { out.spare_capacity_mut()[0].assume_init() }, 0);
        }
    }
}
