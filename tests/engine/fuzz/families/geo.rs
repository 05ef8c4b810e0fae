use super::{Call, Family, Rule};
use crate::support::Value;
use crate::support::words::number;

/// Places gather in a city, a region, along the date line and near a pole; some lie anywhere.
const LONGITUDES: &str = "13.4{0..999999} 13.4{0..999999} 1{2..4}.{0..999999} 179.{0..999999}
    -179.{0..999999} {-179..179}.{0..999999} -0.0{0..999999} 0.0{0..999999}";
const LATITUDES: &str = "52.5{0..999999} 52.5{0..999999} 5{1..3}.{0..999999} 84.{0..999999}
    -{60..84}.{0..999999} {-84..84}.{0..999999} -0.0{0..999999} 0.0{0..999999}";
const LENGTHS: &str = "0 {1..9} {1..99}.{0..9} {1..999} {1..9999} {1..30000} {1..9}e{3..7}";

pub const FAMILY: Family = Family {
    group: "geo",
    pools: &[
        ("key", "g1 g2 g3"),
        ("member", "a b c p{0..9} p{0..9} p{0..300}"),
        ("member1", "a b p{0..9}"),
        ("member2", "a c p{0..9}"),
        ("longitude", LONGITUDES),
        ("latitude", LATITUDES),
        ("radius", LENGTHS),
        ("width", LENGTHS),
        ("height", LENGTHS),
        ("count", "1 2 {1..20} {1..300} 0"),
        ("unit", "m km km km mi ft KM"),
        // Only these templates name these keys, so no two of their places are equally far away.
        ("distinct", "apart1 apart2"),
    ],
    setup: &[
        "GEOADD key <longitude latitude member>*20",
        "GEOADD key <longitude latitude 'p{0..2000}'>*900 <longitude latitude member>*20",
        "GEOADD key <<180 | -180 | 0> <85.05112878 | -85.05112878 | 0> member>*6",
        "GEOADD distinct <longitude latitude member>*30",
        "GEOADD distinct <longitude latitude 'p{0..900}'>*600",
    ],
    templates: &[
        "GEOSEARCH key FROMLONLAT longitude latitude <BYRADIUS radius | BYBOX width height> unit [WITHDIST]",
        "GEOSEARCH distinct FROMLONLAT longitude latitude BYRADIUS radius unit COUNT count [ASC | DESC] [WITHDIST]",
        "GEORADIUS distinct longitude latitude radius unit COUNT count [DESC] [STORE key]",
        "GEOSEARCHSTORE 'distances' key FROMMEMBER member BYBOX width height unit STOREDIST",
        "GEORADIUS key longitude latitude radius unit STOREDIST 'distances'",
    ],
    rule,
    ..Family::DEFAULT
};

fn rule(call: &Call) -> Rule {
    let word = |at: usize| call.words.get(at).map_or(&[][..], Vec::as_slice);
    let stores_first = call.name == "geosearchstore";
    let source = word(1 + usize::from(stores_first));
    let mut destinations =
        call.after("STOREDIST").map(|at| word(if stores_first { 1 } else { at }));
    // Which of equally distant places a COUNT keeps is an accident of Redis's partial sort.
    let may_cut_a_tie = call.has("COUNT") && !call.has("ANY") && !source.starts_with(b"apart");
    // A stored distance may differ in its last bit, so it goes to one key, which is read rounded.
    let leaks_distances = destinations.any(|key| key != b"distances") || source == b"distances";
    if may_cut_a_tie || leaks_distances { Rule::Avoid } else { Rule::Exact }
}

pub fn round_scores(reply: &mut Value) {
    reply.each_leaf(&mut |leaf| {
        if let Some(score) = number::<f64>(leaf.bytes()) {
            *leaf = Value::Double(format!("{score:.8e}").into());
        }
    });
}
