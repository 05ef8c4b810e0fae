//! The way in which every command but XADD changes a stream. They share one use of the write guard,
//! as its code is inlined wherever it is used.

use crate::commands::{Args, Context, quoted};
use crate::resp::{Error, Reply, Result};
use crate::types::Stream;
use crate::types::stream::{Group, Log};

/// What a command works with, and where it notes what it did.
pub struct Edit<'a> {
    pub reply: &'a mut Reply,
    pub now: i64,
    /// Whether anything changed.
    pub changed: bool,
    /// Whether readers that wait on the stream must look again.
    pub wakes: bool,
    event: &'static str,
    removed_entries: bool,
}

type Change<'a> = &'a mut dyn FnMut(&mut Edit, Option<&mut Stream>) -> Result;

/// Runs `change` on the stream at `key`, if there is one. If it fails, it must have changed nothing.
pub fn edit(cx: &mut Context, key: &[u8], change: Change) -> Result {
    let (reply, now) = (&mut cx.reply, cx.db.now());
    let mut edit =
        Edit { reply, now, changed: false, wakes: false, event: "", removed_entries: false };
    let Some(mut stream) = cx.db.write::<Box<Stream>>(key)? else { return change(&mut edit, None) };
    let (_, result) = stream.update_quietly(|stream| {
        let result = change(&mut edit, Some(stream));
        (edit.changed, result)
    });
    if edit.removed_entries {
        stream.update(edit.event, |_| ());
    } else if !edit.event.is_empty() {
        stream.announce(edit.event);
    }
    drop(stream);
    if edit.wakes {
        cx.server.waits.signal(cx.db.selected(), key);
    }
    result
}

impl Edit<'_> {
    /// Notes a change that is announced.
    pub fn announce(&mut self, event: &'static str) {
        (self.changed, self.event) = (true, event);
    }

    /// Notes that `count` entries went. Of the changes made here, WATCH sees only that.
    pub fn removed(&mut self, count: usize, event: &'static str) {
        if count > 0 {
            self.announce(event);
            self.removed_entries = true;
        }
    }

    /// The index of a consumer that is reading or claiming. It is created if need be.
    pub fn attend(&mut self, group: &mut Group, name: &[u8]) -> usize {
        let known = group.consumers.len();
        let consumer = group.join(name, self.now);
        if group.consumers.len() > known {
            self.announce("xgroup-createconsumer");
        }
        self.changed |=
            std::mem::replace(&mut group.consumers[consumer].seen, self.now) != self.now;
        consumer
    }

    pub fn ok(&mut self) -> Result {
        self.reply.ok();
        Ok(())
    }
}

pub fn find_group<'a>(
    stream: Option<&'a mut Stream>,
    name: &[u8],
) -> Option<(&'a Log, &'a mut Group)> {
    let stream = stream?;
    let group = stream.groups.position(name).ok()?;
    Some((&stream.log, &mut stream.groups[group]))
}

/// As `find_group`, for a command whose arguments begin with the key and the group.
pub fn need_group<'a>(
    stream: Option<&'a mut Stream>,
    args: Args,
) -> Result<(&'a Log, &'a mut Group)> {
    find_group(stream, args[2]).ok_or_else(|| no_key_or_group(args[1], args[2], ""))
}

pub fn no_key_or_group(key: &[u8], group: &[u8], context: &str) -> Error {
    let (start, middle) = (b"NOGROUP No such key '", b"' or consumer group '");
    Error::join(&[start, whole(key), middle, whole(group), b"'", context.as_bytes()])
}

/// For a subcommand, whose arguments go on with the key and the group.
pub fn no_group(args: Args) -> Error {
    let (start, middle) = (b"NOGROUP No such consumer group '", b"' for key name '");
    Error::join(&[start, whole(args[3]), middle, whole(args[2]), b"'"])
}

pub fn unknown_option(command: &str, option: &[u8]) -> Error {
    Error::join(&[b"ERR Unrecognized ", command.as_bytes(), b" option '", whole(option), b"'"])
}

fn whole(arg: &[u8]) -> &[u8] {
    quoted(arg, usize::MAX)
}
