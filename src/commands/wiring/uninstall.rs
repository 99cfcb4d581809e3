//! `piton uninstall`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use piton_hosts::host_file::Rewrite;
use piton_session::project;
use serde_json::json;

use super::originals::Originals;
use super::{Context, Plan, claude, codex, git, opencode, save_originals};
use crate::cli::{Agent, Wiring};
use crate::commands::proxy::Enabled;
use crate::terminal;

/// A file that Piton has wired has one of these, whatever else is wrong with it.
const TRACES: [&str; 5] = ["piton hook", "piton' hook", "\"piton\"", ".piton]", "pitonReplaced"];

pub fn run(context: &Context, wiring: &Wiring) -> Result<()> {
    let mut originals = Originals::load(&context.env.data_dir);
    let (mut plans, mut faults) = (Vec::new(), Vec::new());
    let agents = match wiring.agent {
        Some(agent) => vec![agent],
        None => vec![Agent::Claude, Agent::Codex, Agent::Opencode],
    };
    for agent in agents {
        match plan_for(context, agent, wiring.user) {
            Ok(mut plan) => {
                for file in plan.files.iter_mut().filter(|file| file.is_changed) {
                    give_back(context, &originals, file);
                }
                plans.push((agent, plan));
            }
            Err(_) if wiring.agent.is_none() && !has_traces(context, agent, wiring.user) => {}
            Err(error) => faults.push(error.to_string()),
        }
    }

    let data = context.env.display(&context.env.data_dir, &context.project.worktree);
    let mut has_changed = false;
    for (agent, plan) in &plans {
        plan.warn();
        if plan.is_idle() {
            continue;
        }
        has_changed = true;
        let reach = if *agent == Agent::Codex { ", for every project" } else { "" };
        let summary = format!(
            "Removed Piton from {}{reach}. Your rules are still in {data}.",
            plan.names(context)
        );
        match plan.save(context, wiring).and_then(|()| plan.report(context, wiring, &summary)) {
            Ok(()) => plan.changed().for_each(|file| originals.forget(&file.path)),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    if has_changed && !wiring.dry_run {
        save_originals(&originals);
    }

    for proxy in Enabled::all(context) {
        if wiring.user && wiring.agent.is_none() {
            has_changed = true;
            if let Err(error) = disable(context, wiring, &proxy) {
                faults.push(format!("{error:#}"));
            }
        } else {
            terminal::note(&proxy.reminder());
        }
    }
    ensure!(faults.is_empty(), faults.join("\n  and "));
    if !has_changed {
        report_nothing(context, wiring, plans.first().map(|(_, plan)| plan))?;
    }
    Ok(())
}

/// What a host's files are without Piton's entries.
pub(super) fn plan_for(context: &Context, agent: Agent, is_users: bool) -> Result<Plan> {
    match agent {
        Agent::Claude => claude::uninstall(context, is_users),
        Agent::Codex => codex::uninstall(context),
        Agent::Opencode => opencode::uninstall(context, is_users),
    }
}

/// Makes a file what it was before `init`, which is no file if `init` created it.
fn give_back(context: &Context, originals: &Originals, file: &mut Rewrite) {
    if let Some(original) = originals.restore(&file.path, &file.text) {
        file.text = original;
        return;
    }
    // There is no record once the project has moved, or if an earlier release wired it.
    let was_created = originals.was_created(&file.path).unwrap_or_else(|| {
        file.has_creation_mark() || git::is_excluded(&context.project, &file.path)
    });
    file.is_deleted = file.is_blank
        && was_created
        && !file.path.is_symlink()
        && git::tracked_text(&file.path).is_none();
}

fn has_traces(context: &Context, agent: Agent, is_users: bool) -> bool {
    let paths: Result<Vec<PathBuf>> = match agent {
        Agent::Claude => claude::files(context, is_users),
        Agent::Codex => piton_hosts::codex::files(&context.env.user),
        Agent::Opencode => piton_hosts::opencode::files(&context.setup(), is_users),
    };
    paths.unwrap_or_default().iter().any(|path| {
        let bytes = fs::read(path).unwrap_or_default();
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        TRACES.iter().any(|trace| text.contains(trace))
    })
}

fn disable(context: &Context, wiring: &Wiring, proxy: &Enabled) -> Result<()> {
    if !wiring.dry_run {
        proxy.remove(context)?;
    }
    if context.json {
        terminal::print_json(proxy.files().map(|file| json_of(Some(file), true, wiring)))?;
    } else if wiring.dry_run {
        for file in proxy.files() {
            terminal::note(&format!("{} would change, to turn the proxy off", file.display()));
        }
    } else {
        terminal::print(&proxy.summary())?;
    }
    Ok(())
}

fn report_nothing(context: &Context, wiring: &Wiring, first: Option<&Plan>) -> Result<()> {
    if context.json {
        let file = first.map(|plan| plan.files[0].path.as_path());
        return Ok(terminal::print_json([json_of(file, false, wiring)])?);
    }
    let other = match wiring.user {
        true => "a project, run `piton uninstall` in it",
        false => "every project, add --user",
    };
    Ok(terminal::print(&format!("Piton is not wired here. If it was wired for {other}."))?)
}

fn json_of(file: Option<&Path>, is_changed: bool, wiring: &Wiring) -> serde_json::Value {
    json!({"file": file.map(project::text_of), "changed": is_changed, "dry_run": wiring.dry_run})
}
