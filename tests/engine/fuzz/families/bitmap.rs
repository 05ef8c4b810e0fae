use super::{Call, Family, Rule};

const RANGES: &str = "0 -1 {-5..5} {-70..70} {-3000..3000} {-50000..50000}";
const NUMBERS: &str = "0 1 -1 {-20..20} {-300..300} {-5000000000..5000000000}
    9223372036854775807 -9223372036854775807 4611686018427387904";

pub const FAMILY: Family = Family {
    group: "bitmap",
    pools: &[
        ("key", "b1 b2 b3 b4"),
        ("offset", "0 {0..16} {0..16} {0..200} {0..9000} #{0..5}"),
        ("bit", "0 1"),
        ("setbit.value", "0 1"),
        ("value", NUMBERS),
        ("increment", NUMBERS),
        ("encoding", "u8 i8 u1 i1 i64 u63 u{1..8} i{1..8} u{1..64} i{1..64}"),
        ("start", RANGES),
        ("end", RANGES),
        ("bytes", r#"a {0..999} "" "\xff"*3 "\xff"*300 "\x00"*300 "\x5a\x01\xf0"*50 "uvwxy"*1000"#),
    ],
    setup: &["SET key bytes", "APPEND key bytes"],
    templates: &["SET key bytes", "APPEND key bytes"],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let is_far = |at| matches!(call.int(at), Some(100_000..=0xffff_ffff));
    // Redis overflows when it compares such a value with the limits of a narrower field.
    let is_least = |at| call.int(at).is_some_and(|value| value < -(1 << 62));
    let writes_far = || call.after("SET").chain(call.after("INCRBY")).any(|at| is_far(at + 1));
    match call.name {
        "setbit" if is_far(2) => Rule::Avoid,
        "bitfield" if writes_far() || call.after("SET").any(|at| is_least(at + 2)) => Rule::Avoid,
        // A string that only grew is announced too.
        "bitfield" if call.has("FAIL") => Rule::ExactReply,
        _ => Rule::Exact,
    }
}
