//! What the fuzzer prints on a difference: lines that can be pasted into a transcript.

use super::compare::Difference;
use super::draw::Part;
use super::episode::Episode;
use super::scene;
use crate::support::{Command, words};
use std::fmt::{self, Display};

impl Episode {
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
        lines.push(difference.to_string());
        lines.join("\n")
    }
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (expected, actual) = (self.expected.to_string(), self.actual.to_string());
        let same = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
        let from = if same > 200 { same - 100 } else { 0 };
        writeln!(out, "# Against {}, this differs:", self.stage)?;
        writeln!(out, "{}", transcript_line("", &self.command))?;
        writeln!(out, "expected: {}", excerpt(&expected, from))?;
        write!(out, "actual:   {}", excerpt(&actual, from))
    }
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
