//! The adapter for Codex. Its hook events are read by [`crate::claude`], whose form they have.

mod config;
mod lines;
pub(crate) mod transcript;
mod trust;

use std::path::PathBuf;

use anyhow::{Context, Result};
pub use config::Config;
pub use trust::Seal;

use crate::claude::settings::Settings;
use crate::host_file::HostFile;
use crate::{Agent, Host, SetupContext, UserEnvironment};

/// Codex cuts the middle out of hook context over 2,500 tokens, which it takes to have four bytes.
pub const MAIN_AGENT: Agent<'static> =
    Agent { id: "", host: Host::Codex, has_host_files: true, budget: 9900 };

const WIRED: [&str; 5] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop"];
const BLANK: &str = "{\n  \"description\": \"Made by piton init\"\n}\n";

/// The user's hooks. A project's own would run only once the project is trusted too.
pub fn hooks(setup: &SetupContext<'_>) -> Result<Settings> {
    Settings::of(HostFile::load(&file(setup.env, "hooks.json")?, BLANK)?, &WIRED, setup)
}

/// The files that Piton writes to.
pub fn files(env: &UserEnvironment) -> Result<Vec<PathBuf>> {
    Ok(vec![file(env, "hooks.json")?, file(env, "config.toml")?])
}

/// The folder of the user's settings and transcripts.
pub fn user_dir(env: &UserEnvironment) -> Option<PathBuf> {
    env.folder_or("CODEX_HOME", ".codex")
}

fn file(env: &UserEnvironment, name: &str) -> Result<PathBuf> {
    let folder = user_dir(env).context("there is no home folder; set HOME or CODEX_HOME")?;
    Ok(folder.join(name))
}
