//! One stable sort for every element type: a merge sort of indices. std's sort adds 13 kB to the
//! download for each type that it is used on, and is tuned for comparisons far cheaper than ours.

use std::cmp::Ordering;

pub fn sort_by<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    let len = items.len();
    let mut order = least_indices(len, len, &mut |a, b| compare(&items[a], &items[b]));
    for start in 0..len {
        let mut at = start;
        loop {
            let from = std::mem::replace(&mut order[at], at);
            if from == start || from == at {
                break;
            }
            items.swap(at, from);
            at = from;
        }
    }
}

/// The first `wanted` of the indices `0..len`, in sorted order. It takes O(len log wanted) comparisons.
#[inline(never)]
pub fn least_indices(
    len: usize,
    wanted: usize,
    compare: &mut dyn FnMut(usize, usize) -> Ordering,
) -> Vec<usize> {
    let (mut runs, mut merged): (Vec<usize>, _) = ((0..len).collect(), Vec::with_capacity(len));
    // Each run but the last has `width` indices. A run is cut at `wanted`, as the rest can never place.
    let mut width = 1;
    while runs.len() > width {
        for pair in runs.chunks(2 * width) {
            let (mut left, mut right) = (0, width.min(pair.len()));
            let middle = right;
            for _ in 0..pair.len().min(wanted) {
                let takes_right = left == middle
                    || right < pair.len() && compare(pair[left], pair[right]).is_gt();
                let next = if takes_right { &mut right } else { &mut left };
                merged.push(pair[*next]);
                *next += 1;
            }
        }
        std::mem::swap(&mut runs, &mut merged);
        merged.clear();
        width = wanted.min(2 * width);
    }
    runs.truncate(wanted);
    runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::types::seeded(200))]
        #[test]
        fn sorts_as_a_stable_sort_does(mut items: Vec<(u8, u16)>, wanted in 0..40usize) {
            let compare = |a: &(u8, u16), b: &(u8, u16)| (a.0 / 16).cmp(&(b.0 / 16));
            let mut expected = items.clone();
            expected.sort_by(compare);
            let least = super::least_indices(items.len(), wanted, &mut |a, b| compare(&items[a], &items[b]));
            prop_assert!(least.iter().map(|&index| &items[index]).eq(expected.iter().take(wanted)));
            super::sort_by(&mut items, compare);
            prop_assert_eq!(items, expected);
        }
    }
}
