//! XTRIM, and the options that XADD shares with it.

use super::edit::edit;
use super::ids;
use crate::commands::args::{Options, choice, integer};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result};
use crate::types::Limits;
use crate::types::stream::{References, Threshold, Trim};

pub const COMMANDS: &[Command] = &[XTRIM];

command! {
    /// Removes the oldest entries of a stream, down to a length or up to an ID, and counts them.
    /// With `~` it removes only whole nodes, which is quicker and may leave a few more.
    XTRIM = "xtrim" "key <MAXLEN | MINID> [= | ~] threshold [LIMIT count:int] [KEEPREF | DELREF | ACKED]" -> "integer",
    xtrim, arity -4, [WRITE | QUICK], [at(1, RW | DELETE)]
}
fn xtrim(cx: &mut Context, args: Args) -> Result {
    let (mut options, mut given) = (Options(&args[2..]), TrimOptions::default());
    while given.take(&mut options)? {}
    options.finish()?;
    if given.threshold.is_none() && given.limit.is_none_or(|limit| limit == 0) {
        return Err(Error::Text("ERR syntax error, XTRIM must be called with a trimming strategy"));
    }
    let trim = given.finish(&cx.limits)?;
    edit(cx, args[1], &mut |edit, stream| {
        let removed = stream.zip(trim).map_or(0, |(s, trim)| s.trim(trim, given.references()));
        edit.removed(removed, "xtrim");
        edit.reply.count(removed);
        Ok(())
    })
}

#[derive(Default)]
pub struct TrimOptions {
    threshold: Option<Threshold>,
    approximate: bool,
    limit: Option<u64>,
    references: Option<References>,
}

impl TrimOptions {
    /// Takes the next option, if it is about trimming.
    pub fn take(&mut self, options: &mut Options) -> Result<bool> {
        if let Some(arg) = options.value("MAXLEN") {
            let len = not_negative(self.threshold_arg(arg, options)?, "MAXLEN")?;
            self.threshold = Some(Threshold::MaxLen(len));
        } else if let Some(arg) = options.value("MINID") {
            let id = ids::parse(self.threshold_arg(arg, options)?)?;
            self.threshold = Some(Threshold::MinId(id));
        } else if let Some(arg) = options.value("LIMIT") {
            self.limit = Some(not_negative(arg, "LIMIT")?);
        } else {
            return Ok(take_references(options, &mut self.references));
        }
        Ok(true)
    }

    pub fn references(&self) -> References {
        self.references.unwrap_or(References::Keep)
    }

    pub fn finish(&self, limits: &Limits) -> Result<Option<Trim>> {
        let limit = match (self.limit, limits.stream_node_max_entries as u64) {
            (Some(1..), _) if self.threshold.is_none() => {
                return Err(Error::Text(
                    "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy",
                ));
            }
            (Some(_), _) if !self.approximate => {
                return Err(Error::Text(
                    "ERR syntax error, LIMIT cannot be used without the special ~ option",
                ));
            }
            (Some(limit @ 1..), _) => limit,
            // A hundred nodes' worth, so that one command does a bounded amount of work.
            (None, 0) if self.approximate => 10_000,
            (None, node) if self.approximate => 100 * node.min(10_000),
            _ => u64::MAX,
        };
        Ok(self.threshold.map(|threshold| Trim { threshold, approximate: self.approximate, limit }))
    }

    /// The threshold: `arg`, or the argument after it if `arg` is `~` or `=`.
    fn threshold_arg<'a>(&mut self, arg: &'a [u8], options: &mut Options<'a>) -> Result<&'a [u8]> {
        if self.threshold.is_some() {
            return Err(Error::Text(
                "ERR syntax error, MAXLEN and MINID options at the same time are not compatible",
            ));
        }
        self.approximate = arg == b"~";
        Ok(if self.approximate || arg == b"=" { options.take().unwrap_or(arg) } else { arg })
    }
}

/// Takes KEEPREF, DELREF or ACKED, unless one of them came before.
pub fn take_references(options: &mut Options, references: &mut Option<References>) -> bool {
    let next = options.0.first().filter(|_| references.is_none());
    let Some(Ok(chosen)) = next.map(|arg| choice(arg, "KEEPREF DELREF ACKED")) else {
        return false;
    };
    *references = Some([References::Keep, References::Delete, References::Acknowledged][chosen]);
    options.take().is_ok()
}

fn not_negative(arg: &[u8], token: &str) -> Result<u64> {
    let error = |_| Error::join(&[b"ERR The ", token.as_bytes(), b" argument must be >= 0."]);
    integer(arg)?.try_into().map_err(error)
}
