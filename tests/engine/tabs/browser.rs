//! What tabs share: locks, channels and a store. Whatever a tab is told waits in a queue, one for
//! each source, so that the simulation chooses the order and the delays.

use super::store::Store;
use redlet::engine::Engine;
use redlet::journal::Request;
use redlet::tabs::{Host, Input, PeerId};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

/// No number is used twice.
pub type TabId = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Lock,
    /// The grant of a client's lock, to it or to a watcher.
    ClientLock(PeerId),
    Query,
    Store,
    Tab(TabId),
}

pub enum Mail {
    Input(Input<'static>),
    Message(PeerId, Vec<u8>),
}

#[derive(Default)]
pub struct Browser {
    pub clock: Rc<Cell<i64>>,
    pub store: Store,
    pub mail: BTreeMap<(TabId, Source), VecDeque<Mail>>,
    /// They outlive their tab, as a transaction may.
    pub store_requests: Vec<(TabId, u32, Request)>,
    pub channels: BTreeSet<(PeerId, TabId)>,
    /// Makes every owner believe that no other can write.
    pub always_alone: bool,
    pub writers: BTreeSet<TabId>,
    /// The first holds the lock.
    claims: VecDeque<(TabId, u32)>,
    client_locks: BTreeMap<PeerId, TabId>,
    watchers: Vec<(PeerId, TabId)>,
}

impl Browser {
    pub fn tell(&mut self, tab: TabId, source: Source, input: Input<'static>) {
        self.mail.entry((tab, source)).or_default().push_back(Mail::Input(input));
    }

    pub fn holder(&self) -> Option<TabId> {
        self.claims.front().map(|claim| claim.0)
    }

    pub fn crash(&mut self, tab: TabId) {
        self.release(tab);
        self.client_locks.retain(|_, holder| *holder != tab);
        self.channels.retain(|channel| channel.1 != tab);
        self.wake_watchers();
    }

    fn release(&mut self, tab: TabId) {
        let held = self.holder() == Some(tab);
        self.writers.remove(&tab);
        self.watchers.retain(|watcher| watcher.1 != tab);
        self.claims.retain(|claim| claim.0 != tab);
        if held {
            self.grant();
        }
    }

    fn grant(&mut self) {
        if let Some(&(tab, claim)) = self.claims.front() {
            self.tell(tab, Source::Lock, Input::Granted { claim });
        }
    }

    fn wake_watchers(&mut self) {
        for (peer, tab) in std::mem::take(&mut self.watchers) {
            if self.client_locks.contains_key(&peer) {
                self.watchers.push((peer, tab));
            } else {
                self.tell(tab, Source::ClientLock(peer), Input::Gone(peer));
            }
        }
    }
}

pub struct TabHost {
    pub id: TabId,
    pub browser: Rc<RefCell<Browser>>,
}

impl Host for TabHost {
    fn now(&self) -> i64 {
        self.browser.borrow().clock.get()
    }

    fn new_engine(&mut self) -> Engine {
        let mut browser = self.browser.borrow_mut();
        // The share is taken only when the tab runs, which may be long after the grant.
        browser.writers.insert(self.id);
        super::engine(&browser.clock)
    }

    fn claim(&mut self, claim: u32, steal: bool) {
        let mut browser = self.browser.borrow_mut();
        if steal && let Some((tab, claim)) = browser.claims.pop_front() {
            browser.tell(tab, Source::Lock, Input::Stolen { claim });
        }
        let place = if steal { 0 } else { browser.claims.len() };
        browser.claims.insert(place, (self.id, claim));
        if place == 0 {
            browser.grant();
        }
    }

    fn release(&mut self) {
        self.browser.borrow_mut().release(self.id);
    }

    fn ask_if_alone(&mut self, run: u32) {
        let mut browser = self.browser.borrow_mut();
        if browser.writers.len() == 1 || browser.always_alone {
            browser.tell(self.id, Source::Query, Input::Alone { run });
        }
    }

    fn store(&mut self, run: u32, request: Request) {
        self.browser.borrow_mut().store_requests.push((self.id, run, request));
    }

    fn close_store(&mut self) {}

    fn attach(&mut self, peer: PeerId) {
        let mut browser = self.browser.borrow_mut();
        browser.client_locks.insert(peer, self.id);
        browser.tell(self.id, Source::ClientLock(peer), Input::Attached(peer));
    }

    fn detach(&mut self, peer: PeerId) {
        let mut browser = self.browser.borrow_mut();
        browser.client_locks.remove(&peer);
        browser.mail.remove(&(self.id, Source::ClientLock(peer)));
        browser.wake_watchers();
    }

    fn watch(&mut self, peer: PeerId) {
        let mut browser = self.browser.borrow_mut();
        browser.watchers.push((peer, self.id));
        browser.wake_watchers();
    }

    fn open_channel(&mut self, channel: PeerId) {
        self.browser.borrow_mut().channels.insert((channel, self.id));
    }

    fn close_channel(&mut self, channel: PeerId) {
        self.browser.borrow_mut().channels.remove(&(channel, self.id));
    }

    fn post(&mut self, channel: PeerId, message: &[u8]) {
        let Browser { channels, mail, .. } = &mut *self.browser.borrow_mut();
        if !channels.contains(&(channel, self.id)) {
            return;
        }
        for &(_, tab) in channels.iter().filter(|open| open.0 == channel && open.1 != self.id) {
            mail.entry((tab, Source::Tab(self.id)))
                .or_default()
                .push_back(Mail::Message(channel, message.to_vec()));
        }
    }
}
