//! Piton in Copilot's settings: the hooks and the MCP server.
//!
//! Only the user's settings are used. A project's would apply only once its folder is trusted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Copilot, FOLDER, servers};
use crate::diagnostics::Severity;
use crate::hooks_file::{HooksFile, HooksFormat, NeededEvent};
use crate::host_file::HostFile;
use crate::inspection::Inspection;
use crate::settings::{
    HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope, SetupContext,
};
use crate::{BriefRoom, Host, UserEnvironment};

const HOOKS_FOLDER: &str = "hooks";
const HOOKS: &str = "piton.json";
const SERVERS: &str = "mcp-config.json";
const EVENTS: [NeededEvent; 7] = [
    NeededEvent::vital("SessionStart"),
    NeededEvent::vital("UserPromptSubmit"),
    NeededEvent::vital("PreToolUse"),
    NeededEvent::vital("SubagentStart"),
    NeededEvent::vital("Stop"),
    NeededEvent::useful("PreCompact", None),
    NeededEvent::useful("PostToolUse", Some("Bash")),
];
const FORMAT: HooksFormat = HooksFormat {
    events: &EVENTS,
    // One hook can send a whole brief.
    brief_events: &[],
    // Copilot denies every call if its hook fails.
    tells_failure_at: Some("UserPromptSubmit"),
    ..HooksFormat::USUAL
};
const BLANK: &str = "{\n  \"version\": 1,\n  \"description\": \"Made by piton init\"\n}\n";
const INIT: &str = "piton init --agent copilot";
const DISABLE: &str = "disableAllHooks";
/// The files of a project in which Copilot looks for its settings.
const PROJECT_SETTINGS: [&str; 4] = [
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];

impl HostSettings for Copilot {
    fn folder_name(&self) -> &'static str {
        FOLDER
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(vec![hooks_path(setup.env)?, folder(setup.env)?.join(SERVERS)])
    }

    fn skills_folder(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Option<PathBuf> {
        Some(self.user_dir(setup.env)?.join("skills"))
    }

    fn install(&self, setup: &SetupContext<'_>, _: &InstallOptions<'_>) -> Result<SettingsPlan> {
        let mut hooks = load_hooks(setup.env, setup.program.as_deref())?;
        hooks.wire(setup.program()?, BriefRoom::OneReply)?;
        let files = vec![hooks.rewrite()];
        let mut plan = SettingsPlan { files, advice: READY.into(), ..SettingsPlan::default() };
        servers::register(&folder(setup.env)?.join(SERVERS), setup.program()?, &mut plan);
        for path in files_that_disable_hooks(setup) {
            let file = path.display();
            plan.warnings
                .push(format!("{file} sets \"{DISABLE}\"; remove that, or Piton will not run"));
        }
        Ok(plan)
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let mut hooks = load_hooks(setup.env, setup.program.as_deref())?;
        hooks.unwire()?;
        let mut plan = SettingsPlan { files: vec![hooks.rewrite()], ..SettingsPlan::default() };
        servers::unregister(&folder(setup.env)?.join(SERVERS), &mut plan);
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        if let Err(error) = inspect(inspection) {
            inspection.diagnostics.error("settings", Severity::Problem, &error);
        }
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        let names = [HOOKS, HOOKS_FOLDER, FOLDER, "settings.json", "settings.local.json"];
        if !names.into_iter().any(call.may_write) {
            return Vec::new();
        }
        let Some(hooks) = hooks_path(call.env).ok().filter(|path| call.mentions_piton(path)) else {
            return Vec::new();
        };
        let disables =
            |path: &PathBuf| (call.written_text)(path).is_some_and(|text| text.contains(DISABLE));
        settings_files(call.env, call.worktree).filter(disables).chain([hooks]).collect()
    }
}

/// True if Copilot's own settings have a hook of Piton's for this event, and it can run.
pub(super) fn runs_hook_at(event_name: &str, env: &UserEnvironment) -> bool {
    let Ok(hooks) = load_hooks(env, None) else { return false };
    hooks.value()[DISABLE] != true
        && hooks.entries().iter().any(|it| it.event == event_name && it.command.program.is_file())
}

fn folder(env: &UserEnvironment) -> Result<PathBuf> {
    Copilot.user_dir(env).context("there is no home folder; set HOME or COPILOT_HOME")
}

fn hooks_path(env: &UserEnvironment) -> Result<PathBuf> {
    Ok(folder(env)?.join(HOOKS_FOLDER).join(HOOKS))
}

fn load_hooks(env: &UserEnvironment, own_program: Option<&Path>) -> Result<HooksFile> {
    HooksFile::parse(HostFile::load(&hooks_path(env)?, BLANK)?, &Copilot, &FORMAT, own_program)
}

/// The user's and the project's settings, any of which can turn all hooks off.
fn settings_files(env: &UserEnvironment, worktree: &Path) -> impl Iterator<Item = PathBuf> {
    let users = Copilot.user_dir(env).map(|folder| folder.join("settings.json"));
    users.into_iter().chain(PROJECT_SETTINGS.map(|name| worktree.join(name)))
}

fn files_that_disable_hooks(setup: &SetupContext<'_>) -> Vec<PathBuf> {
    let disables = |path: &PathBuf| {
        let settings = HostFile::load(path, "{}").and_then(|file| Ok(file.jsonc()?.value()?));
        settings.is_ok_and(|settings| settings[DISABLE] == true)
    };
    let files = settings_files(setup.env, setup.worktree).chain(hooks_path(setup.env));
    files.filter(disables).collect()
}

fn inspect(inspection: &mut Inspection<'_>) -> Result<()> {
    let setup = inspection.setup;
    let hooks = load_hooks(setup.env, setup.program.as_deref())?;
    let events = hooks.inspect(inspection, INIT);
    if events.is_empty() {
        return Ok(());
    }
    hooks.check_events(&events, inspection, INIT);
    for path in files_that_disable_hooks(setup) {
        let text = format!("{} turns Copilot's hooks off", inspection.display(&path));
        inspection.diagnostics.problem("hooks", text, format!("remove \"{DISABLE}\" there"));
    }
    servers::inspect(&folder(setup.env)?.join(SERVERS), inspection, INIT);
    Ok(())
}
