//! Command tests as transcripts: recorded from Redis 8.8, replayed on Redlet.

mod play;
mod script;

use crate::support::{Redis, setting, subject};
use play::{Player, play};
use script::Step;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// Cargo runs tests from the package's root.
const ROOT: &str = "tests/transcripts";

/// The transcripts whose path contains the text in `TRANSCRIPTS`.
fn chosen_files() -> Vec<PathBuf> {
    let list = |folder: &Path| {
        let entries = folder.read_dir().unwrap_or_else(|error| panic!("{folder:?}: {error}"));
        entries.map(|entry| entry.unwrap().path())
    };
    let filter = setting("TRANSCRIPTS").unwrap_or_default();
    let mut files: Vec<PathBuf> = list(Path::new(ROOT))
        .filter(|family| cfg!(feature = "lua") || !family.ends_with("scripting"))
        .flat_map(|family| list(&family))
        .filter(|file| file.to_string_lossy().contains(&filter))
        .collect();
    assert!(!files.is_empty(), "no path under {ROOT} contains {filter:?}");
    files.sort();
    files
}

fn load(file: &Path) -> Vec<Step> {
    let source = std::fs::read_to_string(file).unwrap();
    script::parse(&source)
        .unwrap_or_else(|(line, cause)| panic!("{}:{line}: {cause}", file.display()))
}

fn mismatches(file: &Path) -> Vec<String> {
    let steps = load(file);
    let played = play(&steps, Player::Redlet, &subject);
    let report = |(step, lines): (&Step, Vec<String>)| {
        let indent = |lines: &[String]| lines.join("\n            ");
        let (expected, actual) = (indent(&step.recorded), indent(&lines));
        let place = format!("{}:{}", file.display(), step.line_number);
        (expected != actual).then(|| {
            format!("{place}: {}\n  expected: {expected}\n  actual:   {actual}", step.text)
        })
    };
    steps.iter().zip(played.into_iter().flatten()).filter_map(report).collect()
}

#[test]
fn replay() {
    let mut failures = Vec::new();
    for file in chosen_files() {
        let outcome = catch_unwind(AssertUnwindSafe(|| mismatches(&file)));
        failures.extend(outcome.unwrap_or_else(|_| vec![format!("{}: panicked", file.display())]));
    }
    assert!(failures.is_empty(), "{} mismatches\n\n{}\n", failures.len(), failures.join("\n"));
}

#[test]
#[ignore = "rewrites the transcripts, and needs Redis 8.8"]
fn record() {
    let redis = Redis::find().unwrap();
    for file in chosen_files() {
        let steps = load(&file);
        let played = play(&steps, Player::Redis, &|| redis.start());
        let mut text = String::new();
        for (step, lines) in steps.iter().zip(&played) {
            for line in [&step.text].into_iter().chain(lines.as_ref().unwrap_or(&step.recorded)) {
                text.extend([line, "\n"]);
            }
        }
        std::fs::write(&file, text).unwrap();
    }
}
