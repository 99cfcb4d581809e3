//! Gemini CLI. Qwen Code is a fork of it, and shares the modules that are visible to the crate.

pub(crate) mod parts;
pub(crate) mod prompt;
pub(crate) mod protocol;
mod request;
mod settings;
pub(crate) mod tools;
mod transcript;
pub(crate) mod user_settings;

use std::path::PathBuf;

use crate::hook::{HookProtocol, JsonFields};
use crate::rule_files::{Loading, RuleFile, RuleFileLayout, ToolFolder};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".gemini";
const RULE_FILE: &str = "GEMINI.md";
/// The model's answer that a compression puts after its summary.
pub(crate) const SUMMARY_RECEIPT: &str = "Got it. Thanks for the additional context!";

static PROFILE: HostProfile = HostProfile {
    id: "gemini",
    aliases: &["gemini-cli"],
    name: "Gemini CLI",
    programs: &["gemini"],
    capabilities: Capabilities {
        counts_bytes: false,
        // It passes on context of any length.
        can_lift_budget: true,
        // `gemini -p` quits without a word when a hook asks, and no event tells it from a terminal.
        can_ask_user: false,
        keeps_brief_on_resume: true,
        is_briefed_late: true,
        reports_unbriefed_requests: true,
        takes_context_with_call: false,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout {
        files: &[&[RULE_FILE]],
        folders: &[ToolFolder { name: FOLDER, files: &[RULE_FILE], pinned_files: &[], trees: &[] }],
    },
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: Some("GEMINI_PROJECT_DIR"),
};

pub struct Gemini;

impl Host for Gemini {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    /// The variable replaces the home folder, and not `~/.gemini`.
    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        Some(env.folder("GEMINI_CLI_HOME").or_else(|| env.home.clone())?.join(FOLDER))
    }

    fn settings(&self) -> &dyn HostSettings {
        &settings::SETTINGS
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::GeminiProtocol)
    }

    fn is_sender_of(&self, event: &JsonFields<'_>) -> bool {
        protocol::is_own(event)
    }

    /// It loads `AGENTS.md` only if its settings name that.
    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        if file.name.name == RULE_FILE { Loading::Always } else { Loading::Foreign }
    }

    fn loads_rule_files_at(&self, tool: &str) -> bool {
        matches!(
            tool,
            "read_file" | "read_many_files" | "list_directory" | "replace" | "write_file"
        )
    }
}
