//! The stream commands.

mod add;
mod claim;
mod delete;
mod edit;
mod groups;
mod ids;
mod info;
mod pending;
mod range;
mod read;
mod trim;

use super::Family;

pub const FAMILY: Family = Family {
    group: "stream",
    commands: &[
        add::COMMANDS,
        trim::COMMANDS,
        delete::COMMANDS,
        range::COMMANDS,
        read::COMMANDS,
        groups::COMMANDS,
        pending::COMMANDS,
        claim::COMMANDS,
        info::COMMANDS,
    ],
};
