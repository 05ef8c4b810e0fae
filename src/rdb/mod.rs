//! RDB, Redis's file format: the one serializer behind DUMP, exported snapshots and stored ones.
//!
//! Redlet reads what Redis 6 to 8.8 and Valkey write. It writes the plainest encoding of each type,
//! uncompressed, which any Redis 8.8 loads. What it reads is never trusted: each value is built anew
//! through its type's own methods, within a budget of memory.

mod checksum;
mod decode;
mod encode;
mod file;
pub mod listpack;
mod loader;
mod lzf;
mod payload;
mod reader;
mod stream;
mod writer;
mod ziplist;

pub use decode::Decoded;
pub use file::{Extras, Snapshot};
pub use loader::{Loaded, Loader};
pub use payload::{dump, seal, undump, unseal};
pub use reader::Reader;
pub use writer::Writer;

/// The version that Redis 8.8 writes.
const VERSION: u16 = 14;
/// Valkey numbers its own versions from here, and gives some type numbers other meanings.
const VALKEY_VERSION: u16 = 80;

pub type Result<T = ()> = std::result::Result<T, Fault>;

/// Why bytes could not be read.
#[derive(PartialEq)]
#[cfg_attr(any(test, not(target_family = "wasm")), derive(Debug))]
pub enum Fault {
    Truncated,
    Corrupt(&'static str),
    /// The contents need more memory than there is.
    TooLarge,
    /// A type that Redlet lacks, by name.
    Unsupported(Vec<u8>),
}

impl Fault {
    pub fn cause(&self) -> Vec<u8> {
        match self {
            Self::Truncated => b"it ends too soon".to_vec(),
            Self::Corrupt(cause) => cause.as_bytes().to_vec(),
            Self::TooLarge => b"it needs more memory than there is".to_vec(),
            Self::Unsupported(name) => [b"Redlet does not support the type ", &name[..]].concat(),
        }
    }
}

/// The number before each value, which tells its type and encoding.
mod kind {
    pub const STRING: u8 = 0;
    pub const LIST: u8 = 1;
    pub const SET: u8 = 2;
    pub const SORTED_SET_TEXT: u8 = 3;
    pub const HASH: u8 = 4;
    pub const SORTED_SET: u8 = 5;
    pub const MODULE: u8 = 7;
    pub const LIST_ZIPLIST: u8 = 10;
    pub const SET_INTSET: u8 = 11;
    pub const SORTED_SET_ZIPLIST: u8 = 12;
    pub const HASH_ZIPLIST: u8 = 13;
    pub const LIST_ZIPLISTS: u8 = 14;
    pub const STREAM: u8 = 15;
    pub const HASH_LISTPACK: u8 = 16;
    pub const SORTED_SET_LISTPACK: u8 = 17;
    pub const LIST_LISTPACKS: u8 = 18;
    pub const STREAM_COUNTED: u8 = 19;
    pub const SET_LISTPACK: u8 = 20;
    pub const STREAM_ACTIVE: u8 = 21;
    /// Valkey's hash with deadlines.
    pub const VALKEY_TIMED_HASH: u8 = 22;
    pub const TIMED_HASH: u8 = 24;
    pub const TIMED_HASH_LISTPACK: u8 = 25;
    pub const STREAM_IDEMPOTENT: u8 = 26;
    pub const STREAM_RELEASED: u8 = 27;
    pub const ARRAY: u8 = 28;
}

/// The numbers that stand where a value's would, before everything else in a file.
pub mod opcode {
    pub const SLOT_INFO: u8 = 244;
    pub const FUNCTION: u8 = 245;
    pub const MODULE_DATA: u8 = 247;
    pub const IDLE: u8 = 248;
    pub const FREQUENCY: u8 = 249;
    pub const FIELD: u8 = 250;
    pub const SIZES: u8 = 251;
    pub const DEADLINE: u8 = 252;
    pub const DEADLINE_SECONDS: u8 = 253;
    pub const DATABASE: u8 = 254;
    pub const END: u8 = 255;
}

/// A module's type is named by nine characters of these, six bits each, above ten bits of version.
const MODULE_ALPHABET: &[u8; 64] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// A Bloom filter is stored as a value of the module type `redlet-bf`, version 0: one string.
const BLOOM_MODULE: u64 = {
    let (name, mut id, mut index) = (b"redlet-bf", 0, 0);
    while index < name.len() {
        let mut digit = 0;
        while MODULE_ALPHABET[digit] != name[index] {
            digit += 1;
        }
        (id, index) = (id << 6 | digit as u64, index + 1);
    }
    id << 10
};
const MODULE_STRING: u64 = 5;
const MODULE_END: u64 = 0;
