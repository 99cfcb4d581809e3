//! `piton doctor`: what keeps Piton from working here, and where rules are badly kept.

mod health;
mod placement;
mod report;
mod trial;

use std::thread;

use anyhow::Result;
use piton_hosts::diagnostics::{Diagnostics, Severity};
use piton_hosts::inspection::{self, Installation};

use super::{Context, Exit};
use crate::{settings, terminal};

/// Reads Piton's own settings and those of every host.
pub(super) fn inspect_settings(context: &Context, diagnostics: &mut Diagnostics) -> Installation {
    if let Some(fault) = settings::fault() {
        diagnostics.problem("settings", fault, "correct the file");
    }
    inspection::inspect(&context.setup(), diagnostics)
}

pub(super) fn not_wired() -> String {
    format!("{} does not run Piton here", piton_hosts::default_host().name())
}

pub(super) fn run(context: &Context, lists_all: bool) -> Result<()> {
    let mut diagnostics = Diagnostics::default();
    let installation = inspect_settings(context, &mut diagnostics);
    let (Context { env, project, .. }, mut others) = (context, Diagnostics::default());
    // Trying the hooks and reading a large rulebook each take a while, so both run at once.
    thread::scope(|scope| {
        scope.spawn(|| {
            for hook in &installation.hooks {
                trial::run(env, project, hook, &mut diagnostics);
            }
        });
        inspect_rest(context, &installation, &mut others)
    })?;
    diagnostics.0.extend(others.0);
    if context.json {
        terminal::print_json(&diagnostics.0)?;
    } else {
        terminal::print(&report::describe(&diagnostics, lists_all)?)?;
    }
    if diagnostics.count(Severity::Problem) == 0 { Ok(()) } else { Err(Exit(1).into()) }
}

/// Checks the proxies, the store, the team, the rules and the log of faults.
fn inspect_rest(
    context: &Context,
    installation: &Installation,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let has_proxy = health::proxies(context, &installation.proxies, diagnostics);
    if installation.files.is_empty() && !has_proxy {
        diagnostics.problem("hooks", not_wired(), "run `piton init`");
    }
    if health::store(context, diagnostics) {
        health::team(context, diagnostics);
        placement::review(context, installation.has_hooks, diagnostics)?;
    }
    diagnostics
        .group("different faults were logged this week", |found| health::faults(context, found));
    Ok(())
}
