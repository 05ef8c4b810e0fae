//! How contexts find their owner, and when they give up on one.
//!
//! The browser passes the lock on when its holder closes or crashes. A frozen holder keeps it, and
//! may even answer messages, so it is judged by progress alone: a context whose calls have gone
//! unanswered for a while asks once more, and then steals the lock.
//!
//! Every message between contexts begins: version, kind, whether the sender's build has Lua.

use crate::resp::frame::{Reader, put_numbers};

/// Of the messages and of the reply tape. It must stay the first number of a message.
const VERSION: u64 = 1;

const PATIENCE_MS: i64 = 2_000;
/// After the last warning, this and up to as much again, so that contexts do not steal together.
const GRACE_MS: i64 = 400;
/// A client that only listens checks this often that its owner still runs.
pub const PROBE_MS: i64 = 2_000;
/// An owner that is busy with the store says so this often.
pub const REPORT_MS: i64 = 400;

pub mod kind {
    /// A context is in the queue for the lock, and wants to hear from the owner.
    pub const WHO: u64 = 0;
    /// The owner is getting on with the store.
    pub const BUSY: u64 = 1;
    /// The owner is ready. Then: its id, the database's id, its term.
    pub const SERVING: u64 = 2;
    /// Then: the owner's id, and a client's request.
    pub const REQUEST: u64 = 3;
    pub const RESPONSE: u64 = 4;
    /// The owner's engine trapped.
    pub const CRASHED: u64 = 5;
}

pub enum Header {
    Ours { kind: u64, has_lua: bool },
    Newer,
}

impl Header {
    pub fn begin(kind: u64, has_lua: bool) -> Vec<u8> {
        let mut out = Vec::new();
        put_numbers(&mut out, &[VERSION, kind, has_lua.into()]);
        out
    }

    /// `None` for a message from an older version, whose sender stops when it hears from this one.
    pub fn read(reader: &mut Reader) -> Option<Self> {
        match reader.varint()? {
            VERSION => reader.numbers().map(|[kind, lua]| Self::Ours { kind, has_lua: lua != 0 }),
            version => (version > VERSION).then_some(Self::Newer),
        }
    }
}

/// One run of one owner: a reload in the same context makes another.
#[derive(Clone, Copy)]
pub struct Leader {
    pub id: u64,
    pub database: u64,
    pub term: u64,
}

impl Leader {
    /// Terms tie when there was no room for a seal, and start again when the store is cleared.
    pub fn replaces(&self, other: &Self) -> bool {
        self.id != other.id && (self.database != other.database || self.term >= other.term)
    }
}

pub enum Verdict {
    Wait,
    Warn,
    Steal,
}

#[derive(Default)]
pub struct Patience {
    pub deadline: Option<i64>,
    has_warned: bool,
    /// Each steal doubles the patience, so that a slow batch is at last left to finish.
    steals: u32,
}

impl Patience {
    /// The owner has shown progress, or is not needed.
    pub fn renew(&mut self) {
        (self.deadline, self.has_warned) = (None, false);
    }

    /// An owner has answered.
    pub fn reward(&mut self) {
        self.steals = 0;
        self.renew();
    }

    /// To be called while calls are unanswered. Warning and stealing take a timer each, so a context
    /// that was frozen itself first reads the messages that came meanwhile.
    pub fn judge(&mut self, now: i64, random: u64) -> Verdict {
        let patience = PATIENCE_MS << self.steals.min(5);
        let deadline = self.deadline.insert(self.deadline.unwrap_or(i64::MAX).min(now + patience));
        if now < *deadline {
            Verdict::Wait
        } else if self.has_warned {
            self.steals += 1;
            (self.deadline, self.has_warned) = (Some(now + patience * 2), false);
            Verdict::Steal
        } else {
            (*deadline, self.has_warned) =
                (now + GRACE_MS + (random % GRACE_MS as u64) as i64, true);
            Verdict::Warn
        }
    }
}
