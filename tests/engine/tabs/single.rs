//! One owner on a store that answers at once, as a Durable Object has.

use super::store::{Store, forge};
use super::{command, engine, text};
use redlet::journal::{Options, StorageError};
use redlet::resp::Protocol;
use redlet::tabs::{Client, Durability, Event, Owner};
use std::{cell::Cell, collections::BTreeMap, rc::Rc};

const RETENTION_MS: i64 = 60_000;

struct Single {
    clock: Rc<Cell<i64>>,
    options: Options,
    store: Store,
    owner: Owner,
    client: Client,
    ticket: u32,
    replies: BTreeMap<u32, String>,
    pushes: Vec<String>,
    /// The store takes this many more requests; then the owner dies, with its responses unsent.
    dies_after: Option<usize>,
}

impl Single {
    fn new(shared: bool) -> Self {
        let (clock, options) = (
            Rc::new(Cell::new(1_700_000_000_000)),
            Options { record_bytes: 1_000, min_log_bytes: 8_000, shared },
        );
        let owner = Owner::new(engine(&clock), options, 1, RETENTION_MS);
        let (store, client) = (
            Store { replaces: !shared, ..Store::default() },
            Client::new(7, Durability::Commit, Vec::new()),
        );
        let mut single = Self {
            clock,
            options,
            store,
            owner,
            client,
            ticket: 0,
            replies: BTreeMap::new(),
            pushes: Vec::new(),
            dies_after: None,
        };
        single.restart().unwrap();
        single
    }

    fn restart(&mut self) -> Result<(), StorageError> {
        self.owner = Owner::new(engine(&self.clock), self.options, 1, RETENTION_MS);
        self.client.rejoin();
        self.drive_store()
    }

    fn drive_store(&mut self) -> Result<(), StorageError> {
        while let Some(request) = self.owner.store_request() {
            if self.dies_after.take_if(|left| *left == 0).is_some() {
                return self.restart();
            }
            self.dies_after = self.dies_after.map(|left| left - 1);
            self.owner.store_outcome(self.store.apply(request))?;
            if self.owner.awaits_lease() {
                self.owner.confirm_alone();
            }
        }
        Ok(())
    }

    fn settle(&mut self) {
        let mut request = Vec::new();
        while self.client.request(self.clock.get(), &mut request) {
            self.owner.receive(&std::mem::take(&mut request));
            let stored = self.drive_store();
            while let Some((_, response)) = self.owner.next_response() {
                self.client.receive(&response);
            }
            if stored.is_err() {
                self.restart().unwrap();
            }
        }
        for event in self.client.events.drain(..) {
            match event {
                Event::Reply(ticket, tape) => _ = self.replies.insert(ticket, text(&tape)),
                Event::Failed(ticket, error) => {
                    _ = self.replies.insert(ticket, format!("{error:?}"))
                }
                Event::Push(tape) => self.pushes.push(text(&tape)),
                _ => {}
            }
        }
    }

    /// Sends one batch, and gives its replies and any late ones.
    fn batch(&mut self, lines: &[&str]) -> Vec<String> {
        for line in lines {
            self.ticket += 1;
            self.client.call(self.ticket, Protocol::Resp2, &command(line));
        }
        self.settle();
        std::mem::take(&mut self.replies).into_values().collect()
    }

    fn run(&mut self, line: &str) -> String {
        self.batch(&[line]).join("|")
    }

    fn pass(&mut self, ms: i64) {
        self.clock.set(self.clock.get() + ms);
    }
}

/// Text that does not compress.
fn noise(len: usize) -> String {
    let mut rng = redlet::types::Rng::new(len as u64);
    (0..len).map(|_| char::from(b'0' + rng.below(64) as u8)).collect()
}

#[test]
fn a_batch_is_one_record_and_a_read_is_none() {
    let mut single = Single::new(false);
    single.batch(&["SET a 1 PX 50", "INCR b", "RPUSH c x y"]);
    assert_eq!(single.store.adds, 1);
    single.pass(100);
    assert_eq!(
        single.batch(&["GET a", "GET b", "DEL nothing", "PUBLISH nobody hears"]),
        ["nil", "1", "0", "0"]
    );
    single.restart().unwrap();
    assert_eq!(single.batch(&["GET a", "LLEN c"]), ["nil", "2"]);
    assert_eq!(single.store.adds, 1);
}

#[test]
fn expiry_goes_on_while_nothing_runs() {
    let mut single = Single::new(false);
    single.batch(&["SET short v EX 10", "SET long v EX 100", "SAVE", "SET logged v EX 100"]);
    single.pass(30_000);
    single.restart().unwrap();
    assert_eq!(single.batch(&["PTTL short", "PTTL long", "PTTL logged"]), ["-2", "70000", "70000"]);
}

#[test]
fn compaction_bounds_the_store_and_keeps_settings() {
    let mut single = Single::new(false);
    single.run("CONFIG SET maxmemory-policy allkeys-lru");
    (0..2_000).for_each(|count| assert_eq!(single.run("INCR count"), (count + 1).to_string()));
    assert!(single.store.records.len() < 40, "{} records", single.store.records.len());
    single.restart().unwrap();
    assert_eq!(
        single.batch(&["GET count", "CONFIG GET maxmemory-policy"]),
        ["2000", "maxmemory-policy allkeys-lru"]
    );
}

#[test]
fn a_large_batch_and_its_snapshot_survive_a_crash_at_every_request() {
    let append = format!("APPEND text {}", noise(9_000));
    for shared in [false, true] {
        for requests in 0..40 {
            let mut single = Single::new(shared);
            single.dies_after = Some(requests);
            assert_eq!(single.batch(&["MULTI", &append, "INCR count", "EXEC"])[3], "9000 1");
            single.restart().unwrap();
            assert_eq!(single.batch(&["STRLEN text", "GET count"]), ["9000", "1"]);
        }
    }
}

#[test]
fn a_session_carries_over_and_a_watch_does_not() {
    let mut single = Single::new(false);
    single.batch(&[
        "SELECT 2",
        "BLPOP queue 10",
        "SELECT 5",
        "CLIENT SETNAME ada",
        "WATCH key",
        "MULTI",
        "SET key 1",
    ]);
    single.pass(6_000);
    single.restart().unwrap();
    assert_eq!(single.batch(&["EXEC", "CLIENT GETNAME", "RPUSH queue other"]), ["nil", "ada", "1"]);
    assert_eq!(single.owner.next_deadline(), Some(single.clock.get() + 4_000));
    assert_eq!(single.batch(&["SELECT 2", "RPUSH queue job"]), ["queue job", "OK", "1"]);
}

#[test]
fn save_replies_once_the_snapshot_is_stored() {
    let mut single = Single::new(false);
    single.batch(&["SET a 1", "SET b 2"]);
    assert!(single.run("INFO persistence").contains("rdb_changes_since_last_save:2\r"));
    single.pass(5_000);
    assert_eq!(single.run("SAVE"), "OK");
    assert_eq!(single.store.records.len(), 2, "a chunk and a checkpoint");
    single.pass(5_000);
    single.restart().unwrap();
    assert_eq!(single.run("LASTSAVE"), "1700000005");
    assert!(single.run("INFO persistence").contains("rdb_changes_since_last_save:0\r"));
    assert_eq!(single.run("BGSAVE"), "Background saving started");
    assert_eq!(single.run("LASTSAVE"), "1700000010");
}

#[test]
fn a_full_store_refuses_writes_and_takes_reads_and_deletions() {
    let mut single = Single::new(true);
    let set = format!("SET large {}", noise(20_000));
    single.batch(&[&set, "SET small 1"]);
    single.store.quota = Some(single.store.bytes());
    assert_eq!(
        single.batch(&["INCR small", "GET small", "MULTI", "SET x 1", "EXEC"]),
        ["Quota", "1", "OK", "QUEUED", "Quota"]
    );
    assert_eq!(single.run("DEL large"), "1");
    assert_eq!(single.run("SAVE"), "OK");
    assert_eq!(single.run("INCR small"), "2");
    single.restart().unwrap();
    assert_eq!(single.batch(&["DBSIZE", "GET small"]), ["1", "2"]);
}

#[test]
fn a_refused_batch_or_snapshot_leaves_nothing_behind() {
    let mut single = Single::new(false);
    single.run(&format!("SET kept {}", noise(6_000)));
    let before = single.store.bytes();
    single.store.quota = Some(before + 3_000);
    assert_eq!(single.run(&format!("SET large {}", noise(6_000))), "Quota");
    assert_eq!(single.store.bytes(), before);
    assert_eq!(single.run("SAVE"), "ERR the storage quota has no room for a snapshot");
    assert!(single.store.bytes() < before + 100);
    assert!(single.run("INFO persistence").contains("rdb_last_bgsave_status:err"));
}

#[test]
fn with_no_room_at_all_save_and_a_served_wait_fail() {
    let mut single = Single::new(true);
    assert!(single.batch(&["BLPOP queue 0"]).is_empty());
    // The element arrives while the waiter is away.
    single.restart().unwrap();
    let waiter =
        std::mem::replace(&mut single.client, Client::new(8, Durability::Commit, Vec::new()));
    single.run("RPUSH queue job");
    (single.client, single.store.quota) = (waiter, Some(0));
    single.restart().unwrap();
    assert_eq!(single.batch(&[]), ["Quota"]);
    assert_eq!(single.run("SAVE"), "ERR the storage quota has no room for a snapshot");
    assert_eq!(single.run("LLEN queue"), "1");
}

#[test]
fn an_expiry_is_announced_by_one_owner_alone() {
    let mut single = Single::new(false);
    single.batch(&["CONFIG SET notify-keyspace-events Ex", "PSUBSCRIBE *", "SET code 1 PX 5"]);
    single.pass(10);
    for _ in 0..2 {
        assert_eq!(single.run("GET code"), "nil");
        single.restart().unwrap();
    }
    assert_eq!(single.pushes, ["pmessage * __keyevent@0__:expired code"]);
}

fn with_every_kind_of_record() -> Single {
    let mut single = Single::new(false);
    single.batch(&[&format!("SET old {}", noise(2_500)), "SAVE"]);
    single.run(&format!("SET new {}", noise(2_500)));
    single.run("SET last 1");
    single
}

#[test]
fn damage_to_any_record_is_an_error_and_changes_nothing() {
    let mut single = with_every_kind_of_record();
    let sound = single.store.clone();
    let last_batch = *sound.records.range(..1 << 51).next_back().unwrap().0;
    for &key in sound.records.keys() {
        for removes in [false, true] {
            single.store = sound.clone();
            match removes {
                // Nothing tells a log that has lost its end from one that ends there.
                true if key == last_batch => continue,
                true => _ = single.store.records.remove(&key),
                false => single.store.records.get_mut(&key).unwrap()[5] ^= 1,
            }
            let damaged = single.store.records.clone();
            assert_eq!(single.restart(), Err(StorageError::Damaged), "record {key}");
            assert!(single.store.records == damaged);
        }
    }
    single.store.records.retain(|&key, _| key > last_batch);
    assert_eq!(single.restart(), Err(StorageError::Damaged), "with no log");
}

#[test]
fn a_newer_format_is_not_taken_for_damage() {
    let mut single = with_every_kind_of_record();
    forge(single.store.records.values_mut().next().unwrap(), |record| record[0] += 1);
    assert_eq!(single.restart(), Err(StorageError::NewerFormat));
}
