//! XREAD and XREADGROUP, which read several streams and may wait for entries.

use super::edit::{Edit, edit, find_group, no_key_or_group};
use super::ids::{self, reply_entries, reply_entry, reply_id};
use crate::commands::args::{Options, integer, integer_in, timeout_milliseconds, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::{Error, Reply, Result, frame};
use crate::types::Stream;
use crate::types::stream::{Group, Id, Log};

pub const COMMANDS: &[Command] = &[XREAD, XREADGROUP];

/// Where `>` stands among IDs. Redis gives the greatest ID that meaning too.
const UNDELIVERED: Id = Id::MAX;

command! {
    /// Reads, from each stream, the entries after an ID. `$` is the stream's last ID, and `+` asks
    /// for its last entry. With BLOCK it waits for an entry, for ever if that is 0.
    XREAD = "xread" "[COUNT count:int] [BLOCK milliseconds:int] STREAMS key... id..." -> "[(string, [(string, [string])])]?",
    |cx, args| read(cx, args, false), arity -4, [READONLY | BLOCKING | QUICK], [half_after("STREAMS", 1, RO | ACCESS)]
}

command! {
    /// Reads as a consumer of a group. `>` gives entries that the group has not seen, which stay
    /// pending until XACK unless NOACK is given; an ID gives the consumer's pending entries after
    /// it. CLAIM first takes over entries that have been pending for that many milliseconds, and
    /// adds to each entry its idle time and count of deliveries.
    XREADGROUP = "xreadgroup" "GROUP group consumer [COUNT count:int] [BLOCK milliseconds:int] [CLAIM min-idle-time:int] [NOACK] STREAMS key... id..." -> "CLAIM => [(string, [(string, [string], integer, integer) | (string, [string]?)])]?; [(string, [(string, [string]?)])]?",
    |cx, args| read(cx, args, true), arity -7, [WRITE | BLOCKING], [half_after("STREAMS", 4, RO | ACCESS)]
}

#[derive(Default)]
struct Read<'a> {
    count: usize,
    /// With BLOCK, its deadline if it has one.
    block: Option<Option<i64>>,
    /// The names of the group and the consumer.
    reader: Option<[&'a [u8]; 2]>,
    no_ack: bool,
    min_idle: Option<i64>,
    keys: Args<'a>,
    ids: Args<'a>,
    /// When the first pending entry will have been idle for `min_idle`.
    claimable_at: Option<i64>,
}

fn read(cx: &mut Context, args: Args, in_group: bool) -> Result {
    let mut read = Read::parse(cx, args, in_group)?;
    let mut starts = Vec::with_capacity(read.keys.len());
    for (key, id) in read.keys.iter().zip(read.ids) {
        starts.push(read.start(
            cx.db.read::<Box<Stream>>(key)?.map(|stream| &**stream),
            key,
            id,
        )?);
    }
    let (before, streams, mut served) = (cx.reply.mark(), cx.reply.begin(), 0);
    for (index, &start) in starts.iter().enumerate() {
        let mark = cx.reply.mark();
        if !cx.reply.is_resp3() {
            cx.reply.array(2);
        }
        cx.reply.bulk(read.keys[index]);
        if read.serve(cx, index, start)? || cx.reply.is_full() {
            served += 1;
        } else {
            cx.reply.rewind(mark);
        }
    }
    if served > 0 {
        cx.reply.finish(
            streams,
            if cx.reply.is_resp3() { Reply::map } else { Reply::array },
            served,
        );
        return Ok(());
    }
    cx.reply.rewind(before);
    let Some(deadline) = read.block else {
        cx.reply.null_array();
        return Ok(());
    };
    let mut block = Block::on(Kind::Stream, read.keys, deadline);
    (block.on_any_change, block.retry_at) = (in_group, read.claimable_at);
    block.args = pin_last_ids(args, &starts);
    cx.block(block)
}

/// The arguments to run again with, in which each `$` is the ID that it stood for.
fn pin_last_ids(args: Args, starts: &[Id]) -> Vec<u8> {
    let (mut framed, first_id) = (Vec::new(), args.len() - starts.len());
    frame::put_varint(&mut framed, args.len() as u64);
    for (index, &arg) in args.iter().enumerate() {
        let start = index.checked_sub(first_id).filter(|_| arg == b"$").map(|index| starts[index]);
        let mut buffer = [0; _];
        frame::put_bytes(&mut framed, start.map_or(arg, |id| ids::format(id, &mut buffer)));
    }
    framed
}

impl<'a> Read<'a> {
    fn parse(cx: &mut Context, args: Args<'a>, in_group: bool) -> Result<Self> {
        let (mut read, mut options) = (Self::default(), Options(&args[1..]));
        let group_only = |token: &str| {
            let end = b" option is only supported by XREADGROUP. You called XREAD instead.";
            if in_group { Ok(()) } else { Err(Error::join(&[b"ERR The ", token.as_bytes(), end])) }
        };
        while options.0.len() < 2 || !options.flag("STREAMS") {
            if let Some(count) = options.value("COUNT") {
                read.count = to_usize(integer(count)?);
            } else if let Some(timeout) = options.value("BLOCK") {
                read.block = Some(timeout_milliseconds(&mut cx.db, timeout)?);
            } else if let Some(reader) = options.values("GROUP") {
                group_only("GROUP")?;
                read.reader = Some(reader);
            } else if let Some(idle) = options.value("CLAIM") {
                group_only("CLAIM")?;
                read.min_idle = Some(parse_min_idle(idle)?);
            } else if options.flag("NOACK") {
                group_only("NOACK")?;
                read.no_ack = true;
            } else {
                return Err(Error::Syntax);
            }
        }
        (read.keys, read.ids) = options.0.split_at(options.0.len() / 2);
        if read.keys.len() != read.ids.len() {
            return Err(unbalanced(in_group));
        } else if in_group && read.reader.is_none() {
            return Err(Error::Text("ERR Missing GROUP option for XREADGROUP"));
        }
        if read.count == 0 {
            read.count = usize::MAX;
        }
        Ok(read)
    }

    /// The ID after which the stream at `key` is read.
    fn start(&self, stream: Option<&Stream>, key: &[u8], id: &[u8]) -> Result<Id> {
        if let Some([group, _]) = self.reader
            && stream.and_then(|stream| stream.groups.find(group)).is_none()
        {
            return Err(no_key_or_group(key, group, " in XREADGROUP with GROUP option"));
        }
        match (id, self.reader) {
            (b"$" | b"+", Some(_)) => Err(meaningless(id)),
            (b"$", None) => Ok(stream.map_or(Id::MIN, |stream| stream.log.last_id)),
            (b"+", None) => {
                let last = stream.and_then(|stream| stream.log.last());
                Ok(last.and_then(|last| last.id.previous()).unwrap_or_default())
            }
            (b">", Some(_)) => Ok(UNDELIVERED),
            (b">", None) => Err(Error::Text(
                "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.",
            )),
            _ => ids::parse(id),
        }
    }

    /// Replies with the entries of one stream, and tells whether that reply is to be kept.
    fn serve(&mut self, cx: &mut Context, index: usize, start: Id) -> Result<bool> {
        let key = self.keys[index];
        let Some([group, consumer]) = self.reader else {
            let Some(entry) = cx.db.peek(key) else { return Ok(false) };
            let entries = entry.get::<Box<Stream>>()?.log.after(start);
            return Ok(reply_entries(&mut cx.reply, entries, self.count) > 0);
        };
        // As in Redis, a read of history turns CLAIM off for the streams after it.
        self.min_idle.take_if(|_| start != UNDELIVERED);
        let mut len = 0;
        edit(cx, key, &mut |edit, stream| {
            let Some((log, group)) = find_group(stream, group) else { return Ok(()) };
            let (consumer, entries) = (edit.attend(group, consumer), edit.reply.begin());
            len = match start {
                UNDELIVERED => self.deliver(edit, log, group, consumer),
                _ => self.redeliver(edit, log, group, consumer, start),
            };
            edit.reply.finish(entries, Reply::array, len);
            edit.changed |= len > 0;
            Ok(())
        })?;
        Ok(len > 0 || start != UNDELIVERED)
    }

    /// Replies with the entries that CLAIM takes over and then with new ones, and counts them.
    fn deliver(&mut self, edit: &mut Edit, log: &Log, group: &mut Group, consumer: usize) -> usize {
        let (reply, now) = (&mut *edit.reply, edit.now);
        let claims = self.min_idle.is_some();
        let mut len = self.claim(reply, now, log, group, consumer);
        let (claimed, owner) = (len, (!self.no_ack).then_some(consumer));
        group.deliver(log, owner, self.count - claimed, now, &mut |entry| {
            reply_entry(reply, entry, if claims { 4 } else { 2 });
            if claims {
                reply.integer(0);
                reply.integer(0);
            }
            len += 1;
        });
        if claimed > 0 || len > 0 && !self.no_ack {
            group.consumers[consumer].active = now;
        }
        len
    }

    fn claim(
        &mut self,
        reply: &mut Reply,
        now: i64,
        log: &Log,
        group: &mut Group,
        consumer: usize,
    ) -> usize {
        let Some(min_idle) = self.min_idle else { return 0 };
        let mut claimed = Vec::new();
        for (id, delivery) in group.by_time() {
            if claimed.len() == self.count {
                break;
            }
            let Some(entry) = log.get(id) else { continue };
            if delivery.idle(now) < min_idle {
                let at = delivery.time.saturating_add(min_idle);
                self.claimable_at = Some(self.claimable_at.map_or(at, |other| other.min(at)));
                break;
            }
            reply_entry(reply, entry, 4);
            reply.integer(delivery.idle(now));
            reply.integer(delivery.count as i64);
            claimed.push(id);
        }
        for &id in &claimed {
            group.redeliver(id, consumer, now);
        }
        claimed.len()
    }

    /// Replies with the consumer's pending entries after `after`, and counts them.
    fn redeliver(
        &self,
        edit: &mut Edit,
        log: &Log,
        group: &mut Group,
        consumer: usize,
        mut after: Id,
    ) -> usize {
        let mut len = 0;
        while len < self.count
            && let Some(from) = after.next()
            && let Some(&(id, ())) = group.consumers[consumer].pending().ceiling(from)
        {
            if let Some(entry) = log.get(id) {
                reply_entry(edit.reply, entry, 2);
                group.redeliver(id, consumer, edit.now);
            } else {
                edit.reply.array(2);
                reply_id(edit.reply, id);
                edit.reply.null_array();
            }
            (after, len) = (id, len + 1);
        }
        len
    }
}

fn parse_min_idle(arg: &[u8]) -> Result<i64> {
    let not_integer = "ERR min-idle-time is not an integer or out of range";
    match integer_in(arg, i64::MIN, i64::MAX, not_integer)? {
        ..0 => Err(Error::Text("ERR min-idle-time must be a positive integer")),
        idle => Ok(idle),
    }
}

fn unbalanced(in_group: bool) -> Error {
    let (name, ids): (&[u8], &[u8]) =
        if in_group { (b"group", b" or '>'") } else { (b"", b", '+', or '$'") };
    let middle = b"' list of streams: for each stream key an ID";
    Error::join(&[b"ERR Unbalanced 'xread", name, middle, ids, b" must be specified."])
}

fn meaningless(id: &[u8]) -> Error {
    let middle =
        b" ID is meaningless in the context of XREADGROUP: you want to read the history of \
        this consumer by specifying a proper ID, or use the > ID to get new messages. The ";
    Error::join(&[b"ERR The ", id, middle, id, b" ID would just return an empty result set."])
}
