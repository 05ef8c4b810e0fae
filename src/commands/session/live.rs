//! The commands behind the client's `live`.

use crate::commands::args::integer_between;
use crate::commands::flags::{NO_MANDATORY_KEYS, READONLY};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[LIVE, UNLIVE];

command! {
    /// Runs a read-only command, and pushes `["live", id]` when its result may next have changed.
    LIVE = "redlet.live" "id:int command [arg...]" -> "any",
    live, arity -3, [INTERNAL | NOSCRIPT | SKIP_MONITOR | QUICK | UNQUEUED], []
}
fn live(cx: &mut Context, args: Args) -> Result {
    let (number, query) = (query_number(args[1])?, &args[2..]);
    let command = cx.server.registry.get(cx.server.registry.resolve(None, query)?);
    if !command.is(READONLY) {
        return Err(Error::join(&[
            b"ERR a live query must be a read-only command, which '",
            command.name.as_bytes(),
            b"' is not",
        ]));
    }
    let selected = cx.client.db;
    let db = cx.server.live.database(cx.client.id, number).unwrap_or(selected);
    cx.select(db);
    cx.nest(|cx| cx.call_by_name(query));
    cx.select(selected);
    // A script or a pattern can read any key, so such a query is armed on none in particular.
    let reads_any = command.has_unknown_keys() || command.is(NO_MANDATORY_KEYS);
    let keys = command.find_keys(query).filter(|_| !reads_any).unwrap_or_default();
    cx.server.live.arm(
        cx.client.id,
        number,
        db,
        keys.iter().map(|key| query[key.0].into()).collect(),
    );
    cx.review_watching();
    Ok(())
}

command! {
    /// Forgets a live query.
    UNLIVE = "redlet.unlive" "id:int" -> "ok",
    unlive, arity 2, [INTERNAL | NOSCRIPT | SKIP_MONITOR | QUICK | UNQUEUED], []
}
fn unlive(cx: &mut Context, args: Args) -> Result {
    let number = query_number(args[1])?;
    cx.server.live.forget(cx.client.id, number, number);
    cx.review_watching();
    cx.ok()
}

fn query_number(arg: &[u8]) -> Result<u32> {
    Ok(integer_between(arg, 0, u32::MAX.into())? as u32)
}
