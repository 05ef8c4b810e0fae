//! Sends commands to two servers and finds the first reply on which they disagree.

use super::catalogue::Catalogue;
use super::family::Rule;
use crate::support::{CLOSED, Command, Connection, Protocol, Server, Value, words};

const DATABASES: usize = 16;

/// Far more than the two servers' clocks drift apart within an episode.
const CLOCK_SLACK_MS: i64 = 5_000;

pub struct Difference {
    pub command: Command,
    /// What the command was run for.
    pub stage: &'static str,
    pub expected: Value,
    pub actual: Value,
}

pub type Verdict<T> = Result<T, Box<Difference>>;

impl Difference {
    pub fn name(&self) -> Vec<u8> {
        self.command[0].to_ascii_lowercase()
    }

    /// For what goes wrong outside any one reply.
    pub fn failure(name: &str, actual: Value) -> Box<Difference> {
        let (stage, expected) = ("a run without failure", Value::Note("none"));
        Box::new(Difference { command: line(name), stage, expected, actual })
    }
}

/// A connection to a server, closed on drop.
pub struct Client<'a> {
    pub server: &'a mut dyn Server,
    connection: Connection,
}

impl<'a> Client<'a> {
    pub fn new(server: &'a mut dyn Server, protocol: Protocol) -> Self {
        Client { connection: server.open(protocol), server }
    }

    /// The last command is a marker, so that a reply too many or too few shows where it happens.
    fn start(&mut self, commands: &[Command]) {
        self.server.send(self.connection, commands);
        self.server.send(self.connection, &[line("ECHO end-of-batch")]);
    }

    fn finish(&mut self) -> Vec<Value> {
        let is_reply = |reply: &Value| *reply != CLOSED && reply.bytes() != b"end-of-batch";
        std::iter::repeat_with(|| self.server.read(self.connection)).take_while(is_reply).collect()
    }

    pub fn run(&mut self, commands: &[Command]) -> Vec<Value> {
        self.start(commands);
        self.finish()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        // An engine that has panicked may well do so again, which would abort the test.
        if !std::thread::panicking() {
            self.server.close(self.connection);
        }
    }
}

pub fn line(text: &str) -> Command {
    words::split(text).unwrap().into_iter().map(|word| word.bytes).collect()
}

/// Each command that ran, with its reply: EXEC's are handed back to the commands that it held.
pub fn outcomes(commands: &[Command], replies: Vec<Value>) -> Vec<(&Command, Value)> {
    let (mut outcomes, mut queued) = (Vec::new(), Vec::new());
    let replies = replies.into_iter().chain(std::iter::repeat(Value::Note("no reply")));
    for (command, reply) in commands.iter().zip(replies) {
        match reply {
            Value::Status(status) if status == b"QUEUED" => queued.push(command),
            Value::Array(held) if command[0].eq_ignore_ascii_case(b"exec") => {
                let count = Value::Integer(held.len() as i64);
                outcomes.extend(queued.drain(..).zip(held).chain([(command, count)]));
            }
            reply => {
                if command[0].eq_ignore_ascii_case(b"multi") {
                    queued.clear();
                }
                outcomes.push((command, reply));
            }
        }
    }
    outcomes
}

pub struct Pair<'a, 'b, 'c> {
    pub catalogue: &'a Catalogue,
    pub reference: &'a mut Client<'b>,
    pub subject: &'a mut Client<'c>,
}

impl Pair<'_, '_, '_> {
    /// Gives the commands that ran without an error.
    pub fn compare<'c>(
        &mut self,
        commands: &'c [Command],
        stage: &'static str,
    ) -> Verdict<Vec<(&'c Command, Value)>> {
        self.reference.start(commands);
        let actual = outcomes(commands, self.subject.run(commands));
        let mut expected = outcomes(commands, self.reference.finish());
        let actual = actual.into_iter().map(|(_, reply)| reply);
        let actual = actual.chain(std::iter::repeat(Value::Note("no reply")));
        for ((command, expected), mut actual) in expected.iter_mut().zip(actual) {
            if !agree(self.catalogue, command, expected, &mut actual) {
                let (command, expected) = (command.clone(), expected.clone());
                return Err(Box::new(Difference { command, stage, expected, actual }));
            }
        }
        expected.retain(|(_, reply)| !reply.is_error());
        Ok(expected)
    }

    /// Compares every key of every database: its type, its expiry and its value.
    pub fn compare_state(&mut self, stage: &'static str) -> Verdict<()> {
        let select = |database: usize| line(&format!("SELECT {database}"));
        let listing: Vec<_> = (0..DATABASES).flat_map(|at| [select(at), line("KEYS *")]).collect();
        let listed = self.compare(&listing, stage)?;
        for (database, (_, keys)) in listed.iter().skip(1).step_by(2).enumerate() {
            let keys: Vec<&[u8]> = keys.items().iter().map(Value::bytes).collect();
            if keys.is_empty() {
                continue;
            }
            let types = keys.iter().map(|key| about(key, "TYPE key"));
            let types: Vec<_> = [select(database)].into_iter().chain(types).collect();
            let mut reads = Vec::new();
            for (key, (_, kind)) in keys.iter().zip(&self.compare(&types, stage)?[1..]) {
                let known = self.catalogue.groups.iter().flat_map(|group| group.family.inspect);
                let fitting = known.filter(|(name, _)| name.as_bytes() == kind.bytes());
                reads.extend(fitting.map(|(_, read)| about(key, read)));
                reads.push(about(key, "PEXPIRETIME key"));
            }
            self.compare(&reads, stage)?;
        }
        Ok(())
    }
}

/// Normalises both replies by the command's rule, unless they are equal as they are.
pub fn agree(
    catalogue: &Catalogue,
    command: &Command,
    expected: &mut Value,
    actual: &mut Value,
) -> bool {
    if expected == actual {
        return true;
    }
    if expected.is_error() && actual.is_error() && has_zero_byte(command) {
        let before_quote = expected.bytes().split(|&byte| byte == b'\'').next();
        return actual.bytes().starts_with(before_quote.unwrap_or_default());
    }
    let rule = match &*command[0] {
        b"KEYS" => Rule::Unordered,
        b"PEXPIRETIME" => Rule::Near(CLOCK_SLACK_MS),
        _ => catalogue.rule(command),
    };
    rule.normalise(expected);
    rule.normalise(actual);
    match rule {
        Rule::Near(slack) => are_near(expected, actual, slack),
        _ => expected == actual,
    }
}

/// Where Redis quotes such an argument in an error, C cuts it short.
pub fn has_zero_byte(command: &Command) -> bool {
    command.iter().any(|word| word.contains(&0))
}

fn about(key: &[u8], text: &str) -> Command {
    line(text).into_iter().map(|word| if word == b"key" { key.to_vec() } else { word }).collect()
}

fn are_near(expected: &Value, actual: &Value, slack: i64) -> bool {
    match (expected, actual) {
        (Value::Integer(a @ 1..), Value::Integer(b @ 1..)) => (a - b).abs() <= slack,
        (Value::Array(a), Value::Array(b)) | (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_near(a, b, slack))
        }
        _ => expected == actual,
    }
}
