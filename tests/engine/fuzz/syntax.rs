//! Reads a declaration's syntax, or a family's template, into a tree to draw commands from.

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq)]
pub enum Item {
    Literal(&'static str),
    /// Drawn from the pool of that name, or else of that kind.
    Value {
        name: &'static str,
        kind: &'static str,
    },
    /// One of several sequences.
    Choice(Vec<Vec<Item>>),
    Optional(Box<Item>),
    Repeat(Box<Item>, RangeInclusive<usize>),
}

pub fn parse(mut text: &'static str) -> Vec<Item> {
    let whole = text;
    let items = sequence(&mut text);
    assert!(text.is_empty(), "cannot read the syntax {whole:?} from {text:?} on");
    items
}

/// Every literal in the tree.
pub fn literals(item: &Item) -> Vec<&'static str> {
    match item {
        Item::Literal(text) => vec![text],
        Item::Value { .. } => Vec::new(),
        Item::Choice(choices) => choices.iter().flatten().flat_map(literals).collect(),
        Item::Optional(item) | Item::Repeat(item, _) => literals(item),
    }
}

fn sequence(text: &mut &'static str) -> Vec<Item> {
    let mut items = Vec::new();
    loop {
        *text = text.trim_start();
        let item = match text.chars().next() {
            None | Some(']' | '>' | '|') => return items,
            Some('[') => Item::Optional(Box::new(choice(text, ']'))),
            Some('<') => choice(text, '>'),
            Some('\'') => {
                let literal;
                (literal, *text) = text[1..].split_once('\'').expect("a closing quote");
                Item::Literal(literal)
            }
            Some(_) => word(text),
        };
        items.push(repetition(item, text));
    }
}

fn choice(text: &mut &'static str, close: char) -> Item {
    let mut choices = Vec::new();
    while choices.is_empty() || text.starts_with('|') {
        *text = &text[1..];
        choices.push(sequence(text));
    }
    *text = text.strip_prefix(close).expect("a closing bracket");
    Item::Choice(choices)
}

fn word(text: &mut &'static str) -> Item {
    let ends_at = |&at: &usize| {
        text[at..].starts_with([' ', '[', ']', '<', '>', '|', '*']) || text[at..].starts_with("...")
    };
    let word;
    (word, *text) = text.split_at((1..text.len()).find(ends_at).unwrap_or(text.len()));
    match word.split_once(':') {
        _ if !word.starts_with(|first: char| first.is_ascii_lowercase()) => Item::Literal(word),
        Some((name, kind)) => Item::Value { name, kind },
        None => Item::Value { name: word, kind: if word == "key" { "key" } else { "string" } },
    }
}

fn repetition(item: Item, text: &mut &'static str) -> Item {
    if let Some(rest) = text.strip_prefix("...") {
        *text = rest;
        return Item::Repeat(Box::new(item), 1..=3);
    }
    let Some(rest) = text.strip_prefix('*') else { return item };
    *text = rest.trim_start_matches(|next: char| next.is_ascii_digit());
    let most: usize = rest[..rest.len() - text.len()].parse().expect("a count after *");
    Item::Repeat(Box::new(item), most.div_ceil(2)..=most)
}

#[test]
fn every_form_is_read() {
    use Item::*;
    let value = |name, kind| Value { name, kind };
    let expected = [
        Repeat(Box::new(value("key", "key")), 1..=3),
        Optional(Box::new(Choice(vec![
            vec![Literal("EX"), value("n", "int")],
            vec![Literal("*")],
        ]))),
        Repeat(Box::new(Choice(vec![vec![Literal("f{1..9}"), value("v", "string")]])), 4..=8),
    ];
    assert_eq!(parse("key... [EX n:int | *] <'f{1..9}' v>*8"), expected);
}
