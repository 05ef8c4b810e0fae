//! SORT is of the generic group, whose file takes these in. Its own keys never change type:
//! `ol` is a list, `os` a set and `oz` a sorted set.

use super::{Call, Rule};

pub const PATTERNS: &str = "w* w* w* v* v* o*->f o*->f o*->g o*-> # nosort *";

pub fn rule(call: &Call) -> Rule {
    let weights: Vec<_> = call.after("BY").filter_map(|at| call.words.get(at)).collect();
    let sorts = weights.iter().all(|pattern| pattern.contains(&b'*'));
    let has_order = call.words.get(1).is_some_and(|key| key == b"ol" || key == b"oz");
    // Equal texts stay as they were, except in Redis's partial sort.
    let has_ties = sorts && !weights.is_empty() && call.has("ALPHA");
    let is_open = has_ties && (call.has("LIMIT") || !has_order) || !sorts && !has_order;
    match (is_open, call.has("STORE")) {
        (false, _) => Rule::Exact,
        (true, true) if !sorts => Rule::Exact,
        (true, true) => Rule::Alone,
        (true, false) => Rule::Normalised(super::generic::drop_page),
    }
}
