use super::{Call, Family, Rule};
use crate::support::Value;
use crate::support::words::number;

/// IDs from the year 5138 on: after one, `*` does not depend on the clock, and no record lapses.
const IDS: &str = "{1..12} {1..12}-{0..2} 0 99999999999999-{0..4} 99999999999999-{0..9}
    99999999999999-{0..9} 99999999999999-{0..15} 99999999999999-{0..30}";
const BOUNDS: &str = "- - + + {0..30} {1..12}-{0..2} ({0..12} (99999999999999-{0..9}
    99999999999999-{0..15} 99999999999999";
/// The long ones end nodes, so that trimming with `~` has something to remove.
const VALUES: &str = r#"a a b {0..9} {0..9} {-9000..9000} {0..99999999999} "\xff\x00" "x"*70
    "y"*700 "z"*1900"#;

pub const FAMILY: Family = Family {
    group: "stream",
    pools: &[
        ("key", "x1 x1 x2 x3"),
        ("id", IDS),
        ("xadd.id", "{1..30} {1..30}-* {1..30}-* 99999999999999-* 99999999999999-*"),
        ("xread.id", "0 {0..30} 99999999999999-{0..15} $ +"),
        ("xreadgroup.id", "> > > > 0 {0..12}"),
        ("last-id", IDS),
        ("max-deleted-id", IDS),
        ("start", BOUNDS),
        ("end", BOUNDS),
        ("threshold", "{0..12} {5..20} {5..40} {0..300} 99999999999999-{0..12}"),
        ("group", "g1 g1 g1 g2"),
        ("consumer", r#"ada ada bob eve """#),
        ("field", r#"a a a b "" 7"#),
        ("value", VALUES),
        ("pid", "p q"),
        ("iid", "i j k {0..9}"),
        ("count", "0 1 2 3 {0..10} {0..150} -1"),
        ("entries-read", "-1 {0..30}"),
        ("entries-added", "{0..40} {0..400}"),
        ("seconds", "100 {60..86400} 86401 0"),
        ("size", "1 2 3 100 0"),
        // No idle time is near another, so that no reply depends on when a command ran.
        ("min-idle-time", "0 0 0 150000000 99999999999999"),
        ("ms", "0 100000000 200000000"),
        ("unix-time-milliseconds", "0 5 1000 99999999999999 -1"),
    ],
    setup: &[
        "XADD key '{1..12}-*' <field value>",
        "XADD key '99999999999999-*' field value",
        "XGROUP CREATE key group 0 MKSTREAM",
        "XGROUP CREATE key 'g1' 0 MKSTREAM",
    ],
    templates: &[
        "XADD key id field value",
        "XADD key <IDMP pid iid | IDMPAUTO pid> * field value",
        "XADD key '99999999999999-*' field value",
        "XADD key '99999999999999-*' field value",
        "XTRIM key <MAXLEN {0..12} | MINID id> [KEEPREF | DELREF | ACKED]",
        "XTRIM key <MAXLEN ~ {0..12} | MINID ~ id> [LIMIT count] [KEEPREF | DELREF | ACKED]",
        "XADD key '99999999999999-*' <field value>*8",
        "XREADGROUP GROUP group consumer [COUNT count] [CLAIM min-idle-time] STREAMS key '>'",
        "XREADGROUP GROUP group consumer [COUNT count] STREAMS key <'>' | {0..12}>",
        "XREAD [COUNT count] STREAMS key <id | '+'>",
        "XREAD BLOCK 0 STREAMS key <$ | '+' | id>",
        "XREADGROUP GROUP group consumer BLOCK 0 [CLAIM min-idle-time] STREAMS key '>'",
        "XPENDING key group - + 1000 [consumer]",
        "XGROUP CREATE key group <0 | $> MKSTREAM",
    ],
    inspect: &[("stream", "XINFO STREAM key FULL COUNT 0")],
    // Their sentences are Redlet's own.
    left_out: &["xgroup|help", "xinfo|help"],
    rule,
};

/// Every time that the clock gives is between these.
const CLOCK: std::ops::Range<i64> = 1_500_000_000_000..4_000_000_000_000;
/// Times and idle times are compared to the nearest multiple of this.
const GRAIN_MS: i64 = 10_000_000;
const MOST_CLAIMS: i64 = i64::MAX / 16;

fn rule(call: &Call) -> Rule {
    let follows = |token| call.after(token).any(|at| call.is_brief(at));
    let is_future = |id: &Vec<u8>| id.starts_with(b"99999999999999");
    let splits_nodes = call.has("DELREF")
        || call.has("ACKED")
        || call.after("MINID").any(|at| call.words.get(at).is_some_and(|word| word != b"~"));
    match call.name {
        "xclaim" | "xautoclaim" if call.is_brief(4) => Rule::Alone,
        // Redis allocates for the whole count at the start, and may fail to.
        "xautoclaim"
            if call
                .after("COUNT")
                .any(|at| matches!(call.int(at), Some(1_000_000..MOST_CLAIMS))) =>
        {
            Rule::Avoid
        }
        _ if ["CLAIM", "IDLE", "BLOCK"].into_iter().any(follows) => Rule::Alone,
        // Redis looks for idle entries on a timer, and Redlet when they change.
        "xreadgroup" if call.has("BLOCK") && call.has("CLAIM") => Rule::Alone,
        "xcfgset" if call.after("IDMP-DURATION").any(|at| matches!(call.int(at), Some(1..60))) => {
            Rule::Alone
        }
        // Redis lets the count wrap round at the next XADD.
        "xsetid" if call.after("ENTRIESADDED").any(|at| call.int(at) > Some(i64::MAX - 10_000)) => {
            Rule::Avoid
        }
        // Redis keeps a record that is already too old for up to a second.
        "xidmprecord" if call.words.len() == 5 && !is_future(&call.words[4]) => Rule::Alone,
        // Once the last ID goes back, `*` gives an earlier ID again unless the clock has ticked.
        "xsetid" if call.words.get(2).is_some_and(|id| !is_future(id)) => Rule::Alone,
        // Only Redis keeps a node in which MINID leaves nothing but deleted entries.
        _ if call.has("MINID") && splits_nodes => Rule::Alone,
        _ => Rule::Normalised(hide_clock),
    }
}

/// Hides what depends on the clock, and the count of a radix tree's nodes.
fn hide_clock(reply: &mut Value) {
    let ms = reply.bytes().split(|&byte| byte == b'-').next().and_then(number::<i64>);
    if ms.is_some_and(|ms| CLOCK.contains(&ms)) {
        *reply = Value::Note("an ID from the clock");
    }
    let items = reply.items_mut();
    // A pending or claimed entry ends with a time and a count of deliveries.
    if let [Value::Bulk(_), .., time, Value::Integer(_)] = items {
        round(time);
    }
    for at in 1..items.len() {
        match items[at - 1].bytes() {
            b"idle" | b"inactive" | b"seen-time" | b"active-time" => round(&mut items[at]),
            b"radix-tree-nodes" => items[at] = Value::Note("any"),
            _ => {}
        }
    }
    items.iter_mut().for_each(hide_clock);
}

fn round(time: &mut Value) {
    if let Value::Integer(ms @ 0..) = time {
        *ms = (*ms + GRAIN_MS / 2) / GRAIN_MS;
    }
}
