//! `cjson.encode`.

use super::{ARRAY_MARK, Settings, expect_one_argument, settings};
use crate::script::lua::api::{Lua, MAX_DEPTH, Type};
use crate::script::lua::host::Buffer;
use crate::script::lua::number::Form;
use std::ffi::c_int;

pub extern "C" fn encode(lua: Lua) -> c_int {
    expect_one_argument(lua);
    let encoder = Encoder { lua, out: lua.buffer(), settings: *settings(lua) };
    encoder.value(0);
    encoder.out.finish();
    1
}

struct Encoder {
    lua: Lua,
    out: Buffer,
    settings: Settings,
}

impl Encoder {
    /// Pops a value and writes it.
    fn value(&self, depth: i32) {
        let Self { lua, out, .. } = *self;
        match lua.kind(-1) {
            Type::String => self.string(lua.check_bytes(-1)),
            Type::Number => self.number(-1),
            Type::Boolean => out.write(if lua.is_true(-1) { b"true" } else { b"false" }),
            Type::Nil | Type::LightUserdata => out.write(b"null"),
            Type::Table => self.table(depth + 1),
            _ => self.refuse(-1, b"type not supported"),
        }
        lua.pop(1);
    }

    fn refuse(&self, index: c_int, cause: &[u8]) -> ! {
        self.lua.fail(&[b"Cannot serialise ", self.lua.type_name(index), b": ", cause])
    }

    fn number(&self, index: c_int) {
        let number = self.lua.number(index);
        match self.settings.encodes_invalid_numbers {
            0 if !number.is_finite() => self.refuse(index, b"must not be NaN or Inf"),
            1 if number.is_nan() => self.out.write(b"nan"),
            2 if !number.is_finite() => self.out.write(b"null"),
            _ => self.out.number(Form::general(self.settings.precision as usize), number),
        }
    }

    fn string(&self, mut text: &[u8]) {
        let out = self.out;
        out.byte(b'"');
        while let Some(at) =
            text.iter().position(|byte| matches!(byte, ..32 | b'"' | b'\\' | b'/' | 127))
        {
            out.write(&text[..at]);
            match super::ESCAPES.iter().find(|escape| escape.1 == text[at]) {
                Some(escape) => out.write(&[b'\\', escape.0]),
                None => {
                    out.write(b"\\u");
                    out.number(Form::parse(b"%04x"), text[at].into());
                }
            }
            text = &text[at + 1..];
        }
        out.write(text);
        out.byte(b'"');
    }

    fn table(&self, depth: i32) {
        let Self { lua, out, .. } = *self;
        if depth > self.settings.encode_depth.min(MAX_DEPTH as i32) {
            let mut digits = itoa::Buffer::new();
            lua.fail(&[
                b"Cannot serialise, excessive nesting (",
                digits.format(i64::from(depth)).as_bytes(),
                b")",
            ]);
        }
        lua.make_room(4, c"nesting");
        let Some(len) = self.array_length() else { return self.object(depth) };
        out.byte(b'[');
        for position in 1..=len {
            if position > 1 {
                out.byte(b',');
            }
            lua.get_item(-1, position as c_int);
            self.value(depth);
        }
        out.byte(b']');
    }

    /// The length of the table on top, if it is to be an array.
    fn array_length(&self) -> Option<u32> {
        let (lua, table) = (self.lua, self.lua.top());
        let is_marked =
            lua.push_metatable(table) && lua.get_field(ARRAY_MARK) != Type::Nil && lua.is_true(-1);
        lua.set_top(table);
        if is_marked {
            return Some(lua.length(table) as u32);
        }
        let (shape, Settings { sparse_ratio, sparse_safe, .. }) = (lua.shape(table), self.settings);
        let last = shape.last_position.filter(|&last| last > 0)?;
        let most = (u64::from(shape.len) * sparse_ratio as u64).max(sparse_safe as u64);
        match sparse_ratio > 0 && u64::from(last) > most {
            false => Some(last),
            true if self.settings.converts_sparse == 1 => None,
            true => self.refuse(table, b"excessively sparse array"),
        }
    }

    fn object(&self, depth: i32) {
        let Self { lua, out, .. } = *self;
        out.byte(b'{');
        let start = out.len();
        lua.push_nil();
        while lua.next(-2) {
            if out.len() > start {
                out.byte(b',');
            }
            match lua.kind(-2) {
                Type::String => self.string(lua.check_bytes(-2)),
                Type::Number => {
                    out.byte(b'"');
                    self.number(-2);
                    out.byte(b'"');
                }
                _ => self.refuse(-2, b"table key must be a number or string"),
            }
            out.byte(b':');
            self.value(depth);
        }
        out.byte(b'}');
    }
}
