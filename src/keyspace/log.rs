//! The effects of writes, for the journal. Replaying them, with expiry and eviction off, gives the same data.
//!
//! An effect is a command with the time at which it ran, so a relative expiry or an automatic ID
//! comes out the same. A command that depends on chance or on the order of a table is logged as what
//! it did (SPOP as SREM), and an expired or evicted key as DEL.
//!
//! ```text
//! [varint: database x 2 + has a time] ([varint: Unix ms]) [arguments, as in resp::frame]
//! ```

use crate::resp::frame::{self, Reader};

#[derive(Default)]
pub struct Log {
    pub enabled: bool,
    /// How many effects there have been, kept or not.
    pub writes: u64,
    bytes: Vec<u8>,
}

pub struct Effect {
    pub db: usize,
    pub time: Option<i64>,
}

impl Log {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        self.bytes.capacity()
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    #[inline(always)]
    pub(super) fn append(&mut self, effect: Effect, args: &[&[u8]]) {
        self.writes += 1;
        if self.enabled {
            self.write(effect, args);
        }
    }

    fn write(&mut self, Effect { db, time }: Effect, args: &[&[u8]]) {
        frame::put_varint(&mut self.bytes, db as u64 * 2 + u64::from(time.is_some()));
        if let Some(time) = time {
            frame::put_varint(&mut self.bytes, time as u64);
        }
        frame::put_args(&mut self.bytes, args);
    }
}

impl Effect {
    /// Reads one effect, and appends its arguments to `args`.
    pub fn read<'a>(reader: &mut Reader<'a>, args: &mut Vec<&'a [u8]>) -> Option<Self> {
        let head = reader.varint().filter(|head| head / 2 < super::DATABASES as u64)?;
        let time = if head % 2 == 1 { Some(reader.varint()? as i64) } else { None };
        reader.args(args)?;
        Some(Self { db: head as usize / 2, time })
    }
}
