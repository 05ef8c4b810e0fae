//! `redis.register_function`, in its two forms: with a name and a callback, or with a table.

use super::api::{Lua, REGISTRY, Type};
use super::flags::Flags;
use super::vm::Callable;
use crate::commands::args::choice;
use crate::script::header::{BAD_NAME, is_name};
use std::ffi::c_int;

#[derive(Clone)]
pub struct Function {
    pub name: Vec<u8>,
    pub description: Option<Vec<u8>>,
    pub callable: Callable,
}

/// Where the arguments stand on the stack, whichever way they came.
const NAME: c_int = 1;
const CALLBACK: c_int = 2;
const DESCRIPTION: c_int = 3;
const TABLE: c_int = 4;

pub extern "C" fn register_function(lua: Lua) -> c_int {
    let Some(registered) = &mut lua.host().registered else {
        lua.raise("ERR redis.register_function can only be called on FUNCTION LOAD command")
    };
    let flags = match lua.top() {
        1 => read_table(lua),
        2 if lua.bytes(NAME).is_none() => {
            lua.raise("ERR first argument to redis.register_function must be a string")
        }
        2 if lua.kind(CALLBACK) != Type::Function => {
            lua.raise("ERR second argument to redis.register_function must be a function")
        }
        2 => Flags::default(),
        _ => lua.raise("ERR wrong number of arguments to redis.register_function"),
    };
    let (name, description) = (lua.check_bytes(NAME), lua.bytes(DESCRIPTION));
    if !is_name(name) {
        lua.raise(BAD_NAME);
    }
    // The copies are outside Lua's heap, so their steps are what bounds them.
    let size = name.len() + description.map_or(0, <[u8]>::len);
    lua.charge((registered.len() as u64 + 100) * size as u64);
    if registered.iter().any(|function| function.name == name) {
        lua.raise("ERR Function already exists in the library");
    }
    lua.copy(CALLBACK);
    let callable = Callable { reference: lua.reference(REGISTRY), flags };
    let description = description.map(<[u8]>::to_vec);
    registered.push(Function { name: name.to_vec(), description, callable });
    0
}

fn read_table(lua: Lua) -> Flags {
    if lua.kind(1) != Type::Table {
        lua.raise("ERR calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).");
    }
    lua.set_top(TABLE);
    lua.copy(1);
    lua.replace(TABLE);
    let mut flags = Flags::default();
    lua.push_nil();
    while lua.next(TABLE) {
        let Some(key) = lua.bytes(-2) else {
            lua.raise("ERR named argument key given to redis.register_function is not a string")
        };
        match (choice(key, "FUNCTION_NAME CALLBACK DESCRIPTION FLAGS").ok(), lua.kind(-1)) {
            (Some(0), Type::String | Type::Number) => lua.replace(NAME),
            (Some(0), _) => lua.raise("ERR function_name argument given to redis.register_function must be a string"),
            (Some(1), Type::Function) => lua.replace(CALLBACK),
            (Some(1), _) => lua.raise("ERR callback argument given to redis.register_function must be a function"),
            (Some(2), Type::String | Type::Number) => lua.replace(DESCRIPTION),
            (Some(2), _) => lua.raise("ERR description argument given to redis.register_function must be a string"),
            (Some(_), Type::Table) => flags = pop_flags(lua),
            (Some(_), _) => lua.raise("ERR flags argument to redis.register_function must be a table representing function flags"),
            (None, _) => lua.raise("ERR unknown argument given to redis.register_function"),
        }
    }
    if lua.kind(NAME) == Type::Table {
        lua.raise("ERR redis.register_function must get a function name argument");
    } else if lua.kind(CALLBACK) == Type::Nil {
        lua.raise("ERR redis.register_function must get a callback argument");
    }
    flags
}

fn pop_flags(lua: Lua) -> Flags {
    let mut flags = Flags::default();
    for position in 1..=lua.length(-1) as c_int {
        lua.get_item(-1, position);
        if !lua.string(-1).is_some_and(|name| flags.add(&name.to_ascii_lowercase())) {
            lua.raise("ERR unknown flag given");
        }
        lua.pop(1);
    }
    lua.pop(1);
    flags
}
