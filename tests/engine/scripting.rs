//! What scripts and functions leave in the log. The transcripts have their replies.

use crate::support::{Server, setting, subject};

fn library(name: &str, result: &str) -> Vec<u8> {
    format!("#!lua name={name}\nredis.register_function('{name}', function() return {result} end)")
        .into()
}

/// A fresh engine that has replayed the log, unless the subject is a server whose log is out of reach.
fn replayed(server: &mut dyn Server) -> Option<Box<dyn Server>> {
    let copy = server.replayed().map(|copy| copy.unwrap_or_else(|error| panic!("{error}")));
    assert!(copy.is_some() || setting("REDLET_SOCKET").is_some());
    copy
}

#[test]
fn the_log_holds_a_scripts_effects_even_if_it_fails() {
    let mut server = subject();
    server.keep_log();
    let connection = server.connect();
    server.ask(connection, "CONFIG SET script-max-steps 100000");
    let script = "redis.call('select', 3) redis.call('sadd', 's', 1, 2, 3, 4, 5, 6, 7, 8) \
        while true do redis.call('rpush', 'drawn', math.random(1e9), redis.call('spop', 's') or 0) end";
    let reply = server.call(connection, &[b"EVAL", script.as_bytes(), b"0"]);
    assert!(reply.to_string().contains("script-max-steps"), "{reply}");
    server.ask(connection, "SELECT 3");
    let drawn = server.ask(connection, "LRANGE drawn 0 -1");
    assert!(drawn.items().len() > 16);

    let Some(mut copy) = replayed(&mut *server) else { return };
    let connection = copy.connect();
    copy.ask(connection, "SELECT 3");
    assert!(copy.ask(connection, "LRANGE drawn 0 -1") == drawn);
}

#[test]
fn the_log_holds_each_change_to_the_functions_and_no_refused_one() {
    let mut server = subject();
    server.keep_log();
    let connection = server.connect();
    server.call(connection, &[b"FUNCTION", b"LOAD", &library("restored", "1")]);
    let payload = server.ask(connection, "FUNCTION DUMP");
    server.ask(connection, "FUNCTION FLUSH");
    for (name, result) in
        [("deleted", "2"), ("replaced", "3"), ("replaced", "4"), ("replaced", "+")]
    {
        server.call(connection, &[b"FUNCTION", b"LOAD", b"REPLACE", &library(name, result)]);
    }
    server.ask(connection, "FUNCTION DELETE deleted");
    server.call(connection, &[b"FUNCTION", b"RESTORE", payload.bytes()]);

    let Some(mut copy) = replayed(&mut *server) else { return };
    let connection = copy.connect();
    let results = ["restored", "deleted", "replaced"]
        .map(|name| copy.ask(connection, &format!("FCALL {name} 0")).to_string());
    assert_eq!(results, ["1", "-ERR Function not found", "4"]);
}

#[test]
fn monitor_shows_a_script_and_then_its_commands() {
    let mut server = subject();
    let (watcher, connection) = (server.connect(), server.connect());
    server.ask(watcher, "MONITOR");
    server.ask(connection, "EVAL redis.call('ping') 0");
    let lines = [server.read(watcher), server.read(watcher)].map(|line| line.to_string());
    assert!(lines[0].contains("EVAL") && lines[1].contains("[0 lua]"), "{lines:?}");
}
