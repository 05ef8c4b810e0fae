//! An interpreter, and the one way into it: within budgets, and with its errors caught.

use super::api::{Budget, Lua, REGISTRY, Type, lua_newstate, redlet_budget};
use super::flags::Flags;
use super::host::{Host, Run};
use super::{convert, globals};
use crate::commands::{Args, Context, quoted};
use crate::keyspace;
use crate::resp::{Error, Result, push_integer};
use std::alloc::{Layout, alloc, dealloc, realloc};
use std::ffi::{CStr, c_int, c_void};
use std::ptr::{NonNull, null_mut};

/// The main thread's stack holds these two for good, so that entering Lua allocates nothing.
const HANDLER: c_int = 1;
const ENTRY: c_int = 2;

/// However full the engine is, a script may take this much: it may be one that deletes keys.
const LEAST_ROOM: usize = 1 << 20;
/// Buffers up to this size are kept from one run to the next.
const KEPT_BYTES: usize = 64 * 1024;

/// A run of fewer steps is too short for the slow log, and timing it would take a tenth as long again.
const QUICK_STEPS: i64 = 10_000;

const UNLIMITED: Budget =
    Budget { steps: i64::MAX, memory: u64::MAX, collect_at: u64::MAX, out_of_memory: 0 };
const TOO_LONG: &str = "ERR the script did more work than 'script-max-steps' allows";
const TOO_LARGE: &str =
    "OOM the script needs more memory than 'script-max-memory' or the runtime allows";

pub struct Vm {
    lua: Lua,
    /// The size of the heap after it was last collected between runs.
    settled_size: usize,
    /// The steps that the last run took.
    spent: i64,
}

/// A compiled script or function.
#[derive(Clone, Copy)]
pub struct Callable {
    /// Its place in Lua's registry.
    pub reference: c_int,
    pub flags: Flags,
}

/// The arguments of EVAL or FCALL.
pub struct Invocation<'a> {
    /// The script's SHA-1 or the function's name, for errors.
    pub name: &'a [u8],
    pub keys: Args<'a>,
    pub values: Args<'a>,
    pub read_only: bool,
}

impl<'a> Invocation<'a> {
    pub fn new(args: Args<'a>, keys: i64, read_only: bool) -> Result<Self> {
        if keys < 0 {
            return Err(Error::Text("ERR Number of keys can't be negative"));
        }
        let split = usize::try_from(keys).ok().and_then(|keys| args[3..].split_at_checked(keys));
        let (keys, values) =
            split.ok_or(Error::Text("ERR Number of keys can't be greater than number of args"))?;
        Ok(Self { name: args[1], keys, values, read_only })
    }
}

impl Vm {
    pub fn new(cx: &mut Context, for_scripts: bool) -> Self {
        replace_budget(UNLIMITED);
        // SAFETY: the host lives until `drop`.
        let lua = unsafe { lua_newstate(allocate, Box::into_raw(Box::<Host>::default()).cast()) };
        assert!(!lua.0.is_null());
        lua.push_closure(describe_error, 0);
        lua.push_closure(enter, 0);
        let (mut vm, seed) = (Self { lua, settled_size: 0, spent: 0 }, cx.rng.next_u64() as u32);
        vm.maintain(cx, &mut |lua| globals::install(lua, seed, for_scripts));
        vm
    }

    pub fn heap_size(&self) -> usize {
        self.lua.heap_size()
    }

    pub fn host(&mut self) -> &mut Host {
        self.lua.host()
    }

    /// Compiles `code`, and hands the function to `then` on top of the stack.
    pub fn compile(
        &mut self,
        cx: &mut Context,
        code: &[u8],
        name: &CStr,
        then: &mut dyn FnMut(Lua),
    ) -> std::result::Result<(), Failure> {
        let mut is_valid = true;
        self.protect(cx, &mut |lua| {
            is_valid = lua.load(code, name);
            if is_valid { then(lua) } else { lua.host().error = lua.check_bytes(-1).to_vec() }
        })?;
        if is_valid { Ok(()) } else { Err(Failure::Syntax(std::mem::take(&mut self.host().error))) }
    }

    pub fn release(&mut self, cx: &mut Context, callable: Callable) {
        self.maintain(cx, &mut |lua| lua.release(REGISTRY, callable.reference));
    }

    /// Runs a script and writes its reply. `pass` hands it its keys and values, and says how many
    /// arguments it pushed.
    pub fn run(
        &mut self,
        cx: &mut Context,
        callable: Callable,
        invocation: &Invocation,
        pass: fn(Lua, &Invocation) -> c_int,
    ) -> Result {
        self.host().run = admit(cx, callable.flags, invocation.read_only)?;
        let (db, mark) = (cx.client.db, cx.reply.mark());
        let was_suspended = std::mem::replace(&mut cx.server.slowlog.suspended, true);
        cx.server.scripting.running = true;
        let began = cx.db.now();
        let result = cx.nest(|cx| {
            self.protect(cx, &mut |lua| {
                lua.get_item(REGISTRY, callable.reference);
                lua.call(pass(lua, invocation), 1);
                lua.context().reply.rewind(mark);
                convert::write_reply(lua, 0);
            })
        });
        (cx.server.scripting.running, cx.server.slowlog.suspended) = (false, was_suspended);
        cx.select(db);
        if self.spent > QUICK_STEPS {
            cx.server.slowlog.start_ago(cx.db.clock.since(began));
        }
        result.map_err(|failure| match failure {
            Failure::Thrown(text) => {
                let place = &self.host().error_place;
                Error::join(&[&text, b" script: ", invocation.name, b", on ", place, b"."])
            }
            failure => failure.after(""),
        })
    }

    /// Runs `work` within the budgets that CONFIG sets.
    fn protect(
        &mut self,
        cx: &mut Context,
        work: &mut dyn FnMut(Lua),
    ) -> std::result::Result<(), Failure> {
        let (held, settings) = (self.heap_size() as u64, &cx.server.scripting);
        let room = cx.db.memory.ceiling().saturating_sub(cx.db.memory.allocated()).max(LEAST_ROOM);
        let memory = (held + room as u64).min(settings.max_memory.max(LEAST_ROOM) as u64);
        let (steps, collect_at) = (settings.max_steps, held / 2 + memory / 2);
        replace_budget(Budget { steps, memory, collect_at, out_of_memory: 0 });
        let status = self.enter(cx, work);
        let left = replace_budget(UNLIMITED);
        self.spent = steps.saturating_sub(left.steps);

        let host = self.lua.host();
        let result = match status {
            _ if left.out_of_memory != 0 => Err(Failure::Limit(TOO_LARGE)),
            _ if left.steps < 0 => Err(Failure::Limit(TOO_LONG)),
            Status::OK => Ok(()),
            Status::THROWN => Err(Failure::Thrown(std::mem::take(&mut host.error))),
            Status::OUT_OF_MEMORY => Err(Failure::Limit(TOO_LARGE)),
            _ => Err(Failure::Limit("ERR error in error handling")),
        };
        if host.buffer.capacity() > KEPT_BYTES {
            host.buffer = Vec::new();
        }
        if left.steps < 0 || self.heap_size() / 2 > self.settled_size + LEAST_ROOM {
            self.maintain(cx, &mut Lua::collect);
            self.settled_size = self.heap_size();
        }
        result
    }

    /// Runs work of our own, which has no budget.
    fn maintain(&mut self, cx: &mut Context, work: &mut dyn FnMut(Lua)) {
        self.enter(cx, work);
    }

    fn enter(&mut self, cx: &mut Context, mut work: &mut dyn FnMut(Lua)) -> Status {
        let lua = self.lua;
        lua.host().context = Some(NonNull::from(cx));
        lua.copy(ENTRY);
        lua.push_pointer((&raw mut work).cast());
        let status = Status(lua.pcall(1, 0, HANDLER));
        lua.set_top(ENTRY);
        lua.host().context = None;
        status
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        let host: *mut Host = self.host();
        self.lua.close();
        // SAFETY: `new` boxed it, and Lua is gone.
        drop(unsafe { Box::from_raw(host) });
    }
}

#[derive(PartialEq)]
struct Status(c_int);

impl Status {
    const OK: Self = Self(0);
    const THROWN: Self = Self(2);
    const OUT_OF_MEMORY: Self = Self(4);
}

pub enum Failure {
    Syntax(Vec<u8>),
    Thrown(Vec<u8>),
    Limit(&'static str),
}

impl Failure {
    /// As an error, with `introduction` before any text of Lua's.
    pub fn after(self, introduction: &str) -> Error {
        match self {
            Self::Syntax(text) | Self::Thrown(text) => {
                Error::join(&[introduction.as_bytes(), &text])
            }
            Self::Limit(text) => Error::Text(text),
        }
    }
}

/// Eviction comes before a script and never during one, which could then lose a key that it has read.
fn admit(cx: &mut Context, mut flags: Flags, read_only: bool) -> Result<Run> {
    if read_only && !flags.has(Flags::NO_WRITES | Flags::UNDECLARED) {
        return Err(Error::Text(
            "ERR Can not execute a script with write flag using *_ro command.",
        ));
    }
    flags.0 |= if read_only { Flags::NO_WRITES } else { 0 };
    let is_full = !flags.has(Flags::NO_WRITES | Flags::ALLOW_OOM) && !cx.fits(0) && !cx.evict();
    if is_full && !flags.has(Flags::UNDECLARED) {
        return Err(Error::OutOfMemory);
    }
    // To stay atomic a script may pass `maxmemory`, as in Redis, but only by its own allowance.
    let memory = &cx.db.memory;
    let most = memory.limit().saturating_add(cx.server.scripting.max_memory).min(memory.ceiling());
    let room = keyspace::Budget::of(most.saturating_sub(memory.used()).max(LEAST_ROOM));
    Ok(Run { flags, is_full, room: Some(room), ..Run::default() })
}

fn replace_budget(budget: Budget) -> Budget {
    // SAFETY: it is this thread's own, and no script is running.
    unsafe { redlet_budget().replace(budget) }
}

extern "C" fn enter(lua: Lua) -> c_int {
    // SAFETY: `Vm::enter` passes a pointer to its own argument.
    let work = unsafe { &mut *lua.userdata(1).cast::<&mut dyn FnMut(Lua)>() };
    work(lua);
    0
}

/// Notes an error's text and place, while the frames that threw it still stand.
extern "C" fn describe_error(lua: Lua) -> c_int {
    let (source, line) = lua.error_place();
    if lua.kind(1) != Type::Table {
        lua.push_bytes(b"ERR ");
        globals::push_global(lua, "tostring");
        lua.copy(1);
        lua.call(1, 1);
        lua.concat(2);
    } else {
        lua.get_field("err");
    }
    let text = quoted(lua.bytes(-1).unwrap_or(b"ERR unknown error"), usize::MAX);
    let host = lua.host();
    host.error = text.to_vec();
    host.error_place = [source, b":"].concat();
    push_integer(&mut host.error_place, line.into());
    lua.set_top(1);
    1
}

/// Lua's memory comes from the engine's allocator, which counts it.
unsafe extern "C" fn allocate(_: *mut c_void, block: *mut u8, old: usize, new: usize) -> *mut u8 {
    let layout = |size| Layout::from_size_align(size, 8);
    let (Ok(before), Ok(after)) = (layout(old), layout(new)) else { return null_mut() };
    // SAFETY: Lua passes a block with the size that it last asked for, or null with zero.
    unsafe {
        match (old, new) {
            (0, 0) => null_mut(),
            (0, _) => alloc(after),
            (_, 0) => {
                dealloc(block, before);
                null_mut()
            }
            _ => realloc(block, before, new),
        }
    }
}
