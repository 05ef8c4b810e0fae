use super::{Call, Family, Rule, sort};
use crate::support::Value;

/// What Redis dumps for two strings, a list, a set, a hash and a sorted set.
const PAYLOADS: &str = r#"
    "\x00\x03\x61\x62\x63\x0e\x00\xab\xf7\xe8\x42\x12\x41\xb6\x93"
    "\x00\xc0\x0c\x0e\x00\x4e\x71\x20\x2e\x0f\x37\xa8\xa4"
    "\x12\x01\x02\x0c\x0c\x00\x00\x00\x02\x00\x81\x61\x02\x01\x01\xff\x0e\x00\xe6\xcd\xf3\x5c\xff\x24\xbe\xf4"
    "\x0b\x0c\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x02\x00\x0e\x00\x1d\x22\xe0\xce\x67\xd8\x34\x5f"
    "\x10\x0d\x0d\x00\x00\x00\x02\x00\x81\x66\x02\x81\x76\x02\xff\x0e\x00\x52\xaa\xe5\x3b\x70\x67\x1c\xec"
    "\x11\x0f\x0f\x00\x00\x00\x02\x00\x81\x61\x02\x83\x31\x2e\x35\x04\xff\x0e\x00\x7a\x57\xb6\x66\xd3\xbd\x69\xe9""#;

/// With no pool of keys, it draws on those of every family.
pub const FAMILY: Family = Family {
    group: "generic",
    pools: &[
        ("db", "0 1 1 15 16 -1"),
        ("destination-db", "0 1 1 15 16 -1"),
        ("numlocal", "0 1"),
        ("sort.key", sort::KEYS),
        ("sort_ro.key", sort::KEYS),
        ("sort.pattern", sort::PATTERNS),
        ("sort_ro.pattern", sort::PATTERNS),
        ("serialized-value", PAYLOADS),
        ("ttl", "0 0 -1 {1..999999}00000"),
        ("type", "string STRING list hash set zset stream other"),
        ("pattern", r#"* s* ?1 [hls]* [^s]? *[2-3] \s1 s1 "" ["#),
    ],
    setup: &[
        "RPUSH 'ol' {0..12}*20 [{-99..99}e{-2..2}*900]",
        "SADD 'os' {0..12}*8 [{0..9}.5*200]",
        "ZADD 'oz' <{0..5} {0..12}>*8",
        "MSET <'w{0..12}' {-3..3} 'v{0..12}' string>*8",
        "HSET 'o{0..5}' 'f' {-9..9}.5 'g' string",
    ],
    templates: &["SCAN 0 COUNT 100000 [MATCH pattern] [TYPE type]", "SET key value [EX seconds]"],
    // Its sentences are Redlet's own.
    left_out: &["object|help"],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let is_whole_scan = || {
        call.int(1) == Some(0)
            && call.after("COUNT").last().and_then(|at| call.int(at)) == Some(100_000)
    };
    match call.name {
        "expire" | "pexpire" | "restore" if call.is_brief(2) => Rule::Alone,
        // Redis overflows when it adds the time, and drops the key.
        "restore" if call.int(2) > Some(i64::MAX - (1 << 48)) => Rule::Avoid,
        "ttl" | "expiretime" => Rule::Near(5),
        "pttl" | "pexpiretime" => Rule::Near(5_000),
        // The engine keeps its log here, so it answers as a Redis with `appendonly` would.
        "waitaof" if call.int(1) == Some(1) => Rule::Avoid,
        // Redis cuts the number of replicas to 32 bits.
        "wait" if call.int(1).is_some_and(|replicas| i32::try_from(replicas).is_err()) => {
            Rule::Avoid
        }
        "waitaof" if call.int(2) > Some(i32::MAX.into()) => Rule::Avoid,
        "waitaof" => Rule::Shape,
        "sort" | "sort_ro" => sort::rule(call),
        "keys" => Rule::Unordered,
        "scan" if is_whole_scan() => Rule::Unordered,
        "scan" => Rule::Normalised(drop_page),
        "dump" | "randomkey" | "object|encoding" | "object|idletime" | "object|refcount" => {
            Rule::Shape
        }
        _ => Rule::Exact,
    }
}

/// Which keys a step of a scan meets depends on the table.
pub fn drop_page(reply: &mut Value) {
    reply.items_mut().fill(Value::Note("any"));
}
