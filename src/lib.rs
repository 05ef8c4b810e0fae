//! Redlet's engine. Each module imports only those listed before it; `docs/architecture.md` is the map.

pub mod resp;

pub mod types;

pub mod keyspace;

pub mod rdb;

pub mod connection;

pub mod commands;

pub mod script;

pub mod engine;

pub mod journal;

pub mod tabs;

#[cfg(target_family = "wasm")]
pub mod web;
