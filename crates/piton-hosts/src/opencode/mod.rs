//! opencode. A plugin, `plugin.ts`, passes its events to the hook. Kilo, a fork, shares this code.

pub mod export;
mod history;
mod prompt;
mod protocol;
mod proxy_wiring;
pub(crate) mod settings;

use std::path::PathBuf;

use crate::hook::HookProtocol;
use crate::rule_files::{Loading, RuleFile, RuleFileLayout, RuleFileName};
use crate::settings::HostSettings;
use crate::{Host, HostProfile, UserEnvironment, plugin};

static PROFILE: HostProfile = HostProfile {
    id: "opencode",
    aliases: &[],
    name: "opencode",
    programs: &["opencode"],
    capabilities: plugin::CAPABILITIES,
    rule_files: RuleFileLayout::NONE,
    transcripts: None,
    launch_dir_variable: None,
};

pub struct Opencode;

impl Host for Opencode {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        Some(env.config_dir.as_ref()?.join("opencode"))
    }

    fn settings(&self) -> &dyn HostSettings {
        &settings::OPENCODE
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Some(&protocol::OpencodeProtocol)
    }

    /// It loads `CLAUDE.md` only where there is no `AGENTS.md`.
    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        const AGENTS: RuleFileName = RuleFileName::plain("AGENTS.md");
        let has_agents_file =
            || (file.len_beside)(AGENTS).is_some() || (file.is_any_around)(&[AGENTS]);
        match (file.name.folder, file.name.name) {
            ("", "AGENTS.md") => Loading::WithoutImports,
            ("", "CLAUDE.md") if !has_agents_file() => Loading::WithoutImports,
            _ => Loading::Foreign,
        }
    }
}
