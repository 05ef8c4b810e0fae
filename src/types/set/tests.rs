use super::*;
use crate::types::Rng;
use proptest::{collection::vec, prelude::*};
use std::collections::BTreeMap;

fn members(set: &Set) -> Vec<String> {
    let mut all = Vec::new();
    set.for_each(&mut |member| all.push(String::from_utf8(member.to_vec()).unwrap()));
    all
}

fn set_of(members: impl IntoIterator<Item = impl ToString>) -> Set {
    let mut set = Set::default();
    for member in members {
        set.insert(member.to_string().as_bytes(), &Limits::default());
    }
    set
}

fn member() -> impl Strategy<Value = String> {
    let odd = prop::sample::select(&["", "a", "b", "01", "-0", "longer than the limit"][..]);
    prop_oneof![12 => (-9..9i64).prop_map(|n| n.to_string()), 1 => odd.prop_map(String::from)]
}

proptest! {
    #![proptest_config(crate::types::seeded(300))]
    #[test]
    fn behaves_as_a_vector_without_repeats(steps in vec((0..6u8, member()), 0..60), seed: u64) {
        let limits = Limits {
            set_max_intset_entries: 10,
            set_max_listpack_entries: 8,
            set_max_listpack_value: 4,
            ..Limits::default()
        };
        let (mut set, mut model, mut rng) = (Set::default(), Vec::new(), Rng::new(seed));
        for (action, member) in steps {
            let present = model.contains(&member);
            prop_assert_eq!(set.contains(member.as_bytes()), present);
            match action {
                0 => {
                    prop_assert_eq!(set.remove(member.as_bytes()), present);
                    model.retain(|other| *other != member);
                }
                1 => {
                    let popped = set.pop(&mut rng);
                    prop_assert_eq!(popped.is_none(), model.is_empty());
                    model.retain(|other| Some(other.as_bytes()) != popped.as_deref());
                }
                _ => {
                    prop_assert_eq!(set.insert(member.as_bytes(), &limits), !present);
                    model.extend((!present).then_some(member));
                }
            }
            let mut found = members(&set);
            match set.encoding() {
                "intset" => model.sort_by_key(|member| member.parse::<i64>().unwrap()),
                "listpack" => prop_assert!(model.len() <= 8 && model.iter().all(|m| m.len() <= 4)),
                _ => [&mut model, &mut found].into_iter().for_each(|members| members.sort()),
            }
            prop_assert_eq!((set.len(), &found), (model.len(), &model));
        }
    }
}

#[test]
fn changes_its_encoding_where_redis_does() {
    let with = |count: i64, extra: &str| {
        set_of((0..count).map(|n| n.to_string()).chain([extra.into()])).encoding()
    };
    assert_eq!([with(511, "-1"), with(512, "-1")], ["intset", "hashtable"]);
    assert_eq!([with(127, "x"), with(128, "x")], ["listpack", "hashtable"]);
    assert_eq!([with(1, &"x".repeat(64)), with(1, &"x".repeat(65))], ["listpack", "hashtable"]);
}

#[test]
fn draws_uniformly_in_every_encoding() {
    let words = |count| set_of((0..count).map(|n| format!("m{n}")));
    for set in [set_of(0..100), words(100), words(2000)] {
        let (mut rng, mut tally) = (Rng::new(1), BTreeMap::new());
        for _ in 0..set.len() * 50 {
            *tally.entry(set.random(&mut rng).unwrap().to_vec()).or_insert(0.0) += 1.0;
        }
        assert_eq!(tally.len(), set.len());
        let chi_squared: f64 = tally.values().map(|n: &f64| (n - 50.0).powi(2) / 50.0).sum();
        let freedom = (set.len() - 1) as f64;
        assert!((chi_squared - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{}", set.encoding());
    }
}
