//! `piton uninstall`.

use std::path::Path;

use anyhow::{Result, ensure};
use piton_hosts::host_file::{Rewrite, has_trace_of_piton};
use piton_hosts::settings::{SettingsPlan, SettingsScope, SetupContext};
use piton_hosts::{HOSTS, Host};
use piton_session::project;
use serde_json::json;

use super::originals::Originals;
use super::{Context, file_names, git, print_warnings, report, save, save_originals, skill};
use crate::cli::WiringArgs;
use crate::commands::proxy::Enabled;
use crate::terminal;

pub fn run(context: &Context, wiring: &WiringArgs) -> Result<()> {
    let mut originals = Originals::load(&context.env.data_dir);
    let (mut plans, mut faults) = (Vec::new(), Vec::new());
    let (setup, scope) = (context.setup(), wiring.scope());
    let hosts = if wiring.agent.is_some() { wiring.agent.as_slice() } else { HOSTS };
    for &host in hosts {
        match host.settings().uninstall(&setup, scope) {
            Ok(mut plan) => {
                for file in plan.files.iter_mut().filter(|file| file.is_changed && !file.is_deleted)
                {
                    give_back(context, &originals, file);
                }
                plans.push((host, plan));
            }
            Err(_) if wiring.agent.is_none() && !has_traces(&setup, host, scope) => {}
            Err(error) => faults.push(error.to_string()),
        }
    }

    let data = context.env.display(&context.env.data_dir, &context.project.worktree);
    let mut has_changed = false;
    for (host, plan) in &plans {
        print_warnings(plan);
        let skill = skill::remove(context, *host, wiring).unwrap_or_else(|error| {
            faults.push(format!("cannot remove the skill for {} ({error})", host.name()));
            None
        });
        if plan.changes_nothing() {
            if let Some(path) = skill {
                has_changed = true;
                report_skill(context, wiring, &path)?;
            }
            continue;
        }
        has_changed = true;
        let reach = if host.settings().is_user_wide() { ", for every project" } else { "" };
        let summary = format!(
            "Removed Piton from {}{reach}. Your rules are still in {data}.",
            file_names(context, plan)
        );
        match save(context, plan, wiring).and_then(|()| report(context, plan, wiring, &summary)) {
            Ok(()) => {
                for file in plan.changed() {
                    originals.forget(&file.path);
                }
            }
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

fn has_traces(setup: &SetupContext<'_>, host: &dyn Host, scope: SettingsScope) -> bool {
    let files = host.settings().files(setup, scope).unwrap_or_default();
    files.iter().any(|path| has_trace_of_piton(path))
}

fn disable(context: &Context, wiring: &WiringArgs, proxy: &Enabled) -> Result<()> {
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

/// For a skill that was all that was left of Piton.
fn report_skill(context: &Context, wiring: &WiringArgs, path: &Path) -> Result<()> {
    if context.json {
        terminal::print_json([json_of(Some(path), true, wiring)])?;
    } else if !wiring.dry_run {
        let name = context.env.display(path, &context.project.worktree);
        terminal::print(&terminal::inert(&format!("Removed {name}.")))?;
    }
    Ok(())
}

fn report_nothing(
    context: &Context,
    wiring: &WiringArgs,
    first: Option<&SettingsPlan>,
) -> Result<()> {
    if context.json {
        let file = first.and_then(|plan| plan.files.first()).map(|file| file.path.as_path());
        return Ok(terminal::print_json([json_of(file, false, wiring)])?);
    }
    let other = if wiring.user {
        "a project, run `piton uninstall` in it"
    } else {
        "every project, add --user"
    };
    Ok(terminal::print(&format!("Piton is not wired here. If it was wired for {other}."))?)
}

fn json_of(file: Option<&Path>, is_changed: bool, wiring: &WiringArgs) -> serde_json::Value {
    json!({"file": file.map(project::text_of), "changed": is_changed, "dry_run": wiring.dry_run})
}
