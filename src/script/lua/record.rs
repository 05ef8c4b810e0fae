//! `struct`: values packed as in a C struct on a 64-bit, little-endian machine.
//!
//! In a format, `b h i l` are signed integers and `B H I L T` unsigned ones, where `i` and `I` may
//! have a size; `f d` are floats; `cN` is N bytes and `s` a string that ends in a zero; `x` is padding.
//! `<` and `>` set the byte order, and `!N` the greatest alignment.

use super::api::Lua;
use super::number::to_unsigned;
use itoa::Buffer as Digits;
use std::ffi::c_int;

const LARGEST_INTEGER: usize = 32;

pub fn fill(lua: Lua) {
    lua.set_functions(&[("pack", pack), ("unpack", unpack), ("size", size)]);
}

struct Format<'a> {
    lua: Lua,
    rest: &'a [u8],
    is_big_endian: bool,
    alignment: usize,
}

struct Field {
    code: u8,
    size: usize,
    /// The bytes that align it.
    padding: usize,
}

impl Format<'_> {
    fn new(lua: Lua) -> Self {
        let rest = crate::commands::quoted(lua.check_bytes(1), usize::MAX);
        lua.charge(rest.len() as u64 * 4);
        Self { lua, rest, is_big_endian: false, alignment: 1 }
    }

    fn number(&mut self, default: usize) -> usize {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            let longer = number
                .unwrap_or(0i32)
                .checked_mul(10)
                .and_then(|tens| tens.checked_add((digit - b'0').into()));
            number = Some(longer.unwrap_or_else(|| self.lua.fail(&[b"integral size overflow"])));
            self.rest = rest;
        }
        number.map_or(default, |number| number as usize)
    }

    fn refuse(&self, what: &[u8], number: usize, why: &[u8]) -> ! {
        self.lua.fail(&[what, Digits::new().format(number as i64).as_bytes(), why])
    }

    /// The next field, which would begin at `offset`.
    fn next(&mut self, offset: usize) -> Option<Field> {
        loop {
            let code = *self.rest.split_off_first()?;
            let size = match code {
                b's' => 0,
                b'b' | b'B' | b'x' => 1,
                b'h' | b'H' => 2,
                b'f' => 4,
                b'l' | b'L' | b'T' | b'd' => 8,
                b'c' => self.number(1),
                b'i' | b'I' => match self.number(4) {
                    size @ ..=LARGEST_INTEGER => size,
                    size => self.refuse(b"integral size ", size, b" is larger than limit of 32"),
                },
                _ => {
                    self.control(code);
                    continue;
                }
            };
            let mask = if code == b'c' { 0 } else { size.min(self.alignment).saturating_sub(1) };
            return Some(Field { code, size, padding: (mask + 1 - (offset & mask)) & mask });
        }
    }

    fn control(&mut self, code: u8) {
        match code {
            b' ' => {}
            b'<' | b'>' => self.is_big_endian = code == b'>',
            b'!' => match self.number(8) {
                alignment if alignment.is_power_of_two() => self.alignment = alignment,
                alignment => self.refuse(b"alignment ", alignment, b" is not a power of 2"),
            },
            _ => self.lua.bad_argument(1, &[b"invalid format option '", &[code], b"'"]),
        }
    }

    /// Turns little-endian bytes into the format's order, or back.
    fn order<'a>(&self, bytes: &'a mut [u8]) -> &'a [u8] {
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }
}

extern "C" fn pack(lua: Lua) -> c_int {
    let (mut format, out, mut argument) = (Format::new(lua), lua.buffer(), 1);
    // A missing argument is reported as nil.
    lua.push_nil();
    while let Some(Field { code, size, padding }) = format.next(out.len()) {
        out.write(&[0; LARGEST_INTEGER][..padding + usize::from(code == b'x')]);
        argument += c_int::from(code != b'x');
        let bits = match code {
            b'x' => continue,
            b'c' | b's' => {
                let text = lua.check_bytes(argument);
                let text = if size == 0 { Some(text) } else { text.get(..size) };
                out.write(
                    text.unwrap_or_else(|| lua.bad_argument(argument + 1, &[b"string too short"])),
                );
                out.write(&[0][..usize::from(code == b's')]);
                continue;
            }
            b'f' => (lua.check_number(argument) as f32).to_bits().into(),
            b'd' => lua.check_number(argument).to_bits(),
            _ => to_unsigned(lua.check_number(argument)),
        };
        let mut bytes = [0; LARGEST_INTEGER];
        bytes[..8].copy_from_slice(&bits.to_le_bytes());
        out.write(format.order(&mut bytes[..size]));
    }
    out.finish();
    1
}

extern "C" fn unpack(lua: Lua) -> c_int {
    let (mut format, data) = (Format::new(lua), lua.check_bytes(2));
    let mut offset = match lua.optional_number(3, 1.0) as isize {
        0 => lua.bad_argument(3, &[b"offset must be 1 or greater"]),
        position => position as usize - 1,
    };
    lua.set_top(2);
    while let Some(Field { code, mut size, padding }) = format.next(offset) {
        offset = offset.saturating_add(padding);
        let take = |size| {
            let bytes = data.get(offset..).and_then(|rest| rest.get(..size));
            bytes.unwrap_or_else(|| lua.bad_argument(2, &[b"data string too short"]))
        };
        let bytes = take(size);
        lua.make_room(2, c"too many results");
        match code {
            b'x' => {}
            b'c' => {
                size = if size == 0 { pop_size(lua) } else { size };
                lua.push_bytes(take(size));
            }
            b's' => {
                let len = data[offset..].iter().position(|&byte| byte == 0);
                size = 1 + len.unwrap_or_else(|| lua.fail(&[b"unfinished string in data"]));
                lua.push_bytes(take(size - 1));
            }
            _ => lua.push_number(read_number(&format, code, bytes)),
        }
        offset += size;
    }
    lua.push_number(offset as f64 + 1.0);
    lua.top() - 2
}

/// `c0` takes its size from the value before it.
fn pop_size(lua: Lua) -> usize {
    if lua.top() == 2 || !lua.is_number(-1) {
        lua.fail(&[b"format 'c0' needs a previous size"]);
    }
    let size = to_unsigned(lua.number(-1));
    lua.pop(1);
    size.try_into().unwrap_or(usize::MAX)
}

fn read_number(format: &Format, code: u8, bytes: &[u8]) -> f64 {
    let copy = &mut [0; LARGEST_INTEGER][..bytes.len()];
    copy.copy_from_slice(bytes);
    let bits = format.order(copy).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let unused = 64 - 8 * bytes.len().clamp(1, 8);
    match code {
        b'f' => f32::from_bits(bits as u32).into(),
        b'd' => f64::from_bits(bits),
        b'a'..=b'z' => ((bits << unused) as i64 >> unused) as f64,
        _ => bits as f64,
    }
}

extern "C" fn size(lua: Lua) -> c_int {
    let (mut format, mut total) = (Format::new(lua), 0u64);
    while let Some(Field { code, size, padding }) = format.next(total as usize) {
        match (code, size) {
            (b's', _) => lua.bad_argument(1, &[b"option 's' has no fixed size"]),
            (b'c', 0) => lua.bad_argument(1, &[b"option 'c0' has no fixed size"]),
            _ => total += (padding + size) as u64,
        }
    }
    lua.push_number(total as f64);
    1
}
