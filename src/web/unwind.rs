//! Lua's errors unwind the stack, and here they do it as JavaScript exceptions.
//!
//! Wasm's own exceptions would serve, but wasm-bindgen takes one `try` in a module as a sign of
//! unwinding panics, and then wraps every import and export, which slows every command.

use std::ffi::c_void;
use wasm_bindgen::prelude::*;

type Body = unsafe extern "C" fn(*mut c_void, *mut c_void);

#[wasm_bindgen]
extern "C" {
    /// This instance's own exports.
    type Exports;

    #[wasm_bindgen(method, catch)]
    fn redlet_run(this: &Exports, body: i32, lua: i32, data: i32) -> Result<(), JsValue>;
}

thread_local! {
    static EXPORTS: Exports = wasm_bindgen::exports().unchecked_into();
}

/// Runs `body` until it returns or throws. Its caller in C has a stack frame, so on returning that
/// puts the stack pointer right.
#[unsafe(no_mangle)]
extern "C" fn redlet_try(body: i32, lua: i32, data: i32) {
    match EXPORTS.with(|exports| exports.redlet_run(body, lua, data)) {
        // A trap is no error of Lua's.
        Err(thrown) if !thrown.is_null() => wasm_bindgen::throw_val(thrown),
        _ => {}
    }
}

/// # Safety
/// The arguments are those that Lua gave to `redlet_try`.
#[unsafe(no_mangle)]
unsafe extern "C" fn redlet_run(body: Body, lua: *mut c_void, data: *mut c_void) {
    unsafe { body(lua, data) }
}

#[unsafe(no_mangle)]
extern "C" fn redlet_throw() -> ! {
    wasm_bindgen::throw_val(JsValue::NULL)
}
