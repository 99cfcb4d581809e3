//! GitHub Copilot CLI. Besides its own hooks, it runs those in a project's settings for Claude Code.

pub(crate) mod protocol;
pub(crate) mod servers;
mod sessions;
mod settings;
mod transcript;

use std::path::PathBuf;

use crate::hook::{HookProtocol, JsonFields};
use crate::rule_files::{Loading, RuleFile, RuleFileLayout, ToolFolder};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".copilot";

static PROFILE: HostProfile = HostProfile {
    id: "copilot",
    aliases: &["copilot-cli"],
    name: "Copilot CLI",
    programs: &["copilot"],
    capabilities: Capabilities {
        // It cuts only the context that follows a call's result, where Piton sends none.
        budget: 60_000,
        counts_bytes: false,
        can_ask_user: true,
        is_briefed_late: true,
        creates_transcript_late: true,
        borrows_hooks: true,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout {
        files: &[],
        folders: &[ToolFolder {
            name: FOLDER,
            files: &["copilot-instructions.md"],
            pinned_files: &[],
            trees: &["instructions"],
        }],
    },
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: None,
};

pub struct Copilot;

impl Host for Copilot {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        env.folder_or("COPILOT_HOME", FOLDER)
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::CopilotProtocol)
    }

    /// Other hosts that date their events name a transcript of their own in each. No variable is
    /// asked, since an agent that is started from Copilot's shell inherits them all.
    fn is_sender_of(&self, event: &JsonFields<'_>) -> bool {
        let is_own = |path: PathBuf| path.ends_with(sessions::TRANSCRIPT);
        event.raw("timestamp").is_some()
            && event.raw("permission_mode").is_none()
            && event.get("transcript_path").is_none_or(is_own)
    }

    fn has_own_hook(&self, event_name: &str, env: &UserEnvironment) -> bool {
        settings::runs_hook_at(event_name, env)
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        match (file.name.folder, file.name.name) {
            ("", "AGENTS.md" | "CLAUDE.md" | "GEMINI.md") => Loading::Always,
            (".github" | FOLDER, "copilot-instructions.md") => Loading::Always,
            (".github" | FOLDER, "instructions") => Loading::ByFrontmatter,
            (".claude", "rules") => Loading::UnlessScoped,
            _ => Loading::Foreign,
        }
    }

    fn loads_rule_files_at(&self, tool: &str) -> bool {
        tool == "Read"
    }
}
