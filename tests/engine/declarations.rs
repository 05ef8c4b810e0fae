//! Every declaration against what Redis 8.8 says of the same command.

use crate::support::{Protocol, Redis, Value, subject};
use redlet::commands::{Registered, flags};

/// The commands that a socket can run.
pub fn declared() -> impl Iterator<Item = Registered> {
    let commands = redlet::engine::registry().commands.into_iter();
    commands.filter(|registered| !registered.command.is(flags::INTERNAL))
}

/// The parts of COMMAND INFO's reply. Tips are for proxies, and subcommands are checked by name.
const PARTS: [(usize, &str); 7] = [
    (1, "arity"),
    (2, "flags"),
    (3, "first key"),
    (4, "last key"),
    (5, "key step"),
    (6, "ACL categories"),
    (8, "key specs"),
];

/// A key spec's notes are prose, which Redlet does not carry.
fn without_notes(part: &Value) -> Value {
    let mut part = part.clone();
    for spec in part.items_mut() {
        if let Value::Map(fields) = spec
            && fields[0].bytes() == b"notes"
        {
            fields.drain(..2);
        }
    }
    part
}

#[test]
fn the_docs_account_for_each_of_redis_s_commands() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let (mut redis, mut redlet) = (redis.start(), subject());
    let (theirs, ours) = (redis.connect(), redlet.connect());
    let page = include_str!("../../docs/compatibility.md");
    let section = |title| page.split("\n#").find(|section| section.starts_with(title)).unwrap();
    for info in redis.call(theirs, &[b"COMMAND"]).items() {
        let name = String::from_utf8_lossy(info.items()[0].bytes()).to_uppercase();
        let is_declared = declared().any(|known| known.command.name.eq_ignore_ascii_case(&name));
        let lists = |title| {
            let rows = section(title).lines().filter(|line| line.starts_with('|'));
            rows.flat_map(str::split_whitespace).any(|word| word == name)
        };
        assert_eq!(
            (lists("## Supported"), lists("## Not supported")),
            (is_declared, !is_declared),
            "{name}"
        );
        if !is_declared {
            let refusal = redlet.call(ours, &[name.as_bytes()]).to_string();
            assert!(refusal.contains("Redlet does not support"), "{refusal}");
        }
    }
}

#[test]
fn match_redis() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let mut servers =
        [redis.start(), subject()].map(|mut server| (server.open(Protocol::Resp3), server));
    let mut faults = Vec::new();
    for Registered { command, group, .. } in declared() {
        let name = command.name;
        let mut ask = |server: usize, topic: &[u8]| {
            let (connection, server) = &mut servers[server];
            server.call(*connection, &[b"COMMAND", topic, name.as_bytes()])
        };
        let (expected, actual, docs) = (ask(0, b"INFO"), ask(1, b"INFO"), ask(0, b"DOCS"));
        let (expected, actual) = (expected.items()[0].items(), actual.items()[0].items());
        // This Redis is built without its modules.
        if expected.is_empty() {
            faults.extend((!command.is(flags::MODULE)).then(|| format!("{name}: Redis lacks it")));
            continue;
        }
        for (at, part) in PARTS {
            let (expected, actual) = (without_notes(&expected[at]), &actual[at]);
            if expected != *actual {
                faults
                    .push(format!("{name}, {part}:\n  expected: {expected}\n  actual:   {actual}"));
            }
        }
        let expected = docs.field(name).and_then(|docs| docs.field("group")).expect("a group");
        if expected.bytes() != group.as_bytes() {
            faults.push(format!("{name}: its group is {expected}, not {group}"));
        }
    }
    assert!(faults.is_empty(), "{} faults\n\n{}\n", faults.len(), faults.join("\n"));
}
