//! COMMAND: the declarations, as Redis reports its own.

use crate::commands::args::{self, choice, is, words};
use crate::commands::flags::{self, *};
use crate::commands::key_specs::{self, NOT_KEY};
use crate::commands::{Args, Command, Context, Extent, KeySpec, Registered, Registry, Start};
use crate::commands::{command, help, reply_flags};
use crate::resp::{Error, Reply, Result, glob_matches};

pub const COMMANDS: &[Command] = &[COMMAND, HELP, COUNT, INFO, LIST, GETKEYS, GETKEYSANDFLAGS];

/// The ACL categories, in the order of their bits.
const CATEGORIES: &str = "@keyspace @read @write @set @sortedset @list @hash @string @bitmap @hyperloglog @geo @stream \
    @pubsub @admin @fast @slow @blocking @dangerous @connection @transaction @scripting @bloom";
/// The group whose commands are in each of those.
const GROUPS: &str = "generic - - set sorted-set list hash string bitmap hyperloglog geo stream pubsub - - - - - connection transactions scripting bf";

command! {
    /// Describes every command: its arity, its flags and where its keys are.
    COMMAND = "command" "" -> "[any]",
    |cx, _| describe_named(cx, &[]), arity -1, [LOADING | STALE | CONTAINER], []
}
command! {
    /// Lists COMMAND's subcommands.
    HELP = "command|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}
command! {
    /// As COMMAND, for the named commands.
    INFO = "command|info" "[command-name...]" -> "[any]",
    |cx, args| describe_named(cx, &args[2..]), arity -2, [LOADING | STALE], []
}
fn describe_named(cx: &mut Context, names: Args) -> Result {
    let registry = &cx.server.registry;
    let find = |name: &&[u8]| {
        registry
            .find(&[name])
            .map(|id| &registry.commands[id])
            .filter(|found| !found.command.is(INTERNAL))
    };
    let commands: Vec<_> = if names.is_empty() {
        top_level(registry).map(Some).collect()
    } else {
        names.iter().map(find).collect()
    };
    cx.reply.array(commands.len());
    for registered in commands {
        match registered {
            Some(registered) => describe(&mut cx.reply, registry, registered),
            None => cx.reply.null(),
        }
    }
    Ok(())
}

fn top_level(registry: &Registry) -> impl Iterator<Item = &Registered> {
    registry.commands.iter().filter(|registered| {
        !registered.command.is(INTERNAL) && !registered.command.name.as_bytes().contains(&b'|')
    })
}

fn describe(reply: &mut Reply, registry: &Registry, registered: &Registered) {
    let command = registered.command;
    let (range, movable) = key_range(command.keys);
    reply.array(10);
    reply.text(command.name);
    reply.integer(command.arity.into());
    reply_flags(
        reply,
        flags::NAMES,
        command.flags | if movable { MOVABLEKEYS } else { 0 },
        Reply::status,
    );
    range.into_iter().for_each(|number| reply.integer(number));
    reply_flags(reply, CATEGORIES, categories(registered), Reply::status);
    // Tips, which tell a proxy how to spread a command over a cluster.
    reply.set(0);
    reply.set(command.keys.len());
    command.keys.iter().for_each(|spec| describe_keys(reply, spec));
    let subcommands = registry.subcommands(command.name);
    (if subcommands.is_empty() { Reply::set } else { Reply::array })(reply, subcommands.len());
    subcommands.iter().for_each(|subcommand| describe(reply, registry, subcommand));
}

/// The first key, last key and step of the specs that make one fixed range, and whether there are others.
fn key_range(specs: &[KeySpec]) -> ([i64; 3], bool) {
    let (mut range, mut movable) = ([0; 3], false);
    for spec in specs {
        match (spec.start, spec.extent) {
            (Start::Index(first), Extent::Range { last, step, .. })
                if range[0] == 0 || range[1] + 1 == i64::from(first) =>
            {
                let last = i64::from(last) + if last < 0 { 0 } else { i64::from(first) };
                range = [if range[0] == 0 { first.into() } else { range[0] }, last, step.into()];
            }
            _ => movable = true,
        }
    }
    (range, movable)
}

fn categories(&Registered { command, group, .. }: &Registered) -> u32 {
    let container = command.name.split_once('|').map_or(command.name, |names| names.0);
    let is_one_of = |names| words(names).any(|name| name == container.as_bytes());
    let group = match group {
        _ if is_one_of("dbsize flushdb flushall swapdb") => "generic",
        _ if is_one_of("command wait waitaof") => "connection",
        _ if command.is(CONTAINER) || group == "pubsub" && !command.is(PUBSUB) => "",
        _ => group,
    };
    let by_flag = [
        (1, command.is(READONLY) && group != "scripting"),
        (2, command.is(WRITE)),
        (13, command.is(ADMIN) || is_one_of("role lastsave")),
        (if command.is(FAST) { 14 } else { 15 }, true),
        (16, command.is(BLOCKING)),
        (17, command.is(ADMIN | DANGEROUS)),
    ];
    let of_group = match words(GROUPS).position(|name| name == group.as_bytes()) {
        // Set, sorted set and list: SORT takes all three, and is not in the keyspace category.
        _ if is_one_of("sort sort_ro") => 0b111 << 3,
        bit => bit.map_or(0, |bit| 1 << bit),
    };
    by_flag.iter().fold(of_group, |bits, &(bit, holds)| bits | u32::from(holds) << bit)
}

fn describe_keys(reply: &mut Reply, spec: &KeySpec) {
    reply.map(3);
    reply.text("flags");
    reply_flags(reply, key_specs::NAMES, spec.flags.into(), Reply::status);
    let mut part = |title: &str,
                    kind: &str,
                    keyword: Option<&str>,
                    names: &str,
                    numbers: &[i64]| {
        reply.text(title);
        reply.map(2);
        ["type", kind, "spec"].iter().for_each(|text| reply.text(text));
        reply.map(usize::from(keyword.is_some()) + numbers.len());
        keyword.iter().flat_map(|keyword| ["keyword", keyword]).for_each(|text| reply.text(text));
        for (name, &number) in words(names).zip(numbers) {
            reply.bulk(name);
            reply.integer(number);
        }
    };
    match spec.start {
        Start::Index(index) => part("begin_search", "index", None, "index", &[index.into()]),
        Start::Keyword(keyword, from) => {
            part("begin_search", "keyword", Some(keyword), "startfrom", &[from.into()])
        }
        Start::Unknown => part("begin_search", "unknown", None, "", &[]),
    }
    match (spec.start, spec.extent) {
        (Start::Unknown, _) => part("find_keys", "unknown", None, "", &[]),
        (_, Extent::Range { last, step, half }) => part(
            "find_keys",
            "range",
            None,
            "lastkey keystep limit",
            &[last.into(), step.into(), 2 * i64::from(half)],
        ),
        (_, Extent::Counted { step }) => {
            part("find_keys", "keynum", None, "keynumidx firstkey keystep", &[0, 1, step.into()])
        }
    }
}

command! {
    /// Counts the commands.
    COUNT = "command|count" "" -> "integer",
    count, arity 2, [LOADING | STALE], []
}
fn count(cx: &mut Context, _: Args) -> Result {
    cx.reply.count(top_level(&cx.server.registry).count());
    Ok(())
}

command! {
    /// Lists the names of commands and subcommands.
    LIST = "command|list" "[FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]" -> "[string]",
    list, arity -2, [LOADING | STALE], []
}
fn list(cx: &mut Context, args: Args) -> Result {
    let filter = match args[2..] {
        [] => None,
        [option, kind, value] if is(option, "FILTERBY") => {
            Some((choice(kind, "MODULE ACLCAT PATTERN")?, args::pattern(value).map(|_| value)?))
        }
        _ => return Err(Error::Syntax),
    };
    let (list, mut count) = (cx.reply.begin(), 0);
    for registered in
        cx.server.registry.commands.iter().filter(|registered| !registered.command.is(INTERNAL))
    {
        let wanted = match filter {
            None => true,
            Some((0, _)) => false,
            Some((1, category)) => words(CATEGORIES)
                .position(|name| name[1..].eq_ignore_ascii_case(category))
                .is_some_and(|bit| categories(registered) >> bit & 1 == 1),
            Some((_, pattern)) => glob_matches(pattern, registered.command.name.as_bytes(), true),
        };
        if wanted {
            cx.reply.text(registered.command.name);
            count += 1;
        }
    }
    cx.reply.finish(list, Reply::array, count);
    Ok(())
}

command! {
    /// Picks out the keys among a command's arguments.
    GETKEYS = "command|getkeys" "command [arg...]" -> "[string]",
    |cx, args| getkeys(cx, &args[2..], false), arity -3, [LOADING | STALE], []
}
command! {
    /// As COMMAND GETKEYS, with how the command uses each.
    GETKEYSANDFLAGS = "command|getkeysandflags" "command [arg...]" -> "[(string, [status])]",
    |cx, args| getkeys(cx, &args[2..], true), arity -3, [LOADING | STALE], []
}
fn getkeys(cx: &mut Context, args: Args, with_flags: bool) -> Result {
    let id = cx
        .server
        .registry
        .resolve(None, args)
        .map_err(|_| Error::Text("ERR Invalid command specified"))?;
    let command = cx.server.registry.get(id);
    if command.keys.iter().all(|spec| spec.flags & NOT_KEY != 0) {
        return Err(Error::Text("ERR The command has no key arguments"));
    }
    if !command.takes(args.len()) {
        return Err(Error::Text("ERR Invalid number of arguments specified for command"));
    }
    let keys = command.find_keys(args).unwrap_or_default();
    if keys.is_empty() && !command.is(NO_MANDATORY_KEYS) {
        return Err(Error::Text("ERR Invalid arguments specified for command"));
    }
    cx.reply.array(keys.len());
    for (index, flags) in keys {
        if with_flags {
            cx.reply.array(2);
        }
        cx.reply.bulk(args[index]);
        if with_flags {
            reply_flags(
                &mut cx.reply,
                key_specs::NAMES,
                (flags & !key_specs::VARIABLE_FLAGS).into(),
                Reply::status,
            );
        }
    }
    Ok(())
}
