//! What the clients asked and were told, and the check of it against a single copy.
//!
//! Calls go out in groups, each of which the protocol keeps whole. A group that writes begins by
//! pushing its number onto the list `order`, and one that reads by asking that list's length. So the
//! final list is the one order in which everything must be explained, the groups of crashed tabs too.

use redlet::tabs::PeerId;
use redlet::types::Rng;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A reply, or `None` for a call that was rejected.
pub type Settled = Option<String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Write,
    Read,
    /// One BLMOVE from `tasks` to the client's own list.
    Take,
}

pub struct Group {
    pub client: PeerId,
    pub purpose: Purpose,
    pub commands: Vec<String>,
    pub replies: Vec<Option<Settled>>,
    /// The length of `order` that some client had been told of before this group was sent.
    floor: usize,
}

#[derive(Default)]
pub struct History {
    pub groups: Vec<Group>,
    /// For each client, the groups that it heard of by PUBLISH. `None` is a `gap` event.
    pub heard: BTreeMap<PeerId, Vec<Option<usize>>>,
    floor: usize,
}

/// The state of a database, as one fresh tab reads it at the end.
pub struct Final {
    pub order: Vec<usize>,
    pub reads: Vec<String>,
    pub tasks: Vec<usize>,
    pub taken: BTreeMap<PeerId, Vec<usize>>,
}

pub const READS: [&str; 4] = ["GET count", "GET value:0", "GET value:1", "LRANGE stack 0 -1"];

#[derive(Clone, Default)]
struct Model {
    strings: BTreeMap<String, String>,
    stack: VecDeque<String>,
}

impl Model {
    /// The reply, for the commands whose replies the order alone decides.
    fn run(&mut self, command: &str) -> Option<String> {
        let or_nil = |value: Option<String>| value.unwrap_or("nil".into());
        Some(match command.split(' ').collect::<Vec<_>>()[..] {
            ["GET", key] => or_nil(self.strings.get(key).cloned()),
            ["GETSET", key, value] => or_nil(self.strings.insert(key.into(), value.into())),
            ["GETDEL", key] => or_nil(self.strings.remove(key)),
            ["INCR", key] => {
                let count = self.strings.get(key).map_or(0, |count| count.parse().unwrap()) + 1u64;
                self.strings.insert(key.into(), count.to_string());
                count.to_string()
            }
            ["LPUSH", "stack", value] => {
                self.stack.push_front(value.into());
                self.stack.len().to_string()
            }
            ["LPOP", "stack"] => or_nil(self.stack.pop_front()),
            ["LRANGE", "stack", ..] => Vec::from(self.stack.clone()).join(" "),
            _ => return None,
        })
    }
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl History {
    /// Makes up a group, and gives its number.
    pub fn invent(&mut self, client: PeerId, purpose: Purpose, rng: &mut Rng) -> usize {
        let id = self.groups.len();
        let mut commands = match purpose {
            Purpose::Write => vec![format!("RPUSH order {id}"), format!("PUBLISH news {id}")],
            Purpose::Read => vec!["LLEN order".into()],
            Purpose::Take => {
                vec![format!("BLMOVE tasks taken:{client} LEFT RIGHT {}", [0, 1, 9][rng.below(3)])]
            }
        };
        for _ in 0..if purpose == Purpose::Take { 0 } else { 1 + rng.below(3) } {
            commands.push(match rng.below(8) {
                _ if purpose == Purpose::Read => READS[rng.below(READS.len())].into(),
                0 => format!(
                    "GETSET value:{} {id}{}",
                    rng.below(2),
                    "x".repeat([0, 900][rng.below(2)])
                ),
                1 => format!("GETDEL value:{}", rng.below(2)),
                2 => format!("LPUSH stack {id}"),
                3 => "LPOP stack".into(),
                4 => READS[rng.below(READS.len())].into(),
                _ => "INCR count".into(),
            });
        }
        if purpose == Purpose::Write && id.is_multiple_of(2) {
            commands.push(format!("RPUSH tasks {id}"));
        }
        let replies = vec![None; commands.len()];
        self.groups.push(Group { client, purpose, commands, replies, floor: self.floor });
        id
    }

    pub fn settle(&mut self, group: usize, call: usize, settled: Settled) {
        let group = &mut self.groups[group];
        if let (0, Purpose::Write | Purpose::Read, Some(length)) = (call, group.purpose, &settled) {
            self.floor = self.floor.max(length.parse().expect("a length"));
        }
        assert!(group.replies[call].replace(settled).is_none(), "a call settled twice");
    }

    /// `survivors` are the clients that were open to the end.
    pub fn check(&self, end: &Final, survivors: &[PeerId]) -> Result<(), String> {
        let places: BTreeMap<usize, usize> =
            end.order.iter().zip(1..).map(|(&id, place)| (id, place)).collect();
        require!(places.len() == end.order.len(), "a group ran twice: {:?}", end.order);
        let mut states = vec![Model::default()];
        for &id in &end.order {
            let mut model = states[states.len() - 1].clone();
            self.explain(id, &mut model)?;
            states.push(model);
        }
        for (id, group) in self.groups.iter().enumerate() {
            let is_settled = group.replies.iter().all(Option::is_some);
            require!(is_settled || !survivors.contains(&group.client), "group {id} never settled");
            self.check_place(id, places.get(&id).copied(), &states)?;
        }
        let last = states.last_mut().expect("the empty state");
        let expected: Vec<_> = READS.iter().filter_map(|read| last.run(read)).collect();
        require!(expected == end.reads, "the data is {:?}, not {expected:?}", end.reads);
        self.check_tasks(end, survivors)?;
        self.check_messages(&places, survivors)
    }

    fn explain(&self, id: usize, model: &mut Model) -> Result<(), String> {
        let group = &self.groups[id];
        for (command, reply) in group.commands.iter().zip(&group.replies) {
            if let (Some(expected), Some(reply)) = (model.run(command), reply) {
                require!(
                    reply.as_ref() == Some(&expected),
                    "group {id}: {command} gave {reply:?}, not {expected}"
                );
            }
        }
        Ok(())
    }

    fn check_place(&self, id: usize, place: Option<usize>, states: &[Model]) -> Result<(), String> {
        let group = &self.groups[id];
        let told = group.replies[0]
            .as_ref()
            .map(|reply| reply.as_ref().and_then(|text| text.parse::<usize>().ok()));
        match (group.purpose, told) {
            (Purpose::Write, Some(told)) => {
                require!(told == place, "group {id} was told {told:?}, and is at {place:?}");
                require!(
                    told.is_none_or(|place| place > group.floor),
                    "group {id} ran in the past"
                );
            }
            (Purpose::Read, Some(Some(length))) => {
                require!(length >= group.floor, "group {id} missed a write that had resolved");
                require!(length < states.len(), "group {id} saw a write that was lost");
                self.explain(id, &mut states[length].clone())?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Each task is still queued or was taken once, and its taker was told.
    fn check_tasks(&self, end: &Final, survivors: &[PeerId]) -> Result<(), String> {
        let mut found: Vec<_> =
            end.tasks.iter().chain(end.taken.values().flatten()).copied().collect();
        let mut pushed: Vec<_> =
            end.order.iter().copied().filter(|id| id.is_multiple_of(2)).collect();
        found.sort();
        pushed.sort();
        require!(found == pushed, "the tasks are {found:?}, not {pushed:?}");
        for (client, taken) in &end.taken {
            let takes = self
                .groups
                .iter()
                .filter(|group| group.client == *client && group.purpose == Purpose::Take);
            let told: Vec<usize> =
                takes.filter_map(|group| group.replies[0].clone()??.parse().ok()).collect();
            let agree = told.iter().collect::<BTreeSet<_>>().len() == told.len()
                && told.iter().all(|task| taken.contains(task))
                && (told.len() == taken.len() || !survivors.contains(client));
            require!(agree, "a client took {taken:?}, and was told {told:?}");
        }
        Ok(())
    }

    /// Messages come once and in order, and none is missed without a `gap`.
    fn check_messages(
        &self,
        places: &BTreeMap<usize, usize>,
        survivors: &[PeerId],
    ) -> Result<(), String> {
        for (client, heard) in &self.heard {
            let (mut last, mut may_skip) = (0, true);
            for message in heard {
                if let Some(id) = message {
                    let place = places.get(id).copied().unwrap_or(0);
                    require!(
                        place == last + 1 || may_skip && place > last,
                        "message {id} is out of place"
                    );
                    last = place;
                }
                may_skip = message.is_none();
            }
            require!(
                may_skip || last == places.len() || !survivors.contains(client),
                "the last messages were missed"
            );
        }
        Ok(())
    }
}
