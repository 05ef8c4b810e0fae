//! Hashes.

mod change;
mod combined;
mod expiry;
mod options;
mod read;
mod write;

use super::Family;

pub const FAMILY: Family = Family {
    group: "hash",
    commands: &[read::COMMANDS, write::COMMANDS, expiry::COMMANDS, combined::COMMANDS],
};
