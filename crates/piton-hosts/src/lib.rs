//! The coding agents that Piton works with, called hosts.
//!
//! Each host has a folder that implements [`Host`], and a line in [`HOSTS`]. No other crate asks
//! which host it is dealing with. This crate reads a host's files but never writes them: it returns
//! what they are to become.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod kilo;
mod opencode;
mod pi;
mod qwen;

pub mod compaction;
pub mod diagnostics;
pub mod dialogue;
mod environment;
pub mod hook;
pub mod hook_options;
mod hooks_file;
mod host;
pub mod host_file;
pub mod inspection;
mod json_edit;
mod json_fields;
mod mcp_entry;
mod plugin;
mod registry;
pub mod routing;
pub mod rule_files;
pub mod settings;
mod tool_arguments;
pub mod transcript;
mod trial;

pub use environment::UserEnvironment;
pub use hook::{Agent, StartKind};
pub use hook_options::BriefRoom;
pub use host::{Capabilities, Host, HostProfile};
pub use opencode::export;
pub use registry::{HOSTS, HostSet, default_host, find, names};
pub use tool_arguments::ToolArguments;

/// Microseconds since the Unix epoch.
pub type Micros = i64;
