//! Taking over entries that are pending for another consumer.

use super::edit::{Edit, edit, need_group, unknown_option};
use super::ids::{self, reply_entry, reply_id};
use crate::commands::args::{Options, integer_in, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Reply, Result, parse_i64};
use crate::types::stream::{Group, Id, Log, increment};

pub const COMMANDS: &[Command] = &[XCLAIM, XAUTOCLAIM];

const DEFAULT_COUNT: usize = 100;
/// How many pending entries XAUTOCLAIM may look at for each that it may claim.
const LOOKS_A_CLAIM: usize = 10;

command! {
    /// Gives a consumer those of the named pending entries that have been idle for that many
    /// milliseconds, and replies with them. JUSTID replies with IDs alone, and counts no delivery.
    XCLAIM = "xclaim" "key group consumer min-idle-time:int id... [IDLE ms:int] [TIME unix-time-milliseconds:int] [RETRYCOUNT count:int] [FORCE] [JUSTID] [LASTID last-id]" -> "JUSTID => [string]; [(string, [string])]",
    xclaim, arity -6, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn xclaim(cx: &mut Context, args: Args) -> Result {
    edit(cx, args[1], &mut |edit, stream| {
        let (log, group) = need_group(stream, args)?;
        let mut claim = Claim::new(number(args[4], "min-idle-time", "XCLAIM")?, edit.now);
        let count = args[5..].iter().take_while(|arg| ids::parse(arg).is_ok()).count();
        let (named, options) = args[5..].split_at(count);
        let (named, last_id) = (ids::parse_all(named)?, claim.parse(Options(options), edit.now)?);
        if last_id > group.last_id {
            (group.last_id, edit.changed) = (last_id, true);
        }
        let (consumer, array) = (edit.attend(group, args[3]), edit.reply.begin());
        for id in named {
            claim.take(edit, log, group, consumer, id);
        }
        edit.reply.finish(array, Reply::array, claim.claimed);
        // An entry that was made to look idle may be what a reader with CLAIM waits for.
        edit.wakes = claim.claimed > 0;
        Ok(())
    })
}

command! {
    /// Goes through a group's pending entries from an ID on, and claims as XCLAIM does. Gives the ID
    /// to go on from (0-0 at the end), the entries, and the pending IDs whose entries were deleted.
    XAUTOCLAIM = "xautoclaim" "key group consumer min-idle-time:int start [COUNT count:int] [JUSTID]" -> "JUSTID => (string, [string], [string]); (string, [(string, [string])], [string])",
    xautoclaim, arity -6, [WRITE | FAST], [at(1, RW | DELETE)]
}
fn xautoclaim(cx: &mut Context, args: Args) -> Result {
    let mut claim = Claim::new(number(args[4], "min-idle-time", "XAUTOCLAIM")?, cx.db.now());
    let (start, mut count) = (ids::parse_start(args[5])?, DEFAULT_COUNT);
    let mut options = Options(&args[6..]);
    while !options.is_empty() {
        if options.flag("JUSTID") {
            claim.just_id = true;
        } else {
            let arg = options.value("COUNT").ok_or(Error::Syntax)?;
            count = to_usize(integer_in(arg, 1, i64::MAX / 16, "ERR COUNT must be > 0")?);
        }
    }
    edit(cx, args[1], &mut |edit, stream| {
        let (log, group) = need_group(stream, args)?;
        let (due, cursor) = claim.scan(log, group, start, count, edit.now);
        edit.reply.array(3);
        reply_id(edit.reply, cursor);
        let (consumer, array) = (edit.attend(group, args[3]), edit.reply.begin());
        let mut deleted = Vec::new();
        for id in due {
            if !claim.take(edit, log, group, consumer, id) {
                deleted.push(id);
            }
        }
        edit.reply.finish(array, Reply::array, claim.claimed);
        edit.reply.array(deleted.len());
        deleted.iter().for_each(|&id| reply_id(edit.reply, id));
        Ok(())
    })
}

struct Claim {
    min_idle: i64,
    /// When the entries are to have been delivered.
    time: i64,
    retry_count: Option<u64>,
    force: bool,
    just_id: bool,
    claimed: usize,
}

impl Claim {
    fn new(min_idle: i64, time: i64) -> Self {
        Self { min_idle, time, retry_count: None, force: false, just_id: false, claimed: 0 }
    }

    /// Reads XCLAIM's options, and gives LASTID.
    fn parse(&mut self, mut options: Options, now: i64) -> Result<Id> {
        let mut last_id = Id::MIN;
        while !options.is_empty() {
            if options.flag("FORCE") {
                self.force = true;
            } else if options.flag("JUSTID") {
                self.just_id = true;
            } else if let Some(idle) = options.value("IDLE") {
                self.time = now.wrapping_sub(number(idle, "IDLE option", "XCLAIM")?);
            } else if let Some(time) = options.value("TIME") {
                self.time = number(time, "TIME option", "XCLAIM")?;
            } else if let Some(count) = options.value("RETRYCOUNT") {
                self.retry_count = number(count, "RETRYCOUNT option", "XCLAIM")?.try_into().ok();
            } else if let Some(id) = options.value("LASTID") {
                last_id = ids::parse(id)?;
            } else {
                return Err(unknown_option("XCLAIM", options.take()?));
            }
        }
        if !(0..=now).contains(&self.time) {
            self.time = now;
        }
        Ok(last_id)
    }

    /// At most `count` pending IDs from `start` on that are idle or deleted, and the ID to go on from.
    fn scan(&self, log: &Log, group: &Group, start: Id, count: usize, now: i64) -> (Vec<Id>, Id) {
        let (mut due, mut next) = (Vec::new(), group.pending().ceiling(start));
        for _ in 0..count.saturating_mul(LOOKS_A_CLAIM) {
            let Some((id, delivery)) = next.filter(|_| due.len() < count) else { break };
            if delivery.is_idle_for(self.min_idle, now) || log.get(*id).is_none() {
                due.push(*id);
            }
            next = id.next().and_then(|from| group.pending().ceiling(from));
        }
        (due, next.map_or(Id::MIN, |row| row.0))
    }

    /// Claims `id` and replies with it, if it is due. Tells whether the entry exists: one that does
    /// not is pending no more.
    fn take(
        &mut self,
        edit: &mut Edit,
        log: &Log,
        group: &mut Group,
        owner: usize,
        id: Id,
    ) -> bool {
        let Some(entry) = log.get(id) else {
            edit.changed |= group.acknowledge(id);
            return false;
        };
        let count = match group.pending().get(id) {
            Some(delivery) if delivery.is_idle_for(self.min_idle, edit.now) => delivery.count,
            None if self.force => 1,
            _ => return true,
        };
        let count = self.retry_count.unwrap_or(if self.just_id { count } else { increment(count) });
        group.assign(id, Some(owner), self.time, count);
        group.consumers[owner].active = edit.now;
        if self.just_id {
            reply_id(edit.reply, id);
        } else {
            reply_entry(edit.reply, entry, 2);
        }
        (edit.changed, self.claimed) = (true, self.claimed + 1);
        true
    }
}

fn number(arg: &[u8], what: &str, command: &str) -> Result<i64> {
    parse_i64(arg).ok_or_else(|| {
        Error::join(&[b"ERR Invalid ", what.as_bytes(), b" argument for ", command.as_bytes()])
    })
}
