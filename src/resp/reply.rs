//! The sink that handlers write to. They describe a reply in RESP3's types; for a RESP2 client the
//! sink writes what Redis would send in their place.

use super::tape::{Tag, Tape, Tokens, split};

/// Buffers up to this size are kept from one reply to the next.
const KEPT_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Resp2,
    Resp3,
}

pub struct Reply {
    tape: Tape,
    pub protocol: Protocol,
    /// The most bytes that the tape may take. What would pass it is dropped, and the reply is full.
    pub limit: usize,
    full: bool,
}

/// A place on the tape to go back to.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    tokens: usize,
    bytes: usize,
}

/// An aggregate whose length is not known yet.
#[must_use]
pub struct Pending(usize);

impl Reply {
    pub fn new(protocol: Protocol) -> Self {
        Self { tape: Tape::default(), protocol, limit: usize::MAX, full: false }
    }

    /// A RESP2 reply that takes that many tokens and bytes before it has to grow.
    pub fn with_room(tokens: usize, bytes: usize) -> Self {
        let tape = Tape { tokens: Vec::with_capacity(tokens), bytes: Vec::with_capacity(bytes) };
        Self { tape, ..Self::new(Protocol::Resp2) }
    }

    #[inline(always)]
    pub fn is_resp3(&self) -> bool {
        self.protocol == Protocol::Resp3
    }

    #[inline(always)]
    pub fn bulk(&mut self, bytes: &[u8]) {
        self.string(Tag::Bulk, bytes);
    }

    #[inline(always)]
    pub fn bulk_or_null(&mut self, bytes: Option<&[u8]>) {
        match bytes {
            Some(bytes) => self.bulk(bytes),
            None => self.null(),
        }
    }

    /// A bulk string of our own, such as the name of a field.
    pub fn text(&mut self, text: &str) {
        self.bulk(text.as_bytes());
    }

    /// An integer as a bulk string.
    pub fn bulk_integer(&mut self, number: i64) {
        super::with_integer(number, |text| self.bulk(text));
    }

    pub fn ok(&mut self) {
        self.status(b"OK");
    }

    pub fn status(&mut self, text: &[u8]) {
        self.string(Tag::Status, text);
    }

    /// An error as an element of a reply. A command that fails returns an `Error` instead.
    pub fn error(&mut self, text: &[u8]) {
        let start = self.tape.bytes.len();
        self.string(Tag::Error, text);
        // An error can quote an argument, which must not be able to end the line.
        self.tape.bytes[start..]
            .iter_mut()
            .filter(|byte| matches!(byte, b'\r' | b'\n'))
            .for_each(|byte| *byte = b' ');
    }

    pub fn verbatim(&mut self, text: &[u8]) {
        self.string(self.either(Tag::Bulk, Tag::Verbatim), text);
    }

    pub fn big_number(&mut self, digits: &[u8]) {
        self.string(self.either(Tag::Bulk, Tag::BigNumber), digits);
    }

    #[inline]
    pub fn integer(&mut self, number: i64) {
        match i32::try_from(number) {
            Ok(small) => self.token(Tag::Integer, small as usize),
            Err(_) => self.wide(Tag::LongInteger, number as u64),
        }
    }

    /// A length or a count, as an integer.
    #[inline]
    pub fn count(&mut self, count: usize) {
        self.integer(count as i64);
    }

    /// The integer 1 or 0, in both protocols.
    #[inline]
    pub fn flag(&mut self, flag: bool) {
        self.token(Tag::Integer, usize::from(flag));
    }

    /// RESP3's boolean.
    pub fn boolean(&mut self, flag: bool) {
        self.token(self.either(Tag::Integer, Tag::Boolean), usize::from(flag));
    }

    pub fn double(&mut self, number: f64) {
        match self.protocol {
            Protocol::Resp2 => self.bulk(super::format_f64(number, &mut [0; 32])),
            Protocol::Resp3 => self.wide(Tag::Double, number.to_bits()),
        }
    }

    /// A double with more digits than an `f64` holds.
    pub fn decimal(&mut self, text: &[u8]) {
        match self.protocol {
            Protocol::Resp2 => self.bulk(text),
            Protocol::Resp3 => self.string(Tag::Decimal, text),
        }
    }

    pub fn null(&mut self) {
        self.token(Tag::Null, self.either(1, 0));
    }

    pub fn null_array(&mut self) {
        self.token(self.either(Tag::NullArray, Tag::Null), 0);
    }

    pub fn array(&mut self, len: usize) {
        self.token(Tag::Array, len);
    }

    pub fn set(&mut self, len: usize) {
        self.token(self.either(Tag::Array, Tag::Set), len);
    }

    pub fn push(&mut self, len: usize) {
        self.token(self.either(Tag::Array, Tag::Push), len);
    }

    pub fn map(&mut self, pairs: usize) {
        self.token(self.either(Tag::Array, Tag::Map), self.either(pairs * 2, pairs));
    }

    /// A list of pairs, such as members with scores: flat in RESP2, nested in RESP3. Begin each with [`Reply::pair`].
    pub fn pairs(&mut self, pairs: usize) {
        self.array(self.either(pairs.saturating_mul(2), pairs));
    }

    #[inline]
    pub fn pair(&mut self) {
        if self.is_resp3() {
            self.array(2);
        }
    }

    /// Copies the contents of another tape.
    pub fn append(&mut self, tape: &Tape) {
        if self.has_room(tape.tokens.len(), tape.bytes.len()) {
            self.tape.tokens.extend_from_slice(&tape.tokens);
            self.tape.bytes.extend_from_slice(&tape.bytes);
        }
    }

    /// Begins an aggregate whose length [`Reply::finish`] will give.
    pub fn begin(&mut self) -> Pending {
        let at = self.tape.tokens.len();
        self.array(0);
        Pending(at)
    }

    /// Writes the header of a begun aggregate: `reply.finish(pending, Reply::array, len)`.
    pub fn finish(&mut self, pending: Pending, header: fn(&mut Self, usize), len: usize) {
        header(self, len);
        if !self.full {
            self.tape.tokens.swap_remove(pending.0);
        }
    }

    /// Whether the reply passed its limit. A loop that a user's number drives must stop then.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.full
    }

    /// Refuses at once a reply of at least `elements` elements, if those alone pass the limit.
    pub fn expect(&self, elements: u64) -> super::Result {
        if elements > self.limit as u64 / 8 { Err(super::Error::ReplyTooLarge) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn tape(&self) -> &Tape {
        &self.tape
    }

    pub fn into_tape(self) -> Tape {
        self.tape
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { tokens: self.tape.tokens.len(), bytes: self.tape.bytes.len() }
    }

    /// What was written after `mark`.
    pub fn since(&self, mark: Mark) -> Tokens<'_> {
        Tokens { tokens: &self.tape.tokens[mark.tokens..], bytes: &self.tape.bytes[mark.bytes..] }
    }

    /// Drops what was written after `mark`.
    #[inline(always)]
    pub fn rewind(&mut self, mark: Mark) {
        self.tape.tokens.truncate(mark.tokens);
        self.tape.bytes.truncate(mark.bytes);
        self.full = false;
    }

    /// Empties the tape, and frees it if a large reply made it grow.
    #[inline(always)]
    pub fn clear(&mut self) {
        if self.heap_size() > KEPT_BYTES {
            self.tape = Tape::default();
        }
        self.rewind(Mark::default());
    }

    #[inline(always)]
    pub fn heap_size(&self) -> usize {
        self.tape.heap_size()
    }

    #[inline(always)]
    fn either<T>(&self, resp2: T, resp3: T) -> T {
        if self.is_resp3() { resp3 } else { resp2 }
    }

    #[inline(always)]
    fn has_room(&mut self, tokens: usize, bytes: usize) -> bool {
        let tape = &self.tape;
        let fits = tape.tokens.capacity() - tape.tokens.len() >= tokens
            && tape.bytes.capacity() - tape.bytes.len() >= bytes;
        fits || self.grow(tokens, bytes)
    }

    #[cold]
    fn grow(&mut self, tokens: usize, bytes: usize) -> bool {
        let tape = &mut self.tape;
        let size = (tape.tokens.len() + tokens) as u64 * 8 + tape.bytes.len() as u64 + bytes as u64;
        self.full |= size > self.limit as u64
            || tape.tokens.try_reserve(tokens).is_err()
            || tape.bytes.try_reserve(bytes).is_err();
        !self.full
    }

    #[inline]
    fn token(&mut self, tag: Tag, value: usize) {
        if self.has_room(1, 0) {
            self.tape.tokens.push([tag as u32, value as u32]);
        }
    }

    fn wide(&mut self, tag: Tag, bits: u64) {
        if self.has_room(2, 0) {
            self.tape.tokens.extend_from_slice(&[[tag as u32, 0], split(bits)]);
        }
    }

    fn string(&mut self, tag: Tag, bytes: &[u8]) {
        if self.has_room(1, bytes.len()) {
            self.tape.tokens.push([tag as u32, bytes.len() as u32]);
            super::copy::append(&mut self.tape.bytes, bytes);
        }
    }
}
