//! The coding agents that Piton works with, called hosts: their hook events, settings files and
//! transcripts.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod agent;
pub mod claude;
pub mod codex;
mod environment;
pub mod host_file;
mod json_edit;
pub mod opencode;
mod setup;
pub mod transcript;

pub use agent::{Agent, Arrival, Host};
pub use environment::UserEnvironment;
pub use setup::SetupContext;

/// Microseconds since the Unix epoch.
pub type Micros = i64;
