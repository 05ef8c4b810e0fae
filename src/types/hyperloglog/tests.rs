use super::*;
use crate::types::seeded;
use proptest::collection::vec;
use proptest::prelude::*;

/// Crowded at both ends and of few ranks, so that runs split and join all the time.
fn samples() -> impl Strategy<Value = Vec<Sample>> {
    let index = prop_oneof![0..24_usize, REGISTERS - 24..REGISTERS, 0..REGISTERS];
    let rank = prop_oneof![200 => 1..3_u8, 20 => 1..=32_u8, 1 => 33..=51_u8];
    vec((index, rank).prop_map(|(index, rank)| Sample { index, rank }), 0..120)
}

fn limit() -> impl Strategy<Value = usize> {
    prop_oneof![0..100_usize, Just(3000)]
}

fn build(samples: &[Sample], limit: usize) -> Vec<u8> {
    let mut value = EMPTY.to_vec();
    for sample in samples {
        sample.add_to(&mut value, limit).unwrap();
    }
    value
}

fn union_of(values: &[&[u8]]) -> Union {
    let mut union = Union::default();
    for value in values {
        union.include(value).unwrap();
    }
    union
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn registers_match_a_plain_array(samples in samples(), limit in limit()) {
        let (mut value, mut model) = (EMPTY.to_vec(), vec![0; REGISTERS]);
        for sample in samples {
            let rises = model[sample.index] < sample.rank;
            model[sample.index] = model[sample.index].max(sample.rank);
            set_cached_count(&mut value, 7);
            prop_assert_eq!(sample.add_to(&mut value, limit), Ok(rises));
            prop_assert_eq!(cached_count(&value), (!rises).then_some(7));
            prop_assert!(is_valid(&value));
            prop_assert!(is_dense(&value) || value.len() <= limit.max(EMPTY.len()));
        }
        let union = union_of(&[&value]);
        prop_assert_eq!(count(&value), union.count());
        prop_assert!(union.ranks == model);
    }

    #[test]
    fn a_merge_adds_each_register_in_turn(a in samples(), b in samples(), limit in limit()) {
        let (mut merged, other) = (build(&a, limit), build(&b, limit));
        let mut expected = merged.clone();
        let union = union_of(&[&merged, &other]);
        union.store(&mut merged, limit);
        for (index, &rank) in union.ranks.iter().enumerate().filter(|(_, rank)| **rank > 0) {
            Sample { index, rank }.add_to(&mut expected, limit).unwrap();
        }
        prop_assert!(is_dense(&other) || merged == expected);
        prop_assert!(union_of(&[&merged]).ranks == union_of(&[&build(&[a, b].concat(), 0)]).ranks);
    }

    #[test]
    fn damage_is_an_error_or_another_value(
        samples in samples(),
        damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
        cut in 0..3_usize,
    ) {
        let mut value = build(&samples[..samples.len() / 4], 3000);
        for (place, byte) in damage {
            *place.get_mut(&mut value[HEADER..]) = byte;
        }
        value.truncate(value.len() - cut);
        if is_valid(&value) {
            let is_sound = Union::default().include(&value).is_ok();
            prop_assert_eq!(count(&value).is_ok(), is_sound);
            for sample in samples {
                prop_assert!(sample.add_to(&mut value, 100).is_ok() || !is_sound);
            }
            prop_assert_eq!(count(&value).is_ok(), is_sound);
        }
    }
}

#[test]
fn ten_thousand_users_count_as_in_redis() {
    let users: Vec<_> = (0..10_000).map(|n| Sample::of(format!("user{n}").as_bytes())).collect();
    let value = build(&users, 3000);
    assert_eq!((count(&value), value.len()), (Ok(10_067), 12_304));
}

#[test]
fn registers_that_no_set_can_fill_are_corrupt() {
    for rank in [51, 63] {
        assert_eq!(Union { ranks: vec![rank; REGISTERS], has_dense: true }.count(), Err(Corrupt));
    }
}
