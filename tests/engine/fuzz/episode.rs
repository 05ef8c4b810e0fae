//! One run from an empty database, and the search for a shorter run that fails too.
//!
//! First both servers take the same commands, and their replies and final states are compared.
//! Then Redlet goes on alone while time passes, with the commands that depend on chance or the
//! clock, and a fresh engine that replays its log must reach the same state.

use super::catalogue::Catalogue;
use super::compare::{Client, Difference, Pair, line, outcomes};
use super::draw::{Drawer, Unit};
use super::family::Rule;
use crate::support::{Command, Protocol, Server, Value, subject, words};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const SHARED_UNITS: usize = 300;
const ALONE_UNITS: usize = 60;
const UNITS_BETWEEN_PAUSES: usize = 20;
const PAUSE: Duration = Duration::from_millis(20);
const SHRINK_ATTEMPTS: usize = 600;

#[derive(Clone)]
pub struct Episode {
    protocol: Protocol,
    shared: Vec<Unit>,
    alone: Vec<Unit>,
}

impl Episode {
    pub fn draw(mut drawer: Drawer, protocol: Protocol) -> Episode {
        let mut shared = drawer.setup();
        shared.extend((0..SHARED_UNITS).map(|_| drawer.unit()));
        drawer.alone = true;
        Episode { protocol, shared, alone: (0..ALONE_UNITS).map(|_| drawer.unit()).collect() }
    }

    /// The number of commands that both servers take.
    pub fn compared(&self) -> usize {
        self.shared.iter().map(Vec::len).sum()
    }

    /// Gives the names of the commands that ran without an error.
    pub fn run(
        &self,
        catalogue: &Catalogue,
        redis: &mut dyn Server,
    ) -> Result<Vec<&'static str>, Box<Difference>> {
        catch_unwind(AssertUnwindSafe(|| self.play(catalogue, redis))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
            Err(Difference::failure("panic", Value::Error(text.into())))
        })
    }

    fn play(
        &self,
        catalogue: &Catalogue,
        redis: &mut dyn Server,
    ) -> Result<Vec<&'static str>, Box<Difference>> {
        let name = |command: &Command| Some(catalogue.find(command)?.name);
        let mut redlet = subject();
        redlet.keep_log();
        let mut reference = Client::new(redis, self.protocol);
        let mut client = Client::new(&mut *redlet, self.protocol);
        reference.run(&[line("FLUSHALL")]);
        let mut pair = Pair { catalogue, reference: &mut reference, subject: &mut client };
        let shared = self.shared.concat();
        let ran = pair.compare(&shared, "Redis's reply")?;
        let mut reached: Vec<_> = ran.iter().filter_map(|(command, _)| name(command)).collect();
        pair.compare_state("the final state in Redis")?;

        client.run(&[line("SELECT 0")]);
        for units in self.alone.chunks(UNITS_BETWEEN_PAUSES) {
            let commands = units.concat();
            for (command, reply) in outcomes(&commands, client.run(&commands)) {
                if !reply.is_error() && matches!(catalogue.rule(command), Rule::Alone) {
                    reached.extend(name(command));
                }
            }
            client.server.skip(PAUSE);
        }
        if let Some(copy) = client.server.replayed() {
            let mut copy = copy.map_err(|error| Difference::failure("replay", error))?;
            let subject = &mut Client::new(&mut *copy, self.protocol);
            let mut pair = Pair { catalogue, reference: &mut client, subject };
            pair.compare_state("the state before the log was replayed")?;
        }
        Ok(reached)
    }

    /// Leaves out ever smaller stretches for as long as the same command differs.
    pub fn shrink(
        &mut self,
        difference: &mut Box<Difference>,
        catalogue: &Catalogue,
        redis: &mut dyn Server,
    ) {
        let mut attempts = 0;
        let mut stretch = self.shared.len() + self.alone.len();
        while stretch > 1 {
            stretch = stretch.div_ceil(2);
            let mut end = self.shared.len() + self.alone.len();
            while end > 0 && attempts < SHRINK_ATTEMPTS {
                let start = end.saturating_sub(stretch);
                let shorter = self.without(start, end);
                if let Err(again) = shorter.run(catalogue, redis)
                    && again.command[0].eq_ignore_ascii_case(&difference.command[0])
                {
                    (*self, *difference) = (shorter, again);
                }
                (end, attempts) = (start, attempts + 1);
            }
        }
    }

    fn without(&self, start: usize, end: usize) -> Episode {
        let (mut shorter, split) = (self.clone(), self.shared.len());
        shorter.shared.drain(start.min(split)..end.min(split));
        shorter.alone.drain(start.saturating_sub(split)..end.saturating_sub(split));
        shorter
    }

    /// The commands as the lines of a transcript, and what differed.
    pub fn describe(&self, difference: &Difference) -> String {
        let mut lines = vec![format!("# In {:?}:", self.protocol)];
        lines.extend(self.shared.iter().flatten().map(transcript_line));
        if !self.alone.is_empty() {
            lines.push("# On Redlet alone:".into());
            lines.extend(self.alone.iter().flatten().map(transcript_line));
        }
        lines.push(format!("# Against {}, this differs:", difference.stage));
        lines.push(transcript_line(&difference.command));
        let (expected, actual) = (difference.expected.to_string(), difference.actual.to_string());
        let same = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
        let from = if same > 200 { same - 100 } else { 0 };
        lines.push(format!("expected: {}", excerpt(&expected, from)));
        lines.push(format!("actual:   {}", excerpt(&actual, from)));
        lines.join("\n")
    }
}

fn transcript_line(command: &Command) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"'@".contains(byte);
    let word = |word: &Vec<u8>| match !word.is_empty() && word.iter().all(is_plain) {
        true => String::from_utf8_lossy(word).into_owned(),
        false => words::quote(word),
    };
    excerpt(&format!("> {}", command.iter().map(word).collect::<Vec<_>>().join(" ")), 0)
}

fn excerpt(text: &str, from: usize) -> String {
    let end = text.len().min(from + 400);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(from > 0), &text[from..end], dots(end < text.len()))
}
