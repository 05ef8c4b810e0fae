//! The `#!lua` line that opens a function library, and may open a script.

use crate::commands::args::is;
use crate::resp::{Error, Result, split_words};

pub struct Library<'a> {
    pub name: Vec<u8>,
    /// From the end of the first line on, so that lines keep their numbers.
    #[cfg_attr(not(feature = "lua"), expect(dead_code))]
    pub code: &'a [u8],
}

/// The first line and the rest, which begins with its line feed.
pub fn split(source: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(source.split_at(source.iter().position(|&byte| byte == b'\n')?))
}

impl<'a> Library<'a> {
    pub fn parse(source: &'a [u8]) -> Result<Self> {
        const INVALID: Error = Error::Text("ERR Invalid library metadata");
        if !source.starts_with(b"#!") {
            return Err(Error::Text("ERR Missing library metadata"));
        }
        let (line, code) = split(source).ok_or(INVALID)?;
        let (words, mut name) = (split_words(line).ok_or(INVALID)?, None);
        for word in &words[1..] {
            let Some((_, value)) = word.split_at_checked(5).filter(|(key, _)| is(key, "NAME="))
            else {
                return Err(Error::join(&[b"ERR Invalid metadata value given: ", word]));
            };
            if name.replace(value).is_some() {
                return Err(Error::Text(
                    "ERR Invalid metadata value, name argument was given multiple times",
                ));
            }
        }
        let name = name.ok_or(Error::Text("ERR Library name was not given"))?;
        if !is_name(name) {
            return Err(Error::Text(BAD_NAME));
        }
        match &words[0][2..] {
            engine if is(engine, "LUA") => Ok(Self { name: name.to_vec(), code }),
            engine => Err(Error::join(&[b"ERR Engine '", engine, b"' not found"])),
        }
    }
}

pub const BAD_NAME: &str = "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";

/// Whether a library or a function may be called this.
pub fn is_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
