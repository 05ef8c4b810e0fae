//! Taking members from either end, at once or when there are some.

use super::Listing;
use super::bounds::part;
use crate::commands::args::{self, MultiPop, timeout_seconds};
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::{Error, Result};
use crate::types::SortedSet;

pub const COMMANDS: &[Command] = &[ZPOPMIN, ZPOPMAX, BZPOPMIN, BZPOPMAX, ZMPOP, BZMPOP];

command! {
    /// Removes the member with the lowest score, or `count` of them, and gives each followed by its score.
    ZPOPMIN = "zpopmin" "key [count:int]" -> "[string]",
    |cx, args| zpop(cx, args, false), arity -2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
command! {
    /// Removes the member with the highest score, or `count` of them, and gives each followed by its score.
    ZPOPMAX = "zpopmax" "key [count:int]" -> "[string]",
    |cx, args| zpop(cx, args, true), arity -2, [WRITE | FAST], [at(1, RW | ACCESS | DELETE)]
}
fn zpop(cx: &mut Context, args: Args, highest: bool) -> Result {
    let (count, form) = match args[2..] {
        [] => (1, Form::One),
        [count] => (args::count(count)?, Form::Several),
        _ => return Err(Error::Syntax),
    };
    if !pop(cx, &args[1..2], highest, count, form)? {
        cx.reply.array(0);
    }
    Ok(())
}

command! {
    /// Removes the lowest member of the first set that has one, and gives the key, the member and its score.
    /// It waits up to `timeout` seconds for one, or for ever if that is 0.
    BZPOPMIN = "bzpopmin" "key... timeout:float" -> "(string, string, string)?",
    |cx, args| bzpop(cx, args, false), arity -3, [WRITE | BLOCKING | FAST], [range(1, -2, 1, RW | ACCESS | DELETE)]
}
command! {
    /// Removes the highest member of the first set that has one, and gives the key, the member and its score.
    /// It waits up to `timeout` seconds for one, or for ever if that is 0.
    BZPOPMAX = "bzpopmax" "key... timeout:float" -> "(string, string, string)?",
    |cx, args| bzpop(cx, args, true), arity -3, [WRITE | BLOCKING | FAST], [range(1, -2, 1, RW | ACCESS | DELETE)]
}
fn bzpop(cx: &mut Context, args: Args, highest: bool) -> Result {
    let (keys, timeout) = (&args[1..args.len() - 1], args[args.len() - 1]);
    let deadline = timeout_seconds(&mut cx.db, timeout)?;
    if pop(cx, keys, highest, 1, Form::OneWithKey)? {
        return Ok(());
    }
    cx.block(Block::on(Kind::SortedSet, keys, deadline))
}

command! {
    /// Removes the lowest or highest members of the first set that has any, and gives its key and the members with their scores.
    ZMPOP = "zmpop" "numkeys:int key... <MIN | MAX> [COUNT count:int]" -> "(string, [(string, string)])?",
    zmpop, arity -4, [WRITE], [counted(1, 1, RW | ACCESS | DELETE)]
}
fn zmpop(cx: &mut Context, args: Args) -> Result {
    let MultiPop { keys, end, count } = MultiPop::parse(&args[1..], "MIN MAX")?;
    if !pop(cx, keys, end == 1, count, Form::SeveralWithKey)? {
        cx.reply.null_array();
    }
    Ok(())
}

command! {
    /// As ZMPOP, but waits up to `timeout` seconds for a member, or for ever if that is 0.
    BZMPOP = "bzmpop" "timeout:float numkeys:int key... <MIN | MAX> [COUNT count:int]" -> "(string, [(string, string)])?",
    bzmpop, arity -5, [WRITE | BLOCKING], [counted(2, 1, RW | ACCESS | DELETE)]
}
fn bzmpop(cx: &mut Context, args: Args) -> Result {
    let MultiPop { keys, end, count } = MultiPop::parse(&args[2..], "MIN MAX")?;
    let deadline = timeout_seconds(&mut cx.db, args[1])?;
    if pop(cx, keys, end == 1, count, Form::SeveralWithKey)? {
        return Ok(());
    }
    cx.block(Block::on(Kind::SortedSet, keys, deadline))
}

/// The form of a pop's reply.
#[derive(Clone, Copy)]
enum Form {
    One,
    Several,
    OneWithKey,
    SeveralWithKey,
}

/// Pops from the first of the keys that exists, and replies. Says whether there was such a key.
fn pop(cx: &mut Context, keys: Args, highest: bool, count: usize, form: Form) -> Result<bool> {
    for key in keys {
        let Some(mut set) = cx.db.write::<SortedSet>(key)? else { continue };
        let (reply, ranks) = (&mut cx.reply, part(0..set.len(), 0..count, highest));
        let listing = match form {
            Form::One => {
                reply.array(2);
                Listing::Inline
            }
            Form::Several => Listing::Scored,
            Form::OneWithKey => {
                reply.array(3);
                reply.bulk(key);
                Listing::Inline
            }
            Form::SeveralWithKey => {
                reply.array(2);
                reply.bulk(key);
                Listing::Nested
            }
        };
        listing.range(reply, &set, ranks.clone(), highest);
        // Members that no reply could hold stay in the set.
        if !ranks.is_empty() && !reply.is_full() {
            set.update(if highest { "zpopmax" } else { "zpopmin" }, |set| set.remove_ranks(ranks));
        }
        return Ok(true);
    }
    Ok(false)
}
