use super::generic::drop_page;
use super::geo::round_scores;
use super::{Call, Family, Rule};
use crate::support::{Value, words::number};

const MEMBERS: &str = r#"a b c ab {0..9} m{0..20} m{0..300} m{0..300} "" "\xff\x00" {-200..200}"#;
const SCORES: &str = "0 1 {-5..5} {-5..5} {-300..300} {-9..9}.{0..99} 1e{-8..20} -0 inf -inf";
const BOUNDS: &str = "-inf +inf (-inf (inf {-5..5} ({-5..5} {-300..300} ({-9..9}.{0..99} 0 (0 -0";
const NAME_BOUNDS: &str = r#"- + - + [ ( [a (a [b (c [m{0..300} (m{0..300} [{0..9} "(\xff""#;
const RANKS: &str = "0 0 -1 -1 {-5..5} {-20..20} {-400..400}";

pub const FAMILY: Family = Family {
    group: "sorted-set",
    pools: &[
        ("key", "z1 z2 z3 z4"),
        ("member", MEMBERS),
        ("score", SCORES),
        ("increment", SCORES),
        ("weight", "1 2 -1 0 0.1 {-9..9}.{0..99} inf -inf"),
        ("min", BOUNDS),
        ("max", BOUNDS),
        ("start", RANKS),
        ("stop", RANKS),
        ("offset", "0 1 {0..5} {0..200} -1"),
        ("name", NAME_BOUNDS),
        ("long", r#""x"*64 "x"*65"#),
        // Only these templates name these keys, so all their scores stay equal.
        ("lexical", "lex1 lex2"),
    ],
    setup: &[
        "ZADD key <score member>*8",
        "ZADD key <score member>*30",
        "ZADD key <score 'm{0..300}'>*200",
        "ZADD key <{-300..300} 'm{0..3000}'>*1500",
        "ZADD key <score member>*6 score long",
        "SADD key member*12",
        "ZADD lexical <0 member>*12",
        "ZADD 'lex2' <0 'm{0..900}'>*500",
    ],
    templates: &[
        "ZADD key <score member>*6",
        "ZADD lexical <0 member>*12",
        "ZRANGE key min max BYSCORE [REV] [LIMIT offset count:int] [WITHSCORES]",
        "ZRANGE key start stop [REV] [WITHSCORES]",
        "ZRANGE lexical name name BYLEX [REV] [LIMIT offset count:int]",
        "ZRANGESTORE key key min max BYSCORE [REV] [LIMIT offset count:int]",
        "ZRANGESTORE key key start stop [REV]",
        "ZRANGESTORE key lexical name name BYLEX [REV] [LIMIT offset count:int]",
        "ZRANGEBYLEX lexical name name [LIMIT offset count:int]",
        "ZREVRANGEBYLEX lexical name name [LIMIT offset count:int]",
        "ZLEXCOUNT lexical name name",
        "ZREMRANGEBYLEX lexical name name",
        "ZUNION 3 key key key WEIGHTS weight weight weight [AGGREGATE <MIN | MAX>] WITHSCORES",
        "ZINTER 2 key key WEIGHTS weight weight [AGGREGATE <MIN | MAX | COUNT>] WITHSCORES",
        "ZSCAN key 0 COUNT 100000 [MATCH pattern]",
    ],
    inspect: &[("zset", "ZRANGE key 0 -1 WITHSCORES")],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let is_lexical = |at: usize| call.words.get(at).is_some_and(|key| key.starts_with(b"lex"));
    let source = if call.name == "zrangestore" { 2 } else { 1 };
    match call.name {
        // Redis leaves a range of names unspecified unless the scores are equal.
        name if (name.contains("lex") || call.has("BYLEX")) && !is_lexical(source) => Rule::Avoid,
        "zrangestore" if is_lexical(1) => Rule::Avoid,
        "zadd"
            if is_lexical(1) && call.words.iter().skip(2).step_by(2).any(|score| score != b"0") =>
        {
            Rule::Avoid
        }
        "zrandmember" if call.int(2).is_some_and(|count| count < -1000) => Rule::Avoid,
        "zrandmember" => Rule::Shape,
        "zscan" if call.is_whole_scan(2) => Rule::Normalised(read_scores),
        "zscan" => Rule::Normalised(drop_page),
        "zrange" if call.words.get(1).is_some_and(|key| key == b"distances") => {
            Rule::Normalised(round_scores)
        }
        _ => Rule::Exact,
    }
}

/// How ZSCAN spells a score depends on the encoding, which Redis's SORT changes and Redlet's does not.
/// So the scores are compared as exact numbers; the transcripts hold both spellings.
fn read_scores(reply: &mut Value) {
    if let [_, page] = reply.items_mut() {
        for score in page.items_mut().iter_mut().skip(1).step_by(2) {
            *score = Value::Double(format!("{:?}", number::<f64>(score.bytes()).unwrap()).into());
        }
    }
    reply.sort(0, 2);
}
