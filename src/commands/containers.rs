//! What the commands that have subcommands share.

use super::args::words;
use super::{Args, Context, quoted};
use crate::resp::{Error, Reply, Result};

/// The handler of a container that is given no subcommand.
pub fn needs_subcommand(_: &mut Context, _: Args) -> Result {
    Err(Error::Arity)
}

/// The handler of every HELP subcommand. It lists names alone, as help text stays out of the wasm.
pub fn help(cx: &mut Context, args: Args) -> Result {
    let container = cx.server.registry.get(cx.server.registry.resolve(None, &args[..1])?).name;
    let subcommands = cx.server.registry.subcommands(container);
    cx.reply.array(subcommands.len() + 1);
    cx.reply
        .status(&[&args[0].to_ascii_uppercase()[..], b" takes one of these subcommands:"].concat());
    for registered in subcommands {
        cx.reply.status(
            &registered.command.name.as_bytes()[container.len() + 1..].to_ascii_uppercase(),
        );
    }
    Ok(())
}

/// The error of a subcommand that is given more arguments than it has use for.
pub fn subcommand_arity(args: Args) -> Error {
    let (container, subcommand) = (args[0].to_ascii_uppercase(), quoted(args[1], 128));
    Error::join(&[
        b"ERR unknown subcommand or wrong number of arguments for '",
        subcommand,
        b"'. Try ",
        &container,
        b" HELP.",
    ])
}

/// Replies with the set of those of the space-divided `names` whose bits are set.
pub fn reply_flags(reply: &mut Reply, names: &str, bits: u32, write: fn(&mut Reply, &[u8])) {
    let chosen = || words(names).enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    reply.set(chosen().count());
    chosen().for_each(|(_, name)| write(reply, name));
}
