//! Data that reaches every type and every encoding of RDB, and a way to read it all back as text.

use crate::support::{Value, words};

pub type Call<'a> = &'a mut dyn FnMut(&[&[u8]]) -> Value;

/// Which commands a server has.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Age {
    Old,
    FieldExpiry,
    Current,
}

/// Integers of every width, and strings of every kind of length, compressible or not.
const ELEMENTS: &str = r#"0 12 13 127 128 -1 -4096 4096 -32768 40000 -8388608 9000000 -2147483648 3000000000
    -9223372036854775808 "" 007 "\x00\xff" "x"*63 "y"*64"#;

const OLD: &[&str] = &[
    r#"MSET empty "" byte 7 short -300 word 70000 long 5000000000 "\xfe" "\x00" packed "abc"*9000 wide "z"*70000"#,
    "SET timed value PXAT 4102444800123",
    "RPUSH list ELEMENTS",
    r#"RPUSH list:long a "b"*5000 "c"*20000 ELEMENTS"#,
    "RPUSH list:many item#",
    "SADD set:16 1 -2 300",
    "SADD set:32 1 -70000",
    "SADD set:64 1 5000000000",
    "SADD set:small a b 12",
    "SADD set:many member#",
    "HSET hash ELEMENTS",
    r#"HSET hash:wide field "v"*300"#,
    "HSET hash:many field# #",
    "ZADD zset 1 a -2.5 b 1e300 c inf d -inf e 0.1 12 0 f",
    "ZADD zset:many #.25 member#",
    "ZADD zset:many inf top -inf bottom",
    "PEXPIREAT zset 4102444800999",
    "PFADD sparse a b c",
    "PFADD dense a# b# c# d#",
    "SETBIT bits 70 1",
    "GEOADD places 121.47 31.23 shanghai",
    "XADD stream 1-# number # same fields",
    "XADD stream 9000000000000-5 ELEMENTS",
    "XDEL stream 1-2 1-250",
    "XGROUP CREATE stream workers 0",
    "XGROUP CREATE stream idle $",
    "XREADGROUP GROUP workers ada COUNT 3 STREAMS stream >",
    "XREADGROUP GROUP workers bob COUNT 2 STREAMS stream >",
    "XACK stream workers 1-3",
    "XGROUP CREATE stream:empty group $ MKSTREAM",
    "SELECT 15",
    "SET elsewhere value",
    "SELECT 0",
];

const FIELD_EXPIRY: &[&str] = &[
    "HSET hash:timed a 1 b 2 c 3",
    "HPEXPIREAT hash:timed 4102444800005 FIELDS 1 a",
    "HPEXPIREAT hash:timed 4102444800001 FIELDS 1 c",
    "HPEXPIREAT hash:many 4102444800007 FIELDS 2 field1 field500",
    "HPEXPIREAT hash:many 5102444800000 FIELDS 1 field2",
];

/// A line with `#` runs 600 times, with that number in its place.
pub fn fill(age: Age, call: Call) {
    for line in OLD.iter().chain(if age >= Age::FieldExpiry { FIELD_EXPIRY } else { &[] }) {
        for number in 1..=if line.contains('#') { 600 } else { 1 } {
            let reply =
                run(&line.replace("ELEMENTS", ELEMENTS).replace('#', &number.to_string()), call);
            assert!(!reply.is_error(), "{line}: {reply}");
        }
    }
}

fn run(line: &str, call: Call) -> Value {
    call(&words::split(line).unwrap().iter().map(|word| &word.bytes[..]).collect::<Vec<_>>())
}

/// A line for each fact about each key. Old files lack some facts of streams.
pub fn contents(age: Age, call: Call) -> Vec<String> {
    let mut lines = Vec::new();
    for db in 0..16 {
        run(&format!("SELECT {db}"), call);
        let mut keys = run("KEYS *", call);
        keys.sort(0, 1);
        for key in keys.items().iter().map(|key| words::quote(key.bytes())) {
            let mut read = |command: &str| run(&command.replace("KEY", &key), call);
            let facts = [vec![read("PEXPIRETIME KEY")], facts(age, &mut read)].concat();
            lines.extend(facts.iter().map(|fact| format!("{db} {key}: {fact}")));
        }
    }
    run("SELECT 0", call);
    lines
}

fn facts(age: Age, read: &mut dyn FnMut(&str) -> Value) -> Vec<Value> {
    let mut sorted = |command, width| {
        let mut reply = read(command);
        reply.sort(0, width);
        reply
    };
    match sorted("TYPE KEY", 1).bytes() {
        b"set" => vec![sorted("SMEMBERS KEY", 1)],
        b"hash" => vec![
            sorted("HGETALL KEY", 2),
            read("HPEXPIRETIME KEY FIELDS 7 a b c field1 field2 field3 field500"),
        ],
        b"list" => vec![read("LRANGE KEY 0 -1")],
        b"zset" => vec![read("ZRANGE KEY 0 -1 WITHSCORES")],
        b"stream" => {
            let fields = if age == Age::Current { 12 } else { 8 };
            let groups = read("XINFO GROUPS KEY")
                .items()
                .iter()
                .flat_map(|group| group.items()[..fields].to_vec())
                .collect();
            [vec![read("XRANGE KEY - +"), read("XPENDING KEY workers")], groups].concat()
        }
        // A HyperLogLog's header holds a cached count, whose form has changed over time.
        b"string" if read("GETRANGE KEY 0 3").bytes() == b"HYLL" => {
            vec![read("GETRANGE KEY 16 -1")]
        }
        _ => vec![read("GET KEY")],
    }
}
