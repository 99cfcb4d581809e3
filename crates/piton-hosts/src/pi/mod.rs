//! pi. An extension, `extension.ts`, passes its events to the hook.

mod compaction;
mod protocol;
mod settings;
mod transcript;

use std::path::PathBuf;

use crate::hook::HookProtocol;
use crate::rule_files::{Loading, OVERRIDE, RuleFile, RuleFileLayout, RuleFileName};
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment, plugin};

/// pi loads the first of these that a folder has.
const RULE_FILES: [&str; 3] = [OVERRIDE, "AGENTS.md", "CLAUDE.md"];

static PROFILE: HostProfile = HostProfile {
    id: "pi",
    aliases: &[],
    name: "pi",
    programs: &["pi"],
    capabilities: Capabilities { can_ask_user: true, ..plugin::CAPABILITIES },
    rule_files: RuleFileLayout::NONE,
    transcripts: Some(&transcript::FORMAT),
    launch_dir_variable: None,
};

pub struct Pi;

impl Host for Pi {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        env.folder_or("PI_CODING_AGENT_DIR", ".pi/agent")
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::PiProtocol)
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        let names = RULE_FILES.map(RuleFileName::plain);
        let chosen = names.into_iter().find(|&name| (file.len_beside)(name).is_some());
        match file.name.name {
            _ if chosen == Some(file.name) => Loading::WithoutImports,
            "AGENTS.md" if names.contains(&file.name) => Loading::Overridden,
            _ => Loading::Foreign,
        }
    }
}
