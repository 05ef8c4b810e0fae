//! The compiled form of the stored libraries, and the commands that use it.

use super::api::{GLOBALS, Lua};
use super::convert::push_list;
use super::flags;
use super::globals::{inherit, seal};
use super::register::{Function, register_function};
use super::vm::{Callable, Failure, Invocation, Vm};
use super::{redis, with};
use crate::commands::args::{self, Options, is};
use crate::commands::{Args, Context, quoted, reply_flags};
use crate::resp::{Error, Reply, Result, glob_matches, parse_i64};
use crate::script::header;
use crate::types::{Bytes, Table};
use std::ffi::c_int;

#[derive(Default)]
pub struct Compiled {
    pub(super) vm: Option<Vm>,
    libraries: Vec<Library>,
    /// By the function's name in lower case.
    by_name: Table<(Bytes, Callable)>,
}

#[derive(Clone)]
struct Library {
    source: Vec<u8>,
    /// A library that came in a snapshot was never checked, and may not load.
    functions: Result<Vec<Function>>,
}

impl Library {
    fn functions(&self) -> &[Function] {
        self.functions.as_deref().unwrap_or_default()
    }
}

/// Makes `sources` the compiled libraries, unless one of those that are `added` does not load.
pub fn compile(cx: &mut Context, sources: &[Vec<u8>], added: &[Vec<u8>]) -> Result {
    with(cx, |cx, lua| lua.functions.replace(cx, sources, added))
}

pub fn call(cx: &mut Context, args: Args, read_only: bool) -> Result {
    cx.show_monitors(args);
    with_current(cx, &mut |cx, compiled| {
        let found = compiled.by_name.get(&args[1].to_ascii_lowercase());
        let (Some(&(_, callable)), Some(vm)) = (found, &mut compiled.vm) else {
            let broken =
                compiled.libraries.iter().find_map(|library| library.functions.as_ref().err());
            return Err(broken.map_or(Error::Text("ERR Function not found"), |cause| {
                Error::join(&[
                    b"ERR Function not found, and a stored library does not load: ",
                    &cause.text(""),
                ])
            }));
        };
        let keys = parse_i64(args[2]).ok_or(Error::Text("ERR Bad number of keys provided"))?;
        vm.run(cx, callable, &Invocation::new(args, keys, read_only)?, pass_as_arguments)
    })
}

fn pass_as_arguments(lua: Lua, invocation: &Invocation) -> c_int {
    push_list(lua, invocation.keys);
    push_list(lua, invocation.values);
    2
}

pub fn list(cx: &mut Context, args: Args) -> Result {
    let (mut options, mut pattern, mut with_code) = (Options(&args[2..]), None, false);
    while let Ok(option) = options.take() {
        if !with_code && is(option, "WITHCODE") {
            with_code = true;
        } else if pattern.is_none() && is(option, "LIBRARYNAME") {
            let given =
                options.take().or(Err(Error::Text("ERR library name argument was not given")))?;
            pattern = Some(args::pattern(given).map(|_| given)?);
        } else {
            return Err(Error::join(&[b"ERR Unknown argument ", quoted(option, usize::MAX)]));
        }
    }
    with_current(cx, &mut |cx, compiled| {
        let (list, mut len) = (cx.reply.begin(), 0);
        for library in &compiled.libraries {
            let name = header::Library::parse(&library.source)
                .map(|header| header.name)
                .unwrap_or_default();
            if pattern.is_none_or(|pattern| glob_matches(pattern, &name, true)) {
                describe(&mut cx.reply, &name, library, with_code);
                len += 1;
            }
        }
        cx.reply.finish(list, Reply::array, len);
        Ok(())
    })
}

fn describe(reply: &mut Reply, name: &[u8], library: &Library, with_code: bool) {
    reply.map(3 + usize::from(with_code));
    [b"library_name", name, b"engine", b"LUA", b"functions"]
        .iter()
        .for_each(|text| reply.bulk(text));
    reply.array(library.functions().len());
    for function in library.functions() {
        reply.map(3);
        [&b"name"[..], &function.name, b"description"].iter().for_each(|text| reply.bulk(text));
        reply.bulk_or_null(function.description.as_deref());
        reply.text("flags");
        reply_flags(reply, flags::NAMES, function.callable.flags.0, Reply::status);
    }
    if with_code {
        reply.text("library_code");
        reply.bulk(&library.source);
    }
}

pub fn stats(cx: &mut Context, _: Args) -> Result {
    with_current(cx, &mut |Context { reply, .. }, compiled| {
        reply.map(2);
        reply.text("running_script");
        reply.null();
        reply.text("engines");
        reply.map(1);
        reply.text("LUA");
        reply.map(2);
        reply.text("libraries_count");
        reply.count(compiled.libraries.len());
        reply.text("functions_count");
        reply.count(compiled.by_name.len());
        Ok(())
    })
}

/// Lends out the compiled libraries, once they have caught up with a snapshot or the log.
fn with_current(
    cx: &mut Context,
    work: &mut dyn FnMut(&mut Context, &mut Compiled) -> Result,
) -> Result {
    with(cx, |cx, lua| {
        if cx.server.scripting.libraries_changed {
            lua.functions.replace(cx, &cx.server.libraries.clone(), &[])?;
        }
        work(cx, &mut lua.functions)
    })
}

impl Compiled {
    fn replace(&mut self, cx: &mut Context, sources: &[Vec<u8>], added: &[Vec<u8>]) -> Result {
        let (mut libraries, mut by_name) = (Vec::new(), Table::default());
        let result = sources.iter().try_for_each(|source| {
            let is_added = added.contains(source);
            // A library that stays keeps the state of its local variables.
            let known = self.libraries.iter().find(|known| !is_added && known.source == *source);
            let library =
                known.filter(|known| known.functions.is_ok()).cloned().unwrap_or_else(|| {
                    let vm = self.vm.get_or_insert_with(|| Vm::new(cx, false));
                    Library { source: source.clone(), functions: load(cx, vm, source) }
                });
            let outcome = library
                .functions
                .as_ref()
                .map_err(Error::clone)
                .and_then(|functions| index(&mut by_name, functions));
            libraries.push(library);
            if is_added { outcome } else { Ok(()) }
        });
        if result.is_ok() {
            std::mem::swap(&mut self.libraries, &mut libraries);
            self.by_name = by_name;
            cx.server.scripting.libraries_changed = false;
        }
        self.release(cx, &libraries);
        result
    }

    /// Lets Lua collect those functions of `libraries` that are not in use.
    fn release(&mut self, cx: &mut Context, libraries: &[Library]) {
        self.vm.take_if(|_| self.libraries.is_empty());
        let Some(vm) = &mut self.vm else { return };
        let first =
            |library: &Library| library.functions().first().map(|first| first.callable.reference);
        for library in libraries {
            if self.libraries.iter().all(|kept| first(kept) != first(library)) {
                library.functions().iter().for_each(|function| vm.release(cx, function.callable));
            }
        }
    }
}

fn index(by_name: &mut Table<(Bytes, Callable)>, functions: &[Function]) -> Result {
    for Function { name, callable, .. } in functions {
        let key = name.to_ascii_lowercase();
        if by_name.get(&key).is_some() {
            return Err(Error::join(&[b"ERR Function ", name, b" already exists"]));
        }
        by_name.insert_new((key[..].into(), *callable));
    }
    Ok(())
}

/// Runs a library's code, which sees nothing but a small `redis` until it has registered its functions.
fn load(cx: &mut Context, vm: &mut Vm, source: &[u8]) -> Result<Vec<Function>> {
    let code = header::Library::parse(source)?.code;
    vm.host().registered = Some(Vec::new());
    let result = vm.compile(cx, code, c"@user_function", &mut |lua| {
        let chunk = lua.top();
        lua.push_table(0, 0);
        lua.copy(-1);
        lua.set_environment(chunk);
        lua.push_table(0, 0);
        redis::fill_for_loading(lua);
        lua.set_functions(&[("register_function", register_function)]);
        seal(lua);
        lua.wrap("redis");
        seal(lua);
        inherit(lua);
        lua.copy(chunk);
        lua.call(0, 0);
        lua.copy(GLOBALS);
        inherit(lua);
    });
    let functions = vm.host().registered.take().unwrap_or_default();
    match result {
        Ok(()) if functions.is_empty() => Err(Error::Text("ERR No functions registered")),
        Ok(()) => Ok(functions),
        Err(failure) => {
            functions.iter().for_each(|function| vm.release(cx, function.callable));
            Err(match failure {
                Failure::Syntax(_) => failure.after("ERR Error compiling function: "),
                _ => failure.after("ERR Error registering functions: "),
            })
        }
    }
}
