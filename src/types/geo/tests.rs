use std::f64::consts::PI;

use proptest::{collection::vec, prelude::*};

use super::*;
use crate::types::{Limits, Rng, SortedSet, seeded};

#[test]
fn gives_known_scores_hashes_and_distances() {
    let shanghai = Point { longitude: 121.47, latitude: 31.23 };
    let hangzhou = Point { longitude: 120.16, latitude: 30.24 };
    assert_eq!(shanghai.score(), 4_054_803_462_927_619.0);
    let [shanghai, hangzhou] = [shanghai, hangzhou].map(|point| Point::from_score(point.score()));
    assert_eq!((shanghai.longitude, shanghai.latitude), (121.47000163793564, 31.229999039757836));
    assert_eq!(&shanghai.geohash(), b"wtw3sj5zbj0");
    assert_eq!(format!("{:.4}", shanghai.distance(hangzhou)), "166761.2770");
}

/// Any sound C library is within an ulp of the true value.
#[test]
fn trigonometry_is_within_an_ulp_of_the_platform() {
    let mut rng = Rng::new(1);
    for _ in 0..100_000 {
        let unit = (rng.next_u64() >> 11) as f64 / 2f64.powi(53 + rng.below(3).pow(4) as i32 / 2);
        let angle = if rng.below(2) == 0 { unit * PI } else { -unit * PI };
        let pairs = [
            (trig::sin(angle), angle.sin()),
            (trig::cos(angle), angle.cos()),
            (trig::asin(unit), unit.asin()),
        ];
        for (ours, theirs) in pairs {
            assert!(
                ours.to_bits().abs_diff(theirs.to_bits()) <= 1,
                "{ours} for {theirs} at {unit}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_score_names_a_cell_around_its_point(longitude in -180.0..180.0, latitude in -85.0..85.0) {
        let point = Point { longitude, latitude };
        let centre = Point::from_score(point.score());
        prop_assert_eq!(centre.score(), point.score());
        prop_assert!(centre.distance(point) < 0.34);
    }

    #[test]
    fn a_search_finds_what_a_full_scan_finds(
        longitude in prop_oneof![-180.0..180.0, Just(179.999), Just(0.0)],
        latitude in -65.0..65.0f64,
        scale in 1..6,
        size in 1.0..10.0f64,
        is_box: bool,
        offsets in vec((-2.0..2.0f64, -2.0..2.0f64), 0..200),
    ) {
        let (centre, metres) = (Point { longitude, latitude }, size * 10f64.powi(scale));
        let degrees = (metres / EARTH_RADIUS).to_degrees();
        let mut set = SortedSet::default();
        for (id, (east, north)) in offsets.into_iter().enumerate() {
            let longitude = (longitude + east * degrees + 540.0) % 360.0 - 180.0;
            let point = Point { longitude, latitude: latitude + north * degrees };
            set.insert(&id.to_be_bytes(), point.score(), &Limits::default());
        }
        let is_inside = |point: Point| match is_box {
            true => {
                point.distance(Point { longitude, ..point }) <= metres
                    && point.distance(Point { latitude, ..point }) <= metres / 2.0
            }
            false => centre.distance(point) <= metres,
        };
        let shape = if is_box { Shape::Box { width: 2.0 * metres, height: metres } } else { Shape::Circle { radius: metres } };
        let mut found: Vec<_> = Area::new(centre, shape, 1.0).search(&set, usize::MAX).iter().map(|place| place.name).collect();
        let mut expected: Vec<_> = set.iter().filter(|&(_, score)| is_inside(Point::from_score(score))).map(|(name, _)| name).collect();
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }
}
