//! The sixteen databases: entries, expiry, eviction, and the one write guard. It knows nothing of
//! clients or commands.
//!
//! A lookup first removes what has expired, so a handler never meets a dead key or field.

mod capture;
mod changes;
mod clock;
mod database;
mod entry;
mod eviction;
mod expiry;
mod guard;
mod log;
mod memory;
mod value;

pub use capture::{Captured, Encoder};
pub use changes::{Change, Changes, Class, Event};
pub use clock::Clock;
pub use database::{Database, Timer};
pub use entry::{Entry, MAX_STRING};
pub use eviction::{Order, Policy, Stamp};
pub use guard::{Outcome, Place, Ttl, Write};
pub use log::{Effect, Log};
pub use memory::{Budget, Memory, block_size};
pub use value::{DataType, Kind, Value};

use crate::resp::{Error, Result};
use crate::types::{Rng, Slot};
use database::Found;

pub const DATABASES: usize = 16;

#[derive(Default)]
pub struct Stats {
    pub hits: u64,
    pub misses: u64,
    pub expired_keys: u64,
    pub expired_fields: u64,
    pub evicted_keys: u64,
}

impl Stats {
    fn expired(&self) -> u64 {
        self.expired_keys + self.expired_fields
    }
}

pub struct Keyspace {
    databases: [Database; DATABASES],
    selected: usize,
    pub clock: Clock,
    pub memory: Memory,
    pub changes: Changes,
    pub log: Log,
    pub stats: Stats,
    pub rng: Rng,
    /// While a snapshot or the log is read, nothing expires, is evicted or is refused for want of memory.
    pub loading: bool,
    /// Whether lookups count as uses; CLIENT NO-TOUCH turns that off.
    pub touching: bool,
    /// Whether the running command has changed something that is not yet in the log.
    wrote: bool,
    capture: Option<capture::Capture>,
    /// The mark of the entries that no snapshot is waiting for.
    mark: bool,
}

impl Keyspace {
    pub fn new(clock: Clock, memory: Memory, rng: Rng) -> Self {
        Self {
            databases: Default::default(),
            selected: 0,
            clock,
            memory,
            changes: Changes::default(),
            log: Log::default(),
            stats: Stats::default(),
            rng,
            loading: false,
            touching: true,
            wrote: false,
            capture: None,
            mark: false,
        }
    }

    /// Unix time in milliseconds. It stands still during a command.
    #[inline(always)]
    pub fn now(&mut self) -> i64 {
        self.clock.now()
    }

    #[inline(always)]
    pub fn selected(&self) -> usize {
        self.selected
    }

    /// Chooses the database that lookups and writes go to.
    #[inline(always)]
    pub fn select(&mut self, db: usize) {
        self.selected = db % DATABASES;
    }

    #[inline(always)]
    pub fn current(&self) -> &Database {
        &self.databases[self.selected % DATABASES]
    }

    pub fn databases(&self) -> &[Database] {
        &self.databases
    }

    /// The collection at `key`. This counts as a use of the key, and as a hit or a miss.
    #[inline]
    pub fn read<T: DataType>(&mut self, key: &[u8]) -> Result<Option<&T>> {
        self.lookup(key).map(Entry::get).transpose()
    }

    /// As `read`, for a string.
    #[inline]
    pub fn read_string(&mut self, key: &[u8]) -> Result<Option<&[u8]>> {
        self.lookup(key).map(Entry::string).transpose()
    }

    /// As `read`, for a value of any type.
    pub fn lookup(&mut self, key: &[u8]) -> Option<&Entry> {
        let slot = self.locate(key, true).map(|found| found.slot);
        self.count_read(key, slot.is_some());
        slot.map(|slot| self.current().entries().at(slot))
    }

    /// As `lookup`, for several keys whose values are needed together.
    pub fn lookup_all(&mut self, keys: &[&[u8]]) -> Vec<Option<&Entry>> {
        keys.iter().for_each(|key| _ = self.lookup(key));
        keys.iter().map(|key| self.peek(key)).collect()
    }

    /// As `lookup`, but not a use of the key: for TYPE, TTL and the like. Gives its deadline too.
    pub fn inspect(&mut self, key: &[u8]) -> Option<(&Entry, Option<i64>)> {
        let slot = self.locate(key, false).map(|found| found.slot);
        self.count_read(key, slot.is_some());
        let entry = self.entry(slot?);
        Some((entry, self.current().deadline(entry, Timer::Key)))
    }

    /// The type of the value at `key`. This counts as nothing.
    pub fn kind(&mut self, key: &[u8]) -> Option<Kind> {
        self.locate(key, false).map(|found| self.entry(found.slot).kind())
    }

    /// The entry of a key that this command has already looked up. It does not check for expiry.
    pub fn peek(&self, key: &[u8]) -> Option<&Entry> {
        self.current().entries().get(key)
    }

    /// Refuses to let a command allocate `bytes` that the limit has no room for. Call it before any
    /// allocation whose size comes from a user's number, and before the command's first write.
    pub fn reserve(&self, bytes: u64) -> Result {
        if self.budget().allows(bytes) { Ok(()) } else { Err(Error::OutOfMemory) }
    }

    /// Refuses a result that the command has built, and not yet stored, if it has passed the limit.
    pub fn check_room(&self) -> Result {
        self.reserve(1)
    }

    /// The memory that the running command may take.
    pub fn budget(&self) -> Budget {
        let (policy, used) = (self.memory.policy, self.memory.used());
        // With every key open to eviction, room is made once the command ends.
        let kept = if policy.order == Order::Never || policy.volatile { used } else { 0 };
        let room = self
            .memory
            .limit()
            .saturating_sub(kept)
            .min(self.memory.ceiling().saturating_sub(used));
        Budget::of(if self.loading { usize::MAX } else { room })
    }

    /// Logs `args` in place of the running command, which would not replay the same. Call it after the writes.
    pub fn log_instead(&mut self, args: &[&[u8]]) {
        self.wrote = false;
        self.log.append(Effect { db: self.selected, time: self.clock.held() }, args);
    }

    /// Logs the command that has just run, if it wrote, and says whether it did.
    #[inline(always)]
    pub fn log_command(&mut self, args: &[&[u8]]) -> bool {
        let wrote = self.wrote;
        if wrote {
            self.log_instead(args);
        }
        wrote
    }

    /// Empties a database. It lists no changes, so the caller must first tell those who watch its keys.
    pub fn flush(&mut self, db: usize) {
        let database = std::mem::take(&mut self.databases[db]);
        self.wrote |= !database.entries().is_empty();
        self.retire(database);
    }

    /// An empty keyspace to load a file into, for [`Keyspace::adopt`].
    pub fn staging(&mut self) -> Self {
        let now = self.now();
        let mut staged =
            Self::new(Clock::new(Box::new(move || now)), Memory::new(0), self.rng.clone());
        (staged.memory.policy, staged.mark, staged.loading) = (self.memory.policy, self.mark, true);
        staged
    }

    /// Replaces every database with that of `staged`. As with `flush`, the caller tells the watchers.
    pub fn adopt(&mut self, staged: Self) {
        for (db, database) in staged.databases.into_iter().enumerate() {
            if staged.mark != self.mark {
                database.entries().iter().for_each(|entry| entry.set_mark(self.mark));
            }
            self.flush(db);
            self.databases[db] = database;
        }
        self.next_expiry().into_iter().for_each(|at| self.clock.wake_at(at));
        self.wrote = true;
    }

    /// Exchanges two databases. As with `flush`, the caller tells the watchers.
    pub fn swap(&mut self, first: usize, second: usize) {
        self.databases.swap(first, second);
        self.wrote = true;
    }

    #[inline(always)]
    fn current_mut(&mut self) -> &mut Database {
        &mut self.databases[self.selected % DATABASES]
    }

    fn entry(&self, slot: Slot) -> &Entry {
        self.current().entries().at(slot)
    }

    /// Finds a key that is alive and, if `is_use`, stamps it.
    #[inline(never)]
    fn locate(&mut self, key: &[u8], is_use: bool) -> Option<Found> {
        let found = self.current().find(key)?;
        // SAFETY: nothing has changed the database since.
        let timers = unsafe { found.entry() }.timers();
        if timers.is_some_and(|[key, fields]| key.get() & fields.get() != entry::NO_TIMER) {
            self.expire(found.slot, key, usize::MAX)?;
        }
        if is_use && self.touching {
            // SAFETY: a key that lives on keeps its entry.
            let entry = unsafe { found.entry() };
            entry.stamp().set(self.used(entry.last_use()).0);
        }
        Some(found)
    }

    #[inline(always)]
    fn count_read(&mut self, key: &[u8], hit: bool) {
        if hit {
            self.stats.hits += 1;
        } else {
            self.stats.misses += 1;
            self.changes.record(self.selected, key, Class::MISS, "keymiss", false);
        }
    }
}
