//! The other packed forms that Redis writes: the ziplist, which came before the listpack, and the intset.
//!
//! ```text
//! ziplist  [size: u32] [tail: u32] [count: u16] ([previous size: u8, or 0xFE and u32] [element])... 0xFF
//! element  an RDB length and its bytes | 0xFE, 0xC0, 0xF0, 0xD0, 0xE0 [i8, i16, i24, i32, i64]
//!          | 0xF1 to 0xFD for 0 to 12
//! intset   [width: u32] [count: u32] [integers]
//! ```

use super::{Fault, Reader, Result};
use crate::keyspace::Budget;
use crate::resp::with_integer;
use crate::types::Packed;

pub fn unpack_ziplist(bytes: &[u8], budget: Budget) -> Result<Packed> {
    let corrupt = |_| Fault::Corrupt("a ziplist is malformed");
    let (mut reader, mut elements) = (Reader::new(bytes, budget), Packed::default());
    reader.take(10).map_err(corrupt)?;
    while reader.bytes != [0xFF] {
        reader.reserve(0)?;
        element(&mut reader, &mut elements).map_err(corrupt)?;
    }
    Ok(elements)
}

fn element(reader: &mut Reader, elements: &mut Packed) -> Result {
    if reader.byte()? == 0xFE {
        reader.take(4)?;
    }
    if reader.bytes.first() <= Some(&0x80) {
        let len = reader.length()?;
        elements.push(reader.take(len)?);
        return Ok(());
    }
    let integer = match reader.byte()? {
        small @ 0xF1..=0xFD => i64::from(small - 0xF1),
        encoding => {
            let sizes = [(0xFE, 1), (0xC0, 2), (0xF0, 3), (0xD0, 4), (0xE0, 8)];
            reader
                .signed(sizes.iter().find(|size| size.0 == encoding).ok_or(Fault::Truncated)?.1)?
        }
    };
    with_integer(integer, |text| elements.push(text));
    Ok(())
}

pub fn unpack_intset(bytes: &[u8], budget: Budget) -> Result<Packed> {
    let (mut reader, mut elements) = (Reader::new(bytes, budget), Packed::default());
    match (reader.signed(4), reader.signed(4)) {
        (Ok(width @ (2 | 4 | 8)), Ok(count)) if width * count == reader.bytes.len() as i64 => {
            while let Ok(integer) = reader.signed(width as u64) {
                reader.reserve(0)?;
                with_integer(integer, |text| elements.push(text));
            }
            Ok(elements)
        }
        _ => Err(Fault::Corrupt("an intset is malformed")),
    }
}
