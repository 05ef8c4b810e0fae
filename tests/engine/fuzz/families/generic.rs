use super::{Call, Family, Rule};
use crate::support::Value;

/// With no pool of keys, it draws on those of every family.
pub const FAMILY: Family = Family {
    group: "generic",
    pools: &[
        ("db", "0 1 1 15 16 -1"),
        ("destination-db", "0 1 1 15 16 -1"),
        ("numlocal", "0 1"),
        ("type", "string STRING list hash set zset stream other"),
        ("pattern", r#"* s* ?1 [hls]* [^s]? *[2-3] \s1 s1 "" ["#),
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
        "keys" => Rule::Unordered,
        "scan" if is_whole_scan() => Rule::Unordered,
        "scan" => Rule::Normalised(drop_page),
        "randomkey" | "object|encoding" | "object|idletime" | "object|refcount" => Rule::Shape,
        _ => Rule::Exact,
    }
}

/// Which keys a step of a scan meets depends on the table.
pub fn drop_page(reply: &mut Value) {
    reply.items_mut().fill(Value::Note("any"));
}
