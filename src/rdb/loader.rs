//! Reading an RDB file, piece by piece, into a keyspace of its own. So a file that turns out to be
//! damaged has changed nothing.

use super::checksum::{crc64, is_checksum};
use super::decode::{decode, skip_module_data};
use super::file::{Extras, SETTING_PREFIX};
use super::{Fault, Reader, Result, VALKEY_VERSION, VERSION, opcode};
use crate::keyspace::{Budget, DATABASES, Event, Keyspace, MAX_STRING};
use crate::resp::{self, Error, with_integer};
use crate::types::Limits;

/// Files have had a checksum since this version.
const CHECKSUM_VERSION: u16 = 5;

pub struct Loaded {
    pub keys: Keyspace,
    pub extras: Extras,
}

pub struct Loader {
    loaded: Loaded,
    limits: Limits,
    budget: Budget,
    /// The start of a record that the pieces so far do not complete.
    rest: Vec<u8>,
    /// A record is tried again once `rest` has doubled, which keeps a long one linear.
    retry_len: usize,
    offset: u64,
    checksum: u64,
    version: Option<u16>,
    deadline: Option<i64>,
    /// The key of the record that failed.
    key: Vec<u8>,
    is_complete: bool,
}

impl Loader {
    /// Loads for `db`, within the memory that its runtime has left.
    pub fn new(db: &mut Keyspace, limits: Limits) -> Self {
        let budget = Budget::of(db.memory.ceiling().saturating_sub(db.memory.used()));
        let loaded = Loaded { keys: db.staging(), extras: Extras::default() };
        Self {
            loaded,
            limits,
            budget,
            rest: Vec::new(),
            retry_len: 0,
            offset: 0,
            checksum: 0,
            version: None,
            deadline: None,
            key: Vec::new(),
            is_complete: false,
        }
    }

    /// Reads the next piece of the file.
    pub fn feed(&mut self, piece: &[u8]) -> resp::Result {
        if self.rest.is_empty() {
            let used = self.read(piece)?;
            self.rest.extend_from_slice(&piece[used..]);
            return Ok(());
        }
        self.rest.extend_from_slice(piece);
        if self.rest.len() >= self.retry_len { self.read_rest() } else { Ok(()) }
    }

    /// Checks that the file was whole. Keys that have expired are kept, as a log may follow that prolongs them.
    pub fn finish(mut self) -> resp::Result<Loaded> {
        self.read_rest()?;
        if self.is_complete { Ok(self.loaded) } else { Err(self.error(&Fault::Truncated)) }
    }

    /// The keys that were whole, from a file that ends too soon.
    pub fn salvage(mut self) -> Loaded {
        _ = self.read_rest();
        self.loaded
    }

    fn read_rest(&mut self) -> resp::Result {
        let mut rest = std::mem::take(&mut self.rest);
        rest.drain(..self.read(&rest)?);
        self.rest = rest;
        Ok(())
    }

    /// Reads the whole records at the start of `bytes`, and gives their length.
    fn read(&mut self, bytes: &[u8]) -> resp::Result<usize> {
        let (mut reader, mut used) = (Reader::new(bytes, self.budget), 0);
        while !self.is_complete && used < bytes.len() {
            match self.record(&mut reader, &bytes[..used]) {
                Ok(()) => used = bytes.len() - reader.bytes.len(),
                Err(Fault::Truncated) => break,
                Err(fault) => {
                    self.offset += used as u64;
                    return Err(self.error(&fault));
                }
            }
        }
        if self.is_complete {
            // As Redis does, pass over what follows: an append-only file begins with an RDB file.
            return Ok(bytes.len());
        }
        self.checksum = crc64(self.checksum, &bytes[..used]);
        self.offset += used as u64;
        self.retry_len = 2 * (bytes.len() - used);
        Ok(used)
    }

    /// Reads one record, and changes nothing unless it is whole. The checksum does not cover `before` yet.
    fn record(&mut self, reader: &mut Reader, before: &[u8]) -> Result {
        self.key.clear();
        let Some(version) = self.version else {
            self.version = Some(version(reader)?);
            return Ok(());
        };
        match reader.byte()? {
            opcode::END => {
                let checksum = crc64(crc64(self.checksum, before), &[opcode::END]);
                if version >= CHECKSUM_VERSION && !is_checksum(reader.array()?, checksum) {
                    return Err(Fault::Corrupt("its checksum is wrong"));
                }
                self.is_complete = true;
            }
            opcode::DATABASE => match reader.length()? {
                db if db < DATABASES as u64 => self.loaded.keys.select(db as usize),
                _ => return Err(Fault::Corrupt("it has a database beyond the 16 that Redlet has")),
            },
            opcode::DEADLINE => self.deadline = Some(reader.signed(8)?),
            opcode::DEADLINE_SECONDS => self.deadline = Some(reader.signed(4)? * 1000),
            opcode::FIELD => {
                let (name, value) = (reader.string()?, reader.string()?);
                self.loaded.extras.settings.extend(
                    name.strip_prefix(SETTING_PREFIX)
                        .map(|name| (name.to_vec(), value.into_owned())),
                );
            }
            opcode::FUNCTION => self.loaded.extras.libraries.push(reader.string()?.into_owned()),
            opcode::MODULE_DATA => skip_module_data(reader)?,
            opcode::FREQUENCY => _ = reader.byte()?,
            opcode::IDLE => _ = reader.length()?,
            opcode::SIZES => _ = (reader.length()?, reader.length()?),
            opcode::SLOT_INFO => _ = (reader.length()?, reader.length()?, reader.length()?),
            kind => self.entry(reader, kind, version)?,
        }
        Ok(())
    }

    fn entry(&mut self, reader: &mut Reader, kind: u8, version: u16) -> Result {
        let key = reader.string()?;
        let mut place = self.loaded.keys.place(&key);
        let decoded = match decode(reader, kind, version, &self.limits) {
            Ok(_) if place.exists() => Err(Fault::Corrupt("the key is there twice")),
            Ok(_) if key.len() > MAX_STRING => Err(Fault::TooLarge),
            decoded => decoded,
        };
        let decoded = decoded.inspect_err(|_| {
            self.key.extend(key.iter().take(200).flat_map(|byte| byte.escape_ascii()))
        })?;
        decoded.store(&mut place, self.deadline.take(), Event::generic("restore"));
        Ok(())
    }

    fn error(&self, fault: &Fault) -> Error {
        let code: &[u8] = if *fault == Fault::TooLarge { b"OOM" } else { b"ERR" };
        let (open, close): (&[u8], &[u8]) =
            if self.key.is_empty() { (b"", b"") } else { (b", in the key '", b"'") };
        with_integer(self.offset as i64, |offset| {
            Error::join(&[
                code,
                b" the RDB file cannot be loaded: ",
                &fault.cause(),
                b" (at byte ",
                offset,
                open,
                &self.key,
                close,
                b")",
            ])
        })
    }
}

fn version(reader: &mut Reader) -> Result<u16> {
    const NOT_RDB: Fault = Fault::Corrupt("it does not begin with REDIS or VALKEY");
    if reader.bytes.starts_with(&[0x1f, 0x8b]) {
        return Err(Fault::Corrupt("it is compressed with gzip; unpack it first"));
    }
    let known = reader.bytes.len().min(5);
    let (magic, versions) =
        [(&b"REDIS"[..], 1..=VERSION), (b"VALKEY", VALKEY_VERSION..=VALKEY_VERSION)]
            .into_iter()
            .find(|(magic, _)| magic[..known] == reader.bytes[..known])
            .ok_or(NOT_RDB)?;
    let digits = reader
        .take(9)?
        .strip_prefix(magic)
        .filter(|digits| digits.iter().all(u8::is_ascii_digit))
        .ok_or(NOT_RDB)?;
    let version = digits.iter().fold(0, |version, digit| version * 10 + u16::from(digit - b'0'));
    if versions.contains(&version) {
        Ok(version)
    } else {
        Err(Fault::Corrupt("its version is newer than that of Redis 8.8 or Valkey 9"))
    }
}
