//! Marc Lehmann's LZF, with which Redis compresses long strings. Redlet only reads it.
//!
//! ```text
//! 000LLLLL [L + 1 bytes]            literal bytes
//! LLLOOOOO OOOOOOOO                 L + 2 bytes, from O + 1 back
//! 111OOOOO LLLLLLLL OOOOOOOO        L + 9 bytes, from O + 1 back
//! ```

/// Three bytes stand for at most 264.
pub const MAX_RATIO: u64 = 88;

/// Gives `None` unless `input` expands to exactly `len` bytes.
pub fn expand(mut input: &[u8], len: usize) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(len);
    while let Some(&control) = input.split_off_first() {
        let (mut run, high) = (usize::from(control >> 5), usize::from(control & 31));
        if run == 0 {
            out.extend_from_slice(
                input.split_off(..=high).filter(|bytes| bytes.len() <= len - out.len())?,
            );
            continue;
        }
        if run == 7 {
            run += usize::from(*input.split_off_first()?);
        }
        let start =
            out.len().checked_sub((high << 8 | usize::from(*input.split_off_first()?)) + 1)?;
        let end = Some(out.len() + run + 2).filter(|&end| end <= len)?;
        // The source may overlap what is being written, which repeats it.
        while out.len() < end {
            out.extend_from_within(start..start + (out.len() - start).min(end - out.len()));
        }
    }
    (out.len() == len).then_some(out)
}
