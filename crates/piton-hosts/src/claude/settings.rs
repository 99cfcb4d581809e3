//! Piton in Claude Code's settings: the hooks and the MCP server.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::servers::ServersFile;
use super::{ClaudeCode, FOLDER, NO_HOME, compaction_plugin};
use crate::diagnostics::Severity;
use crate::hook_options::DEFAULT_RULES_MAX_CHARS;
use crate::hooks_file::{HooksFile, HooksFormat, NeededEvent, Shell, elements};
use crate::host_file::HostFile;
use crate::inspection::Inspection;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{BriefRoom, Host, UserEnvironment, mcp_entry};

const EVENTS: [NeededEvent; 10] = [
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
        Ok(match scope {
            SettingsScope::Project => project_files(setup.worktree).into(),
            SettingsScope::User => vec![user_file(setup.env).context(NO_HOME)?],
        })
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
        let mut loaded = load_all(setup, options.scope, &mut plan)?;
        loaded[0].wire(setup.program()?, BriefRoom::for_rules(setup.rules_max_chars, &Self))?;
        if options.scope == SettingsScope::Project {
            approve_server(&mut loaded[0])?;
        }
        plan.files.push(loaded[0].rewrite());
        for settings in loaded.iter().filter(|settings| disables_hooks(settings)) {
            plan.warnings.push(format!(
                "{} sets \"disableAllHooks\"; remove that, or Piton will not run",
                settings.file.path.display()
            ));
        }
        let other_file = match options.scope {
            SettingsScope::Project => user_file(setup.env),
            SettingsScope::User => project_files(setup.worktree).into_iter().next(),
        };
        if let Some(other) = other_file.and_then(|path| load(&path, setup).ok())
            && let Some((text, fix)) = double_wiring(&loaded[0], &other, setup)
        {
            plan.warnings.push(format!("{text}; {fix}"));
        }
        edit_servers(setup, options.scope, &mut plan, |servers| servers.register(setup));
        compaction_plugin::install(setup, options, &mut plan)?;
        Ok(plan)
    }

    fn uninstall(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<SettingsPlan> {
        let mut plan = SettingsPlan::default();
        for mut settings in load_all(setup, scope, &mut plan)? {
            withdraw_approval(&mut settings)?;
            settings.unwire()?;
            plan.files.push(settings.rewrite());
        }
        compaction_plugin::uninstall(setup, scope, &mut plan)?;
        let mut is_shared = false;
        edit_servers(setup, scope, &mut plan, |servers| {
            if scope == SettingsScope::Project
                && let Some(tracked) = (setup.tracked_text)(&servers.file.path)
            {
                is_shared = servers.revert_to(&tracked)?;
            }
            if is_shared { Ok(()) } else { servers.unregister() }
        });
        if is_shared {
            plan.warnings.push(
                "Piton's server stays in .mcp.json, as git has it there; take it out yourself if nobody needs it".into(),
            );
        }
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        let setup = inspection.setup;
        let (mut loaded, mut events) = (Vec::new(), HashSet::new());
        for (path, init_command) in all_files(setup.env, setup.worktree) {
            match load(&path, setup) {
                Ok(settings) => {
                    events.extend(settings.inspect(inspection, init_command));
                    loaded.push(settings);
                }
                Err(error) => inspection.diagnostics.error("settings", Severity::Problem, &error),
            }
        }
        for settings in loaded.iter().filter(|settings| disables_hooks(settings)) {
            let file = inspection.display(&settings.file.path);
            let text = format!("{file} sets \"disableAllHooks\"");
            inspection.diagnostics.problem("hooks", text, "remove that");
        }
        if let [first, .., last] = loaded.as_slice()
            && let Some((text, fix)) =
                double_wiring(first, last, setup).or_else(|| double_wiring(last, first, setup))
        {
            inspection.diagnostics.warning("hooks", text, fix);
        }
        if let Some(settings) = loaded.iter().find(|settings| enables_plugin(settings)) {
            inspection.add_hook(&inspection.display(&settings.file.path), Path::new("piton"), INIT);
            if !events.is_empty() {
                let text = "both the plugin and the settings run Piton, so briefs come twice";
                let fix = "run `piton uninstall`, or turn the plugin off";
                inspection.diagnostics.warning("hooks", text.into(), fix);
            }
        }
        if !events.is_empty() {
            loaded[0].check_events(&events, inspection, INIT);
            inspect_server(&loaded, inspection);
        }
        compaction_plugin::inspect(inspection);
    }

    fn brief_wiring(&self, env: &UserEnvironment, worktree: &Path) -> Option<BriefWiring> {
        all_files(env, worktree).find_map(|(path, init_command)| {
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
        if !["settings.json", "settings.local.json", FOLDER].into_iter().any(call.may_write) {
            return Vec::new();
        }
        let mut files = Vec::from(project_files(call.worktree));
        files.extend(user_file(call.env));
        // Where no file has the hooks, a plugin or a flag brings them, and any file could turn them
        // off.
        if files.iter().any(|file| call.mentions_piton(file)) {
            let disables =
                |text: String| text.contains("disableAllHooks") || text.contains("PITON_");
            files.retain(|file| {
                call.mentions_piton(file) || (call.written_text)(file).is_some_and(disables)
            });
        }
        files
    }
}

/// Piton writes to the first, which is not shared with the team, as the hooks name a local path.
fn project_files(worktree: &Path) -> [PathBuf; 2] {
    [".claude/settings.local.json", ".claude/settings.json"].map(|name| worktree.join(name))
}

fn user_file(env: &UserEnvironment) -> Option<PathBuf> {
    Some(ClaudeCode.user_dir(env)?.join("settings.json"))
}

/// The files that apply in a worktree, each with the command that wires it.
fn all_files(
    env: &UserEnvironment,
    worktree: &Path,
) -> impl Iterator<Item = (PathBuf, &'static str)> {
    let users = user_file(env).map(|path| (path, INIT_USER));
    project_files(worktree).map(|path| (path, INIT)).into_iter().chain(users)
}

fn load(path: &Path, setup: &SetupContext<'_>) -> Result<HooksFile> {
    HooksFile::parse(HostFile::load(path, BLANK)?, &ClaudeCode, &FORMAT, setup.program.as_deref())
}

/// The file that Piton writes to, and any other of the scope that can be read.
fn load_all(
    setup: &SetupContext<'_>,
    scope: SettingsScope,
    plan: &mut SettingsPlan,
) -> Result<Vec<HooksFile>> {
    let mut loaded = Vec::new();
    for path in ClaudeCode.files(setup, scope)? {
        match load(&path, setup) {
            Err(error) if !loaded.is_empty() => plan.warnings.push(error.to_string()),
            settings => loaded.push(settings?),
        }
    }
    Ok(loaded)
}

/// Claude Code runs a hook that is in two files once only if both spell its command alike. Returns
/// the problem and its fix if `current` has today's options in the command and `other` does not.
fn double_wiring(
    current: &HooksFile,
    other: &HooksFile,
    setup: &SetupContext<'_>,
) -> Option<(String, String)> {
    let (options, room) =
        (current.start_options()?, BriefRoom::for_rules(setup.rules_max_chars, &ClaudeCode));
    if options.agent.is_none() || options.room() != room || other.start_options()? == options {
        return None;
    }
    let path = &other.file.path;
    let init_command = if Some(path) == user_file(setup.env).as_ref() { INIT_USER } else { INIT };
    let file = setup.env.display(path, setup.worktree);
    Some((
        format!("{file} runs Piton by an older command, so briefs come twice"),
        format!("run `{init_command}` again"),
    ))
}

fn disables_hooks(settings: &HooksFile) -> bool {
    settings.value()["disableAllHooks"] == true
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

/// The hooks work without the MCP server, so a failure here is only a warning.
fn edit_servers(
    setup: &SetupContext<'_>,
    scope: SettingsScope,
    plan: &mut SettingsPlan,
    edit: impl FnOnce(&mut ServersFile) -> Result<()>,
) {
    let edited = ServersFile::load(setup, scope)
        .and_then(|mut servers| edit(&mut servers).map(|()| servers.rewrite()));
    match edited {
        Ok(file) => plan.files.push(file),
        Err(error) => plan.warnings.push(format!("the MCP server was not changed: {error:#}")),
    }
}

fn inspect_server(loaded: &[HooksFile], inspection: &mut Inspection<'_>) {
    let setup = inspection.setup;
    let [projects, users] = [SettingsScope::Project, SettingsScope::User].map(|scope| {
        ServersFile::load(setup, scope)
            .inspect_err(|error| inspection.diagnostics.error("mcp", Severity::Problem, error))
            .ok()
    });
    let registered =
        [(&projects, INIT), (&users, INIT_USER)].into_iter().find_map(|(servers, init_command)| {
            let servers = servers.as_ref()?;
            Some((servers.program()?, inspection.display(&servers.file.path), init_command))
        });
    let Some((program, file, init_command)) = registered else {
        let text = "Claude Code has no MCP server of Piton's, so the agent searches by shell only";
        return inspection.diagnostics.warning("mcp", text.into(), "run `piton init` again");
    };
    inspection.check_program(&file, Path::new(&program), init_command);
    if init_command == INIT_USER {
        // Only a project's server needs approval.
        return;
    }
    // Claude Code has kept the user's answer in each of these places.
    let worktree = setup.worktree.to_string_lossy();
    let state = users.map(|servers| servers.value()["projects"][&*worktree].clone());
    let places: Vec<Value> = loaded.iter().map(HooksFile::value).chain(state).collect();
    let is_listed_in = |key: &str| {
        let mut names = places.iter().filter_map(|place| place[key].as_array()).flatten();
        names.any(|name| name == mcp_entry::NAME)
    };
    if is_listed_in("disabledMcpjsonServers") {
        let fix = "take \"piton\" out of \"disabledMcpjsonServers\", or run `claude mcp reset-project-choices`";
        inspection.diagnostics.problem("mcp", format!("the MCP server in {file} was refused"), fix);
    } else if !is_listed_in(APPROVED)
        && !places.iter().any(|place| place["enableAllProjectMcpServers"] == true)
    {
        let text = format!("the MCP server in {file} is not approved");
        inspection.diagnostics.problem("mcp", text, "run `piton init` again");
    }
}
