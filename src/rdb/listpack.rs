//! Redis's listpack, in which RDB holds small collections and the nodes of lists and streams.
//!
//! ```text
//! [size: u32] [count: u16] ([element] [its size, for walking back: 1 to 5 bytes])... 0xFF
//!
//! element  0xxxxxxx an integer | 110xxxxx xxxxxxxx a signed one | 0xF1 to 0xF4 [i16, i24, i32, i64]
//!          | 10LLLLLL [bytes] | 1110LLLL LLLLLLLL [bytes] | 0xF0 [u32] [bytes]
//! ```

use super::{Fault, Reader, Result};
use crate::keyspace::Budget;
use crate::resp::{parse_i64, with_integer};
use crate::types::Packed;

const HEADER: usize = 6;
const END: u8 = 0xFF;

/// The elements of a listpack, with integers as their text.
pub fn unpack(bytes: &[u8], budget: Budget) -> Result<Packed> {
    let corrupt = |_| Fault::Corrupt("a listpack is malformed");
    let mut reader = Reader::new(bytes, budget);
    let (size, count) = (reader.signed(4).map_err(corrupt)?, reader.signed(2).map_err(corrupt)?);
    let mut elements = Packed::default();
    while reader.bytes != [END] {
        reader.reserve(0)?;
        element(&mut reader, &mut elements).map_err(corrupt)?;
    }
    // A count of all ones stands for any.
    let agrees =
        size == bytes.len() as i64 && (count == -1 || count as u16 as usize == elements.len());
    if agrees { Ok(elements) } else { Err(corrupt(Fault::Truncated)) }
}

fn element(reader: &mut Reader, elements: &mut Packed) -> Result {
    let before = reader.bytes.len();
    let (first, wide) = (reader.byte()?, |first: u8, next: u8| u16::from_be_bytes([first, next]));
    let integer = match first {
        ..0x80 => Some(first.into()),
        0xC0..0xE0 => Some(i64::from((wide(first, reader.byte()?) << 3) as i16 >> 3)),
        0xF1..=0xF3 => Some(reader.signed(u64::from(first - 0xEF))?),
        0xF4 => Some(reader.signed(8)?),
        _ => None,
    };
    if let Some(integer) = integer {
        with_integer(integer, |text| elements.push(text));
    } else {
        let len = match first {
            ..0xC0 => u32::from(first & 0x3f),
            0xE0..0xF0 => wide(first & 0x0f, reader.byte()?).into(),
            0xF0 => u32::from_le_bytes(reader.array()?),
            _ => return Err(Fault::Truncated),
        };
        elements.push(reader.take(len.into())?);
    }
    reader.take(trailer_len(before - reader.bytes.len()) as u64).map(drop)
}

/// Redis's steps come one early, from the second on.
fn trailer_len(size: usize) -> usize {
    1 + [128, 16_383, 2_097_151, 268_435_455].iter().filter(|&&step| size >= step).count()
}

/// Builds a listpack.
pub struct Builder {
    bytes: Vec<u8>,
    count: usize,
}

impl Default for Builder {
    fn default() -> Self {
        Self { bytes: vec![0; HEADER], count: 0 }
    }
}

impl Builder {
    /// Adds an element. As in Redis, the text of an integer becomes that integer.
    pub fn string(&mut self, string: &[u8]) {
        if let Some(integer) = parse_i64(string) {
            return self.integer(integer);
        }
        match string.len() {
            len @ ..0x40 => self.element(&[0x80 | len as u8], string),
            len @ 0x40..0x1000 => self.element(&(len as u16 | 0xE000).to_be_bytes(), string),
            len => self.element(&(u64::from(len as u32) << 8 | 0xF0).to_le_bytes()[..5], string),
        }
    }

    pub fn integer(&mut self, integer: i64) {
        let fits = |bits: u32| matches!(integer >> (bits - 1), 0 | -1);
        match integer {
            0..0x80 => self.element(&[integer as u8], &[]),
            _ if fits(13) => self.element(&(integer as u16 & 0x1fff | 0xC000).to_be_bytes(), &[]),
            _ => {
                let size = [2, 3, 4].into_iter().find(|size| fits(8 * size));
                self.element(
                    &[0xEF + size.unwrap_or(5) as u8],
                    &integer.to_le_bytes()[..size.unwrap_or(8) as usize],
                );
            }
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.push(END);
        let size = self.bytes.len() as u32;
        self.bytes[..4].copy_from_slice(&size.to_le_bytes());
        self.bytes[4..HEADER]
            .copy_from_slice(&u16::try_from(self.count).unwrap_or(u16::MAX).to_le_bytes());
        self.bytes
    }

    fn element(&mut self, head: &[u8], body: &[u8]) {
        self.bytes.extend_from_slice(head);
        self.bytes.extend_from_slice(body);
        let size = head.len() + body.len();
        let groups = trailer_len(size);
        self.bytes.extend((0..groups).map(|index| {
            (size >> (7 * (groups - 1 - index))) as u8 & 0x7f | u8::from(index > 0) << 7
        }));
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(crate::types::seeded(100))]
        #[test]
        fn reads_what_it_builds(elements in vec(prop_oneof![
            (any::<i64>(), 0..64u32).prop_map(|(number, shift)| (number >> shift).to_string().into_bytes()),
            prop_oneof![0..130usize, 4_090..4_100usize, 16_370..16_390usize].prop_map(|len| vec![b'x'; len]),
        ], 0..20)) {
            let mut builder = Builder::default();
            elements.iter().for_each(|element| builder.string(element));
            prop_assert!(unpack(&builder.finish(), Budget::of(1 << 30)).unwrap().iter().eq(&elements));
        }
    }
}
