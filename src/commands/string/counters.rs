//! Strings that hold numbers.

use crate::commands::args::{Options, TimeUnit, integer};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Place, Ttl};
use crate::resp::{Error, LongDouble, Reply, Result, parse_i64, with_integer};

pub const COMMANDS: &[Command] = &[INCR, DECR, INCRBY, DECRBY, INCRBYFLOAT, INCREX];

const NOT_FINITE: Error = Error::Text("ERR increment would produce NaN or Infinity");

command! {
    /// Adds 1 to an integer, which starts at 0, and gives the result.
    INCR = "incr" "key" -> "integer",
    |cx, args| add(cx, args[1], 1), arity 2, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
command! {
    /// Takes 1 from an integer, which starts at 0, and gives the result.
    DECR = "decr" "key" -> "integer",
    |cx, args| add(cx, args[1], -1), arity 2, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
command! {
    /// Adds to an integer, which starts at 0, and gives the result.
    INCRBY = "incrby" "key increment:int" -> "integer",
    |cx, args| add(cx, args[1], integer(args[2])?), arity 3, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn add(cx: &mut Context, key: &[u8], increment: i64) -> Result {
    let mut place = cx.db.place(key);
    let sum = stored_integer(&place)?.checked_add(increment).ok_or(Error::Overflow)?;
    with_integer(sum, |text| place.edit_string(text, Ttl::Keep, "incrby"));
    cx.reply.integer(sum);
    Ok(())
}

command! {
    /// Takes from an integer, which starts at 0, and gives the result.
    DECRBY = "decrby" "key decrement:int" -> "integer",
    decrby, arity 3, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn decrby(cx: &mut Context, args: Args) -> Result {
    add(
        cx,
        args[1],
        integer(args[2])?.checked_neg().ok_or(Error::Text("ERR decrement would overflow"))?,
    )
}

command! {
    /// Adds to a decimal number, which starts at 0, and gives the result as text.
    INCRBYFLOAT = "incrbyfloat" "key increment:float" -> "string",
    incrbyfloat, arity 3, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn incrbyfloat(cx: &mut Context, args: Args) -> Result {
    let mut place = cx.db.place(args[1]);
    let sum = stored_float(&place)? + LongDouble::parse(args[2]).ok_or(Error::NotFloat)?;
    let text = Some(sum).filter(|sum| sum.is_finite()).map(text_of).ok_or(NOT_FINITE)?;
    place.edit_string(&text, Ttl::Keep, "incrbyfloat");
    cx.reply.bulk(&text);
    Ok(())
}

fn stored_integer(place: &Place) -> Result<i64> {
    place.string()?.map_or(Ok(0), integer)
}

fn stored_float(place: &Place) -> Result<LongDouble> {
    place.string()?.map_or(Some(LongDouble::ZERO), LongDouble::parse).ok_or(Error::NotFloat)
}

fn text_of(number: LongDouble) -> Vec<u8> {
    let mut text = Vec::with_capacity(32);
    number.format(&mut text);
    text
}

#[derive(Default)]
struct Increx<'a> {
    by_integer: Option<i64>,
    by_float: Option<LongDouble>,
    /// LBOUND and UBOUND.
    bounds: [Option<&'a [u8]>; 2],
    saturate: bool,
    time: Option<(TimeUnit, &'a [u8])>,
    persist: bool,
    /// ENX: the expiry is only for a key that has none.
    first_expiry: bool,
}

command! {
    /// Adds to a number and sets its expiry in one step. A result outside the bounds is refused or,
    /// with SATURATE, held at the bound. Gives the number and what was really added.
    INCREX = "increx" "key [BYFLOAT increment:float | BYINT increment:int] [SATURATE] [LBOUND lower:float] [UBOUND upper:float] [EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:int | PXAT unix-time-milliseconds:int | PERSIST] [ENX]" -> "BYFLOAT => (string, string); (integer, integer)",
    increx, arity -2, [WRITE | DENYOOM | FAST], [at(1, RW | ACCESS | UPDATE)]
}
fn increx(cx: &mut Context, args: Args) -> Result {
    let increx = Increx::parse(&args[2..])?;
    let deadline =
        increx.time.map(|(unit, time)| unit.positive_deadline(&mut cx.db, time)).transpose()?;
    let mut place = cx.db.place(args[1]);
    cx.reply.array(2);
    let (text, event) = match increx.by_float {
        Some(increment) => (increx.add_float(&place, increment, &mut cx.reply)?, "incrbyfloat"),
        None => (increx.add_integer(&place, &mut cx.reply)?, "incrby"),
    };
    let Some(text) = text else { return Ok(()) };
    let deadline = deadline.filter(|_| !increx.first_expiry || place.deadline().is_none());
    // A deadline that has passed only deletes the key.
    if deadline.is_none_or(|at| at > place.now()) {
        place.edit_string(&text, Ttl::Keep, event);
    }
    match deadline {
        Some(at) => place.expire_at(at),
        None if increx.persist => _ = place.persist(),
        _ => {}
    }
    Ok(())
}

impl<'a> Increx<'a> {
    fn parse(args: Args<'a>) -> Result<Self> {
        let (mut increx, mut options) = (Self::default(), Options(args));
        while !options.is_empty() {
            let has_increment = increx.by_integer.is_some() || increx.by_float.is_some();
            let has_expiry = increx.time.is_some() || increx.persist;
            if !has_increment && let Some(increment) = options.value("BYINT") {
                increx.by_integer = Some(parse_integer(increment, "Increment")?);
            } else if !has_increment && let Some(increment) = options.value("BYFLOAT") {
                let increment = Some(parse_float(increment, "Increment")?)
                    .filter(|increment| increment.is_finite());
                increx.by_float =
                    Some(increment.ok_or(Error::Text("ERR BYFLOAT increment cannot be Infinity"))?);
            } else if increx.bounds[0].is_none()
                && let Some(bound) = options.value("LBOUND")
            {
                increx.bounds[0] = Some(bound);
            } else if increx.bounds[1].is_none()
                && let Some(bound) = options.value("UBOUND")
            {
                increx.bounds[1] = Some(bound);
            } else if !has_expiry && let Some(time) = options.time() {
                increx.time = Some(time);
            } else if !increx.saturate && options.flag("SATURATE") {
                increx.saturate = true;
            } else if !has_expiry && !increx.first_expiry && options.flag("PERSIST") {
                increx.persist = true;
            } else if !increx.persist && !increx.first_expiry && options.flag("ENX") {
                increx.first_expiry = true;
            } else {
                return Err(Error::Syntax);
            }
        }
        if increx.by_float.is_some() {
            increx.float_bounds().map(drop)
        } else {
            increx.integer_bounds().map(drop)
        }?;
        if increx.first_expiry && increx.time.is_none() {
            return Err(Error::Text("ERR ENX flag requires an expiration"));
        }
        Ok(increx)
    }

    fn integer_bounds(&self) -> Result<[i64; 2]> {
        self.bounds(parse_integer, [i64::MIN, i64::MAX])
    }

    fn float_bounds(&self) -> Result<[LongDouble; 2]> {
        self.bounds(parse_float, [-LongDouble::MAX, LongDouble::MAX])
    }

    fn bounds<T: PartialOrd>(
        &self,
        parse: fn(&[u8], &str) -> Result<T>,
        [least, most]: [T; 2],
    ) -> Result<[T; 2]> {
        let lower = self.bounds[0].map_or(Ok(least), |bound| parse(bound, "LBOUND"))?;
        let upper = self.bounds[1].map_or(Ok(most), |bound| parse(bound, "UBOUND"))?;
        if lower > upper {
            return Err(Error::Text("ERR LBOUND can't be greater than UBOUND"));
        }
        Ok([lower, upper])
    }

    /// Replies, and gives the text to store unless the increment is refused.
    fn add_integer(&self, place: &Place, reply: &mut Reply) -> Result<Option<Vec<u8>>> {
        let (old, increment) = (stored_integer(place)?, self.by_integer.unwrap_or(1));
        let [lower, upper] = self.integer_bounds()?;
        let held = old.saturating_add(increment).max(lower).min(upper);
        let new = Some(held).filter(|_| self.saturate || old.checked_add(increment) == Some(held));
        reply.integer(new.unwrap_or(old));
        reply.integer(
            new.unwrap_or(old)
                .checked_sub(old)
                .ok_or(Error::Text("ERR applied increment would overflow"))?,
        );
        Ok(new.map(|new| with_integer(new, <[u8]>::to_vec)))
    }

    fn add_float(
        &self,
        place: &Place,
        increment: LongDouble,
        reply: &mut Reply,
    ) -> Result<Option<Vec<u8>>> {
        let old = Some(stored_float(place)?)
            .filter(|old| old.is_finite())
            .ok_or(Error::Text("ERR value cannot be Infinity"))?;
        let [lower, upper] = self.float_bounds()?;
        let sum = old + increment;
        let held = sum.max(lower).min(upper);
        let new = Some(held).filter(|_| self.saturate || held == sum);
        for number in [new.unwrap_or(old), new.unwrap_or(old) + -old] {
            let text = Some(number).filter(|number| number.is_finite()).map(text_of);
            let text = text.ok_or(Error::Text("ERR applied increment would be Infinity"))?;
            reply.decimal(&text);
        }
        Ok(new.map(text_of))
    }
}

fn parse_integer(arg: &[u8], name: &str) -> Result<i64> {
    parse_i64(arg).ok_or_else(|| {
        Error::join(&[b"ERR ", name.as_bytes(), b" is not an integer or out of range"])
    })
}

fn parse_float(arg: &[u8], name: &str) -> Result<LongDouble> {
    LongDouble::parse(arg)
        .ok_or_else(|| Error::join(&[b"ERR ", name.as_bytes(), b" is not a valid float"]))
}
