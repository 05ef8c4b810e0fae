//! Redis's CRC-64.

use crc::{CRC_64_REDIS, Crc, Table};
use std::sync::LazyLock;

/// The tables take 32 kB, so they are computed on first use and not downloaded.
static CRC: LazyLock<Box<Crc<u64, Table<16>>>> =
    LazyLock::new(|| Box::new(Crc::<u64, Table<16>>::new(std::hint::black_box(&CRC_64_REDIS))));

/// The checksum of `bytes` after those whose checksum is `before`, which is 0 for none.
pub fn crc64(before: u64, bytes: &[u8]) -> u64 {
    let mut digest = CRC.digest_with_initial(before.reverse_bits());
    digest.update(bytes);
    digest.finalize()
}

/// Whether a stored checksum is right. Redis stores 0 when it is told not to compute one.
pub fn is_checksum(stored: [u8; 8], computed: u64) -> bool {
    [0, computed].contains(&u64::from_le_bytes(stored))
}
