//! Draws random commands from the catalogue: most well formed, some mutated.

use super::catalogue::{Catalogue, Group, Template};
use super::compare::has_zero_byte;
use super::family::Rule;
use super::scene::ACTORS;
use super::syntax::Item;
use crate::support::words::number;
use crate::support::{Command, flushes};
use redlet::types::Rng;

/// The parts of an episode.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Pipeline,
    Scene,
    Alone,
}

/// One command, or a whole transaction: what a shorter reproduction may leave out.
#[derive(Clone)]
pub struct Unit {
    pub part: Part,
    /// In a scene, the connection that sends it.
    pub actor: usize,
    pub commands: Vec<Command>,
}

pub struct Drawer<'a> {
    catalogue: &'a Catalogue,
    rng: Rng,
    /// Where most commands come from, so that they meet each other's keys.
    focus: &'a Group,
    /// Where the rest come from.
    others: &'a [&'a Group],
    part: Part,
}

/// A command under way.
struct Draft<'a> {
    group: &'a Group,
    name: &'static str,
    words: Command,
    /// A `numkeys` or the like that waits for the length of the next repetition.
    count_at: Option<usize>,
}

impl<'a> Drawer<'a> {
    pub fn new(
        catalogue: &'a Catalogue,
        seed: u64,
        focus: &'a Group,
        others: &'a [&'a Group],
    ) -> Self {
        Drawer { catalogue, rng: Rng::new(seed), focus, others, part: Part::Pipeline }
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.rng.below(times) == 0
    }

    fn pick<'b, T>(&mut self, items: &'b [T]) -> &'b T {
        &items[self.rng.below(items.len())]
    }

    /// Values of the focus's type, and a few of other types for its commands to stumble on.
    pub fn setup(&mut self) -> Vec<Unit> {
        let mut units = Vec::new();
        for round in 0..10 {
            let is_own = round < 5 && !self.focus.setup.is_empty();
            let group = if is_own { self.focus } else { self.pick(&self.catalogue.groups) };
            if !group.setup.is_empty() {
                let template = self.pick(&group.setup);
                let command = self.fill(group, template);
                units.extend(self.is_allowed(&command).then(|| Unit {
                    part: self.part,
                    actor: 0,
                    commands: vec![command],
                }));
            }
        }
        units
    }

    pub fn unit(&mut self, part: Part) -> Unit {
        self.part = part;
        let hangs_up = part == Part::Scene && self.one_in(12);
        let commands = if hangs_up { Vec::new() } else { self.commands() };
        Unit { part, actor: self.rng.below(ACTORS), commands }
    }

    fn blocks(&self, command: &Command) -> bool {
        self.catalogue.find(command).is_some_and(|declared| declared.blocks)
    }

    fn commands(&mut self) -> Vec<Command> {
        let first = self.command();
        // Inside a transaction a blocking command does not wait.
        let must_wrap = self.part != Part::Scene && self.blocks(&first);
        let rarity = if self.part == Part::Scene { 6 } else { 25 };
        if !(must_wrap || self.one_in(rarity) && self.fits_transaction(&first)) {
            return vec![first];
        }
        let mut commands = vec![vec![b"MULTI".to_vec()], first];
        while !must_wrap && !self.one_in(3) {
            commands.extend(Some(self.command()).filter(|command| self.fits_transaction(command)));
        }
        commands.push(vec![Vec::from(if self.one_in(10) { "DISCARD" } else { "EXEC" })]);
        commands
    }

    /// A scene compares EXEC's reply as a whole, so all that is in it must be exact.
    fn fits_transaction(&self, command: &Command) -> bool {
        let ends_it = matches!(&*command[0].to_ascii_lowercase(), b"exec" | b"discard");
        let is_exact =
            || matches!(self.catalogue.rule(command), Rule::Exact) && !has_zero_byte(command);
        !ends_it && (self.part != Part::Scene || is_exact())
    }

    fn is_allowed(&self, command: &Command) -> bool {
        match self.catalogue.rule(command) {
            Rule::Avoid => false,
            Rule::Alone => self.part == Part::Alone,
            Rule::Apart => self.part == Part::Scene,
            Rule::ExactReply => self.part != Part::Scene,
            _ => self.part != Part::Scene || !flushes(command),
        }
    }

    fn command(&mut self) -> Command {
        loop {
            let group = if self.one_in(8) { *self.pick(self.others) } else { self.focus };
            let rebuilds = !group.setup.is_empty() && self.one_in(60);
            let template = self.pick(if rebuilds { &group.setup } else { &group.templates });
            let mut command = self.fill(group, template);
            // A mutation could make a wait's timeout brief.
            let may_wait = self.part == Part::Scene && self.blocks(&command);
            while !may_wait && self.one_in(6) {
                self.mutate(group, template, &mut command);
            }
            if self.is_allowed(&command) {
                return command;
            }
        }
    }

    fn fill(&mut self, group: &'a Group, template: &Template) -> Command {
        let mut draft = Draft { group, name: template.command, words: Vec::new(), count_at: None };
        self.sequence(&template.items, &mut draft);
        draft.words
    }

    /// Now and then, neighbouring options trade places or one comes twice.
    fn sequence(&mut self, items: &[Item], draft: &mut Draft) {
        let is_option = |item: &Item| matches!(item, Item::Optional(_));
        for run in items.chunk_by(|a, b| is_option(a) && is_option(b)) {
            let mut order: Vec<&Item> = run.iter().collect();
            if is_option(&run[0]) && self.one_in(6) {
                if self.one_in(2) {
                    order.push(self.pick(run));
                }
                for last in 1..order.len() {
                    order.swap(last, self.rng.below(last + 1));
                }
            }
            order.into_iter().for_each(|item| self.item(item, draft));
        }
    }

    fn item(&mut self, item: &Item, draft: &mut Draft) {
        match item {
            Item::Literal(text) => draft.words.push(self.expand(text.as_bytes())),
            Item::Value { name: "timeout" | "milliseconds", .. }
                if self.part == Part::Scene && self.blocks(&draft.words) =>
            {
                draft.words.push(b"0".to_vec());
            }
            Item::Value { name, kind } => {
                if name.starts_with("num") && !draft.group.pools.contains_key(name) {
                    draft.count_at = Some(draft.words.len());
                }
                let word =
                    self.value(draft.group, &[&format!("{}.{name}", draft.name), name, kind]);
                draft.words.push(word);
            }
            Item::Choice(choices) => {
                let choice = self.pick(choices);
                self.sequence(choice, draft);
            }
            Item::Optional(item) if self.rng.below(5) < 2 => self.item(item, draft),
            Item::Optional(_) => {}
            Item::Repeat(item, times) => {
                let times = times.start() + self.rng.below(times.end() - times.start() + 1);
                if let Some(at) = draft.count_at.take() {
                    draft.words[at] = times.to_string().into();
                }
                (0..times).for_each(|_| self.item(item, draft));
            }
        }
    }

    /// A word from the first of the named pools that exists. The last name is the value's kind.
    fn value(&mut self, group: &Group, names: &[&str]) -> Vec<u8> {
        let own = names.iter().find_map(|name| group.pools.get(name));
        let pool = match (own, names[names.len() - 1]) {
            (Some(own), "key") if !self.one_in(16) => own,
            (_, "key") => &self.catalogue.keys,
            (_, "int" | "float") if self.one_in(20) => &group.pools["extreme"],
            (own, kind) => own.unwrap_or_else(|| panic!("no pool for the kind {kind}")),
        };
        let word = self.pick(pool);
        self.expand(word)
    }

    /// Replaces each `{LOW..HIGH}` with an integer in that range, ends included.
    fn expand(&mut self, word: &[u8]) -> Vec<u8> {
        let range = || {
            let open = word.iter().position(|&byte| byte == b'{')?;
            let close = open + word[open..].iter().position(|&byte| byte == b'}')?;
            let (low, high) = std::str::from_utf8(&word[open + 1..close]).ok()?.split_once("..")?;
            Some((open, close, low.parse::<i64>().ok()?, high.parse::<i64>().ok()?))
        };
        let Some((open, close, low, high)) = range() else { return word.to_vec() };
        let drawn = low.wrapping_add_unsigned(self.rng.next_u64() % (high.abs_diff(low) + 1));
        [&word[..open], drawn.to_string().as_bytes(), &self.expand(&word[close + 1..])].concat()
    }

    /// The command's name stays, bar its case, so that its family's rule still applies.
    fn mutate(&mut self, group: &Group, template: &Template, command: &mut Command) {
        let first = template.command.split('|').count();
        let stray = match self.rng.below(4) {
            0 | 1 if !template.tokens.is_empty() => Vec::from(*self.pick(&template.tokens)),
            0 | 2 => self.value(group, &["extreme"]),
            _ => self.value(group, &["string"]),
        };
        if command.len() == first {
            return command.push(stray);
        }
        let [at, other] = [(); 2].map(|()| first + self.rng.below(command.len() - first));
        match (self.rng.below(10), number::<i64>(&command[at])) {
            (0, _) => drop(command.remove(at)),
            (1, _) => command.truncate(at),
            (2, _) => command.insert(at, command[at].clone()),
            (3, _) => command.swap(at, other),
            (4, _) => command.insert(at, stray),
            (5, _) => command.push(stray),
            (6, _) => self.mix_case(template, command),
            (7, Some(n @ -1000..1000)) => {
                command[at] = (n + self.pick(&[-1, 1])).to_string().into()
            }
            _ => command[at] = stray,
        }
    }

    fn mix_case(&mut self, template: &Template, command: &mut Command) {
        for (at, word) in command.iter_mut().enumerate() {
            if at == 0 || template.tokens.iter().any(|token| token.as_bytes() == word) {
                for letter in word.iter_mut().filter(|byte| byte.is_ascii_alphabetic()) {
                    *letter ^= self.pick(&[0, 0x20]);
                }
            }
        }
    }
}
