//! The cache of scripts, and the commands that use it. The cache is not stored.

use super::api::{Lua, REGISTRY};
use super::convert::{fill_list, push_list};
use super::flags::Flags;
use super::globals::push_global;
use super::redis::sha1;
use super::vm::{Callable, Invocation, Vm};
use super::with;
use crate::commands::args::{choice, integer};
use crate::commands::{Args, Context};
use crate::resp::{Error, Result};
use crate::types::{Keyed, Table};
use std::ffi::c_int;

/// As in Redis, only so many of the scripts that came by EVAL alone are kept.
const MOST_PASSING_SCRIPTS: usize = 500;
const NO_SCRIPT: Error = Error::Text("NOSCRIPT No matching script. Please use EVAL.");

type Sha = [u8; 40];

#[derive(Default)]
pub struct Cache {
    pub(super) vm: Option<Vm>,
    scripts: Table<Script>,
    /// The scripts that SCRIPT LOAD has not asked for.
    passing: Vec<Sha>,
    uses: u64,
}

struct Script {
    sha: Sha,
    callable: Callable,
    last_use: u64,
}

impl Keyed for Script {
    fn key(&self) -> &[u8] {
        &self.sha
    }
}

pub fn eval(cx: &mut Context, args: Args, read_only: bool) -> Result {
    cx.show_monitors(args);
    let invocation = Invocation::new(args, integer(args[2])?, read_only)?;
    with(cx, |cx, lua| {
        let sha = lua.scripts.add(cx, args[1], true)?;
        lua.scripts.run(cx, &Invocation { name: &sha, ..invocation })
    })
}

pub fn evalsha(cx: &mut Context, args: Args, read_only: bool) -> Result {
    cx.show_monitors(args);
    let sha = parse_sha(args[1]).ok_or(NO_SCRIPT)?;
    let invocation = Invocation::new(args, integer(args[2])?, read_only)?;
    with(cx, |cx, lua| lua.scripts.run(cx, &Invocation { name: &sha, ..invocation }))
}

pub fn load(cx: &mut Context, args: Args) -> Result {
    let sha = with(cx, |cx, lua| lua.scripts.add(cx, args[2], false))?;
    cx.reply.bulk(&sha);
    Ok(())
}

pub fn exists(cx: &mut Context, args: Args) -> Result {
    cx.reply.array(args.len() - 2);
    with(cx, |cx, lua| {
        for arg in &args[2..] {
            cx.reply
                .flag(parse_sha(arg).is_some_and(|sha| lua.scripts.scripts.get(&sha).is_some()));
        }
    });
    Ok(())
}

pub fn flush(cx: &mut Context, args: Args) -> Result {
    if args.len() > 3 || args.get(2).is_some_and(|mode| choice(mode, "SYNC ASYNC").is_err()) {
        return Err(Error::Text("ERR SCRIPT FLUSH only support SYNC|ASYNC option"));
    }
    with(cx, |_, lua| lua.scripts = Cache::default());
    cx.ok()
}

fn parse_sha(arg: &[u8]) -> Option<Sha> {
    let mut sha = Sha::try_from(arg).ok()?;
    // Digits and lower-case letters all have this bit, and words test it faster than bytes.
    const LOWER: u64 = u64::from_ne_bytes([0x20; 8]);
    if sha.as_chunks().0.iter().any(|word| u64::from_ne_bytes(*word) & LOWER != LOWER) {
        sha.make_ascii_lowercase();
    }
    Some(sha)
}

impl Cache {
    fn add(&mut self, cx: &mut Context, source: &[u8], is_passing: bool) -> Result<Sha> {
        let sha = sha1(source);
        if self.scripts.get(&sha).is_some() {
            if !is_passing {
                self.passing.retain(|passing| *passing != sha);
            }
            return Ok(sha);
        }
        let ((flags, code), mut reference) = (Flags::of_script(source)?, 0);
        let vm = self.vm.get_or_insert_with(|| Vm::new(cx, true));
        vm.compile(cx, code, c"@user_script", &mut |lua| reference = lua.reference(REGISTRY))
            .map_err(|failure| failure.after("ERR Error compiling script (new function): "))?;
        if is_passing {
            if self.passing.len() == MOST_PASSING_SCRIPTS {
                self.evict(cx);
            }
            self.passing.push(sha);
        }
        let callable = Callable { reference, flags };
        self.scripts.insert_new(Script { sha, callable, last_use: self.uses });
        Ok(sha)
    }

    /// Drops the passing script that has gone unused the longest.
    fn evict(&mut self, cx: &mut Context) -> Option<()> {
        let last_use =
            |&at: &usize| self.scripts.get(&self.passing[at]).map(|found| found.last_use);
        let oldest = (0..self.passing.len()).min_by_key(last_use)?;
        let script = self.scripts.remove(&self.passing.swap_remove(oldest))?;
        self.vm.as_mut()?.release(cx, script.callable);
        Some(())
    }

    fn run(&mut self, cx: &mut Context, invocation: &Invocation) -> Result {
        let (Some(script), Some(vm)) = (self.scripts.get_mut(invocation.name), &mut self.vm) else {
            return Err(NO_SCRIPT);
        };
        self.uses += 1;
        script.last_use = self.uses;
        vm.run(cx, script.callable, invocation, pass_as_globals)
    }
}

/// No script can keep a table from one run to the next, so the last run's will often do again.
fn pass_as_globals(lua: Lua, invocation: &Invocation) -> c_int {
    for (name, items) in [("KEYS", invocation.keys), ("ARGV", invocation.values)] {
        push_global(lua, name);
        if lua.is_reusable(-1, items.len() as c_int) {
            fill_list(lua, items);
        } else {
            lua.push_bytes(name.as_bytes());
            push_list(lua, items);
            lua.set_global();
        }
        lua.pop(1);
    }
    0
}
