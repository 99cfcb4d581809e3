//! `piton init` and `piton uninstall`. Each host says what its files are to become, and only then
//! is any of them written.

pub(super) mod git;
mod originals;
mod skill;
mod uninstall;

use std::{fs, io};

use anyhow::{Context as _, Result, bail};
use originals::Originals;
use piton_hosts::HOSTS;
use piton_hosts::host_file::Rewrite;
use piton_hosts::settings::{InstallOptions, SettingsPlan};
use piton_session::{project, text_file};
use serde_json::json;
pub(super) use uninstall::run as uninstall;

use super::{Context, proxy};
use crate::cli::{InitArgs, WiringArgs};
use crate::terminal;

pub(super) fn init(context: &Context, init @ InitArgs { wiring, .. }: &InitArgs) -> Result<()> {
    let host = wiring.agent.unwrap_or_else(piton_hosts::default_host);
    let (settings, setup, scope) = (host.settings(), context.setup(), wiring.scope());
    if (init.trust || init.proxy) && !settings.takes_trust_and_proxy() {
        let hosts = HOSTS.iter().filter(|host| host.settings().takes_trust_and_proxy());
        let ids = Vec::from_iter(hosts.map(|host| host.id()));
        bail!("--trust and --proxy go with --agent {}", ids.join(" or "));
    }
    let find_proxy = &|| proxy::expected(context);
    let options = InstallOptions {
        scope,
        compact: init.compact,
        trust: init.trust,
        add_proxy: init.proxy,
        find_proxy,
    };
    let mut plan = settings.install(&setup, &options)?;
    let files = file_names(context, &plan);
    let summary = if plan.changes_nothing() {
        format!("Piton is already wired in {files}.")
    } else if wiring.user || settings.is_user_wide() {
        format!("Wired {} for every project in {files}.", host.name())
    } else {
        format!("Wired {} for this project in {files}.", host.name())
    };
    print_warnings(&plan);
    let before = settings.uninstall(&setup, scope).unwrap_or_default();
    let saved = save(context, &plan, wiring);
    if !wiring.dry_run && !plan.changes_nothing() {
        let after = settings.uninstall(&setup, scope).unwrap_or_default();
        remember_originals(context, &before, &after);
    }
    saved?;
    if let Some(line) = skill::install(context, host, wiring) {
        plan.advice += &format!("\n{line}");
    }
    report(context, &plan, wiring, &summary)
}

/// The names of the files that change, or else of the first file.
fn file_names(context: &Context, plan: &SettingsPlan) -> String {
    let name = |file: &Rewrite| context.env.display(&file.path, &context.project.worktree);
    let names = Vec::from_iter(plan.changed().map(name));
    if names.is_empty() { name(&plan.files[0]) } else { names.join(" and ") }
}

fn print_warnings(plan: &SettingsPlan) {
    for warning in &plan.warnings {
        terminal::warn(warning);
    }
}

fn save(context: &Context, plan: &SettingsPlan, wiring: &WiringArgs) -> Result<()> {
    if wiring.dry_run {
        return Ok(());
    }
    for file in plan.changed() {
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

fn report(
    context: &Context,
    plan: &SettingsPlan,
    wiring: &WiringArgs,
    summary: &str,
) -> Result<()> {
    let first = plan.changed().next().unwrap_or(&plan.files[0]);
    let file = project::text_of(&first.path);
    if context.json {
        let changed = first.is_changed;
        terminal::print_json([
            json!({"file": file, "changed": changed, "dry_run": wiring.dry_run}),
        ])?;
    } else if wiring.dry_run && first.is_changed {
        for other in plan.changed().skip(1) {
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
        terminal::print(&terminal::inert(&format!("{summary}\n{}", plan.advice)))?;
    }
    Ok(())
}

/// Records the files that Piton has just entered, given what `uninstall` would have done before
/// and would do now.
fn remember_originals(context: &Context, before: &SettingsPlan, after: &SettingsPlan) {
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
        && HOSTS.iter().any(|host| folder.ends_with(host.settings().folder_name()))
    {
        // Fails, as it should, unless the folder is empty.
        _ = fs::remove_dir(folder);
    }
    Ok(())
}
