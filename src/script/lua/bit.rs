//! `bit`: operations on signed 32-bit integers.

use super::api::{Function, Lua};
use std::ffi::c_int;

/// A function of Lua's whose result is the expression.
macro_rules! operation {
    (|$lua:ident| $result:expr) => {{
        extern "C" fn operation($lua: Lua) -> c_int {
            $lua.push_number(f64::from($result as i32));
            1
        }
        operation as Function
    }};
}

pub fn fill(lua: Lua) {
    lua.set_functions(&[
        ("tobit", operation!(|lua| bits(lua, 1))),
        ("bnot", operation!(|lua| !bits(lua, 1))),
        ("bswap", operation!(|lua| bits(lua, 1).swap_bytes())),
        ("band", operation!(|lua| fold(lua, |left, right| left & right))),
        ("bor", operation!(|lua| fold(lua, |left, right| left | right))),
        ("bxor", operation!(|lua| fold(lua, |left, right| left ^ right))),
        ("lshift", operation!(|lua| bits(lua, 1).wrapping_shl(bits(lua, 2)))),
        ("rshift", operation!(|lua| bits(lua, 1).wrapping_shr(bits(lua, 2)))),
        ("arshift", operation!(|lua| (bits(lua, 1) as i32 >> (bits(lua, 2) & 31)) as u32)),
        ("rol", operation!(|lua| bits(lua, 1).rotate_left(bits(lua, 2)))),
        ("ror", operation!(|lua| bits(lua, 1).rotate_right(bits(lua, 2)))),
        ("tohex", tohex),
    ]);
}

/// Adding 2^52 + 2^51 rounds a number, and leaves its low 32 bits as those of the double.
fn bits(lua: Lua, argument: c_int) -> u32 {
    (lua.check_number(argument) + 6_755_399_441_055_744.0).to_bits() as u32
}

fn fold(lua: Lua, combine: fn(u32, u32) -> u32) -> u32 {
    (2..=lua.top())
        .rev()
        .fold(bits(lua, 1), |result, argument| combine(result, bits(lua, argument)))
}

/// A negative number of digits asks for upper case.
extern "C" fn tohex(lua: Lua) -> c_int {
    let (value, count) = (bits(lua, 1), if lua.top() < 2 { 8 } else { bits(lua, 2) as i32 });
    let digits = if count < 0 { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    let text: [u8; 8] = std::array::from_fn(|at| digits[(value >> (28 - at * 4) & 15) as usize]);
    lua.push_bytes(&text[8 - count.unsigned_abs().min(8) as usize..]);
    1
}
