use super::{Call, Family, Rule};
use std::time::UNIX_EPOCH;

const VALUES: &str = r#"a b abc {0..9} {-200..200} 1.5 {-99..99}.{0..999} 9223372036854775806
    -9223372036854775807 007 "" "\xff\x00\r\n" ohmytext mynewtext "x"*70 "ab"*150"#;

/// The digests of `a` and `b`, and some that are malformed.
const DIGESTS: &str =
    "e6c632b61e964e1f E6C632B61E964E1F 575a0b1c44d8843f 0000000000000000 bad zzzzzzzzzzzzzzzz";

pub const FAMILY: Family = Family {
    group: "string",
    pools: &[
        ("key", "s1 s2 s3 s4"),
        ("value", VALUES),
        ("digest", DIGESTS),
        ("offset", "0 1 {0..20} {0..400} -1"),
        ("lower", "{-20..5} -1.5"),
        ("upper", "{-5..20} 7.5"),
    ],
    setup: &["SET key value", "SET key {-20..20}", "SET key value EX seconds"],
    templates: &["SET key <'a' | 'b' | {-20..20}>"],
    inspect: &[("string", "GET key")],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let now = UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
    let is_past = |token, per_second: i64| {
        call.after(token)
            .filter_map(|at| call.int(at))
            .any(|time| (1..now * per_second).contains(&time))
    };
    match call.name {
        "setex" | "psetex" if call.is_brief(2) => Rule::Alone,
        // Redis stores the dead keys, and DBSIZE counts them for a while.
        "msetex" if is_past("EXAT", 1) || is_past("PXAT", 1000) => Rule::Alone,
        // It announces `set` before `expire`, as SET does.
        "msetex" => Rule::ExactReply,
        "setrange" if matches!(call.int(2), Some(5_000..=536_870_912)) => Rule::Avoid,
        // Redis replies twice when a malformed digest meets GET.
        "set" if call.has("GET") && has_malformed_digest(call) => Rule::Avoid,
        _ => Rule::Exact,
    }
}

fn has_malformed_digest(call: &Call) -> bool {
    let mut digests = call.after("IFDEQ").chain(call.after("IFDNE"));
    digests.any(|at| call.words.get(at).is_some_and(|digest| digest.len() != 16))
}
