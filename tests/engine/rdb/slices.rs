//! A snapshot that is taken in slices holds the instant at which it began.

use super::{Age, Embedded, assert_same};
use redlet::types::Rng;

const WRITES: &[&str] = &[
    "SET k# changed",
    "APPEND k# more",
    "DEL k#",
    "PEXPIREAT k# 4102444800000",
    "PEXPIRE k# -1",
    "RENAME k# moved#",
    "MOVE k# 3",
    "SET new# value",
    "RPUSH list:many #",
    "HDEL hash:many field#",
    "ZINCRBY zset:many 1 member#",
    "SPOP set:many",
    "XREADGROUP GROUP workers ada COUNT 1 STREAMS stream >",
];
const UPHEAVALS: &[&str] = &["PING", "FLUSHDB", "SWAPDB 0 15", "FLUSHALL"];

fn run(redlet: &mut Embedded, line: &str, number: usize) {
    let line = line.replace('#', &number.to_string());
    redlet.call(&line.split(' ').map(str::as_bytes).collect::<Vec<_>>());
}

#[test]
fn writes_during_a_snapshot_stay_out_of_it() {
    for (seed, upheaval) in UPHEAVALS.iter().enumerate() {
        let (mut redlet, mut rng) = (Embedded::filled(Age::Current), Rng::new(seed as u64));
        (0..2_000).for_each(|number| run(&mut redlet, "SET k# #", number));
        // The one that is given up must not spoil the next.
        for gives_up in [false, true, false] {
            let (expected, mut file, mut slices) = (redlet.contents(), Vec::new(), 0);
            redlet.engine.context().begin_snapshot(&mut file);
            while !(redlet.engine.context().snapshot_slice(300, &mut file)
                || gives_up && slices == 3)
            {
                slices += 1;
                (0..30).for_each(|_| {
                    run(&mut redlet, WRITES[rng.below(WRITES.len())], rng.below(2_000))
                });
                if slices == 9 {
                    run(&mut redlet, upheaval, 0);
                }
            }
            redlet.engine.context().cancel_snapshot();
            if !gives_up {
                let mut copy = Embedded::new();
                assert_eq!(copy.import(&file), "+OK");
                assert_same(&copy.contents(), &expected, upheaval);
            }
        }
    }
}

#[test]
fn an_export_and_a_stored_snapshot_can_overlap() {
    let mut redlet = Embedded::filled(Age::Current);
    (0..20).for_each(|number| run(&mut redlet, "SETRANGE big# 100000 end", number));
    let (before, mut stored) = (redlet.contents(), Vec::new());
    let mut first = redlet.call(&[b"redlet.export", b"start"]).bytes().to_vec();
    run(&mut redlet, "DEL big1 big2 big3 list", 0);
    let after = redlet.contents();
    redlet.engine.context().begin_snapshot(&mut stored);
    while let piece @ crate::support::Value::Bulk(_) = redlet.call(&[b"redlet.export"]) {
        first.extend(piece.bytes());
    }
    let second = redlet.export();
    run(&mut redlet, "FLUSHALL", 0);
    while !redlet.engine.context().snapshot_slice(1_000, &mut stored) {}
    for (file, expected) in [(first, &before), (second, &after), (stored, &after)] {
        assert_eq!(redlet.import(&file), "+OK");
        assert_same(&redlet.contents(), expected, "overlapping");
    }
}
