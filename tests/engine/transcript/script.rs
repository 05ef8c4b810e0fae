//! Reads a transcript into steps. tests/README.md describes the format.

use crate::support::words::{self, Word, number};
use crate::support::{Command, Value};
use std::time::Duration;

/// A line that the author wrote, and the recorded lines under it.
pub struct Step {
    pub line_number: usize,
    pub text: String,
    pub action: Action,
    pub recorded: Vec<String>,
}

pub enum Action {
    Comment,
    Send(Request),
    Sleep(Duration),
    Close(String),
    /// The rest of the file is not for Redis.
    Ours,
}

#[derive(Default)]
pub struct Request {
    pub connection: String,
    pub commands: Vec<Command>,
    /// Whether the whole command is repeated, in which case the replies make one array.
    pub repeated: bool,
    /// Whether the reply is written by hand, and Redis never sees the command.
    pub ours: bool,
    /// How long to let pass before the replies are taken.
    pub wait: Duration,
    markers: Vec<Marker>,
}

enum Marker {
    Sort { depth: usize, width: usize },
    Shape,
    Type,
    Near(i64),
    ErrorCode,
}

impl Request {
    /// Removes from a reply what the markers leave open.
    pub fn normalise(&self, reply: &mut Value) {
        for marker in &self.markers {
            match *marker {
                Marker::Sort { depth, width } => reply.sort(depth, width),
                Marker::Shape => reply.keep_shape(),
                Marker::Type if reply.items().is_empty() => reply.keep_shape(),
                Marker::Type => *reply = Value::Note("items"),
                Marker::Near(unit) => reply.each_leaf(&mut |leaf| round(leaf, unit)),
                Marker::ErrorCode => reply.each_leaf(&mut keep_error_code),
            }
        }
    }
}

/// Small numbers are counts and codes, not times, and stay exact.
fn round(leaf: &mut Value, unit: i64) {
    if let Value::Integer(number) = leaf
        && *number >= unit / 2
    {
        *number = number.saturating_add(unit / 2) / unit * unit;
    }
}

fn keep_error_code(leaf: &mut Value) {
    if let Value::Error(text) = leaf {
        text.truncate(text.iter().position(|&byte| byte == b' ').unwrap_or(text.len()));
    }
}

/// Fails with the number of the line at fault.
pub fn parse(source: &str) -> Result<Vec<Step>, (usize, &'static str)> {
    let mut steps: Vec<Step> = Vec::new();
    for (line_number, line) in (1..).zip(source.lines()) {
        match (parse_action(line).map_err(|cause| (line_number, cause))?, steps.last_mut()) {
            (Some(action), _) => {
                steps.push(Step { line_number, text: line.into(), action, recorded: Vec::new() });
            }
            (None, Some(step)) if !matches!(step.action, Action::Comment) => {
                step.recorded.push(line.into());
            }
            (None, _) => return Err((line_number, "a reply must follow a command")),
        }
    }
    Ok(steps)
}

/// `None` is a recorded line.
fn parse_action(line: &str) -> Result<Option<Action>, &'static str> {
    if line.trim().is_empty() || line.starts_with('#') {
        return Ok(Some(Action::Comment));
    }
    if let Some(directive) = line.strip_prefix('!') {
        return parse_directive(directive).map(Some).ok_or("unknown directive");
    }
    match line.split_once('>') {
        Some((name, rest)) if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            Ok(Some(Action::Send(parse_request(name, &words::split(rest)?)?)))
        }
        _ => Ok(None),
    }
}

fn parse_directive(directive: &str) -> Option<Action> {
    match directive.split_whitespace().collect::<Vec<_>>()[..] {
        ["sleep", time] => Some(Action::Sleep(Duration::from_millis(time.parse().ok()?))),
        ["close", name] => Some(Action::Close(name.into())),
        ["ours"] => Some(Action::Ours),
        _ => None,
    }
}

fn parse_request(connection: &str, mut words: &[Word]) -> Result<Request, &'static str> {
    let mut request = Request { connection: connection.into(), ..Request::default() };
    let mut rounds = Vec::new();
    while let Some((name, value)) = words.first().and_then(marker) {
        let amount = |default| value.map_or(Some(default), number).ok_or("a bad number");
        match name {
            b"for" => rounds = range(value)?,
            b"wait" => request.wait = Duration::from_millis(amount(100)? as u64),
            b"ours" => request.ours = true,
            b"unordered" => request.markers.push(Marker::Sort { depth: amount(0)?, width: 1 }),
            b"pairs" => request.markers.push(Marker::Sort { depth: amount(0)?, width: 2 }),
            b"shape" => request.markers.push(Marker::Shape),
            b"type" => request.markers.push(Marker::Type),
            b"near" => request.markers.push(Marker::Near(amount(1000)?.max(1) as i64)),
            b"code" => request.markers.push(Marker::ErrorCode),
            _ => return Err("unknown marker"),
        }
        words = &words[1..];
    }
    if words.is_empty() {
        return Err("the command is missing");
    }
    let command = expand(words)?;
    request.repeated = !rounds.is_empty();
    request.commands = match request.repeated {
        true => {
            rounds.iter().map(|&i| command.iter().map(|word| fill(word, i)).collect()).collect()
        }
        false => vec![command],
    };
    Ok(request)
}

/// The name and value of `@name` or `@name=value`.
fn marker(word: &Word) -> Option<(&[u8], Option<&[u8]>)> {
    let text = word.bytes.strip_prefix(b"@").filter(|_| !word.quoted)?;
    let mut parts = text.splitn(2, |&byte| byte == b'=');
    Some((parts.next()?, parts.next()))
}

/// `FIRST..LAST`, both included, upwards or downwards.
fn range(text: Option<&[u8]>) -> Result<Vec<i64>, &'static str> {
    let bounds = || {
        let (first, last) = std::str::from_utf8(text?).ok()?.split_once("..")?;
        Some((first.parse::<i64>().ok()?, last.parse::<i64>().ok()?))
    };
    let (first, last) = bounds().ok_or("@for takes a range, as in @for=1..200")?;
    Ok(if first <= last { (first..=last).collect() } else { (last..=first).rev().collect() })
}

/// Repeats the words between each `@for` and its `@end`, or the end of the line.
fn expand(words: &[Word]) -> Result<Command, &'static str> {
    let mut command = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let Some((b"for", value)) = marker(word) else {
            command.push(word.bytes.clone());
            continue;
        };
        let is_inside = |word: &&Word| !matches!(marker(word), Some((b"end", None)));
        let body: Vec<&Word> = words.by_ref().take_while(is_inside).collect();
        for i in range(value)? {
            command.extend(body.iter().map(|word| fill(&word.bytes, i)));
        }
    }
    Ok(command)
}

/// Replaces each `{i}`.
fn fill(word: &[u8], i: i64) -> Vec<u8> {
    match word.windows(3).position(|window| window == b"{i}") {
        Some(at) => [&word[..at], i.to_string().as_bytes(), &fill(&word[at + 3..], i)].concat(),
        None => word.to_vec(),
    }
}
