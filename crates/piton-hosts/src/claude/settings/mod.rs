//! Piton in Claude Code's settings: the hooks and the MCP server.

mod inspect;
pub(super) mod places;
mod protection;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use inspect::Flaw;
use serde_json::{Value, json};

use super::servers::{ServerScope, ServersFile};
use super::{ClaudeCode, FOLDER, NO_HOME, compaction_plugin};
use crate::hook_options::DEFAULT_RULES_MAX_CHARS;
use crate::hooks_file::{HooksFile, HooksFormat, NeededEvent, Shell, elements};
use crate::host_file::{HostFile, has_trace_of_piton};
use crate::inspection::Inspection;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{BriefRoom, Host, UserEnvironment, mcp_entry};

const EVENTS: [NeededEvent; 11] = [
    NeededEvent::vital("SessionStart"),
    NeededEvent::vital("UserPromptSubmit"),
    NeededEvent::vital("PreToolUse"),
    NeededEvent::vital("SubagentStart"),
    NeededEvent::vital("Stop"),
    NeededEvent::vital("InstructionsLoaded"),
    NeededEvent::useful(
        "PostToolUse",
        Some("AskUserQuestion|ExitPlanMode|TodoWrite|TaskCreate|TaskUpdate"),
    ),
    NeededEvent::useful("PostToolUseFailure", Some("Bash|PowerShell")),
    NeededEvent::useful("PermissionRequest", None),
    NeededEvent::useful("PreSkillShellCommand", None),
    // Cursor runs these hooks too, and gives no other sign of a compaction.
    NeededEvent::useful("PreCompact", None),
];
const FORMAT: HooksFormat = HooksFormat {
    events: &EVENTS,
    unix_shell: Shell::Sh,
    windows_shell: Shell::GitBash,
    // Copilot CLI runs these hooks too, and denies every call if one fails.
    tells_failure_at: Some("UserPromptSubmit"),
    ..HooksFormat::USUAL
};
const BLANK: &str =
    "{\n  \"$schema\": \"https://json.schemastore.org/claude-code-settings.json\"\n}\n";
/// The list of the project's MCP servers that the user has allowed to run.
const APPROVED: &str = "enabledMcpjsonServers";
const INIT: &str = "piton init";
const INIT_USER: &str = "piton init --user";

impl HostSettings for ClaudeCode {
    fn folder_name(&self) -> &'static str {
        FOLDER
    }

    fn can_replace_compaction(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<Vec<PathBuf>> {
        let mut files = settings_files(setup, scope)?;
        if scope == SettingsScope::Project {
            files.extend(places::inherited_file(setup.worktree));
            files.push(ServerScope::Project.path(setup)?);
        }
        Ok(files)
    }

    fn skills_folder(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Option<PathBuf> {
        let folder = match scope {
            SettingsScope::Project => setup.worktree.join(FOLDER),
            SettingsScope::User => self.user_dir(setup.env)?,
        };
        Some(folder.join("skills"))
    }

    fn install(
        &self,
        setup: &SetupContext<'_>,
        options: &InstallOptions<'_>,
    ) -> Result<SettingsPlan> {
        let mut plan = SettingsPlan { advice: READY.into(), ..SettingsPlan::default() };
        let (program, room) =
            (setup.program()?, BriefRoom::for_rules(setup.rules_max_chars, &Self));
        let mut own = load(&settings_files(setup, options.scope)?[0], setup)?;
        own.wire(program, room)?;
        let is_project = options.scope == SettingsScope::Project;
        let has_own_list = is_project && !setup.is_tracked(&ServerScope::Project.path(setup)?);
        if has_own_list {
            approve_server(&mut own)?;
        }
        compaction_plugin::enable(setup, options, &mut own.document)?;
        plan.files.push(own.rewrite());

        let mut loaded = vec![own];
        for (path, _) in places::all_files(setup.env, setup.worktree) {
            match load(&path, setup) {
                _ if path == loaded[0].file.path => {}
                Ok(mut other) => {
                    // The main checkout's hooks run here too, and twice if they are spelled otherwise.
                    let is_inherited = Some(path) == places::inherited_file(setup.worktree);
                    if is_project && is_inherited && !other.entries().is_empty() {
                        other.wire(program, room)?;
                        plan.files.push(other.rewrite().optional());
                    }
                    loaded.push(other);
                }
                Err(error) => plan.warnings.push(error.to_string()),
            }
        }
        let flaws = inspect::obstacles(&loaded, setup)
            .into_iter()
            .chain(inspect::double_wiring(&loaded, setup));
        plan.warnings.extend(flaws.map(|Flaw { text, fix }| format!("{text}; {fix}")));

        if has_own_list {
            register_server(setup, ServerScope::Project, &mut plan);
        } else if is_project {
            // The first release added its server even to a file that git tracks.
            unregister_server(setup, ServerScope::Project, &mut plan);
        }
        if !is_project {
            register_server(setup, ServerScope::User, &mut plan);
        } else if !has_own_list || setup.worktree.join(".git").exists() {
            register_server(setup, ServerScope::Local, &mut plan);
        }
        compaction_plugin::install(setup, options, &mut plan)?;
        Ok(plan)
    }

    fn uninstall(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<SettingsPlan> {
        let mut plan = SettingsPlan::default();
        for path in settings_files(setup, scope)? {
            match load(&path, setup) {
                Ok(mut settings) => {
                    withdraw_approval(&mut settings)?;
                    compaction_plugin::disable(&mut settings.document)?;
                    settings.unwire()?;
                    plan.files.push(settings.rewrite());
                }
                Err(error) if plan.files.is_empty() => return Err(error),
                Err(error) if has_trace_of_piton(&path) => plan.warnings.push(error.to_string()),
                Err(_) => {}
            }
        }
        compaction_plugin::uninstall(setup, scope, &mut plan)?;
        if scope == SettingsScope::User {
            unregister_server(setup, ServerScope::User, &mut plan);
            return Ok(plan);
        }
        if unregister_server(setup, ServerScope::Project, &mut plan) {
            plan.warnings.push(
                "Piton's server stays in .mcp.json, as git has it there; take it out yourself if nobody needs it".into(),
            );
        }
        match places::inherited_file(setup.worktree).filter(|path| has_trace_of_piton(path)) {
            Some(path) => plan.warnings.push(format!(
                "Claude Code still runs Piton here, from {}; run `piton uninstall` in that checkout",
                path.display()
            )),
            None => _ = unregister_server(setup, ServerScope::Local, &mut plan),
        }
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        inspect::run(inspection);
        compaction_plugin::inspect(inspection);
    }

    fn brief_wiring(&self, env: &UserEnvironment, worktree: &Path) -> Option<BriefWiring> {
        places::all_files(env, worktree).find_map(|(path, init_command)| {
            let file = HostFile::load(&path, BLANK).ok()?;
            let settings = HooksFile::parse(file, &ClaudeCode, &FORMAT, None).ok()?;
            if enables_plugin(&settings) {
                let room = BriefRoom::for_rules(DEFAULT_RULES_MAX_CHARS, &Self);
                return Some(BriefWiring { file: path, room, init_command });
            }
            settings.brief_wiring(init_command)
        })
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        protection::protected_files(call)
    }
}

/// The files of a scope that may have hooks. Piton writes to the first.
fn settings_files(setup: &SetupContext<'_>, scope: SettingsScope) -> Result<Vec<PathBuf>> {
    Ok(match scope {
        SettingsScope::Project => places::project_files(setup.worktree).into(),
        SettingsScope::User => vec![places::user_file(setup.env).context(NO_HOME)?],
    })
}

fn load(path: &Path, setup: &SetupContext<'_>) -> Result<HooksFile> {
    HooksFile::parse(HostFile::load(path, BLANK)?, &ClaudeCode, &FORMAT, setup.program.as_deref())
}

/// True if the file turns on Piton's plugin, which brings the hooks and the MCP server.
fn enables_plugin(settings: &HooksFile) -> bool {
    let settings = settings.value();
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(name, is_on)| name.starts_with("piton@") && *is_on == true)
}

/// Spares the user the question whether the project's MCP server may run.
fn approve_server(settings: &mut HooksFile) -> Result<()> {
    let name = json!(mcp_entry::NAME);
    match settings.value().get(APPROVED).map(Value::as_array) {
        None => settings.document.append(&[], Some(APPROVED), &json!([name])),
        Some(Some(names)) if !names.contains(&name) => {
            settings.document.append(&[APPROVED], None, &name)
        }
        Some(_) => Ok(()),
    }
}

fn withdraw_approval(settings: &mut HooksFile) -> Result<()> {
    let value = settings.value();
    let approved = Vec::from_iter(elements(&value[APPROVED]));
    match approved.iter().find(|(_, name)| *name == mcp_entry::NAME) {
        None => Ok(()),
        Some(_) if approved.len() == 1 => settings.document.remove(&[APPROVED]),
        Some((index, _)) => settings.document.remove(&[APPROVED, index]),
    }
}

fn register_server(setup: &SetupContext<'_>, scope: ServerScope, plan: &mut SettingsPlan) {
    edit_servers(setup, scope, plan, |servers| servers.register(setup));
}

/// Returns true if the server stays because git has it.
fn unregister_server(
    setup: &SetupContext<'_>,
    scope: ServerScope,
    plan: &mut SettingsPlan,
) -> bool {
    scope.path(setup).is_ok_and(|path| has_trace_of_piton(&path))
        && edit_servers(setup, scope, plan, |servers| servers.unregister(setup)) == Some(true)
}

/// The hooks work without the MCP server, so a failure here is only a warning.
fn edit_servers<T>(
    setup: &SetupContext<'_>,
    scope: ServerScope,
    plan: &mut SettingsPlan,
    edit: impl FnOnce(&mut ServersFile) -> Result<T>,
) -> Option<T> {
    let edited = ServersFile::load(setup, scope).and_then(|mut servers| {
        let result = edit(&mut servers)?;
        plan.files.push(servers.rewrite());
        Ok(result)
    });
    edited
        .map_err(|error| plan.warnings.push(format!("the MCP server was not changed: {error:#}")))
        .ok()
}
