//! The store, the proxy, and the faults that they have reported.

use std::collections::BTreeSet;

use piton_hosts::diagnostics::{Diagnostics, Severity};
use piton_proxy::Upstream;
use piton_session::faults::{self, Fault};
use piton_store::{Ledger, Micros};

use super::Context;
use crate::cli::proxy::{Instance, ProxyFlags};
use crate::commands::sync::Lag;
use crate::commands::{LOCK_TIMEOUT, proxy};
use crate::terminal::{self, counted};

const WEEK: Micros = 7 * 24 * 60 * 60 * 1_000_000;
const MAX_FAULTS: usize = 5;

/// Checks the ledger, and returns true if it can be read.
pub(super) fn store(context: &Context, diagnostics: &mut Diagnostics) -> bool {
    let read = context.query(|ledger| ledger.verify());
    let is_readable = read.is_ok();
    let folder = &context.env.data_dir;
    let name = context.env.display(folder, &context.project.worktree);
    let place = if piton_store::is_on_share(folder) { ", on a network share," } else { "" };
    match read.and_then(|()| Ledger::open(folder, LOCK_TIMEOUT / 10)?.lock()) {
        Ok(()) => diagnostics.ok("store", format!("the store in {name}{place} is sound")),
        Err(fault) => diagnostics.error("store", Severity::Problem, &format!("{name}: {fault}")),
    }
    is_readable
}

/// Asks each proxy on this machine that is recorded or that a host expects. Returns whether there is any.
pub(super) fn proxies(context: &Context, urls: &[String], diagnostics: &mut Diagnostics) -> bool {
    let (instance, flags) = (Instance::default(), ProxyFlags::default());
    if let Err(error) = crate::proxy::resolve::config(&instance, &flags, &context.env.data_dir) {
        diagnostics.error("settings", Severity::Problem, &error);
    }
    let local =
        urls.iter().filter_map(|url| url.parse::<Upstream>().ok()).filter(Upstream::is_local);
    let mut addresses =
        BTreeSet::from_iter(local.map(|upstream| upstream.url().authority().to_owned()));
    match proxy::locate(context, &instance) {
        Ok(address) => addresses.extend(address),
        Err(error) => diagnostics.error("proxy", Severity::Problem, &error),
    }
    for address in &addresses {
        match crate::proxy::monitor::status(address) {
            Ok(status) if status.code_stale => {
                let text =
                    format!("the proxy on {address} runs a binary that has since been replaced");
                diagnostics.warning("proxy", text, "run `piton restart`");
            }
            Ok(_) => diagnostics.ok("proxy", format!("the proxy on {address} answers")),
            Err(cause) => {
                let text = format!("the proxy on {address} does not answer ({cause})");
                diagnostics.problem(
                    "proxy",
                    text,
                    "run `piton restart`, `piton enable` or `piton serve`",
                );
            }
        }
    }
    !addresses.is_empty()
}

pub(super) fn team(context: &Context, diagnostics: &mut Diagnostics) {
    match Lag::of(context) {
        Ok(None) => {}
        Ok(Some(Lag { fault: Some(fault), .. })) => {
            diagnostics.error("team", Severity::Problem, &fault)
        }
        Ok(Some(lag)) if lag.is_outsider => {
            diagnostics.warning(
                "team",
                lag.describe(),
                "if it is the team's, ask the admin to add you",
            );
        }
        Ok(Some(lag)) => {
            diagnostics.ok("team", format!("the team's database answers: {}", lag.describe()))
        }
        Err(error) => diagnostics.error("team", Severity::Problem, &error),
    }
}

pub(super) fn faults(context: &Context, diagnostics: &mut Diagnostics) {
    let recent = faults::since(&context.env.data_dir, context.env.now - WEEK);
    let mut seen = BTreeSet::new();
    let latest = recent.iter().rev().filter(|fault| seen.insert(&fault.text));
    for Fault { at, source, text } in latest.take(MAX_FAULTS) {
        let times = counted(recent.iter().filter(|other| other.text == *text).count(), "time");
        let (cause, fix) =
            text.rsplit_once("; ").unwrap_or((text, "if it goes on, upgrade Piton or report it"));
        let when = terminal::timestamp(*at);
        diagnostics.warning(
            "faults",
            format!("a {source} met a fault {times} this week, last at {when}: {cause}"),
            fix,
        );
    }
    if recent.is_empty() {
        diagnostics.ok("faults", "no fault was logged this week".into());
    }
}
