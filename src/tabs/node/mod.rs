//! One context's part in a database: its clients and, while it holds the lock, the owner.
//!
//! The host feeds it with [`Node::handle`] and the clients' own methods, then calls [`Node::flush`],
//! takes each [`Node::next_event`], and sets a timer for [`Node::next_deadline`].

mod following;
mod owning;

use super::election::{Header, Leader, Patience, kind};
use super::{Client, Durability, EVERYONE, Event, Host, Input, Owner, PeerId};
use crate::engine::{ClientId, Engine};
use crate::journal::{Options, StorageError};
use crate::resp::frame::Reader;
use crate::types::Rng;
use owning::Reign;

/// Longer than a browser keeps a page in its back/forward cache.
const RETENTION_MS: i64 = 60 * 60 * 1000;

struct Member {
    client: Client,
    /// Its lock is held, so an owner will not take it for gone.
    is_attached: bool,
    /// The owner has answered it, and so listens on its own channel.
    is_known: bool,
}

pub struct Node<H: Host> {
    pub host: H,
    options: Options,
    has_lua: bool,
    rng: Rng,
    members: Vec<Member>,
    leader: Option<Leader>,
    reign: Option<Reign>,
    /// Numbers the claims on the lock, and the runs of the owner.
    claim: u32,
    run: u32,
    failed_loads: u32,
    patience: Patience,
    heard_at: i64,
    /// The other contexts' clients whose locks are being watched.
    watched: Vec<PeerId>,
    /// While the context does not run: whether it has also let its clients go.
    suspended: Option<bool>,
    is_finished: bool,
    /// What a damaged store held before the damage.
    salvage: Option<Owner>,
}

impl<H: Host> Node<H> {
    /// Add a client before the first [`Node::flush`]: a node with none finishes.
    pub fn new(host: H, options: Options, has_lua: bool, seed: u64) -> Self {
        let mut node = Self {
            host,
            options,
            has_lua,
            rng: Rng::new(seed),
            members: Vec::new(),
            leader: None,
            reign: None,
            claim: 0,
            run: 0,
            failed_loads: 0,
            patience: Patience::default(),
            heard_at: 0,
            watched: Vec::new(),
            suspended: None,
            is_finished: false,
            salvage: None,
        };
        node.host.open_channel(EVERYONE);
        node.stand(false);
        node
    }

    pub fn add_client(&mut self, durability: Durability, session: Vec<u8>) -> PeerId {
        let id = self.new_id();
        self.members.push(Member {
            client: Client::new(id, durability, session),
            is_attached: false,
            is_known: false,
        });
        if self.suspended != Some(true) {
            self.host.open_channel(id);
            self.host.attach(id);
        }
        id
    }

    pub fn client(&mut self, peer: PeerId) -> Option<&mut Client> {
        self.member(peer).map(|member| &mut member.client)
    }

    pub fn is_owner(&self) -> bool {
        self.reign.as_ref().is_some_and(|reign| reign.has_served)
    }

    /// Whether its last client has ended and it has let go of everything.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The engine, if a client may run a read-only command on it right now, and its number there.
    #[inline]
    pub fn direct_reader(&mut self, peer: PeerId) -> Option<(&mut Engine, ClientId)> {
        self.client(peer).filter(|client| client.is_idle())?;
        let owner = &mut self.reign.as_mut()?.owner;
        let client = owner.direct_reader(peer)?;
        Some((owner.engine(), client))
    }

    /// After the clients have ended with [`StorageError::Damaged`]: what could be read.
    pub fn salvage(&mut self) -> Option<Vec<u8>> {
        self.salvage.as_mut().map(Owner::salvage)
    }

    pub fn handle(&mut self, input: Input) {
        match input {
            _ if self.is_finished => {}
            Input::Granted { claim } if claim == self.claim => self.load(),
            Input::Stolen { claim } if claim == self.claim => self.stand(false),
            Input::Denied => self.fail(StorageError::Unavailable),
            Input::Alone { run } if run == self.run => self.with_owner(&Owner::confirm_alone),
            Input::Stored { run, outcome } if run == self.run => self.take_outcome(outcome),
            Input::StoreClosed if self.reign.is_some() => self.recover(StorageError::Unavailable),
            Input::Attached(peer) => {
                self.member(peer).into_iter().for_each(|member| member.is_attached = true)
            }
            Input::Gone(peer) => self.see_off(peer),
            Input::Message { channel, bytes } => _ = self.read(channel, bytes),
            Input::Tick => self.tick_owner(),
            Input::Suspend { leaves } => self.suspend(leaves),
            Input::Resume => self.resume(),
            _ => {}
        }
    }

    /// Sends the calls that have been made, and all else that is ready to go.
    pub fn flush(&mut self) {
        if self.is_finished || self.suspended.is_some() {
            return;
        }
        while self.send_requests() | self.drive_owner() {}
        self.watch_leader();
    }

    pub fn next_event(&mut self) -> Option<(PeerId, Event)> {
        let at = self.members.iter().position(|member| !member.client.events.is_empty());
        let Some(at) = at else {
            self.finish_if_unused();
            return None;
        };
        let client = &mut self.members[at].client;
        let (peer, event) = (client.id, client.events.pop_front()?);
        if matches!(event, Event::Ended(_)) {
            self.members.remove(at);
            self.with_owner(&|owner| owner.leave(peer));
            self.host.detach(peer);
            self.host.close_channel(peer);
        }
        Some((peer, event))
    }

    /// When to send [`Input::Tick`], in Unix milliseconds.
    pub fn next_deadline(&mut self) -> Option<i64> {
        match &mut self.reign {
            _ if self.is_finished || self.suspended.is_some() => None,
            Some(reign) => reign.next_deadline(),
            None => self.patience.deadline.or(self.probe_time()),
        }
    }

    /// The message that tells the other contexts that this one's engine has trapped.
    pub fn crash_notice() -> Vec<u8> {
        Header::begin(kind::CRASHED, false)
    }

    fn read(&mut self, channel: PeerId, bytes: &[u8]) -> Option<()> {
        let mut reader = Reader(bytes);
        let Header::Ours { kind, has_lua } = Header::read(&mut reader)? else {
            self.fail(StorageError::NewerFormat);
            return None;
        };
        match kind {
            kind::RESPONSE => self.take_response(channel, reader.0),
            kind::REQUEST => self.take_request(reader.varint()?, reader.0),
            kind::CRASHED => {
                self.each_client(&|client| client.note_failure(StorageError::Interrupted))
            }
            _ if self.suspended.is_some() => {}
            // A build without Lua goes to the back of the queue, behind the one that has it.
            kind::WHO if has_lua && !self.has_lua => self.stand(false),
            kind::WHO => self.announce(),
            _ if self.has_lua && !has_lua => self.broadcast(kind::WHO),
            kind::SERVING => self.follow(reader)?,
            _ => self.patience.renew(),
        }
        Some(())
    }

    /// Steps down, if it is the owner, and asks for the lock anew.
    fn stand(&mut self, steal: bool) {
        self.withdraw();
        self.host.claim(self.claim, steal);
        self.broadcast(kind::WHO);
    }

    fn withdraw(&mut self) {
        self.end_reign();
        self.claim += 1;
        self.watched.clear();
        self.host.release();
    }

    fn suspend(&mut self, leaves: bool) {
        self.withdraw();
        let had_left = self.suspended == Some(true);
        self.suspended = Some(leaves || had_left);
        if leaves && !had_left {
            // A message to a page in the cache would evict it.
            self.leader = None;
            self.host.close_channel(EVERYONE);
            for member in &mut self.members {
                member.is_attached = false;
                self.host.detach(member.client.id);
                self.host.close_channel(member.client.id);
            }
        }
    }

    fn resume(&mut self) {
        let Some(had_left) = self.suspended.take() else { return };
        if had_left {
            let oldest = self.host.now() - RETENTION_MS / 2;
            self.host.open_channel(EVERYONE);
            for member in &mut self.members {
                member.client.expire_batch(oldest);
                self.host.open_channel(member.client.id);
                self.host.attach(member.client.id);
            }
        }
        self.patience.renew();
        self.stand(false);
    }

    fn fail(&mut self, error: StorageError) {
        self.each_client(&|client| client.end(Some(error)));
        self.finish();
    }

    /// The last owner first finishes its snapshot, or short visits would never compact the log.
    fn finish_if_unused(&mut self) {
        let is_needed = |reign: &Reign| !reign.owner.is_idle() && reign.owner.connections() == 0;
        if self.members.is_empty()
            && !self.is_finished
            && !self.reign.as_ref().is_some_and(is_needed)
        {
            self.finish();
        }
    }

    fn finish(&mut self) {
        self.withdraw();
        self.host.close_channel(EVERYONE);
        self.is_finished = true;
    }

    fn broadcast(&mut self, kind: u64) {
        self.host.post(EVERYONE, &Header::begin(kind, self.has_lua));
    }

    fn member(&mut self, peer: PeerId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.client.id == peer)
    }

    fn each_client(&mut self, visit: &dyn Fn(&mut Client)) {
        self.members.iter_mut().for_each(|member| visit(&mut member.client));
    }

    /// It fits in a JavaScript number.
    fn new_id(&mut self) -> u64 {
        (self.rng.next_u64() >> 11).max(1)
    }
}
