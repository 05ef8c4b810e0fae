//! A node's work while it holds the lock: it connects the owner to the store and to the channels.

use super::{Node, RETENTION_MS};
use crate::journal::{Outcome, StorageError};
use crate::resp::frame::put_numbers;
use crate::tabs::election::{Header, Leader, REPORT_MS, kind};
use crate::tabs::{EVERYONE, Host, Owner, PeerId};

const MOST_FAILED_LOADS: u32 = 3;
/// A request that the store has not answered by then counts as failed.
const STORE_TIMEOUT_MS: i64 = 60_000;

pub(super) struct Reign {
    pub owner: Owner,
    /// Whether this run or an earlier one under the same lock got as far as serving.
    pub has_served: bool,
    /// When the request that the store is working on was made.
    asked_at: Option<i64>,
    reported_at: i64,
    has_asked_if_alone: bool,
    /// The other contexts' clients whose channels are open.
    channels: Vec<PeerId>,
}

impl Reign {
    pub fn next_deadline(&mut self) -> Option<i64> {
        self.owner
            .next_deadline()
            .into_iter()
            .chain(self.asked_at.map(|at| at + STORE_TIMEOUT_MS))
            .min()
    }
}

impl<H: Host> Node<H> {
    /// Begins a run of the owner, from what the store holds.
    pub(super) fn load(&mut self) {
        let has_served = self.is_owner();
        self.end_reign();
        let owner = Owner::new(self.host.new_engine(), self.options, self.new_id(), RETENTION_MS);
        let reported_at = self.host.now();
        self.leader = None;
        self.reign = Some(Reign {
            owner,
            has_served,
            asked_at: None,
            reported_at,
            has_asked_if_alone: false,
            channels: Vec::new(),
        });
        self.broadcast(kind::BUSY);
    }

    pub(super) fn end_reign(&mut self) -> Option<Owner> {
        self.reign.as_mut()?.owner.abandon(StorageError::Fenced);
        self.deliver_responses();
        let reign = self.reign.take()?;
        reign.channels.iter().for_each(|&peer| self.host.close_channel(peer));
        self.host.close_store();
        self.leader = None;
        self.run += 1;
        Some(reign.owner)
    }

    pub(super) fn with_owner(&mut self, visit: &dyn Fn(&mut Owner)) {
        self.reign.iter_mut().for_each(|reign| visit(&mut reign.owner));
    }

    pub(super) fn tick_owner(&mut self) {
        let Some(reign) = &mut self.reign else { return };
        reign.owner.tick();
        if reign.asked_at.is_some_and(|at| self.host.now() >= at + STORE_TIMEOUT_MS) {
            self.take_outcome(Err(StorageError::Unavailable));
        }
    }

    pub(super) fn take_outcome(&mut self, outcome: Outcome) {
        let (now, Some(reign)) = (self.host.now(), &mut self.reign) else { return };
        reign.asked_at = None;
        if let Err(error) = reign.owner.store_outcome(outcome) {
            return self.recover(error);
        }
        if !(0..REPORT_MS).contains(&(now - reign.reported_at)) {
            reign.reported_at = now;
            self.broadcast(kind::BUSY);
        }
    }

    pub(super) fn recover(&mut self, error: StorageError) {
        self.failed_loads += u32::from(self.leader.is_none() && error != StorageError::Fenced);
        if matches!(error, StorageError::Damaged | StorageError::NewerFormat)
            || self.failed_loads >= MOST_FAILED_LOADS
        {
            self.salvage = self.end_reign().filter(|_| error == StorageError::Damaged);
            self.fail(error);
        } else {
            self.load();
        }
    }

    /// Says whether a client of this node was answered, and so may have more to send.
    pub(super) fn drive_owner(&mut self) -> bool {
        let Some(reign) = &mut self.reign else { return false };
        if reign.asked_at.is_none()
            && let Some(request) = reign.owner.store_request()
        {
            reign.asked_at = Some(self.host.now());
            self.host.store(self.run, request);
        }
        if reign.owner.awaits_lease() && !std::mem::replace(&mut reign.has_asked_if_alone, true) {
            self.host.ask_if_alone(self.run);
        }
        if let (None, Some(layout)) = (self.leader, reign.owner.layout()) {
            let (database, term, peers): (_, _, Vec<_>) =
                (layout.id, layout.term, reign.owner.peers().collect());
            (reign.has_served, self.failed_loads) = (true, 0);
            let id = self.new_id();
            self.turn_to(Leader { id, database, term });
            self.announce();
            peers.into_iter().for_each(|peer| self.watch(peer));
            return true;
        }
        self.deliver_responses()
    }

    pub(super) fn announce(&mut self) {
        if let (Some(_), Some(Leader { id, database, term })) = (&self.reign, self.leader) {
            let mut message = Header::begin(kind::SERVING, self.has_lua);
            put_numbers(&mut message, &[id, database, term]);
            self.host.post(EVERYONE, &message);
        }
    }

    pub(super) fn take_request(&mut self, addressee: u64, request: &[u8]) {
        if let Some(reign) = &mut self.reign
            && self.leader.is_some_and(|leader| leader.id == addressee)
            && let Some(peer) = reign.owner.receive(request)
            && !reign.channels.contains(&peer)
        {
            reign.channels.push(peer);
            self.host.open_channel(peer);
            self.watch(peer);
        }
    }

    /// A client's lock is free.
    pub(super) fn see_off(&mut self, peer: PeerId) {
        self.watched.retain(|&other| other != peer);
        let (None, Some(reign)) =
            (self.members.iter().find(|member| member.client.id == peer), &mut self.reign)
        else {
            return;
        };
        reign.owner.leave(peer);
        reign.channels.retain(|&other| other != peer);
        self.host.close_channel(peer);
    }

    fn watch(&mut self, peer: PeerId) {
        if !self.watched.contains(&peer) && self.member(peer).is_none() {
            self.watched.push(peer);
            self.host.watch(peer);
        }
    }

    fn deliver_responses(&mut self) -> bool {
        let mut has_answered = false;
        while let Some((peer, response)) =
            self.reign.as_mut().and_then(|reign| reign.owner.next_response())
        {
            if self.member(peer).is_some() {
                has_answered = true;
                self.take_response(peer, &response);
            } else {
                let mut message = Header::begin(kind::RESPONSE, self.has_lua);
                message.extend_from_slice(&response);
                self.host.post(peer, &message);
            }
        }
        has_answered
    }
}
