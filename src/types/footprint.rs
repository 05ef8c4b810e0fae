//! The bytes that an element would take in one of Redis's listpacks. Limits that Redis states in such
//! bytes are counted in them here too, so that a list converts and a stream's node ends where Redis's do.

use crate::resp::parse_i64;

pub fn of_integer(number: i64) -> usize {
    match number {
        0..0x80 => 2,
        -0x1000..0x1000 => 3,
        -0x8000..0x8000 => 4,
        -0x80_0000..0x80_0000 => 5,
        -0x8000_0000..0x8000_0000 => 6,
        _ => 10,
    }
}

pub fn of_string(string: &[u8]) -> usize {
    match (parse_i64(string), string.len()) {
        (Some(number), _) => of_integer(number),
        (None, len @ 0..64) => len + 2,
        (None, len @ 64..126) => len + 3,
        (None, len @ 126..4096) => len + 4,
        (None, len @ 4096..16378) => len + 7,
        (None, len) => len + 8,
    }
}
