//! `piton uninstall`.

use anyhow::{Context as _, Result, ensure};
use piton_hosts::inspection::has_traces;
use piton_hosts::{HOSTS, Host};

use super::editor::Editor;
use super::{Context, file_names, json_of, report, skill};
use crate::cli::WiringArgs;
use crate::cli::hosts::AgentChoice;
use crate::commands::proxy::Enabled;
use crate::terminal;

pub fn run(context: &Context, wiring: &WiringArgs) -> Result<()> {
    let hosts = match &wiring.agent {
        Some(AgentChoice::One(host)) => std::slice::from_ref(host),
        Some(AgentChoice::All) | None => HOSTS,
    };
    let mut editor = Editor::new(context, wiring);
    let (mut was_wired, mut faults) = (false, Vec::new());
    for &host in hosts {
        match unwire(&mut editor, host) {
            Ok(has_reported) => was_wired |= has_reported,
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    if !wiring.dry_run {
        editor.save_originals();
    }

    for proxy in Enabled::all(context) {
        if wiring.user && hosts.len() > 1 {
            was_wired = true;
            if let Err(error) = disable(context, wiring, &proxy) {
                faults.push(format!("{error:#}"));
            }
        } else {
            terminal::note(&proxy.reminder());
        }
    }
    ensure!(faults.is_empty(), faults.join("\n  and "));
    if !was_wired {
        report_nothing(context, wiring, hosts[0])?;
    }
    Ok(())
}

/// Returns false if there was nothing to remove and nothing to say.
fn unwire(editor: &mut Editor<'_>, host: &'static dyn Host) -> Result<bool> {
    let Editor { context, wiring, .. } = *editor;
    let (setup, scope) = (context.setup(), wiring.scope());
    let is_wired = has_traces(host, &setup, scope);
    let mut plan = match host.settings().uninstall(&setup, scope) {
        Ok(plan) if is_wired || !plan.changes_nothing() => plan,
        Err(error) if is_wired => return Err(error),
        // What is wrong with the settings of an agent that was never wired is not Piton's concern.
        _ => Default::default(),
    };
    editor.apply(&mut plan, false)?;
    let skill = skill::remove(editor, host)
        .with_context(|| format!("cannot remove the skill for {}", host.name()))?;
    let display = |path| context.env.display(path, &context.project.worktree);
    if !plan.changes_nothing() {
        let reach = if host.settings().is_user_wide() { ", for every project" } else { "" };
        let (files, data) = (file_names(context, &plan), display(&context.env.data_dir));
        let summary = format!(
            "Removed Piton from {files}{reach}. Your rules are still in {data}.\n{}",
            plan.advice
        );
        report(context, host, &plan, wiring, &summary)?;
        return Ok(true);
    }
    // The skill may be all that was left of Piton.
    match &skill {
        Some(path) if context.json => terminal::print_json([json_of(Some(path), true, wiring)])?,
        Some(path) if !wiring.dry_run => {
            terminal::print(&terminal::inert(&format!("Removed {}.", display(path))))?
        }
        _ => {}
    }
    Ok(skill.is_some() || (!plan.warnings.is_empty() && !context.json))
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

fn report_nothing(context: &Context, wiring: &WiringArgs, host: &dyn Host) -> Result<()> {
    if context.json {
        let files = host.settings().files(&context.setup(), wiring.scope()).unwrap_or_default();
        return Ok(terminal::print_json([json_of(files.first().map(|it| &**it), false, wiring)])?);
    }
    let other = if wiring.user {
        "a project, run `piton uninstall` in it"
    } else {
        "every project, add --user"
    };
    Ok(terminal::print(&format!("Piton is not wired here. If it was wired for {other}."))?)
}
