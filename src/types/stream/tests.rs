use super::*;
use crate::types::{Keyed, Limits, Rng};
use std::collections::BTreeMap;

type Fields = Vec<Vec<u8>>;

fn id(number: usize) -> Id {
    Id { ms: number as u64 / 3, seq: number as u64 % 3 }
}

fn append(stream: &mut Stream, id: Id, fields: &Fields, limits: &Limits) {
    stream.log.append(id, &fields.iter().map(Vec::as_slice).collect::<Vec<_>>(), limits);
}

fn random_fields(rng: &mut Rng) -> Fields {
    let name = |rng: &mut Rng| vec![b'a' + u8::from(rng.below(8) == 0)];
    (0..1 + rng.below(4) / 3).flat_map(|_| [name(rng), vec![b'7'; rng.below(150)]]).collect()
}

fn contents(range: Range) -> Vec<(Id, Fields)> {
    range.map(|entry| (entry.id, entry.fields.map(<[u8]>::to_vec).collect())).collect()
}

fn exact(threshold: Threshold) -> Trim {
    Trim { threshold, approximate: false, limit: u64::MAX }
}

#[test]
fn ordered_behaves_as_a_tree_map() {
    let (mut map, mut model, mut rng) = (Ordered::default(), BTreeMap::new(), Rng::new(1));
    for insert_share in [90, 40, 0, 70] {
        for step in 0..6_000 {
            let key = id(if step % 4 == 0 { 1_000 + step / 8 } else { rng.below(2_000) });
            if rng.below(100) >= insert_share {
                assert_eq!(map.remove(key), model.remove(&key));
            } else if *model.entry(key).or_insert(step) == step && map.get(key).is_none() {
                map.insert(key, step);
            }
            let (probe, pair) = (id(rng.below(2_100)), |(id, value): (&Id, &usize)| (*id, *value));
            assert_eq!(map.ceiling(probe).copied(), model.range(probe..).next().map(pair));
            assert_eq!(map.floor(probe).copied(), model.range(..=probe).next_back().map(pair));
        }
        assert_eq!(map.len(), model.len());
        assert!(map.iter().copied().eq(model.clone()));
    }
}

#[test]
fn the_log_behaves_as_a_tree_map() {
    for (seed, stream_node_max_entries) in [1, 3, 100, 0].into_iter().enumerate() {
        let limits = Limits { stream_node_max_entries, ..Limits::default() };
        let (mut stream, mut model) = (Stream::default(), BTreeMap::<Id, Fields>::new());
        let (mut rng, mut top) = (Rng::new(seed as u64), 0usize);
        for _ in 0..2_500 {
            let near = id(top.saturating_sub(rng.below(200)));
            let before = model.len();
            match rng.below(100) {
                0..60 => {
                    top += 1 + rng.below(3);
                    model.insert(id(top), random_fields(&mut rng));
                    append(&mut stream, id(top), &model[&id(top)], &limits);
                }
                60..90 => assert_eq!(stream.log.delete(near), model.remove(&near).is_some()),
                90 => {
                    model = model.split_off(&near);
                    let removed = stream.trim(exact(Threshold::MinId(near)), References::Keep);
                    assert_eq!(removed, before - model.len());
                }
                91..94 => {
                    let (keep, approximate) = (rng.below(200), rng.below(2) == 0);
                    let trim = Trim { approximate, ..exact(Threshold::MaxLen(keep as u64)) };
                    let (removed, due) =
                        (stream.trim(trim, References::Keep), before.saturating_sub(keep));
                    assert!(removed == due || approximate && removed < due);
                    (0..removed).for_each(|_| drop(model.pop_first()));
                }
                // As XSETID can, go back behind a deleted entry.
                _ => {
                    if let Some((last, _)) = model.pop_last() {
                        assert!(stream.log.delete(last));
                    }
                    top = model.last_key_value().map_or(0, |(id, _)| id.ms * 3 + id.seq) as usize;
                }
            }
            let end = near.max(id(top.saturating_sub(rng.below(100))));
            let mut expected: Vec<_> =
                model.range(near..=end).map(|(id, fields)| (*id, fields.clone())).collect();
            assert_eq!(contents(stream.log.range(near, end, false)), expected);
            expected.reverse();
            assert_eq!(contents(stream.log.range(near, end, true)), expected);
            assert_eq!(stream.len(), model.len());
            assert!(stream.log.nodes().iter().all(|(_, node)| node.live() > 0));
            assert_eq!(stream.log.first().map(|entry| entry.id), model.keys().next().copied());
        }
    }
}

#[test]
fn the_orders_of_pending_entries_stay_in_step() {
    let (mut group, mut rng) = (Group::new(b"group"), Rng::new(2));
    // The ID, owner and time of each, in the order of assignment.
    let mut model: Vec<(Id, Option<u8>, i64)> = Vec::new();
    for step in 0..6_000 {
        let (target, name, time) = (id(rng.below(400)), rng.below(5) as u8, rng.below(20) as i64);
        let consumer = group.join(&[name], 0);
        let before = model.len();
        let choice = rng.below(200);
        model.retain(|row| if choice == 0 { row.1 != Some(name) } else { row.0 != target });
        match choice {
            0 => assert_eq!(group.remove_consumer(consumer), before - model.len()),
            1..50 => assert_eq!(group.acknowledge(target), before > model.len()),
            50..70 => {
                group.assign(target, None, 0, 1);
                model.push((target, None, 0));
            }
            _ => {
                group.assign(target, Some(consumer), time, 1);
                model.push((target, Some(name), time));
            }
        }
        if step % 50 == 0 {
            check_pending(&group, model.clone());
        }
    }
}

fn check_pending(group: &Group, mut model: Vec<(Id, Option<u8>, i64)>) {
    let row = |id, delivery: &Delivery| (id, delivery.owner().map(|name| name[0]), delivery.time);
    model.sort_by_key(|row| (row.1.is_some(), row.2));
    assert_eq!(group.by_time().map(|(id, one)| row(id, one)).collect::<Vec<_>>(), model);
    assert_eq!(group.released(), model.iter().filter(|row| row.1.is_none()).count());
    model.sort();
    assert_eq!(group.pending().iter().map(|(id, one)| row(*id, one)).collect::<Vec<_>>(), model);
    for consumer in group.consumers.iter() {
        let owned = model.iter().filter(|row| row.1 == Some(consumer.key()[0])).map(|row| row.0);
        assert!(consumer.pending().iter().map(|row| row.0).eq(owned));
    }
}

#[test]
fn a_known_lag_is_the_count_of_undelivered_entries() {
    let (mut stream, mut rng, mut known) = (Stream::default(), Rng::new(3), 0);
    stream.add_group(b"group");
    for step in 1..3_000 {
        match rng.below(40) {
            0 => drop(stream.log.delete(id(step - rng.below(step.min(20))))),
            1 => drop(stream.trim(exact(Threshold::MaxLen(10)), References::Keep)),
            2..12 => stream.groups[0].deliver(&stream.log, None, rng.below(8), 0, &mut |_| {}),
            _ => append(&mut stream, id(step), &random_fields(&mut rng), &Limits::default()),
        }
        let group = &stream.groups[0];
        if let Some(lag) = group.lag(&stream.log) {
            assert_eq!(lag as usize, stream.log.after(group.last_id).count());
            known += 1;
        }
    }
    assert!(known > 2_000, "the lag was known {known} times");
}

#[test]
fn records_lapse_by_age_and_by_count() {
    let mut seen = Idempotence::default();
    (seen.duration, seen.max_size) = (10, 2);
    let at = |ms| Id { ms, seq: 0 };
    for (message, ms) in [(b"a", 1_000), (b"b", 2_000), (b"c", 3_000)] {
        seen.record(b"producer", message, at(ms), ms as i64);
    }
    let found = |now| [b"a", b"b", b"c"].map(|message| seen.find(b"producer", message, now));
    assert_eq!(found(11_999), [None, Some(at(2_000)), Some(at(3_000))]);
    assert_eq!(found(12_000), [None, None, Some(at(3_000))]);
    assert_eq!(seen.find(b"other", b"c", 3_000), None);
    seen.sweep(13_000);
    assert!(seen.producers().is_empty());
}

#[test]
fn a_digest_ignores_only_the_order_of_pairs() {
    let digest =
        |text: &str| Idempotence::digest(&text.split(' ').map(str::as_bytes).collect::<Vec<_>>());
    assert_eq!(digest("a b c d"), digest("c d a b"));
    for other in ["b a c d", "a d c b", "ab  c d", "a b c d e f e f", "a b"] {
        assert_ne!(digest("a b c d"), digest(other), "{other}");
    }
}
