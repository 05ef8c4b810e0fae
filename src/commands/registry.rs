//! Every command, by number and by name, with its counters.

use super::{Args, Command, Family, flags};
use crate::resp::{Error, Result};
use crate::types::{Keyed, Table};

/// A command's place in the registry. Subcommands come after all the others.
pub type CommandId = usize;

const LONGEST_NAME: usize = 32;
/// How much of its input an error about an unknown command quotes.
const QUOTED: usize = 128;

pub struct Registered {
    pub command: &'static Command,
    pub group: &'static str,
    pub counts: Counts,
}

#[derive(Default)]
pub struct Counts {
    pub calls: u64,
    pub rejected: u64,
    pub failed: u64,
}

pub struct Registry {
    pub commands: Vec<Registered>,
    by_name: Table<Named>,
}

struct Named(&'static str, CommandId);

impl Keyed for Named {
    fn key(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Registry {
    pub fn new(families: &[&[Family]]) -> Self {
        let mut registry = Self { commands: Vec::new(), by_name: Table::default() };
        for subcommands in [false, true] {
            for family in families.iter().copied().flatten() {
                for command in family.commands.iter().copied().flatten() {
                    if command.name.as_bytes().contains(&b'|') == subcommands {
                        registry.by_name.insert_new(Named(command.name, registry.commands.len()));
                        registry.commands.push(Registered {
                            command,
                            group: family.group,
                            counts: Counts::default(),
                        });
                    }
                }
            }
        }
        registry
    }

    #[inline(always)]
    pub fn get(&self, id: CommandId) -> &'static Command {
        self.commands[id].command
    }

    /// Finds the name that `parts` make together, in any letter case.
    pub fn find(&self, parts: &[&[u8]]) -> Option<CommandId> {
        let (mut name, mut len) = ([0; LONGEST_NAME], 0);
        for byte in parts.iter().copied().flatten() {
            *name.get_mut(len)? = byte.to_ascii_lowercase();
            len += 1;
        }
        self.by_name.get(&name[..len]).map(|named| named.1)
    }

    /// The command or subcommand that `args` name. `number` spares the search for the first of them.
    #[inline(always)]
    pub fn resolve(&self, number: Option<CommandId>, args: Args) -> Result<CommandId> {
        match number {
            Some(id) if !self.get(id).is(flags::CONTAINER) => Ok(id),
            _ => self.search(args),
        }
    }

    /// The subcommands of a container.
    pub fn subcommands(&self, container: &str) -> Vec<&Registered> {
        let is_under = |name: &str| {
            name.as_bytes()
                .strip_prefix(container.as_bytes())
                .is_some_and(|rest| rest.starts_with(b"|"))
        };
        self.commands.iter().filter(|registered| is_under(registered.command.name)).collect()
    }

    fn search(&self, args: Args) -> Result<CommandId> {
        let name = args.first().copied().unwrap_or_default();
        let id = self
            .find(&[name])
            .filter(|_| !name.contains(&b'|'))
            .ok_or_else(|| unknown_command(args))?;
        match args.get(1) {
            Some(subcommand) if self.get(id).is(flags::CONTAINER) => {
                self.find(&[name, b"|", subcommand]).ok_or_else(|| {
                    let container = name.to_ascii_uppercase();
                    super::unsupported::refusal(&[name, b"|", subcommand].concat()).unwrap_or_else(
                        || {
                            Error::join(&[
                                b"ERR unknown subcommand '",
                                quoted(subcommand, QUOTED),
                                b"'. Try ",
                                &container,
                                b" HELP.",
                            ])
                        },
                    )
                })
            }
            _ => Ok(id),
        }
    }
}

#[cold]
pub fn unknown_command(args: Args) -> Error {
    let (name, rest) = args.split_first().map_or((&b""[..], args), |(name, rest)| (name, rest));
    super::unsupported::refusal(name).unwrap_or_else(|| {
        let mut list = Vec::new();
        for arg in rest {
            let Some(room @ 1..) = QUOTED.checked_sub(list.len()) else { break };
            list.extend([b"'", quoted(arg, room), b"' "].concat());
        }
        let introduction: &[u8] =
            if rest.is_empty() { b"'" } else { b"', with args beginning with: " };
        Error::join(&[b"ERR unknown command '", quoted(name, QUOTED), introduction, &list])
    })
}

/// An argument as Redis's errors quote it: up to its first zero byte, and `most` bytes at most.
pub fn quoted(arg: &[u8], most: usize) -> &[u8] {
    &arg[..arg.iter().take(most).take_while(|&&byte| byte != 0).count()]
}
