//! `FIELDS numfields field…`. Redis has several parsers for it, each with its own errors.

use crate::commands::args::{Options, integer_in, is};
use crate::commands::{Args, quoted};
use crate::resp::{Error, Result};

/// Reads the fields where they must be all that follows the key.
pub fn only_fields(args: Args<'_>) -> Result<Args<'_>> {
    if !is(args[2], "FIELDS") {
        return Err(Error::Text(
            "ERR Mandatory argument FIELDS is missing or not at the right position",
        ));
    }
    let count =
        integer_in(args[3], 1, i64::MAX, "ERR Number of fields must be a positive integer")?;
    if count != args.len() as i64 - 4 {
        return Err(Error::Text(
            "ERR The `numfields` parameter must match the number of arguments",
        ));
    }
    Ok(&args[4..])
}

/// How a command that also has options reads its fields.
pub struct FieldList {
    /// The arguments for each field: 2 if a value follows it.
    pub width: usize,
    /// The error if fewer than `least` arguments follow FIELDS.
    pub cut_short: Error,
    pub least: usize,
    pub bad_count: &'static str,
}

impl FieldList {
    /// Reads the fields, and options on either side of them. `option` takes the next argument if it
    /// knows it, and says whether it did.
    pub fn parse<'a>(
        &self,
        args: Args<'a>,
        option: &mut dyn FnMut(&mut Options<'a>) -> Result<bool>,
    ) -> Result<Args<'a>> {
        let (mut options, mut fields) = (Options(args), None);
        while let Some(next) = options.0.first() {
            if options.flag("FIELDS") {
                if fields.is_some() {
                    return Err(Error::Text("ERR FIELDS keyword specified multiple times"));
                }
                fields = Some(self.take_fields(&mut options)?);
            } else if !option(&mut options)? {
                return Err(Error::join(&[b"ERR unknown argument: ", quoted(next, usize::MAX)]));
            }
        }
        fields.ok_or(Error::Text("ERR missing FIELDS argument"))
    }

    fn take_fields<'a>(&self, options: &mut Options<'a>) -> Result<Args<'a>> {
        if options.0.len() < self.least {
            return Err(self.cut_short.clone());
        }
        let count = integer_in(options.take()?, 1, i32::MAX.into(), self.bad_count)? as usize;
        options
            .0
            .split_off(..count * self.width)
            .ok_or(Error::Text("ERR wrong number of arguments"))
    }
}
