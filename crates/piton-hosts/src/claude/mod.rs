//! Claude Code. Other hosts have adopted its hook protocol, so that module serves them too.

mod attachments;
mod compaction;
mod compaction_plugin;
mod loaded;
mod managed;
pub(crate) mod protocol;
mod records;
pub(crate) mod routing;
mod servers;
mod settings;
mod transcript;
mod variables;

use std::path::{Path, PathBuf};

use crate::hook::HookProtocol;
use crate::routing::{Invocation, Routing};
use crate::rule_files::{Loading, OVERRIDE, RuleFile, RuleFileLayout, RuleFileName, ToolFolder};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".claude";
/// Newer versions load it where the project has no `CLAUDE.md`.
const SHARED_RULE_FILE: &str = "AGENTS.md";
/// Replaces `~/.claude`.
const USER_DIR_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const NO_HOME: &str = "there is no home folder; set HOME or CLAUDE_CONFIG_DIR";
/// Where any of these has text, Claude Code ignores `AGENTS.md`.
const MAIN_RULE_FILES: [RuleFileName; 3] = [
    RuleFileName::plain("CLAUDE.md"),
    RuleFileName::plain("CLAUDE.local.md"),
    RuleFileName { folder: FOLDER, name: "CLAUDE.md" },
];

static PROFILE: HostProfile = HostProfile {
    id: "claude",
    aliases: &["claude-code"],
    name: "Claude Code",
    programs: &["claude"],
    capabilities: Capabilities {
        // Longer hook context is replaced by a file path and a short preview.
        budget: 10_000,
        counts_bytes: false,
        can_lift_budget: false,
        can_ask_user: true,
        keeps_brief_on_resume: false,
        restores_plan: true,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout {
        files: &[
            &["CLAUDE.md", "claude.md", "Claude.md", "CLAUDE.MD"],
            &["CLAUDE.local.md", "claude.local.md", "Claude.local.md", "CLAUDE.LOCAL.md"],
        ],
        folders: &[ToolFolder {
            name: FOLDER,
            files: &["CLAUDE.md"],
            pinned_files: &["constraints.md", "reinject.md"],
            trees: &["rules"],
        }],
    },
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: Some("CLAUDE_PROJECT_DIR"),
};

pub struct ClaudeCode;

impl Host for ClaudeCode {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        env.folder_or(USER_DIR_VARIABLE, FOLDER)
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::ClaudeProtocol)
    }

    fn hands_over_compaction(&self, env: &UserEnvironment, worktree: &Path) -> bool {
        compaction_plugin::in_force(env, worktree).is_some()
    }

    fn route(&self, command: &Invocation<'_>) -> Result<Routing, String> {
        routing::route(command)
    }

    fn base_url_caveat(&self, env: &UserEnvironment) -> Option<String> {
        Some(routing::caveat(env))
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        let has_text = |name| (file.len_beside)(name).is_some_and(|len| len > 0);
        let has_main_file =
            || MAIN_RULE_FILES.into_iter().any(has_text) || (file.is_any_around)(&MAIN_RULE_FILES);
        let has_override = || (file.len_beside)(RuleFileName::plain(OVERRIDE)).is_some();
        match (file.name.folder, file.name.name) {
            _ if MAIN_RULE_FILES.contains(&file.name) => Loading::Always,
            (FOLDER, "rules") => Loading::UnlessScoped,
            (FOLDER, _) => Loading::Never,
            ("", SHARED_RULE_FILE | OVERRIDE) if has_main_file() => Loading::Foreign,
            // Claude Code knows no override, but the user who wrote one means it.
            ("", SHARED_RULE_FILE) if has_override() => Loading::Overridden,
            ("", SHARED_RULE_FILE) => Loading::IfReported,
            ("", OVERRIDE) => Loading::Never,
            _ => Loading::Foreign,
        }
    }

    /// A shell command that only prints a file does so too, unless it is part of a pipeline.
    fn loads_rule_files_at(&self, tool: &str) -> bool {
        matches!(tool, "Read" | "Edit" | "Write")
    }
}
