//! Several tabs call while, at any step, a tab may crash, freeze or leave, a message may be late and
//! a write may fail. Then the faults stop, every call must settle, and the history is checked.

use super::browser::{Browser, Mail, Source, TabHost, TabId};
use super::history::{Final, History, Purpose, READS};
use super::store::forge;
use super::{command, text};
use crate::support::setting;
use redlet::engine::Request as Call;
use redlet::journal::{Options, Request, StorageError};
use redlet::resp::{Protocol, frame::Reader};
use redlet::tabs::{Durability, Event, Input, Node, PeerId};
use redlet::types::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefCell, rc::Rc};

/// Small enough that large batches and compaction are common.
const OPTIONS: Options = Options { record_bytes: 500, min_log_bytes: 3_000, shared: true };
const STEPS: usize = 1_200;
/// A ticket is a group's number times this, plus the place of the call in it.
const GROUP: u32 = 8;
/// Tickets from here on belong to no group.
const ASIDE: u32 = 1 << 24;

/// A part of the design that is taken out, to show that the simulation would notice.
#[derive(Clone, Copy, PartialEq)]
enum Without {
    Nothing,
    Fence,
    /// The wait for a former owner's lease, and the keeping of its seal.
    Succession,
    Receipts,
}

struct Tab {
    node: Node<TabHost>,
    clients: Vec<PeerId>,
    frozen_until: i64,
    is_suspended: bool,
}

struct World {
    rng: Rng,
    without: Without,
    browser: Rc<RefCell<Browser>>,
    tabs: BTreeMap<TabId, Tab>,
    opened: usize,
    delayed: BTreeMap<(TabId, Source), i64>,
    has_faults: bool,
    history: History,
    asides: Vec<String>,
}

impl World {
    fn now(&self) -> i64 {
        self.browser.borrow().clock.get()
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng.below(odds) == 0
    }

    fn open_tab(&mut self, has_lua: bool) -> TabId {
        self.opened += 1;
        let host = TabHost { id: self.opened, browser: self.browser.clone() };
        let mut node = Node::new(host, OPTIONS, has_lua, self.rng.next_u64());
        let clients: Vec<_> = (0..=self.rng.below(2))
            .map(|_| node.add_client(Durability::Commit, Vec::new()))
            .collect();
        for &peer in &clients {
            // No owner may forget these, or the client's calls go astray.
            for line in ["SELECT 3", "SUBSCRIBE news"] {
                node.client(peer).unwrap().call(ASIDE, Protocol::Resp2, &command(line));
            }
        }
        self.tabs.insert(self.opened, Tab { node, clients, frozen_until: 0, is_suspended: false });
        self.flush(self.opened);
        self.opened
    }

    fn flush(&mut self, id: TabId) {
        let tab = self.tabs.get_mut(&id).unwrap();
        tab.node.flush();
        while let Some((peer, event)) = tab.node.next_event() {
            let heard = self.history.heard.entry(peer).or_default();
            let (ticket, settled) = match event {
                Event::Reply(ticket, tape) => (ticket, Some(text(&tape))),
                Event::Failed(ticket, _) | Event::Withdrawn(ticket) => (ticket, None),
                Event::Push(tape) => {
                    heard.push(
                        text(&tape).strip_prefix("message news ").and_then(|id| id.parse().ok()),
                    );
                    continue;
                }
                Event::Ended(cause) => {
                    let is_sound = self.without == Without::Nothing;
                    assert!(
                        !is_sound || matches!(cause, None | Some(StorageError::Unavailable)),
                        "{cause:?}"
                    );
                    tab.clients.retain(|&other| other != peer);
                    continue;
                }
                Event::Session(_) => continue,
                _ => {
                    heard.push(None);
                    continue;
                }
            };
            match (ticket, settled) {
                (ASIDE.., Some(reply)) => self.asides.push(reply),
                // Its SELECT was rejected, so the application would not go on.
                (ASIDE.., None) => tab.node.client(peer).unwrap().end(None),
                (_, settled) => self.history.settle(
                    (ticket / GROUP) as usize,
                    (ticket % GROUP) as usize,
                    settled,
                ),
            }
        }
    }

    fn running(&self) -> Vec<TabId> {
        let now = self.now();
        self.tabs
            .iter()
            .filter(|(_, tab)| tab.frozen_until <= now && !tab.is_suspended)
            .map(|(&id, _)| id)
            .collect()
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.rng.below(items.len().max(1))).copied()
    }

    fn feed(&mut self, id: TabId, input: Input) {
        self.tabs.get_mut(&id).unwrap().node.handle(input);
        self.flush(id);
    }

    fn call(&mut self) -> Option<()> {
        let id = self.pick(&self.running())?;
        let peer = self.pick(&self.tabs[&id].clients.clone())?;
        let purpose = self.pick(&[
            Purpose::Write,
            Purpose::Write,
            Purpose::Read,
            Purpose::Read,
            Purpose::Take,
        ])?;
        let (group, gives_up) = (self.history.invent(peer, purpose, &mut self.rng), self.one_in(5));
        let node = &mut self.tabs.get_mut(&id)?.node;
        for (at, line) in self.history.groups[group].commands.clone().iter().enumerate() {
            let ticket = group as u32 * GROUP + at as u32;
            // A group must not straddle the two paths, as the lease could run out in between.
            if let Some((engine, client)) =
                node.direct_reader(peer).filter(|_| purpose == Purpose::Read)
            {
                let args: Vec<_> = line.split(' ').map(str::as_bytes).collect();
                engine.execute(
                    client,
                    Call { command: None, args: &args, protocol: Protocol::Resp2, ticket },
                );
                self.history.settle(group, at, Some(text(engine.reply().tape())));
                engine.reply().clear();
            } else {
                node.client(peer)?.call(ticket, Protocol::Resp2, &command(line));
            }
        }
        if gives_up {
            self.cancel_waits(id);
        }
        self.flush(id);
        Some(())
    }

    fn cancel_waits(&mut self, id: TabId) {
        let node = &mut self.tabs.get_mut(&id).unwrap().node;
        for (number, group) in self.history.groups.iter().enumerate() {
            if let (Purpose::Take, [None], Some(client)) =
                (group.purpose, &group.replies[..], node.client(group.client))
            {
                client.cancel(number as u32 * GROUP);
            }
        }
    }

    fn deliver(&mut self) -> Option<()> {
        let (running, now) = (self.running(), self.now());
        let is_ready = |key: &(TabId, Source)| {
            running.contains(&key.0) && self.delayed.get(key).is_none_or(|&at| at <= now)
        };
        let ready: Vec<_> = self
            .browser
            .borrow()
            .mail
            .iter()
            .filter(|(key, queue)| !queue.is_empty() && is_ready(key))
            .map(|(key, _)| *key)
            .collect();
        let key = self.pick(&ready)?;
        if self.has_faults && self.one_in(150) {
            self.delayed.insert(key, now + self.rng.below(4_000) as i64);
            return Some(());
        }
        let mail = self.browser.borrow_mut().mail.get_mut(&key)?.pop_front()?;
        match mail {
            Mail::Input(input) => self.feed(key.0, input),
            Mail::Message(channel, _)
                if !self.browser.borrow().channels.contains(&(channel, key.0)) => {}
            Mail::Message(channel, bytes) => {
                self.feed(key.0, Input::Message { channel, bytes: &bytes })
            }
        }
        Some(())
    }

    /// A request of a tab that has stopped is slow to arrive, so that it lands after its successor's.
    fn serve_store(&mut self) -> Option<()> {
        let tabs: Vec<_> =
            self.browser.borrow().store_requests.iter().map(|request| request.0).collect();
        let tab = self.pick(&tabs)?;
        if self.has_faults && !self.running().contains(&tab) && !self.one_in(40) {
            return None;
        }
        let fault = if self.has_faults { self.rng.below(150) } else { 3 };
        let mut browser = self.browser.borrow_mut();
        let (_, run, mut request) =
            browser.store_requests.remove(tabs.iter().position(|&other| other == tab)?);
        if let (Without::Receipts, Request::Add { key: 1.., record, .. }) =
            (self.without, &mut request)
        {
            forge(record, drop_receipts);
        }
        let outcome = match (fault, &request) {
            (0, Request::Add { .. }) => Err(StorageError::Quota),
            (1, _) => Err(StorageError::Unavailable),
            (2, _) => browser.store.apply(request).and(Err(StorageError::Unavailable)),
            _ => browser.store.apply(request),
        };
        browser.tell(tab, Source::Store, Input::Stored { run, outcome });
        Some(())
    }

    fn pass_time(&mut self, ms: i64) {
        let now = self.now() + ms;
        self.browser.borrow().clock.set(now);
        for id in self.tabs.keys().copied().collect::<Vec<_>>() {
            let tab = self.tabs.get_mut(&id).unwrap();
            if tab.frozen_until > now {
                continue;
            }
            if std::mem::take(&mut tab.is_suspended) {
                self.feed(id, Input::Resume);
            } else if tab.node.next_deadline().is_some_and(|at| at <= now) {
                self.feed(id, Input::Tick);
            }
        }
    }

    /// Mostly strikes the owner.
    fn strike(&mut self) -> Option<()> {
        let running = self.running();
        let holder = self.browser.borrow().holder().filter(|holder| running.contains(holder));
        let id = if self.one_in(3) { None } else { holder }.or(self.pick(&running))?;
        let until = self.now() + self.rng.below(7_000) as i64;
        match self.rng.below(9) {
            0..3 => {
                self.tabs.remove(&id);
                self.browser.borrow_mut().crash(id);
                let has_lua = !self.one_in(4);
                self.open_tab(has_lua);
            }
            3..6 => self.tabs.get_mut(&id)?.frozen_until = until,
            6 => {
                let leaves = self.one_in(2);
                self.feed(id, Input::Suspend { leaves });
                let tab = self.tabs.get_mut(&id)?;
                (tab.frozen_until, tab.is_suspended) = (until, true);
            }
            7 => self.feed(id, Input::StoreClosed),
            _ => {
                let tab = self.tabs.get_mut(&id)?;
                std::mem::take(&mut tab.clients)
                    .iter()
                    .for_each(|&peer| tab.node.client(peer).unwrap().close());
                self.flush(id);
                self.open_tab(true);
            }
        }
        Some(())
    }

    fn step(&mut self) {
        let did = match self.rng.below(200) {
            0..2 => self.strike(),
            2..22 => self.call(),
            _ => self.work(),
        };
        let ms = self.rng.below(if did.is_some() { 4 } else { 300 });
        self.pass_time(ms as i64);
    }

    fn work(&mut self) -> Option<()> {
        if self.one_in(2) {
            self.deliver().or_else(|| self.serve_store())
        } else {
            self.serve_store().or_else(|| self.deliver())
        }
    }

    /// Runs with no calls for a time, and then until nothing is on its way.
    fn calm(&mut self, ms: i64) {
        let end = self.now() + ms;
        for _ in 0..50_000 {
            let is_idle = self.work().is_none();
            if is_idle && self.now() >= end {
                return;
            }
            self.pass_time(if is_idle { 250 } else { 1 });
        }
        panic!("the tabs never come to rest");
    }

    /// Kills the browser, and reads the data in a new one.
    fn read_back(&mut self) -> Option<Final> {
        std::mem::take(&mut self.tabs).keys().for_each(|&id| self.browser.borrow_mut().crash(id));
        let id = self.open_tab(true);
        self.calm(250);
        self.asides.clear();
        let clients: BTreeSet<_> = self.history.groups.iter().map(|group| group.client).collect();
        let lists = ["order".into(), "tasks".into()]
            .into_iter()
            .chain(clients.iter().map(|client| format!("taken:{client}")));
        let tab = self.tabs.get_mut(&id)?;
        for line in READS
            .map(String::from)
            .into_iter()
            .chain(lists.map(|list| format!("LRANGE {list} 0 -1")))
        {
            tab.node.client(*tab.clients.first()?)?.call(ASIDE, Protocol::Resp2, &command(&line));
        }
        self.flush(id);
        self.calm(250);
        let (reads, lists) = self.asides.split_at(READS.len());
        let mut lists = lists
            .iter()
            .map(|list| list.split_terminator(' ').map(|id| id.parse().unwrap()).collect());
        let (order, tasks) = (lists.next()?, lists.next()?);
        Some(Final {
            order,
            tasks,
            reads: reads.to_vec(),
            taken: clients.into_iter().zip(lists).collect(),
        })
    }
}

/// Empties the receipts at the start of a batch's record.
fn drop_receipts(record: &mut Vec<u8>) {
    if let [_, 0, rest @ ..] = &record[..] {
        let mut reader = Reader(rest);
        reader.varint();
        let start = record.len() - reader.0.len();
        reader.bytes();
        let end = record.len() - reader.0.len();
        record.splice(start..end, [0]);
    }
}

/// Gives the number of groups that were written.
fn simulate(seed: u64, without: Without) -> Result<usize, String> {
    let mut browser = Browser::default();
    (browser.store.replaces, browser.always_alone) =
        (without == Without::Fence, without == Without::Succession);
    browser.clock.set(1_700_000_000_000);
    let mut world = World {
        rng: Rng::new(seed),
        without,
        browser: Rc::new(RefCell::new(browser)),
        tabs: BTreeMap::new(),
        opened: 0,
        delayed: BTreeMap::new(),
        has_faults: true,
        history: History::default(),
        asides: Vec::new(),
    };
    (0..2 + seed % 3).for_each(|_| _ = world.open_tab(true));
    (0..STEPS).for_each(|_| world.step());
    world.has_faults = false;
    world.calm(15_000);
    for id in world.running() {
        world.cancel_waits(id);
        world.flush(id);
    }
    world.calm(5_000);
    let survivors: Vec<_> = world.tabs.values().flat_map(|tab| tab.clients.clone()).collect();
    let end = world.read_back().ok_or("the database does not open")?;
    world.history.check(&end, &survivors).map(|()| end.order.len())
}

#[test]
fn every_history_is_that_of_a_single_copy() {
    let number = |name| setting(name).map(|value| value.parse::<u64>().expect("a number"));
    let seeds = number("REDLET_SEED")
        .map_or(0..number("REDLET_SEEDS").unwrap_or(100), |seed| seed..seed + 1);
    let mut written = 0;
    for seed in seeds.clone() {
        let result = std::panic::catch_unwind(|| simulate(seed, Without::Nothing));
        written += result
            .unwrap_or(Err("a panic".into()))
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
    assert!(written > 20 * seeds.count(), "too few writes got through: {written}");
}

fn assert_noticed(without: Without) {
    let fault =
        (0..3_000).find_map(|seed| simulate(seed, without).err().map(|fault| (seed, fault)));
    println!("{:?}", fault.expect("a history that no single copy explains"));
}

#[test]
fn it_fails_without_the_fence() {
    assert_noticed(Without::Fence);
}

#[test]
fn it_fails_if_an_owner_ignores_its_predecessors() {
    assert_noticed(Without::Succession);
}

#[test]
fn it_fails_without_receipts() {
    assert_noticed(Without::Receipts);
}
