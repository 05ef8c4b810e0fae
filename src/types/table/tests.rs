use super::*;
use crate::types::Bytes;
use std::collections::HashSet;

fn key(number: usize) -> Vec<u8> {
    format!("key:{number}").into_bytes()
}

fn filled(numbers: std::ops::Range<usize>) -> Table<Bytes> {
    let mut table = Table::default();
    for number in numbers {
        table.insert_new(key(number)[..].into());
    }
    table
}

#[test]
fn behaves_as_a_set_while_it_grows_and_shrinks() {
    let (mut table, mut model, mut rng) = (filled(0..0), HashSet::new(), Rng::new(1));
    for insert_share in [90, 50, 2, 70, 0] {
        for _ in 0..30_000 {
            let key = key(rng.below(8_000));
            if rng.below(100) < insert_share {
                assert_eq!(
                    table.get_or_insert(&key, || key[..].into()).1,
                    model.insert(key.clone())
                );
            } else {
                assert_eq!(table.remove(&key).is_some(), model.remove(&key));
            }
        }
        assert_eq!(table.len(), model.len());
        assert_eq!(table.iter().map(|key| key.to_vec()).collect::<HashSet<_>>(), model);
    }
    assert!(table.heap_size() < 40_000, "{} items hold {} bytes", table.len(), table.heap_size());
}

#[test]
fn a_scan_of_a_still_table_visits_each_item_once() {
    for (len, count) in [(0, 10), (10, 10), (11, 10), (5_000, 1), (5_000, 700)] {
        let (table, mut seen, mut cursor, mut calls) = (filled(0..len), HashSet::new(), 0, 0);
        loop {
            cursor = table.scan(cursor, count, &mut |key| assert!(seen.insert(key.to_vec())));
            calls += 1;
            assert!(cursor < 1 << 53);
            if cursor == 0 {
                break;
            }
        }
        assert_eq!((seen.len(), calls), (len, len.div_ceil(count).max(1)));
    }
}

#[test]
fn a_scan_finds_every_lasting_item_while_others_come_and_go() {
    for seed in 0..12 {
        let (mut table, mut rng) = (filled(0..300), Rng::new(seed));
        let (mut seen, mut cursor, mut end) = (HashSet::new(), 0, 300);
        loop {
            cursor =
                table.scan(cursor, 1 + rng.below(60), &mut |key| _ = seen.insert(key.to_vec()));
            if cursor == 0 {
                break;
            }
            let target = 300 + rng.below(2) * rng.below(3_000);
            (end..target).for_each(|number| _ = table.insert_new(key(number)[..].into()));
            (target..end).for_each(|number| _ = table.remove(&key(number)));
            end = target;
        }
        assert!((0..300).all(|number| seen.contains(&key(number))), "seed {seed}");
    }
}

#[test]
fn random_items_are_uniform() {
    let (table, mut rng) = (filled(0..3_000), Rng::new(2));
    let mut draws = std::collections::HashMap::new();
    for _ in 0..150_000 {
        *draws.entry(table.random(&mut rng).unwrap().to_vec()).or_insert(0.0) += 1.0;
    }
    let chi_squared: f64 = draws.values().map(|count: &f64| (count - 50.0).powi(2) / 50.0).sum();
    assert!(draws.len() == 3_000 && (2_700.0..3_300.0).contains(&chi_squared), "{chi_squared}");
}

#[test]
fn the_load_stays_level_as_the_table_grows() {
    for len in [29_000, 40_000, 58_000] {
        let load = len as f64 / (filled(0..len).segments.len() * SEGMENT_BUCKETS) as f64;
        assert!(load > 0.55, "{load} at {len}");
    }
}
