//! Piton in Cursor's settings: the hooks and the MCP server.
//!
//! Only the user's settings are used. A project's wait for trust, and teams commit them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::hooks::{CursorHook, CursorHooks, EVENTS};
use super::{Cursor, FOLDER};
use crate::copilot::servers;
use crate::diagnostics::Severity;
use crate::hooks_file::Shell;
use crate::inspection::{Inspection, WiredLine};
use crate::settings::{
    HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope, SetupContext,
};
use crate::{Host, UserEnvironment};

const HOOKS: &str = "hooks.json";
const SERVERS: &str = "mcp.json";
const INIT: &str = "piton init --agent cursor";
const SHELL: Shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Sh };
const UNTESTED: &str = "Piton follows Cursor's documentation, and has not been run in Cursor.";
const ADD_VERSION: &str = "add `\"version\": 1`, which Cursor requires";

impl HostSettings for Cursor {
    fn folder_name(&self) -> &'static str {
        FOLDER
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        [HOOKS, SERVERS].iter().map(|name| path_of(name, setup.env)).collect()
    }

    fn install(&self, setup: &SetupContext<'_>, _: &InstallOptions<'_>) -> Result<SettingsPlan> {
        let (mut hooks, program) =
            (load_hooks(setup.env, setup.program.as_deref())?, setup.program()?);
        hooks.wire(program)?;
        let (files, advice) = (vec![hooks.rewrite()], format!("{READY}\n{UNTESTED}"));
        let mut plan = SettingsPlan { files, advice, ..SettingsPlan::default() };
        servers::register(&path_of(SERVERS, setup.env)?, program, &mut plan);
        if !hooks.has_version() {
            plan.warnings
                .push(format!("{} has no version; {ADD_VERSION}", hooks.file.path.display()));
        }
        Ok(plan)
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let mut hooks = load_hooks(setup.env, setup.program.as_deref())?;
        hooks.unwire()?;
        let mut plan = SettingsPlan::default();
        plan.files.push(hooks.rewrite());
        servers::unregister(&path_of(SERVERS, setup.env)?, &mut plan);
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        let setup = inspection.setup;
        match load_hooks(setup.env, setup.program.as_deref()) {
            Ok(hooks) => inspect(&hooks, inspection),
            Err(error) => inspection.diagnostics.error("settings", Severity::Problem, &error),
        }
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        if ![HOOKS, FOLDER].into_iter().any(call.may_write) {
            return Vec::new();
        }
        Vec::from_iter(path_of(HOOKS, call.env).ok().filter(|path| call.mentions_piton(path)))
    }
}

pub(super) fn load_hooks(env: &UserEnvironment, own_program: Option<&Path>) -> Result<CursorHooks> {
    CursorHooks::load(&path_of(HOOKS, env)?, own_program)
}

fn path_of(name: &str, env: &UserEnvironment) -> Result<PathBuf> {
    Ok(Cursor.user_dir(env).context("there is no home folder; set HOME")?.join(name))
}

fn inspect(hooks: &CursorHooks, inspection: &mut Inspection<'_>) {
    let (file, entries) = (inspection.display(&hooks.file.path), hooks.entries());
    if entries.is_empty() {
        return;
    }
    for CursorHook { event, line, command, fails_closed, .. } in &entries {
        inspection.add_line(&file, &WiredLine { event, line, command, shell: SHELL }, INIT);
        if *fails_closed {
            let text = format!("{file} makes Cursor block whatever Piton's {event} hook lets pass");
            inspection.diagnostics.problem("hooks", text, "remove its \"failClosed\"");
        }
    }
    let is_wired = |event: &str| entries.iter().any(|entry| entry.event == event);
    if let Some((event, _)) = EVENTS.iter().find(|(event, _)| !is_wired(event)) {
        let text = format!("{file} lacks the {event} hook");
        inspection.diagnostics.problem("hooks", text, format!("run `{INIT}` again"));
    }
    if !hooks.has_version() {
        inspection.diagnostics.warning("hooks", format!("{file} has no version"), ADD_VERSION);
    }
    servers::inspect(&hooks.file.path.with_file_name(SERVERS), inspection, INIT);
}
