//! Numbers as Lua reads and prints them in Redis: C's `strtod`, and its `printf` for one conversion.
//!
//! A double is an integer times a power of two, and 2^-n is 5^n / 10^n, so its decimal expansion is
//! exact and has under 770 digits. Any precision is a rounding of that, with ties to even.

use crate::resp::{parse_f64_loosely, push_integer};
use std::ffi::{CStr, c_char, c_int};

/// A cast to a 64-bit integer as x86 does it, which gives the least for what is out of range.
pub fn to_integer(number: f64) -> i64 {
    if number < -(i64::MIN as f64) { number as i64 } else { i64::MIN }
}

/// The same for an unsigned one.
pub fn to_unsigned(number: f64) -> u64 {
    const HALF: f64 = -(i64::MIN as f64);
    if number >= HALF {
        to_integer(number - HALF) as u64 ^ 1 << 63
    } else {
        to_integer(number) as u64
    }
}

pub fn parse(mut text: &[u8]) -> Option<f64> {
    while let [rest @ .., b' ' | b'\t'..=b'\r'] | [b' ' | b'\t'..=b'\r', rest @ ..] = text {
        text = rest;
    }
    match text {
        [] => None,
        [b'-', name @ ..] if name.eq_ignore_ascii_case(b"nan") => Some(-f64::NAN),
        [b'+', name @ ..] | name if name.eq_ignore_ascii_case(b"nan") => Some(f64::NAN),
        _ => parse_f64_loosely(text),
    }
}

/// A conversion such as `%-8.3f`.
#[derive(Clone, Copy, Default)]
pub struct Form<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

impl<'a> Form<'a> {
    /// `%.Ng`.
    pub fn general(precision: usize) -> Self {
        Self { precision: Some(precision), conversion: b'g', ..Self::default() }
    }

    /// Lua has checked the text: its width and precision have two digits at most.
    pub fn parse(text: &'a [u8]) -> Self {
        let flags = text[1..].iter().take_while(|byte| b"-+ #0".contains(byte)).count();
        let mut form = Self { flags: &text[1..=flags], ..Self::default() };
        for &byte in &text[1 + flags..] {
            let size = form.precision.as_mut().unwrap_or(&mut form.width);
            match byte {
                b'0'..=b'9' => *size = *size * 10 + usize::from(byte - b'0'),
                b'.' => form.precision = Some(0),
                _ => form.conversion = byte,
            }
        }
        form
    }

    fn has(self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    /// Appends the number.
    pub fn print(self, number: f64, out: &mut Vec<u8>) {
        let start = out.len();
        let zeros_at = match self.conversion | 32 {
            b'c' => {
                out.push(to_integer(number) as u8);
                None
            }
            b'e' | b'f' | b'g' => self.float(number, out),
            _ => self.integer(number, out),
        };
        if self.conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        self.pad(start, zeros_at, out);
    }

    fn pad(self, start: usize, zeros_at: Option<usize>, out: &mut Vec<u8>) {
        while out.len() - start < self.width {
            match zeros_at {
                _ if self.has(b'-') => out.push(b' '),
                Some(at) if self.has(b'0') => out.insert(at, b'0'),
                _ => out.insert(start, b' '),
            }
        }
    }

    fn sign(self, is_negative: bool, out: &mut Vec<u8>) {
        out.extend(if is_negative {
            Some(b'-')
        } else {
            [b'+', b' '].into_iter().find(|&flag| self.has(flag))
        });
    }

    /// This and `float` give the place for any zeros that pad the number.
    fn integer(self, number: f64, out: &mut Vec<u8>) -> Option<usize> {
        let (mut magnitude, radix) = match self.conversion {
            b'd' | b'i' => {
                self.sign(to_integer(number) < 0, out);
                (to_integer(number).unsigned_abs(), 10)
            }
            b'u' => (to_unsigned(number), 10),
            b'o' => (to_unsigned(number), 8),
            _ => (to_unsigned(number), 16),
        };
        if radix == 16 && magnitude != 0 && self.has(b'#') {
            out.extend_from_slice(b"0x");
        }
        let start = out.len();
        while magnitude != 0 || out.len() - start < self.precision.unwrap_or(1) {
            out.insert(start, b"0123456789abcdef"[(magnitude % radix) as usize]);
            magnitude /= radix;
        }
        if radix == 8 && self.has(b'#') && out.get(start) != Some(&b'0') {
            out.insert(start, b'0');
        }
        self.precision.is_none().then_some(start)
    }

    fn float(self, number: f64, out: &mut Vec<u8>) -> Option<usize> {
        self.sign(number.is_sign_negative(), out);
        let (start, magnitude) = (out.len(), number.abs());
        let (conversion, precision) = (self.conversion | 32, self.precision.unwrap_or(6) as i32);
        if !number.is_finite() {
            out.extend_from_slice(if number.is_nan() { b"nan" } else { b"inf" });
            return None;
        }
        let trims = conversion == b'g' && !self.has(b'#');
        if trims && precision >= 14 && magnitude < 1e14 && magnitude.trunc() == magnitude {
            push_integer(out, magnitude as i64);
            return Some(start);
        }
        let mut decimal = Decimal::of(magnitude);
        let significant = match conversion {
            b'f' => decimal.point + precision,
            b'e' => precision + 1,
            _ => precision.max(1),
        };
        decimal.round(significant);
        let exponent = decimal.point - 1;
        let is_plain =
            conversion == b'f' || conversion == b'g' && (-4..significant).contains(&exponent);
        let point = if is_plain { decimal.point } else { 1 };
        let end = match conversion {
            b'f' => point + precision,
            _ if trims => decimal.digits.len() as i32,
            _ => significant,
        };
        (point.min(1) - 1..point).for_each(|at| out.push(decimal.digit(at)));
        if end > point || self.has(b'#') {
            out.push(b'.');
        }
        (point..end).for_each(|at| out.push(decimal.digit(at)));
        if !is_plain {
            out.push(b'e');
            Form::parse(b"%+.2d").integer(exponent.into(), out);
        }
        Some(start)
    }
}

/// 0.`digits` × 10^`point`. Neither the first digit nor the last is zero.
struct Decimal {
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    fn of(magnitude: f64) -> Self {
        const LIMB: u64 = 1_000_000_000;
        if magnitude == 0.0 {
            return Self { digits: Vec::new(), point: 1 };
        }
        let (field, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
        let (mantissa, twos) = (fraction | u64::from(field != 0) << 52, field.max(1) as i32 - 1075);
        let (mut limbs, mut left) = (vec![mantissa % LIMB, mantissa / LIMB], twos.unsigned_abs());
        while left > 0 {
            let (power, mut carry) = (left.min(12), 0);
            let factor = if twos < 0 { 5u64 } else { 2 }.pow(power);
            for limb in &mut limbs {
                let product = *limb * factor + carry;
                (*limb, carry) = (product % LIMB, product / LIMB);
            }
            if carry > 0 {
                limbs.push(carry);
            }
            left -= power;
        }
        let mut digits = Vec::with_capacity(limbs.len() * 9);
        for mut limb in limbs {
            for _ in 0..9 {
                digits.push(b'0' + (limb % 10) as u8);
                limb /= 10;
            }
        }
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        digits.reverse();
        let point = digits.len() as i32 + twos.min(0);
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        Self { digits, point }
    }

    fn digit(&self, at: i32) -> u8 {
        self.digits.get(at as usize).copied().unwrap_or(b'0')
    }

    /// Keeps the first `count` digits.
    fn round(&mut self, count: i32) {
        let is_tie = self.digit(count) == b'5' && self.digits.len() as i32 == count + 1;
        let goes_up =
            if is_tie { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= b'5' };
        self.digits.truncate(count.max(0) as usize);
        while self.digits.pop_if(|digit| *digit == if goes_up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            None => {}
        }
    }
}

/// # Safety
/// Here and in the two that follow, texts end in a zero byte and `out` has room for the result.
#[unsafe(no_mangle)]
unsafe extern "C" fn redlet_parse_number(text: *const c_char, out: *mut f64) -> c_int {
    unsafe { parse(CStr::from_ptr(text).to_bytes()).map(|number| *out = number).is_some().into() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn redlet_print_number(out: *mut u8, form: *const c_char, number: f64) {
    let mut text = Vec::with_capacity(32);
    unsafe {
        Form::parse(CStr::from_ptr(form).to_bytes()).print(number, &mut text);
        copy_out(&text, out);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn redlet_print_text(out: *mut u8, form: *const c_char, text: *const u8) {
    unsafe {
        let form = Form::parse(CStr::from_ptr(form).to_bytes());
        let bytes = (0..form.precision.unwrap_or(usize::MAX)).map(|at| *text.add(at));
        let mut text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        form.pad(0, None, &mut text);
        copy_out(&text, out);
    }
}

unsafe fn copy_out(text: &[u8], out: *mut u8) {
    unsafe {
        out.copy_from_nonoverlapping(text.as_ptr(), text.len());
        *out.add(text.len()) = 0;
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::Form;
    use proptest::prelude::*;
    use std::ffi::{CString, c_char, c_int};

    unsafe extern "C" {
        fn snprintf(out: *mut u8, len: usize, form: *const c_char, ...) -> c_int;
    }

    proptest! {
        #![proptest_config(crate::types::seeded(20_000))]
        #[test]
        fn prints_as_the_c_library_does(
            start in "%[-+ 0]{0,2}([1-9][0-9]?)?(\\.[0-9]{0,2})?",
            conversion in "[eEfgGdxXou]",
            number in prop_oneof![any::<f64>(), -1e4..1e4, (-9999..9999).prop_map(|n| f64::from(n) / 16.0)],
        ) {
            let (mut ours, mut theirs) = (Vec::new(), [0; 512]);
            Form::parse(format!("{start}{conversion}").as_bytes()).print(number, &mut ours);
            let is_float = "eEfgG".contains(&conversion);
            let size = if is_float { "" } else { "ll" };
            let form = CString::new(format!("{start}{size}{conversion}")).unwrap();
            let (out, form) = (theirs.as_mut_ptr(), form.as_ptr());
            let len = match &conversion[..] {
                _ if is_float => unsafe { snprintf(out, 512, form, number) },
                "d" => unsafe { snprintf(out, 512, form, super::to_integer(number)) },
                _ => unsafe { snprintf(out, 512, form, super::to_unsigned(number)) },
            };
            prop_assert_eq!(str::from_utf8(&ours), str::from_utf8(&theirs[..len as usize]));
        }
    }
}
