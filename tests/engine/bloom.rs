//! Bloom filters in the log and in DUMP payloads. Redis has no Bloom module here, so the fuzzer skips them.

use crate::support::subject;

fn items(count: usize) -> String {
    (0..count).map(|item| format!(" item{item}")).collect()
}

#[test]
fn a_replay_leaves_out_the_items_that_memory_had_no_room_for() {
    let mut server = subject();
    server.keep_log();
    let connection = server.connect();
    server.ask(connection, "CONFIG SET maxmemory 8mb");
    let insert =
        format!("BF.INSERT steep CAPACITY 30 ERROR 1e-18 EXPANSION 32768 ITEMS{}", items(40));
    let reply = server.ask(connection, &insert);
    assert!(reply.items().len() == 31 && reply.items()[30].is_error(), "{reply}");
    let stored = server.ask(connection, "DUMP steep");

    let Some(Ok(mut copy)) = server.replayed() else {
        return assert!(crate::support::setting("REDLET_SOCKET").is_some(), "the replay failed");
    };
    let connection = copy.connect();
    assert!(copy.ask(connection, "DUMP steep") == stored);
}

#[test]
fn a_restored_filter_has_every_item_and_goes_on_growing() {
    let mut server = subject();
    let connection = server.connect();
    server.ask(connection, &format!("BF.INSERT old ERROR 1e-9 ITEMS{}", items(300)));
    let payload = server.ask(connection, "DUMP old");
    server.call(connection, &[b"RESTORE", b"new", b"0", payload.bytes()]);
    let mut reply = |line: &str| server.ask(connection, line).to_string();
    assert_eq!(reply(&format!("BF.MADD new{}", items(301))), format!("[{}1]", "0, ".repeat(300)));
    assert_eq!(reply("BF.INFO new FILTERS"), "[3]");
}
