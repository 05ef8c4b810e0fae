//! `cmsgpack`: MessagePack, without its binary and extension types.

use super::api::{Lua, MAX_DEPTH, Type};
use super::host::Buffer;
use super::number::to_integer;
use itoa::Buffer as Digits;
use std::ffi::c_int;

/// A table this deep is packed as nil, which is what ends a cycle.
const PACKED_DEPTH: usize = 16;

pub fn fill(lua: Lua) {
    lua.set_functions(&[
        ("pack", pack),
        ("unpack", unpack),
        ("unpack_one", unpack_one),
        ("unpack_limit", unpack_limit),
    ]);
    lua.set_texts(&[("_NAME", "cmsgpack"), ("_VERSION", "lua-cmsgpack 0.4.0")]);
}

extern "C" fn pack(lua: Lua) -> c_int {
    if lua.top() == 0 {
        lua.bad_argument(0, &[b"MessagePack pack needs input."]);
    }
    let out = lua.buffer();
    (1..=lua.top()).for_each(|argument| write_value(lua, out, argument, 0));
    out.finish();
    1
}

fn write_value(lua: Lua, out: Buffer, index: c_int, depth: usize) {
    match lua.kind(index) {
        Type::Boolean => out.byte(0xc2 + u8::from(lua.is_true(index))),
        Type::Number => write_number(out, lua.number(index)),
        Type::String => {
            let bytes = lua.check_bytes(index);
            match bytes.len() as u64 {
                len @ ..32 => out.byte(0xa0 | len as u8),
                len => write_sized(out, 0xd9, 0, len, len),
            }
            out.write(bytes);
        }
        Type::Table if depth < PACKED_DEPTH => write_table(lua, out, index, depth + 1),
        _ => out.byte(0xc0),
    }
}

/// Writes `value` in the fewest of 1, 2, 4 or 8 bytes that hold `magnitude`, and no fewer than
/// 2^`least`. The tags of those sizes count up from `first_tag`.
fn write_sized(out: Buffer, first_tag: u8, least: u8, magnitude: u64, value: u64) {
    let power = (least..3).find(|power| magnitude >> (8 << power) == 0).unwrap_or(3);
    out.byte(first_tag + power - least);
    out.write(&value.to_be_bytes()[8 - (1 << power)..]);
}

fn write_number(out: Buffer, number: f64) {
    match to_integer(number) {
        integer if integer as f64 != number => match number as f32 {
            single if f64::from(single) == number => {
                write_sized(out, 0xca, 2, 0, single.to_bits().into())
            }
            _ => write_sized(out, 0xcb, 3, 0, number.to_bits()),
        },
        integer @ -32..128 => out.byte(integer as u8),
        integer @ 0.. => write_sized(out, 0xcc, 0, integer as u64, integer as u64),
        integer => write_sized(out, 0xd0, 0, (!integer as u64) << 1, integer as u64),
    }
}

/// A table whose keys are 1 to N is an array, and any other a map.
fn write_table(lua: Lua, out: Buffer, table: c_int, depth: usize) {
    lua.make_room(3, c"in function mp_encode_lua_table");
    let shape = lua.shape(table);
    let is_array = shape.last_position == Some(shape.len);
    match (u64::from(shape.len), is_array) {
        (len @ ..16, _) => out.byte(if is_array { 0x90 } else { 0x80 } | len as u8),
        (len, _) => write_sized(out, if is_array { 0xdc } else { 0xde }, 1, len, len),
    }
    let above = lua.top() + 1;
    if is_array {
        for position in 1..=shape.len as c_int {
            lua.get_item(table, position);
            write_value(lua, out, above, depth);
            lua.pop(1);
        }
    } else {
        lua.push_nil();
        while lua.next(table) {
            write_value(lua, out, above, depth);
            write_value(lua, out, above + 1, depth);
            lua.pop(1);
        }
    }
}

extern "C" fn unpack(lua: Lua) -> c_int {
    unpack_some(lua, 0, 0)
}

extern "C" fn unpack_one(lua: Lua) -> c_int {
    unpack_some(lua, 1, lua.optional_number(2, 0.0) as i32)
}

extern "C" fn unpack_limit(lua: Lua) -> c_int {
    unpack_some(lua, lua.check_number(2) as i32, lua.optional_number(3, 0.0) as i32)
}

/// With a limit or an offset, the first result is the offset that follows, or -1 at the end.
fn unpack_some(lua: Lua, limit: i32, offset: i32) -> c_int {
    let (input, takes_all) = (lua.check_bytes(1), limit == 0 && offset == 0);
    let mut digits = [Digits::new(), Digits::new()];
    let [first, second] = &mut digits;
    let (start, len) =
        (first.format(i64::from(offset)).as_bytes(), second.format(input.len() as i64).as_bytes());
    if offset < 0 || limit < 0 {
        lua.fail(&[
            b"Invalid request to unpack with offset of ",
            start,
            b" and limit of ",
            len,
            b".",
        ]);
    }
    let Some(rest) = input.get(offset as usize..) else {
        lua.fail(&[b"Start offset ", start, b" greater than input length ", len, b"."])
    };
    let mut reader = Reader { lua, rest };
    lua.set_top(1);
    while !reader.rest.is_empty() && (takes_all || lua.top() <= limit) {
        reader.value(0);
    }
    if !takes_all {
        let left = reader.rest.len();
        lua.push_number(if left == 0 { -1.0 } else { (input.len() - left) as f64 });
        lua.insert(2);
    }
    lua.top() - 1
}

struct Reader<'a> {
    lua: Lua,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: u64) -> &'a [u8] {
        let taken = usize::try_from(len).ok().and_then(|len| self.rest.split_off(..len));
        taken.unwrap_or_else(|| self.lua.fail(&[b"Missing bytes in input."]))
    }

    /// An integer of 2^`power` bytes.
    fn unsigned(&mut self, power: u8) -> u64 {
        self.take(1 << power).iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    fn value(&mut self, depth: usize) {
        let lua = self.lua;
        lua.make_room(
            3,
            c"too many return values at once; use unpack_one or unpack_limit instead.",
        );
        match self.take(1)[0] {
            tag @ (..0x80 | 0xe0..) => lua.push_number((tag as i8).into()),
            tag @ 0x80..0xa0 => self.table((tag & 15).into(), tag >= 0x90, depth),
            tag @ 0xa0..0xc0 => lua.push_bytes(self.take((tag & 31).into())),
            0xc0 => lua.push_nil(),
            tag @ (0xc2 | 0xc3) => lua.push_boolean(tag == 0xc3),
            0xca => lua.push_number(f32::from_bits(self.unsigned(2) as u32).into()),
            0xcb => lua.push_number(f64::from_bits(self.unsigned(3))),
            tag @ 0xcc..=0xcf => lua.push_number(self.unsigned(tag - 0xcc) as i64 as f64),
            tag @ 0xd0..=0xd3 => {
                let unused = 64 - (8 << (tag - 0xd0));
                lua.push_number(((self.unsigned(tag - 0xd0) << unused) as i64 >> unused) as f64);
            }
            tag @ 0xd9..=0xdb => {
                let len = self.unsigned(tag - 0xd9);
                lua.push_bytes(self.take(len));
            }
            tag @ 0xdc..=0xdf => {
                let len = self.unsigned(1 + tag % 2);
                self.table(len, tag < 0xde, depth);
            }
            _ => lua.fail(&[b"Bad data format in input."]),
        }
    }

    fn table(&mut self, len: u64, is_array: bool, depth: usize) {
        if depth == MAX_DEPTH {
            self.lua.fail(&[b"Found too many nested data structures in input."]);
        }
        self.lua.push_table(0, 0);
        for position in 1..=len {
            if is_array {
                self.lua.push_number(position as f64)
            } else {
                self.value(depth + 1)
            }
            self.value(depth + 1);
            self.lua.raw_set(-3);
        }
    }
}
