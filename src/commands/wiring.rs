//! `piton init` and `piton uninstall`.

use std::fs;
use std::io;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Context;
use crate::claude::servers::{self, Servers};
use crate::claude::settings::{self, Settings};
use crate::cli::Wiring;
use crate::project::{self, Project};
use crate::{environment, terminal};

pub(super) fn init(context: &Context, wiring: &Wiring) -> Result<()> {
    let files = files(context, wiring)?;
    let mut settings = Settings::load(&files[0])?;
    settings.wire(&environment::own_path()?)?;
    if !wiring.user {
        settings.approve_server()?;
    }
    for other in &files[1..] {
        match Settings::load(other) {
            Ok(other) => warn_if_disabled(&other),
            Err(error) => terminal::warn(&error.to_string()),
        }
    }
    warn_if_disabled(&settings);

    if settings.is_changed() && !wiring.dry_run {
        settings.save()?;
        if !wiring.user && !settings.exists() {
            exclude_from_git(&context.project, settings::LOCAL, true);
        }
    }
    set_server(context, wiring, true);
    let name = context.env.display(&settings.path, &context.project.worktree);
    let summary = match (settings.is_changed(), wiring.user) {
        (false, _) => format!("Piton is already wired in {name}."),
        (true, for_all) => format!(
            "Wired Claude Code for {} in {name}.\nStart or resume a session: what you say in it now survives compaction.",
            if for_all { "every project" } else { "this project" }
        ),
    };
    report(context, wiring, &settings, settings.is_changed(), &summary)
}

pub(super) fn uninstall(context: &Context, wiring: &Wiring) -> Result<()> {
    let mut loaded = Vec::new();
    for (index, file) in files(context, wiring)?.iter().enumerate() {
        match Settings::load(file) {
            Ok(settings) => loaded.push(settings),
            Err(error) if index > 0 => terminal::warn(&error.to_string()),
            Err(error) => return Err(error),
        }
    }
    set_server(context, wiring, false);
    let mut was_wired = false;
    for settings in &mut loaded {
        if !settings.unwire()? {
            continue;
        }
        was_wired = true;
        if !wiring.dry_run {
            settings.save()?;
            if !wiring.user && !context.project.worktree.join(settings::LOCAL).exists() {
                exclude_from_git(&context.project, settings::LOCAL, false);
            }
        }
        let name = context.env.display(&settings.path, &context.project.worktree);
        let data = context.env.display(&context.env.data_dir, &context.project.worktree);
        report(
            context,
            wiring,
            settings,
            true,
            &format!("Removed Piton's hooks from {name}. Your rules are still in {data}."),
        )?;
    }
    if !was_wired {
        let other = if wiring.user {
            "a project, run `piton uninstall` in it"
        } else {
            "every project, add --user"
        };
        report(
            context,
            wiring,
            &loaded[0],
            false,
            &format!("Piton is not wired here. If it was wired for {other}."),
        )?;
    }
    Ok(())
}

/// The hooks work without the MCP server, so a fault here is only a warning.
fn set_server(context: &Context, wiring: &Wiring, is_wanted: bool) {
    let edit = || -> Result<()> {
        let mut servers = Servers::load(&context.project, &context.env, wiring.user)?;
        let is_changed = if is_wanted {
            servers.register(&environment::own_path()?)?
        } else {
            servers.unregister()?
        };
        if is_changed && wiring.dry_run {
            terminal::note(&format!(
                "the MCP server in {} would change too",
                servers.path.display()
            ));
        } else if is_changed {
            servers.save()?;
            if !wiring.user && servers.exists() != servers.path.exists() {
                exclude_from_git(&context.project, servers::PROJECT_FILE, is_wanted);
            }
        }
        Ok(())
    };
    if let Err(error) = edit() {
        terminal::warn(&format!("the MCP server was left as it is: {error:#}"));
    }
}

fn files(context: &Context, wiring: &Wiring) -> Result<Vec<PathBuf>> {
    Ok(if wiring.user {
        vec![settings::user_file(&context.env)?]
    } else {
        settings::project_files(&context.project)
    })
}

fn warn_if_disabled(settings: &Settings) {
    if settings.disables_hooks() {
        terminal::warn(&format!(
            "{} sets \"disableAllHooks\"; remove that, or Piton will not run",
            settings.path.display()
        ));
    }
}

fn report(
    context: &Context,
    wiring: &Wiring,
    settings: &Settings,
    is_changed: bool,
    summary: &str,
) -> Result<()> {
    let file = project::text_of(&settings.path);
    if context.json {
        terminal::print_json([
            json!({"file": file, "changed": is_changed, "dry_run": wiring.dry_run}),
        ])?;
    } else if wiring.dry_run && is_changed {
        terminal::note(&format!("nothing was written; {file} would become:"));
        terminal::print_verbatim(settings.text().trim_end())?;
    } else {
        terminal::print(summary)?;
    }
    Ok(())
}

/// Keeps a settings file that Piton created out of commits, as Claude Code does for its own.
fn exclude_from_git(project: &Project, file: &str, is_excluded: bool) {
    let Some(folder) =
        project::common_git_dir(&project.worktree).map(|git_dir| git_dir.join("info"))
    else {
        return;
    };
    let (path, entry) = (folder.join("exclude"), format!("\n# Added by piton init\n/{file}\n"));
    let edit = || -> io::Result<()> {
        let old = if path.exists() { fs::read_to_string(&path)? } else { String::new() };
        let new = old.replace(&entry, "") + if is_excluded { &entry } else { "" };
        if new != old {
            fs::create_dir_all(&folder)?;
            fs::write(&path, new)?;
        }
        Ok(())
    };
    if let Err(error) = edit() {
        terminal::warn(&format!(
            "cannot update {} ({error}); keep {file} out of your commits",
            path.display()
        ));
    }
}
