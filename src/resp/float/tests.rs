use super::*;
use crate::types::seeded;
use proptest::prelude::*;

fn printed(value: f64) -> String {
    String::from_utf8(format_f64(value, &mut [0; 32]).to_vec()).unwrap()
}

fn fixed(value: f64, decimals: usize) -> String {
    let mut out = Vec::new();
    format_fixed(value, decimals, &mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn reads_and_prints_scores_as_redis_does() {
    let cases = [
        ("+INFINITY", "inf"),
        ("-inf", "-inf"),
        ("-0.0", "-0"),
        ("0e999999999999999999999", "0"),
        ("00012.", "12"),
        (".1", "0.1"),
        ("0X1.8P-1", "0.75"),
        ("0x1.8p-1075", "5e-324"),
        ("1e18", "1000000000000000000"),
        ("4611686018427387904", "4611686018427387904"),
        ("4611686018427388928", "4611686018427389000"),
        ("1e19", "1e+19"),
        ("1e23", "99999999999999990000000"),
        ("12345678901234567890123456", "1.2345678901234568e+25"),
        ("1.5e-5", "0.000015"),
        ("1.5e-6", "1.5e-6"),
        ("1.234567890123e-3", "0.001234567890123"),
        ("123456.7890123", "1.234567890123e+5"),
        ("518.19135", "518.1913500000001"),
        ("1.7976931348623158e308", "1.7976931348623157e+308"),
        ("9e308", "inf"),
        ("1e-342", "0"),
    ];
    for (text, expected) in cases {
        assert_eq!(parse_f64(text.as_bytes()).map(printed).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn refuses_what_redis_refuses() {
    let malformed =
        ["", ".", "nan", "infinit", " 1", "1 ", "1\0", "+-1", "1e", "0x", "0x1p", "1.2."];
    for text in malformed.into_iter().chain(["1e309", "1e-343", "0x1p1024", "0x1p-1075"]) {
        assert_eq!(parse_f64(text.as_bytes()), None, "{text:?}");
    }
}

#[test]
fn reads_the_ends_of_ranges_loosely() {
    for (text, expected) in [("", 0.0), ("\n 1", 1.0), ("1\0x", 1.0), ("1e999", f64::INFINITY)] {
        assert_eq!(parse_f64_loosely(text.as_bytes()), Some(expected), "{text:?}");
    }
    for text in [" ", "1 ", "nan"] {
        assert_eq!(parse_f64_loosely(text.as_bytes()), None, "{text:?}");
    }
}

#[test]
fn a_digit_far_out_breaks_a_tie() {
    let tie = format!("9007199254740993.{}", "0".repeat(100_000));
    assert_eq!(parse_f64(tie.as_bytes()), Some(9007199254740992.0));
    assert_eq!(parse_f64((tie + "1").as_bytes()), Some(9007199254740994.0));
}

#[test]
fn fixed_notation_rounds_ties_to_even() {
    let printed =
        [(0.5, 0), (1.5, 0), (0.125, 2), (-0.00001, 4), (9.99999, 4)].map(|(x, n)| fixed(x, n));
    assert_eq!(printed, ["0", "2", "0.12", "-0.0000", "10.0000"]);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn reads_as_std_does(text in "-?[0-9]{1,22}(\\.[0-9]{0,22})?(e-?[0-3]?[0-9]{1,2})?") {
        let expected: f64 = text.parse().unwrap();
        prop_assert_eq!(parse_f64_loosely(text.as_bytes()).map(f64::to_bits), Some(expected.to_bits()));
    }

    #[test]
    fn what_is_printed_reads_back(value: f64) {
        prop_assert_eq!(printed(value).parse::<f64>().unwrap().to_bits(), value.to_bits());
        prop_assert_eq!(parse_f64(printed(value).as_bytes()), Some(value));
    }

    #[test]
    fn short_decimals_have_the_digits_of_grisu(thousandths in 1..10u64.pow(15), shift in 0..40u32) {
        let value = (thousandths >> shift | 1) as f64 / 1e3;
        prop_assert_eq!(short_decimal(value), Some(grisu::to_decimal(value)));
    }

    #[test]
    fn fixed_notation_is_exact(value in prop_oneof![any::<f64>(), -1e3..1e3, -1e20..1e20], decimals in 0..20usize) {
        prop_assert_eq!(fixed(value, decimals), format!("{value:.decimals$}"));
    }
}
