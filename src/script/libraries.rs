//! The stored sources of function libraries. Lua compiles them when they are first needed.

use super::header::Library;
use crate::commands::args::is;
use crate::commands::{Args, Context};
use crate::resp::{Error, Result};

pub fn position(sources: &[Vec<u8>], name: &[u8]) -> Option<usize> {
    sources.iter().position(|source| Library::parse(source).is_ok_and(|found| found.name == name))
}

/// Makes `kept` and `added` the libraries, and logs `args`; or, if one of `added` is refused, changes nothing.
pub fn install(
    cx: &mut Context,
    mut kept: Vec<Vec<u8>>,
    added: &[Vec<u8>],
    replace: bool,
    args: Args,
) -> Result {
    for source in added {
        let name = Library::parse(source)?.name;
        if let Some(index) = position(&kept, &name) {
            if !replace {
                let quote: &[u8] = if is(args[1], "LOAD") { b"'" } else { b"" };
                return Err(Error::join(&[
                    b"ERR Library ",
                    quote,
                    &name,
                    quote,
                    b" already exists",
                ]));
            }
            kept.remove(index);
        }
        kept.push(source.clone());
    }
    // What the log holds was checked when it was written.
    if cx.db.loading {
        cx.server.scripting.libraries_changed = true;
    } else {
        compile(cx, &kept, added)?;
    }
    cx.server.libraries = kept;
    cx.db.log_instead(args);
    Ok(())
}

#[cfg(feature = "lua")]
use super::lua::functions::compile;

#[cfg(not(feature = "lua"))]
fn compile(_: &mut Context, _: &[Vec<u8>], _: &[Vec<u8>]) -> Result {
    Err(super::NO_LUA)
}
