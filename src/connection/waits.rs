//! Commands that wait. Each is kept whole and run again when one of its keys changes, the longest waiter first.

use super::{ClientId, KeyIndex, Ticket};
use crate::keyspace::Kind;
use crate::resp::{Protocol, Reply};
use crate::types::Bytes;
use std::collections::VecDeque;

/// What a command asks for when it cannot answer yet.
pub struct Block {
    pub keys: Vec<Bytes>,
    /// It runs again when one of its keys changes and holds this type.
    pub kind: Kind,
    /// It also runs again when a key is gone or holds another type.
    pub on_any_change: bool,
    /// When it gives up, in Unix milliseconds.
    pub deadline: Option<i64>,
    pub timeout_reply: fn(&mut Reply),
    /// A time to run again though no key changed.
    pub retry_at: Option<i64>,
    /// The arguments to run again with, as `resp::frame` writes them, if not the command's own.
    pub args: Vec<u8>,
}

impl Block {
    pub fn on(kind: Kind, keys: &[&[u8]], deadline: Option<i64>) -> Self {
        let keys = keys.iter().map(|&key| key.into()).collect();
        Self {
            keys,
            kind,
            on_any_change: false,
            deadline,
            timeout_reply: Reply::null_array,
            retry_at: None,
            args: Vec::new(),
        }
    }

    fn alarm(&self) -> Option<i64> {
        self.deadline.into_iter().chain(self.retry_at).min()
    }
}

pub struct Wait {
    pub client: ClientId,
    pub ticket: Ticket,
    pub protocol: Protocol,
    pub db: usize,
    pub block: Block,
}

#[derive(Default)]
pub struct Waits {
    /// In order of arrival, which is the order of their ids.
    waits: VecDeque<(u64, Box<Wait>)>,
    last_id: u64,
    by_key: KeyIndex,
    /// In order of time.
    alarms: VecDeque<(i64, u64)>,
    /// Those of `by_key` that have `on_any_change`.
    wakeful: KeyIndex,
    /// The databases and keys that changed while someone waited on them.
    pub ready: VecDeque<(usize, Bytes)>,
}

impl Waits {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &Wait)> + DoubleEndedIterator {
        self.waits.iter().map(|(id, wait)| (*id, &**wait))
    }

    pub fn get(&self, id: u64) -> Option<&Wait> {
        self.place(id).map(|place| &*self.waits[place].1)
    }

    pub fn keys(&self) -> &KeyIndex {
        &self.by_key
    }

    /// The waits on a key that have reason to run again: if it is gone, only those that asked to.
    pub fn concerned(&self, db: usize, key: &[u8], exists: bool) -> &VecDeque<u64> {
        (if exists { &self.by_key } else { &self.wakeful }).database(db).get(key)
    }

    /// The earliest timeout or retry, and its wait.
    pub fn next_alarm(&self) -> Option<(i64, u64)> {
        self.alarms.front().copied()
    }

    pub fn add(&mut self, wait: Wait) {
        self.last_id += 1;
        let id = self.last_id;
        for key in &wait.block.keys {
            self.by_key.add(wait.db, key, id);
            if wait.block.on_any_change {
                self.wakeful.add(wait.db, key, id);
            }
        }
        self.move_alarm(id, None, wait.block.alarm());
        self.waits.push_back((id, Box::new(wait)));
    }

    pub fn remove(&mut self, id: u64) -> Option<Box<Wait>> {
        let (_, wait) = self.waits.remove(self.place(id)?)?;
        for key in &wait.block.keys {
            self.by_key.remove(wait.db, key, id);
            self.wakeful.remove(wait.db, key, id);
        }
        self.move_alarm(id, wait.block.alarm(), None);
        Some(wait)
    }

    /// The waits of one client, the oldest first.
    pub fn of_client(&self, client: ClientId) -> Vec<u64> {
        self.iter().filter(|(_, wait)| wait.client == client).map(|(id, _)| id).collect()
    }

    pub fn set_retry(&mut self, id: u64, retry_at: Option<i64>) {
        let Some(place) = self.place(id) else { return };
        let block = &mut self.waits[place].1.block;
        let before = block.alarm();
        block.retry_at = retry_at;
        let after = block.alarm();
        self.move_alarm(id, before, after);
    }

    /// Notes that a key changed.
    pub fn signal(&mut self, db: usize, key: &[u8]) {
        let repeats = self.ready.back().is_some_and(|last| last.0 == db && *last.1 == *key);
        if !repeats && !self.by_key.database(db).get(key).is_empty() {
            self.ready.push_back((db, key.into()));
        }
    }

    fn place(&self, id: u64) -> Option<usize> {
        self.waits.binary_search_by_key(&id, |wait| wait.0).ok()
    }

    fn move_alarm(&mut self, id: u64, from: Option<i64>, to: Option<i64>) {
        if let Some(Ok(place)) = from.map(|at| self.alarms.binary_search(&(at, id))) {
            self.alarms.remove(place);
        }
        if let Some(at) = to
            && let Err(place) = self.alarms.binary_search(&(at, id))
        {
            self.alarms.insert(place, (at, id));
        }
    }
}
