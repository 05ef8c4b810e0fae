//! Strings.

mod counters;
mod edit;
mod get;
mod lcs;
mod set;

pub const FAMILY: super::Family = super::Family {
    group: "string",
    commands: &[get::COMMANDS, set::COMMANDS, counters::COMMANDS, edit::COMMANDS, lcs::COMMANDS],
};
