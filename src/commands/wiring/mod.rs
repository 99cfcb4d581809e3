//! `piton init` and `piton uninstall`. Each host says what its files are to become, and only then
//! is any of them written.

mod editor;
pub(super) mod git;
mod init;
mod skill;
mod uninstall;

use std::path::Path;

use anyhow::Result;
pub(super) use init::run as init;
use piton_hosts::Host;
use piton_hosts::host_file::{CREATION_MARK, Rewrite};
use piton_hosts::settings::SettingsPlan;
use piton_session::project;
use serde_json::json;
pub(super) use uninstall::run as uninstall;

use super::Context;
use crate::cli::WiringArgs;
use crate::terminal;

/// The names of the files that change, or else of the first file. A folder that is all Piton's
/// stands for the files in it.
fn file_names(context: &Context, plan: &SettingsPlan) -> String {
    let name = |file: &Rewrite| {
        let is_own = |folder: &&Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("piton-") && file.text.contains(CREATION_MARK)
        };
        let folder = file
            .path
            .ancestors()
            .take(3)
            .find(is_own)
            .filter(|it| !context.project.worktree.starts_with(it));
        context.env.display(folder.unwrap_or(&file.path), &context.project.worktree)
    };
    let mut names = Vec::from_iter(plan.changed().map(name));
    names.dedup();
    match names.pop() {
        None => plan.files.first().map(name).unwrap_or_default(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}

/// Prints `summary`, or with `--json` or `--dry-run` what becomes of the files.
fn report(
    context: &Context,
    host: &dyn Host,
    plan: &SettingsPlan,
    wiring: &WiringArgs,
    summary: &str,
) -> Result<()> {
    if context.json {
        let first = plan.changed().next().or(plan.files.first());
        let mut line =
            json_of(first.map(|file| file.path.as_path()), !plan.changes_nothing(), wiring);
        line["agent"] = host.id().into();
        line["files"] = plan.changed().map(|file| project::text_of(&file.path)).collect();
        return Ok(terminal::print_json([line])?);
    }
    if !wiring.dry_run || plan.changes_nothing() {
        return Ok(terminal::print(&terminal::inert(summary))?);
    }
    // The optional files are lists of servers, which may hold passwords.
    let shown = plan.changed().find(|file| !file.is_optional && !file.is_deleted);
    for file in plan.changed().filter(|file| shown.is_none_or(|it| it.path != file.path)) {
        let fate = match file.original {
            _ if file.is_deleted => "be deleted",
            None => "be created",
            Some(_) => "change",
        };
        terminal::note(&format!("{} would {fate}", file.path.display()));
    }
    let Some(shown) = shown else {
        terminal::note("nothing was written");
        return Ok(());
    };
    terminal::note(&format!("nothing was written; {} would become:", shown.path.display()));
    Ok(terminal::print_verbatim(shown.text.trim_end())?)
}

fn json_of(file: Option<&Path>, is_changed: bool, wiring: &WiringArgs) -> serde_json::Value {
    json!({"file": file.map(project::text_of), "changed": is_changed, "dry_run": wiring.dry_run})
}
