//! WAIT and WAITAOF, which answer as a Redis with no replicas does.

use crate::commands::args::{count, integer, integer_between, timeout_milliseconds};
use crate::commands::{Args, Command, Context, command};
use crate::connection::Block;
use crate::keyspace::Kind;
use crate::resp::{Error, Reply, Result};

pub const COMMANDS: &[Command] = &[WAIT, WAITAOF];

command! {
    /// Waits for replicas to have this client's writes. There are none, so it gives 0, after the timeout if any were asked for.
    WAIT = "wait" "numreplicas:int timeout:int" -> "integer",
    wait, arity 3, [BLOCKING], []
}
fn wait(cx: &mut Context, args: Args) -> Result {
    wait_for_replicas(cx, integer(args[1])? > 0, args[2], |reply| reply.integer(0))
}

command! {
    /// Waits for this client's writes to be in the log, here and on replicas, and counts each. In a stored database they always are, here.
    WAITAOF = "waitaof" "numlocal:int numreplicas:int timeout:int" -> "(integer, integer)",
    waitaof, arity 4, [BLOCKING], []
}
fn waitaof(cx: &mut Context, args: Args) -> Result {
    fn counts<const LOCAL: i64>(reply: &mut Reply) {
        reply.array(2);
        reply.integer(LOCAL);
        reply.integer(0);
    }
    let (local, replicas) = (integer_between(args[1], 0, 1)?, count(args[2])?);
    timeout_milliseconds(&mut cx.db, args[3])?;
    if local > 0 && !cx.db.log.enabled {
        return Err(Error::Text(
            "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.",
        ));
    }
    wait_for_replicas(
        cx,
        replicas > 0,
        args[3],
        if cx.db.log.enabled { counts::<1> } else { counts::<0> },
    )
}

fn wait_for_replicas(
    cx: &mut Context,
    wanted: bool,
    timeout: &[u8],
    reply: fn(&mut Reply),
) -> Result {
    let deadline = timeout_milliseconds(&mut cx.db, timeout)?;
    if wanted {
        return cx.block(Block { timeout_reply: reply, ..Block::on(Kind::String, &[], deadline) });
    }
    reply(&mut cx.reply);
    Ok(())
}
