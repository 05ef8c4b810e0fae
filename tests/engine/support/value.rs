//! A RESP2 or RESP3 reply: reading it, printing it, and removing what Redis leaves open.
//!
//! The reader shares no code with the engine's own RESP, so that it can judge it.

use super::words::quote;
use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// RESP2's null string.
    Nil,
    NilArray,
    /// RESP3's one null.
    Null,
    Status(Vec<u8>),
    Error(Vec<u8>),
    Integer(i64),
    Bulk(Vec<u8>),
    /// The digits as sent, so that a difference in spelling shows.
    Double(Vec<u8>),
    Big(Vec<u8>),
    Boolean(bool),
    /// With its three-letter format and the colon.
    Verbatim(Vec<u8>),
    Array(Vec<Value>),
    Set(Vec<Value>),
    Push(Vec<Value>),
    /// Keys and values in turn.
    Map(Vec<Value>),
    /// Stands for what is not compared, or is no reply at all, such as `<closed>`.
    Note(&'static str),
}

use Value::*;

impl Value {
    /// Takes one reply off the front of `input`. `None` means that more bytes are needed.
    pub fn read(input: &mut &[u8]) -> Option<Value> {
        let end = input.windows(2).position(|pair| pair == b"\r\n")?;
        let (kind, line) = (input[0], &input[1.min(end)..end]);
        *input = &input[end + 2..];
        let number = || match std::str::from_utf8(line).map(str::parse::<i64>) {
            Ok(Ok(number)) => number,
            _ => panic!("not a RESP number: {}", quote(line)),
        };
        Some(match kind {
            b'+' => Status(line.to_vec()),
            b'-' => Error(line.to_vec()),
            b':' => Integer(number()),
            b',' => Double(line.to_vec()),
            b'(' => Big(line.to_vec()),
            b'#' => Boolean(line == b"t"),
            b'_' => Null,
            b'$' if number() == -1 => Nil,
            b'*' if number() == -1 => NilArray,
            b'$' => Bulk(read_blob(input, number())?),
            b'=' => Verbatim(read_blob(input, number())?),
            b'*' => Array(read_items(input, number())?),
            b'~' => Set(read_items(input, number())?),
            b'>' => Push(read_items(input, number())?),
            b'%' => Map(read_items(input, number() * 2)?),
            _ => panic!("not RESP: {}{}", kind as char, quote(line)),
        })
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Error(_))
    }

    /// The text of a string, status, error or double; empty for anything else.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Status(text) | Error(text) | Bulk(text) | Double(text) | Big(text) => text,
            Verbatim(text) => text.get(4..).unwrap_or_default(),
            _ => &[],
        }
    }

    /// The items of an aggregate; empty for anything else.
    pub fn items(&self) -> &[Value] {
        match self {
            Array(items) | Set(items) | Push(items) | Map(items) => items,
            _ => &[],
        }
    }

    pub fn items_mut(&mut self) -> &mut [Value] {
        match self {
            Array(items) | Set(items) | Push(items) | Map(items) => items,
            _ => &mut [],
        }
    }

    /// The value of a field, in a map or in RESP2's flat form of one.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.items()
            .chunks_exact(2)
            .find(|pair| pair[0].bytes() == name.as_bytes())
            .map(|pair| &pair[1])
    }

    fn is_aggregate(&self) -> bool {
        matches!(self, Array(_) | Set(_) | Push(_) | Map(_))
    }

    /// Calls `visit` on everything in the reply that is not an aggregate.
    pub fn each_leaf(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        if !self.is_aggregate() {
            return visit(self);
        }
        for item in self.items_mut() {
            item.each_leaf(visit);
        }
    }

    /// The obvious RESP2 counterpart of a RESP3 reply.
    pub fn to_resp2(&self) -> Value {
        match self {
            Double(_) | Big(_) | Verbatim(_) => Bulk(self.bytes().to_vec()),
            Null => Nil,
            Boolean(truth) => Integer(i64::from(*truth)),
            Note("double" | "verbatim" | "big") => Note("string"),
            _ if self.is_aggregate() => Array(self.items().iter().map(Value::to_resp2).collect()),
            _ => self.clone(),
        }
    }

    /// Sorts the aggregates that lie `depth` levels down, as runs of `width` items. At depth 0, a
    /// cursor with its page sorts the page. Where RESP3 nests each pair, the pairs are sorted.
    pub fn sort(&mut self, depth: usize, width: usize) {
        let is_map = matches!(self, Map(_));
        let items = self.items_mut();
        let is_page =
            matches!(items, [Bulk(cursor), Array(_)] if cursor.iter().all(u8::is_ascii_digit));
        if depth > 0 || (is_page && !is_map) {
            for item in items {
                item.sort(depth.saturating_sub(1), width);
            }
            return;
        }
        let width = match items.first() {
            _ if is_map => 2,
            Some(first) if first.is_aggregate() => 1,
            _ => width,
        };
        let mut runs: Vec<Vec<Value>> = items.chunks(width).map(<[_]>::to_vec).collect();
        runs.sort_by_cached_key(|run| run.iter().map(Value::to_resp2).collect::<Vec<_>>());
        for (slot, item) in items.iter_mut().zip(runs.into_iter().flatten()) {
            *slot = item;
        }
    }

    /// Keeps nesting, lengths, nils, statuses and errors, and of all else only the type.
    pub fn keep_shape(&mut self) {
        self.each_leaf(&mut |leaf| match leaf {
            Bulk(_) => *leaf = Note("string"),
            Integer(_) => *leaf = Note("integer"),
            Double(_) => *leaf = Note("double"),
            Big(_) => *leaf = Note("big"),
            Verbatim(_) => *leaf = Note("verbatim"),
            _ => {}
        });
    }
}

fn read_blob(input: &mut &[u8], length: i64) -> Option<Vec<u8>> {
    let (blob, rest) = input.split_at_checked(usize::try_from(length).expect("a length"))?;
    let (end, rest) = rest.split_at_checked(2)?;
    assert_eq!(end, b"\r\n", "a string runs past its stated length");
    *input = rest;
    Some(blob.to_vec())
}

fn read_items(input: &mut &[u8], count: i64) -> Option<Vec<Value>> {
    (0..count).map(|_| Value::read(input)).collect()
}

/// One line, different for any two values that differ.
impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plain =
            |text: &[u8]| text.escape_ascii().to_string().replace("\\'", "'").replace("\\\"", "\"");
        let list = |items: &[Value], separator| {
            items.iter().map(Value::to_string).collect::<Vec<_>>().join(separator)
        };
        match self {
            Nil => write!(out, "nil"),
            Null => write!(out, "null"),
            NilArray => write!(out, "nil-array"),
            Status(text) => write!(out, "+{}", plain(text)),
            Error(text) => write!(out, "-{}", plain(text)),
            Integer(number) => write!(out, "{number}"),
            Bulk(text) => write!(out, "{}", quote(text)),
            Double(text) => write!(out, "double({})", plain(text)),
            Big(text) => write!(out, "big({})", plain(text)),
            Boolean(truth) => write!(out, "{truth}"),
            Verbatim(text) => write!(out, "verbatim({})", quote(text)),
            Array(items) => write!(out, "[{}]", list(items, ", ")),
            Set(items) => write!(out, "set[{}]", list(items, ", ")),
            Push(items) => write!(out, "push[{}]", list(items, ", ")),
            Map(items) => {
                let pairs: Vec<_> = items.chunks(2).map(|pair| list(pair, ": ")).collect();
                write!(out, "{{{}}}", pairs.join(", "))
            }
            Note(note) => write!(out, "<{note}>"),
        }
    }
}
