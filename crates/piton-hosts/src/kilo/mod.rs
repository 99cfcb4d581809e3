//! Kilo, a fork of opencode that takes the same plugin.

use std::path::PathBuf;

use crate::hook::HookProtocol;
use crate::opencode::Opencode;
use crate::opencode::settings::PluginSettings;
use crate::rule_files::{Loading, RuleFile, RuleFileLayout};
use crate::settings::HostSettings;
use crate::{Host, HostProfile, UserEnvironment, plugin};

static PROFILE: HostProfile = HostProfile {
    id: "kilo",
    aliases: &["kilocode"],
    name: "Kilo",
    programs: &["kilo"],
    capabilities: plugin::CAPABILITIES,
    rule_files: RuleFileLayout::NONE,
    transcripts: None,
    launch_dir_variable: None,
};

static SETTINGS: PluginSettings = PluginSettings {
    host: &Kilo,
    folder_name: ".config/kilo/plugins",
    init_command: "piton init --agent kilo",
    had_proxy: false,
};

pub struct Kilo;

impl Host for Kilo {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        Some(env.config_dir.as_ref()?.join("kilo"))
    }

    fn settings(&self) -> &dyn HostSettings {
        &SETTINGS
    }

    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        Opencode.hook_protocol()
    }

    fn loading(&self, file: &RuleFile<'_>) -> Loading {
        Opencode.loading(file)
    }
}
