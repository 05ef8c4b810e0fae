//! The one form that replies take. RESP text, JavaScript values and Lua values are all made from it.
//!
//! A tape is two buffers. `tokens` holds a `[tag, value]` pair of `u32` for each part of a reply,
//! in the order of RESP. `bytes` holds the strings, end to end, so that JavaScript can decode all
//! the strings of a reply in one call. To travel, a tape is framed (see [`Tape::put`]).

use super::frame::{self, Reader};

/// What a token is, and what its value means.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Tag {
    /// The value is its length, as for the three that follow.
    Bulk = 0,
    Status = 1,
    Error = 2,
    /// Plain text for people: a bulk string in RESP2.
    Verbatim = 3,
    /// The value is an `i32`.
    Integer = 4,
    /// The next token holds the low and the high half of an `i64`.
    LongInteger = 5,
    /// The next token holds the two halves of an `f64`. Like those from `Map` on, it is RESP3's alone.
    Double = 6,
    /// The value is 1 for RESP2's null bulk string.
    Null = 7,
    NullArray = 8,
    /// The value is the number of elements.
    Array = 9,
    /// The value is the number of pairs.
    Map = 10,
    Set = 11,
    Push = 12,
    Boolean = 13,
    /// The value is the length of its digits.
    BigNumber = 14,
    /// A double as text, for one that an `f64` cannot hold. The value is its length.
    Decimal = 15,
}

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Bulk(&'a [u8]),
    Status(&'a [u8]),
    Error(&'a [u8]),
    Verbatim(&'a [u8]),
    BigNumber(&'a [u8]),
    Integer(i64),
    Double(f64),
    Boolean(bool),
    Decimal(&'a [u8]),
    Null,
    NullBulk,
    NullArray,
    Array(usize),
    Map(usize),
    Set(usize),
    Push(usize),
}

#[derive(Clone, Default)]
pub struct Tape {
    pub tokens: Vec<[u32; 2]>,
    pub bytes: Vec<u8>,
}

impl Tape {
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        self.tokens.capacity() * 8 + self.bytes.capacity()
    }

    pub fn iter(&self) -> Tokens<'_> {
        Tokens { tokens: &self.tokens, bytes: &self.bytes }
    }

    /// Frames the tape: the number of tokens and of bytes as varints, the tokens in little-endian, the bytes.
    pub fn put(&self, out: &mut Vec<u8>) {
        frame::put_varint(out, self.tokens.len() as u64);
        frame::put_varint(out, self.bytes.len() as u64);
        out.reserve(self.tokens.len() * 8 + self.bytes.len());
        self.tokens
            .as_flattened()
            .iter()
            .for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
        out.extend_from_slice(&self.bytes);
    }

    /// Reads what [`Tape::put`] wrote.
    pub fn take(reader: &mut Reader) -> Option<Self> {
        let (tokens, bytes) = (reader.varint()?, reader.varint()?);
        let words = reader.0.split_off(..usize::try_from(tokens.checked_mul(8)?).ok()?)?;
        let bytes = reader.0.split_off(..usize::try_from(bytes).ok()?)?.to_vec();
        let tokens = words.as_chunks().0.iter().map(|token| split(u64::from_le_bytes(*token)));
        Some(Self { tokens: tokens.collect(), bytes })
    }
}

pub(super) fn split(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

#[derive(Clone)]
pub struct Tokens<'a> {
    pub(super) tokens: &'a [[u32; 2]],
    pub(super) bytes: &'a [u8],
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        use Tag::*;
        const TAGS: [Tag; 16] = [
            Bulk,
            Status,
            Error,
            Verbatim,
            Integer,
            LongInteger,
            Double,
            Null,
            NullArray,
            Array,
            Map,
            Set,
            Push,
            Boolean,
            BigNumber,
            Decimal,
        ];
        let [tag, value] = *self.tokens.split_off_first()?;
        let len = value as usize;
        let mut bits = || {
            self.tokens.split_off_first().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
        };
        let mut text = || self.bytes.split_off(..len);
        Some(match TAGS.get(tag as usize)? {
            Bulk => Token::Bulk(text()?),
            Status => Token::Status(text()?),
            Error => Token::Error(text()?),
            Verbatim => Token::Verbatim(text()?),
            BigNumber => Token::BigNumber(text()?),
            Integer => Token::Integer(i64::from(value as i32)),
            LongInteger => Token::Integer(bits()? as i64),
            Double => Token::Double(f64::from_bits(bits()?)),
            Boolean => Token::Boolean(value != 0),
            Decimal => Token::Decimal(text()?),
            Null if value == 1 => Token::NullBulk,
            Null => Token::Null,
            NullArray => Token::NullArray,
            Array => Token::Array(len),
            Map => Token::Map(len),
            Set => Token::Set(len),
            Push => Token::Push(len),
        })
    }
}
