use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::types::seeded;

fn unpack(bytes: &[u8]) -> Vec<bool> {
    let bits = |byte: u8| (0..8).rev().map(move |shift| byte >> shift & 1 == 1);
    bytes.iter().copied().flat_map(bits).collect()
}

/// Long runs of one byte, so that searches have something to skip.
fn runs(longest: usize) -> impl Strategy<Value = Vec<u8>> {
    let run = (prop_oneof![Just(0), Just(0xff), any::<u8>()], prop_oneof![0..3usize, 0..longest]);
    vec(run, 0..6).prop_map(|runs| runs.iter().flat_map(|&(byte, n)| vec![byte; n]).collect())
}

fn expected_bit(operator: Operator, column: &[bool]) -> bool {
    let ones = column.iter().filter(|&&bit| bit).count();
    let (first, others) = (column[0], column[1..].contains(&true));
    match operator {
        Operator::And => ones == column.len(),
        Operator::Or => ones > 0,
        Operator::Xor => ones % 2 == 1,
        Operator::Not => !first,
        Operator::Diff => first && !others,
        Operator::Diff1 => !first && others,
        Operator::AndOr => first && others,
        Operator::One => ones == 1,
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn counts_and_finds_in_any_range(bytes in runs(300), a: usize, b: usize, bit: bool) {
        let model = unpack(&bytes);
        let (a, b) = (a % (model.len() + 1), b % (model.len() + 1));
        for range in [a.min(b)..a.max(b), a..model.len().min(a + b % 20)] {
            let bits = range.start as u64..range.end as u64;
            let ones = range.clone().filter(|&at| model[at]).count();
            prop_assert_eq!(count(&bytes, bits.clone()), ones as u64);
            let first = range.clone().find(|&at| model[at] == bit);
            prop_assert_eq!(find(&bytes, bit, bits), first.map(|at| at as u64));
        }
    }

    #[test]
    fn sets_one_bit(mut bytes: [u8; 4], offset in 0..32usize, bit: bool) {
        let mut model = unpack(&bytes);
        prop_assert_eq!(get(&bytes, offset as u64), model[offset]);
        set(&mut bytes, offset as u64, bit);
        model[offset] = bit;
        prop_assert_eq!(unpack(&bytes), model);
        prop_assert!(!get(&bytes, (1 << 35) + offset as u64));
    }

    #[test]
    fn writes_a_field_and_nothing_else(
        mut bytes: [u8; 12], offset in 0..32usize, signed: bool, width in 1..=64usize, raw: i64,
    ) {
        let Some(field) = Field::new(signed, width as i64) else {
            prop_assert!(!signed && width == 64);
            return Ok(());
        };
        let value = field.fit(raw.into(), Overflow::Wrap).unwrap();
        let mut model = unpack(&bytes);
        model[offset..][..width].copy_from_slice(&unpack(&raw.to_be_bytes())[64 - width..]);
        field.write(&mut bytes, offset as u64, value);
        prop_assert_eq!(unpack(&bytes), model);
        prop_assert_eq!(field.read(&bytes, offset as u64), value);
    }

    #[test]
    fn fits_a_value(signed: bool, width in 1..=63i64, raw: i128, shift in 62..127u32) {
        let (field, value, size) = (Field::new(signed, width).unwrap(), raw >> shift, 1i128 << width);
        let min = if signed { -size / 2 } else { 0 };
        let fit = |overflow| field.fit(value, overflow).map(i128::from);
        prop_assert_eq!(fit(Overflow::Wrap), Some((value - min).rem_euclid(size) + min));
        prop_assert_eq!(fit(Overflow::Saturate), Some(value.clamp(min, min + size - 1)));
        prop_assert_eq!(fit(Overflow::Fail), (min..min + size).contains(&value).then_some(value));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn combines_bit_by_bit(sources in vec(runs(4000), 1..5)) {
        use Operator::*;
        for operator in [And, Or, Xor, Not, Diff, Diff1, AndOr, One] {
            let used = if operator == Not { &sources[..1] } else { &sources };
            let models: Vec<_> = used.iter().map(|source| unpack(source)).collect();
            let column = |at| models.iter().map(|bits| bits.get(at) == Some(&true)).collect::<Vec<_>>();
            let longest = models.iter().map(Vec::len).max().unwrap();
            let expected: Vec<_> = (0..longest).map(|at| expected_bit(operator, &column(at))).collect();
            let slices: Vec<_> = used.iter().map(Vec::as_slice).collect();
            prop_assert!(unpack(&combine(operator, &slices)) == expected);
        }
    }
}
