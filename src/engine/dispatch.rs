//! Admitting a request: is it a command, may this client run it now, and is there memory for it?

use super::{ClientId, ClientKind, Engine, Ticket};
use crate::commands::flags::{
    DENYOOM, INTERNAL, NO_AUTH, NO_MANDATORY_KEYS, NO_MULTI, READONLY, SUBSCRIBED, UNQUEUED, WRITE,
};
use crate::commands::{Args, Command, CommandId, Context, abort_because, unknown_command};
use crate::keyspace::{MAX_STRING, Order};
use crate::resp::{Error, Protocol, Result, frame};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The command's number, if the caller knows it. `args` begin with its name all the same.
    pub command: Option<CommandId>,
    pub args: Args<'a>,
    pub protocol: Protocol,
    pub ticket: Ticket,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    /// The reply is on the tape.
    Replied,
    /// The reply will come as an output with the request's ticket.
    Waiting,
}

impl Engine {
    /// The name of the command with a number, for the first argument of its request.
    #[inline(always)]
    pub fn command_name(&self, number: CommandId) -> Option<&'static str> {
        self.cx.server.registry.commands.get(number).map(|registered| registered.command.name)
    }

    /// Runs a request, and appends its reply to the tape unless it waits.
    pub fn execute(&mut self, client: ClientId, request: Request) -> Status {
        let cx = &mut self.cx;
        cx.reply.protocol = request.protocol;
        cx.db.clock.release();
        if !cx.switch_to(client) {
            cx.fail(cx.reply.mark(), &Error::Text("ERR the connection is closed"), "");
            return Status::Replied;
        }
        let id = match cx.server.registry.resolve(request.command, request.args) {
            Ok(id) => id,
            Err(error) => return reject(cx, None, &error),
        };
        let command = cx.server.registry.get(id);
        if cx.server.pause.is_some() && self.holds_back(command, request) {
            return Status::Waiting;
        }
        let cx = &mut self.cx;
        cx.client.last_command = command.name;
        if let Err(error) = admit(cx, command, request.args) {
            return reject(cx, Some(id), &error);
        }
        if let Some(transaction) = cx.client.transaction.as_mut().filter(|_| !command.is(UNQUEUED))
        {
            frame::put_args(&mut transaction.queued, request.args);
            transaction.len += 1;
            transaction.needs_memory |= command.is(DENYOOM);
            cx.reply.status(b"QUEUED");
            return Status::Replied;
        }
        cx.call(id, request.args);
        if command.is(READONLY)
            && cx.server.block.is_none()
            && cx.client.tracking.is_none()
            && cx.server.waits.ready.is_empty()
        {
            return Status::Replied;
        }
        self.settle(command, request)
    }

    /// Does what must follow a command: its own wait, others' wake-ups, and eviction.
    fn settle(&mut self, command: &Command, request: Request) -> Status {
        let cx = &mut self.cx;
        let client = &mut *cx.client;
        if let Some(tracking) = client.tracking.as_mut().filter(|_| client.transaction.is_none()) {
            tracking.exception &= command.name == "client|caching";
        }
        let closing = client.closing.then_some(client.id);
        let status =
            if cx.server.block.is_some() { self.begin_wait(request) } else { Status::Replied };
        if !self.cx.server.waits.ready.is_empty() {
            self.serve_ready();
        }
        if !self.cx.fits(0) && may_fill(command) {
            self.cx.evict();
        }
        if let growth @ 1.. = self.cx.db.memory.take_growth()
            && may_fill(command)
        {
            self.cx.db.join_holes(growth);
            self.cx.announce_changes();
        }
        if let Some(client) = closing {
            self.cx.close(client);
        }
        status
    }
}

#[inline(always)]
fn admit(cx: &mut Context, command: &Command, args: Args) -> Result {
    if !command.takes(args.len()) {
        return Err(Error::Arity);
    }
    let queues = cx.client.transaction.is_some() && !command.is(UNQUEUED);
    if !cx.client.authenticated || cx.client.kind == ClientKind::Socket || queues {
        check_state(cx, command, args)?;
    }
    if command.is(DENYOOM) || queues {
        let size = args.iter().map(|arg| arg.len()).sum();
        if size > MAX_STRING && args.iter().any(|arg| arg.len() > MAX_STRING) {
            return Err(Error::StringTooLong);
        }
        if !cx.fits(size) && !may_pass_limit(cx, command, size) {
            return Err(Error::OutOfMemory);
        }
    }
    Ok(())
}

/// Whether a command of `size` bytes may run though it would pass the limit.
#[cold]
fn may_pass_limit(cx: &mut Context, command: &Command, size: usize) -> bool {
    let memory = &cx.db.memory;
    if !command.is(DENYOOM) {
        // A transaction of deletes must get through at the limit, but its queue cannot be endless.
        return memory.used() + size < memory.ceiling();
    }
    // Room is made after the write, so a write that is refused, or that only replaces, costs no keys.
    // A value that would leave room for nothing else is refused.
    memory.policy.order != Order::Never && size < memory.limit() / 8 * 7 && cx.evict()
}

/// Whether eviction follows a command. It does not follow a load, or what adds no data.
#[cold]
fn may_fill(command: &Command) -> bool {
    command.is(DENYOOM | NO_MANDATORY_KEYS) || matches!(command.name, "exec" | "config|set")
}

fn check_state(cx: &Context, command: &Command, args: Args) -> Result {
    let client = &cx.client;
    if client.kind == ClientKind::Socket && command.is(INTERNAL) {
        Err(unknown_command(args))
    } else if !client.authenticated && !cx.server.config.password.is_empty() && !command.is(NO_AUTH)
    {
        Err(Error::Text("NOAUTH Authentication required."))
    } else if client.transaction.is_some() && command.is(NO_MULTI) {
        Err(Error::Text("ERR Command not allowed inside a transaction"))
    } else if client.kind == ClientKind::Socket && client.monitoring && command.is(READONLY | WRITE)
    {
        Err(Error::Text("ERR Replica can't interact with the keyspace"))
    } else if !command.is(SUBSCRIBED) && client.is_subscribed_only() {
        let allowed = b"': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
        Err(Error::join(&[b"ERR Can't execute '", command.name.as_bytes(), allowed]))
    } else {
        Ok(())
    }
}

/// Answers a request that was not admitted. That dooms a transaction; if the request is EXEC, it ends it.
#[cold]
fn reject(cx: &mut Context, id: Option<CommandId>, error: &Error) -> Status {
    let name = id.map_or("", |id| {
        cx.server.registry.commands[id].counts.rejected += 1;
        cx.server.registry.get(id).name
    });
    if let Some(transaction) = &mut cx.client.transaction {
        transaction.aborted = true;
    }
    let mark = cx.reply.mark();
    if name == "exec" {
        cx.client.transaction = None;
        cx.unwatch();
        cx.fail(mark, &abort_because(error), name);
    } else {
        cx.fail(mark, error, name);
    }
    Status::Replied
}
