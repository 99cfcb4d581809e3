//! opencode. It runs no hooks for Piton, so it gets the proxy and the MCP server.

mod config;
mod providers;
mod settings;

use std::path::PathBuf;

use crate::rule_files::RuleFileLayout;
use crate::settings::HostSettings;
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

static PROFILE: HostProfile = HostProfile {
    id: "opencode",
    aliases: &[],
    name: "opencode",
    programs: &["opencode"],
    capabilities: Capabilities {
        budget: 0,
        counts_bytes: false,
        can_lift_budget: false,
        can_ask_user: false,
        keeps_brief_on_resume: false,
        restores_plan: false,
        is_briefed_late: false,
    },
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
        self
    }
}
