//! `piton import`.

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use piton_hosts::transcript;
use piton_session::archive;
use serde_json::json;

use crate::cli::history::ImportArgs;
use crate::commands::Context;
use crate::terminal::{self, counted, grouped};

pub(super) fn run(context: &Context, import: &ImportArgs) -> Result<()> {
    let Context { env, project, .. } = context;
    let hosts = if import.all { transcript::folders(&env.user) } else { Vec::new() };
    let paths = [import.paths.clone(), hosts].concat();
    if import.background {
        return archive::background::run(env, &project.worktree, &paths);
    }

    let sources = Vec::from_iter(paths.iter().flat_map(|path| archive::sources_at(path)));
    let bytes = sources
        .iter()
        .filter_map(|source| source.path.metadata().ok())
        .map(|file| file.len())
        .sum();
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear);
    let imported =
        archive::import(&context.archive()?, env, project, &sources, move |bytes| bar.inc(bytes))?;
    for warning in &imported.warnings {
        terminal::warn(warning);
    }
    if context.json {
        let folders = context.project_folders();
        let projects = Vec::from_iter(imported.projects.iter().map(|id| folders.of(id)));
        terminal::print_json([
            json!({"files": sources.len(), "read": imported.read, "added": imported.added, "projects": projects}),
        ])?;
    } else {
        let entries = if imported.added == 1 { "entry" } else { "entries" };
        let is_elsewhere = imported.projects.iter().any(|other| *other != project.id);
        let hint = if is_elsewhere {
            "\nSome are of other projects; `piton search --all` looks there too."
        } else {
            ""
        };
        terminal::print(&format!(
            "Archived {} new {entries} from {}.{hint}",
            grouped(imported.added as i64),
            counted(sources.len(), "file")
        ))?;
    }
    if env.embeddings.is_expected()
        && let Err(fault) = context.embed_archive()
    {
        terminal::warn(&fault.to_string());
    }
    if !imported.errors.is_empty() {
        bail!("cannot import {}", imported.errors.join("\n  and "));
    }
    Ok(())
}
