use super::{Call, Family, Rule};

pub const FAMILY: Family = Family {
    group: "set",
    pools: &[
        ("key", "t1 t2 t3 t4"),
        ("member", r#"a b {-9..20} {-9..20} {0..700} m{0..300} 07 "" "\xff\x00" "x"*64 "x"*65"#),
        ("count", "0 1 2 {-5..9} {-300..900}"),
        ("limit", "0 1 {0..9} {0..300}"),
    ],
    setup: &[
        "SADD key member*6",
        "SADD key {-9..20}*12",
        "SADD key m{0..300}*150",
        "SADD key {0..700}*500",
        "SADD key {0..2000}*1500",
    ],
    templates: &["SSCAN key 0 COUNT 100000 [MATCH pattern]", "SADD key {0..700}*100"],
    inspect: &[("set", "SMEMBERS key"), ("set", "OBJECT ENCODING key")],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    match call.name {
        "smembers" | "sinter" | "sunion" | "sdiff" => Rule::Unordered,
        "sscan" if call.is_whole_scan(2) => Rule::Unordered,
        "sscan" => Rule::Avoid,
        "spop" if call.words.len() == 2 || matches!(call.int(2), Some(1..10_000)) => Rule::Alone,
        "spop" => Rule::Unordered,
        "srandmember" if matches!(call.int(2), Some(-0x7fff_ffff_ffff_ffff..-1000)) => Rule::Avoid,
        "srandmember" => Rule::Shape,
        _ => Rule::Exact,
    }
}
