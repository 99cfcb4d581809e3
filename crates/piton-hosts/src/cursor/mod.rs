//! Cursor, as its documentation describes it. Besides its own hooks, it runs those in Claude Code's
//! settings, with events in its own form.

mod hooks;
mod protocol;
mod settings;

use std::path::PathBuf;

use crate::hook::{HookProtocol, JsonFields};
use crate::rule_files::{Loading, RuleFile, RuleFileLayout};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".cursor";

static PROFILE: HostProfile = HostProfile {
    id: "cursor",
    aliases: &[],
    name: "Cursor",
    programs: &["cursor-agent", "cursor"],
    // It accepts `ask` for a call, but then runs it.
    capabilities: Capabilities {
        is_briefed_late: true,
        // No context is documented for a call, and a reply that does not fit blocks it.
        takes_context_with_call: false,
        borrows_hooks: true,
        ..Capabilities::LEAST
    },
    rule_files: RuleFileLayout::NONE,
    transcripts: None,
    launch_dir_variable: Some("CURSOR_PROJECT_DIR"),
};

pub struct Cursor;

impl Host for Cursor {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        Some(env.home.as_ref()?.join(FOLDER))
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::CursorProtocol)
    }

    fn is_sender_of(&self, event: &JsonFields<'_>) -> bool {
        event.raw("cursor_version").is_some()
            || (event.raw("conversation_id").is_some() && event.raw("workspace_roots").is_some())
    }

    fn has_own_hook(&self, event_name: &str, env: &UserEnvironment) -> bool {
        let Ok(hooks) = settings::load_hooks(env, None) else { return false };
        hooks.entries().iter().any(|it| it.event == event_name && it.command.program.is_file())
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        match (file.name.folder, file.name.name) {
            ("", "AGENTS.md" | "CLAUDE.md" | ".cursorrules") => Loading::WithoutImports,
            (FOLDER, "rules") => Loading::ByFrontmatter,
            _ => Loading::Foreign,
        }
    }
}
