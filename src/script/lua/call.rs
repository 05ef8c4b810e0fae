//! `redis.call` and `redis.pcall`.

use super::api::{Lua, Type};
use super::convert::{push_reply, push_wrapped};
use super::flags::Flags;
use crate::commands::flags::{DENYOOM, FAST, INTERNAL, NOSCRIPT, QUICK, WRITE};
use crate::commands::{Args, CommandId, Context, unsupported};
use crate::resp::{Error, Result, Token, format_f64};
use std::ffi::c_int;

const STEPS_A_CALL: u64 = 100;
/// A command whose work its arguments and reply do not show is charged for its time.
const STEPS_A_MILLISECOND: f64 = 300_000.0;

pub extern "C" fn call(lua: Lua) -> c_int {
    if execute(lua) { 1 } else { lua.throw() }
}

pub extern "C" fn pcall(lua: Lua) -> c_int {
    execute(lua);
    1
}

/// Runs the command on the stack, pushes its reply, and says whether that is no error.
fn execute(lua: Lua) -> bool {
    let args = match read_arguments(lua) {
        Ok(args) => args,
        Err(text) => {
            push_wrapped(lua, "err", text.as_bytes());
            return false;
        }
    };
    let size = args.iter().map(|arg| arg.len() as u64).sum();
    lua.charge(STEPS_A_CALL + args.len() as u64 * 20 + size / 4);

    let cx = lua.context();
    let (mark, protocol) = (cx.reply.mark(), cx.reply.protocol);
    cx.reply.protocol = lua.host().run.protocol;
    let steps = match admit(lua, args, size) {
        Ok(id) => run(cx, id, args),
        Err(error) => {
            cx.fail(mark, &error, "");
            0
        }
    };
    cx.reply.protocol = protocol;
    lua.charge(steps);

    let mut tokens = cx.reply.since(mark);
    let first = tokens.next();
    push_reply(lua, first, &mut tokens);
    let succeeded = !matches!(first, Some(Token::Error(_)));
    cx.reply.rewind(mark);
    succeeded
}

/// Gives the steps to charge.
fn run(cx: &mut Context, id: CommandId, args: Args) -> u64 {
    let stopwatch = cx.server.slowlog.stopwatch;
    let started = (!cx.server.registry.get(id).is(FAST | QUICK)).then(stopwatch);
    cx.call(id, args);
    started.map_or(0, |started| ((stopwatch() - started) * STEPS_A_MILLISECOND) as u64)
}

/// All the values on the stack, as a command's arguments.
pub fn read_arguments<'a>(lua: Lua) -> std::result::Result<Args<'a>, &'static str> {
    let args = &mut lua.host().args;
    args.clear();
    for index in 1..=lua.top() {
        if lua.kind(index) == Type::Number {
            // With all its digits, where Lua would keep 14. Adding zero makes -0 into 0.
            lua.push_bytes(format_f64(lua.number(index) + 0.0, &mut [0; 32]));
            lua.replace(index);
        }
        let refusal = "ERR Lua redis lib command arguments must be strings or integers";
        args.push(lua.bytes(index).ok_or(refusal)?);
    }
    if args.is_empty() {
        return Err("ERR Please specify at least one argument for this redis lib call");
    }
    Ok(args)
}

/// A script names a command with the same string each time, whose address spares the search.
pub fn find(lua: Lua, args: Args) -> Option<CommandId> {
    let (registry, guesses) = (&lua.context().server.registry, &mut lua.host().commands);
    let guess = &mut guesses[args[0].as_ptr().addr() / 8 % guesses.len()];
    let is_right = registry.get(*guess).name.as_bytes().eq_ignore_ascii_case(args[0]);
    let id = registry.resolve(is_right.then_some(*guess), args).ok()?;
    if registry.get(id).name.len() == args[0].len() {
        *guess = id;
    }
    (!registry.get(id).is(INTERNAL)).then_some(id)
}

fn admit(lua: Lua, args: Args, size: u64) -> Result<CommandId> {
    let (cx, run) = (lua.context(), &mut lua.host().run);
    let id = find(lua, args).ok_or_else(|| {
        unsupported::refusal(args[0])
            .unwrap_or(Error::Text("ERR Unknown Redis command called from script"))
    })?;
    let command = cx.server.registry.get(id);
    if !command.takes(args.len()) {
        return Err(Error::Text("ERR Wrong number of args calling Redis command from script"));
    }
    if command.is(NOSCRIPT) {
        return Err(Error::Text("ERR This Redis command is not allowed from script"));
    }
    if command.has_effects() {
        if run.flags.has(Flags::NO_WRITES) {
            return Err(Error::Text("ERR Write commands are not allowed from read-only scripts."));
        }
        if run.is_full && command.is(DENYOOM) || !run.room.is_some_and(|room| room.allows(size)) {
            return Err(Error::OutOfMemory);
        }
        run.is_full &= !command.is(WRITE);
    }
    Ok(id)
}
