//! Reading RDB's numbers and strings.
//!
//! ```text
//! length  00xxxxxx | 01xxxxxx xxxxxxxx | 0x80 [u32] | 0x81 [u64]      big-endian
//! string  [length] [bytes] | 0xC0 [i8] | 0xC1 [i16] | 0xC2 [i32]      little-endian
//!         | 0xC3 [length] [expanded length] [LZF]
//! ```

use super::{Fault, Result, lzf};
use crate::keyspace::{Budget, MAX_STRING};
use crate::resp::with_integer;
use std::borrow::Cow;

const LZF: u8 = 0xC3;

pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub budget: Budget,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], budget: Budget) -> Self {
        Self { bytes, budget }
    }

    /// Fails unless the budget has room for `bytes` more. Every string that is read checks it too.
    pub fn reserve(&self, bytes: u64) -> Result {
        if self.budget.allows(bytes) { Ok(()) } else { Err(Fault::TooLarge) }
    }

    pub fn take(&mut self, len: u64) -> Result<&'a [u8]> {
        usize::try_from(len)
            .ok()
            .and_then(|len| self.bytes.split_off(..len))
            .ok_or(Fault::Truncated)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.bytes.split_first_chunk().ok_or(Fault::Truncated)?;
        self.bytes = rest;
        Ok(*array)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.bytes.split_off_first().copied().ok_or(Fault::Truncated)
    }

    /// A little-endian signed integer of 1 to 8 bytes. A time in milliseconds has 8.
    pub fn signed(&mut self, size: u64) -> Result<i64> {
        let bytes = self.take(size)?;
        Ok(bytes
            .iter()
            .fold(0, |number, &byte| number >> 8 & !(0xff << 56) | i64::from(byte) << 56)
            >> (64 - 8 * size))
    }

    pub fn length(&mut self) -> Result<u64> {
        match self.byte()? {
            first @ ..0x40 => Ok(first.into()),
            first @ 0x40..0x80 => Ok(u16::from_be_bytes([first & 0x3f, self.byte()?]).into()),
            0x80 => Ok(u32::from_be_bytes(self.array()?).into()),
            0x81 => Ok(u64::from_be_bytes(self.array()?)),
            _ => Err(Fault::Corrupt("a length has an unknown encoding")),
        }
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let encoding = self.bytes.first().copied().filter(|&first| (0xC0..=LZF).contains(&first));
        self.take(encoding.is_some().into())?;
        match encoding {
            None => {
                let len = self.length()?;
                self.check_size(len)?;
                Ok(self.take(len)?.into())
            }
            Some(LZF) => {
                let (packed, len) = (self.length()?, self.length()?);
                let packed = self.take(packed)?;
                let corrupt = Fault::Corrupt("a compressed string does not expand to its length");
                if len > packed.len() as u64 * lzf::MAX_RATIO {
                    return Err(corrupt);
                }
                self.check_size(len)?;
                Ok(lzf::expand(packed, len as usize).ok_or(corrupt)?.into())
            }
            Some(encoding) => {
                Ok(with_integer(self.signed(1 << (encoding & 3))?, <[u8]>::to_vec).into())
            }
        }
    }

    fn check_size(&self, len: u64) -> Result {
        if len > MAX_STRING as u64 + 1 {
            return Err(Fault::Corrupt("a string is longer than 512 MB"));
        }
        self.reserve(len)
    }
}
