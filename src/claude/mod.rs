//! The adapter for Claude Code: its hook events, its answers and its settings files. Codex has
//! taken over its hook protocol, so that part serves both.

pub mod event;
pub mod hook;
pub mod servers;
pub mod settings;
pub mod tool;

use crate::conversation::{Agent, Host};

/// Longer hook context is replaced by a file path and a short preview.
const BUDGET: usize = 10_000;

pub const MAIN_AGENT: Agent<'static> =
    Agent { id: "", host: Host::ClaudeCode, has_host_files: true, budget: BUDGET };
