//! Codex. Its hook events, replies and `hooks.json` have Claude Code's format.

mod config;
mod lines;
mod routing;
pub(crate) mod script;
mod settings;
mod transcript;
mod trust;

use std::path::PathBuf;

use crate::claude::protocol::ClaudeProtocol;
use crate::hook::{HookProtocol, JsonFields};
use crate::routing::{Invocation, Routing};
use crate::rule_files::{Loading, OVERRIDE, RuleFile, RuleFileLayout, RuleFileName};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".codex";

static PROFILE: HostProfile = HostProfile {
    id: "codex",
    aliases: &[],
    name: "Codex",
    programs: &["codex"],
    capabilities: Capabilities {
        // Codex cuts the middle out of hook context over 2,500 tokens, at four bytes a token.
        budget: 9900,
        counts_bytes: true,
        can_lift_budget: true,
        // It runs a call that a hook asks about.
        can_ask_user: false,
        keeps_brief_on_resume: true,
        restores_plan: false,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout { files: &[&[OVERRIDE]], folders: &[] },
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: None,
};

pub struct Codex;

impl Host for Codex {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        env.folder_or("CODEX_HOME", FOLDER)
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&ClaudeProtocol)
    }

    /// Codex names its turns. At a session's start, only its transcript's name gives it away.
    fn is_sender_of(&self, event: &JsonFields<'_>) -> bool {
        let is_rollout = |path: PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rollout-"))
        };
        event.get::<String>("turn_id").is_some()
            || event.get("transcript_path").is_some_and(is_rollout)
    }

    /// The default of `project_doc_max_bytes`.
    fn max_rule_file_len(&self) -> u64 {
        32 << 10
    }

    fn route(&self, command: &Invocation<'_>) -> Result<Routing, String> {
        routing::route(command)
    }

    fn base_url_caveat(&self, env: &UserEnvironment) -> Option<String> {
        self.user_dir(env)?.is_dir().then(|| routing::CAVEAT.into())
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        let has_override = (file.len_beside)(RuleFileName::plain(OVERRIDE)).is_some();
        match (file.name.folder, file.name.name) {
            ("", "AGENTS.md") if has_override => Loading::Overridden,
            ("", "AGENTS.md" | OVERRIDE) if file.len > self.max_rule_file_len() => {
                Loading::CutShort
            }
            ("", "AGENTS.md" | OVERRIDE) => Loading::WithoutImports,
            _ => Loading::Foreign,
        }
    }
}
