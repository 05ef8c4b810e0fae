//! RDB files, to and from real servers.
//!
//! tests/fixtures holds what each server wrote for `sample`, so that reading them needs no server.

mod damage;
mod sample;
mod slices;

use crate::support::{Connection, Redis, Server, Value, setting};
use redlet::engine::{ClientId, ClientKind, Engine, Options, Request};
use redlet::resp::{Protocol, write_resp};
use sample::{Age, contents, fill};

/// Each fixture, and how much of the sample its writer could hold.
const WRITERS: [(&str, Age); 4] = [
    ("redis-6.2", Age::Old),
    ("redis-7.0", Age::Old),
    ("valkey-9.1", Age::FieldExpiry),
    ("redis-8.8", Age::Current),
];

fn fixture(writer: &str) -> String {
    format!("{}/tests/fixtures/{writer}.rdb", env!("CARGO_MANIFEST_DIR"))
}

/// An engine with an embedded client, which alone can export and import.
pub struct Embedded {
    engine: Engine,
    client: ClientId,
}

impl Embedded {
    fn new() -> Self {
        let mut engine = Engine::new(Options { ceiling: 64 << 20, ..Options::default() });
        Self { client: engine.connect(ClientKind::Embedded), engine }
    }

    fn filled(age: Age) -> Self {
        let mut redlet = Self::new();
        fill(age, &mut |args| redlet.call(args));
        redlet
    }

    fn call(&mut self, args: &[&[u8]]) -> Value {
        let mut text = Vec::new();
        self.engine.execute(
            self.client,
            Request { command: None, args, protocol: Protocol::Resp2, ticket: 0 },
        );
        write_resp(self.engine.reply().tape().iter(), &mut text);
        self.engine.reply().clear();
        Value::read(&mut &text[..]).expect("a whole reply")
    }

    fn import(&mut self, file: &[u8]) -> String {
        self.call(&[b"redlet.import", file]).to_string()
    }

    fn export(&mut self) -> Vec<u8> {
        let mut file = self.call(&[b"redlet.export", b"start"]).bytes().to_vec();
        while let piece @ Value::Bulk(_) = self.call(&[b"redlet.export"]) {
            file.extend(piece.bytes());
        }
        file
    }

    fn contents(&mut self) -> Vec<String> {
        contents(Age::Current, &mut |args| self.call(args))
    }
}

fn assert_same(found: &[String], expected: &[String], what: &str) {
    found.iter().zip(expected).for_each(|(found, expected)| assert_eq!(found, expected, "{what}"));
    assert_eq!(found.len(), expected.len(), "{what}");
}

#[test]
#[ignore = "rewrites the fixture RDB_WRITER with the server at REDIS_SERVER"]
fn write_fixture() {
    let writer = setting("RDB_WRITER").expect("RDB_WRITER names a fixture");
    let age = WRITERS.iter().find(|known| known.0 == writer).expect("a known writer").1;
    let mut server = Redis::of_any_version().start();
    let connection = server.connect();
    fill(age, &mut |args| server.call(connection, args));
    std::fs::write(fixture(&writer), saved(&mut *server, connection)).unwrap();
}

fn saved(server: &mut dyn Server, connection: Connection) -> Vec<u8> {
    server.call(connection, &[b"SAVE"]);
    let folder = server.call(connection, &[b"CONFIG", b"GET", b"dir"]);
    std::fs::read(format!("{}/dump.rdb", folder.items()[1].bytes().escape_ascii())).unwrap()
}

#[test]
fn loads_what_each_server_wrote() {
    for (writer, age) in WRITERS {
        let mut redlet = Embedded::new();
        assert_eq!(redlet.import(&std::fs::read(fixture(writer)).unwrap()), "+OK", "{writer}");
        let mut original = Embedded::filled(age);
        assert_same(
            &contents(age, &mut |args| redlet.call(args)),
            &contents(age, &mut |args| original.call(args)),
            writer,
        );
    }
}

#[test]
fn loads_a_file_in_pieces_of_any_size() {
    let file = std::fs::read(fixture("redis-8.8")).unwrap();
    let expected = Embedded::filled(Age::Current).contents();
    for size in [1, 7, 4096] {
        let mut redlet = Embedded::new();
        let mut loader = redlet.engine.loader();
        file.chunks(size).for_each(|piece| loader.feed(piece).unwrap());
        redlet.engine.finish_loading(loader).unwrap();
        assert_same(&redlet.contents(), &expected, "in pieces");
    }
}

#[test]
fn redis_loads_what_redlet_wrote() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let mut redlet = Embedded::filled(Age::Current);
    let mut server = redis.start_from(Some(&redlet.export()));
    let connection = server.connect();
    while server.call(connection, &[b"DBSIZE"]).is_error() {}
    assert_same(
        &contents(Age::Current, &mut |args| server.call(connection, args)),
        &redlet.contents(),
        "in Redis",
    );
}

#[test]
fn values_move_both_ways_with_dump_and_restore() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let (mut server, mut redlet) = (redis.start(), Embedded::filled(Age::Current));
    let (connection, expected) = (server.connect(), redlet.contents());
    redlet.call(&[b"SELECT", b"0"]);
    for key in redlet.call(&[b"KEYS", b"*"]).items().iter().map(Value::bytes) {
        let deadline = redlet.call(&[b"PEXPIRETIME", key]).to_string().replace("-1", "0");
        let ours = redlet.call(&[b"DUMP", key]);
        assert_eq!(
            server.call(connection, &[b"RESTORE", key, b"0", ours.bytes()]).to_string(),
            "+OK"
        );
        let theirs = server.call(connection, &[b"DUMP", key]);
        let restored = redlet.call(&[
            b"RESTORE",
            key,
            deadline.as_bytes(),
            theirs.bytes(),
            b"REPLACE",
            b"ABSTTL",
        ]);
        assert_eq!(restored.to_string(), "+OK");
    }
    assert_same(&redlet.contents(), &expected, "after a round trip");
}

#[test]
fn keeps_bloom_filters() {
    let (mut redlet, mut copy) = (Embedded::new(), Embedded::new());
    redlet.call(&[b"BF.MADD", b"seen", b"a", b"b"]);
    assert_eq!(copy.import(&redlet.export()), "+OK");
    let payload = copy.call(&[b"DUMP", b"seen"]);
    copy.call(&[b"RESTORE", b"again", b"0", payload.bytes()]);
    assert_eq!(copy.call(&[b"BF.MEXISTS", b"again", b"a", b"b", b"c"]).to_string(), "[1, 1, 0]");
}

#[test]
fn a_stored_snapshot_has_the_settings_and_an_export_does_not() {
    let (mut redlet, mut reopened, mut file) = (Embedded::new(), Embedded::new(), Vec::new());
    redlet.call(&[
        b"CONFIG",
        b"SET",
        b"maxmemory-policy",
        b"allkeys-lfu",
        b"requirepass",
        b"sesame",
    ]);
    assert!(!redlet.export().windows(6).any(|bytes| bytes == b"sesame"));
    redlet.engine.context().begin_snapshot(&mut file);
    while !redlet.engine.context().snapshot_slice(100, &mut file) {}
    let policy = |redlet: &mut Embedded| {
        redlet.call(&[b"CONFIG", b"GET", b"maxmemory-policy"]).items()[1].to_string()
    };
    assert_eq!(
        (reopened.import(&file), policy(&mut reopened)),
        ("+OK".into(), "\"noeviction\"".into())
    );
    let mut loader = reopened.engine.loader();
    loader.feed(&file).unwrap();
    reopened.engine.finish_loading(loader).unwrap();
    assert_eq!(policy(&mut reopened), "\"allkeys-lfu\"");
}
