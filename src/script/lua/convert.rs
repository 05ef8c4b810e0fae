//! Replies as Lua values, and Lua values as replies.

use super::api::{Lua, MAX_DEPTH, Type};
use super::number::to_integer;
use crate::commands::{Args, quoted};
use crate::resp::{Protocol, Reply, Token, Tokens, parse_f64_loosely};
use std::ffi::c_int;

pub fn push_list(lua: Lua, items: Args) {
    lua.push_table(items.len() as c_int, 0);
    fill_list(lua, items);
}

/// Sets the items of the table on top.
pub fn fill_list(lua: Lua, items: Args) {
    for (position, item) in (1..).zip(items) {
        lua.push_bytes(item);
        lua.set_item(-2, position);
    }
}

/// Pushes the table that `redis.pcall` gives for a command that failed.
fn push_error(lua: Lua, text: &[u8]) {
    push_wrapped(lua, "err", text);
    lua.push_boolean(true);
    lua.set_field("ignore_error_stats_update");
}

pub fn push_wrapped(lua: Lua, field: &str, text: &[u8]) {
    lua.push_bytes(text);
    lua.wrap(field);
}

/// Pushes the reply that begins with `token`.
pub fn push_reply(lua: Lua, token: Option<Token>, rest: &mut Tokens) {
    match token.unwrap_or(Token::Null) {
        Token::Bulk(bytes) => lua.push_bytes(bytes),
        Token::Integer(number) => lua.push_number(number as f64),
        Token::Status(text) => push_wrapped(lua, "ok", text),
        Token::Error(text) => push_error(lua, text),
        Token::NullBulk | Token::NullArray => lua.push_boolean(false),
        Token::Null => lua.push_nil(),
        Token::Boolean(value) => lua.push_boolean(value),
        Token::BigNumber(digits) => push_wrapped(lua, "big_number", digits),
        Token::Double(number) => push_double(lua, number),
        Token::Decimal(text) => push_double(lua, parse_f64_loosely(text).unwrap_or(f64::NAN)),
        Token::Verbatim(text) => {
            push_wrapped(lua, "string", text);
            lua.set_texts(&[("format", "txt")]);
            lua.wrap("verbatim_string");
        }
        Token::Array(len) | Token::Push(len) => {
            lua.make_room(6, c"reply");
            lua.push_table(len as c_int, 0);
            for position in 1..=len as c_int {
                push_reply(lua, rest.next(), rest);
                lua.set_item(-2, position);
            }
        }
        token @ (Token::Map(len) | Token::Set(len)) => {
            let is_map = matches!(token, Token::Map(_));
            lua.make_room(6, c"reply");
            lua.push_table(0, 0);
            for _ in 0..len {
                push_reply(lua, rest.next(), rest);
                push_reply(
                    lua,
                    if is_map { rest.next() } else { Some(Token::Boolean(true)) },
                    rest,
                );
                lua.raw_set(-3);
            }
            lua.wrap(if is_map { "map" } else { "set" });
        }
    }
}

fn push_double(lua: Lua, number: f64) {
    lua.push_number(number);
    lua.wrap("double");
}

/// Pops a value and writes it as the reply, or as a part of it `depth` levels down.
pub fn write_reply(lua: Lua, depth: usize) {
    let (reply, top) = (&mut lua.context().reply, lua.top());
    match lua.kind(top) {
        Type::String => reply.bulk_or_null(lua.bytes(top)),
        Type::Number => reply.integer(to_integer(lua.number(top))),
        Type::Boolean if lua.host().run.protocol == Protocol::Resp3 => {
            reply.boolean(lua.is_true(top))
        }
        Type::Boolean if lua.is_true(top) => reply.integer(1),
        Type::Table if depth == MAX_DEPTH => reply.error(b"ERR reached lua stack limit"),
        // A full reply is refused, so there is no use in walking on.
        Type::Table if !reply.is_full() => {
            lua.make_room(5, c"reply");
            if !(lua.may_have_fields(top) && write_tagged(lua, depth)) {
                write_list(lua, depth);
            }
        }
        _ => reply.null(),
    }
    lua.set_top(top - 1);
}

fn write_list(lua: Lua, depth: usize) {
    let (list, mut len) = (lua.context().reply.begin(), 0);
    loop {
        lua.get_item(-1, len + 1);
        if lua.kind(-1) == Type::Nil {
            break;
        }
        write_reply(lua, depth + 1);
        len += 1;
    }
    lua.context().reply.finish(list, Reply::array, len as usize);
}

/// Writes a table that names a type of reply, such as `{ok = "PONG"}`, and says whether it was one.
fn write_tagged(lua: Lua, depth: usize) -> bool {
    let (reply, table) = (&mut lua.context().reply, lua.top());
    let has = |field, kind| {
        lua.set_top(table);
        lua.get_field(field) == kind
    };
    if has("err", Type::String) {
        reply.error(trim_lines(quoted(lua.check_bytes(-1), usize::MAX)));
    } else if has("ok", Type::String) {
        reply.status(quoted(as_line(lua), usize::MAX));
    } else if has("double", Type::Number) {
        reply.double(lua.number(-1));
    } else if has("big_number", Type::String) {
        reply.big_number(as_line(lua));
    } else if has("verbatim_string", Type::Table)
        && lua.get_field("format") == Type::String
        && has("verbatim_string", Type::Table)
        && lua.get_field("string") == Type::String
    {
        reply.verbatim(lua.check_bytes(-1));
    } else if has("map", Type::Table) {
        write_entries(lua, depth, true);
    } else if has("set", Type::Table) {
        write_entries(lua, depth, false);
    } else {
        lua.set_top(table);
        return false;
    }
    true
}

pub fn trim_lines(mut text: &[u8]) -> &[u8] {
    while let [b'\r' | b'\n', rest @ ..] | [rest @ .., b'\r' | b'\n'] = text {
        text = rest;
    }
    text
}

/// The string on top, with spaces for the bytes that would end a line of RESP.
fn as_line<'a>(lua: Lua) -> &'a [u8] {
    lua.buffer().write(lua.check_bytes(-1));
    let line = &mut lua.host().buffer;
    line.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = b' ');
    line
}

fn write_entries(lua: Lua, depth: usize, with_values: bool) {
    let (entries, mut len) = (lua.context().reply.begin(), 0);
    lua.push_nil();
    while lua.next(-2) {
        lua.copy(-2);
        write_reply(lua, depth + 1);
        if with_values {
            write_reply(lua, depth + 1)
        } else {
            lua.pop(1)
        }
        len += 1;
    }
    lua.context().reply.finish(entries, if with_values { Reply::map } else { Reply::set }, len);
}

/// What an encoder needs to know to choose between an array and a map.
pub struct Shape {
    pub len: u32,
    /// The greatest key, if every key is a positive integer.
    pub last_position: Option<u32>,
}

impl Lua {
    /// `table` is counted from the bottom of the stack.
    pub fn shape(self, table: c_int) -> Shape {
        let mut shape = Shape { len: 0, last_position: Some(0) };
        self.push_nil();
        while self.next(table) {
            self.pop(1);
            let key = if self.kind(-1) == Type::Number { self.number(-1) } else { 0.0 };
            let position = Some(key as u32).filter(|_| key >= 1.0 && key.trunc() == key);
            shape.last_position =
                shape.last_position.zip(position).map(|(last, key)| last.max(key));
            shape.len += 1;
        }
        shape
    }
}
