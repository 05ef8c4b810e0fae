//! Prints the command declarations for the generator: one a line, in the order of their numbers,
//! with tabs between the fields.

use redlet::commands::{Registered, flags};

fn main() {
    for Registered { command, group, .. } in redlet::engine::registry().commands {
        let named = flags::NAMES.split_whitespace().enumerate().map(|(bit, name)| (1 << bit, name));
        let all = named.chain([(flags::CONTAINER, "container"), (flags::INTERNAL, "internal")]);
        let flags: Vec<_> =
            all.filter(|&(flag, _)| command.is(flag)).map(|(_, name)| name).collect();
        let (name, arity, docs) = (command.name, command.arity, &command.docs);
        println!(
            "{name}\t{group}\t{arity}\t{}\t{}\t{}\t{}",
            flags.join(" "),
            docs.syntax,
            docs.reply,
            docs.help
        );
    }
}
