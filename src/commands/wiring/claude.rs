//! Claude Code gets hooks and the MCP server.

use std::path::PathBuf;

use anyhow::Result;
use piton_hosts::claude::servers::Servers;
use piton_hosts::claude::settings::{self, Settings};

use super::{Context, Plan, git};
use crate::environment;

pub(super) fn init(context: &Context, is_users: bool) -> Result<Plan> {
    let mut plan = Plan {
        advice: "Start or resume a session: what you say in it now survives compaction.".into(),
        ..Plan::default()
    };
    let (mut loaded, program) = (load(context, is_users, &mut plan)?, environment::own_path()?);
    loaded[0].wire(&program)?;
    if !is_users {
        loaded[0].approve_server()?;
    }
    plan.files.push(loaded[0].rewrite());
    for settings in loaded.iter().filter(|settings| settings.disables_hooks()) {
        plan.warnings.push(format!(
            "{} sets \"disableAllHooks\"; remove that, or Piton will not run",
            settings.file.path.display()
        ));
    }
    edit_servers(context, is_users, &mut plan, |servers| servers.register(&context.setup()));
    Ok(plan)
}

pub(super) fn uninstall(context: &Context, is_users: bool) -> Result<Plan> {
    let mut plan = Plan::default();
    for mut settings in load(context, is_users, &mut plan)? {
        settings.unwire()?;
        plan.files.push(settings.rewrite());
    }
    let mut is_shared = false;
    edit_servers(context, is_users, &mut plan, |servers| {
        if !is_users && let Some(tracked) = git::tracked_text(&servers.file.path) {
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

/// The settings files that can have hooks; Piton writes to the first.
pub(super) fn files(context: &Context, is_users: bool) -> Result<Vec<PathBuf>> {
    Ok(match is_users {
        true => vec![settings::user_file(&context.env.user)?],
        false => settings::project_files(&context.project.worktree),
    })
}

/// The file that Piton writes to, and any other that can be read.
fn load(context: &Context, is_users: bool, plan: &mut Plan) -> Result<Vec<Settings>> {
    let mut loaded = Vec::new();
    for path in files(context, is_users)? {
        match Settings::load(&path, &context.setup()) {
            Err(error) if !loaded.is_empty() => plan.warnings.push(error.to_string()),
            settings => loaded.push(settings?),
        }
    }
    Ok(loaded)
}

/// The hooks work without the MCP server, so a fault here is only a warning.
fn edit_servers(
    context: &Context,
    is_users: bool,
    plan: &mut Plan,
    edit: impl FnOnce(&mut Servers) -> Result<()>,
) {
    let edited = Servers::load(&context.setup(), is_users)
        .and_then(|mut servers| edit(&mut servers).map(|()| servers.rewrite()));
    match edited {
        Ok(file) => plan.files.push(file),
        Err(error) => plan.warnings.push(format!("the MCP server was not changed: {error:#}")),
    }
}
