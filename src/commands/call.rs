//! Running one command that has been admitted: directly, from a transaction, a script or the log.

use super::flags::{ADMIN, FAST, QUICK, READONLY, SKIP_MONITOR, WRITE};
use super::{Args, CommandId, Context};
use crate::resp::{Error, Mark};

/// Whatever `maxmemory` is, a reply may take this much.
const LEAST_REPLY_LIMIT: usize = 16 << 20;

impl Context {
    /// Runs a command whose arity is right, and writes its reply or its error. Says whether it succeeded.
    #[inline]
    pub fn call(&mut self, id: CommandId, args: Args) -> bool {
        let command = self.server.registry.get(id);
        let (mark, outer_limit) = (self.reply.mark(), self.reply.limit);
        self.reply.limit = self.reply_limit(command.is(WRITE));
        if !self.server.monitors.is_empty() && !command.is(ADMIN | SKIP_MONITOR) {
            self.feed_monitors(args);
        }
        let outer_start = self.server.slowlog.started.take();
        if !command.is(FAST | QUICK) || self.server.slowlog.times_all() {
            self.server.slowlog.start();
        }
        self.server.slowlog.expect(args.len());

        let mut result = (command.handler)(self, args);

        if self.reply.is_full() {
            result = Err(Error::ReplyTooLarge);
        }
        self.reply.limit = outer_limit;
        self.db.log_command(args);
        self.server.registry.commands[id].counts.calls += 1;
        if let Some(started) = std::mem::replace(&mut self.server.slowlog.started, outer_start) {
            self.log_if_slow(command, args, started);
        }
        if !self.db.changes.list.is_empty() {
            self.announce_changes();
        }
        if self.client.tracking.is_some() && command.is(READONLY) {
            self.track_reads(command, args);
        }
        if let Err(error) = &result {
            self.server.registry.commands[id].counts.failed += 1;
            self.fail(mark, error, command.name);
        }
        result.is_ok()
    }

    /// As `call`, for arguments that name their command and have not been checked.
    pub fn call_by_name(&mut self, args: Args) -> bool {
        let (error, name) = match self.server.registry.resolve(None, args) {
            Ok(id) if self.server.registry.get(id).takes(args.len()) => return self.call(id, args),
            Ok(id) => (Error::Arity, self.server.registry.get(id).name),
            Err(error) => (error, ""),
        };
        self.fail(self.reply.mark(), &error, name);
        false
    }

    /// Runs `commands` as parts of the running command, so that none of them waits.
    pub fn nest<T>(&mut self, commands: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.server.nested, true);
        let result = commands(self);
        self.server.nested = outer;
        result
    }

    /// Replaces what was written after `mark` with an error.
    #[cold]
    pub fn fail(&mut self, mark: Mark, error: &Error, command: &str) {
        self.reply.rewind(mark);
        let limit = std::mem::replace(&mut self.reply.limit, usize::MAX);
        self.reply.error(&error.text(command));
        self.reply.limit = limit;
    }

    /// A reply that repeats data, as MGET can, is held to twice the limit on the data. The reply to
    /// a write gets all the room there is, since refusing that of a pop would lose its elements.
    #[inline(always)]
    fn reply_limit(&self, writes: bool) -> usize {
        let most = self.db.memory.ceiling();
        if writes {
            most
        } else {
            self.db.memory.limit().saturating_mul(2).max(LEAST_REPLY_LIMIT).min(most)
        }
    }
}
