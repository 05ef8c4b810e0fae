//! What DUMP gives and RESTORE takes: `[type] [value] [RDB version: u16] [CRC-64]`.

use super::checksum::{crc64, is_checksum};
use super::decode::{Decoded, decode};
use super::{Fault, Reader, Result, VALKEY_VERSION, VERSION, Writer, encode::encode};
use crate::keyspace::{Budget, Entry};
use crate::types::Limits;

pub fn dump(entry: &Entry) -> Vec<u8> {
    let mut body = Vec::new();
    encode(&mut Writer(&mut body), None, entry);
    seal(body)
}

pub fn seal(mut body: Vec<u8>) -> Vec<u8> {
    body.extend_from_slice(&VERSION.to_le_bytes());
    body.extend_from_slice(&crc64(0, &body).to_le_bytes());
    body
}

/// The body and version of a payload, unless its version or checksum is wrong.
pub fn unseal(payload: &[u8]) -> Option<(&[u8], u16)> {
    let (signed, checksum) = payload.split_last_chunk()?;
    let (body, version) = signed.split_last_chunk()?;
    let version = Some(u16::from_le_bytes(*version))
        .filter(|&version| version <= VERSION || version == VALKEY_VERSION)?;
    is_checksum(*checksum, crc64(0, signed)).then_some((body, version))
}

pub fn undump<'a>(
    body: &'a [u8],
    version: u16,
    limits: &Limits,
    budget: Budget,
) -> Result<Decoded<'a>> {
    let mut reader = Reader::new(body, budget);
    let kind = reader.byte()?;
    match decode(&mut reader, kind, version, limits)? {
        Decoded::Other(value) if value.is_void() => Err(Fault::Corrupt("a collection is empty")),
        decoded => Ok(decoded),
    }
}
