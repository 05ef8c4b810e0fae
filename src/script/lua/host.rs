//! The Rust side of an interpreter, which the functions that Lua calls can reach.

use super::api::Lua;
use super::flags::Flags;
use super::number::Form;
use super::register::Function;
use crate::commands::{CommandId, Context};
use crate::keyspace::Budget;
use crate::resp::Protocol;
use std::ptr::NonNull;

#[derive(Default)]
pub struct Host {
    /// Set for the length of `Vm::protect`.
    pub context: Option<NonNull<Context>>,
    pub run: Run,
    /// The functions that the library now loading has registered.
    pub registered: Option<Vec<Function>>,
    /// The arguments of the command that is being called. They point into Lua's stack.
    pub args: Vec<&'static [u8]>,
    /// The command last named by a string at each of so many addresses. It is only a guess.
    pub commands: [CommandId; 32],
    /// The text of the last error, and its place as `source:line`.
    pub error: Vec<u8>,
    pub error_place: Vec<u8>,
    pub buffer: Vec<u8>,
}

/// What holds for one run of a script.
#[derive(Default)]
pub struct Run {
    pub flags: Flags,
    /// As `redis.setresp` left it.
    pub protocol: Protocol,
    /// Whether commands that may take memory are refused. A script's first write ends that.
    pub is_full: bool,
    /// All that the run may add to the engine's memory.
    pub room: Option<Budget>,
}

impl Lua {
    /// Do not keep it across a call that can run Lua code.
    pub fn context<'a>(self) -> &'a mut Context {
        // SAFETY: Lua runs only under `Vm::protect`, which has the context on exclusive loan.
        unsafe { self.host().context.expect("Lua is running").as_mut() }
    }

    /// Begins a string. There is one buffer, so no Lua code may run until it is pushed.
    pub fn buffer(self) -> Buffer {
        self.host().buffer.clear();
        Buffer(self)
    }
}

/// A string that is being built, within the script's budgets.
#[derive(Clone, Copy)]
pub struct Buffer(Lua);

impl Buffer {
    pub fn len(self) -> usize {
        self.0.host().buffer.len()
    }

    pub fn write(self, bytes: &[u8]) {
        self.0.charge(2 + bytes.len() as u64 / 8);
        self.reserve(bytes.len());
        self.0.host().buffer.extend_from_slice(bytes);
    }

    pub fn byte(self, byte: u8) {
        self.write(&[byte]);
    }

    pub fn number(self, form: Form, number: f64) {
        self.0.charge(if number.abs() < 1e14 && number.trunc() == number { 10 } else { 200 });
        self.reserve(32);
        form.print(number, &mut self.0.host().buffer);
    }

    fn reserve(self, bytes: usize) {
        let buffer = &mut self.0.host().buffer;
        if buffer.capacity() - buffer.len() < bytes {
            self.0.afford((buffer.capacity() as u64 * 2).max((buffer.len() + bytes) as u64));
            buffer.reserve(bytes);
        }
    }

    /// Pushes the string.
    pub fn finish(self) {
        self.0.push_bytes(&self.0.host().buffer);
    }
}
