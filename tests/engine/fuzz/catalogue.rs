//! Joins the declarations to the families' files: all that the fuzzer can draw from.

use super::families::{COMMON_POOLS, FAMILIES};
use super::family::{Call, Family, Rule};
use super::syntax::{self, Item};
use crate::support::{Command, words};
use redlet::commands::{Registered, flags};
use std::collections::HashMap;

pub struct Declared {
    pub name: &'static str,
    pub syntax: &'static str,
    pub blocks: bool,
    /// An index into [`Catalogue::groups`].
    pub group: usize,
}

pub struct Template {
    pub command: &'static str,
    pub items: Vec<Item>,
    /// The tokens of the command's declared syntax, for mutations to misplace.
    pub tokens: Vec<&'static str>,
}

pub type Pool = Vec<Vec<u8>>;

pub struct Group {
    pub name: &'static str,
    pub family: &'static Family,
    pub pools: HashMap<&'static str, Pool>,
    pub setup: Vec<Template>,
    pub templates: Vec<Template>,
}

#[derive(Default)]
pub struct Catalogue {
    pub groups: Vec<Group>,
    pub commands: HashMap<&'static str, Declared>,
    /// The keys of every family.
    pub keys: Pool,
}

impl Catalogue {
    pub fn new() -> Catalogue {
        let mut catalogue = Catalogue::default();
        // The oracle has no modules, and a container is reached through its subcommands.
        for Registered { command, group, .. } in crate::declarations::declared() {
            if !command.is(flags::MODULE | flags::CONTAINER) {
                catalogue.declare(command, group);
            }
        }
        for at in 0..catalogue.groups.len() {
            let family = catalogue.groups[at].family;
            let [setup, templates] = [family.setup, family.templates]
                .map(|texts| texts.iter().map(|text| catalogue.template(text)).collect::<Vec<_>>());
            let group = &mut catalogue.groups[at];
            group.setup = setup;
            group.templates.extend(templates);
            catalogue.keys.extend(group.pools.get("key").into_iter().flatten().cloned());
        }
        catalogue
    }

    fn declare(&mut self, command: &redlet::commands::Command, group: &'static str) {
        let (name, syntax, blocks) =
            (command.name, command.docs.syntax, command.is(flags::BLOCKING));
        let family = match FAMILIES.iter().find(|family| family.group == group) {
            Some(family) => family,
            // A random script is no test.
            None if group == "scripting" => return,
            None => &Family::DEFAULT,
        };
        let container = name.split('|').next().unwrap_or(name);
        if family.left_out.contains(&name) || family.left_out.contains(&container) {
            return;
        }
        let at = self.groups.iter().position(|known| known.name == group).unwrap_or_else(|| {
            self.groups.push(Group::new(group, family));
            self.groups.len() - 1
        });
        self.commands.insert(name, Declared { name, syntax, blocks, group: at });
        if name != "multi" {
            let items = name.split('|').map(Item::Literal).chain(syntax::parse(syntax)).collect();
            self.groups[at].templates.push(Template::new(&self.commands[name], items));
        }
    }

    fn template(&self, text: &'static str) -> Template {
        let command: Command = text.split(' ').map(Vec::from).collect();
        let declared = self.find(&command).unwrap_or_else(|| panic!("{text:?} is not fuzzed"));
        Template::new(declared, syntax::parse(text))
    }

    pub fn find(&self, command: &[Vec<u8>]) -> Option<&Declared> {
        let lower = |at: usize| Some(String::from_utf8_lossy(command.get(at)?).to_lowercase());
        let name = lower(0)?;
        self.commands.get(&*name).or_else(|| self.commands.get(&*format!("{name}|{}", lower(1)?)))
    }

    pub fn rule(&self, words: &[Vec<u8>]) -> Rule {
        let Some(declared) = self.find(words) else { return Rule::Exact };
        let call = Call { name: declared.name, words };
        let is_brief = || call.after("EX").chain(call.after("PX")).any(|at| call.is_brief(at));
        match (self.groups[declared.group].family.rule)(&call) {
            Rule::Avoid => Rule::Avoid,
            _ if is_brief() => Rule::Alone,
            rule => rule,
        }
    }
}

impl Group {
    fn new(name: &'static str, family: &'static Family) -> Group {
        let pool = |&(name, text): &(&'static str, &str)| {
            let words = words::split(text).unwrap_or_else(|cause| panic!("pool {name}: {cause}"));
            (name, words.into_iter().map(|word| word.bytes).collect())
        };
        let pools = COMMON_POOLS.iter().chain(family.pools).map(pool).collect();
        Group { name, family, pools, setup: Vec::new(), templates: Vec::new() }
    }
}

impl Template {
    fn new(declared: &Declared, items: Vec<Item>) -> Template {
        let tokens = syntax::parse(declared.syntax).iter().flat_map(syntax::literals).collect();
        Template { command: declared.name, items, tokens }
    }
}
