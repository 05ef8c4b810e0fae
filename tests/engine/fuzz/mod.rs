//! The differential fuzzer: the same random commands go to Redis 8.8 and to Redlet.

mod catalogue;
mod compare;
mod draw;
mod episode;
mod families;
mod family;
mod report;
mod scene;
mod syntax;

use crate::support::{Protocol, Redis, Server, setting};
use catalogue::{Catalogue, Group};
use draw::Drawer;
use episode::Episode;
use std::collections::{BTreeMap, BTreeSet};

const DEFAULT_COMMANDS_PER_GROUP: u64 = 5_000;
const MOST_REPORTS: usize = 8;

fn number_setting(name: &str) -> Option<u64> {
    setting(name).map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[derive(Default)]
struct Tally {
    compared: u64,
    reached: BTreeSet<&'static str>,
    /// The first difference that each command showed.
    reports: BTreeMap<Vec<u8>, String>,
    /// Differences that did not come again, as when Redis's clock ticks between two commands.
    flukes: Vec<String>,
}

impl Tally {
    fn add(
        &mut self,
        mut episode: Episode,
        seed: u64,
        catalogue: &Catalogue,
        redis: &mut dyn Server,
    ) {
        self.compared += episode.compared() as u64;
        let mut difference = match episode.run(catalogue, redis) {
            Ok(reached) => return self.reached.extend(reached),
            Err(difference) => difference,
        };
        let name = difference.name();
        if self.reports.contains_key(&name) {
            return;
        }
        if (0..2).all(|_| episode.run(catalogue, redis).is_ok()) {
            return self.flukes.push(format!("# FUZZ_SEED={seed}\n{difference}"));
        }
        episode.shrink(&mut difference, catalogue, redis);
        self.reports.insert(name, format!("# FUZZ_SEED={seed}\n{}", episode.describe(&difference)));
    }
}

#[test]
fn differential() {
    let Some(redis) = Redis::find_or_skip() else { return };
    let redis = &mut *redis.start();
    let catalogue = &Catalogue::new();
    let names = setting("FUZZ_FAMILY");
    let is_chosen = |group: &Group| {
        names.as_ref().is_none_or(|names| names.split(',').any(|name| name == group.name))
    };
    let chosen: Vec<_> = catalogue.groups.iter().filter(|group| is_chosen(group)).collect();
    let known: Vec<_> = catalogue.groups.iter().map(|group| group.name).collect();
    assert!(!chosen.is_empty(), "FUZZ_FAMILY takes some of {known:?}");
    let is_mixed_in = |group: &&Group| is_chosen(group) || group.name == "generic";
    let others: Vec<_> = catalogue.groups.iter().filter(is_mixed_in).collect();
    let count = chosen.len() as u64;
    let wanted = number_setting("FUZZ_COMMANDS").unwrap_or(DEFAULT_COMMANDS_PER_GROUP * count);

    let mut tally = Tally::default();
    let mut seed = number_setting("FUZZ_SEED").unwrap_or(0);
    while tally.compared < wanted && tally.reports.len() < MOST_REPORTS {
        let drawer = Drawer::new(catalogue, seed, chosen[(seed % count) as usize], &others);
        let protocol = [Protocol::Resp2, Protocol::Resp3][(seed / count % 2) as usize];
        tally.add(Episode::draw(drawer, protocol), seed, catalogue, redis);
        seed += 1;
    }

    let Tally { compared, reached, reports, flukes } = tally;
    println!("{compared} commands compared, of {} names; next seed {seed}", reached.len());
    flukes.iter().for_each(|fluke| println!("This did not repeat:\n{fluke}"));
    let reports: Vec<String> = reports.into_values().collect();
    assert!(reports.is_empty(), "Redlet differs:\n\n{}\n", reports.join("\n\n"));
    assert!(flukes.len() as u64 <= 1 + compared / 200_000, "too many differences came and went");
    let missed: BTreeSet<_> = (catalogue.commands.values())
        .filter(|declared| is_chosen(&catalogue.groups[declared.group]))
        .map(|declared| declared.name)
        .filter(|name| !reached.contains(name))
        .collect();
    assert!(missed.is_empty(), "never ran without an error: {missed:?}");
}
