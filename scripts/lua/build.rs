//! Cargo's build script. With the feature `lua` it compiles Lua 5.1; without, it does nothing.

#[cfg(feature = "lua")]
mod compile;
#[cfg(feature = "lua")]
mod edits;

fn main() {
    println!("cargo::rerun-if-changed=src/script/c");
    #[cfg(feature = "lua")]
    compile::lua();
}
