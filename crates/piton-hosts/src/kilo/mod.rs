//! Kilo.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::inspection::Inspection;
use crate::rule_files::RuleFileLayout;
use crate::settings::{HostSettings, InstallOptions, SettingsPlan, SettingsScope, SetupContext};
use crate::{Capabilities, Host, HostProfile, UserEnvironment};

const FOLDER: &str = ".config/kilo";

static PROFILE: HostProfile = HostProfile {
    id: "kilo",
    aliases: &["kilocode"],
    name: "Kilo",
    programs: &["kilo"],
    capabilities: Capabilities::LEAST,
    rule_files: RuleFileLayout::NONE,
    transcripts: None,
    launch_dir_variable: None,
};

pub struct Kilo;

impl Host for Kilo {
    fn profile(&self) -> &'static HostProfile {
        &PROFILE
    }

    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        Some(env.home.as_ref()?.join(FOLDER))
    }

    fn settings(&self) -> &dyn HostSettings {
        self
    }
}

impl HostSettings for Kilo {
    fn folder_name(&self) -> &'static str {
        FOLDER
    }

    fn files(&self, _: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    fn install(&self, _: &SetupContext<'_>, _: &InstallOptions<'_>) -> Result<SettingsPlan> {
        bail!("this build cannot wire Kilo yet")
    }

    fn uninstall(&self, _: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        Ok(SettingsPlan::default())
    }

    fn inspect(&self, _: &mut Inspection<'_>) {}
}
