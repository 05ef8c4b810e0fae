//! Requests from RESP text, as it arrives in pieces: arrays of bulk strings, or inline commands.
//!
//! The parser keeps its place, so no byte is read twice, and it allocates for the bytes that have
//! come, never for a length that a request announces.

use super::{Error, Result, parse_i64};
use std::ops::Range;

/// The longest inline command, or line that holds a length.
const MAX_LINE: usize = 64 * 1024;
const KEPT_BYTES: usize = 128 * 1024;

#[derive(Clone, Copy)]
pub struct ParseLimits {
    pub arguments: usize,
    pub bulk: usize,
    /// Only the wording of the errors depends on it.
    pub authenticated: bool,
}

#[derive(Default)]
pub struct Parser {
    buffer: Vec<u8>,
    /// Where the request being read begins.
    start: usize,
    /// Where reading goes on.
    at: usize,
    /// How many bytes from `at` are known not to end a line.
    searched: usize,
    /// The arguments read so far, from `start`.
    spans: Vec<Range<usize>>,
    missing_arguments: usize,
    bulk_len: Option<usize>,
}

impl Parser {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// The bytes that belong to requests not yet given out.
    pub fn pending(&self) -> usize {
        self.buffer.len() - self.start
    }

    pub fn heap_size(&self) -> usize {
        self.buffer.capacity()
    }

    /// Frees the bytes of the requests that were given out.
    pub fn compact(&mut self) {
        if self.start >= self.pending() {
            self.buffer.drain(..self.start);
            self.at -= std::mem::take(&mut self.start);
        }
        if self.buffer.is_empty() && self.heap_size() > KEPT_BYTES {
            *self = Self::default();
        }
    }

    /// The next whole request, which has at least one argument. After an error the input cannot be read on.
    pub fn next(&mut self, limits: ParseLimits) -> Result<Option<Vec<&[u8]>>> {
        loop {
            let complete = match self.buffer.get(self.start) {
                None => false,
                Some(b'*') => self.array(limits)?,
                Some(_) => self.inline()?,
            };
            if !complete {
                return Ok(None);
            }
            let start = std::mem::replace(&mut self.start, self.at);
            if !self.spans.is_empty() {
                let request = &self.buffer[start..];
                return Ok(Some(self.spans.drain(..).map(|span| &request[span]).collect()));
            }
        }
    }

    fn array(&mut self, limits: ParseLimits) -> Result<bool> {
        let too_many = if limits.authenticated {
            "invalid multibulk length"
        } else {
            "unauthenticated multibulk length"
        };
        let too_long = if limits.authenticated {
            "invalid bulk length"
        } else {
            "unauthenticated bulk length"
        };
        if self.missing_arguments == 0 {
            let Some(line) = self.line("too big mbulk count string")? else { return Ok(false) };
            let count = self.number(line).ok_or_else(|| breach("invalid multibulk length"))?;
            self.missing_arguments = at_most(count.max(0), limits.arguments, too_many)?;
        }
        while self.missing_arguments > 0 {
            if self.bulk_len.is_none() {
                let Some(line) = self.line("too big bulk count string")? else { return Ok(false) };
                let found = self.buffer[line.start];
                if found != b'$' {
                    return Err(Error::join(&[
                        b"ERR Protocol error: expected '$', got '",
                        &[found],
                        b"'",
                    ]));
                }
                let len = self
                    .number(line)
                    .filter(|&len| len >= 0)
                    .ok_or_else(|| breach("invalid bulk length"))?;
                self.bulk_len = Some(at_most(len, limits.bulk, too_long)?);
            }
            let Some(len) = self.bulk_len.take_if(|len| self.buffer.len() - self.at >= *len + 2)
            else {
                return Ok(false);
            };
            self.spans.push(self.at - self.start..self.at - self.start + len);
            self.at += len + 2;
            self.missing_arguments -= 1;
        }
        Ok(true)
    }

    fn inline(&mut self) -> Result<bool> {
        let Some(line) = self.line("too big inline request")? else { return Ok(false) };
        split_in_place(&mut self.buffer[line], &mut self.spans)
            .ok_or_else(|| breach("unbalanced quotes in request"))?;
        Ok(true)
    }

    /// The next line, without its line feed.
    fn line(&mut self, too_long: &str) -> Result<Option<Range<usize>>> {
        let unread = &self.buffer[self.at..];
        let end = unread[self.searched..]
            .iter()
            .position(|&byte| byte == b'\n')
            .map(|index| self.searched + index);
        if end.unwrap_or(unread.len()) > MAX_LINE {
            return Err(breach(too_long));
        }
        self.searched = if end.is_some() { 0 } else { unread.len() };
        Ok(end.map(|len| {
            self.at += len + 1;
            self.at - len - 1..self.at - 1
        }))
    }

    /// The number between a line's first byte and its carriage return.
    fn number(&self, line: Range<usize>) -> Option<i64> {
        parse_i64(self.buffer[line].get(1..)?.strip_suffix(b"\r")?)
    }
}

fn breach(cause: &str) -> Error {
    Error::join(&[b"ERR Protocol error: ", cause.as_bytes()])
}

fn at_most(number: i64, most: usize, cause: &str) -> Result<usize> {
    usize::try_from(number).ok().filter(|&number| number <= most).ok_or_else(|| breach(cause))
}

/// Splits a line as redis-cli does.
pub fn split_words(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut line, mut words) = (line.to_vec(), Vec::new());
    split_in_place(&mut line, &mut words)?;
    Some(words.into_iter().map(|word| line[word].to_vec()).collect())
}

/// Escapes are undone in place, as that only shortens a word.
fn split_in_place(line: &mut [u8], words: &mut Vec<Range<usize>>) -> Option<()> {
    let is_space = |byte: u8| byte.is_ascii_whitespace() || byte == 0x0b;
    let mut at = 0;
    while let Some(spaces) = line[at..].iter().position(|&byte| !is_space(byte)) {
        at += spaces;
        let (start, mut end, mut quote) = (at, at, None);
        loop {
            let (byte, len) = match (quote, &line[at..]) {
                (None, []) => break,
                (None, [byte, ..]) if is_space(*byte) => break,
                (None, [byte @ (b'"' | b'\''), ..]) => {
                    (quote, at) = (Some(*byte), at + 1);
                    continue;
                }
                (Some(_), []) => return None,
                (Some(b'"'), [b'\\', escape @ ..]) => unescape(escape)?,
                (Some(b'\''), [b'\\', b'\'', ..]) => (b'\'', 2),
                (Some(quote), [byte, rest @ ..]) if *byte == quote => {
                    rest.first().is_none_or(|&next| is_space(next)).then_some(())?;
                    at += 1;
                    break;
                }
                (_, [byte, ..]) => (*byte, 1),
            };
            line[end] = byte;
            (end, at) = (end + 1, at + len);
        }
        words.push(start..end);
    }
    Some(())
}

/// The byte that follows a backslash, and the length of the whole escape.
fn unescape(escape: &[u8]) -> Option<(u8, usize)> {
    let hex = |index: usize| char::from(*escape.get(index)?).to_digit(16);
    if let (Some(b'x'), Some(high), Some(low)) = (escape.first(), hex(1), hex(2)) {
        return Some(((high * 16 + low) as u8, 4));
    }
    let letter = *escape.first()?;
    Some((ESCAPES.iter().find(|escape| escape.0 == letter).map_or(letter, |escape| escape.1), 2))
}

/// The letters that stand for bytes after a backslash.
pub const ESCAPES: [(u8, u8); 5] =
    [(b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'b', 8), (b'a', 7)];

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*};

    const LIMITS: ParseLimits = ParseLimits { arguments: 100, bulk: 1000, authenticated: true };

    fn parse(input: &[u8], piece: usize) -> Result<Vec<Vec<Vec<u8>>>> {
        let (mut parser, mut requests) = (Parser::default(), Vec::new());
        for bytes in input.chunks(piece) {
            parser.feed(bytes);
            while let Some(args) = parser.next(LIMITS)? {
                requests.push(args.iter().map(|arg| arg.to_vec()).collect());
            }
            parser.compact();
        }
        Ok(requests)
    }

    #[test]
    fn reads_inline_commands_with_quotes() {
        let requests =
            parse(b"\r\nset  \"a\\x00\\n\\\"\" 'it\\'s' k\"e y\" \"\"\r\nping\n", 3).unwrap();
        let words: [&[u8]; 5] = [b"set", b"a\0\n\"", b"it's", b"ke y", b""];
        assert_eq!(requests, [words.map(<[u8]>::to_vec).to_vec(), vec![b"ping".to_vec()]]);
    }

    #[test]
    fn names_what_is_wrong() {
        for (input, cause) in [
            (&b"get \"a\r\n"[..], "unbalanced quotes in request"),
            (b"get \"a\"b\r\n", "unbalanced quotes in request"),
            (b"*x\r\n", "invalid multibulk length"),
            (b"*101\r\n", "invalid multibulk length"),
            (b"*1\r\n$-1\r\n", "invalid bulk length"),
            (b"*1\r\n$99999999999\r\n", "invalid bulk length"),
            (b"*1\r\n:1\r\n", "expected '$', got ':'"),
            (&[b'a'; MAX_LINE + 1], "too big inline request"),
        ] {
            assert_eq!(parse(input, 999), Err(breach(cause)));
        }
    }

    proptest! {
        #![proptest_config(crate::types::seeded(300))]
        #[test]
        fn reads_requests_however_they_are_cut(requests in vec(vec(vec(any::<u8>(), 0..20), 1..5), 0..5), piece in 1..40usize) {
            let mut input = b"*0\r\n".to_vec();
            for args in &requests {
                input.extend(format!("*{}\r\n", args.len()).bytes());
                args.iter().for_each(|arg| input.extend([format!("${}\r\n", arg.len()).as_bytes(), arg, b"\r\n"].concat()));
            }
            prop_assert_eq!(parse(&input, piece), Ok(requests));
        }

        #[test]
        fn noise_reads_the_same_whole_or_in_pieces(input in vec(proptest::sample::select(&b"*$12-\r\n\"'\\x a"[..]), 1..40)) {
            prop_assert_eq!(parse(&input, 1), parse(&input, 40));
        }
    }
}
