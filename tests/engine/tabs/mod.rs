//! The journal and the tab protocol, on a simulated browser and a simulated store.
//!
//! `REDLET_SEEDS=10000 cargo test --profile fuzz --test engine tabs::simulation` is the long run, and
//! `REDLET_SEED=n` repeats one history.

mod browser;
mod history;
mod simulation;
mod single;
mod store;

use redlet::engine::{Engine, Options};
use redlet::resp::{Tape, Token, frame};
use std::{cell::Cell, rc::Rc};

fn engine(clock: &Rc<Cell<i64>>) -> Engine {
    let clock = clock.clone();
    Engine::new(Options {
        clock: Box::new(move || clock.get()),
        clock_jumps: true,
        ..Options::default()
    })
}

/// The frame of a command whose arguments have no spaces.
fn command(line: &str) -> Vec<u8> {
    let mut out = Vec::new();
    frame::put_args(&mut out, &line.split(' ').map(str::as_bytes).collect::<Vec<_>>());
    out
}

/// The strings and numbers of a reply, with spaces between.
fn text(tape: &Tape) -> String {
    let words = tape.iter().filter_map(|token| match token {
        Token::Bulk(bytes)
        | Token::Status(bytes)
        | Token::Error(bytes)
        | Token::Verbatim(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
        Token::Integer(number) => Some(number.to_string()),
        Token::NullBulk | Token::NullArray => Some("nil".into()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}
