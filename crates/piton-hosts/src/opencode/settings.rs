//! Piton's plugin in the user's folder. In a project it would need a `.opencode` folder, into which
//! opencode downloads packages of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Opencode, proxy_wiring};
use crate::host_file::Rewrite;
use crate::inspection::Inspection;
use crate::plugin::Plugin;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{Host, UserEnvironment};

pub static OPENCODE: PluginSettings = PluginSettings {
    host: &Opencode,
    folder_name: ".config/opencode/plugins",
    init_command: "piton init --agent opencode",
    had_proxy: true,
};

pub struct PluginSettings {
    pub host: &'static dyn Host,
    pub folder_name: &'static str,
    pub init_command: &'static str,
    /// True if earlier releases sent the host through the proxy.
    pub had_proxy: bool,
}

impl PluginSettings {
    fn plugin(&self) -> Plugin {
        let source = include_str!("plugin.ts").into();
        Plugin { host: self.host, folder: "plugins", source, init_command: self.init_command }
    }

    /// The host installs a package of its own in the background at each start, until that succeeds.
    /// With any plugin it waits for that. Returns a warning if it has tried and failed.
    fn slow_start(&self, env: &UserEnvironment) -> Option<String> {
        let folder = self.host.user_dir(env)?;
        let has_failed =
            folder.join(".gitignore").exists() && !folder.join("node_modules").exists();
        has_failed.then(|| {
            format!(
                "{} could not install its own package for plugins, and now waits for that at each \
                 start; if npm is out of reach, set npm_config_offline=true",
                self.host.name()
            )
        })
    }

    /// The settings files that may have the proxy's wiring: the project's and the user's.
    fn older_files(&self, setup: &SetupContext<'_>) -> Vec<PathBuf> {
        if self.had_proxy { proxy_wiring::files(setup) } else { Vec::new() }
    }
}

impl HostSettings for PluginSettings {
    fn folder_name(&self) -> &'static str {
        self.folder_name
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok([vec![self.plugin().path(setup.env)?], self.older_files(setup)].concat())
    }

    fn skills_folder(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Option<PathBuf> {
        Some(self.host.user_dir(setup.env)?.join("skills"))
    }

    fn install(&self, setup: &SetupContext<'_>, _: &InstallOptions<'_>) -> Result<SettingsPlan> {
        let files = vec![self.plugin().install(setup)?];
        let mut plan = SettingsPlan { files, advice: READY.into(), ..SettingsPlan::default() };
        for path in self.older_files(setup) {
            plan.files.extend(proxy_wiring::undo(&path)?.map(Rewrite::optional));
        }
        if plan.files.len() > 1 {
            plan.advice += "\nThe plugin replaces the proxy. Run this command in each project that \
                            you wired, and then `piton disable` if nothing else uses the proxy.";
        }
        plan.warnings.extend(self.slow_start(setup.env));
        Ok(plan)
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let mut files = vec![self.plugin().uninstall(setup.env)?];
        for path in self.older_files(setup) {
            files.extend(proxy_wiring::undo(&path)?);
        }
        Ok(SettingsPlan { files, ..SettingsPlan::default() })
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        self.plugin().inspect(inspection);
        for path in self.older_files(inspection.setup) {
            proxy_wiring::inspect(inspection, &path, self.init_command);
        }
    }

    fn brief_wiring(&self, env: &UserEnvironment, _: &Path) -> Option<BriefWiring> {
        self.plugin().brief_wiring(env)
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        self.plugin().protected_files(call)
    }
}
