//! Runs the calls of one batch on the engine, and notes what that obliges the owner to store.

use super::message::{Refusal, operation, status};
use crate::commands::Command;
use crate::commands::flags::{DENYOOM, NO_MANDATORY_KEYS, READONLY, WRITE};
use crate::engine::{ClientId, Engine, Request, Status, Ticket};
use crate::resp::Protocol;
use crate::resp::frame::{Reader, put_numbers};

/// Commands that can change what is stored, or send a message, without the WRITE flag.
const OTHER_WRITES: [&str; 4] = ["exec", "config|set", "publish", "spublish"];

#[derive(Default)]
pub struct Run {
    pub results: Vec<u8>,
    /// A call changed something or sent a message, so the batch must not run twice. A key that a
    /// read finds expired does not count: it is just as expired for the next owner.
    pub is_binding: bool,
    pub grows: bool,
}

/// Changes when a command writes or sends anything.
pub fn activity(engine: &mut Engine) -> usize {
    let cx = engine.context();
    cx.db.log.len() + cx.server.outbox.len()
}

impl Run {
    /// Stops at the first call that is malformed.
    pub fn calls(
        &mut self,
        engine: &mut Engine,
        client: ClientId,
        calls: &[u8],
        refusal: Option<Refusal>,
    ) -> Option<()> {
        let (mut reader, mut args) = (Reader(calls), Vec::new());
        loop {
            let [ticket, operation] = reader.numbers()?;
            let protocol = match operation {
                operation::RESP2 => Protocol::Resp2,
                operation::RESP3 => Protocol::Resp3,
                _ => {
                    if engine.cancel(client, ticket as Ticket) {
                        put_numbers(&mut self.results, &[ticket, status::WITHDRAWN]);
                    }
                    continue;
                }
            };
            args.clear();
            Reader(reader.bytes()?).args(&mut args)?;
            let command = engine.context().server.registry.resolve(None, &args).ok();
            self.call(
                engine,
                client,
                Request { command, args: &args, protocol, ticket: ticket as Ticket },
                refusal,
            );
        }
    }

    fn call(
        &mut self,
        engine: &mut Engine,
        client: ClientId,
        request: Request,
        refusal: Option<Refusal>,
    ) {
        let ticket = request.ticket.into();
        let command = request.command.map(|id| engine.context().server.registry.get(id));
        if let (Some(command), Some(refusal)) = (command, refusal)
            && refuse(engine, client, command, refusal)
        {
            return put_numbers(&mut self.results, &[ticket, refusal.error as u64]);
        }
        let before = activity(engine);
        engine.reply().clear();
        if engine.execute(client, request) == Status::Waiting {
            put_numbers(&mut self.results, &[ticket, status::WAITING]);
        } else {
            put_numbers(&mut self.results, &[ticket, status::REPLIED]);
            engine.reply().tape().put(&mut self.results);
        }
        if let Some(command) = command.filter(|command| !command.is(READONLY)) {
            self.is_binding |= activity(engine) != before;
            self.grows |= command.is(DENYOOM | NO_MANDATORY_KEYS);
        }
    }
}

/// Whether a command of a batch that storage would not take is to be rejected. That dooms a transaction.
#[cold]
fn refuse(engine: &mut Engine, client: ClientId, command: &Command, refusal: Refusal) -> bool {
    let cx = engine.context();
    cx.switch_to(client);
    let may_write = command.is(WRITE | NO_MANDATORY_KEYS) && !command.is(READONLY)
        || OTHER_WRITES.contains(&command.name);
    match &mut cx.client.transaction {
        Some(_) if command.name == "exec" => {
            cx.client.transaction = None;
            cx.unwatch();
            true
        }
        Some(transaction) => {
            transaction.aborted |= refusal.reads_too;
            refusal.reads_too
        }
        None => may_write || refusal.reads_too,
    }
}
