//! Piton in opencode's settings: the MCP server, and providers that go through the proxy.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::config::{self, OpencodeConfig};
use super::{Opencode, providers};
use crate::Host;
use crate::diagnostics::Severity;
use crate::inspection::Inspection;
use crate::settings::{
    ExpectedProxy, HostSettings, InstallOptions, SettingsPlan, SettingsScope, SetupContext,
};

impl HostSettings for Opencode {
    fn folder_name(&self) -> &'static str {
        ".config/opencode"
    }

    fn files(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(config::files_in(&config::folder(setup, scope)?).into())
    }

    fn install(
        &self,
        setup: &SetupContext<'_>,
        options: &InstallOptions<'_>,
    ) -> Result<SettingsPlan> {
        let [plain, commented] = OpencodeConfig::load_both(setup, options.scope)?;
        let mut config = if commented.file.exists() { commented } else { plain };
        config.register(setup.program()?)?;
        let ExpectedProxy { address, settings } = (options.find_proxy)()?;
        let mut advice = String::new();
        for (name, provider) in providers::in_force(setup, options.scope, &address)? {
            let url = provider.base_url.as_ref().filter(|url| !url.contains('{'));
            let Some((flag, url)) = provider.upstream_setting().zip(url) else {
                advice += &format!("The proxy does not know the API or the address of {name}.\n");
                continue;
            };
            // A key must go only where it went before.
            let upstream = settings[flag].as_str().unwrap_or_default().trim_end_matches('/');
            if let Some(path) = url.strip_prefix(upstream)
                && (path.is_empty() || path.starts_with('/'))
            {
                config.route(&name, &format!("http://{address}{path}"))?;
                advice += &format!("Requests to {name} now go through the proxy on {address}.\n");
            } else {
                let url = url.trim_end_matches('/').trim_end_matches("/v1");
                advice += &format!(
                    "For {name}, run `piton enable --{flag} {url}` and then this command again.\n"
                );
            }
        }
        advice += if config.routed().is_empty() {
            "No rule is kept yet, as no provider goes through the proxy."
        } else {
            "opencode needs the proxy from now on: `piton enable` keeps it running."
        };
        let rewrite = config.rewrite();
        if config.file.exists() && options.scope == SettingsScope::Project && rewrite.is_changed {
            advice +=
                "\nThe change is for this machine: keep it out of your commits, or use --user.";
        }
        Ok(SettingsPlan { files: vec![rewrite], advice, ..SettingsPlan::default() })
    }

    fn uninstall(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<SettingsPlan> {
        let mut plan = SettingsPlan::default();
        for mut config in OpencodeConfig::load_both(setup, scope)? {
            config.unwire()?;
            plan.files.push(config.rewrite());
        }
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        inspect(inspection, SettingsScope::Project, "piton init --agent opencode");
        if self.user_dir(inspection.setup.env).is_some() {
            inspect(inspection, SettingsScope::User, "piton init --agent opencode --user");
        }
    }
}

fn inspect(inspection: &mut Inspection<'_>, scope: SettingsScope, init_command: &str) {
    let configs = match OpencodeConfig::load_both(inspection.setup, scope) {
        Ok(configs) => configs,
        Err(error) => return inspection.diagnostics.error("settings", Severity::Warning, &error),
    };
    for config in configs {
        let (file, routed) = (inspection.display(&config.file.path), config.routed());
        if let Some(program) = config.server() {
            inspection.check_program(&file, Path::new(&program), init_command);
            inspection.add_file(&file);
            if routed.is_empty() {
                let text = format!(
                    "{file} sends no provider through the proxy, so opencode keeps no rule"
                );
                let fix = format!("follow the advice of `{init_command}`");
                inspection.diagnostics.problem("proxy", text, fix);
            }
        }
        inspection.installation.proxies.extend(routed.into_iter().map(|(_, url)| url));
    }
}
