use super::Family;

pub const FAMILY: Family = Family {
    group: "connection",
    pools: &[("index", "0 0 0 0 0 0 1 1 15 16 -1")],
    // They name the server, or change what the fuzzer's own connection is.
    left_out: &["auth", "client", "hello", "quit", "reset"],
    ..Family::DEFAULT
};
