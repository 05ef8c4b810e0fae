use proptest::{collection::vec, prelude::*, sample::Index};

use super::*;
use crate::types::{Rng, seeded};

/// Scores and names, kept sorted by the plainest means.
#[derive(Default)]
struct Model(Vec<(f64, Vec<u8>)>);

impl Model {
    fn remove(&mut self, name: &[u8]) -> bool {
        let index = self.0.iter().position(|(_, other)| other == name);
        index.map(|index| self.0.remove(index)).is_some()
    }

    fn insert(&mut self, name: &[u8], score: f64) -> bool {
        let is_new = !self.remove(name);
        let member = (score, name.to_vec());
        self.0.insert(self.0.partition_point(|other| *other < member), member);
        is_new
    }

    fn range(&self, ranks: Range<usize>) -> impl DoubleEndedIterator<Item = (&[u8], f64)> {
        self.0[ranks].iter().map(|(score, name)| (&name[..], *score))
    }

    fn count(&self, test: impl Fn(&[u8], f64) -> bool) -> usize {
        self.0.iter().filter(|(score, name)| test(name, *score)).count()
    }
}

fn name(id: usize) -> Vec<u8> {
    if id == 0 { Vec::new() } else { id.to_string().into_bytes() }
}

fn limits(entries: usize) -> Limits {
    Limits { zset_max_listpack_entries: entries, ..Limits::default() }
}

fn scores() -> impl Strategy<Value = f64> {
    let edges = prop::sample::select(vec![f64::NEG_INFINITY, -0.0, 0.0, f64::INFINITY]);
    prop_oneof![(-3..3).prop_map(f64::from), -100.0..100.0, edges]
}

fn height(set: &SortedSet) -> usize {
    match &set.0 {
        Encoding::Small(_) => 0,
        Encoding::Large(large) => large.checked_height(),
    }
}

fn assert_same(set: &SortedSet, model: &Model) {
    height(set);
    assert_eq!(set.len(), model.0.len());
    assert!(set.iter().eq(model.range(0..model.0.len())));
    for (rank, (score, name)) in model.0.iter().enumerate() {
        assert_eq!((set.score(name), set.rank(name)), (Some(*score), Some((rank, *score))));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn behaves_as_a_sorted_vector(
        names in prop_oneof![4..40usize, 200..900usize],
        packed_entries in prop_oneof![Just(0), Just(16), Just(128)],
        steps in vec((0..100u8, any::<Index>(), any::<Index>(), scores()), 0..1500),
    ) {
        let (mut set, mut model) = (SortedSet::default(), Model::default());
        for (step, first, second, score) in steps {
            let name = name(first.index(names));
            let start = first.index(model.0.len() + 1);
            let ranks = start..start + second.index(model.0.len() - start + 1);
            match step {
                0..70 => prop_assert_eq!(set.insert(&name, score, &limits(packed_entries)), model.insert(&name, score)),
                70..85 => prop_assert_eq!(set.remove(&name), model.remove(&name)),
                85 => {
                    set.remove_ranks(ranks.clone());
                    model.0.drain(ranks);
                    assert_same(&set, &model);
                }
                86 => {
                    set = set.clone();
                    set.pack(&limits(packed_entries));
                }
                _ => {
                    prop_assert!(set.range(ranks.clone(), false).eq(model.range(ranks.clone())));
                    prop_assert!(set.range(ranks.clone(), true).eq(model.range(ranks).rev()));
                    let tied = model.count(|_, other| other < score)..model.count(|_, other| other <= score);
                    prop_assert_eq!(set.between(&Cut::before_score(score), &Cut::after_score(score)), tied);
                    prop_assert_eq!(set.between(&Cut::START, &Cut::END), 0..set.len());
                }
            }
        }
        assert_same(&set, &model);
    }

    #[test]
    fn finds_names_among_equal_scores(ids in vec(0..500usize, 0..400), score in scores()) {
        let (mut set, mut model) = (SortedSet::default(), Model::default());
        for id in ids {
            set.insert(&name(id), score, &Limits::default());
            model.insert(&name(id), score);
        }
        for name in (0..500).step_by(7).map(name) {
            let expected = model.count(|other, _| *other < *name)..model.count(|other, _| *other <= *name);
            prop_assert_eq!(set.between(&Cut::before_name(&name), &Cut::after_name(&name)), expected);
        }
    }

    #[test]
    fn a_tally_sums_and_sorts(additions in vec((0..200usize, -5..5i8), 0..600)) {
        let (mut tally, mut model) = (Tally::default(), Model::default());
        for (id, amount) in additions {
            let (name, amount) = (name(id), f64::from(amount));
            tally.add(&name, amount, &|total| total + amount);
            let old = model.0.iter().find(|(_, other)| *other == name).map_or(0.0, |(score, _)| *score);
            model.insert(&name, old + amount);
        }
        assert_same(&tally.into_set(), &model);
    }
}

fn numbered(len: usize) -> SortedSet {
    let mut set = SortedSet::default();
    (0..len).for_each(|id| assert!(set.insert(&name(id), id as f64, &Limits::default())));
    set
}

#[test]
fn leaves_the_packed_encoding_at_the_limits() {
    assert_eq!((numbered(128).encoding(), numbered(129).encoding()), ("listpack", "skiplist"));
    let mut set = SortedSet::default();
    set.insert(&[b'x'; 64], 1.0, &Limits::default());
    assert!(set.is_packed());
    set.insert(&[b'x'; 65], 1.0, &Limits::default());
    set.pack(&Limits::default());
    assert!(!set.is_packed());
}

#[test]
fn a_thinned_tree_gives_back_its_height_and_memory() {
    let mut set = numbered(20_000);
    let (full_height, full_size) = (height(&set), set.heap_size());
    (0..20_000).filter(|id| id % 500 != 0).for_each(|id| assert!(set.remove(&name(id))));
    assert!(height(&set) < full_height - 1, "{} of {full_height}", height(&set));
    assert!(set.heap_size() < full_size / 20, "{} of {full_size}", set.heap_size());
}

#[test]
fn scans_and_draws_reach_every_member() {
    for set in [numbered(20), numbered(300)] {
        let (mut scanned, mut drawn) = (vec![false; set.len()], vec![false; set.len()]);
        let mut cursor = set.scan(0, 10, &mut |_, score| scanned[score as usize] = true);
        while cursor != 0 {
            cursor = set.scan(cursor, 10, &mut |_, score| scanned[score as usize] = true);
        }
        let mut rng = Rng::new(1);
        (0..10_000).for_each(|_| drawn[set.random(&mut rng).unwrap().1 as usize] = true);
        assert!(!scanned.contains(&false) && !drawn.contains(&false));
    }
}
