use super::Family;

/// The fuzzer wraps commands of every family in MULTI; these writes are for WATCH to notice.
pub const FAMILY: Family = Family {
    group: "transactions",
    pools: &[("key", "s1 s2 s3")],
    templates: &["WATCH key", "SET key value [NX | XX]", "GET key", "DEL key", "PERSIST key"],
    ..Family::DEFAULT
};
