//! The plugin by which Piton does Claude Code's compactions.

use anyhow::{Result, ensure};

use crate::inspection::Inspection;
use crate::settings::{InstallOptions, SettingsPlan, SettingsScope, SetupContext};

pub fn install(
    _: &SetupContext<'_>,
    options: &InstallOptions<'_>,
    _: &mut SettingsPlan,
) -> Result<()> {
    ensure!(!options.compact, "this build cannot replace compaction yet");
    Ok(())
}

pub fn uninstall(_: &SetupContext<'_>, _: SettingsScope, _: &mut SettingsPlan) -> Result<()> {
    Ok(())
}

pub fn inspect(_: &mut Inspection<'_>) {}
