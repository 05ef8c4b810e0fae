//! Reading arguments: numbers, options, index ranges and times, with Redis's errors.

use super::Args;
use crate::keyspace::{DATABASES, Keyspace};
use crate::resp::{
    Error, LongDouble, MAX_GLOB_LEN, Result, parse_f64, parse_f64_loosely, parse_i64, with_integer,
};
use std::ops::Range;

/// Whether an argument is `token`, in any letter case.
#[inline(never)]
pub fn is(arg: &[u8], token: &str) -> bool {
    arg.eq_ignore_ascii_case(token.as_bytes())
}

/// The words of a list that spaces divide. One string is smaller in the wasm than a slice of them.
pub fn words(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|&byte| byte == b' ')
}

/// Which of the space-divided `tokens` an argument is. Any other is a syntax error.
pub fn choice(arg: &[u8], tokens: &str) -> Result<usize> {
    words(tokens).position(|token| token.eq_ignore_ascii_case(arg)).ok_or(Error::Syntax)
}

/// A glob pattern, or `None` for the one that matches everything.
pub fn pattern(arg: &[u8]) -> Result<Option<&[u8]>> {
    match arg {
        b"*" => Ok(None),
        _ if arg.len() > MAX_GLOB_LEN => {
            Err(Error::Text("ERR the pattern is longer than 16384 bytes"))
        }
        _ => Ok(Some(arg)),
    }
}

pub fn integer(arg: &[u8]) -> Result<i64> {
    parse_i64(arg).ok_or(Error::NotInteger)
}

/// An integer in `min..=max`. `error` is for any other argument.
pub fn integer_in(arg: &[u8], min: i64, max: i64, error: &'static str) -> Result<i64> {
    parse_i64(arg).filter(|number| (min..=max).contains(number)).ok_or(Error::Text(error))
}

/// An integer in `min..=max`, with Redis's general errors.
pub fn integer_between(arg: &[u8], min: i64, max: i64) -> Result<i64> {
    let number = integer(arg)?;
    if (min..=max).contains(&number) {
        return Ok(number);
    }
    Err(with_integer(min, |min| {
        with_integer(max, |max| {
            Error::join(&[b"ERR value is out of range, value must between ", min, b" and ", max])
        })
    }))
}

/// A count that is not negative. Any other argument "must be positive".
pub fn count(arg: &[u8]) -> Result<usize> {
    parse_i64(arg).filter(|&count| count >= 0).map(to_usize).ok_or(Error::NotPositive)
}

/// Clamps a number to what a `usize` holds, as no collection is longer.
#[inline]
pub fn to_usize(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

/// A limit for which 0 means none.
pub fn limit(number: i64) -> usize {
    if number == 0 { usize::MAX } else { to_usize(number) }
}

/// How many keys follow.
pub fn numkeys(arg: &[u8]) -> Result<usize> {
    integer_in(arg, 1, i64::MAX, "ERR numkeys should be greater than 0").map(to_usize)
}

/// `numkeys key... end [COUNT count]`, as LMPOP and ZMPOP take it.
pub struct MultiPop<'a> {
    pub keys: Args<'a>,
    /// Which of the tokens for the ends was given.
    pub end: usize,
    pub count: usize,
}

impl<'a> MultiPop<'a> {
    pub fn parse(args: Args<'a>, ends: &str) -> Result<Self> {
        let (keys, rest) = args[1..].split_at_checked(numkeys(args[0])?).ok_or(Error::Syntax)?;
        let mut options = Options(rest);
        let end = choice(options.take()?, ends)?;
        let count = options.value("COUNT").unwrap_or(b"1");
        let count = integer_in(count, 1, i64::MAX, "ERR count should be greater than 0")?;
        options.finish().map(|()| Self { keys, end, count: to_usize(count) })
    }
}

pub fn float(arg: &[u8]) -> Result<f64> {
    parse_f64(arg).ok_or(Error::NotFloat)
}

/// The number of a database.
pub fn database(arg: &[u8]) -> Result<usize> {
    database_in_range(integer_between(arg, i32::MIN.into(), i32::MAX.into())?)
}

pub fn database_in_range(db: i64) -> Result<usize> {
    usize::try_from(db)
        .ok()
        .filter(|&db| db < DATABASES)
        .ok_or(Error::Text("ERR DB index is out of range"))
}

/// The elements from `start` to `stop`, both included, where a negative index counts from the end.
#[inline]
pub fn index_range(start: i64, stop: i64, len: usize) -> Range<usize> {
    let from_start = |index: i64| if index < 0 { index + len as i64 } else { index };
    let end = to_usize(from_start(stop).saturating_add(1)).min(len);
    to_usize(from_start(start)).min(end)..end
}

/// The deadline of a blocking command whose timeout is in seconds. It has none for 0.
pub fn timeout_seconds(db: &mut Keyspace, arg: &[u8]) -> Result<Option<i64>> {
    // Redis reads a long double, so a number too small for a double is still not 0.
    let beyond_double = || LongDouble::parse(arg).and(parse_f64_loosely(arg));
    let seconds = parse_f64(arg)
        .or_else(|| beyond_double().map(|seconds| seconds + f64::MIN_POSITIVE.copysign(seconds)))
        .ok_or(Error::Text("ERR timeout is not a float or out of range"))?;
    if seconds * 1000.0 > i64::MAX as f64 {
        return Err(TIMEOUT_RANGE);
    }
    deadline_after(db, (seconds * 1000.0).ceil() as i64)
}

/// As `timeout_seconds`, for whole milliseconds.
pub fn timeout_milliseconds(db: &mut Keyspace, arg: &[u8]) -> Result<Option<i64>> {
    deadline_after(
        db,
        parse_i64(arg).ok_or(Error::Text("ERR timeout is not an integer or out of range"))?,
    )
}

const TIMEOUT_RANGE: Error = Error::Text("ERR timeout is out of range");

fn deadline_after(db: &mut Keyspace, milliseconds: i64) -> Result<Option<i64>> {
    match milliseconds {
        ..0 => Err(Error::Text("ERR timeout is negative")),
        0 => Ok(None),
        _ => db.now().checked_add(milliseconds).map(Some).ok_or(TIMEOUT_RANGE),
    }
}

/// How a command writes a time of expiry.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeUnit {
    Seconds,
    Milliseconds,
    UnixSeconds,
    UnixMilliseconds,
}

impl TimeUnit {
    /// The unit that the option EX, PX, EXAT or PXAT names.
    pub fn of_option(arg: &[u8]) -> Option<Self> {
        const UNITS: [(&str, TimeUnit); 4] = [
            ("EX", TimeUnit::Seconds),
            ("PX", TimeUnit::Milliseconds),
            ("EXAT", TimeUnit::UnixSeconds),
            ("PXAT", TimeUnit::UnixMilliseconds),
        ];
        UNITS.iter().find(|unit| is(arg, unit.0)).map(|unit| unit.1)
    }

    pub fn milliseconds(self) -> i64 {
        if matches!(self, Self::Seconds | Self::UnixSeconds) { 1000 } else { 1 }
    }

    /// The Unix milliseconds from which the unit counts.
    pub fn origin(self, db: &mut Keyspace) -> i64 {
        if matches!(self, Self::Seconds | Self::Milliseconds) { db.now() } else { 0 }
    }

    /// The deadline in Unix milliseconds.
    pub fn deadline(self, db: &mut Keyspace, time: i64) -> Result<i64> {
        time.checked_mul(self.milliseconds())
            .and_then(|time| time.checked_add(self.origin(db)))
            .ok_or(Error::ExpireTime)
    }

    /// As `deadline`, for an argument that must be above zero, as SET's must.
    pub fn positive_deadline(self, db: &mut Keyspace, arg: &[u8]) -> Result<i64> {
        match integer(arg)? {
            ..=0 => Err(Error::ExpireTime),
            time => self.deadline(db, time),
        }
    }
}

/// The options that follow a command's fixed arguments, read from the front.
#[derive(Clone, Copy)]
pub struct Options<'a>(pub Args<'a>);

impl<'a> Options<'a> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the next argument if it is `token`.
    pub fn flag(&mut self, token: &str) -> bool {
        self.values::<0>(token).is_some()
    }

    /// Takes `token` and gives the argument after it, if both are there.
    pub fn value(&mut self, token: &str) -> Option<&'a [u8]> {
        self.values(token).map(|[value]| value)
    }

    /// Takes `token` and gives the `N` arguments after it, if all are there.
    pub fn values<const N: usize>(&mut self, token: &str) -> Option<[&'a [u8]; N]> {
        let (values, rest) =
            self.0.split_first().filter(|(first, _)| is(first, token))?.1.split_first_chunk()?;
        self.0 = rest;
        Some(*values)
    }

    /// Takes the next argument, whatever it is. With none, that is a syntax error.
    pub fn take(&mut self) -> Result<&'a [u8]> {
        self.0.split_off_first().copied().ok_or(Error::Syntax)
    }

    /// Takes EX, PX, EXAT or PXAT, with its time.
    pub fn time(&mut self) -> Option<(TimeUnit, &'a [u8])> {
        let ([option, time], rest) = self.0.split_first_chunk()?;
        let unit = TimeUnit::of_option(option)?;
        self.0 = rest;
        Some((unit, time))
    }

    /// A syntax error unless every argument was taken.
    pub fn finish(self) -> Result {
        if self.is_empty() { Ok(()) } else { Err(Error::Syntax) }
    }
}
