//! The commands, a folder or file to a family. Each declaration stands above its handler, and each
//! file lists its own in `COMMANDS`.

mod announce;
pub mod args;
mod call;
mod containers;
mod context;
mod declare;
pub mod draw;
mod key_spec;
mod registry;
pub mod scan;
pub mod unsupported;

mod bitmap;
mod bloom;
mod generic;
mod geo;
mod hash;
mod hyperloglog;
mod list;
mod pubsub;
pub mod server;
mod session;
mod set;
mod sort;
mod stream;
mod string;
mod transactions;
mod zset;

pub use containers::{help, needs_subcommand, reply_flags, subcommand_arity};
pub use context::{Context, Pause, Scripting, Server};
#[cfg(not(target_family = "wasm"))]
pub use declare::Docs;
pub(crate) use declare::command;
pub use declare::{Args, Command, Family, Handler, flags};
pub use key_spec::{Extent, KeySpec, Start, key_specs};
pub use registry::{CommandId, Counts, Registered, Registry, quoted, unknown_command};
pub use transactions::abort_because;

pub const FAMILIES: &[Family] = &[
    string::FAMILY,
    list::FAMILY,
    hash::FAMILY,
    set::FAMILY,
    zset::FAMILY,
    geo::FAMILY,
    generic::FAMILY,
    bitmap::FAMILY,
    hyperloglog::FAMILY,
    stream::FAMILY,
    bloom::FAMILY,
    transactions::FAMILY,
    pubsub::FAMILY,
    session::FAMILY,
    server::FAMILY,
];
