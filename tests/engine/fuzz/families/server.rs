use super::Family;

const DATABASES: &str = "0 0 1 1 15 16 -1";

pub const FAMILY: Family = Family {
    group: "server",
    pools: &[
        ("index1", DATABASES),
        ("index2", DATABASES),
        ("command", "get mset blpop sort other"),
    ],
    setup: &["MSET <key value>..."],
    templates: &["SELECT {0..1}", "WATCH key", "SET key value [EX seconds]"],
    // Their replies describe the server, which is another one.
    left_out: &[
        "bgrewriteaof",
        "bgsave",
        "command|count",
        "command|help",
        "command|info",
        "command|list",
        "config",
        "info",
        "lastsave",
        "memory",
        "monitor",
        "role",
        "save",
        "slowlog",
        "time",
    ],
    ..Family::DEFAULT
};
