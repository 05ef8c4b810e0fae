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
use crate::support::{Command, Protocol, Server, Value, subject};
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
    pub protocol: Protocol,
    pub units: Vec<Unit>,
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
}

fn commands_of(units: &[&Unit]) -> Vec<Command> {
    units.iter().flat_map(|unit| unit.commands.iter().cloned()).collect()
}
