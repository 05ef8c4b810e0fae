//! What a script or a function declares of itself.

use crate::commands::args::words;
use crate::resp::{Error, Result, split_words};
use crate::script::header;

/// In the order of their bits. Only the first two mean anything here; the last is Upstash's.
pub const NAMES: &str =
    "no-writes allow-oom allow-stale no-cluster allow-cross-slot-keys allow-key-locking";

#[derive(Clone, Copy, Default)]
pub struct Flags(pub u32);

impl Flags {
    pub const NO_WRITES: u32 = 1;
    pub const ALLOW_OOM: u32 = 1 << 1;
    /// It is a script with no `#!lua` line, so only running it shows whether it writes.
    pub const UNDECLARED: u32 = 1 << 31;

    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    /// Says whether there is such a flag.
    pub fn add(&mut self, name: &[u8]) -> bool {
        words(NAMES).position(|known| known == name).map(|bit| self.0 |= 1 << bit).is_some()
    }

    /// A script's flags, and its code.
    pub fn of_script(source: &[u8]) -> Result<(Self, &[u8])> {
        if !source.starts_with(b"#!") {
            return Ok((Self(Self::UNDECLARED), source));
        }
        let (line, code) =
            header::split(source).ok_or(Error::Text("ERR Invalid script shebang"))?;
        let words = split_words(line).ok_or(Error::Text("ERR Invalid engine in script shebang"))?;
        if words[0] != b"#!lua" {
            return Err(Error::join(&[b"ERR Unexpected engine in script shebang: ", &words[0]]));
        }
        let mut flags = Self::default();
        for word in &words[1..] {
            let names = word.strip_prefix(b"flags=");
            let names =
                names.ok_or_else(|| Error::join(&[b"ERR Unknown lua shebang option: ", word]))?;
            for name in names.split(|&byte| byte == b',').filter(|_| !names.is_empty()) {
                if !flags.add(name) {
                    return Err(Error::join(&[b"ERR Unexpected flag in script shebang: ", name]));
                }
            }
        }
        Ok((flags, code))
    }
}
