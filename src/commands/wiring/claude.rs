//! Claude Code gets hooks and the MCP server.

use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Plan};
use crate::claude::servers::Servers;
use crate::claude::settings::{self, Settings};
use crate::host_file::Rewrite;
use crate::{environment, terminal};

pub(super) fn init(context: &Context, is_users: bool) -> Result<Plan> {
    let (mut loaded, program) = (load(context, is_users)?, environment::own_path()?);
    loaded[0].wire(&program)?;
    if !is_users {
        loaded[0].approve_server()?;
    }
    for settings in loaded.iter().filter(|settings| settings.disables_hooks()) {
        terminal::warn(&format!(
            "{} sets \"disableAllHooks\"; remove that, or Piton will not run",
            settings.file.path.display()
        ));
    }
    let server = edit_servers(context, is_users, |servers| servers.register(&program));
    Ok(Plan {
        files: [loaded[0].rewrite()].into_iter().chain(server).collect(),
        advice: "Start or resume a session: what you say in it now survives compaction.".into(),
    })
}

pub(super) fn uninstall(context: &Context, is_users: bool) -> Result<Plan> {
    let mut files = Vec::new();
    for mut settings in load(context, is_users)? {
        settings.unwire()?;
        files.push(settings.rewrite());
    }
    files.extend(edit_servers(context, is_users, Servers::unregister));
    Ok(Plan { files, advice: String::new() })
}

/// The file that Piton writes to, and any other that can be read.
fn load(context: &Context, is_users: bool) -> Result<Vec<Settings>> {
    let paths: Vec<PathBuf> = match is_users {
        true => vec![settings::user_file(&context.env)?],
        false => settings::project_files(&context.project),
    };
    let mut loaded = Vec::new();
    for path in paths {
        match Settings::load(&path) {
            Err(error) if !loaded.is_empty() => terminal::warn(&error.to_string()),
            settings => loaded.push(settings?),
        }
    }
    Ok(loaded)
}

/// The hooks work without the MCP server, so a fault here is only a warning.
fn edit_servers(
    context: &Context,
    is_users: bool,
    edit: impl FnOnce(&mut Servers) -> Result<()>,
) -> Option<Rewrite> {
    Servers::load(&context.project, &context.env, is_users)
        .and_then(|mut servers| edit(&mut servers).map(|()| servers.rewrite()))
        .inspect_err(|error| terminal::warn(&format!("the MCP server was not changed: {error:#}")))
        .ok()
}
