//! Streams in the log and in DUMP payloads, with the times and orders that the fuzzer cannot compare.

use crate::support::{Connection, Redis, Server, Value, setting, subject};
use redlet::engine::{ClientKind, Engine, Message, Options, Request};
use redlet::rdb::{seal, unseal};
use redlet::resp::Protocol;
use redlet::types::Rng;
use std::time::Duration;

/// In the future, so that `*` counts on from it.
const MS: &str = "99999999999999";
/// In these `#` is the ID of a late entry, and `?` a digit.
const WORK: &[&str] = &[
    "XADD s * a ?",
    "XADD s * a -?0000 b text",
    "XADD s IDMP p? i? * a ?",
    "XADD s IDMPAUTO p? * a ?",
    "XADD s MAXLEN ~ 3? * a ?",
    "XADD s * a ?",
    "XDEL s #",
    "XTRIM s MINID # ACKED",
    "XTRIM s MAXLEN ~ 2? ACKED",
    "XREADGROUP GROUP one c? COUNT 2 STREAMS s >",
    "XREADGROUP GROUP two c? COUNT 3 CLAIM ? STREAMS s >",
    "XREADGROUP GROUP one c? COUNT 2 CLAIM ? NOACK STREAMS s >",
    "XREADGROUP GROUP two c? STREAMS s 0",
    "XACK s one # #",
    "XNACK s one SILENT IDS 3 # # # FORCE",
    "XCLAIM s two c? ? # # IDLE ? FORCE",
    "XAUTOCLAIM s two c? ? 0 COUNT 1",
    "XDELEX s DELREF IDS 1 #",
];
const SMALL_NODES: &str = "CONFIG SET stream-node-max-entries 5";

struct Session {
    server: Box<dyn Server>,
    connection: Connection,
}

impl Session {
    fn new(mut server: Box<dyn Server>) -> Self {
        Self { connection: server.connect(), server }
    }

    fn run(&mut self, line: &str) -> Value {
        self.server.ask(self.connection, line)
    }

    fn begin(&mut self) {
        self.run(SMALL_NODES);
        self.run(&format!("XADD s {MS} a b"));
        self.run("XGROUP CREATE s one 0");
        self.run("XGROUP CREATE s two 0");
    }

    fn work(&mut self, seed: u64, steps: usize) {
        let (mut rng, mut added) = (Rng::new(seed), 0usize);
        for _ in 0..steps {
            let mut line = String::new();
            for letter in WORK[rng.below(WORK.len())].chars() {
                match letter {
                    '#' => line += &format!("{MS}-{}", added.saturating_sub(rng.below(20))),
                    '?' => line += &rng.below(10).to_string(),
                    _ => line.push(letter),
                }
            }
            let reply = self.run(&line);
            assert!(!reply.is_error(), "{line}: {reply}");
            added += usize::from(line.starts_with("XADD"));
        }
    }

    fn restore(&mut self, payload: &[u8]) -> Value {
        self.server.call(self.connection, &[b"RESTORE", b"s", b"0", payload, b"REPLACE"])
    }

    /// All that XINFO shows, bar the count of a radix tree's nodes.
    fn state(&mut self) -> Value {
        let mut state = self.run("XINFO STREAM s FULL COUNT 0");
        state.items_mut()[5] = Value::Note("any");
        state
    }

    /// What shows only in use: where nodes end, whom producers know, and the order of release.
    fn hidden_state(&mut self) -> Vec<Value> {
        let mut seen: Vec<_> = (0..100)
            .map(|at| self.run(&format!("XADD s IDMP p{} i{} * a b", at / 10, at % 10)))
            .collect();
        let claimed = self.run("XREADGROUP GROUP one c CLAIM 0 STREAMS s >");
        seen.extend(
            claimed.items()[0].items()[1].items().iter().map(|entry| entry.items()[0].clone()),
        );
        seen.extend((0..40).map(|_| self.run("XTRIM s MAXLEN ~ 0 LIMIT 5")));
        seen
    }
}

#[test]
fn the_log_replays_every_time_and_order() {
    let mut original = Session::new(subject());
    original.server.keep_log();
    original.begin();
    for seed in 0..60 {
        original.work(seed, 40);
        original.server.skip(Duration::from_millis(seed % 4));
    }
    let Some(Ok(copy)) = original.server.replayed() else {
        return assert!(setting("REDLET_SOCKET").is_some(), "the replay failed");
    };
    assert!(Session::new(copy).run("DUMP s") == original.run("DUMP s"));
}

#[test]
fn a_restored_stream_is_the_same_stream() {
    let mut session = Session::new(subject());
    session.begin();
    for seed in 0..20 {
        session.work(seed, 100);
        let (payload, state) = (session.run("DUMP s"), session.state());
        assert!(!session.restore(payload.bytes()).is_error());
        assert!(session.run("DUMP s") == payload && session.state() == state, "seed {seed}");
    }
}

#[test]
fn payloads_move_both_ways_between_redis_and_redlet() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let (mut redis, mut redlet) = (Session::new(redis.start()), Session::new(subject()));
    redis.run("CONFIG SET sanitize-dump-payload yes");
    for seed in 0..12 {
        let (from, to) =
            if seed % 2 == 0 { (&mut redlet, &mut redis) } else { (&mut redis, &mut redlet) };
        from.run("DEL s");
        from.begin();
        from.work(seed, 400);
        to.run(SMALL_NODES);
        let reply = to.restore(from.run("DUMP s").bytes());
        assert!(!reply.is_error(), "seed {seed}: {reply}");
        assert_eq!(to.state().to_string(), from.state().to_string(), "seed {seed}");
        // Redis's payloads do not keep the order of deliveries within a millisecond.
        for consumer in (0..10).filter(|_| seed % 2 == 1) {
            let line = format!("XGROUP DELCONSUMER s one c{consumer}");
            assert_eq!(to.run(&line), from.run(&line));
        }
        assert_eq!(to.hidden_state(), from.hidden_state(), "seed {seed}");
    }
}

#[test]
fn a_damaged_payload_is_refused_or_gives_a_sound_stream() {
    let mut session = Session::new(subject());
    session.begin();
    session.work(1, 40);
    let payload = session.run("DUMP s");
    let (body, _) = unseal(payload.bytes()).unwrap();
    let (mut rng, mut accepted) = (Rng::new(1), 0);
    for at in 0..body.len() {
        assert!(session.restore(&seal(body[..at].to_vec())).is_error(), "cut at {at}");
        for byte in [0, 0xff, body[at] ^ 1, rng.next_u64() as u8] {
            let mut damaged = body.to_vec();
            damaged[at] = byte;
            if at > 0 && damaged != body && !session.restore(&seal(damaged)).is_error() {
                check_soundness(&mut session);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "only {accepted} damaged payloads could be checked");
}

fn check_soundness(session: &mut Session) {
    let ids = |entries: Value| {
        entries.items().iter().map(|entry| entry.items()[0].clone()).collect::<Vec<_>>()
    };
    session.run("XADD s * a b");
    let (forward, mut backward) =
        (ids(session.run("XRANGE s - +")), ids(session.run("XREVRANGE s + -")));
    backward.reverse();
    assert_eq!(session.run("XLEN s"), Value::Integer(forward.len() as i64));
    assert_eq!(forward, backward);
    session.run("XREADGROUP GROUP one c CLAIM 0 STREAMS s >");
    session.run("XAUTOCLAIM s two c 0 0");
    session.run("XINFO CONSUMERS s one");
    let (payload, state) = (session.run("DUMP s"), session.state());
    assert!(!session.restore(payload.bytes()).is_error());
    assert_eq!(session.state(), state);
    assert_eq!(session.run("XTRIM s MAXLEN 0 DELREF"), Value::Integer(forward.len() as i64));
}

#[test]
fn a_live_query_sees_the_work_of_groups() {
    let mut engine = Engine::new(Options::default());
    let client = engine.connect(ClientKind::Embedded);
    let mut pushes = |line: &str| {
        let args: Vec<_> = line.split(' ').map(str::as_bytes).collect();
        engine.execute(
            client,
            Request { command: None, args: &args, protocol: Protocol::Resp3, ticket: 0 },
        );
        let outputs = std::iter::from_fn(|| engine.next_output());
        outputs.filter(|output| matches!(output.message, Message::Push(_))).count()
    };
    pushes("XADD s 1 a b");
    pushes("XGROUP CREATE s g 0");
    for (line, expected) in
        [("XREADGROUP GROUP g c STREAMS s >", 1), ("XACK s g 1", 1), ("XACK s g 1", 0)]
    {
        pushes("REDLET.LIVE 1 XPENDING s g");
        assert_eq!(pushes(line), expected, "{line}");
    }
}
