use super::{Call, Family, Rule};

const FIELDS: &str = r#"a a b b c c d {0..9} f{0..20} f{0..700} "" "\xff\x00" "f"*64"#;
const VALUES: &str = r#"a b {0..9} {0..9} {-200..200} 1.5 {-999..999}.{0..999} 9223372036854775806
    -9223372036854775807 007 inf "" "\xff\x00\r\n" "x"*64"#;

pub const FAMILY: Family = Family {
    group: "hash",
    pools: &[("key", "h1 h2 h3 h4"), ("field", FIELDS), ("value", VALUES)],
    setup: &[
        "HSET key <field value>*8",
        "HSET key <field value>*8",
        r#"HSET key <field value>*8 long "x"*65"#,
        "HSET key <f{0..1400} value>*900",
    ],
    templates: &["HSCAN key 0 COUNT 100000 [MATCH pattern] [NOVALUES]"],
    inspect: &[("hash", "HGETALL key")],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    match call.name {
        "hgetall" => Rule::Pairs,
        "hkeys" | "hvals" => Rule::Unordered,
        "hscan" if !call.is_whole_scan(2) => Rule::Normalised(super::generic::drop_page),
        "hscan" if call.has("NOVALUES") => Rule::Unordered,
        "hscan" => Rule::Pairs,
        "hrandfield" if call.int(2).is_some_and(|count| count < -1000) => Rule::Avoid,
        "hrandfield" => Rule::Shape,
        "hexpire" | "hpexpire" if call.is_brief(2) => Rule::Alone,
        "httl" | "hexpiretime" => Rule::Near(5),
        "hpttl" | "hpexpiretime" => Rule::Near(5000),
        _ => Rule::Exact,
    }
}
