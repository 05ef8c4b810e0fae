//! What SCAN, HSCAN, SSCAN and ZSCAN share: the cursor, the options and the form of the reply.

use super::args::{self, Options, integer, to_usize};
use super::{Args, Context};
use crate::keyspace::DataType;
use crate::resp::{Error, Reply, Result, glob_matches, parse_i64};

pub struct Scan<'a> {
    pub cursor: u64,
    pub count: usize,
    pattern: Option<&'a [u8]>,
    /// SCAN's TYPE.
    pub type_name: Option<&'a [u8]>,
    /// HSCAN's NOVALUES.
    pub no_values: bool,
    /// The strings of the reply. They are gathered first, as the next cursor comes before them.
    pub found: Reply,
}

impl<'a> Scan<'a> {
    /// Reads the options of a scan of the keyspace, or of a collection whose type has that name.
    pub fn new(cursor: u64, options: Args<'a>, of: Option<&str>) -> Result<Self> {
        let found = Reply::with_room(64, 1024);
        let mut scan =
            Self { cursor, count: 10, pattern: None, type_name: None, no_values: false, found };
        let mut options = Options(options);
        while !options.is_empty() {
            if let Some(count) = options.value("COUNT") {
                scan.count = Some(to_usize(integer(count)?))
                    .filter(|&count| count > 0)
                    .ok_or(Error::Syntax)?;
            } else if let Some(pattern) = options.value("MATCH") {
                scan.pattern = args::pattern(pattern)?;
            } else if of.is_none()
                && let Some(name) = options.value("TYPE")
            {
                scan.type_name = Some(name);
            } else if options.flag("NOVALUES") {
                if of != Some("hash") {
                    return Err(Error::Text("ERR NOVALUES option can only be used in HSCAN"));
                }
                scan.no_values = true;
            } else {
                return Err(Error::Syntax);
            }
        }
        Ok(scan)
    }

    /// Adds a key, field or member to the reply if it matches the pattern, and says whether it did.
    pub fn offer(&mut self, name: &[u8]) -> bool {
        let matches = self.pattern.is_none_or(|pattern| glob_matches(pattern, name, false));
        if matches {
            self.found.bulk(name);
        }
        matches
    }

    pub fn reply(self, reply: &mut Reply, next_cursor: u64) {
        reply.array(2);
        reply.bulk_integer(next_cursor as i64);
        reply.array(self.found.tape().tokens.len());
        reply.append(self.found.tape());
    }
}

/// Takes what C's `strtoull` takes, but no negative number that Redis reads as an integer. Any other,
/// such as `-01`, is a cursor that no scan gave, so its value is of no account.
pub fn cursor(arg: &[u8]) -> Result<u64> {
    let digits = match arg.trim_ascii_start() {
        [b'+' | b'-', digits @ ..] if parse_i64(arg).is_none() => digits,
        text => text,
    };
    let digit = |number: u64, digit: &u8| {
        number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
    };
    digits
        .iter()
        .try_fold(0, digit)
        .filter(|_| !digits.is_empty())
        .ok_or(Error::Text("ERR invalid cursor"))
}

/// Runs `key cursor [options]`. `step` offers the collection's next elements and gives the next cursor.
pub fn scan_collection<T: DataType>(
    cx: &mut Context,
    args: Args,
    step: fn(&T, &mut Scan) -> u64,
) -> Result {
    let cursor = cursor(args[2])?;
    let collection = cx.db.read::<T>(args[1])?;
    // Redis does not look at the options if there is no such key.
    let options = if collection.is_some() { &args[3..] } else { &[] };
    let mut scan = Scan::new(cursor, options, Some(T::KIND.name()))?;
    let next = collection.map_or(0, |collection| step(collection, &mut scan));
    scan.reply(&mut cx.reply, next);
    Ok(())
}
