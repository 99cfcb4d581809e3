//! Piton's hooks and MCP server in the user's `settings.json`.
//!
//! A project's `settings.json` is left alone: teams commit it, there is no local one beside it, and
//! its hooks wait for trust or come with a warning.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::diagnostics::Severity;
use crate::hooks_file::{HooksFile, HooksFormat};
use crate::host_file::HostFile;
use crate::inspection::Inspection;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{BriefRoom, Host, UserEnvironment, mcp_entry};

const FILE: &str = "settings.json";
const BLANK: &str = "{}\n";

pub(crate) struct UserSettings {
    pub host: &'static dyn Host,
    pub folder: &'static str,
    pub format: &'static HooksFormat,
    pub init_command: &'static str,
    /// The key by which any settings file can turn hooks off.
    pub off_switch: &'static str,
    /// True if that key's value turns off one of Piton's hooks.
    pub is_off: fn(&Value) -> bool,
    /// Reports what else keeps the host from running hooks, given the user's settings.
    pub inspect_more: fn(&Value, &mut Inspection<'_>),
}

impl UserSettings {
    fn path(&self, env: &UserEnvironment) -> Result<PathBuf> {
        Ok(self.host.user_dir(env).context("there is no home folder; set HOME")?.join(FILE))
    }

    fn project_path(&self, worktree: &Path) -> PathBuf {
        worktree.join(self.folder).join(FILE)
    }

    fn load(&self, env: &UserEnvironment, own_program: Option<&Path>) -> Result<HooksFile> {
        let file = HostFile::load(&self.path(env)?, BLANK)?;
        HooksFile::parse(file, self.host, self.format, own_program)
    }

    fn inspect_file(&self, hooks: &HooksFile, inspection: &mut Inspection<'_>) {
        let init = self.init_command;
        let events = hooks.inspect(inspection, init);
        if events.is_empty() {
            return;
        }
        hooks.check_events(&events, inspection, init);
        let file = inspection.display(&hooks.file.path);
        match mcp_entry::program(&hooks.document) {
            Some(program) if hooks.entries()[0].command.program == Path::new(&program) => {}
            Some(program) => _ = inspection.check_program(&file, Path::new(&program), init),
            None => {
                let text =
                    format!("{file} has no MCP server for Piton, so the agent cannot search");
                inspection.diagnostics.warning("mcp", text, format!("run `{init}` again"));
            }
        }
        let project = self.project_path(inspection.setup.worktree);
        let mut paths = vec![&hooks.file.path, &project];
        paths.dedup();
        for path in paths {
            if (self.is_off)(&read_json(path)[self.off_switch]) {
                let (file, key) = (inspection.display(path), self.off_switch);
                let text = format!("{file} turns Piton's hooks off with \"{key}\"");
                inspection.diagnostics.problem("hooks", text, "remove that");
            }
        }
        (self.inspect_more)(&hooks.value(), inspection);
    }
}

/// A settings file's content, or null if it cannot be read.
pub(super) fn read_json(path: &Path) -> Value {
    HostFile::load(path, BLANK).and_then(|file| Ok(file.jsonc()?.value()?)).unwrap_or_default()
}

impl HostSettings for UserSettings {
    fn folder_name(&self) -> &'static str {
        self.folder
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(vec![self.path(setup.env)?])
    }

    fn install(&self, setup: &SetupContext<'_>, _: &InstallOptions<'_>) -> Result<SettingsPlan> {
        let program = setup.program()?;
        let mut hooks = self.load(setup.env, Some(program))?;
        hooks.wire(program, BriefRoom::for_rules(setup.rules_max_chars, self.host))?;
        mcp_entry::register(&hooks.file, &mut hooks.document, &program.to_string_lossy())?;
        let files = vec![hooks.rewrite()];
        Ok(SettingsPlan { files, advice: READY.into(), ..SettingsPlan::default() })
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let mut hooks = self.load(setup.env, setup.program.as_deref())?;
        // The server goes first, since its key is only removed while the file has another.
        mcp_entry::unregister(&mut hooks.document)?;
        hooks.unwire()?;
        Ok(SettingsPlan { files: vec![hooks.rewrite()], ..SettingsPlan::default() })
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        match self.load(inspection.setup.env, inspection.setup.program.as_deref()) {
            Ok(hooks) => self.inspect_file(&hooks, inspection),
            Err(error) => inspection.diagnostics.error("settings", Severity::Problem, &error),
        }
    }

    fn brief_wiring(&self, env: &UserEnvironment, _: &Path) -> Option<BriefWiring> {
        self.load(env, None).ok()?.brief_wiring(self.init_command)
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        if [FILE, self.folder].into_iter().any(call.may_write)
            && let Ok(users) = self.path(call.env)
            && call.mentions_piton(&users)
        {
            let project = self.project_path(call.worktree);
            let turns_off = (call.written_text)(&project)
                .is_some_and(|text| text.contains(self.off_switch) || text.contains("PITON_"));
            return [users].into_iter().chain(turns_off.then_some(project)).collect();
        }
        Vec::new()
    }
}
