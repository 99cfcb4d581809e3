//! What keeps Claude Code from running Piton's hooks or its MCP server.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{APPROVED, INIT, INIT_USER, enables_plugin, load, places};
use crate::claude::servers::{ServerScope, ServersFile};
use crate::claude::{ClaudeCode, managed};
use crate::diagnostics::Severity;
use crate::hooks_file::HooksFile;
use crate::inspection::Inspection;
use crate::settings::SetupContext;
use crate::{BriefRoom, mcp_entry};

const ASK_ADMIN: &str = "ask your administrator to allow Piton, or to wire it there";

/// What is wrong, and what to do about it.
pub struct Flaw {
    pub text: String,
    pub fix: String,
}

pub fn run(inspection: &mut Inspection<'_>) {
    let setup = inspection.setup;
    let (mut loaded, mut events) = (Vec::new(), HashSet::new());
    for (path, init_command) in places::all_files(setup.env, setup.worktree) {
        match load(&path, setup) {
            Ok(settings) => {
                events.extend(settings.inspect(inspection, init_command));
                loaded.push(settings);
            }
            Err(error) => inspection.diagnostics.error("settings", Severity::Problem, &error),
        }
    }
    let policies = load_managed(setup);
    for policy in &policies {
        events.extend(policy.inspect(inspection, INIT));
    }
    for Flaw { text, fix } in obstacles(&loaded, setup) {
        inspection.diagnostics.problem("hooks", text, fix);
    }
    if let Some(Flaw { text, fix }) = double_wiring(&loaded, setup) {
        inspection.diagnostics.warning("hooks", text, fix);
    }
    if let Some(settings) = loaded.iter().chain(&policies).find(|it| enables_plugin(it)) {
        inspection.add_hook(&inspection.display(&settings.file.path), Path::new("piton"), INIT);
        if !events.is_empty() {
            let text = "both the plugin and the settings run Piton, so briefs come twice";
            let fix = "run `piton uninstall`, or turn the plugin off";
            inspection.diagnostics.warning("hooks", text.into(), fix);
        }
    }
    if !events.is_empty()
        && let Some(settings) = loaded.first()
    {
        settings.check_events(&events, inspection, INIT);
        match policies.iter().find(|policy| bars_server(&policy.value())) {
            Some(policy) => {
                let file = policy.file.path.display();
                let text = format!(
                    "{file} does not allow Piton's MCP server, so the agent searches by shell only"
                );
                inspection.diagnostics.warning("mcp", text, ASK_ADMIN);
            }
            None => inspect_server(&loaded, inspection),
        }
    }
}

/// The settings, in `loaded` or among the managed ones, that keep Piton's hooks from running.
pub fn obstacles(loaded: &[HooksFile], setup: &SetupContext<'_>) -> Vec<Flaw> {
    let flaw = |settings: &HooksFile, key: &str, fix: &str| {
        let file = setup.env.display(&settings.file.path, setup.worktree);
        Flaw {
            text: format!("{file} sets \"{key}\", so Piton's hooks do not run"),
            fix: fix.into(),
        }
    };
    let policies = load_managed(setup);
    let is_managed = policies.iter().any(|it| enables_plugin(it) || !it.entries().is_empty());
    let is_plugin = loaded.iter().any(enables_plugin);
    let mut flaws = Vec::new();
    for (key, applies) in [
        ("disableAllHooks", true),
        ("allowManagedHooksOnly", !is_managed),
        ("strictPluginOnlyCustomization", !is_managed && !is_plugin),
    ] {
        let policy = policies.iter().rfind(|policy| policy.value().get(key).is_some());
        if applies && let Some(policy) = policy.filter(|it| covers(&it.value()[key], "hooks")) {
            flaws.push(flaw(policy, key, ASK_ADMIN));
        }
    }
    // Only a policy can turn off a policy's hooks.
    let disabling = loaded.iter().filter(|it| !is_managed && it.value()["disableAllHooks"] == true);
    flaws.extend(disabling.map(|settings| flaw(settings, "disableAllHooks", "remove that")));
    flaws
}

/// Claude Code runs a hook that is in two files once only if both spell its command alike.
pub fn double_wiring(loaded: &[HooksFile], setup: &SetupContext<'_>) -> Option<Flaw> {
    let room = BriefRoom::for_rules(setup.rules_max_chars, &ClaudeCode);
    loaded.iter().find(|it| it.starts_as_wired_now(room))?;
    let is_older = |it: &&HooksFile| it.start_options().is_some() && !it.starts_as_wired_now(room);
    let path = &loaded.iter().find(is_older)?.file.path;
    let is_users = Some(path) == places::user_file(setup.env).as_ref();
    let file = setup.env.display(path, setup.worktree);
    let fix = if is_users {
        format!("run `{INIT_USER}` again")
    } else if path.ends_with("settings.json") {
        "take Piton's hooks out of that file".into()
    } else {
        format!("run `{INIT}` again")
    };
    Some(Flaw { text: format!("{file} runs Piton by an older command, so briefs come twice"), fix })
}

/// One that cannot be read is left for Claude Code to report.
fn load_managed(setup: &SetupContext<'_>) -> Vec<HooksFile> {
    managed::files(setup.env).iter().filter_map(|path| load(path, setup).ok()).collect()
}

/// True for a restriction that is on for everything, or lists `kind`.
fn covers(restriction: &Value, kind: &str) -> bool {
    *restriction == true || restriction.as_array().is_some_and(|kinds| kinds.contains(&json!(kind)))
}

fn bars_server(policy: &Value) -> bool {
    let lists_piton = |list: &Value| list.to_string().contains(mcp_entry::NAME);
    let allowed = &policy["allowedMcpServers"];
    lists_piton(&policy["deniedMcpServers"])
        || (allowed.is_array() && !lists_piton(allowed))
        || covers(&policy["strictPluginOnlyCustomization"], "mcp")
}

fn inspect_server(loaded: &[HooksFile], inspection: &mut Inspection<'_>) {
    let setup = inspection.setup;
    // The first that has the server is the one that Claude Code uses.
    let mut files = Vec::new();
    for scope in [ServerScope::Local, ServerScope::Project, ServerScope::User] {
        match ServersFile::load(setup, scope) {
            Ok(servers) => files.push(servers),
            // The local and the user's servers are in one file.
            Err(_) if scope == ServerScope::Local => {}
            Err(error) => inspection.diagnostics.error("mcp", Severity::Problem, &error),
        }
    }
    let Some((servers, program)) = files.iter().find_map(|it| Some((it, it.program()?))) else {
        let text = "Claude Code has no MCP server of Piton's, so the agent searches by shell only";
        return inspection.diagnostics.warning("mcp", text.into(), "run `piton init` again");
    };
    let file = inspection.display(&servers.file.path);
    let init_command = if servers.scope == ServerScope::User { INIT_USER } else { INIT };
    inspection.check_program(&file, Path::new(&program), init_command);
    if servers.scope != ServerScope::Project {
        // Only a project's server needs approval.
        return;
    }
    // Claude Code has kept the user's answer in each of these places.
    let state = files.iter().find(|it| it.scope == ServerScope::Local).map(ServersFile::owner);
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
