//! INFO, TIME and ROLE. INFO has those of Redis's fields that mean something here.

use super::REDIS_VERSION;
use crate::commands::args::is;
use crate::commands::{Args, Command, Context, Counts, command};
use crate::connection::Topic;
use crate::keyspace::{Stats, Timer};
use crate::resp::{Result, format_fixed, push_integer};

pub const COMMANDS: &[Command] = &[INFO, TIME, ROLE];

type Section = fn(&mut Context, &mut Lines);

const SECTIONS: [(&str, Section); 9] = [
    ("Server", server),
    ("Clients", clients),
    ("Memory", memory),
    ("Persistence", super::persistence::info),
    ("Stats", stats),
    ("Replication", |_, lines| lines.text("role", "master").number("connected_slaves", 0).end()),
    ("Commandstats", command_stats),
    ("Cluster", |_, lines| lines.number("cluster_enabled", 0).end()),
    ("Keyspace", keyspace),
];

#[derive(Default)]
pub struct Lines(Vec<u8>);

impl Lines {
    pub fn text(&mut self, name: &str, value: &str) -> &mut Self {
        self.add(&[name, ":", value, "\r\n"])
    }

    pub fn number(&mut self, name: &str, value: u64) -> &mut Self {
        self.counts(&[name], &[("", value)])
    }

    /// Ends a chain of lines.
    pub fn end(&mut self) {}

    /// A size in bytes, and again for people.
    fn size(&mut self, name: &str, bytes: u64) -> &mut Self {
        self.number(name, bytes).add(&[name, "_human:"]);
        let unit = (bytes.max(1).ilog2() / 10).min(4) as usize;
        format_fixed(
            bytes as f64 / (1u64 << (10 * unit)) as f64,
            if unit == 0 { 0 } else { 2 },
            &mut self.0,
        );
        self.0.push(b"BKMGT"[unit]);
        self.add(&["\r\n"])
    }

    fn counts(&mut self, name: &[&str], counts: &[(&str, u64)]) -> &mut Self {
        self.add(name).add(&[":"]);
        counts
            .iter()
            .for_each(|(label, count)| push_integer(&mut self.add(&[label]).0, *count as i64));
        self.add(&["\r\n"])
    }

    fn add(&mut self, parts: &[&str]) -> &mut Self {
        parts.iter().for_each(|part| self.0.extend_from_slice(part.as_bytes()));
        self
    }
}

command! {
    /// Reports on memory, clients, storage, hits and misses, and the keys in each database, as lines of `name:value`.
    INFO = "info" "[section...]" -> "string",
    info, arity -1, [LOADING | STALE | DANGEROUS], []
}
fn info(cx: &mut Context, args: Args) -> Result {
    let asked = |name| args[1..].iter().any(|arg| is(arg, name));
    let (all, default) = (asked("all") || asked("everything"), args.len() == 1 || asked("default"));
    cx.db.catch_up();
    let mut lines = Lines::default();
    for (title, write) in SECTIONS {
        if all || asked(title) || default && title != "Commandstats" {
            let gap = if lines.0.is_empty() { "" } else { "\r\n" };
            write(cx, lines.add(&[gap, "# ", title, "\r\n"]));
        }
    }
    cx.reply.verbatim(&lines.0);
    Ok(())
}

fn server(cx: &mut Context, lines: &mut Lines) {
    let uptime = cx.db.now().saturating_sub(cx.server.started_at).max(0) as u64 / 1000;
    lines
        .text("redis_version", REDIS_VERSION)
        .text("redlet_version", env!("CARGO_PKG_VERSION"))
        .text("redis_mode", "standalone");
    lines
        .number("arch_bits", usize::BITS.into())
        .number("server_time_usec", (cx.db.now() as u64).wrapping_mul(1000));
    lines.number("uptime_in_seconds", uptime).number("uptime_in_days", uptime / 86_400);
}

fn clients(cx: &mut Context, lines: &mut Lines) {
    let ids = cx.server.clients.ids();
    let subscribed = ids
        .iter()
        .filter(|&&id| cx.find_client(id).is_some_and(|client| client.is_subscribed()))
        .count();
    let server = &cx.server;
    let counts = [
        ("connected_clients", ids.len()),
        ("blocked_clients", server.waits.iter().len()),
        ("tracking_clients", server.tracking.clients.len()),
        ("pubsub_clients", subscribed),
        ("total_watched_keys", server.watchers.len()),
        ("total_blocking_keys", server.waits.keys().len()),
    ];
    counts.iter().for_each(|(name, count)| lines.number(name, *count as u64).end());
}

fn memory(cx: &mut Context, lines: &mut Lines) {
    cx.measure_memory();
    let memory = &cx.db.memory;
    lines.size("used_memory", memory.used() as u64).size("used_memory_rss", memory.held() as u64);
    lines.size("maxmemory", memory.maxmemory()).text("maxmemory_policy", memory.policy.name());
    lines
        .size("memory_ceiling", memory.ceiling() as u64)
        .size("used_memory_lua", cx.server.scripting.heap_size as u64)
        .number("mem_not_counted_for_evict", memory.buffers as u64);
}

fn stats(cx: &mut Context, lines: &mut Lines) {
    let total = |count: fn(&Counts) -> u64| {
        cx.server.registry.commands.iter().map(|registered| count(&registered.counts)).sum()
    };
    let topics = |topic| cx.server.pubsub.subscribers(topic).len() as u64;
    let Stats { hits, misses, expired_keys, expired_fields, evicted_keys } = cx.db.stats;
    let counts = [
        ("total_connections_received", cx.server.clients.total().into()),
        ("total_commands_processed", total(|counts| counts.calls)),
        ("expired_subkeys", expired_fields),
        ("expired_keys", expired_keys),
        ("evicted_keys", evicted_keys),
        ("keyspace_hits", hits),
        ("keyspace_misses", misses),
        ("pubsub_channels", topics(Topic::Channel)),
        ("pubsub_patterns", topics(Topic::Pattern)),
        ("pubsubshard_channels", topics(Topic::Shard)),
    ];
    counts.iter().for_each(|(name, count)| lines.number(name, *count).end());
}

fn command_stats(cx: &mut Context, lines: &mut Lines) {
    for registered in &cx.server.registry.commands {
        let Counts { calls, rejected, failed } = registered.counts;
        if calls + rejected > 0 {
            lines.counts(
                &["cmdstat_", registered.command.name],
                &[("calls=", calls), (",rejected_calls=", rejected), (",failed_calls=", failed)],
            );
        }
    }
}

fn keyspace(cx: &mut Context, lines: &mut Lines) {
    const TTL_SAMPLES: usize = 64;
    let now = cx.db.now();
    for (index, db) in
        cx.db.databases().iter().enumerate().filter(|(_, db)| !db.entries().is_empty())
    {
        let [keys, hashes] = Timer::BOTH.map(|timer| db.deadlines(timer).len());
        let sample = db.deadlines(Timer::Key).step_by(keys / TTL_SAMPLES + 1);
        let size = sample.len() as u64;
        let average = sample.map(|(at, _)| at.saturating_sub(now).max(0) as u64 / size).sum();
        let counts = [
            ("keys=", db.entries().len() as u64),
            (",expires=", keys as u64),
            (",avg_ttl=", average),
            (",subexpiry=", hashes as u64),
        ];
        lines.counts(&["db", itoa::Buffer::new().format(index as i64)], &counts);
    }
}

command! {
    /// Gives the engine's Unix time: seconds, and microseconds into the second.
    TIME = "time" "" -> "(string, string)",
    time, arity 1, [LOADING | STALE | FAST], []
}
fn time(cx: &mut Context, _: Args) -> Result {
    let now = cx.db.now();
    cx.reply.array(2);
    cx.reply.bulk_integer(now / 1000);
    cx.reply.bulk_integer(now % 1000 * 1000);
    Ok(())
}

command! {
    /// Answers as a Redis master with no replicas.
    ROLE = "role" "" -> "[any]",
    role, arity 1, [NOSCRIPT | LOADING | STALE | FAST | DANGEROUS], []
}
fn role(cx: &mut Context, _: Args) -> Result {
    cx.reply.array(3);
    cx.reply.text("master");
    cx.reply.integer(0);
    cx.reply.array(0);
    Ok(())
}
