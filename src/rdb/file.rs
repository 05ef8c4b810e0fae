//! Writing an RDB file, in slices while commands go on, or all at once.
//!
//! ```text
//! REDIS0014 [fields] [function libraries] ([database]? [deadline]? [type] [key] [value])... 0xFF [CRC-64]
//! ```
//!
//! Redis accepts a database's number any number of times, so keys can be written in any order.

use super::checksum::crc64;
use super::{Writer, encode::encode, opcode};
use crate::keyspace::{Captured, Encoder, Keyspace, Timer};
use crate::types::Keyed;

/// The start of the name of a field that holds one of Redlet's settings. Redis skips such fields.
pub const SETTING_PREFIX: &[u8] = b"redlet-setting:";

/// What a file holds besides keys.
#[derive(Default)]
pub struct Extras {
    /// Names and values, as for CONFIG SET.
    pub settings: Vec<(Vec<u8>, Vec<u8>)>,
    /// The source of each function library.
    pub libraries: Vec<Vec<u8>>,
}

/// A file that is being written.
pub struct Snapshot {
    checksum: u64,
}

#[derive(Default)]
struct Records {
    db: Option<usize>,
}

impl Encoder for Records {
    fn encode(&mut self, Captured { db, entry, deadline }: Captured, out: &mut Vec<u8>) {
        let out = &mut Writer(out);
        if self.db.replace(db) != Some(db) {
            out.byte(opcode::DATABASE);
            out.length(db as u64);
        }
        if let Some(deadline) = deadline {
            out.byte(opcode::DEADLINE);
            out.time(deadline);
        }
        encode(out, Some(entry.key()), entry);
    }
}

impl Snapshot {
    /// Begins a file of the keyspace as it is now, and appends its first bytes to `out`. A keyspace
    /// can have one such file under way.
    pub fn begin(db: &mut Keyspace, extras: &Extras, out: &mut Vec<u8>) -> Self {
        db.begin_capture(Box::<Records>::default());
        Self::header(extras, out)
    }

    /// Appends about `budget` more bytes, and says whether the file is complete.
    pub fn next(&mut self, db: &mut Keyspace, budget: usize, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let is_last = db.capture_slice(budget, out);
        self.sign(out, start, is_last);
        is_last
    }

    /// Appends a whole file. This works while another is under way.
    pub fn whole(db: &Keyspace, extras: &Extras, out: &mut Vec<u8>) {
        let (mut snapshot, mut records) = (Self::header(extras, out), Records::default());
        let start = out.len();
        for (db, database) in db.databases().iter().enumerate() {
            for entry in database.entries().iter() {
                records.encode(
                    Captured { db, entry, deadline: database.deadline(entry, Timer::Key) },
                    out,
                );
            }
        }
        snapshot.sign(out, start, true);
    }

    fn header(extras: &Extras, out: &mut Vec<u8>) -> Self {
        const _: () = assert!(super::VERSION == 14);
        let (start, mut writer) = (out.len(), Writer(out));
        writer.bytes(b"REDIS0014");
        for (name, value) in &extras.settings {
            writer.byte(opcode::FIELD);
            writer.string(&[SETTING_PREFIX, name].concat());
            writer.string(value);
        }
        writer.libraries(&extras.libraries);
        Self { checksum: crc64(0, &out[start..]) }
    }

    fn sign(&mut self, out: &mut Vec<u8>, start: usize, is_last: bool) {
        if is_last {
            out.push(opcode::END);
        }
        self.checksum = crc64(self.checksum, &out[start..]);
        if is_last {
            out.extend_from_slice(&self.checksum.to_le_bytes());
        }
    }
}
