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
    let mut interpreters = Interpreters::take(cx);
    let result = work(cx, &mut interpreters);
    interpreters.give_back(cx);
    result
}

impl Interpreters {
    #[inline(never)]
    fn take(cx: &mut Context) -> Box<Self> {
        let held = cx.server.scripting.interpreters.take();
        held.and_then(|held| held.downcast().ok()).unwrap_or_default()
    }

    #[inline(never)]
    fn give_back(self: Box<Self>, cx: &mut Context) {
        let size = |vm: &Option<vm::Vm>| vm.as_ref().map_or(0, vm::Vm::heap_size);
        cx.server.scripting.heap_size = size(&self.scripts.vm) + size(&self.functions.vm);
        cx.server.scripting.interpreters = Some(self);
    }
}
