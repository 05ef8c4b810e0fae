//! Strings as arrays of bits.

mod bitfield;
mod bitop;
mod ranges;
mod single;

use crate::keyspace::Keyspace;
use crate::resp::{Error, Result};

pub const FAMILY: super::Family = super::Family {
    group: "bitmap",
    commands: &[single::COMMANDS, ranges::COMMANDS, bitop::COMMANDS, bitfield::COMMANDS],
};

/// The longest string, of 512 MB, has 2^32 bits.
fn bit_offset(number: Option<i64>) -> Result<u64> {
    let offset = number.and_then(|number| u32::try_from(number).ok());
    offset.map(u64::from).ok_or(Error::Text("ERR bit offset is not an integer or out of range"))
}

/// Pads a string with zeros until it has `bits` bits, then runs `edit`, which says whether it changed any.
fn edit_bits(
    db: &mut Keyspace,
    key: &[u8],
    bits: u64,
    edit: &mut dyn FnMut(&mut [u8]) -> bool,
) -> Result {
    let mut string = db.write_or_create::<Vec<u8>>(key)?;
    let len = string.make_room(bits.div_ceil(8))?;
    string.update("setbit", |string| {
        let grows = len > string.len();
        if grows {
            string.resize(len, 0);
        }
        edit(string) || grows
    });
    Ok(())
}
