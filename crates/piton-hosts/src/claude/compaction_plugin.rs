//! The plugin by which Piton does Claude Code's compactions.
//!
//! Claude Code loads a plugin that it finds among the user's skills. One among a project's skills
//! waits until the folder is trusted, so a project's plugin is with the user's too. It is off by
//! default, and that project's settings turn it on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use piton_core::Address;
use serde_json::{Value, json};

use super::settings::places;
use super::{ClaudeCode, FOLDER, NO_HOME, managed};
use crate::host_file::{CREATION_MARK, HostFile, Rewrite};
use crate::inspection::Inspection;
use crate::json_edit::JsonDocument;
use crate::plugin::program_in;
use crate::settings::{InstallOptions, SettingsPlan, SettingsScope, SetupContext};
use crate::{Host, UserEnvironment};

/// The user's plugin. A project's has a suffix.
const NAME: &str = "piton-compact";
const MANIFEST: &str = ".claude-plugin/plugin.json";
const HOOKS: &str = "hooks/hooks.json";
const MODULE: &str = "hooks/register.ts";
const SOURCE: &str = include_str!("plugin.ts");
/// Stands in the source for the path of the binary.
const PLACEHOLDER: &str = "\"PITON_PATH\"";
const ENABLED: &str = "enabledPlugins";
/// Follows a plugin's name in the settings.
const ORIGIN: &str = "@skills-dir";
const FALLBACK: &str = "ask your administrator to allow it; until then Claude Code compacts by itself, and the hooks give the agent your words after that";

/// Turns a project's plugin on in its settings, if it is asked for.
pub fn enable(
    setup: &SetupContext<'_>,
    options: &InstallOptions<'_>,
    settings: &mut JsonDocument,
) -> Result<()> {
    if !options.compact || options.scope == SettingsScope::User {
        return Ok(());
    }
    let suffix = Address::of(&setup.worktree.to_string_lossy()).reference();
    let name = name_in(settings.text()).unwrap_or(format!("{NAME}-{suffix}"));
    settings.set(&[ENABLED, &format!("{name}{ORIGIN}")], &true.into())
}

pub fn disable(settings: &mut JsonDocument) -> Result<()> {
    match name_in(settings.text()) {
        Some(name) => settings.unset(&[ENABLED, &format!("{name}{ORIGIN}")]),
        None => Ok(()),
    }
}

/// Adds the plugin's files to `plan`, if it is asked for now or was before.
pub fn install(
    setup: &SetupContext<'_>,
    options: &InstallOptions<'_>,
    plan: &mut SettingsPlan,
) -> Result<()> {
    let is_users = options.scope == SettingsScope::User;
    let name = match options.scope {
        SettingsScope::User => (options.compact || exists(setup.env, NAME)).then(|| NAME.into()),
        SettingsScope::Project => name_in(&plan.files[0].text),
    };
    let Some(name) = name else { return Ok(()) };
    let description = format!("Has Piton do the compactions. {CREATION_MARK} --compact.");
    let manifest = json!({
        "name": name, "version": "1.0.0", "description": description, "author": {"name": "Piton"},
        "defaultEnabled": is_users,
    });
    let hooks = json!({"description": description, "modules": ["./register.ts"]});
    let folder = folder(setup.env, &name).context(NO_HOME)?;
    for (file, text) in [
        (MANIFEST, format!("{manifest:#}\n")),
        (HOOKS, format!("{hooks:#}\n")),
        (MODULE, module(setup.program()?)),
    ] {
        plan.files.push(Rewrite::own_file(&folder.join(file), &text)?);
    }
    match obstacle(setup.env) {
        Some(cause) => plan.warnings.push(format!("{cause}; {FALLBACK}")),
        None => plan.advice += "\nPiton does the compactions, from the next session on.",
    }
    Ok(())
}

pub fn uninstall(
    setup: &SetupContext<'_>,
    scope: SettingsScope,
    plan: &mut SettingsPlan,
) -> Result<()> {
    let name = match scope {
        SettingsScope::User => Some(NAME.into()),
        SettingsScope::Project => plan.files[0].original.as_deref().and_then(name_in),
    };
    if let Some(folder) = name.and_then(|name| folder(setup.env, &name)) {
        for file in [MANIFEST, HOOKS, MODULE] {
            plan.files.push(Rewrite::without_own_file(&folder.join(file))?);
        }
    }
    Ok(())
}

pub fn inspect(inspection: &mut Inspection<'_>) {
    let setup = inspection.setup;
    let Some(name) = in_force(setup.env, setup.worktree) else { return };
    let Some(path) = folder(setup.env, &name).map(|folder| folder.join(MODULE)) else { return };
    let init = if name == NAME { "piton init --user --compact" } else { "piton init --compact" };
    let (file, text) = (inspection.display(&path), fs::read_to_string(&path).unwrap_or_default());
    let Some(program) = program_in(&text) else {
        let text = format!("the compaction plugin {file} is gone or was changed");
        return inspection.diagnostics.problem("compaction", text, format!("run `{init}` again"));
    };
    if inspection.check_program(&file, &program, init).is_none() {
        return;
    }
    if let Some(cause) = obstacle(setup.env) {
        inspection.diagnostics.warning("compaction", cause, FALLBACK);
    } else if !text.lines().eq(module(&program).lines()) {
        let text = format!("{file} is from another version of Piton");
        inspection.diagnostics.warning("compaction", text, format!("run `{init}` again"));
    } else {
        inspection.diagnostics.ok("compaction", format!("{file} hands compactions to Piton"));
    }
}

/// The name of the plugin that is on in a worktree, if one is.
pub fn in_force(env: &UserEnvironment, worktree: &Path) -> Option<String> {
    let own = worktree.join(FOLDER).join("settings.local.json");
    let mut files = [own].into_iter().chain(places::inherited_file(worktree));
    files
        .find_map(|path| name_in(HostFile::load(&path, "{}").ok()?.text()))
        .or_else(|| exists(env, NAME).then(|| NAME.into()))
}

/// Why Claude Code will skip the plugin, as far as its files show.
fn obstacle(env: &UserEnvironment) -> Option<String> {
    let state = places::state_file(env)?;
    let state = HostFile::load(&state, "{}").ok().map(|file| value_of(file.text()));
    let plan = state.as_ref().map(|state| &state["oauthAccount"]["organizationType"]);
    let place = if !managed::files(env).is_empty() {
        "on a machine with managed settings"
    } else if plan.is_some_and(|plan| plan == "claude_team" || plan == "claude_enterprise") {
        "on a Team or Enterprise plan"
    } else {
        return None;
    };
    Some(format!("Claude Code skips Piton's compaction plugin {place}"))
}

/// The project's plugin that a settings file turns on. The name becomes a path, so it must be plain.
fn name_in(settings: &str) -> Option<String> {
    let settings = value_of(settings);
    let mut names = settings[ENABLED].as_object()?.keys().filter_map(|it| it.strip_suffix(ORIGIN));
    let is_projects = |name: &&str| {
        let suffix = name.strip_prefix(NAME).and_then(|rest| rest.strip_prefix('-'));
        suffix.is_some_and(|suffix| suffix.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    };
    names.find(is_projects).map(str::to_owned)
}

fn value_of(json: &str) -> Value {
    JsonDocument::parse(json, false).and_then(|document| document.value()).unwrap_or_default()
}

fn folder(env: &UserEnvironment, name: &str) -> Option<PathBuf> {
    Some(ClaudeCode.user_dir(env)?.join("skills").join(name))
}

fn exists(env: &UserEnvironment, name: &str) -> bool {
    folder(env, name).is_some_and(|folder| folder.join(MODULE).exists())
}

fn module(program: &Path) -> String {
    SOURCE.replace(PLACEHOLDER, &json!(program.to_string_lossy()).to_string())
}
