use super::Hash;
use crate::types::{Limits, Rng};
use proptest::{collection::vec, prelude::*};

type Record = (Vec<u8>, Vec<u8>, Option<i64>);

/// The records in the order in which a packed hash holds them.
#[derive(Default)]
struct Model(Vec<Record>);

impl Model {
    fn index(&self, field: &[u8]) -> Option<usize> {
        self.0.iter().position(|record| record.0 == field)
    }

    fn put(&mut self, field: &[u8], value: &[u8]) {
        match self.index(field) {
            Some(index) => self.0[index].1 = value.to_vec(),
            None => self.0.push((field.to_vec(), value.to_vec(), None)),
        }
    }

    fn set_deadline(&mut self, field: &[u8], deadline: Option<i64>) {
        let index = self.index(field).unwrap();
        if deadline.or(self.0[index].2).is_some() {
            let (field, value, _) = self.0.remove(index);
            let place = self.0.partition_point(|record| {
                deadline.is_none() || record.2.is_some() && record.2 < deadline
            });
            self.0.insert(place, (field, value, deadline));
        }
    }
}

fn records(hash: &Hash) -> Vec<Record> {
    let mut records = Vec::new();
    hash.for_each_timed(&mut |field, value, deadline| {
        records.push((field.to_vec(), value.to_vec(), deadline))
    });
    records
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn check(hash: &Hash, model: &Model, field: &[u8]) {
    if hash.is_packed() {
        assert_eq!(records(hash), model.0);
    } else {
        assert_eq!(sorted(records(hash)), sorted(model.0.clone()));
    }
    let record = model.index(field).map(|index| &model.0[index]);
    assert_eq!(hash.get(field), record.map(|record| &record.1[..]));
    assert_eq!(hash.deadline(field), record.map(|record| record.2));
    assert_eq!((hash.len(), hash.is_empty()), (model.0.len(), model.0.is_empty()));
    assert_eq!(hash.next_deadline(), model.0.first().and_then(|record| record.2));
}

fn hash_of(fields: usize) -> Hash {
    let mut hash = Hash::default();
    for index in 0..fields {
        hash.insert(index.to_string().as_bytes(), b"value", &Limits::default());
    }
    hash
}

proptest! {
    #![proptest_config(crate::types::seeded(100))]
    #[test]
    fn behaves_as_a_list_of_records(
        entries in prop_oneof![Just(0), Just(12), Just(512)],
        steps in vec((0..12u8, 0..60u8, 0..40usize, 0..50i64), 0..250),
    ) {
        let limits = Limits { hash_max_listpack_entries: entries, ..Limits::default() };
        let (mut hash, mut model) = (Hash::default(), Model::default());
        for (step, name, len, time) in steps {
            let (field, value) = (vec![name; usize::from(name % 20)], vec![name; len]);
            let (exists, time) = (model.index(&field).is_some(), Hash::MAX_DEADLINE - time);
            match step {
                0 => {
                    prop_assert_eq!(hash.remove(&field), exists);
                    model.0.retain(|record| record.0 != field);
                }
                1 => {
                    let (now, mut removed) = (time - 35, Vec::new());
                    hash.remove_expired(now, usize::MAX, &mut |field| removed.push(field.to_vec()));
                    let due = model.0.extract_if(.., |record| record.2.is_some_and(|at| at < now));
                    prop_assert_eq!(sorted(removed), sorted(due.map(|record| record.0).collect()));
                }
                2 | 3 => {
                    prop_assert_eq!(hash.insert(&field, &value, &limits), !exists);
                    model.put(&field, &value);
                    model.set_deadline(&field, None);
                }
                4.. if exists && step != 5 => {
                    let deadline = (step != 4).then_some(time);
                    hash.set_deadline(&field, deadline);
                    model.set_deadline(&field, deadline);
                }
                _ => {
                    hash.put(hash.find(&field).map(|found| found.0), &field, &value, &limits);
                    model.put(&field, &value);
                }
            }
            check(&hash, &model, &field);
        }
    }
}

#[test]
fn changes_encoding_at_the_limits() {
    assert_eq!((hash_of(512).encoding(), hash_of(513).encoding()), ("listpack", "hashtable"));
    let mut hash = hash_of(2);
    hash.insert(&[0; 64], &[0; 64], &Limits::default());
    hash.set_deadline(b"0", Some(5));
    assert_eq!(hash.encoding(), "listpackex");
    hash.insert(b"1", &[0; 65], &Limits::default());
    assert_eq!((hash.encoding(), hash.next_deadline()), ("hashtable", Some(5)));
}

#[test]
fn expiry_keeps_to_its_limit_and_gives_the_memory_back() {
    let mut hash = hash_of(1000);
    let untimed_size = hash.heap_size();
    for index in 0..100 {
        hash.set_deadline(index.to_string().as_bytes(), Some(index));
    }
    hash.remove_expired(50, 30, &mut |_| {});
    assert_eq!((hash.len(), hash.next_deadline()), (970, Some(30)));
    hash.remove_expired(100, usize::MAX, &mut |_| {});
    assert_eq!((hash.len(), hash.heap_size()), (900, untimed_size));
}

#[test]
fn every_field_is_drawn_about_as_often() {
    let (mut timed, mut large) = (hash_of(10), hash_of(10));
    timed.set_deadline(b"3", Some(1));
    large.unpack();
    for hash in [hash_of(10), timed, large] {
        let (mut rng, mut counts) = (Rng::new(1), [0; 10]);
        for _ in 0..10_000 {
            counts[usize::from(hash.random(&mut rng).unwrap().0[0] - b'0')] += 1;
        }
        assert!(counts.iter().all(|count| (880..1120).contains(count)), "{counts:?}");
    }
}
