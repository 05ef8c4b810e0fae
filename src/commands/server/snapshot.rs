//! Whole databases as RDB files: the commands behind the client's `snapshot` and `restoreSnapshot`,
//! and the snapshots that a journal stores.
//!
//! The keyspace can be captured in slices for one file at a time, and the journal's comes first. An
//! export that meets it is written at once.

use crate::commands::{Args, Command, Context, command};
use crate::connection::ClientId;
use crate::keyspace::DATABASES;
use crate::rdb::{Extras, Loaded, Loader, Snapshot};
use crate::resp::{Error, Result};

pub const COMMANDS: &[Command] = &[EXPORT, IMPORT];

/// About two milliseconds of work.
const SLICE_BYTES: usize = 512 * 1024;

#[derive(Default)]
pub struct Snapshots {
    stored: Option<Snapshot>,
    exports: Vec<Export>,
}

impl Snapshots {
    /// The bytes that exports have written and not yet sent.
    #[inline(always)]
    pub fn buffer_size(&self) -> usize {
        self.exports.iter().map(|export| export.ready.capacity()).sum()
    }
}

struct Export {
    client: ClientId,
    /// What is written and not yet sent, and how much of that has been.
    ready: Vec<u8>,
    sent: usize,
    /// `None` once all is written.
    rest: Option<Snapshot>,
}

command! {
    /// Gives the next piece of a dump.rdb, or null after the last. START begins one, of this instant.
    EXPORT = "redlet.export" "[START]" -> "string?",
    export, arity -1, [INTERNAL | NOSCRIPT | SKIP_MONITOR | UNQUEUED], []
}
fn export(cx: &mut Context, args: Args) -> Result {
    let client = cx.client.id;
    if args.len() > 1 {
        cx.end_export(client);
        let (extras, mut ready) =
            (Extras { libraries: cx.server.libraries.clone(), ..Extras::default() }, Vec::new());
        let rest =
            (!cx.db.is_capturing()).then(|| Snapshot::begin(&mut cx.db, &extras, &mut ready));
        if rest.is_none() {
            Snapshot::whole(&cx.db, &extras, &mut ready);
        }
        cx.server.snapshots.exports.push(Export { client, ready, sent: 0, rest });
    }
    let export = cx.server.snapshots.exports.iter_mut().find(|export| export.client == client);
    let export = export.ok_or(Error::Text("NOSNAPSHOT the engine restarted during the export"))?;
    if export.sent == export.ready.len() {
        (export.ready, export.sent) = (Vec::new(), 0);
        export.rest.take_if(|rest| rest.next(&mut cx.db, SLICE_BYTES, &mut export.ready));
    }
    let piece = &export.ready[export.sent..export.ready.len().min(export.sent + 2 * SLICE_BYTES)];
    cx.reply.bulk_or_null(Some(piece).filter(|piece| !piece.is_empty()));
    export.sent += piece.len();
    if piece.is_empty() {
        cx.end_export(client);
    }
    Ok(())
}

command! {
    /// Replaces all the data with that of a dump.rdb. If the file cannot be loaded, nothing changes.
    IMPORT = "redlet.import" "file" -> "ok",
    import, arity 2, [INTERNAL | WRITE | NOSCRIPT | SKIP_MONITOR | UNQUEUED], []
}
fn import(cx: &mut Context, args: Args) -> Result {
    cx.measure_memory();
    let mut loader = Loader::new(&mut cx.db, cx.limits);
    loader.feed(args[1])?;
    let mut loaded = loader.finish()?;
    // A file from elsewhere does not get to set a password or a limit.
    loaded.extras.settings.clear();
    cx.adopt(loaded)?;
    cx.ok()
}

impl Context {
    /// Replaces all keys and functions with those of a file, and applies its settings.
    pub fn adopt(&mut self, Loaded { keys, extras }: Loaded) -> Result {
        extras.settings.iter().try_for_each(|(name, value)| self.restore_setting(name, value))?;
        self.server.libraries = extras.libraries;
        self.server.scripting.libraries_changed = true;
        // Once for the keys that go, and once for those that come.
        (0..DATABASES).for_each(|db| self.touch_database(db, db));
        self.db.adopt(keys);
        (0..DATABASES).for_each(|db| self.touch_database(db, db));
        self.invalidate(None, true);
        Ok(())
    }

    /// Begins a snapshot of this instant for storage, settings included, and appends its first bytes.
    pub fn begin_snapshot(&mut self, out: &mut Vec<u8>) {
        for export in &mut self.server.snapshots.exports {
            export.rest.take_if(|rest| rest.next(&mut self.db, usize::MAX, &mut export.ready));
        }
        let extras =
            Extras { settings: self.changed_settings(), libraries: self.server.libraries.clone() };
        self.server.snapshots.stored = Some(Snapshot::begin(&mut self.db, &extras, out));
    }

    /// Appends about `budget` more bytes of the snapshot for storage, and says whether it is complete.
    pub fn snapshot_slice(&mut self, budget: usize, out: &mut Vec<u8>) -> bool {
        let stored = &mut self.server.snapshots.stored;
        stored.take_if(|snapshot| snapshot.next(&mut self.db, budget, out));
        stored.is_none()
    }

    /// Gives up the snapshot for storage, if it is not complete.
    pub fn cancel_snapshot(&mut self) {
        if self.server.snapshots.stored.take().is_some() {
            self.db.cancel_capture();
        }
    }

    pub fn end_export(&mut self, client: ClientId) {
        let exports = &mut self.server.snapshots.exports;
        let export = exports
            .iter()
            .position(|export| export.client == client)
            .map(|index| exports.swap_remove(index));
        if export.is_some_and(|export| export.rest.is_some()) {
            self.db.cancel_capture();
        }
    }
}
