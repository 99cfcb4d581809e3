//! Questions that span a whole history: a sandbox in which it is a variable, and a loop in which a
//! language model writes the scripts. The MCP protocol is here too.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

pub mod ask;
mod file_history;
mod history;
mod mcp;
mod sandbox;
mod text;

pub use file_history::FileHistory;
pub use history::{History, Passage, PassageList};
pub use mcp::{Tools, serve_mcp};
pub use sandbox::{
    Output, SCRIPT_GLOBALS, Sandbox, SandboxError, SandboxLimits, SubModel, serve_sandbox,
};
pub use text::excerpt;
