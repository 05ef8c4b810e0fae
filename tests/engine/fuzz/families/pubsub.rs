use super::{Call, Family, Rule};

const CHANNELS: &str = r#"news news sport "" "\xff""#;

pub const FAMILY: Family = Family {
    group: "pubsub",
    // No channel matches two patterns, whose messages would come in the order of a table.
    pools: &[("channel", CHANNELS), ("shardchannel", CHANNELS), ("pattern", "n[a-e]* sp?rt other")],
    left_out: &["pubsub|help"],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let is_subscription = call.name.ends_with("subscribe");
    match call.name {
        // With no names, the replies come in the order of a table.
        _ if is_subscription && call.words.len() == 1 => Rule::Avoid,
        _ if is_subscription => Rule::Apart,
        "pubsub|channels" | "pubsub|shardchannels" if !call.has("sp?rt") => Rule::Unordered,
        _ => Rule::Exact,
    }
}
