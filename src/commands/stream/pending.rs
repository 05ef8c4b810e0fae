//! The entries that a group has delivered: listing, acknowledging and releasing them.

use super::edit::{edit, find_group, need_group, no_key_or_group, unknown_option};
use super::ids::{self, reply_id};
use crate::commands::args::{Options, choice, integer, integer_in, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Reply, Result};
use crate::types::stream::{Group, Id};
use crate::types::{Keyed, Stream};

pub const COMMANDS: &[Command] = &[XACK, XNACK, XPENDING];

command! {
    /// Takes entries off a group's pending list, and counts those that were on it.
    XACK = "xack" "key group id..." -> "integer",
    xack, arity -4, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn xack(cx: &mut Context, args: Args) -> Result {
    edit(cx, args[1], &mut |edit, stream| {
        let mut acknowledged = 0;
        if let Some((_, group)) = find_group(stream, args[2]) {
            for id in ids::parse_all(&args[3..])? {
                acknowledged += usize::from(group.acknowledge(id));
            }
        }
        edit.changed = acknowledged > 0;
        edit.reply.count(acknowledged);
        Ok(())
    })
}

command! {
    /// Gives pending entries back to their group, for any consumer to claim at once, and counts them.
    /// SILENT takes one off an entry's count of deliveries, FAIL keeps it, and FATAL makes it the
    /// greatest integer. FORCE also releases entries that are not pending.
    XNACK = "xnack" "key group <SILENT | FAIL | FATAL> IDS numids:int id... [RETRYCOUNT count:int] [FORCE]" -> "integer",
    xnack, arity -7, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn xnack(cx: &mut Context, args: Args) -> Result {
    const SILENT: usize = 0;
    const FAIL: usize = 1;
    edit(cx, args[1], &mut |edit, stream| {
        let (log, group) = need_group(stream, args)?;
        let mode = choice(args[3], "SILENT FAIL FATAL")
            .map_err(|_| Error::Text("ERR mode must be SILENT, FAIL, or FATAL"))?;
        let Release { named, retry_count, force } = Release::parse(Options(&args[4..]))?;
        let mut released = 0;
        for id in ids::parse_all(named)? {
            let count = match group.pending().get(id) {
                Some(delivery) => delivery.count,
                None if force && log.get(id).is_some() => 0,
                None => continue,
            };
            let count = retry_count.unwrap_or(match mode {
                SILENT => count.saturating_sub(1),
                FAIL => count,
                _ => i64::MAX as u64,
            });
            group.assign(id, None, 0, count);
            (edit.changed, edit.wakes, released) = (true, true, released + 1);
        }
        edit.reply.count(released);
        Ok(())
    })
}

#[derive(Default)]
struct Release<'a> {
    named: Args<'a>,
    retry_count: Option<u64>,
    force: bool,
}

impl<'a> Release<'a> {
    fn parse(mut options: Options<'a>) -> Result<Self> {
        let mut release = Self::default();
        while !options.is_empty() {
            if let Some(count) = options.value("IDS") {
                let not_positive = "ERR numids must be a positive integer";
                let too_few = "ERR number of IDs doesn't match numids";
                let count = to_usize(integer_in(count, 1, i32::MAX.into(), not_positive)?);
                release.named = options.0.split_off(..count).ok_or(Error::Text(too_few))?;
            } else if let Some(count) = options.value("RETRYCOUNT") {
                let negative = |_| Error::Text("ERR Invalid RETRYCOUNT value, must be >= 0");
                release.retry_count = Some(integer(count)?.try_into().map_err(negative)?);
            } else if options.flag("FORCE") {
                release.force = true;
            } else {
                return Err(unknown_option("XNACK", options.take()?));
            }
        }
        if release.named.is_empty() {
            return Err(Error::Text("ERR syntax error, expected IDS keyword"));
        }
        Ok(release)
    }
}

command! {
    /// Sums up a group's pending entries: their count, first and last ID, and count by consumer.
    /// With a range, it lists them, each with its consumer, idle time and count of deliveries.
    XPENDING = "xpending" "key group [[IDLE min-idle-time:int] start end count:int [consumer]]" -> "start => [(string, string, integer, integer)]; (integer, string?, string?, [(string, string)]?)",
    xpending, arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn xpending(cx: &mut Context, args: Args) -> Result {
    let query = (args.len() > 3).then(|| Query::parse(args)).transpose()?;
    let now = cx.db.now();
    let group = cx.db.read::<Box<Stream>>(args[1])?.and_then(|stream| stream.groups.find(args[2]));
    let group = group.ok_or_else(|| no_key_or_group(args[1], args[2], ""))?;
    match query {
        Some(query) => query.reply(&mut cx.reply, group, now),
        None => reply_summary(&mut cx.reply, group),
    }
    Ok(())
}

fn reply_summary(reply: &mut Reply, group: &Group) {
    let pending = group.pending();
    reply.array(4);
    reply.count(pending.len());
    for end in [pending.ceiling(Id::MIN), pending.floor(Id::MAX)] {
        match end {
            Some(&(id, _)) => reply_id(reply, id),
            None => reply.null(),
        }
    }
    if pending.is_empty() {
        return reply.null_array();
    }
    let (array, mut len) = (reply.begin(), 0);
    for consumer in group.consumers.iter().filter(|consumer| !consumer.pending().is_empty()) {
        reply.array(2);
        reply.bulk(consumer.key());
        reply.bulk_integer(consumer.pending().len() as i64);
        len += 1;
    }
    reply.finish(array, Reply::array, len);
}

struct Query<'a> {
    min_idle: i64,
    count: usize,
    start: Id,
    end: Id,
    consumer: Option<&'a [u8]>,
}

impl<'a> Query<'a> {
    fn parse(args: Args<'a>) -> Result<Self> {
        if !(6..=9).contains(&args.len()) {
            return Err(Error::Syntax);
        }
        let mut options = Options(&args[3..]);
        let min_idle = options.value("IDLE").map_or(Ok(0), integer)?;
        let [start, end, count, rest @ ..] = options.0 else { return Err(Error::Syntax) };
        let count = to_usize(integer(count)?);
        let (start, end) = (ids::parse_start(start)?, ids::parse_end(end)?);
        Ok(Self { min_idle, count, start, end, consumer: rest.first().copied() })
    }

    fn reply(&self, reply: &mut Reply, group: &Group, now: i64) {
        let consumer = self.consumer.map(|name| group.consumers.find(name));
        let next = |from| match consumer {
            Some(consumer) => Some(consumer?.pending().ceiling(from)?.0),
            None => Some(group.pending().ceiling(from)?.0),
        };
        let (array, mut len, mut from) = (reply.begin(), 0, Some(self.start));
        while len < self.count
            && let Some(id) = from.and_then(next).filter(|&id| id <= self.end)
            && let Some(delivery) = group.pending().get(id)
        {
            from = id.next();
            if delivery.is_idle_for(self.min_idle, now) {
                reply.array(4);
                reply_id(reply, id);
                reply.bulk(delivery.owner().unwrap_or_default());
                reply.integer(if delivery.owner().is_some() { delivery.idle(now) } else { -1 });
                reply.integer(delivery.count as i64);
                len += 1;
            }
        }
        reply.finish(array, Reply::array, len);
    }
}
