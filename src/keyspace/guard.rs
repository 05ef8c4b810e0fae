//! The one way to change a key. It does all that must follow a write, so no handler can forget a
//! part: the copy for a snapshot under way, the change that WATCH, waits, live queries and
//! notifications hear of, the log, the deadlines of hash fields, and the removal of an emptied key.

use super::database::Found;
use super::eviction::Order;
use super::{Class, DataType, Entry, Event, Keyspace, Kind, MAX_STRING, Stamp, Timer, Value};
use crate::resp::{Error, Result};
use crate::types::Slot;
use std::{marker::PhantomData, ops::Deref};

/// What becomes of a key's deadline when its string is replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Ttl {
    Keep,
    Clear,
    At(i64),
}

/// A key, present or not, that has been looked up for writing.
pub struct Place<'a> {
    db: &'a mut Keyspace,
    key: &'a [u8],
    /// Always the key's entry as it is now: the place has the keyspace to itself, and each method
    /// that adds, replaces or removes the entry sets this anew.
    found: Option<Found>,
}

/// A value of type `T` that may be changed. Reading it goes through `Deref`.
pub struct Write<'a, T> {
    place: Place<'a>,
    /// The value was made for this guard, and no update has changed it yet.
    unborn: bool,
    kind: PhantomData<T>,
}

/// The result of an update, which tells whether it changed anything.
pub trait Outcome {
    fn changed(&self) -> bool;
}

impl Keyspace {
    pub fn place<'a>(&'a mut self, key: &'a [u8]) -> Place<'a> {
        let found = self.locate(key, true);
        Place { db: self, key, found }
    }

    /// The value at `key`, to change it. `Vec<u8>` is the type of a string.
    #[inline]
    pub fn write<'a, T: DataType>(&'a mut self, key: &'a [u8]) -> Result<Option<Write<'a, T>>> {
        let mut place = self.place(key);
        Ok(place.holds(T::KIND)?.then(|| Write { place, unborn: false, kind: PhantomData }))
    }

    /// As `write`, with an empty value if there is none. If no update changes it, the key stays absent.
    #[inline]
    pub fn write_or_create<'a, T: DataType>(&'a mut self, key: &'a [u8]) -> Result<Write<'a, T>> {
        let mut place = self.place(key);
        let unborn = !place.holds(T::KIND)?;
        if unborn {
            place.create::<T>();
        }
        Ok(Write { place, unborn, kind: PhantomData })
    }

    /// Replaces whatever is at `key`, as the …STORE commands do. An empty collection deletes the key.
    pub fn store(&mut self, key: &[u8], value: impl Into<Value>, event: impl Into<Event>) {
        self.place(key).set_value(value.into(), None, event.into());
    }

    /// Deletes a key, and says whether it was there.
    pub fn delete(&mut self, key: &[u8]) -> bool {
        self.place(key).remove(Event::DEL).is_some()
    }
}

impl Place<'_> {
    #[inline(always)]
    pub fn exists(&self) -> bool {
        self.found.is_some()
    }

    #[inline(always)]
    pub fn entry(&self) -> Option<&Entry> {
        // SAFETY: see `found`.
        self.found.as_ref().map(|found| unsafe { found.entry() })
    }

    #[inline]
    pub fn string(&self) -> Result<Option<&[u8]>> {
        self.entry().map(Entry::string).transpose()
    }

    /// As `string`, for a command that returns it: this counts as a hit or a miss.
    pub fn read_string(&mut self) -> Result<Option<&[u8]>> {
        self.db.count_read(self.key, self.exists());
        self.string()
    }

    pub fn deadline(&self) -> Option<i64> {
        self.db.current().deadline(self.entry()?, Timer::Key)
    }

    pub fn now(&mut self) -> i64 {
        self.db.now()
    }

    /// Replaces whatever the key holds with a string, as SET does.
    #[inline]
    pub fn set_string(&mut self, string: &[u8], ttl: Ttl, event: &'static str) {
        if self.db.changes.is_heard() {
            self.announce_replacement(Kind::String);
        }
        self.edit_string(string, ttl, event);
    }

    /// As `set_string`, for a string that was computed from the old one, as INCR's is.
    pub fn edit_string(&mut self, string: &[u8], ttl: Ttl, event: &'static str) {
        let deadline = match ttl {
            Ttl::Keep => self.deadline(),
            Ttl::Clear => None,
            Ttl::At(at) => Some(at),
        };
        if !self.entry_mut().is_some_and(|entry| entry.overwrite(string)) {
            self.put(Entry::with_string(self.key, string, deadline.is_some()));
        }
        // Most strings never had a deadline, and have no room for one.
        if deadline.is_some() || self.entry().is_some_and(|entry| entry.timers().is_some()) {
            self.schedule(Timer::Key, deadline);
        }
        self.record(Event::of(Class::STRING, event));
        if let Ttl::At(_) = ttl {
            self.record(Event::generic("expire"));
        }
    }

    /// Replaces whatever the key holds, and its deadline. An empty collection deletes the key.
    pub fn set_value(&mut self, value: Value, deadline: Option<i64>, event: Event) {
        if value.is_void() {
            return drop(self.remove(Event::DEL));
        }
        self.announce_replacement(value.kind());
        self.put(Entry::with_value(self.key, value));
        self.schedule(Timer::Key, deadline);
        self.schedule_fields();
        self.record(event);
    }

    /// Gives the key what another held: a plain string stays plain.
    pub fn set_from(&mut self, source: Entry, deadline: Option<i64>, event: Event) {
        if source.value().is_some() {
            return self.set_value(source.into_value(), deadline, event);
        }
        self.restore_string(source.string().unwrap_or_default(), deadline, event);
    }

    /// As `set_value`, for a string.
    pub fn restore_string(&mut self, string: &[u8], deadline: Option<i64>, event: Event) {
        self.announce_replacement(Kind::String);
        self.put(Entry::with_string(self.key, string, deadline.is_some()));
        self.schedule(Timer::Key, deadline);
        self.record(event);
    }

    /// Sets the deadline of a key that exists. One that has passed deletes the key.
    pub fn expire_at(&mut self, at: i64) {
        if at <= self.now() {
            return drop(self.remove(Event::DEL));
        }
        self.change_deadline(Some(at), "expire");
    }

    /// Takes the deadline away, and says whether there was one.
    pub fn persist(&mut self) -> bool {
        let had_one = self.deadline().is_some();
        if had_one {
            self.change_deadline(None, "persist");
        }
        had_one
    }

    pub fn set_last_use(&mut self, stamp: Stamp) {
        if let Some(entry) = self.entry() {
            entry.stamp().set(stamp.0);
        }
    }

    pub fn remove(&mut self, event: Event) -> Option<Entry> {
        let slot = self.slot()?;
        self.db.capture(slot);
        self.record(event);
        self.found = None;
        Some(self.db.current_mut().remove(slot))
    }

    #[inline(always)]
    fn slot(&self) -> Option<Slot> {
        self.found.as_ref().map(|found| found.slot)
    }

    /// Whether the key holds that type or nothing. A plain string gets the form that can be changed in place.
    fn holds(&mut self, kind: Kind) -> Result<bool> {
        match self.entry().map(Entry::value) {
            None => return Ok(false),
            Some(None) if kind == Kind::String => self.unpack_string(),
            Some(Some(value)) if value.kind() == kind => {}
            Some(_) => return Err(Error::WrongType),
        }
        Ok(true)
    }

    #[inline(never)]
    fn create<T: DataType>(&mut self) {
        self.insert(Entry::with_value(self.key, T::default().into()));
    }

    fn unpack_string(&mut self) {
        if let Some(value) = self.entry().map(Entry::to_value) {
            self.put(Entry::with_value(self.key, value));
        }
    }

    fn put(&mut self, entry: Entry) {
        let Some(slot) = self.slot() else {
            self.insert(entry);
            return self.announce(Event::of(Class::NEW, "new"));
        };
        self.db.capture(slot);
        self.db.current_mut().replace(slot, entry);
        self.found = Some(self.db.current().found_at(slot));
    }

    fn insert(&mut self, entry: Entry) {
        entry.stamp().set(self.db.stamp_for(None, None).0);
        entry.set_mark(self.db.mark);
        let slot = self.db.current_mut().insert(entry);
        self.found = Some(self.db.current().found_at(slot));
    }

    fn change_deadline(&mut self, at: Option<i64>, event: &'static str) {
        let Some(slot) = self.slot() else { return };
        self.db.capture(slot);
        self.schedule(Timer::Key, at);
        self.record(Event::generic(event));
    }

    fn schedule(&mut self, timer: Timer, at: Option<i64>) {
        let (Some(slot), Some(entry)) = (self.slot(), self.entry()) else { return };
        if at == self.db.current().deadline(entry, timer) {
            return;
        }
        // A string's first deadline moves it to a larger entry.
        self.db.current_mut().set_deadline(slot, timer, at);
        self.found = Some(self.db.current().found_at(slot));
        if let Some(at) = at {
            self.db.clock.wake_at(at.saturating_add(1));
        }
    }

    fn schedule_fields(&mut self) {
        if let Some(Value::Hash(hash)) = self.entry().and_then(Entry::value) {
            self.schedule(Timer::Fields, hash.next_deadline());
        }
    }

    #[inline]
    fn record(&mut self, event: Event) {
        self.db.wrote = true;
        if self.db.changes.is_heard() || self.db.memory.policy.order == Order::LeastRecentlyModified
        {
            self.report(event, true);
        }
    }

    fn announce(&mut self, event: Event) {
        if self.db.changes.is_heard() {
            self.report(event, false);
        }
    }

    fn report(&mut self, event: Event, modifies: bool) {
        if modifies && self.db.memory.policy.order == Order::LeastRecentlyModified {
            let now = self.db.stamp_for(None, None);
            self.set_last_use(now);
        }
        let class =
            event.class.or(self.entry().map(|entry| entry.kind().class())).unwrap_or_default();
        self.db.changes.record(self.db.selected, self.key, class, event.name, modifies);
    }

    fn announce_replacement(&mut self, kind: Kind) {
        let Some(old) = self.entry().map(Entry::kind) else { return };
        self.announce(Event::of(Class::OVERWRITTEN, "overwritten"));
        if old != kind {
            self.announce(Event::of(Class::TYPE_CHANGED, "type_changed"));
        }
    }

    /// The entry, to change its contents.
    #[inline(always)]
    fn entry_mut(&mut self) -> Option<&mut Entry> {
        let found = self.found.as_mut()?;
        self.db.capture(found.slot);
        // SAFETY: see `found`.
        Some(unsafe { found.entry_mut() })
    }

    fn record_update(&mut self, event: Event, unborn: bool) {
        if unborn {
            self.announce(Event::of(Class::NEW, "new"));
        }
        self.record(event);
    }

    fn finish(&mut self, unborn: bool) {
        if let Some(found) = self.found.take_if(|_| unborn) {
            self.db.current_mut().remove(found.slot);
        } else if self.entry().and_then(Entry::value).is_some_and(Value::is_void) {
            self.remove(Event::DEL);
        } else {
            self.schedule_fields();
        }
    }
}

impl<T: DataType> Write<'_, T> {
    /// Runs `change` on the value. If its outcome shows a change, `event` is recorded; an empty name
    /// is a change that Redis does not announce. A closure that fails must have changed nothing.
    #[inline(always)]
    pub fn update<R: Outcome>(
        &mut self,
        event: impl Into<Event>,
        change: impl FnOnce(&mut T) -> R,
    ) -> R {
        let outcome = change(self.value_mut());
        if outcome.changed() {
            self.place.record_update(event.into(), std::mem::take(&mut self.unborn));
        }
        outcome
    }

    /// As `update`, for a change to an existing key that is logged but that WATCH does not see:
    /// Redis treats the state of consumer groups so.
    pub fn update_quietly<R: Outcome>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let outcome = change(self.value_mut());
        if outcome.changed() {
            let Place { db, key, .. } = &mut self.place;
            db.wrote = true;
            db.changes.record_quiet(db.selected, key);
        }
        outcome
    }

    /// Sends one more notification about the key.
    pub fn announce(&mut self, event: impl Into<Event>) {
        self.place.announce(event.into());
    }

    /// Whether the key was absent, and still is unless an update changes the value.
    pub fn is_new(&self) -> bool {
        self.unborn
    }

    pub fn now(&mut self) -> i64 {
        self.place.now()
    }

    /// See [`Keyspace::reserve`].
    pub fn reserve(&self, bytes: u64) -> Result {
        self.place.db.reserve(bytes)
    }

    #[inline]
    fn value_mut(&mut self) -> &mut T {
        self.place
            .entry_mut()
            .and_then(Entry::value_mut)
            .and_then(T::of_mut)
            .expect("the type was checked")
    }
}

impl Write<'_, Vec<u8>> {
    /// Lets the string grow to `len` bytes without allocating, if the limits allow, and gives `len`.
    pub fn make_room(&mut self, len: u64) -> Result<usize> {
        let len = usize::try_from(len)
            .ok()
            .filter(|&len| len <= MAX_STRING + 1)
            .ok_or(Error::StringTooLong)?;
        if len > self.capacity() {
            self.reserve((len - self.capacity()) as u64)?;
            // Spare room keeps a run of appends linear.
            let extra = len - self.len() + self.len() / 4;
            self.value_mut().try_reserve_exact(extra).map_err(|_| Error::OutOfMemory)?;
        }
        Ok(len)
    }
}

impl<T: DataType> Deref for Write<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.place.entry().and_then(Entry::value).and_then(T::of).expect("the type was checked")
    }
}

impl<T> Drop for Write<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.place.finish(self.unborn);
    }
}

impl Outcome for () {
    fn changed(&self) -> bool {
        true
    }
}

impl Outcome for bool {
    fn changed(&self) -> bool {
        *self
    }
}

/// The number of elements that changed.
impl Outcome for usize {
    fn changed(&self) -> bool {
        *self > 0
    }
}

impl<T> Outcome for Option<T> {
    fn changed(&self) -> bool {
        self.is_some()
    }
}

/// Whether anything changed, and something else for the caller.
impl<T> Outcome for (bool, T) {
    fn changed(&self) -> bool {
        self.0
    }
}

impl<T: Outcome> Outcome for Result<T> {
    fn changed(&self) -> bool {
        self.as_ref().is_ok_and(T::changed)
    }
}
