//! The adapter for Claude Code: its hook events, its answers and its settings files.

pub mod event;
pub mod hook;
mod json_edit;
pub mod servers;
pub mod settings;
pub mod tool;

use crate::conversation::Agent;

/// Longer hook context is replaced by a file path and a short preview.
const BUDGET: usize = 10_000;

pub const MAIN_AGENT: Agent<'static> = Agent { id: "", has_host_files: true, budget: BUDGET };
