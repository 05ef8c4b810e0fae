//! Lua's C API, with the additions in c/lua.c, as methods.
//!
//! The methods are not marked `unsafe`, but they carry the C API's rules, which every file in this
//! folder keeps and which do not reach past it:
//! - An index names a value on the stack, of the type that the method needs. A function that pushes
//!   more than 20 values makes room first.
//! - A string's bytes are used only while the string is on the stack.
//! - Almost any method can throw, if only for want of memory, and a throw skips Rust's destructors.
//!   So Lua is called only under `Vm::protect`, by frames that own nothing: buffers live in [`Host`].

use super::host::Host;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null;

/// A thread of an interpreter.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lua(pub *mut c_void);

/// A function that Lua can call. It returns the number of its results.
pub type Function = extern "C" fn(Lua) -> c_int;

pub const REGISTRY: c_int = -10000;
pub const GLOBALS: c_int = -10002;
pub const UPVALUE: c_int = -10003;
pub const ALL_RESULTS: c_int = -1;

/// The deepest nesting of tables that Rust follows, well within every runtime's stack.
pub const MAX_DEPTH: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes these")]
pub enum Type {
    None = -1,
    Nil,
    Boolean,
    LightUserdata,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Thread,
}

/// What the running script has left. It is the twin of the struct in c/lua.c.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Budget {
    pub steps: i64,
    pub memory: u64,
    pub collect_at: u64,
    pub out_of_memory: c_int,
}

pub type Allocator = unsafe extern "C" fn(*mut c_void, *mut u8, usize, usize) -> *mut u8;

unsafe extern "C" {
    pub fn lua_newstate(allocator: Allocator, host: *mut c_void) -> Lua;
    pub safe fn redlet_budget() -> *mut Budget;
}

macro_rules! methods {
    ($($visibility:vis $method:ident = $symbol:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        unsafe extern "C" {
            $(fn $symbol(lua: Lua, $($name: $type),*) $(-> $result)?;)*
        }
        impl Lua {
            $(
                #[inline(always)]
                $visibility fn $method(self, $($name: $type),*) $(-> $result)? {
                    // SAFETY: by the rules at the head of this file.
                    unsafe { $symbol(self, $($name),*) }
                }
            )*
        }
    };
}

methods! {
    pub close = lua_close();
    pub open_libraries = redlet_open_libraries(seed: u32);
    pub top = lua_gettop() -> c_int;
    pub set_top = lua_settop(index: c_int);
    pub copy = lua_pushvalue(index: c_int);
    pub insert = lua_insert(index: c_int);
    pub replace = lua_replace(index: c_int);
    pub kind = lua_type(index: c_int) -> Type;
    pub number = lua_tonumber(index: c_int) -> f64;
    pub userdata = lua_touserdata(index: c_int) -> *mut c_void;
    pub length = lua_objlen(index: c_int) -> usize;
    pub push_nil = lua_pushnil();
    pub push_number = lua_pushnumber(number: f64);
    pub push_pointer = lua_pushlightuserdata(pointer: *mut c_void);
    pub push_closure = lua_pushcclosure(function: Function, upvalues: c_int);
    pub push_table = lua_createtable(items: c_int, fields: c_int);
    pub push_userdata = lua_newuserdata(size: usize) -> *mut c_void;
    pub push_place = luaL_where(level: c_int);
    pub concat = lua_concat(count: c_int);
    pub raw_get = lua_rawget(table: c_int);
    pub raw_set = lua_rawset(table: c_int);
    pub get_item = lua_rawgeti(table: c_int, position: c_int);
    pub set_item = lua_rawseti(table: c_int, position: c_int);
    pub set_metatable = lua_setmetatable(index: c_int) -> c_int;
    pub set_environment = lua_setfenv(index: c_int) -> c_int;
    pub set_readonly = redlet_set_readonly(table: c_int, readonly: bool);
    pub set_global = redlet_set_global();
    pub may_have_fields = redlet_may_have_fields(table: c_int) -> bool;
    pub is_reusable = redlet_is_reusable(index: c_int, len: c_int) -> bool;
    pub reference = luaL_ref(table: c_int) -> c_int;
    pub release = luaL_unref(table: c_int, reference: c_int);
    pub call = lua_call(arguments: c_int, results: c_int);
    pub pcall = lua_pcall(arguments: c_int, results: c_int, handler: c_int) -> c_int;
    c_throw = lua_error() -> c_int;
    pub check_any = luaL_checkany(argument: c_int);
    pub check_number = luaL_checknumber(argument: c_int) -> f64;
    pub optional_number = luaL_optnumber(argument: c_int, default: f64) -> f64;
    pub charge = redlet_charge(steps: u64);
    pub afford = redlet_afford(bytes: u64);
    pub heap_size = redlet_heap_size() -> usize;
    host_pointer = redlet_host() -> *mut c_void;
    gc = lua_gc(action: c_int, value: c_int) -> c_int;
    c_boolean = lua_toboolean(index: c_int) -> c_int;
    c_is_number = lua_isnumber(index: c_int) -> c_int;
    c_push_boolean = lua_pushboolean(value: c_int);
    c_next = lua_next(table: c_int) -> c_int;
    c_metatable = lua_getmetatable(index: c_int) -> c_int;
    c_type_name = lua_typename(kind: Type) -> *const c_char;
    c_bytes = lua_tolstring(index: c_int, len: *mut usize) -> *const u8;
    c_check_bytes = luaL_checklstring(argument: c_int, len: *mut usize) -> *const u8;
    c_push_bytes = lua_pushlstring(bytes: *const u8, len: usize);
    c_make_room = luaL_checkstack(values: c_int, cause: *const c_char);
    c_bad_argument = luaL_argerror(argument: c_int, cause: *const u8) -> c_int;
    c_check_option = luaL_checkoption(argument: c_int, default: *const c_char, options: *const *const c_char) -> c_int;
    c_load = luaL_loadbuffer(code: *const u8, len: usize, name: *const c_char) -> c_int;
    c_error_place = redlet_error_place(line: *mut c_int) -> *const c_char;
}

impl Lua {
    /// The interpreter's Rust side. Do not keep it across a call that can run Lua code.
    pub fn host<'a>(self) -> &'a mut Host {
        // SAFETY: the `Vm` frees its host only after closing Lua.
        unsafe { &mut *self.host_pointer().cast() }
    }

    pub fn pop(self, count: c_int) {
        self.set_top(-count - 1);
    }

    pub fn make_room(self, values: c_int, cause: &CStr) {
        self.c_make_room(values, cause.as_ptr());
    }

    pub fn is_true(self, index: c_int) -> bool {
        self.c_boolean(index) != 0
    }

    /// Whether it is a number, or a string that reads as one.
    pub fn is_number(self, index: c_int) -> bool {
        self.c_is_number(index) != 0
    }

    pub fn type_name(self, index: c_int) -> &'static [u8] {
        // SAFETY: the names are C literals.
        unsafe { CStr::from_ptr(self.c_type_name(self.kind(index))) }.to_bytes()
    }

    /// A string's bytes. A number becomes a string, on the stack too.
    pub fn bytes<'a>(self, index: c_int) -> Option<&'a [u8]> {
        let mut len = 0;
        let start = self.c_bytes(index, &mut len);
        // SAFETY: Lua gives `len` bytes, which never move.
        (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, len) })
    }

    /// As `bytes`, but of a string alone.
    pub fn string<'a>(self, index: c_int) -> Option<&'a [u8]> {
        if self.kind(index) == Type::String { self.bytes(index) } else { None }
    }

    pub fn check_bytes<'a>(self, argument: c_int) -> &'a [u8] {
        self.c_check_bytes(argument, std::ptr::null_mut());
        self.bytes(argument).unwrap_or_default()
    }

    /// Which of up to three names an argument is.
    pub fn check_option(self, argument: c_int, names: &[&CStr]) -> c_int {
        let options: [_; 4] =
            std::array::from_fn(|at| names.get(at).map_or(null(), |name| name.as_ptr()));
        self.c_check_option(argument, null(), options.as_ptr())
    }

    pub fn push_boolean(self, value: bool) {
        self.c_push_boolean(value.into());
    }

    pub fn push_bytes(self, bytes: &[u8]) {
        self.c_push_bytes(bytes.as_ptr(), bytes.len());
    }

    /// Pushes `parts` as one string.
    pub fn push_joined(self, parts: &[&[u8]]) {
        self.make_room(parts.len() as c_int, c"message");
        parts.iter().for_each(|part| self.push_bytes(part));
        self.concat(parts.len() as c_int);
    }

    /// Pushes a table's metatable, if it has one.
    pub fn push_metatable(self, index: c_int) -> bool {
        self.c_metatable(index) != 0
    }

    /// Replaces the key on top with the table's next key and value, or pops it at the end.
    pub fn next(self, table: c_int) -> bool {
        self.c_next(table) != 0
    }

    /// Pushes a field of the table on top, with no metamethod, and gives its type.
    pub fn get_field(self, name: &str) -> Type {
        self.push_bytes(name.as_bytes());
        self.raw_get(-2);
        self.kind(-1)
    }

    /// Pops a value into a field of the table under it.
    pub fn set_field(self, name: &str) {
        self.push_bytes(name.as_bytes());
        self.insert(-2);
        self.raw_set(-3);
    }

    /// Replaces the value on top with a table that has it as its one field.
    pub fn wrap(self, name: &str) {
        self.push_table(0, 1);
        self.insert(-2);
        self.set_field(name);
    }

    /// Adds functions to the table on top.
    pub fn set_functions(self, functions: &[(&str, Function)]) {
        for &(name, function) in functions {
            self.push_closure(function, 0);
            self.set_field(name);
        }
    }

    /// Adds strings to the table on top.
    pub fn set_texts(self, texts: &[(&str, &str)]) {
        for (name, text) in texts {
            self.push_bytes(text.as_bytes());
            self.set_field(name);
        }
    }

    /// Compiles source text, and pushes the function or else the cause of failure.
    pub fn load(self, code: &[u8], name: &CStr) -> bool {
        self.c_load(code.as_ptr(), code.len(), name.as_ptr()) == 0
    }

    /// Collects all garbage, and undoes what a script may have done to the collector.
    pub fn collect(self) {
        const SET_PAUSE: c_int = 6;
        const SET_STEP_MULTIPLIER: c_int = 7;
        const COLLECT: c_int = 2;
        self.gc(SET_PAUSE, 200);
        self.gc(SET_STEP_MULTIPLIER, 200);
        self.gc(COLLECT, 0);
    }

    /// In an error handler, the source and line at which the error arose.
    pub fn error_place<'a>(self) -> (&'a [u8], c_int) {
        let mut line = 0;
        // SAFETY: the source's name lives as long as its function, which is still running.
        (unsafe { CStr::from_ptr(self.c_error_place(&mut line)) }.to_bytes(), line)
    }

    /// Throws the value on top. C declares a result all the same, and wasm holds a call to that.
    #[cold]
    pub fn throw(self) -> ! {
        self.c_throw();
        unreachable!()
    }

    /// Throws a message, after the place of the Lua code that called.
    #[cold]
    pub fn fail(self, parts: &[&[u8]]) -> ! {
        self.push_place(1);
        self.push_joined(parts);
        self.concat(2);
        self.throw()
    }

    #[cold]
    pub fn bad_argument(self, argument: c_int, parts: &[&[u8]]) -> ! {
        self.push_joined(parts);
        self.c_bad_argument(argument, self.c_bytes(-1, std::ptr::null_mut()));
        unreachable!()
    }

    /// Throws `{err = text}`, whose text becomes the reply as it is.
    #[cold]
    pub fn raise(self, text: &str) -> ! {
        self.push_bytes(text.as_bytes());
        self.wrap("err");
        self.throw()
    }
}
