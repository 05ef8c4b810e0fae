//! XGROUP: making and removing groups and consumers.

use super::edit::{Edit, edit, no_group};
use super::ids;
use crate::commands::args::{Options, integer};
use crate::commands::{Args, Command, Context, command, help, needs_subcommand, subcommand_arity};
use crate::resp::{Error, Result};
use crate::types::Stream;
use crate::types::stream::{Group, Id, Log};

pub const COMMANDS: &[Command] =
    &[XGROUP, CREATE, SETID, DESTROY, CREATECONSUMER, DELCONSUMER, HELP];

const NO_KEY: Error = Error::Text(
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.",
);

command! {
    /// Manages the consumer groups of a stream.
    XGROUP = "xgroup" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}

command! {
    /// Lists the subcommands of XGROUP.
    HELP = "xgroup|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Makes a group that will read the entries after an ID, or with `$` only new ones. MKSTREAM
    /// makes the stream too. ENTRIESREAD is how many entries come up to that ID, for the group's lag.
    CREATE = "xgroup|create" "key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read:int]" -> "ok",
    create, arity -5, [WRITE | DENYOOM], [at(2, RW | INSERT)]
}
fn create(cx: &mut Context, args: Args) -> Result {
    let (makes_stream, entries_read) = parse_options(args, true)?;
    let exists = cx.db.read::<Box<Stream>>(args[2])?.is_some();
    if !exists && !makes_stream {
        return Err(NO_KEY);
    } else if args.len() > 8 {
        return Err(subcommand_arity(args));
    }
    let id = (args[4] != b"$").then(|| ids::parse(args[4])).transpose()?;
    if !exists {
        cx.db.store(args[2], Stream::new(&cx.limits), "");
    }
    edit(cx, args[2], &mut |edit, stream| {
        let stream = stream.ok_or(NO_KEY)?;
        let busy = Error::Text("BUSYGROUP Consumer Group name already exists");
        let group = stream.add_group(args[3]).ok_or(busy)?;
        place(&mut stream.groups[group], &stream.log, id, entries_read);
        edit.announce("xgroup-create");
        edit.ok()
    })
}

command! {
    /// Makes a group go on from another ID.
    SETID = "xgroup|setid" "key group <id | $> [ENTRIESREAD entries-read:int]" -> "ok",
    set_id, arity -5, [WRITE], [at(2, RW | UPDATE)]
}
fn set_id(cx: &mut Context, args: Args) -> Result {
    let (_, entries_read) = parse_options(args, false)?;
    edit_group(cx, args, &mut |edit, log, group| {
        if args.len() > 7 {
            return Err(subcommand_arity(args));
        }
        let id = (args[4] != b"$").then(|| ids::parse_bound(args[4], 0)).transpose()?;
        place(group, log, id, entries_read);
        edit.announce("xgroup-setid");
        edit.ok()
    })
}

command! {
    /// Removes a group, with its consumers and pending entries. Gives 1 if it was there.
    DESTROY = "xgroup|destroy" "key group" -> "integer",
    destroy, arity 4, [WRITE], [at(2, RW | DELETE)]
}
fn destroy(cx: &mut Context, args: Args) -> Result {
    edit(cx, args[2], &mut |edit, stream| {
        let removed = stream.ok_or(NO_KEY)?.remove_group(args[3]);
        if removed {
            edit.announce("xgroup-destroy");
            edit.wakes = true;
        }
        edit.reply.flag(removed);
        Ok(())
    })
}

command! {
    /// Adds a consumer to a group. Gives 1 if it is new.
    CREATECONSUMER = "xgroup|createconsumer" "key group consumer" -> "integer",
    create_consumer, arity 5, [WRITE | DENYOOM], [at(2, RW | INSERT)]
}
fn create_consumer(cx: &mut Context, args: Args) -> Result {
    edit_group(cx, args, &mut |edit, _, group| {
        let is_new = group.consumers.position(args[4]).is_err();
        if is_new {
            edit.attend(group, args[4]);
        }
        edit.reply.flag(is_new);
        Ok(())
    })
}

command! {
    /// Removes a consumer from a group, and counts the pending entries that go with it.
    DELCONSUMER = "xgroup|delconsumer" "key group consumer" -> "integer",
    delete_consumer, arity 5, [WRITE], [at(2, RW | DELETE)]
}
fn delete_consumer(cx: &mut Context, args: Args) -> Result {
    edit_group(cx, args, &mut |edit, _, group| {
        let dropped = group.consumers.position(args[4]).map_or(0, |consumer| {
            edit.announce("xgroup-delconsumer");
            group.remove_consumer(consumer)
        });
        edit.reply.count(dropped);
        Ok(())
    })
}

fn edit_group(
    cx: &mut Context,
    args: Args,
    change: &mut dyn FnMut(&mut Edit, &Log, &mut Group) -> Result,
) -> Result {
    edit(cx, args[2], &mut |edit, stream| {
        let stream = stream.ok_or(NO_KEY)?;
        let group = stream.groups.position(args[3]).map_err(|_| no_group(args))?;
        change(edit, &stream.log, &mut stream.groups[group])
    })
}

/// Gives MKSTREAM and ENTRIESREAD.
fn parse_options(args: Args, creates: bool) -> Result<(bool, Option<u64>)> {
    let (mut options, mut makes_stream, mut entries_read) = (Options(&args[5..]), false, -1);
    while !options.is_empty() {
        if creates && options.flag("MKSTREAM") {
            makes_stream = true;
            continue;
        }
        entries_read =
            integer(options.value("ENTRIESREAD").ok_or_else(|| subcommand_arity(args))?)?;
        if entries_read < -1 {
            return Err(Error::Text("ERR value for ENTRIESREAD must be positive or -1"));
        }
    }
    Ok((makes_stream, entries_read.try_into().ok()))
}

/// Puts a group at `id`, or at the end of the stream.
fn place(group: &mut Group, log: &Log, id: Option<Id>, entries_read: Option<u64>) {
    group.last_id = id.unwrap_or(log.last_id);
    group.entries_read = entries_read.map(|read| read.min(log.added));
}
