use super::{Family, Rule};

pub const FAMILY: Family = Family {
    group: "hyperloglog",
    pools: &[
        ("key", "p1 p2 p3 p4"),
        ("element", r#"a b "" "\xff\x00" {0..99999} element:{0..99999999}"#),
    ],
    setup: &[
        "PFADD key element",
        "PFADD key element*20",
        "PFADD key element*20",
        "PFADD key element*200",
        "PFADD key {0..9999999}*2500",
    ],
    // GET compares the very bytes; APPEND spoils them.
    templates: &["GET key", "DEL key", "PFADD key {0..9999999}*20", "APPEND 'p4' element"],
    // One that is long enough to meet damage half way announces what it has added.
    rule: |call| {
        if call.name == "pfadd" && call.words.len() > 50 { Rule::ExactReply } else { Rule::Exact }
    },
    ..Family::DEFAULT
};
