//! The subcommands of CLIENT for caching on the client's side.

use super::clients::client_id;
use crate::commands::args::{Options, choice, integer};
use crate::commands::{Args, Command, Context, command};
use crate::connection::TrackingMode::{Broadcast, OptIn, OptOut, Reads};
use crate::connection::{Client, Tracking};
use crate::resp::{Error, Result};
use crate::types::Bytes;

pub const COMMANDS: &[Command] = &[TRACKING, CACHING, GETREDIR, TRACKINGINFO];

command! {
    /// Asks to be told when a key that this connection has read changes or, with BCAST, any key with a prefix.
    TRACKING = "client|tracking" "<ON | OFF> [REDIRECT client-id:int] [<PREFIX prefix>...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]" -> "ok",
    tracking, arity -3, [NOSCRIPT | LOADING | STALE], []
}
fn tracking(cx: &mut Context, args: Args) -> Result {
    let (mut new, mut flags, mut options) = (Tracking::default(), [false; 4], Options(&args[3..]));
    while !options.is_empty() {
        if let Some(id) = options.value("REDIRECT") {
            if new.redirect.is_some() {
                return Err(Error::Text("ERR A client can only redirect to a single other client"));
            }
            let target = cx.find_client(client_id(integer(id)?));
            new.redirect = Some(
                target
                    .ok_or(Error::Text("ERR The client ID you want redirect to does not exist"))?
                    .id,
            );
        } else if let Some(prefix) = options.value("PREFIX") {
            new.prefixes.push(prefix.into());
        } else {
            flags[choice(options.take()?, "BCAST OPTIN OPTOUT NOLOOP")?] = true;
        }
    }
    if choice(args[2], "ON OFF")? == 0 {
        start(cx, new, flags)?;
    } else {
        cx.server.tracking.stop(&mut cx.client);
    }
    cx.review_watching();
    cx.ok()
}

fn start(
    cx: &mut Context,
    mut new: Tracking,
    [broadcast, opt_in, opt_out, no_loop]: [bool; 4],
) -> Result {
    let switching = |mode: &[u8]| {
        Err(Error::join(&[b"ERR You can't switch ", mode, b" before disabling tracking for this client, and then re-enabling it with a different mode."]))
    };
    let old = cx.client.tracking.as_ref();
    new.no_loop = no_loop;
    new.mode = match (old.map(|old| old.mode), broadcast, opt_in, opt_out) {
        (_, false, ..) if !new.prefixes.is_empty() => {
            return Err(Error::Text("ERR PREFIX option requires BCAST mode to be enabled"));
        }
        (Some(old), ..) if (old == Broadcast) != broadcast => {
            return switching(b"BCAST mode on/off");
        }
        (_, true, false, false) => Broadcast,
        (_, true, ..) => {
            return Err(Error::Text("ERR OPTIN and OPTOUT are not compatible with BCAST"));
        }
        (_, _, true, true) => {
            return Err(Error::Text("ERR You can't specify both OPTIN mode and OPTOUT mode"));
        }
        (Some(OptOut), _, true, _) | (Some(OptIn), _, _, true) => {
            return switching(b"OPTIN/OPTOUT mode");
        }
        (_, _, true, _) => OptIn,
        (_, _, _, true) => OptOut,
        _ => Reads,
    };
    let kept = old.map_or(&[][..], |old| &old.prefixes);
    check_overlap(&new.prefixes, kept)?;
    new.prefixes.extend_from_slice(kept);
    if broadcast && new.prefixes.is_empty() {
        new.prefixes.push(Bytes::default());
    }
    if cx.client.tracking.replace(new).is_none() {
        cx.server.tracking.clients.push(cx.client.id);
    }
    Ok(())
}

fn check_overlap(new: &[Bytes], kept: &[Bytes]) -> Result {
    const MAX_PREFIXES: usize = 1000;
    if new.len() + kept.len() > MAX_PREFIXES {
        return Err(Error::Text("ERR a client can track at most 1000 prefixes"));
    }
    for (index, prefix) in new.iter().enumerate() {
        for (others, kind) in
            [(kept, &b"an existing"[..]), (&new[index + 1..], b"another provided")]
        {
            if let Some(other) =
                others.iter().find(|other| other.starts_with(prefix) || prefix.starts_with(other))
            {
                let rule = b"'. Prefixes for a single client must not overlap.";
                return Err(Error::join(&[
                    b"ERR Prefix '",
                    prefix,
                    b"' overlaps with ",
                    kind,
                    b" prefix '",
                    other,
                    rule,
                ]));
            }
        }
    }
    Ok(())
}

command! {
    /// Under OPTIN, tracks the keys of the next command; under OPTOUT, does not.
    CACHING = "client|caching" "<YES | NO>" -> "ok",
    caching, arity 3, [NOSCRIPT | LOADING | STALE], []
}
fn caching(cx: &mut Context, args: Args) -> Result {
    let tracking = cx.client.tracking.as_mut().ok_or(Error::Text(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled",
    ))?;
    match (choice(args[2], "YES NO")?, tracking.mode) {
        (0, OptIn) | (1, OptOut) => tracking.exception = true,
        (0, _) => {
            return Err(Error::Text(
                "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.",
            ));
        }
        _ => {
            return Err(Error::Text(
                "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.",
            ));
        }
    }
    cx.ok()
}

command! {
    /// Gives the connection that gets this one's invalidations: 0 for itself, -1 with tracking off.
    GETREDIR = "client|getredir" "" -> "integer",
    getredir, arity 2, [NOSCRIPT | LOADING | STALE], []
}
fn getredir(cx: &mut Context, _: Args) -> Result {
    cx.reply.integer(redirection(&cx.client));
    Ok(())
}

pub fn redirection(client: &Client) -> i64 {
    client.tracking.as_ref().map_or(-1, |tracking| tracking.redirect.map_or(0, i64::from))
}

command! {
    /// Describes this connection's tracking.
    TRACKINGINFO = "client|trackinginfo" "" -> "[any]",
    trackinginfo, arity 2, [NOSCRIPT | LOADING | STALE], []
}
fn trackinginfo(cx: &mut Context, _: Args) -> Result {
    let off = Tracking::default();
    let tracking = cx.client.tracking.as_ref().unwrap_or(&off);
    let (on, Tracking { mode, exception, .. }) = (cx.client.tracking.is_some(), tracking);
    let states = [
        !on,
        on,
        *mode == Broadcast,
        *mode == OptIn,
        *mode == OptIn && *exception,
        *mode == OptOut,
        *mode == OptOut && *exception,
        tracking.no_loop,
        tracking.redirect_broken,
    ];
    let bits = states.iter().rfold(0, |bits, &state| bits << 1 | u32::from(state));
    cx.reply.map(3);
    cx.reply.text("flags");
    crate::commands::reply_flags(
        &mut cx.reply,
        "off on bcast optin caching-yes optout caching-no noloop broken_redirect",
        bits,
        crate::resp::Reply::bulk,
    );
    cx.reply.text("redirect");
    cx.reply.integer(redirection(&cx.client));
    cx.reply.text("prefixes");
    cx.reply.array(tracking.prefixes.len());
    tracking.prefixes.iter().for_each(|prefix| cx.reply.bulk(prefix));
    Ok(())
}
