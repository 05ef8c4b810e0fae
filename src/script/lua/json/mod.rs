//! `cjson`. Each copy of the table, as `cjson.new` makes them, has its own settings, which its
//! functions share as their one upvalue.

mod decode;
mod encode;

use super::api::{Function, Lua, MAX_DEPTH, Type, UPVALUE};
use itoa::Buffer as Digits;
use std::ffi::{CStr, c_int};

/// The field that marks a metatable as that of an array, even an empty one.
const ARRAY_MARK: &str = "__is_cjson_array";

/// A switch is 0 or 1. `encodes_invalid_numbers` may also be 2, for null.
#[derive(Clone, Copy)]
struct Settings {
    converts_sparse: i32,
    sparse_ratio: i32,
    sparse_safe: i32,
    encode_depth: i32,
    decode_depth: i32,
    precision: i32,
    keeps_buffer: i32,
    encodes_invalid_numbers: i32,
    decodes_invalid_numbers: i32,
    marks_arrays: i32,
}

const DEFAULTS: Settings = Settings {
    converts_sparse: 0,
    sparse_ratio: 2,
    sparse_safe: 10,
    encode_depth: MAX_DEPTH as i32,
    decode_depth: MAX_DEPTH as i32,
    precision: 14,
    keeps_buffer: 1,
    encodes_invalid_numbers: 0,
    decodes_invalid_numbers: 1,
    marks_arrays: 0,
};

const SWITCH: &[&CStr] = &[c"off", c"on"];

/// The letter after a backslash, and the byte that it stands for.
const ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'b', 8),
    (b'f', 12),
    (b'n', 10),
    (b'r', 13),
    (b't', 9),
];

/// A function that sets those of its settings that it is given, and returns them all.
macro_rules! setter {
    ($count:literal: $($read:ident($argument:literal, $field:ident, $range:expr)),+) => {{
        extern "C" fn setter(lua: Lua) -> c_int {
            if lua.top() > $count {
                lua.bad_argument($count + 1, &[b"found too many arguments"]);
            }
            lua.set_top($count);
            $($read(lua, $argument, &mut settings(lua).$field, $range);)+
            $count
        }
        setter as Function
    }};
}

pub fn fill(lua: Lua) {
    const MOST: i32 = i32::MAX;
    let functions = [
        ("encode", encode::encode as Function),
        ("decode", decode::decode),
        ("new", new),
        (
            "encode_sparse_array",
            setter!(3: option(1, converts_sparse, SWITCH), integer(2, sparse_ratio, (0, MOST)), integer(3, sparse_safe, (0, MOST))),
        ),
        ("encode_max_depth", setter!(1: integer(1, encode_depth, (1, MOST)))),
        ("decode_max_depth", setter!(1: integer(1, decode_depth, (1, MOST)))),
        ("encode_number_precision", setter!(1: integer(1, precision, (1, 14)))),
        ("encode_keep_buffer", setter!(1: option(1, keeps_buffer, SWITCH))),
        (
            "encode_invalid_numbers",
            setter!(1: option(1, encodes_invalid_numbers, &[c"off", c"on", c"null"])),
        ),
        ("decode_invalid_numbers", setter!(1: option(1, decodes_invalid_numbers, SWITCH))),
        ("decode_array_with_array_mt", setter!(1: option(1, marks_arrays, SWITCH))),
    ];
    // SAFETY: Lua gives a block of that size, aligned for any type.
    unsafe { lua.push_userdata(size_of::<Settings>()).cast::<Settings>().write(DEFAULTS) };
    lua.insert(-2);
    for (name, function) in functions {
        lua.copy(-2);
        lua.push_closure(function, 1);
        lua.set_field(name);
    }
    lua.replace(-2);
    lua.push_pointer(std::ptr::null_mut());
    lua.set_field("null");
    lua.set_texts(&[("_NAME", "cjson"), ("_VERSION", "2.1.0")]);
}

extern "C" fn new(lua: Lua) -> c_int {
    lua.push_table(0, 0);
    fill(lua);
    1
}

fn settings<'a>(lua: Lua) -> &'a mut Settings {
    // SAFETY: `fill` made this the upvalue of the function that is running.
    unsafe { &mut *lua.userdata(UPVALUE).cast() }
}

fn expect_one_argument(lua: Lua) {
    if lua.top() != 1 {
        lua.bad_argument(1, &[b"expected 1 argument"]);
    }
}

fn integer(lua: Lua, argument: c_int, setting: &mut i32, (least, most): (i32, i32)) {
    let value = lua.optional_number(argument, (*setting).into()) as i32;
    if !(least..=most).contains(&value) {
        let [first, second] = &mut [Digits::new(), Digits::new()];
        let (least, most) = (first.format(i64::from(least)), second.format(i64::from(most)));
        lua.bad_argument(
            1,
            &[b"expected integer between ", least.as_bytes(), b" and ", most.as_bytes()],
        );
    }
    *setting = value;
    lua.push_number(value.into());
}

fn option(lua: Lua, argument: c_int, setting: &mut i32, names: &[&CStr]) {
    match lua.kind(argument) {
        Type::Nil => {}
        Type::Boolean => *setting = lua.is_true(argument).into(),
        _ => *setting = lua.check_option(argument, names),
    }
    match *setting {
        0 | 1 => lua.push_boolean(*setting == 1),
        named => lua.push_bytes(names[named as usize].to_bytes()),
    }
}
