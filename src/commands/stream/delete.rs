//! Deleting entries by their IDs.

use super::edit::edit;
use super::ids;
use super::trim::take_references;
use crate::commands::args::{Options, integer_in, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::stream::References;

pub const COMMANDS: &[Command] = &[XDEL, XDELEX, XACKDEL];

/// What XDELEX and XACKDEL say of each ID.
const NOT_FOUND: i64 = -1;
const DELETED: i64 = 1;
const STILL_NEEDED: i64 = 2;

command! {
    /// Deletes entries from a stream, and counts those that were there.
    XDEL = "xdel" "key id..." -> "integer",
    xdel, arity -3, [WRITE | FAST], [at(1, RW | DELETE)]
}
fn xdel(cx: &mut Context, args: Args) -> Result {
    edit(cx, args[1], &mut |edit, stream| {
        let mut deleted = 0;
        if let Some(stream) = stream {
            for id in ids::parse_all(&args[2..])? {
                deleted += usize::from(stream.log.delete(id));
            }
        }
        edit.removed(deleted, "xdel");
        edit.reply.count(deleted);
        Ok(())
    })
}

command! {
    /// Deletes entries from a stream. DELREF also takes them off every group's pending list; ACKED
    /// spares those that a group has yet to acknowledge. Gives for each 1 (deleted), 2 (spared) or
    /// -1 (not found).
    XDELEX = "xdelex" "key [KEEPREF | DELREF | ACKED] IDS numids:int id..." -> "[integer]",
    |cx, args| delete(cx, args[1], None, &args[2..]), arity -5, [WRITE | FAST], [at(1, RW | DELETE)]
}

command! {
    /// Acknowledges a group's pending entries and deletes them as XDELEX does. Gives for each 1
    /// (deleted), 2 (acknowledged, but another group needs it) or -1 (not pending).
    XACKDEL = "xackdel" "key group [KEEPREF | DELREF | ACKED] IDS numids:int id..." -> "[integer]",
    |cx, args| delete(cx, args[1], Some(args[2]), &args[3..]), arity -6, [WRITE | FAST], [at(1, RW | UPDATE | DELETE)]
}

fn delete(cx: &mut Context, key: &[u8], group: Option<&[u8]>, options: Args) -> Result {
    edit(cx, key, &mut |edit, stream| {
        let (references, named) = parse(Options(options))?;
        edit.reply.array(named.len());
        let found = stream.and_then(|stream| {
            Some((group.map(|name| stream.groups.position(name)).transpose().ok()?, stream))
        });
        let Some((group, stream)) = found else {
            named.iter().for_each(|_| edit.reply.integer(NOT_FOUND));
            return Ok(());
        };
        for id in ids::parse_all(named)? {
            let acknowledged = group.map(|group| stream.groups[group].acknowledge(id));
            edit.changed |= acknowledged.unwrap_or(references == References::Delete);
            let outcome = if acknowledged == Some(false) {
                NOT_FOUND
            } else if stream.release(id, references) {
                let deleted = stream.log.delete(id);
                edit.removed(deleted.into(), "xdel");
                if deleted || group.is_some() { DELETED } else { NOT_FOUND }
            } else {
                STILL_NEEDED
            };
            edit.reply.integer(outcome);
        }
        Ok(())
    })
}

fn parse(mut options: Options<'_>) -> Result<(References, Args<'_>)> {
    let (mut references, mut named) = (None, None);
    while !options.is_empty() {
        if !take_references(&mut options, &mut references) {
            let count = options.value("IDS").ok_or(Error::Syntax)?;
            let not_positive = "ERR Number of IDs must be a positive integer";
            let too_few = "ERR The `numids` parameter must match the number of arguments";
            let count = to_usize(integer_in(count, 1, i64::MAX, not_positive)?);
            named = Some(options.0.split_off(..count).ok_or(Error::Text(too_few))?);
        }
    }
    let named = named.ok_or(Error::Text("ERR IDS option is required"))?;
    Ok((references.unwrap_or(References::Keep), named))
}
