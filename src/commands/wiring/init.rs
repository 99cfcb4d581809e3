//! `piton init`.

use anyhow::{Result, bail, ensure};
use piton_hosts::settings::{HostSettings, InstallOptions, READY, SettingsPlan};
use piton_hosts::{HOSTS, Host, names};
use serde_json::json;

use super::editor::Editor;
use super::{Context, file_names, report, skill};
use crate::cli::InitArgs;
use crate::cli::hosts::AgentChoice;
use crate::commands::proxy;
use crate::terminal;

type TakesFlag = fn(&dyn HostSettings) -> bool;

pub fn run(context: &Context, init: &InitArgs) -> Result<()> {
    let mut editor = Editor::new(context, &init.wiring);
    let host = match init.wiring.agent {
        Some(AgentChoice::All) => return wire_all(&mut editor, init),
        Some(AgentChoice::One(host)) => host,
        None => piton_hosts::default_host(),
    };
    if let Some(advice) = unused_flags(init, &[host]).next() {
        bail!(advice);
    }
    let (plan, summary) = wire(&mut editor, host, init)?;
    report(context, host, &plan, &init.wiring, &format!("{summary}\n{}", plan.advice))
}

fn wire_all(editor: &mut Editor<'_>, init: &InitArgs) -> Result<()> {
    let context = editor.context;
    // Wiring one host may create another's folder, so all are looked for first.
    let (found, absent): (Vec<&'static dyn Host>, Vec<_>) =
        HOSTS.iter().partition(|host| context.setup().has_host(**host));
    ensure!(
        !found.is_empty(),
        "no agent was found on the PATH or in your home folder; name one with --agent"
    );
    for advice in unused_flags(init, &found) {
        terminal::warn(&format!("{advice}, and no such agent was found"));
    }
    let (mut failed, mut closing) = (Vec::new(), Vec::new());
    for host in found {
        match wire(editor, host, init) {
            Ok((plan, mut summary)) => {
                for line in plan.advice.lines().filter(|line| !line.is_empty()) {
                    match [READY, skill::ADVICE].into_iter().find(|common| *common == line) {
                        Some(common) if !closing.contains(&common) => closing.push(common),
                        Some(_) => {}
                        None => summary += &format!("\n  {line}"),
                    }
                }
                report(context, host, &plan, &init.wiring, &summary)?;
            }
            Err(error) => {
                terminal::error(&format!("{}: {error:#}", host.name()));
                if context.json {
                    terminal::print_json([
                        json!({"agent": host.id(), "changed": false, "error": format!("{error:#}")}),
                    ])?;
                }
                failed.push(host);
            }
        }
    }
    if context.json {
        terminal::print_json(
            absent
                .iter()
                .map(|host| json!({"agent": host.id(), "changed": false, "skipped": "not found"})),
        )?;
    } else {
        let skipped =
            format!("Skipped, as not found: {}.", names(|host| absent.contains(&host), "and"));
        let lines = closing.into_iter().filter(|_| !init.wiring.dry_run);
        for line in Some(&*skipped).filter(|_| !absent.is_empty()).into_iter().chain(lines) {
            terminal::print(line)?;
        }
    }
    ensure!(failed.is_empty(), "could not wire {}", names(|host| failed.contains(&host), "or"));
    Ok(())
}

/// Says which agents take each flag that was given and that none of `hosts` takes.
fn unused_flags(init: &InitArgs, hosts: &[&'static dyn Host]) -> impl Iterator<Item = String> {
    let flags: [(&str, bool, TakesFlag); 3] = [
        ("--compact", init.compact, |settings| settings.can_replace_compaction()),
        ("--trust", init.trust, |settings| settings.takes_trust_and_proxy()),
        ("--proxy", init.proxy, |settings| settings.takes_trust_and_proxy()),
    ];
    flags.into_iter().filter_map(|(flag, is_given, takes)| {
        let ids = Vec::from_iter(HOSTS.iter().filter(|it| takes(it.settings())).map(|it| it.id()));
        let is_unused = is_given && !hosts.iter().any(|host| takes(host.settings()));
        is_unused.then(|| format!("{flag} goes with --agent {}", ids.join(" or ")))
    })
}

/// Returns what was done, and a sentence that says so.
fn wire(
    editor: &mut Editor<'_>,
    host: &'static dyn Host,
    init: &InitArgs,
) -> Result<(SettingsPlan, String)> {
    let (context, settings) = (editor.context, host.settings());
    let (setup, scope) = (context.setup(), init.wiring.scope());
    let options = InstallOptions {
        scope,
        compact: init.compact && settings.can_replace_compaction(),
        trust: init.trust && settings.takes_trust_and_proxy(),
        add_proxy: init.proxy && settings.takes_trust_and_proxy(),
        find_proxy: &|| proxy::expected(context),
    };
    let mut plan = settings.install(&setup, &options)?;
    let before = settings.uninstall(&setup, scope).unwrap_or_default();
    let applied = editor.apply(&mut plan, true);
    if applied.is_ok() && skill::install(editor, host) {
        plan.advice += &format!("\n{}", skill::ADVICE);
    }
    if !init.wiring.dry_run {
        let after = settings.uninstall(&setup, scope).unwrap_or_default();
        editor.originals.remember_entered(&plan, &before, &after);
        editor.save_originals();
    }
    applied?;
    let (name, files) = (host.name(), file_names(context, &plan));
    let summary = if plan.changes_nothing() {
        format!("{name} is already wired in {files}.")
    } else if init.wiring.user || settings.is_user_wide() {
        format!("Wired {name} for every project in {files}.")
    } else {
        format!("Wired {name} for this project in {files}.")
    };
    Ok((plan, summary))
}
