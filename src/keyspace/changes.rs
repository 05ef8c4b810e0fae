//! What happened to keys, for those who listen: WATCH, waits, live queries and notifications.
//! The keyspace only lists the changes; the layers that know of clients hand them out.

use crate::types::Bytes;

/// Classes of keyspace events, as bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Class(pub u16);

impl Class {
    pub const GENERIC: Self = Self(1);
    pub const STRING: Self = Self(1 << 1);
    pub const LIST: Self = Self(1 << 2);
    pub const SET: Self = Self(1 << 3);
    pub const HASH: Self = Self(1 << 4);
    pub const SORTED_SET: Self = Self(1 << 5);
    pub const EXPIRED: Self = Self(1 << 6);
    pub const EVICTED: Self = Self(1 << 7);
    pub const STREAM: Self = Self(1 << 8);
    pub const MODULE: Self = Self(1 << 9);
    pub const NEW: Self = Self(1 << 10);
    pub const OVERWRITTEN: Self = Self(1 << 11);
    pub const TYPE_CHANGED: Self = Self(1 << 12);
    pub const MISS: Self = Self(1 << 13);

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A keyspace event. A bare name is an event of the class of the key's type.
#[derive(Clone, Copy)]
pub struct Event {
    pub(super) class: Option<Class>,
    pub(super) name: &'static str,
}

impl Event {
    pub const DEL: Self = Self::generic("del");

    pub const fn generic(name: &'static str) -> Self {
        Self::of(Class::GENERIC, name)
    }

    pub const fn of(class: Class, name: &'static str) -> Self {
        Self { class: Some(class), name }
    }
}

impl From<&'static str> for Event {
    #[inline(always)]
    fn from(name: &'static str) -> Self {
        Self { class: None, name }
    }
}

pub struct Change {
    pub db: usize,
    pub key: Bytes,
    pub class: Class,
    /// Empty for a change that Redis does not announce.
    pub event: &'static str,
    /// Whether the key changed in a way that WATCH, a wait or a live query must see.
    pub modifies: bool,
}

#[derive(Default)]
pub struct Changes {
    pub list: Vec<Change>,
    /// Whether anyone watches any key.
    pub watched: bool,
    /// The classes of which notifications are sent.
    pub notified: Class,
}

impl Changes {
    pub fn heap_size(&self) -> usize {
        self.list.capacity() * size_of::<Change>()
    }

    #[inline(always)]
    pub(super) fn is_heard(&self) -> bool {
        self.watched || self.notified.0 != 0
    }

    #[inline(always)]
    pub(super) fn record(
        &mut self,
        db: usize,
        key: &[u8],
        class: Class,
        event: &'static str,
        modifies: bool,
    ) {
        if modifies && self.watched || self.notified.meets(class) {
            self.push(db, key, class, event, modifies);
        }
    }

    /// Records a change that only live queries see. It has no event, and does not modify.
    pub(super) fn record_quiet(&mut self, db: usize, key: &[u8]) {
        if self.watched {
            self.push(db, key, Class::default(), "", false);
        }
    }

    fn push(&mut self, db: usize, key: &[u8], class: Class, event: &'static str, modifies: bool) {
        self.list.push(Change { db, key: key.into(), class, event, modifies });
    }
}
