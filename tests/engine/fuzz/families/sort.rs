//! SORT is of the generic group, whose file takes these in. Two of its keys never change type,
//! so their order is known: `ol` is a list and `oz` a sorted set.

use super::{Call, Rule};

pub const KEYS: &str = "ol ol ol os os oz oz l1 t1 z1";
pub const PATTERNS: &str = "w* w* w* v* v* o*->f o*->f o*->g o*-> # nosort *";

pub fn rule(call: &Call) -> Rule {
    let is_among = |keys: &str| {
        call.words.get(1).is_some_and(|word| keys.split(' ').any(|key| key.as_bytes() == word))
    };
    let weights: Vec<_> = call.after("BY").filter_map(|at| call.words.get(at)).collect();
    let sorts = weights.iter().all(|pattern| pattern.contains(&b'*'));
    // Equal texts stay in a list's order, except in Redis's partial sort.
    let has_ties = sorts && !weights.is_empty() && call.has("ALPHA");
    let ties_are_open = has_ties && (call.has("LIMIT") || !is_among("ol"));
    match (ties_are_open, call.has("STORE")) {
        (true, true) => Rule::Alone,
        (true, false) => Rule::Normalised(super::generic::drop_page),
        (false, false) if !sorts && !is_among("ol oz") => {
            Rule::Normalised(super::generic::drop_page)
        }
        (false, _) => Rule::Exact,
    }
}
