//! What a script can see. All of it is read-only, so that one script cannot change another.

use super::api::{ALL_RESULTS, GLOBALS, Lua, Type};
use super::{bit, json, msgpack, record, redis};
use std::ffi::c_int;

/// A name, and what fills its table.
type Library = (&'static str, fn(Lua));

pub fn install(lua: Lua, seed: u32, for_scripts: bool) {
    lua.open_libraries(seed);
    lua.copy(GLOBALS);
    lua.set_functions(&[("pcall", pcall)]);
    let libraries: [Library; 5] = [
        ("os", |lua| lua.set_functions(&[("clock", clock)])),
        ("bit", bit::fill),
        ("cjson", json::fill),
        ("cmsgpack", msgpack::fill),
        ("struct", record::fill),
    ];
    for (name, fill) in libraries {
        lua.push_table(0, 0);
        fill(lua);
        lua.set_field(name);
    }
    lua.push_table(0, 0);
    redis::fill(lua, for_scripts);
    lua.set_field("redis");

    lua.push_nil();
    while lua.next(-2) {
        if lua.kind(-1) == Type::Table {
            lua.set_readonly(-1, true);
        }
        lua.pop(1);
    }
    seal(lua);
    lua.push_bytes(b"");
    lua.push_metatable(-1);
    lua.set_readonly(-1, true);
}

pub fn push_global(lua: Lua, name: &str) {
    lua.push_bytes(name.as_bytes());
    lua.raw_get(GLOBALS);
}

/// Makes the table on top read-only, and makes it an error to read a field that it lacks.
pub fn seal(lua: Lua) {
    lua.push_closure(missing_global, 0);
    inherit(lua);
}

/// Pops a value, and makes the table under it a read-only one that has that value as `__index`.
pub fn inherit(lua: Lua) {
    lua.wrap("__index");
    lua.set_readonly(-1, true);
    lua.set_readonly(-2, false);
    lua.set_metatable(-2);
    lua.set_readonly(-1, true);
}

extern "C" fn missing_global(lua: Lua) -> c_int {
    match lua.bytes(2) {
        Some(name) => {
            lua.fail(&[b"Script attempted to access nonexistent global variable '", name, b"'"])
        }
        None => {
            lua.fail(&[b"Second argument to luaProtectedTableError must be a string or number"])
        }
    }
}

/// Lua's `pcall`, but that it gives the text of an `{err = text}`, as scripts for Redis expect.
extern "C" fn pcall(lua: Lua) -> c_int {
    lua.check_any(1);
    let succeeded = lua.pcall(lua.top() - 1, ALL_RESULTS, 0) == 0;
    if !succeeded && lua.kind(-1) == Type::Table {
        match lua.get_field("err") {
            Type::String | Type::Number => lua.replace(-2),
            _ => lua.pop(1),
        }
    }
    lua.make_room(1, c"too many results");
    lua.push_boolean(succeeded);
    lua.insert(1);
    lua.top()
}

extern "C" fn clock(lua: Lua) -> c_int {
    lua.charge(20);
    lua.push_number((lua.context().server.slowlog.stopwatch)() / 1000.0);
    1
}
