//! Piton's extension in pi's user folder. One in a project would wait for the user's trust.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Pi;
use crate::inspection::Inspection;
use crate::plugin::Plugin;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{Host, UserEnvironment};

const SOURCE: &str = include_str!("extension.ts");
const KEEPS_COMPACTION: &str = "const REPLACES_COMPACTION: boolean = false;";
const REPLACES_COMPACTION: &str = "const REPLACES_COMPACTION: boolean = true;";

impl HostSettings for Pi {
    fn folder_name(&self) -> &'static str {
        ".pi/agent/extensions"
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn can_replace_compaction(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(vec![extension(false).path(setup.env)?])
    }

    fn skills_folder(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Option<PathBuf> {
        Some(self.user_dir(setup.env)?.join("skills"))
    }

    fn install(
        &self,
        setup: &SetupContext<'_>,
        options: &InstallOptions<'_>,
    ) -> Result<SettingsPlan> {
        let compacts = options.compact || replaces_compaction(setup.env);
        let mut advice = READY.to_owned();
        if compacts {
            advice += "\nPiton does pi's compactions, with no model call.";
        }
        let files = vec![extension(compacts).install(setup)?];
        Ok(SettingsPlan { files, advice, ..SettingsPlan::default() })
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let files = vec![extension(false).uninstall(setup.env)?];
        Ok(SettingsPlan { files, ..SettingsPlan::default() })
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        extension(replaces_compaction(inspection.setup.env)).inspect(inspection);
    }

    fn brief_wiring(&self, env: &UserEnvironment, _: &Path) -> Option<BriefWiring> {
        extension(false).brief_wiring(env)
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        extension(false).protected_files(call)
    }
}

fn extension(compacts: bool) -> Plugin {
    let source = if compacts {
        SOURCE.replace(KEEPS_COMPACTION, REPLACES_COMPACTION).into()
    } else {
        SOURCE.into()
    };
    Plugin { host: &Pi, folder: "extensions", source, init_command: "piton init --agent pi" }
}

/// True if an earlier `init` had `--compact`.
fn replaces_compaction(env: &UserEnvironment) -> bool {
    let text = extension(false).installed(env).unwrap_or_default();
    text.is_some_and(|text| text.contains(REPLACES_COMPACTION))
}
