use super::{Call, Family, Rule};

const INDICES: &str = "0 -1 1 {-8..8} {-8..8} {-1500..1500}";
const ELEMENTS: &str = r#"a b c a b {0..5} e{0..40} e{0..40} "" "\xff\x00" "x"*70 "y"*300"#;

pub const FAMILY: Family = Family {
    group: "list",
    pools: &[
        ("key", "l1 l2 l3 l4"),
        ("element", ELEMENTS),
        ("pivot", ELEMENTS),
        ("index", INDICES),
        ("start", INDICES),
        ("stop", INDICES),
        ("count", "0 1 2 {-3..6} {-200..200}"),
        ("rank", "1 -1 {-4..4} {-40..40}"),
        ("num-matches", "0 1 {0..5}"),
        ("len", "0 {0..10} {0..1000}"),
    ],
    setup: &["RPUSH key element*8", "LPUSH key element*120", "RPUSH key element*1500"],
    templates: &[
        "RPUSH key element*200",
        "LTRIM key {0..40} {-40..-1}",
        r#"LINSERT key <BEFORE | AFTER> pivot "z"*1500"#,
    ],
    inspect: &[("list", "LRANGE key 0 -1")],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    match call.name {
        // Redis cuts the index to 32 bits.
        "lset" if call.int(2).is_some_and(|index| i32::try_from(index).is_err()) => Rule::Avoid,
        _ => Rule::Exact,
    }
}
