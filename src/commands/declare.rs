//! The declaration of a command. Dispatch, COMMAND's replies, the TypeScript methods, the
//! playground's hints and the reference page are all made from it.

use super::{Context, KeySpec};
use crate::resp::Result;

/// A command's arguments. The first is its name, and for a subcommand the second is that's.
pub type Args<'a> = &'a [&'a [u8]];

pub type Handler = fn(&mut Context, Args) -> Result;

pub struct Command {
    /// In lower case. A subcommand's is `container|name`.
    pub name: &'static str,
    /// The number of arguments with the name; if negative, the least number.
    pub arity: i8,
    pub flags: u32,
    pub keys: &'static [KeySpec],
    pub handler: Handler,
    #[cfg(not(target_family = "wasm"))]
    pub docs: Docs,
}

/// What people and the code generator read. It stays out of the wasm.
#[cfg(not(target_family = "wasm"))]
pub struct Docs {
    pub help: &'static str,
    pub syntax: &'static str,
    pub reply: &'static str,
}

impl Command {
    /// Whether it has any of `flags`.
    #[inline(always)]
    pub fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether it writes, publishes, or may update a cached count.
    pub fn has_effects(&self) -> bool {
        self.is(flags::WRITE) || matches!(self.name, "publish" | "spublish" | "pfcount")
    }

    #[inline(always)]
    pub fn takes(&self, arguments: usize) -> bool {
        if self.arity < 0 {
            arguments >= usize::from(self.arity.unsigned_abs())
        } else {
            arguments == self.arity as usize
        }
    }
}

/// The commands of one of Redis's groups, by the files that declare them.
pub struct Family {
    /// As COMMAND DOCS names it.
    pub group: &'static str,
    pub commands: &'static [&'static [Command]],
}

pub mod flags {
    /// Redis's flags as COMMAND lists them, in the order of their bits.
    pub const NAMES: &str = "write readonly denyoom module admin pubsub noscript blocking loading stale skip_monitor \
        skip_slowlog asking fast no_auth no_mandatory_keys no_async_loading no_multi movablekeys allow_busy";

    pub const WRITE: u32 = 1;
    pub const READONLY: u32 = 1 << 1;
    /// It may take memory, so it is refused when there is none.
    pub const DENYOOM: u32 = 1 << 2;
    pub const MODULE: u32 = 1 << 3;
    pub const ADMIN: u32 = 1 << 4;
    pub const PUBSUB: u32 = 1 << 5;
    pub const NOSCRIPT: u32 = 1 << 6;
    pub const BLOCKING: u32 = 1 << 7;
    pub const LOADING: u32 = 1 << 8;
    pub const STALE: u32 = 1 << 9;
    pub const SKIP_MONITOR: u32 = 1 << 10;
    pub const SKIP_SLOWLOG: u32 = 1 << 11;
    pub const ASKING: u32 = 1 << 12;
    pub const FAST: u32 = 1 << 13;
    pub const NO_AUTH: u32 = 1 << 14;
    pub const NO_MANDATORY_KEYS: u32 = 1 << 15;
    pub const NO_ASYNC_LOADING: u32 = 1 << 16;
    pub const NO_MULTI: u32 = 1 << 17;
    /// Derived from the key specs, never declared.
    pub const MOVABLEKEYS: u32 = 1 << 18;
    pub const ALLOW_BUSY: u32 = 1 << 19;

    // The rest are Redlet's own.

    /// It is in the ACL category `@dangerous`, as every ADMIN command is.
    pub const DANGEROUS: u32 = 1 << 20;
    /// Its second argument names a subcommand.
    pub const CONTAINER: u32 = 1 << 21;
    /// It is for Redlet's own client: COMMAND does not list it, and a socket cannot run it.
    pub const INTERNAL: u32 = 1 << 22;
    /// Though not FAST, it is mostly too short to time for the slow log. See `SlowLog::expect`.
    pub const QUICK: u32 = 1 << 23;
    /// It runs at once inside MULTI.
    pub const UNQUEUED: u32 = 1 << 24;
    /// A subscribed RESP2 connection may run it.
    pub const SUBSCRIBED: u32 = 1 << 25;
}

/// Declares a command, just above its handler.
///
/// ```text
/// command! {
///     /// Help, in our own words.
///     CONSTANT = "name" "syntax" -> "reply",
///     handler, arity 2, [FLAG | FLAG], [key specs]
/// }
/// ```
///
/// In the syntax, `UPPER` is a token and `name` a value: `key` or `name:key` is a key, `name:int` an
/// integer, `name:float` a number. `[a | b]` is optional, `<a b>` is a group, and `...` repeats.
///
/// The reply is as RESP2 gives it: `ok`, `status`, `string`, `integer`, `record` or `any`; `T?` may
/// be null, `[T]` is an array, `(A, B)` a tuple, `A | B` a union, and `{…}` a group. Cases that
/// depend on a token or an optional value come first: `"GET => string?; NX XX => ok?; ok"`.
macro_rules! command {
    (
        $(#[doc = $help:literal])+
        $constant:ident = $name:literal $syntax:literal -> $reply:literal,
        $handler:expr, arity $arity:literal, [$($flag:ident)|*], [$($keys:expr),* $(,)?] $(,)?
    ) => {
        const $constant: $crate::commands::Command = $crate::commands::Command {
            name: $name,
            arity: $arity,
            flags: 0 $(| $crate::commands::flags::$flag)*,
            keys: {
                #[allow(unused_imports)]
                use $crate::commands::key_specs::*;
                &[$($keys),*]
            },
            handler: $handler,
            #[cfg(not(target_family = "wasm"))]
            docs: $crate::commands::Docs { help: concat!($($help),+), syntax: $syntax, reply: $reply },
        };
    };
}

pub(crate) use command;
