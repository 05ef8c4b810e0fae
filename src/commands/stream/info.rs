//! XINFO: the state of a stream, its groups and their consumers.

use super::edit::no_group;
use super::ids::{reply_entries, reply_entry, reply_id};
use crate::commands::args::{integer, is, to_usize, words};
use crate::commands::{Args, Command, Context, command, help, needs_subcommand, subcommand_arity};
use crate::keyspace::Keyspace;
use crate::resp::{Error, Reply, Result};
use crate::types::stream::{Consumer, Group, Id, Log};
use crate::types::{Keyed, Stream};

pub const COMMANDS: &[Command] = &[XINFO, STREAM, GROUPS, CONSUMERS, HELP];

/// How many entries FULL lists, of the stream and of each pending list.
const DEFAULT_COUNT: usize = 10;

command! {
    /// Describes a stream, its groups or their consumers.
    XINFO = "xinfo" "" -> "any",
    needs_subcommand, arity -2, [CONTAINER], []
}

command! {
    /// Lists the subcommands of XINFO.
    HELP = "xinfo|help" "" -> "[status]",
    help, arity 2, [LOADING | STALE], []
}

command! {
    /// Describes a stream: its length, counters, and first and last entries. FULL adds its entries,
    /// groups, consumers and pending entries, ten of each list unless COUNT says otherwise (0 is all).
    STREAM = "xinfo|stream" "key [FULL [COUNT count:int]]" -> "[any]",
    stream, arity -3, [READONLY], [at(2, RO | ACCESS)]
}
fn stream(cx: &mut Context, args: Args) -> Result {
    let (now, reply) = (cx.db.now(), &mut cx.reply);
    let stream = find(&mut cx.db, args)?;
    let (log, full) = (&stream.log, parse_full(args)?);
    reply.map(if full.is_some() { 15 } else { 16 });
    reply_counters(reply, stream, now);
    let Some(count) = full else {
        integers(reply, "groups", &[stream.groups.len() as i64]);
        for (name, entry) in [("first-entry", log.first()), ("last-entry", log.last())] {
            reply.text(name);
            match entry {
                Some(entry) => reply_entry(reply, entry, 2),
                None => reply.null(),
            }
        }
        return Ok(());
    };
    reply.text("entries");
    reply_entries(reply, log.range(Id::MIN, Id::MAX, false), count);
    begin_list(reply, "groups", stream.groups.len());
    stream.groups.iter().for_each(|group| reply_whole_group(reply, log, group, count));
    Ok(())
}

command! {
    /// Describes each group of a stream: its consumers, pending entries, last delivered ID and lag.
    GROUPS = "xinfo|groups" "key" -> "[[any]]",
    groups, arity 3, [READONLY], [at(2, RO | ACCESS)]
}
fn groups(cx: &mut Context, args: Args) -> Result {
    let (stream, reply) = (find(&mut cx.db, args)?, &mut cx.reply);
    reply.array(stream.groups.len());
    for group in stream.groups.iter() {
        begin_named(reply, 6, group.key());
        let counts = [group.consumers.len() as i64, group.pending().len() as i64];
        integers(reply, "consumers pending", &counts);
        reply_progress(reply, &stream.log, group);
    }
    Ok(())
}

command! {
    /// Describes each consumer of a group: its pending entries, and the milliseconds since it last
    /// asked for an entry and since it last got one.
    CONSUMERS = "xinfo|consumers" "key group" -> "[[any]]",
    consumers, arity 4, [READONLY], [at(2, RO | ACCESS)]
}
fn consumers(cx: &mut Context, args: Args) -> Result {
    let (now, reply) = (cx.db.now(), &mut cx.reply);
    let group = find(&mut cx.db, args)?.groups.find(args[3]).ok_or_else(|| no_group(args))?;
    reply.array(group.consumers.len());
    for consumer in group.consumers.iter() {
        let since = |time| if time == -1 { -1 } else { now.saturating_sub(time).max(0) };
        let values =
            [consumer.pending().len() as i64, since(consumer.seen), since(consumer.active)];
        begin_named(reply, 4, consumer.key());
        integers(reply, "pending idle inactive", &values);
    }
    Ok(())
}

fn find<'a>(db: &'a mut Keyspace, args: Args) -> Result<&'a Stream> {
    Ok(db.read::<Box<Stream>>(args[2])?.ok_or(Error::NoSuchKey)?)
}

/// With FULL, how many items of each list to give.
fn parse_full(args: Args) -> Result<Option<usize>> {
    match args[3..] {
        [] => Ok(None),
        [full] if is(full, "FULL") => Ok(Some(DEFAULT_COUNT)),
        [full, token, count] if is(full, "FULL") && is(token, "COUNT") => {
            Ok(Some(match integer(count)? {
                ..0 => DEFAULT_COUNT,
                0 => usize::MAX,
                count => to_usize(count),
            }))
        }
        _ => Err(subcommand_arity(args)),
    }
}

fn reply_counters(reply: &mut Reply, stream: &Stream, now: i64) {
    let (log, seen) = (&stream.log, &stream.idempotence);
    let nodes = log.nodes().len() as i64;
    // There is no radix tree. These are the figures of one with a root and a leaf for each node.
    integers(
        reply,
        "length radix-tree-keys radix-tree-nodes",
        &[log.len() as i64, nodes, nodes + 1],
    );
    id(reply, "last-generated-id", log.last_id);
    id(reply, "max-deleted-entry-id", log.max_deleted);
    integers(reply, "entries-added", &[log.added as i64]);
    id(reply, "recorded-first-entry-id", log.first_id());
    let (mut producers, mut records) = (0, 0);
    for producer in seen.producers() {
        let current = seen.current(producer, now).len() as i64;
        (producers, records) = (producers + current.min(1), records + current);
    }
    integers(reply, "idmp-duration idmp-maxsize", &[seen.duration as i64, seen.max_size as i64]);
    let values = [producers, records, seen.added as i64, seen.duplicates as i64];
    integers(reply, "pids-tracked iids-tracked iids-added iids-duplicates", &values);
}

fn reply_progress(reply: &mut Reply, log: &Log, group: &Group) {
    id(reply, "last-delivered-id", group.last_id);
    let read = group.entries_read.map(|read| read as i64);
    for (name, value) in [("entries-read", read), ("lag", group.lag(log))] {
        reply.text(name);
        match value {
            Some(value) => reply.integer(value),
            None => reply.null(),
        }
    }
}

fn reply_whole_group(reply: &mut Reply, log: &Log, group: &Group, count: usize) {
    let pending = group.pending();
    begin_named(reply, 8, group.key());
    reply_progress(reply, log, group);
    integers(reply, "pel-count nacked-count", &[pending.len() as i64, group.released() as i64]);
    begin_list(reply, "pending", pending.len().min(count));
    for &(id, _) in pending.iter().take(count) {
        reply_delivery(reply, group, id, true);
    }
    begin_list(reply, "consumers", group.consumers.len());
    group.consumers.iter().for_each(|consumer| reply_whole_consumer(reply, group, consumer, count));
}

fn reply_whole_consumer(reply: &mut Reply, group: &Group, consumer: &Consumer, count: usize) {
    let pending = consumer.pending();
    begin_named(reply, 5, consumer.key());
    let values = [consumer.seen, consumer.active, pending.len() as i64];
    integers(reply, "seen-time active-time pel-count", &values);
    begin_list(reply, "pending", pending.len().min(count));
    for &(id, ()) in pending.iter().take(count) {
        reply_delivery(reply, group, id, false);
    }
}

fn reply_delivery(reply: &mut Reply, group: &Group, id: Id, with_owner: bool) {
    let Some(delivery) = group.pending().get(id) else { return reply.null() };
    reply.array(3 + usize::from(with_owner));
    reply_id(reply, id);
    if with_owner {
        reply.bulk(delivery.owner().unwrap_or_default());
    }
    reply.integer(delivery.time);
    reply.integer(delivery.count as i64);
}

fn begin_named(reply: &mut Reply, pairs: usize, name: &[u8]) {
    reply.map(pairs);
    reply.text("name");
    reply.bulk(name);
}

fn begin_list(reply: &mut Reply, name: &str, len: usize) {
    reply.text(name);
    reply.array(len);
}

fn id(reply: &mut Reply, name: &str, id: Id) {
    reply.text(name);
    reply_id(reply, id);
}

/// Fields of a map, whose names spaces divide.
fn integers(reply: &mut Reply, names: &str, values: &[i64]) {
    for (name, &value) in words(names).zip(values) {
        reply.bulk(name);
        reply.integer(value);
    }
}
