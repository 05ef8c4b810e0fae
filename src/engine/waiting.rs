//! Requests that are answered later: blocking commands, and those that CLIENT PAUSE holds back.

use super::{ClientId, Engine, Message, Request, Status, Ticket};
use crate::commands::Command;
use crate::commands::flags::NO_MANDATORY_KEYS;
use crate::connection::{Block, Wait};
use crate::keyspace::Kind;
use crate::resp::frame::{self, Reader};
use crate::resp::{Protocol, Reply, Tape};

impl Engine {
    /// Withdraws a waiting request, which then gets no reply. Says whether it was still waiting.
    pub fn cancel(&mut self, client: ClientId, ticket: Ticket) -> bool {
        let held = self.paused.len();
        self.paused.retain(|wait| (wait.client, wait.ticket) != (client, ticket));
        let id = self.find_wait(client, ticket).map(|(id, _)| id);
        let was_waiting = id.and_then(|id| self.cx.server.waits.remove(id)).is_some();
        self.cx.review_watching();
        was_waiting || self.paused.len() < held
    }

    /// When a waiting request times out or, if a pause holds it back, when that ends.
    pub fn wait_deadline(&self, client: ClientId, ticket: Ticket) -> Option<i64> {
        match self.find_wait(client, ticket) {
            Some((_, wait)) => wait.block.deadline,
            None => self.cx.server.pause.map(|pause| pause.until),
        }
    }

    /// Ends a wait as its timeout would, whatever the clock says.
    pub fn time_out(&mut self, client: ClientId, ticket: Ticket) {
        if let Some((id, _)) = self.find_wait(client, ticket) {
            self.cx.end_wait(id, None);
        }
    }

    /// The newest first, as a host asks about a request just after it began to wait.
    fn find_wait(&self, client: ClientId, ticket: Ticket) -> Option<(u64, &Wait)> {
        self.cx
            .server
            .waits
            .iter()
            .rfind(|(_, wait)| (wait.client, wait.ticket) == (client, ticket))
    }

    pub(super) fn begin_wait(&mut self, request: Request) -> Status {
        let Some(block) = self.cx.server.block.take() else { return Status::Replied };
        block
            .deadline
            .into_iter()
            .chain(block.retry_at)
            .for_each(|at| self.cx.db.clock.wake_at(at));
        let wait = self.keep(request, block);
        self.cx.server.waits.add(wait);
        self.cx.review_watching();
        Status::Waiting
    }

    /// Runs the waits on each key that changed, the oldest first, while the key has something for them.
    pub(super) fn serve_ready(&mut self) {
        while let Some((db, key)) = self.cx.server.waits.ready.pop_front() {
            let mut after = 0;
            loop {
                self.cx.db.select(db);
                let (kind, waits) = (self.cx.db.kind(&key), &self.cx.server.waits);
                let ids = waits.concerned(db, &key, kind.is_some());
                let Some(&id) = ids.get(ids.partition_point(|&id| id <= after)) else { break };
                after = id;
                if waits
                    .get(id)
                    .is_some_and(|wait| wait.block.on_any_change || Some(wait.block.kind) == kind)
                {
                    self.retry(id);
                }
            }
            self.cx.announce_changes();
        }
        self.cx.review_watching();
    }

    /// Times out the waits whose deadline has come, and runs those that asked for a retry.
    pub(super) fn ring_alarms(&mut self) {
        let now = self.cx.db.now();
        while let Some((_, id)) = self.cx.server.waits.next_alarm().filter(|alarm| alarm.0 <= now) {
            if self
                .cx
                .server
                .waits
                .get(id)
                .is_some_and(|wait| wait.block.deadline.is_some_and(|at| at <= now))
            {
                self.cx.end_wait(id, None);
            } else {
                self.retry(id);
            }
        }
        self.serve_ready();
    }

    /// Keeps a request for the end of the pause, if the pause or an earlier request of its client holds it back.
    #[cold]
    pub(super) fn holds_back(&mut self, command: &Command, request: Request) -> bool {
        let (now, client) = (self.cx.db.now(), self.cx.client.id);
        let may_write =
            command.has_effects() || command.is(NO_MANDATORY_KEYS) || command.name == "exec";
        let paused = self
            .cx
            .server
            .pause
            .is_some_and(|pause| now < pause.until && (pause.reads_too || may_write));
        let held = paused
            || command.name != "client|unpause"
                && self.paused.iter().any(|wait| wait.client == client);
        if held {
            let wait = self.keep(request, Block::on(Kind::String, &[], None));
            self.paused.push(wait);
        }
        held
    }

    pub(super) fn resume_if_due(&mut self) {
        let now = self.cx.db.now();
        if self.cx.server.pause.take_if(|pause| pause.until <= now).is_none() {
            return;
        }
        for Wait { client, ticket, protocol, block, .. } in std::mem::take(&mut self.paused) {
            let (status, tape) = self.aside(&block.args, protocol, &|engine, args| {
                engine.execute(client, Request { command: None, args, protocol, ticket })
            });
            if status == Status::Replied {
                self.cx.server.outbox.send(client, Message::Reply(ticket, tape));
            }
        }
    }

    fn keep(&self, request: Request, mut block: Block) -> Wait {
        if block.args.is_empty() {
            frame::put_args(&mut block.args, request.args);
        }
        let Request { ticket, protocol, .. } = request;
        Wait { client: self.cx.client.id, ticket, protocol, db: self.cx.client.db, block }
    }

    /// Runs a wait's command again. If it blocks again, the wait keeps its place and its deadline.
    fn retry(&mut self, id: u64) {
        let Some(&Wait { client, ticket, protocol, db, ref block }) = self.cx.server.waits.get(id)
        else {
            return;
        };
        let framed = block.args.clone();
        self.cx.switch_to(client);
        self.cx.db.select(db);
        let (_, tape) = self.aside(&framed, protocol, &|engine, args| {
            engine.cx.call_by_name(args);
            Status::Replied
        });
        let cx = &mut self.cx;
        match cx.server.block.take() {
            Some(Block { retry_at, .. }) => {
                let retry_at = retry_at.map(|at| at.max(cx.db.now().saturating_add(1)));
                cx.server.waits.set_retry(id, retry_at);
                retry_at.into_iter().for_each(|at| cx.db.clock.wake_at(at));
            }
            None => {
                cx.server.waits.remove(id);
                cx.server.outbox.send(client, Message::Reply(ticket, tape));
            }
        }
    }

    /// Runs framed arguments with a tape of their own, as the main one holds another client's reply.
    pub(super) fn aside(
        &mut self,
        framed: &[u8],
        protocol: Protocol,
        run: &dyn Fn(&mut Self, &[&[u8]]) -> Status,
    ) -> (Status, Tape) {
        let mut args = Vec::new();
        Reader(framed).args(&mut args);
        let main = std::mem::replace(&mut self.cx.reply, Reply::new(protocol));
        self.cx.server.host_buffers += main.heap_size();
        let status = run(self, &args);
        self.cx.server.host_buffers -= main.heap_size();
        (status, std::mem::replace(&mut self.cx.reply, main).into_tape())
    }
}
