//! Integers as Redis writes and reads them.

/// Takes only the form that printing gives back: no `+`, space, leading zero or `-0`.
#[inline]
pub fn parse_i64(text: &[u8]) -> Option<i64> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if !matches!(digits, [b'1'..=b'9', ..]) || digits.len() > 19 {
        return (text == b"0").then_some(0);
    }
    let mut magnitude = 0u64;
    for digit in digits {
        let digit = digit.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        magnitude = magnitude * 10 + u64::from(digit);
    }
    if digits.len() < text.len() {
        0i64.checked_sub_unsigned(magnitude)
    } else {
        magnitude.try_into().ok()
    }
}

/// Calls `read` with the text of `number`.
#[inline]
pub fn with_integer<T>(number: i64, read: impl FnOnce(&[u8]) -> T) -> T {
    read(itoa::Buffer::new().format(number).as_bytes())
}

pub fn push_integer(out: &mut Vec<u8>, number: i64) {
    with_integer(number, |text| out.extend_from_slice(text));
}

#[cfg(test)]
mod tests {
    use super::parse_i64;

    #[test]
    fn takes_only_canonical_integers() {
        for number in [0, 7, -7, 10, i64::MAX, i64::MIN] {
            assert_eq!(parse_i64(number.to_string().as_bytes()), Some(number));
        }
        for text in [
            "",
            "-",
            "-0",
            "+1",
            "01",
            " 1",
            "1 ",
            "1.0",
            "9223372036854775808",
            "-9223372036854775809",
        ] {
            assert_eq!(parse_i64(text.as_bytes()), None, "{text}");
        }
    }
}
