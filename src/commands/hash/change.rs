//! What a command does to the deadlines of fields.

use crate::commands::args::{TimeUnit, integer};
use crate::commands::{Args, Context};
use crate::keyspace::Keyspace;
use crate::resp::{Error, Reply, Result};
use crate::types::Hash;

/// What to do with a field's deadline.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Keep,
    Clear,
    At(i64),
    /// The field goes, as it does when its new deadline has passed already.
    Delete,
}

impl Change {
    /// Reads a time as a field's deadline.
    pub fn deadline(db: &mut Keyspace, unit: TimeUnit, time: &[u8]) -> Result<i64> {
        let time @ 0.. = integer(time)? else {
            return Err(Error::Text("ERR invalid expire time, must be >= 0"));
        };
        Some(unit.deadline(db, time)?)
            .filter(|&at| at <= Hash::MAX_DEADLINE)
            .ok_or(Error::ExpireTime)
    }

    pub fn expire_at(db: &mut Keyspace, at: i64) -> Self {
        if at <= db.now() { Self::Delete } else { Self::At(at) }
    }

    pub fn event(self) -> &'static str {
        match self {
            Self::Keep => "",
            Self::Clear => "hpersist",
            Self::At(_) => "hexpire",
            Self::Delete => "hdel",
        }
    }

    /// Makes the change to a field that exists, and says whether anything changed.
    pub fn apply(self, hash: &mut Hash, field: &[u8]) -> bool {
        match self {
            Self::At(at) => hash.set_deadline(field, Some(at)),
            Self::Clear
                if hash.next_deadline().is_some() && hash.deadline(field).flatten().is_some() =>
            {
                hash.set_deadline(field, None)
            }
            Self::Delete => return hash.remove(field),
            Self::Keep | Self::Clear => return false,
        }
        true
    }
}

/// Replies for one field, which it may change, and says whether it did.
pub type Step<'a> = &'a dyn Fn(&mut Hash, &[u8], &mut Reply) -> bool;

/// Runs `step` on each field, and replies with an array. A missing key is an empty hash. As in
/// Redis, a key of another type is reported before an error in the arguments is.
pub fn each_field(
    cx: &mut Context,
    key: &[u8],
    fields: Result<Args>,
    event: &'static str,
    step: Step,
) -> Result {
    let mut hash = cx.db.write_or_create::<Hash>(key)?;
    let fields = fields?;
    cx.reply.array(fields.len());
    hash.update(event, |hash| {
        fields.iter().filter(|field| step(hash, field, &mut cx.reply)).count()
    });
    Ok(())
}
