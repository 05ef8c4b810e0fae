//! Runs the engine for all clients, and lets nothing out before what it depends on is stored.
//!
//! A host drives it in a loop. After any call that feeds it ([`Owner::receive`], [`Owner::tick`],
//! [`Owner::leave`], [`Owner::store_outcome`]), it gives the store the next [`Owner::store_request`],
//! delivers each [`Owner::next_response`], and sets its timer by [`Owner::next_deadline`]. A store
//! that answers at once needs no more than that. After an error, deliver the last responses, drop
//! the owner and make another: its clients rejoin, and nothing that was not stored remains.

mod hibernation;

use super::data::Data;
use super::ledger::Ledger;
use super::link::{Link, Response};
use super::message::{Answer, Durability, PeerId, Refusal, Request, item};
use super::run::{Run, activity};
use crate::engine::{ClientId, ClientKind, Engine, Message, Ticket};
use crate::journal::{
    self, Change, Journal, LEASE_MS, Layout, Loader, Options, Outcome, StorageError,
};
use crate::resp::frame::{Reader, put_bytes};
use std::collections::VecDeque;

/// With more than this waiting for the store, background clients wait too.
const MOST_UNSTORED_BYTES: usize = 1 << 20;

/// How far the owner is from knowing that no former owner still answers reads.
#[derive(Clone, Copy, PartialEq)]
enum Succession {
    Unsealed,
    WaitUntil(i64),
    Settled,
}

pub struct Owner {
    /// The bytes that the host holds in wasm memory, which are not to count as data.
    pub host_buffers: usize,
    data: Data,
    options: Options,
    loader: Option<Loader>,
    journal: Option<Journal>,
    succession: Succession,
    /// In order of `client`.
    links: Vec<Link>,
    responses: VecDeque<Response>,
}

impl Owner {
    /// `engine` is new. `id` names the database, should the store be empty. A client that has
    /// left can come back and repeat its last batch for `retention_ms` after it ran.
    pub fn new(engine: Engine, options: Options, id: u64, retention_ms: i64) -> Self {
        Self {
            host_buffers: 0,
            data: Data::new(engine, Ledger::new(retention_ms)),
            options,
            loader: Some(Loader::new(options, id)),
            journal: None,
            succession: if options.shared { Succession::Unsealed } else { Succession::Settled },
            links: Vec::new(),
            responses: VecDeque::new(),
        }
    }

    /// After a load that found damage: an RDB file of all that came before it.
    pub fn salvage(&mut self) -> Vec<u8> {
        self.data.salvage()
    }

    pub fn engine(&mut self) -> &mut Engine {
        &mut self.data.engine
    }

    /// `None` until the owner is ready for requests.
    pub fn layout(&self) -> Option<&Layout> {
        self.journal.as_ref().filter(|journal| journal.is_open()).map(Journal::layout)
    }

    /// The clients that have a receipt. Call [`Owner::leave`] for each one that is gone.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.data.ledger.peers()
    }

    pub fn connections(&self) -> usize {
        self.links.len()
    }

    /// Whether the store has nothing left to do.
    pub fn is_idle(&self) -> bool {
        self.journal.as_ref().is_none_or(Journal::is_idle)
    }

    /// The next thing to ask of the store. Call it again only after the outcome, or after `None`.
    pub fn store_request(&mut self) -> Option<journal::Request> {
        let now = self.data.now();
        match &mut self.journal {
            Some(journal) => journal.request(&mut self.data, now),
            None => self.loader.as_ref().map(Loader::request),
        }
    }

    pub fn store_outcome(&mut self, outcome: Outcome) -> Result<(), StorageError> {
        if let Some(loader) = &mut self.loader {
            if let Some(layout) = loader.complete(&mut self.data, outcome)? {
                self.data.engine.keep_effects();
                self.data.note_layout(&layout);
                let size = journal::State::size(&mut self.data);
                (self.loader, self.journal) =
                    (None, Some(Journal::new(self.options, layout, size)));
            }
            return Ok(());
        }
        let Some(journal) = &mut self.journal else { return Ok(()) };
        if let Err(error) = journal.complete(&mut self.data, outcome) {
            self.abandon(error);
            return Err(error);
        }
        if self.succession == Succession::Unsealed && journal.is_sealed() {
            self.succession = Succession::WaitUntil(self.data.now() + LEASE_MS);
        }
        self.data.note_layout(journal.layout());
        self.finish_step(false);
        Ok(())
    }

    /// Whether it holds its responses until a former owner's lease is over.
    pub fn awaits_lease(&self) -> bool {
        matches!(self.succession, Succession::WaitUntil(_))
    }

    /// The host has found, since [`Owner::awaits_lease`], that every former owner is gone.
    pub fn confirm_alone(&mut self) {
        self.succession = Succession::Settled;
        self.journal.iter_mut().for_each(Journal::forget_seals);
    }

    /// The engine's number for a client that may run a read-only command on it directly, right now.
    /// If the engine then asks for attention, call [`Owner::tick`].
    #[inline]
    pub fn direct_reader(&mut self, peer: PeerId) -> Option<ClientId> {
        let is_current = self.journal.as_ref()?.is_current(self.data.now());
        let client = self.links.iter().find(|link| link.peer == peer)?.client;
        let is_plain = self.data.engine.context().find_client(client)?.transaction.is_none();
        (is_current && is_plain && self.succession == Succession::Settled).then_some(client)
    }

    /// Runs a client's request, unless it has run before, and gives the client's id.
    pub fn receive(&mut self, message: &[u8]) -> Option<PeerId> {
        let request = Request::read(Reader(message))?;
        let unstored = self.journal.as_ref()?.heap_size() + self.data.ledger.heap_size();
        self.data.engine.context().server.host_buffers =
            self.host_buffers + message.len() + unstored;

        let known = self.links.iter().position(|link| link.peer == request.peer);
        let receipt = self.data.ledger.receipt(request.peer);
        if request.seq < receipt.seq || known.is_some_and(|at| request.epoch < self.links[at].epoch)
        {
            return None;
        }
        receipt.late.retain(|(ticket, _)| !request.settled.contains(ticket));
        let is_repeat = request.seq == receipt.seq && !receipt.answer.is_empty();
        let known = known.filter(|&at| self.links[at].epoch == request.epoch);
        let (before, mut refused) = (activity(&mut self.data.engine), Vec::new());
        let at = known.unwrap_or_else(|| self.join(&request, is_repeat, &mut refused));
        self.links[at].durability = request.durability;
        // Replies to restored waits stay in the outbox until after the answer that names those waits.
        let mut wrote = activity(&mut self.data.engine) != before;
        let mut grows = false;
        if !is_repeat {
            let run = self.run(at, &request);
            (wrote, grows) = (wrote || run.is_binding, run.grows);
        }
        if wrote {
            self.links[at].last_write = (request.seq, self.bind(at, grows));
        }
        self.answer(at, &request, &refused);
        self.finish_step(wrote);
        Some(request.peer)
    }

    /// The client has gone: its transaction, subscriptions and waits end.
    pub fn leave(&mut self, peer: PeerId) {
        self.unlink(peer);
        let now = self.data.now();
        self.data.ledger.leave(peer, now);
    }

    /// Does what is due. It may be called at any time.
    pub fn tick(&mut self) {
        let now = self.data.now();
        // A clock that was set back must not make the wait any longer.
        if matches!(self.succession, Succession::WaitUntil(at) if !(1..=LEASE_MS).contains(&(at - now)))
        {
            self.succession = Succession::Settled;
        }
        if self.journal.is_some() {
            let logged = self.data.engine.context().db.log.len();
            self.data.engine.tick();
            let wrote = self.data.engine.context().db.log.len() != logged;
            self.finish_step(wrote);
        }
    }

    pub fn next_deadline(&mut self) -> Option<i64> {
        match self.succession {
            Succession::WaitUntil(at) => Some(at),
            _ => self.journal.as_ref().and_then(|_| self.data.engine.next_deadline()),
        }
    }

    /// The next message for [`super::Client::receive`] that may leave.
    pub fn next_response(&mut self) -> Option<(PeerId, Vec<u8>)> {
        let done = self.journal.as_ref().map_or(0, Journal::rounds_done);
        let at = self.responses.iter().position(|response| response.round <= done);
        let response = self.responses.remove(at.filter(|_| !self.awaits_lease())?)?;
        Some((response.peer, response.bytes))
    }

    /// Connects a client with the session that it had, and runs its waits again. Gives its link.
    /// If even reads are refused, a wait may be what fails, so the waits go to `refused` instead.
    fn join(&mut self, request: &Request, is_repeat: bool, refused: &mut Vec<Ticket>) -> usize {
        self.unlink(request.peer);
        let Data { engine, ledger, .. } = &mut self.data;
        ledger.arrive(request.peer);
        let mut link = Link::new(request, engine.connect(ClientKind::Embedded));
        link.put(&[item::JOINED, self.journal.as_ref().map_or(0, |journal| journal.layout().id)]);
        let receipt = ledger.receipt(request.peer);
        let stored = Answer::read(&receipt.answer).map(|answer| answer.session);
        let stored = stored.filter(|session| is_repeat && !session.is_empty());
        // A first request with a session has inherited it from a client whose calls have all ended.
        let is_heir = request.seq == 1 && stored.is_none();
        engine.import_client(link.client, stored.unwrap_or(request.session), &mut |ticket| {
            let is_served = receipt.late.iter().any(|late| late.0 == ticket);
            let is_open = !(is_heir || is_served || request.settled.contains(&ticket));
            let is_refused = is_open && request.refusal.is_some_and(|refusal| refusal.reads_too);
            refused.extend(is_refused.then_some(ticket));
            is_open && !is_refused
        });
        self.links.push(link);
        self.links.len() - 1
    }

    fn unlink(&mut self, peer: PeerId) {
        if let Some(at) = self.links.iter().position(|link| link.peer == peer) {
            self.data.engine.disconnect(self.links.remove(at).client);
        }
    }

    /// Runs a batch and makes its receipt.
    fn run(&mut self, at: usize, request: &Request) -> Run {
        let (mut run, mut session, client) = (Run::default(), Vec::new(), self.links[at].client);
        run.calls(&mut self.data.engine, client, request.calls, request.refusal);
        self.data.engine.reply().clear();
        let listens = self.data.engine.export_client(client, &mut session);
        let session = if session == request.session { &[][..] } else { &session };
        let receipt = self.data.ledger.receipt(request.peer);
        (receipt.seq, receipt.is_binding) = (request.seq, false);
        receipt.answer = Answer { listens, session, results: &run.results }.encode();
        run
    }

    /// Writes the answer that the receipt holds, and then what became of the client's waits.
    fn answer(&mut self, at: usize, request: &Request, refused: &[Ticket]) {
        let (link, receipt) = (&mut self.links[at], self.data.ledger.receipt(request.peer));
        link.put(&[item::ANSWER, request.seq]);
        put_bytes(&mut link.out, &receipt.answer);
        receipt.late.iter().for_each(|(ticket, tape)| link.put_late(*ticket, tape));
        if let Some(Refusal { error, .. }) = request.refusal {
            refused
                .iter()
                .for_each(|&ticket| link.put(&[item::DROPPED, ticket.into(), error as u64]));
        }
        link.is_closed = request.closes;
    }

    /// Has a client's receipt stored, with all effects so far. Gives the round that will do it.
    fn bind(&mut self, at: usize, grows: bool) -> u64 {
        let (link, now) = (&self.links[at], self.data.now());
        self.data.ledger.bind(link.peer, now);
        let change = Change { flush: link.durability == Durability::Strict, grows };
        self.journal.as_mut().map_or(0, |journal| journal.changed(change))
    }

    /// Collects what the engine has to say, and queues each client's response behind the store.
    fn finish_step(&mut self, wrote: bool) {
        while let Some(output) = self.data.engine.next_output() {
            if let Ok(at) = self.links.binary_search_by_key(&output.client, |link| link.client) {
                self.put_output(at, output.message, wrote);
            }
        }
        let now = self.data.now();
        let Some(journal) = &mut self.journal else { return };
        if self.data.engine.context().server.persistence.is_wanted {
            journal.compact();
        }
        let is_behind = self.data.engine.context().db.log.len() > MOST_UNSTORED_BYTES;
        for link in self.links.iter_mut().filter(|link| !link.out.is_empty()) {
            let barrier = journal.barrier(now);
            if link.durability != Durability::Background || is_behind {
                link.held_for = barrier;
            }
            self.responses.push_back(link.take_response());
        }
        while let Some(link) = self.links.iter().find(|link| link.is_closed) {
            self.leave(link.peer);
        }
    }

    fn put_output(&mut self, at: usize, message: Message, wrote: bool) {
        let link = &mut self.links[at];
        match message {
            Message::Reply(ticket, tape) => {
                let mut framed = Vec::new();
                tape.put(&mut framed);
                link.put_late(ticket, &framed);
                self.data.ledger.receipt(link.peer).late.push((ticket, framed));
                if wrote {
                    self.bind(at, false);
                }
            }
            Message::Push(tape) => {
                link.put(&[item::PUSH]);
                tape.put(&mut link.out);
                // It may tell of an expiry, which the next owner must not announce again.
                if let Some(journal) = self.journal.as_mut().filter(|journal| journal.is_sealed())
                    && !self.data.engine.context().db.log.is_empty()
                {
                    journal.changed(Change::default());
                }
            }
            Message::Closed => {
                link.put(&[item::CLOSED]);
                link.is_closed = true;
            }
            Message::Bytes { .. } => {}
        }
    }

    /// Stops for good. It drops the responses that wait, and tells the clients whose writes were
    /// being stored or had been answered in the background.
    pub fn abandon(&mut self, error: StorageError) {
        let Some(journal) = self.journal.take() else { return };
        self.succession = Succession::Settled;
        self.responses.clear();
        for link in &mut self.links {
            let (seq, round) = link.last_write;
            let was_tried =
                round <= journal.rounds_begun() || link.durability == Durability::Background;
            if round > journal.rounds_done() && was_tried {
                link.held_for = 0;
                link.put(&[item::FAILED, seq, error as u64]);
                self.responses.push_back(link.take_response());
            }
        }
    }
}
