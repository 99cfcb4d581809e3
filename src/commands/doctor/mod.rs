//! `piton doctor`: what keeps Piton from working here, and where rules are badly kept.

mod health;
mod placement;
mod trial;
pub(super) mod wiring;

use std::fmt::{self, Write};

use anstyle::AnsiColor;
use anyhow::Result;
use serde::Serialize;

use super::{Context, Exit};
use crate::terminal::{self, BOLD, DIM, counted, inert};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Ok,
    /// Worth a look.
    Warning,
    /// Something does not work.
    Problem,
}

#[derive(Serialize)]
pub(super) struct Finding {
    /// What was looked at.
    check: &'static str,
    pub level: Level,
    pub text: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub(super) struct Findings(pub Vec<Finding>);

impl Findings {
    fn ok(&mut self, check: &'static str, text: String) {
        self.0.push(Finding { check, level: Level::Ok, text, fix: None });
    }

    fn warning(&mut self, check: &'static str, text: String, fix: impl Into<String>) {
        self.0.push(Finding { check, level: Level::Warning, text, fix: Some(fix.into()) });
    }

    fn problem(&mut self, check: &'static str, text: String, fix: impl Into<String>) {
        self.0.push(Finding { check, level: Level::Problem, text, fix: Some(fix.into()) });
    }

    /// An error whose message ends in its fix, as all of Piton's own do.
    fn fault(&mut self, check: &'static str, level: Level, error: &impl fmt::Display) {
        let message = error.to_string();
        let (text, fix) = message.rsplit_once("; ").unwrap_or((&message, "correct that"));
        self.0.push(Finding { check, level, text: text.into(), fix: Some(fix.into()) });
    }

    fn count(&self, level: Level) -> usize {
        self.0.iter().filter(|finding| finding.level == level).count()
    }
}

pub(super) fn run(context: &Context) -> Result<()> {
    let mut findings = Findings::default();
    let wiring = wiring::inspect(context, &mut findings);
    wiring.hooks.iter().for_each(|hook| trial::run(context, hook, &mut findings));
    let has_proxy = health::proxies(context, &wiring.proxies, &mut findings);
    if wiring.files.is_empty() && !has_proxy {
        findings.problem("hooks", wiring::NOT_WIRED.into(), "run `piton init`");
    }
    if health::store(context, &mut findings) {
        health::team(context, &mut findings);
        placement::review(context, wiring.has_hooks, &mut findings)?;
    }
    health::faults(context, &mut findings);
    if context.json {
        terminal::print_json(&findings.0)?;
    } else {
        terminal::print(&describe(&findings)?)?;
    }
    if findings.count(Level::Problem) == 0 { Ok(()) } else { Err(Exit(1).into()) }
}

fn describe(findings: &Findings) -> Result<String> {
    let mut report = String::new();
    for Finding { level, text, fix, .. } in &findings.0 {
        let (label, colour) = match level {
            Level::Ok => ("ok", AnsiColor::Green),
            Level::Warning => ("warning", AnsiColor::Yellow),
            Level::Problem => ("problem", AnsiColor::Red),
        };
        let style = colour.on_default();
        writeln!(report, "{style}{label:7}{style:#}  {}", inert(text))?;
        if let Some(fix) = fix {
            writeln!(report, "         {DIM}fix:{DIM:#} {}", inert(fix))?;
        }
    }
    let [problems, warnings] = [(Level::Problem, "problem"), (Level::Warning, "warning")]
        .map(|(level, noun)| counted(findings.count(level), noun));
    write!(report, "\n{BOLD}{problems}, {warnings}{BOLD:#}")?;
    Ok(report)
}
