//! The errors of commands, with Redis's texts.

use std::borrow::Cow;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, PartialEq)]
#[cfg_attr(any(test, not(target_family = "wasm")), derive(Debug))]
pub enum Error {
    WrongType,
    Syntax,
    NotInteger,
    NotFloat,
    NotPositive,
    Overflow,
    NoSuchKey,
    OutOfMemory,
    StringTooLong,
    ReplyTooLarge,
    RequestTooLarge,
    /// The wrong number of arguments. The dispatcher adds the command's name.
    Arity,
    /// A time of expiry that is out of range. The dispatcher adds the command's name.
    ExpireTime,
    /// A text that one family of commands needs, with its code: `"ERR index out of range"`.
    Text(&'static str),
    /// A text that quotes its input; see [`Error::join`].
    Joined(Box<[u8]>),
}

impl Error {
    /// An error whose text is `parts`, one after another. The first begins with the code.
    #[cold]
    pub fn join(parts: &[&[u8]]) -> Self {
        Self::Joined(parts.concat().into())
    }

    /// The text, as the command named `command` reports it.
    pub fn text(&self, command: &str) -> Cow<'_, [u8]> {
        let naming = |start: &[u8]| [start, command.as_bytes(), b"' command"].concat().into();
        let text = match self {
            Self::WrongType => "WRONGTYPE Operation against a key holding the wrong kind of value",
            Self::Syntax => "ERR syntax error",
            Self::NotInteger => "ERR value is not an integer or out of range",
            Self::NotFloat => "ERR value is not a valid float",
            Self::NotPositive => "ERR value is out of range, must be positive",
            Self::Overflow => "ERR increment or decrement would overflow",
            Self::NoSuchKey => "ERR no such key",
            Self::OutOfMemory => "OOM command not allowed when used memory > 'maxmemory'.",
            Self::StringTooLong => "ERR string exceeds maximum allowed size (proto-max-bulk-len)",
            Self::RequestTooLarge => "OOM the request is larger than 'maxmemory'",
            Self::ReplyTooLarge => "OOM the reply would need more memory than 'maxmemory' allows",
            Self::Arity => return naming(b"ERR wrong number of arguments for '"),
            Self::ExpireTime => return naming(b"ERR invalid expire time in '"),
            Self::Text(text) => text,
            Self::Joined(text) => return Cow::Borrowed(text),
        };
        text.as_bytes().into()
    }
}
