//! Publish and subscribe.

use super::{Args, Command, Context, Family, command, help, needs_subcommand};
use crate::commands::args;
use crate::connection::ClientKind;
use crate::connection::Topic::{self, Channel, Pattern, Shard};
use crate::resp::{Error, Reply, Result, glob_matches};
use crate::types::Bytes;

pub const FAMILY: Family = Family { group: "pubsub", commands: &[COMMANDS] };
const COMMANDS: &[Command] = &[
    SUBSCRIBE,
    PSUBSCRIBE,
    SSUBSCRIBE,
    UNSUBSCRIBE,
    PUNSUBSCRIBE,
    SUNSUBSCRIBE,
    PUBLISH,
    SPUBLISH,
    PUBSUB,
    HELP,
    CHANNELS,
    SHARDCHANNELS,
    NUMSUB,
    SHARDNUMSUB,
    NUMPAT,
];

command! {
    /// Listens to channels, and gives the number of this client's subscriptions.
    SUBSCRIBE = "subscribe" "channel..." -> "integer",
    |cx, args| subscribe(cx, args, Channel), arity -2, [DENYOOM | PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], []
}
command! {
    /// Listens to every channel that matches a glob pattern.
    PSUBSCRIBE = "psubscribe" "pattern..." -> "integer",
    |cx, args| subscribe(cx, args, Pattern), arity -2, [DENYOOM | PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], []
}
command! {
    /// Listens to shard channels, which SPUBLISH sends to.
    SSUBSCRIBE = "ssubscribe" "shardchannel..." -> "integer",
    |cx, args| subscribe(cx, args, Shard), arity -2, [DENYOOM | PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], [range(1, -1, 1, NOT_KEY)]
}
fn subscribe(cx: &mut Context, args: Args, topic: Topic) -> Result {
    if topic == Shard && !cx.can_block() {
        return Err(Error::Text("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client"));
    }
    if topic == Pattern {
        args[1..].iter().try_for_each(|pattern| args::pattern(pattern).map(drop))?;
    }
    for (index, name) in args.iter().enumerate().skip(1) {
        cx.server.pubsub.subscribe(&mut cx.client, topic, name);
        confirm(cx, args[0], topic, Some(name), index + 1 == args.len());
    }
    Ok(())
}

command! {
    /// Stops listening to the given channels, or to all. Gives the number of subscriptions that are left.
    UNSUBSCRIBE = "unsubscribe" "[channel...]" -> "integer",
    |cx, args| unsubscribe(cx, args, Channel), arity -1, [PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], []
}
command! {
    /// Stops listening to the given patterns, or to all.
    PUNSUBSCRIBE = "punsubscribe" "[pattern...]" -> "integer",
    |cx, args| unsubscribe(cx, args, Pattern), arity -1, [PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], []
}
command! {
    /// Stops listening to the given shard channels, or to all.
    SUNSUBSCRIBE = "sunsubscribe" "[shardchannel...]" -> "integer",
    |cx, args| unsubscribe(cx, args, Shard), arity -1, [PUBSUB | NOSCRIPT | LOADING | STALE | SUBSCRIBED], [range(1, -1, 1, NOT_KEY)]
}
fn unsubscribe(cx: &mut Context, args: Args, topic: Topic) -> Result {
    let names: Vec<Bytes> = match &args[1..] {
        [] => cx.client.subscriptions[topic as usize].iter().cloned().collect(),
        names => names.iter().map(|&name| name.into()).collect(),
    };
    for (index, name) in names.iter().enumerate() {
        cx.server.pubsub.unsubscribe(&mut cx.client, topic, name);
        confirm(cx, args[0], topic, Some(name), index + 1 == names.len());
    }
    if names.is_empty() {
        confirm(cx, args[0], topic, None, true);
    }
    Ok(())
}

/// A socket gets a confirmation for each name. An embedded client gets one reply: the last count.
fn confirm(cx: &mut Context, command: &[u8], topic: Topic, name: Option<&[u8]>, is_last: bool) {
    let [channels, patterns, shards] = &cx.client.subscriptions;
    if cx.client.kind == ClientKind::Socket {
        cx.reply.push(3);
        cx.reply.bulk(&command.to_ascii_lowercase());
        cx.reply.bulk_or_null(name);
    } else if !is_last {
        return;
    }
    cx.reply.count(if topic == Shard { shards.len() } else { channels.len() + patterns.len() });
}

command! {
    /// Sends a message to a channel's listeners, and counts them.
    PUBLISH = "publish" "channel message" -> "integer",
    |cx, args| publish(cx, args, Channel), arity 3, [PUBSUB | LOADING | STALE | FAST], []
}
command! {
    /// Sends a message to a shard channel's listeners, and counts them.
    SPUBLISH = "spublish" "shardchannel message" -> "integer",
    |cx, args| publish(cx, args, Shard), arity 3, [PUBSUB | LOADING | STALE | FAST], [at(1, NOT_KEY)]
}
fn publish(cx: &mut Context, args: Args, topic: Topic) -> Result {
    let receivers = cx.publish(topic, args[1], args[2]);
    cx.reply.count(receivers);
    Ok(())
}

command! {
    /// Tells who listens to what.
    PUBSUB = "pubsub" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}
command! {
    /// Lists PUBSUB's subcommands.
    HELP = "pubsub|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Lists the channels that have a listener, or those of them that match a pattern.
    CHANNELS = "pubsub|channels" "[pattern]" -> "[string]",
    |cx, args| channels(cx, args, Channel), arity -2, [PUBSUB | LOADING | STALE], []
}
command! {
    /// As PUBSUB CHANNELS, for shard channels.
    SHARDCHANNELS = "pubsub|shardchannels" "[pattern]" -> "[string]",
    |cx, args| channels(cx, args, Shard), arity -2, [PUBSUB | LOADING | STALE], []
}
fn channels(cx: &mut Context, args: Args, topic: Topic) -> Result {
    let pattern = match args[2..] {
        [] => None,
        [pattern] => args::pattern(pattern)?,
        _ => return Err(super::subcommand_arity(args)),
    };
    let (list, mut count) = (cx.reply.begin(), 0);
    for (channel, _) in cx.server.pubsub.subscribers(topic).iter() {
        if pattern.is_none_or(|pattern| glob_matches(pattern, channel, false)) {
            cx.reply.bulk(channel);
            count += 1;
        }
    }
    cx.reply.finish(list, Reply::array, count);
    Ok(())
}

command! {
    /// Gives each channel with the number of its listeners, not counting patterns.
    NUMSUB = "pubsub|numsub" "[channel...]" -> "[string | integer]",
    |cx, args| numsub(cx, args, Channel), arity -2, [PUBSUB | LOADING | STALE], []
}
command! {
    /// As PUBSUB NUMSUB, for shard channels.
    SHARDNUMSUB = "pubsub|shardnumsub" "[shardchannel...]" -> "[string | integer]",
    |cx, args| numsub(cx, args, Shard), arity -2, [PUBSUB | LOADING | STALE], []
}
fn numsub(cx: &mut Context, args: Args, topic: Topic) -> Result {
    cx.reply.array(2 * (args.len() - 2));
    for channel in &args[2..] {
        cx.reply.bulk(channel);
        cx.reply.count(cx.server.pubsub.subscribers(topic).get(channel).len());
    }
    Ok(())
}

command! {
    /// Counts the different patterns that have a listener.
    NUMPAT = "pubsub|numpat" "" -> "integer",
    numpat, arity 2, [PUBSUB | LOADING | STALE], []
}
fn numpat(cx: &mut Context, _: Args) -> Result {
    cx.reply.count(cx.server.pubsub.subscribers(Pattern).len());
    Ok(())
}
