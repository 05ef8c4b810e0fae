//! Damaged input to the RDB and RESP parsers: an error or a usable value, never a panic, a hang or
//! a runaway allocation. `DAMAGE_SECONDS` makes the two random tests run that long.

use super::{Age, Embedded, WRITERS, fixture};
use crate::support::{Redis, setting};
use redlet::engine::{ClientKind, Message};
use redlet::rdb::seal;
use redlet::types::Rng;
use std::time::Instant;

/// Twice the ceiling of `Embedded`, as a buffer may double just before the check that stops it.
const MOST_BYTES: usize = 128 << 20;

#[test]
fn a_bad_file_names_its_fault_and_changes_nothing() {
    let (mut redlet, file) =
        (Embedded::filled(Age::Old), std::fs::read(fixture("redis-8.8")).unwrap());
    let before = redlet.contents();
    let last = file.len() - 1;
    for (bytes, cause) in [
        (&file[..file.len() / 2], "it ends too soon"),
        (&file[..last], "it ends too soon"),
        (b"", "it ends too soon"),
        (&[&file[..last], &[!file[last]]].concat(), "its checksum is wrong"),
        (b"SET a 1\r\n", "it does not begin with REDIS"),
        (b"\x1f\x8b\x08\x00", "compressed with gzip"),
        (b"REDIS0099\xff", "its version is newer"),
        (b"REDIS0014\xfe\x10", "a database beyond the 16"),
        (
            b"REDIS0014\x00\x01k\x01a\x00\x01k\x01b",
            "the key is there twice (at byte 14, in the key 'k')",
        ),
        (b"REDIS0014\x00\x01k\x80\x1f\xff\xff\xff", "more memory than there is"),
        (b"REDIS0014\x00\x01k\xc3\x01\x80\x0f\xff\xff\xff\x00", "does not expand to its length"),
    ] {
        let error = redlet.import(bytes);
        assert!(
            error.contains("the RDB file cannot be loaded") && error.contains(cause),
            "{error}"
        );
    }
    assert_eq!(redlet.contents(), before);
}

#[test]
fn a_type_that_is_out_is_named_with_its_key() {
    let Some(redis) = Redis::find_or_skip() else { return };
    for (command, name) in
        [("ARSET wanted 0 x", "array"), ("VADD wanted VALUES 2 1 2 x", "vectorset")]
    {
        let mut server = redis.start();
        let connection = server.connect();
        server.call(connection, &command.split(' ').map(str::as_bytes).collect::<Vec<_>>());
        let error = Embedded::new().import(&super::saved(&mut *server, connection));
        assert!(
            error.contains(&format!("does not support the type {name}"))
                && error.contains("key 'wanted'"),
            "{error}"
        );
    }
}

/// Runs `attempt` on mutations of the samples, with the same ones on every run.
fn mutate(samples: &[Vec<u8>], rounds: u64, attempt: &mut dyn FnMut(&[u8], &mut Rng)) {
    const TELLING: &[u8] = b"\x00\x01\x3f\x40\x7f\x80\x81\xc0\xc3\xe0\xf0\xf4\xfe\xff\r\n*$-9\"";
    let (start, seconds) =
        (Instant::now(), setting("DAMAGE_SECONDS").map(|seconds| seconds.parse::<u64>().unwrap()));
    let rounds = (0..).take_while(|&round| {
        seconds.map_or(round < rounds, |seconds| start.elapsed().as_secs() < seconds)
    });
    let tried = rounds.map(|seed| {
        let mut rng = Rng::new(seed);
        let mut bytes = samples[rng.below(samples.len())].clone();
        for _ in 0..=rng.below(4) {
            // Headers and lengths crowd the start.
            let reach = if rng.below(2) == 0 { bytes.len().min(64) } else { bytes.len() };
            let (at, other) = (rng.below(reach), &samples[rng.below(samples.len())]);
            let (end, from) = (bytes.len().min(at + rng.below(12)), rng.below(other.len()));
            match rng.below(7) {
                0 => bytes[at] ^= 1 << rng.below(8),
                1 => bytes[at] = rng.next_u64() as u8,
                2 => bytes[at] = TELLING[rng.below(TELLING.len())],
                3 => bytes[at..end].fill(TELLING[rng.below(TELLING.len())]),
                4 => bytes[at] = bytes[at].wrapping_add(rng.below(5) as u8).wrapping_sub(2),
                5 => drop(
                    bytes.splice(at..end, other[from..].iter().take(1 + rng.below(40)).copied()),
                ),
                _ => bytes.truncate(at + 1),
            }
        }
        attempt(&bytes, &mut rng);
    });
    println!("{} inputs", tried.count());
}

/// Each value of each fixture as its writer encoded it: what follows its key, cut where it still loads.
fn encoded_values() -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    for (writer, _) in WRITERS {
        let file = std::fs::read(fixture(writer)).unwrap();
        let mut redlet = Embedded::new();
        redlet.import(&file);
        for key in redlet.call(&[b"KEYS", b"*"]).items() {
            let name = [&[key.bytes().len() as u8], key.bytes()].concat();
            let places = file.windows(name.len()).enumerate().filter(|(_, bytes)| *bytes == name);
            values.extend(places.filter_map(|(at, _)| {
                let value = [&file[at - 1..at], &file[at + name.len()..]].concat();
                let mut loads = |len: &usize| {
                    !redlet
                        .call(&[b"RESTORE", b"v", b"0", &seal(value[..*len].to_vec()), b"REPLACE"])
                        .is_error()
                };
                (4..17)
                    .map(|power| value.len().min(1 << power))
                    .find(&mut loads)
                    .map(|len| value[..len].to_vec())
            }));
        }
    }
    values
}

#[test]
fn damaged_rdb_is_refused_or_usable() {
    const USES: &[&str] = &[
        "DUMP v",
        "COPY v w REPLACE",
        "MEMORY USAGE v",
        "PFCOUNT v",
        "PFADD v x",
        "LRANGE v 0 -1",
        "LPOP v 3",
        "SPOP v 3",
        "HGETALL v",
        "HSET v a b",
        "ZRANGE v 0 -1",
        "ZPOPMIN v 3",
        "BF.ADD v x",
        "XINFO STREAM v FULL",
        "XREVRANGE v + -",
        "XADD v * a b",
        "XREADGROUP GROUP workers ada STREAMS v 0",
        "XREADGROUP GROUP workers cy COUNT 2 STREAMS v >",
        "XAUTOCLAIM v workers bob 0 0",
        "XGROUP DELCONSUMER v workers ada",
        "XTRIM v MAXLEN 1",
    ];
    let (mut samples, mut redlet) = (encoded_values(), Embedded::new());
    redlet.call(&[b"BF.RESERVE", b"filter", b"0.1", b"4"]);
    samples.push(redlet.call(&[b"DUMP", b"filter"]).bytes().to_vec());
    let mut accepted = 0;
    mutate(&samples, 3_000, &mut |value, rng| {
        let header: &[u8] = [&b"REDIS0014"[..], b"VALKEY080"][rng.below(2)];
        // As a file, the first byte may also be any opcode. A checksum of 0 is not checked.
        let reply = match rng.below(2) {
            0 => redlet
                .call(&[b"RESTORE", b"v", b"0", &seal(value.to_vec()), b"REPLACE"])
                .to_string(),
            _ => redlet.import(
                &[header, &value[..1], b"\x01v", &value[1..], b"\xff\0\0\0\0\0\0\0\0"].concat(),
            ),
        };
        if reply == "+OK" {
            accepted += 1;
            USES.iter().for_each(|line| {
                drop(redlet.call(&line.split(' ').map(str::as_bytes).collect::<Vec<_>>()))
            });
        }
        assert!(redlet.engine.context().db.memory.allocated() < MOST_BYTES);
    });
    assert!(accepted > 100, "only {accepted} inputs got past the parser");
}

#[test]
fn damaged_resp_is_refused_or_run() {
    let samples = [
        &b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$5\r\nvalue\r\n*2\r\n$3\r\nGET\r\n$1\r\nk\r\n"[..],
        b"*0\r\n*-1\r\n*2\r\n$4\r\nECHO\r\n$0\r\n\r\n*99999999\r\n$536870912\r\n",
        b"HELLO 3\r\nRPUSH l \"a\\x41\\n\" 'b\\'c'\nMULTI\r\nLRANGE l 0 -1\r\nEXEC\r\nBLPOP m 0\r\nPING\r\n",
        b"SUBSCRIBE a b\r\nPING\r\nRESET\r\nCLIENT REPLY SKIP\r\nSETRANGE s 9999 x\r\nFLUSHALL\r\nQUIT\r\nPOST / HTTP/1.1\r\n",
    ];
    let (Embedded { mut engine, .. }, mut answered) = (Embedded::new(), 0);
    mutate(&samples.map(<[u8]>::to_vec), 20_000, &mut |bytes, rng| {
        let socket = engine.connect(ClientKind::Socket);
        for piece in bytes.chunks(1 + rng.below(100)) {
            engine.receive(socket, piece);
            while let Some(output) = engine.next_output() {
                answered += usize::from(matches!(output.message, Message::Bytes { .. }));
            }
        }
        engine.disconnect(socket);
        assert!(engine.context().db.memory.allocated() < MOST_BYTES);
    });
    assert!(answered > 10_000, "only {answered} replies");
}
