//! The engine against Redis 8.8. It is one binary because linking many is slow; tests/README.md
//! says how to run and extend each part.
#![cfg(unix)]

mod bloom;
mod declarations;
mod fuzz;
mod rdb;
#[cfg(feature = "lua")]
mod scripting;
mod stream;
mod support;
mod tabs;
mod transcript;
