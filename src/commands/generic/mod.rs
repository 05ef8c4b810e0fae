//! What applies to keys of every type.

mod dump;
mod expire;
mod keys;
mod listing;
mod object;
mod wait;

pub const FAMILY: super::Family = super::Family {
    group: "generic",
    commands: &[
        keys::COMMANDS,
        expire::COMMANDS,
        listing::COMMANDS,
        object::COMMANDS,
        dump::COMMANDS,
        wait::COMMANDS,
        super::sort::COMMANDS,
    ],
};
