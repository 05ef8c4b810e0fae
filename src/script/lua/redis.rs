//! The `redis` table.

use super::api::Lua;
use super::call::{self, find, read_arguments};
use super::convert::{push_wrapped, trim_lines};
use crate::commands::quoted;
use crate::resp::Protocol;
use std::ffi::c_int;

/// Adds what a library can use while it loads.
pub fn fill_for_loading(lua: Lua) {
    lua.set_functions(&[("log", log)]);
    lua.set_texts(&[("REDIS_VERSION", crate::commands::server::REDIS_VERSION)]);
    set_numbers(lua, &[("REDIS_VERSION_NUM", 0x08_08_00)]);
    set_numbers(
        lua,
        &[("LOG_DEBUG", 0), ("LOG_VERBOSE", 1), ("LOG_NOTICE", 2), ("LOG_WARNING", 3)],
    );
}

pub fn fill(lua: Lua, for_scripts: bool) {
    fill_for_loading(lua);
    lua.set_functions(&[
        ("call", call::call),
        ("pcall", call::pcall),
        ("error_reply", error_reply),
        ("status_reply", status_reply),
        ("sha1hex", sha1hex),
        ("setresp", setresp),
        ("set_repl", set_repl),
        ("acl_check_cmd", acl_check_cmd),
    ]);
    set_numbers(
        lua,
        &[
            ("REPL_NONE", 0),
            ("REPL_AOF", 1),
            ("REPL_SLAVE", 2),
            ("REPL_REPLICA", 2),
            ("REPL_ALL", 3),
        ],
    );
    if for_scripts {
        lua.set_functions(&[
            ("replicate_commands", replicate_commands),
            ("breakpoint", breakpoint),
            ("debug", debug),
        ]);
    }
}

fn set_numbers(lua: Lua, numbers: &[(&str, i32)]) {
    for &(name, number) in numbers {
        lua.push_number(number.into());
        lua.set_field(name);
    }
}

/// The SHA-1 of `bytes`, in lower-case hexadecimal.
pub fn sha1(bytes: &[u8]) -> [u8; 40] {
    let digest = sha1_smol::Sha1::from(bytes).digest().bytes();
    std::array::from_fn(|at| {
        b"0123456789abcdef"[usize::from(digest[at / 2] >> (4 - at % 2 * 4) & 15)]
    })
}

extern "C" fn sha1hex(lua: Lua) -> c_int {
    if lua.top() != 1 {
        lua.raise("ERR wrong number of arguments");
    }
    let bytes = lua.bytes(1).unwrap_or_default();
    lua.charge(100 + bytes.len() as u64);
    lua.push_bytes(&sha1(bytes));
    1
}

/// The one argument, which is a string. If there is no such, pushes an error to return.
fn only_string<'a>(lua: Lua) -> Option<&'a [u8]> {
    let text = lua.string(1).filter(|_| lua.top() == 1);
    if text.is_none() {
        push_wrapped(lua, "err", b"ERR wrong number or type of arguments");
    }
    text
}

extern "C" fn status_reply(lua: Lua) -> c_int {
    if only_string(lua).is_some() {
        lua.wrap("ok");
    }
    1
}

/// The text's first word is its code. A text of one word gets the code ERR.
extern "C" fn error_reply(lua: Lua) -> c_int {
    let Some(text) = only_string(lua) else { return 1 };
    let text = quoted(text.strip_prefix(b"-").unwrap_or(text), usize::MAX);
    let (code, cause) = match text.iter().position(|&byte| byte == b' ') {
        Some(space) => text.split_at(space + 1),
        None => (&b"ERR "[..], text),
    };
    lua.charge(text.len() as u64);
    lua.push_joined(&[code, trim_lines(cause)]);
    lua.wrap("err");
    1
}

extern "C" fn setresp(lua: Lua) -> c_int {
    if lua.top() != 1 {
        lua.raise("ERR redis.setresp() requires one argument.");
    }
    lua.host().run.protocol = match lua.number(1) as i32 {
        2 => Protocol::Resp2,
        3 => Protocol::Resp3,
        _ => lua.raise("ERR RESP version must be 2 or 3."),
    };
    0
}

/// There is no log file, so the message goes nowhere.
extern "C" fn log(lua: Lua) -> c_int {
    if lua.top() < 2 {
        lua.raise("ERR redis.log() requires two arguments or more.");
    } else if !lua.is_number(1) {
        lua.raise("ERR First argument must be a number (log level).");
    } else if !(0..=3).contains(&(lua.number(1) as i32)) {
        lua.raise("ERR Invalid log level.");
    }
    0
}

/// Every write is stored whatever this says, or the stored data would differ from that in memory.
extern "C" fn set_repl(lua: Lua) -> c_int {
    if lua.top() != 1 {
        lua.raise("ERR redis.set_repl() requires one argument.");
    } else if !(0..=3).contains(&(lua.number(1) as i32)) {
        lua.raise(
            "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.",
        );
    }
    0
}

/// The one user may run every command.
extern "C" fn acl_check_cmd(lua: Lua) -> c_int {
    let (cx, args) = (lua.context(), read_arguments(lua).unwrap_or_else(|text| lua.raise(text)));
    match find(lua, args) {
        None => lua.raise("ERR Invalid command passed to redis.acl_check_cmd()"),
        Some(id) if cx.server.registry.get(id).takes(args.len()) => lua.push_boolean(true),
        Some(_) => lua.raise("ERR Wrong number of args for redis.acl_check_cmd()"),
    }
    1
}

extern "C" fn replicate_commands(lua: Lua) -> c_int {
    lua.push_boolean(true);
    1
}

/// This and `debug` answer as they do in Redis when its debugger is off.
extern "C" fn breakpoint(lua: Lua) -> c_int {
    lua.push_boolean(false);
    1
}

extern "C" fn debug(_: Lua) -> c_int {
    0
}
