//! The store, the proxy, and the faults that they have reported.

use std::collections::BTreeSet;

use piton_proxy::Upstream;
use piton_session::faults::{self, Fault};
use piton_store::{Ledger, Micros};

use super::{Context, Findings, Level};
use crate::cli::proxy::{Instance, Tuning};
use crate::commands::sync::Lag;
use crate::commands::{LOCK_TIMEOUT, proxy};
use crate::terminal::{self, counted};

const WEEK: Micros = 7 * 24 * 60 * 60 * 1_000_000;
const MAX_FAULTS: usize = 5;

/// Returns whether it can be read.
pub(super) fn store(context: &Context, findings: &mut Findings) -> bool {
    let read = context.query(|ledger| ledger.verify());
    let is_readable = read.is_ok();
    let folder = &context.env.data_dir;
    let name = context.env.display(folder, &context.project.worktree);
    match read.and_then(|()| Ledger::open(folder, LOCK_TIMEOUT / 10)?.lock()) {
        Ok(()) => findings.ok("store", format!("the store in {name} is sound")),
        Err(fault) => findings.fault("store", Level::Problem, &format!("{name}: {fault}")),
    }
    is_readable
}

/// Asks each proxy on this machine that is recorded or that a host expects. Returns whether there is any.
pub(super) fn proxies(context: &Context, urls: &[String], findings: &mut Findings) -> bool {
    let (instance, tuning) = (Instance::default(), Tuning::default());
    if let Err(error) = crate::proxy::settings::resolve(&instance, &tuning, &context.env.data_dir) {
        findings.fault("settings", Level::Problem, &error);
    }
    let local =
        urls.iter().filter_map(|url| url.parse::<Upstream>().ok()).filter(Upstream::is_local);
    let mut addresses =
        BTreeSet::from_iter(local.map(|upstream| upstream.url().authority().to_owned()));
    match proxy::locate(context, &instance) {
        Ok(address) => addresses.extend(address),
        Err(error) => findings.fault("proxy", Level::Problem, &error),
    }
    for address in &addresses {
        match crate::proxy::monitor::status(address) {
            Ok(status) if status.code_stale => {
                let text =
                    format!("the proxy on {address} runs a binary that has since been replaced");
                findings.warning("proxy", text, "run `piton restart`");
            }
            Ok(_) => findings.ok("proxy", format!("the proxy on {address} answers")),
            Err(cause) => {
                let text = format!("the proxy on {address} does not answer ({cause})");
                findings.problem(
                    "proxy",
                    text,
                    "run `piton restart`, `piton enable` or `piton serve`",
                );
            }
        }
    }
    !addresses.is_empty()
}

pub(super) fn team(context: &Context, findings: &mut Findings) {
    match Lag::of(context) {
        Ok(None) => {}
        Ok(Some(Lag { fault: Some(fault), .. })) => findings.fault("team", Level::Problem, &fault),
        Ok(Some(lag)) if lag.is_outsider => {
            findings.warning(
                "team",
                lag.describe(),
                "if it is the team's, ask the admin to add you",
            );
        }
        Ok(Some(lag)) => {
            findings.ok("team", format!("the team's database answers: {}", lag.describe()))
        }
        Err(error) => findings.fault("team", Level::Problem, &error),
    }
}

pub(super) fn faults(context: &Context, findings: &mut Findings) {
    let recent = faults::since(&context.env.data_dir, context.env.now - WEEK);
    let mut seen = BTreeSet::new();
    let latest = recent.iter().rev().filter(|fault| seen.insert(&fault.text));
    for Fault { at, source, text } in latest.take(MAX_FAULTS) {
        let times = counted(recent.iter().filter(|other| other.text == *text).count(), "time");
        let (cause, fix) =
            text.rsplit_once("; ").unwrap_or((text, "if it goes on, upgrade Piton or report it"));
        let when = terminal::timestamp(*at);
        findings.warning(
            "faults",
            format!("a {source} met a fault {times} this week, last at {when}: {cause}"),
            fix,
        );
    }
    if recent.is_empty() {
        findings.ok("faults", "no fault was logged this week".into());
    }
}
