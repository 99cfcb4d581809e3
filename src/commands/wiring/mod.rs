//! `piton init` and `piton uninstall`. Each host says what its files are to become, and only then
//! is any of them written.

mod claude;
mod codex;
mod git;
mod opencode;
mod originals;
mod uninstall;

use std::{fs, io};

use anyhow::{Context as _, Result, ensure};
use originals::Originals;
use piton_hosts::host_file::Rewrite;
use piton_session::{project, text_file};
use serde_json::json;
pub(super) use uninstall::run as uninstall;

use super::Context;
use crate::cli::{Agent, Init, Wiring};
use crate::terminal;

/// What to do for one host.
#[derive(Default)]
struct Plan {
    /// The first has the hooks, if the host has any.
    files: Vec<Rewrite>,
    /// What the user has to know or do next.
    advice: String,
    warnings: Vec<String>,
}

impl Plan {
    fn changed(&self) -> impl Iterator<Item = &Rewrite> {
        self.files.iter().filter(|file| file.is_changed)
    }

    fn is_idle(&self) -> bool {
        self.changed().next().is_none()
    }

    /// The files that change, or else the first.
    fn names(&self, context: &Context) -> String {
        let name = |file: &Rewrite| context.env.display(&file.path, &context.project.worktree);
        let names = Vec::from_iter(self.changed().map(name));
        if names.is_empty() { name(&self.files[0]) } else { names.join(" and ") }
    }

    fn warn(&self) {
        for warning in &self.warnings {
            terminal::warn(warning);
        }
    }

    fn save(&self, context: &Context, wiring: &Wiring) -> Result<()> {
        if wiring.dry_run {
            return Ok(());
        }
        for file in self.changed() {
            write(file).with_context(|| {
                format!("cannot write {}; it was left as it is", file.path.display())
            })?;
            let is_new = file.original.is_none();
            if is_new || file.is_deleted {
                git::exclude(&context.project, &file.path, is_new);
            }
        }
        Ok(())
    }

    fn report(&self, context: &Context, wiring: &Wiring, summary: &str) -> Result<()> {
        let first = self.changed().next().unwrap_or(&self.files[0]);
        let file = project::text_of(&first.path);
        if context.json {
            let changed = first.is_changed;
            terminal::print_json([
                json!({"file": file, "changed": changed, "dry_run": wiring.dry_run}),
            ])?;
        } else if wiring.dry_run && first.is_changed {
            for other in self.changed().skip(1) {
                let fate = if other.is_deleted { "be deleted" } else { "change too" };
                terminal::note(&format!("{} would {fate}", other.path.display()));
            }
            if first.is_deleted {
                terminal::note(&format!("nothing was written; {file} would be deleted"));
                return Ok(());
            }
            terminal::note(&format!("nothing was written; {file} would become:"));
            terminal::print_verbatim(first.text.trim_end())?;
        } else {
            terminal::print(&terminal::inert(&format!("{summary}\n{}", self.advice)))?;
        }
        Ok(())
    }
}

pub(super) fn init(context: &Context, init @ Init { wiring, .. }: &Init) -> Result<()> {
    let agent = wiring.agent.unwrap_or(Agent::Claude);
    ensure!(
        agent == Agent::Codex || !(init.trust || init.proxy),
        "--trust and --proxy go with --agent codex"
    );
    let plan = match agent {
        Agent::Claude => claude::init(context, wiring.user),
        Agent::Codex => codex::init(context, init),
        Agent::Opencode => opencode::init(context, wiring.user),
    }?;
    let reach = if wiring.user || agent == Agent::Codex { "every project" } else { "this project" };
    let summary = match plan.is_idle() {
        true => format!("Piton is already wired in {}.", plan.names(context)),
        false => format!("Wired {} for {reach} in {}.", agent.name(), plan.names(context)),
    };
    plan.warn();
    let before = uninstall::plan_for(context, agent, wiring.user).unwrap_or_default();
    let saved = plan.save(context, wiring);
    if !wiring.dry_run && !plan.is_idle() {
        let after = uninstall::plan_for(context, agent, wiring.user).unwrap_or_default();
        remember_originals(context, &before, &after);
    }
    saved?;
    plan.report(context, wiring, &summary)
}

/// Records the files that Piton has just entered, given what `uninstall` would have done before
/// and would do now.
fn remember_originals(context: &Context, before: &Plan, after: &Plan) {
    let mut originals = Originals::load(&context.env.data_dir);
    for unwired in after.changed() {
        let found = before.files.iter().find(|file| file.path == unwired.path && !file.is_changed);
        if let Some(found) = found {
            originals.remember(&found.path, found.original.as_deref(), &unwired.text);
        }
    }
    save_originals(&originals);
}

fn save_originals(originals: &Originals) {
    if let Err(error) = originals.save() {
        terminal::warn(&format!(
            "cannot write to the data folder ({error}), so `piton uninstall` may leave empty settings behind"
        ));
    }
}

/// Replaces the file in one step, so that a crash leaves the old one or the new one.
fn write(file: &Rewrite) -> io::Result<()> {
    if !file.is_deleted {
        return text_file::replace(&file.path, file.text.as_bytes());
    }
    fs::remove_file(&file.path)?;
    if let Some(folder) = file.path.parent()
        && [".claude", ".codex", ".config/opencode"].iter().any(|name| folder.ends_with(name))
    {
        // Fails, as it should, unless the folder is empty.
        _ = fs::remove_dir(folder);
    }
    Ok(())
}
