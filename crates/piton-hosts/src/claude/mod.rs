//! The adapter for Claude Code: its hook events, its answers and its settings files. Codex has
//! taken over its hook protocol, so that part serves both.

pub mod event;
pub mod servers;
pub mod settings;
pub mod tool;
pub(crate) mod transcript;

use std::path::PathBuf;

use crate::{Agent, Host, UserEnvironment};

/// Longer hook context is replaced by a file path and a short preview.
const BUDGET: usize = 10_000;

pub const MAIN_AGENT: Agent<'static> =
    Agent { id: "", host: Host::ClaudeCode, has_host_files: true, budget: BUDGET };

/// The folder of the user's settings, rules and transcripts.
pub fn user_dir(env: &UserEnvironment) -> Option<PathBuf> {
    env.folder_or("CLAUDE_CONFIG_DIR", ".claude")
}

/// The folder that Claude Code was started in, which it passes to its hooks and MCP servers.
pub fn launch_dir(env: &UserEnvironment) -> Option<PathBuf> {
    let folder = env.folder("CLAUDE_PROJECT_DIR")?;
    Some(dunce::canonicalize(&folder).unwrap_or(folder))
}
