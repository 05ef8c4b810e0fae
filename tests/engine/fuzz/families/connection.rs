use super::{Call, Family, Rule};

pub const FAMILY: Family = Family {
    group: "connection",
    pools: &[("index", "0 0 0 0 0 0 1 1 15 16 -1")],
    // They name the server or a client's id, or stop replies.
    left_out: &[
        "auth",
        "client|caching",
        "client|help",
        "client|id",
        "client|info",
        "client|kill",
        "client|list",
        "client|pause",
        "client|reply",
        "client|tracking",
        "client|unblock",
        "hello",
    ],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    match call.name {
        "quit" | "reset" => Rule::Apart,
        _ => Rule::Exact,
    }
}
