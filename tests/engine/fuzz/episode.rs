//! One run from an empty database, and the search for a shorter run that fails too.
//!
//! It has three parts. Both servers take one pipeline, and then a scene (see `scene`); replies and
//! final states are compared. Then Redlet goes on alone while time passes, with the commands that
//! depend on chance or the clock, and a fresh engine that replays its log must reach the same state.

use super::catalogue::Catalogue;
use super::compare::{Client, Difference, Pair, Verdict, line, outcomes};
use super::draw::{Drawer, Part, Unit};
use super::family::Rule;
use super::scene;
use crate::support::{Command, Protocol, Server, Value, subject, words};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const PIPELINE_UNITS: usize = 300;
const SCENE_UNITS: usize = 50;
const ALONE_UNITS: usize = 60;
const UNITS_BETWEEN_PAUSES: usize = 20;
const PAUSE: Duration = Duration::from_millis(20);
const SHRINK_ATTEMPTS: usize = 600;

/// The names of the commands that ran without an error.
pub type Reached = Vec<&'static str>;

#[derive(Clone)]
pub struct Episode {
    protocol: Protocol,
    units: Vec<Unit>,
}

impl Episode {
    pub fn draw(mut drawer: Drawer, protocol: Protocol) -> Episode {
        let mut units = drawer.setup();
        let parts = [
            (Part::Pipeline, PIPELINE_UNITS),
            (Part::Scene, SCENE_UNITS),
            (Part::Alone, ALONE_UNITS),
        ];
        for (part, count) in parts {
            units.extend((0..count).map(|_| drawer.unit(part)));
        }
        Episode { protocol, units }
    }

    fn part(&self, part: Part) -> Vec<&Unit> {
        self.units.iter().filter(|unit| unit.part == part).collect()
    }

    /// The number of commands that both servers are sure to take. A scene skips some of its own.
    pub fn compared(&self) -> usize {
        self.part(Part::Pipeline).iter().map(|unit| unit.commands.len()).sum()
    }

    pub fn run(&self, catalogue: &Catalogue, redis: &mut dyn Server) -> Verdict<Reached> {
        catch_unwind(AssertUnwindSafe(|| self.play(catalogue, redis))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
            Err(Difference::failure("panic", Value::Error(text.into())))
        })
    }

    fn play(&self, catalogue: &Catalogue, redis: &mut dyn Server) -> Verdict<Reached> {
        let name = |command: &Command| Some(catalogue.find(command)?.name);
        let mut redlet = subject();
        redlet.keep_log();
        let mut reference = Client::new(redis, self.protocol);
        let mut client = Client::new(&mut *redlet, self.protocol);
        reference.run(&[line("FLUSHALL")]);
        let mut pair = Pair { catalogue, reference: &mut reference, subject: &mut client };
        let pipeline = commands_of(&self.part(Part::Pipeline));
        let ran = pair.compare(&pipeline, "Redis's reply")?;
        let mut reached: Reached = ran.iter().filter_map(|(command, _)| name(command)).collect();
        let ran = scene::play(&mut pair, self.protocol, &self.part(Part::Scene))?;
        reached.extend(ran.into_iter().filter_map(name));
        pair.compare_state("the final state in Redis")?;

        client.run(&[line("SELECT 0")]);
        for commands in self.part(Part::Alone).chunks(UNITS_BETWEEN_PAUSES).map(commands_of) {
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
        let (mut attempts, mut stretch) = (0, self.units.len());
        while stretch > 1 {
            stretch = stretch.div_ceil(2);
            let mut end = self.units.len();
            while end > 0 && attempts < SHRINK_ATTEMPTS {
                let start = end.saturating_sub(stretch);
                let mut shorter = self.clone();
                shorter.units.drain(start..end);
                if let Err(again) = shorter.run(catalogue, redis)
                    && again.name() == difference.name()
                {
                    (*self, *difference) = (shorter, again);
                }
                (end, attempts) = (start, attempts + 1);
            }
        }
    }

    /// The commands as the lines of a transcript, and what differed.
    pub fn describe(&self, difference: &Difference) -> String {
        let mut lines = vec![format!("# In {:?}:", self.protocol)];
        for units in self.units.chunk_by(|a, b| a.part == b.part) {
            match units[0].part {
                Part::Pipeline => {}
                Part::Scene => {
                    lines.extend(scene::PROLOGUE.map(|(name, text)| format!("{name}> {text}")))
                }
                Part::Alone => lines.push("# On Redlet alone:".into()),
            }
            for unit in units {
                let name = if unit.part == Part::Scene { scene::NAMES[unit.actor] } else { "" };
                lines.extend(unit.commands.iter().map(|command| transcript_line(name, command)));
                lines.extend(unit.commands.is_empty().then(|| format!("! close {name}")));
            }
        }
        lines.push(format!("# Against {}, this differs:", difference.stage));
        lines.push(transcript_line("", &difference.command));
        let (expected, actual) = (difference.expected.to_string(), difference.actual.to_string());
        let same = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
        let from = if same > 200 { same - 100 } else { 0 };
        lines.push(format!("expected: {}", excerpt(&expected, from)));
        lines.push(format!("actual:   {}", excerpt(&actual, from)));
        lines.join("\n")
    }
}

fn commands_of(units: &[&Unit]) -> Vec<Command> {
    units.iter().flat_map(|unit| unit.commands.iter().cloned()).collect()
}

fn transcript_line(name: &str, command: &Command) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"'@".contains(byte);
    let word = |word: &Vec<u8>| match !word.is_empty() && word.iter().all(is_plain) {
        true => String::from_utf8_lossy(word).into_owned(),
        false => words::quote(word),
    };
    excerpt(&format!("{name}> {}", command.iter().map(word).collect::<Vec<_>>().join(" ")), 0)
}

fn excerpt(text: &str, from: usize) -> String {
    let end = text.len().min(from + 400);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(from > 0), &text[from..end], dots(end < text.len()))
}
