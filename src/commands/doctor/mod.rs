//! `piton doctor`: what keeps Piton from working here, and where rules are badly kept.

mod health;
mod placement;
mod trial;

use std::fmt::Write;

use anstyle::AnsiColor;
use anyhow::Result;
use piton_hosts::diagnostics::{Diagnostic, Diagnostics, Severity};
use piton_hosts::inspection::{self, Installation};

use super::{Context, Exit};
use crate::settings::SETTINGS_FILE;
use crate::terminal::{self, BOLD, DIM, counted, inert};

/// Reads Piton's own settings and those of every host.
pub(super) fn inspect_settings(context: &Context, diagnostics: &mut Diagnostics) -> Installation {
    if let Some(fault) = &SETTINGS_FILE.fault {
        diagnostics.problem("settings", fault.clone(), "correct the file");
    }
    inspection::inspect(&context.setup(), diagnostics)
}

pub(super) fn not_wired() -> String {
    format!("{} does not run Piton here", piton_hosts::default_host().name())
}

pub(super) fn run(context: &Context) -> Result<()> {
    let mut diagnostics = Diagnostics::default();
    let installation = inspect_settings(context, &mut diagnostics);
    for hook in &installation.hooks {
        trial::run(context, hook, &mut diagnostics);
    }
    let has_proxy = health::proxies(context, &installation.proxies, &mut diagnostics);
    if installation.files.is_empty() && !has_proxy {
        diagnostics.problem("hooks", not_wired(), "run `piton init`");
    }
    if health::store(context, &mut diagnostics) {
        health::team(context, &mut diagnostics);
        placement::review(context, installation.has_hooks, &mut diagnostics)?;
    }
    health::faults(context, &mut diagnostics);
    if context.json {
        terminal::print_json(&diagnostics.0)?;
    } else {
        terminal::print(&describe(&diagnostics)?)?;
    }
    if diagnostics.count(Severity::Problem) == 0 { Ok(()) } else { Err(Exit(1).into()) }
}

fn describe(diagnostics: &Diagnostics) -> Result<String> {
    let mut report = String::new();
    for Diagnostic { level, text, fix, .. } in &diagnostics.0 {
        let (label, colour) = match level {
            Severity::Ok => ("ok", AnsiColor::Green),
            Severity::Warning => ("warning", AnsiColor::Yellow),
            Severity::Problem => ("problem", AnsiColor::Red),
        };
        let style = colour.on_default();
        writeln!(report, "{style}{label:7}{style:#}  {}", inert(text))?;
        if let Some(fix) = fix {
            writeln!(report, "         {DIM}fix:{DIM:#} {}", inert(fix))?;
        }
    }
    let [problems, warnings] = [(Severity::Problem, "problem"), (Severity::Warning, "warning")]
        .map(|(level, noun)| counted(diagnostics.count(level), noun));
    write!(report, "\n{BOLD}{problems}, {warnings}{BOLD:#}")?;
    Ok(report)
}
