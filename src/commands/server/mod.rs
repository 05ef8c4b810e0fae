//! The databases as wholes, the settings, and what the engine tells about itself.

mod command;
mod config;
mod databases;
mod info;
mod memory;
mod monitor;
mod persistence;
mod settings;
mod slowlog;
mod snapshot;

pub use persistence::Persistence;
pub use settings::Config;
pub use slowlog::SlowLog;
pub use snapshot::Snapshots;

/// The Redis whose behaviour this is. Libraries choose their commands by it.
pub const REDIS_VERSION: &str = "8.8.0";

pub const FAMILY: super::Family = super::Family {
    group: "server",
    commands: &[
        databases::COMMANDS,
        config::COMMANDS,
        command::COMMANDS,
        info::COMMANDS,
        memory::COMMANDS,
        monitor::COMMANDS,
        persistence::COMMANDS,
        slowlog::COMMANDS,
        snapshot::COMMANDS,
    ],
};
