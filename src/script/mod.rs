//! Scripts and functions. Both builds declare these commands, so that commands have the same
//! numbers in both; without the feature `lua`, they only keep the stored libraries.

mod eval;
mod function;
mod header;
mod libraries;
#[cfg(feature = "lua")]
mod lua;

use crate::commands::Family;
use crate::resp::Error;

pub const FAMILIES: &[Family] =
    &[Family { group: "scripting", commands: &[eval::COMMANDS, function::COMMANDS] }];

#[cfg(not(feature = "lua"))]
const NO_LUA: Error =
    Error::Text("ERR 'redlet/slim' has no Lua: import 'redlet' to use scripts and functions");
const NOT_BUSY: Error = Error::Text("NOTBUSY No scripts in execution right now.");

/// A handler that needs Lua or, in the build without it, the refusal.
macro_rules! with_lua {
    ($handler:expr) => {{
        #[cfg(feature = "lua")]
        let handler: $crate::commands::Handler = $handler;
        #[cfg(not(feature = "lua"))]
        let handler: $crate::commands::Handler = |_, _| Err($crate::script::NO_LUA);
        handler
    }};
}
use with_lua;
