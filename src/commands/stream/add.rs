//! Adding entries, and the settings that decide their IDs and whether they are duplicates.

use super::edit::edit;
use super::ids::{self, reply_id};
use super::trim::TrimOptions;
use crate::commands::args::{Options, integer};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Result, with_integer};
use crate::types::Stream;
use crate::types::stream::{Id, Idempotence, increment};

pub const COMMANDS: &[Command] = &[XADD, XSETID, XCFGSET, XIDMPRECORD];

command! {
    /// Adds an entry to the end of a stream, and gives its ID. `*` makes the ID from the clock.
    /// MAXLEN or MINID trims the stream afterwards. With IDMP or IDMPAUTO, a message that its
    /// producer has lately added is not added again, and the reply is the ID that it got then.
    XADD = "xadd" "key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [IDMPAUTO pid | IDMP pid iid] [<MAXLEN | MINID> [= | ~] threshold [LIMIT count:int]] <* | id> <field value>..." -> "NOMKSTREAM => string?; string",
    xadd, arity -5, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn xadd(cx: &mut Context, args: Args) -> Result {
    let add = Add::parse(args)?;
    let trim = add.trim.finish(&cx.limits)?;
    add.check()?;
    let (now, limits) = (cx.db.now(), cx.limits);
    let mut stream = cx.db.write_or_create::<Box<Stream>>(args[1])?;
    let is_new = stream.is_new();
    if is_new && add.only_existing {
        cx.reply.null();
        return Ok(());
    }
    let digest;
    let tag = match add.producer {
        Some((producer, None)) => {
            digest = Idempotence::digest(add.fields);
            Some((producer, &digest[..]))
        }
        other => other.and_then(|(producer, message)| Some((producer, message?))),
    };
    if let Some(id) = tag.and_then(|(producer, iid)| stream.idempotence.find(producer, iid, now)) {
        stream.update_quietly(|stream| {
            stream.idempotence.duplicates = increment(stream.idempotence.duplicates);
        });
        reply_id(&mut cx.reply, id);
        return Ok(());
    }
    let id = add.id.after(stream.log.last_id, now)?;
    let (_, trimmed) = stream.update("xadd", |stream| {
        if is_new {
            stream.idempotence = Idempotence::new(&limits);
        }
        stream.log.append(id, add.fields, &limits);
        stream.idempotence.sweep(now);
        if let Some((producer, message)) = tag {
            stream.idempotence.record(producer, message, id, now);
        }
        (true, trim.map_or(0, |trim| stream.trim(trim, add.trim.references())))
    });
    if trimmed > 0 {
        stream.announce("xtrim");
    }
    reply_id(&mut cx.reply, id);
    Ok(())
}

#[derive(Default)]
struct Add<'a> {
    only_existing: bool,
    trim: TrimOptions,
    /// With its name for the message, unless that is to come from the fields.
    producer: Option<(&'a [u8], Option<&'a [u8]>)>,
    id: NewId,
    fields: Args<'a>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum NewId {
    #[default]
    FromClock,
    NextAt(u64),
    Given(Id),
}

impl<'a> Add<'a> {
    fn parse(args: Args<'a>) -> Result<Self> {
        let (mut add, mut options) = (Self::default(), Options(&args[2..]));
        while !options.is_empty() && !options.flag("*") {
            if add.trim.take(&mut options)? {
            } else if options.flag("NOMKSTREAM") {
                add.only_existing = true;
            } else if let Some([producer, message]) = options.values("IDMP") {
                add.set_producer("IDMP", producer, Some(message))?;
            } else if let Some(producer) = options.value("IDMPAUTO") {
                add.set_producer("IDMPAUTO", producer, None)?;
            } else {
                add.id = NewId::parse(options.take()?)?;
                break;
            }
        }
        if add.producer.is_some() && add.id != NewId::FromClock {
            return Err(Error::Text(
                "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs",
            ));
        }
        add.fields = options.0;
        Ok(add)
    }

    fn set_producer(&mut self, token: &str, name: &'a [u8], message: Option<&'a [u8]>) -> Result {
        if self.producer.replace((name, message)).is_some() {
            return Err(Error::Text("ERR syntax error, IDMP/IDMPAUTO specified multiple times"));
        }
        let empty: &[u8] = match (name, message) {
            ([], _) => b"producer ID",
            (_, Some([])) => b"idempotent ID",
            _ => return Ok(()),
        };
        Err(Error::join(&[
            b"ERR syntax error, ",
            token.as_bytes(),
            b" requires a non-empty ",
            empty,
        ]))
    }

    fn check(&self) -> Result {
        if self.fields.is_empty() || self.fields.len() % 2 == 1 {
            Err(Error::Arity)
        } else if self.id == NewId::Given(Id::MIN) {
            Err(Error::Text("ERR The ID specified in XADD must be greater than 0-0"))
        } else {
            Ok(())
        }
    }
}

impl NewId {
    fn parse(arg: &[u8]) -> Result<Self> {
        match arg.strip_suffix(b"-*").filter(|ms| !ms.contains(&b'-')) {
            Some(ms) => Ok(Self::NextAt(ids::parse(ms)?.ms)),
            None => ids::parse(arg).map(Self::Given),
        }
    }

    fn after(self, last: Id, now: i64) -> Result<Id> {
        let next = last.next().ok_or(Error::Text(
            "ERR The stream has exhausted the last possible ID, unable to add more items",
        ))?;
        match self {
            Self::FromClock => Ok(next.max(Id { ms: now.max(0) as u64, seq: 0 })),
            Self::NextAt(ms) if ms >= next.ms => Ok(next.max(Id { ms, seq: 0 })),
            Self::Given(id) if id >= next => Ok(id),
            _ => Err(Error::Text(
                "ERR The ID specified in XADD is equal or smaller than the target stream top item",
            )),
        }
    }
}

command! {
    /// Sets the last ID of a stream, and the counters from which the lag of its groups is worked out.
    XSETID = "xsetid" "key last-id [ENTRIESADDED entries-added:int] [MAXDELETEDID max-deleted-id]" -> "ok",
    xsetid, arity -3, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn xsetid(cx: &mut Context, args: Args) -> Result {
    let too_small = |what: &str, bound: &str| {
        let middle = b" specified in XSETID is smaller than ";
        Err(Error::join(&[b"ERR The ", what.as_bytes(), middle, bound.as_bytes()]))
    };
    let (id, mut options) = (ids::parse(args[2])?, Options(&args[3..]));
    let (mut added, mut max_deleted) = (None, Id::MIN);
    while !options.is_empty() {
        if let Some(count) = options.value("ENTRIESADDED") {
            let count = u64::try_from(integer(count)?);
            added = Some(count.map_err(|_| Error::Text("ERR entries_added must be positive"))?);
        } else {
            max_deleted = ids::parse(options.value("MAXDELETEDID").ok_or(Error::Syntax)?)?;
            if id < max_deleted {
                return too_small("ID", "the provided max_deleted_entry_id");
            }
        }
    }
    edit(cx, args[1], &mut |edit, stream| {
        let log = &mut stream.ok_or(Error::NoSuchKey)?.log;
        if id < log.max_deleted {
            return too_small("ID", "current max_deleted_entry_id");
        } else if log.last().is_some_and(|last| id < last.id) {
            return too_small("ID", "the target stream top item");
        } else if added.is_some_and(|added| added < log.len() as u64) {
            return too_small("entries_added", "the target stream length");
        }
        (log.last_id, log.added) = (id, added.unwrap_or(log.added));
        if max_deleted != Id::MIN {
            log.max_deleted = max_deleted;
        }
        edit.announce("xsetid");
        edit.ok()
    })
}

command! {
    /// Sets for how many seconds a stream remembers the messages of XADD IDMP, and how many for each
    /// producer. A change forgets those that it has.
    XCFGSET = "xcfgset" "key [IDMP-DURATION seconds:int] [IDMP-MAXSIZE size:int]" -> "ok",
    xcfgset, arity -2, [WRITE | FAST], [at(1, RW | UPDATE)]
}
fn xcfgset(cx: &mut Context, args: Args) -> Result {
    edit(cx, args[1], &mut |edit, stream| {
        let seen = &mut stream.ok_or(Error::NoSuchKey)?.idempotence;
        let (mut options, mut duration, mut max_size) = (Options(&args[2..]), None, None);
        if options.is_empty() {
            return Err(Error::Text("ERR At least one parameter must be specified"));
        }
        while !options.is_empty() {
            let (seconds, entries) = (Idempotence::MOST_SECONDS, Idempotence::MOST_RECORDS);
            if !setting(&mut options, "IDMP-DURATION", &mut duration, seconds, " seconds")?
                && !setting(&mut options, "IDMP-MAXSIZE", &mut max_size, entries, " entries")?
            {
                return Err(Error::Syntax);
            }
        }
        let wanted = (duration.unwrap_or(seen.duration), max_size.unwrap_or(seen.max_size));
        if wanted != (seen.duration, seen.max_size) {
            (seen.duration, seen.max_size) = wanted;
            seen.clear();
            edit.changed = true;
        }
        edit.ok()
    })
}

/// Takes the setting `token` if it is next.
fn setting(
    options: &mut Options,
    token: &str,
    value: &mut Option<usize>,
    most: i64,
    unit: &str,
) -> Result<bool> {
    let Some(arg) = options.value(token) else { return Ok(false) };
    if value.is_some() {
        return Err(Error::join(&[b"ERR ", token.as_bytes(), b" specified multiple times"]));
    }
    let number = integer(arg)?;
    if !(1..=most).contains(&number) {
        let between = b" must be between 1 and ";
        return Err(with_integer(most, |most| {
            Error::join(&[b"ERR ", token.as_bytes(), between, most, unit.as_bytes()])
        }));
    }
    *value = Some(number as usize);
    Ok(true)
}

command! {
    /// Records that an entry is a producer's message, as XADD IDMP would have.
    XIDMPRECORD = "xidmprecord" "key pid iid id" -> "ok",
    xidmprecord, arity 5, [WRITE | DENYOOM | FAST], [at(1, RW | UPDATE)]
}
fn xidmprecord(cx: &mut Context, args: Args) -> Result {
    let (producer, message, id) = (args[2], args[3], ids::parse(args[4])?);
    if producer.is_empty() {
        return Err(Error::Text("ERR producer ID must be non-empty"));
    } else if message.is_empty() {
        return Err(Error::Text("ERR idempotent ID must be non-empty"));
    }
    edit(cx, args[1], &mut |edit, stream| {
        let stream = stream.ok_or(Error::NoSuchKey)?;
        stream.log.get(id).ok_or(Error::Text("ERR No such message in stream"))?;
        match stream.idempotence.find(producer, message, edit.now) {
            Some(known) if known == id => {}
            Some(_) => {
                return Err(Error::Text(
                    "ERR IID already exists for this producer with a different stream ID",
                ));
            }
            None => {
                stream.idempotence.record(producer, message, id, edit.now);
                edit.changed = true;
            }
        }
        edit.ok()
    })
}
