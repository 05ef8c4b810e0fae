//! Lua 5.1 with Redis's libraries. There are two interpreters, each made on first use: one for
//! scripts and one for functions, so that neither FLUSH disturbs the other.

mod api;
mod bit;
mod call;
mod convert;
mod flags;
pub mod functions;
mod globals;
mod host;
mod json;
mod msgpack;
mod number;
mod record;
mod redis;
mod register;
pub mod scripts;
mod vm;

use crate::commands::Context;

#[derive(Default)]
struct Interpreters {
    scripts: scripts::Cache,
    functions: functions::Compiled,
}

/// Lends out the interpreters, which the context holds between commands. No script can run another.
fn with<T>(cx: &mut Context, work: impl FnOnce(&mut Context, &mut Interpreters) -> T) -> T {
    let held = cx.server.scripting.interpreters.take().and_then(|held| held.downcast().ok());
    let mut interpreters: Box<Interpreters> = held.unwrap_or_default();
    let result = work(cx, &mut interpreters);
    let Interpreters { scripts, functions } = &*interpreters;
    let sizes = [&scripts.vm, &functions.vm].map(|vm| vm.as_ref().map_or(0, vm::Vm::heap_size));
    cx.server.scripting.heap_size = sizes[0] + sizes[1];
    cx.server.scripting.interpreters = Some(interpreters);
    result
}
