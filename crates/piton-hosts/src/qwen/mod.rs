//! Qwen Code. It has Gemini CLI's settings and messages, and Claude Code's hook events.

mod protocol;
mod transcript;

use std::path::PathBuf;

use crate::gemini::user_settings::UserSettings;
use crate::hook::{HookProtocol, JsonFields};
use crate::hooks_file::{HooksFormat, NeededEvent, Shell};
use crate::rule_files::{Loading, RuleFile, RuleFileLayout, ToolFolder};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".qwen";
const RULE_FILE: &str = "QWEN.md";

static PROFILE: HostProfile = HostProfile {
    id: "qwen",
    aliases: &["qwen-code"],
    name: "Qwen Code",
    programs: &["qwen"],
    capabilities: Capabilities {
        counts_bytes: false,
        // It passes on context of any length.
        can_lift_budget: true,
        // Where nobody can answer, it denies the call.
        can_ask_user: true,
        // A subagent is not given the context of `SubagentStart`.
        is_briefed_late: true,
        takes_context_with_call: false,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout {
        files: &[&[RULE_FILE]],
        folders: &[ToolFolder {
            name: FOLDER,
            files: &[RULE_FILE, "QWEN.local.md"],
            pinned_files: &[],
            trees: &["rules"],
        }],
    },
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: Some("QWEN_PROJECT_DIR"),
};

static SETTINGS: UserSettings = UserSettings {
    host: &Qwen,
    folder: FOLDER,
    format: &FORMAT,
    init_command: "piton init --agent qwen",
    off_switch: "disableAllHooks",
    is_off: |value| *value == true,
    inspect_more: |_, _| {},
};

const FORMAT: HooksFormat = HooksFormat {
    events: &[
        NeededEvent::vital("SessionStart"),
        NeededEvent::vital("UserPromptSubmit"),
        NeededEvent::vital("PreToolUse"),
        NeededEvent::vital("Stop"),
        NeededEvent::useful("PostToolUse", Some(TOOLS_WITH_RESULTS)),
        NeededEvent::useful("PostToolUseFailure", Some("^run_shell_command$")),
    ],
    brief_events: &["SessionStart", "UserPromptSubmit", "PostToolUse"],
    // Older versions count in milliseconds, and newer ones do so from 1,000 up.
    timeout: 10_000,
    allows_comments: true,
    windows_shell: Shell::Cmd,
    ..HooksFormat::USUAL
};

/// The tools whose result can bring rules for a path or a subagent's brief, or is dialogue.
const TOOLS_WITH_RESULTS: &str = "^(run_shell_command|read_file|write_file|edit|notebook_edit|\
    grep_search|glob|list_directory|ask_user_question|exit_plan_mode|todo_write)$";

pub struct Qwen;

impl Host for Qwen {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        env.folder_or("QWEN_HOME", FOLDER)
    }

    fn settings(&self) -> &dyn HostSettings {
        &SETTINGS
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::QwenProtocol)
    }

    /// Claude Code's events have no time, and those of the hosts that add one have no mode.
    fn is_sender_of(&self, event: &JsonFields<'_>) -> bool {
        event.raw("timestamp").is_some() && event.raw("permission_mode").is_some()
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        match (file.name.folder, file.name.name) {
            (FOLDER, "rules") => Loading::UnlessScoped,
            (FOLDER, _) | ("", RULE_FILE | "AGENTS.md") => Loading::AtStart,
            _ => Loading::Foreign,
        }
    }

    fn loads_rule_files_at(&self, tool: &str) -> bool {
        matches!(tool, "read_file" | "edit" | "write_file")
    }
}
