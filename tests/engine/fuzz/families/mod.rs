//! One file for each family of commands. tests/README.md says what goes in it.

mod bitmap;
mod connection;
mod generic;
mod geo;
mod hash;
mod hyperloglog;
mod list;
mod pubsub;
mod server;
mod set;
mod sort;
mod stream;
mod string;
mod transactions;
mod zset;

use super::family::{Call, Family, Rule};

pub const FAMILIES: &[Family] = &[
    bitmap::FAMILY,
    connection::FAMILY,
    generic::FAMILY,
    geo::FAMILY,
    hash::FAMILY,
    hyperloglog::FAMILY,
    list::FAMILY,
    set::FAMILY,
    stream::FAMILY,
    pubsub::FAMILY,
    server::FAMILY,
    string::FAMILY,
    transactions::FAMILY,
    zset::FAMILY,
];

/// Lifetimes are long and seldom equal, so that no reply depends on when a command ran.
const LIFETIME: &str = "{1..999999}00000 {1..999999}00000 {1..999999}00000 {1..50} {-1..0}";

/// A family's own pool of the same name takes the place of one here.
pub const COMMON_POOLS: &[(&str, &str)] = &[
    ("string", r#"a b c ab {0..9} {-200..200} 1.5 "" "a b" "\xff\x00\r\n" "é" "x"*70"#),
    ("int", "0 1 -1 2 {-5..5} {0..10} {-300..300}"),
    ("float", "0 1 -1 {-5..5} {-9..9}.5 0.1 {-99..99}.{0..999} 1e{-5..20} inf -inf"),
    (
        "extreme",
        r#"0 -0 -1 +1 01 " 1" "1 " 1.0 1e3 .5 5. 0x10 "" - x nan inf +inf -inf infinity
        2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 4294967297 -4294967296
        9007199254740993 4611686018427387904 9223372036854775806 9223372036854775807
        9223372036854775808 -9223372036854775807 -9223372036854775808 -9223372036854775809
        18446744073709551615 18446744073709551616 1e308 -1e308 1e309 5e-324 1e-400"#,
    ),
    ("pattern", r#"* * a* ? *1* [a-c]* [^a]* *[0-9] \a ?*? [ "" a"#),
    ("cursor", "0"),
    ("timeout", "0 1 0.5 -1"),
    ("seconds", LIFETIME),
    ("milliseconds", LIFETIME),
    ("unix-time-seconds", "{4000000000..5000000000} 4000000000 400000000{0..2} {-1..1}"),
    ("unix-time-milliseconds", "{4000000000000..5000000000000} 4000000000{0..1}00 {-1..1}"),
];
