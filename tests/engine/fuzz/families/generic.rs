use super::{Call, Family, Rule, sort};
use crate::support::Value;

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
        "expire" | "pexpire" if call.is_brief(2) => Rule::Alone,
        "ttl" | "expiretime" => Rule::Near(5),
        "pttl" | "pexpiretime" => Rule::Near(5_000),
        // The engine keeps its log here, so it answers as a Redis with `appendonly` would.
        "waitaof" if call.int(1) == Some(1) => Rule::Avoid,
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
