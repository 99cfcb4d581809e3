//! A trial in words, for the agent that revises the checks.

use std::fmt::{self, Write};

use piton_core::checkfile;
use piton_core::display::{abridged, counted, grouped};

use super::{CheckReport, Standing, TrialReport};
use crate::audit::text::{BOLD, DIM, RED, minute};
use crate::replay::{Hit, sessions_among};

const MAX_HITS: usize = 3;
const MAX_COMMANDS: usize = 10;
const MAX_QUOTE_LEN: usize = 160;

/// With `is_whole`, every hit is listed with the commands that came before it.
pub fn render(report: &TrialReport, is_whole: bool) -> Result<String, fmt::Error> {
    let mut text = String::new();
    for check in &report.checks {
        write_check(&mut text, check, is_whole)?;
        text.push('\n');
    }
    let count = |test: fn(&CheckReport) -> bool| report.checks.iter().filter(|it| test(it)).count();
    let checks = counted(report.checks.len(), "check");
    let mut parts = vec![format!("Tested {checks} of {}", checkfile::PATH)];
    for (number, label) in [
        (count(|it| !it.failures.is_empty()), "with a failing example"),
        (count(|it| it.standing == Standing::Lapsed), "lapsed"),
        (count(|it| it.warning().is_some()), "with a warning"),
    ] {
        parts.extend((number > 0).then(|| format!("{number} {label}")));
    }
    if !report.faults.is_empty() {
        parts.push(format!("{} in the file", counted(report.faults.len(), "error")));
    }
    writeln!(text, "{BOLD}{}.{BOLD:#}", parts.join(", "))?;
    if report.sessions > 0 {
        let (sessions, calls) = (counted(report.sessions, "session"), grouped(report.calls as i64));
        writeln!(
            text,
            "Replayed {sessions} with {calls} calls. A call that Piton knows the user asked for does not count."
        )?;
    } else if !report.checks.is_empty() {
        text += "No archived session was replayed; `piton import --all` archives past ones.\n";
    }
    if report.without_transcript > 0 {
        let sessions = counted(report.without_transcript, "session");
        writeln!(
            text,
            "The transcript of {sessions} is gone, so `branch` and `under` may misjudge there."
        )?;
    }
    if !is_whole && report.checks.iter().any(|check| !check.hits.is_empty()) {
        text += "`piton rules test LINE` lists all hits of one check; `piton show REF` prints a call.\n";
    }
    Ok(text)
}

fn write_check(text: &mut String, report: &CheckReport, is_whole: bool) -> fmt::Result {
    let CheckReport { check, standing, failures, hits, met, of_sessions } = report;
    let quotation = abridged(&check.quotation, MAX_QUOTE_LEN);
    writeln!(text, "{BOLD}Line {}: \"{quotation}\"{BOLD:#}  {DIM}{}{DIM:#}", check.line, check.id)?;
    if failures.is_empty() {
        writeln!(text, "  Examples hold.")?;
    }
    for failure in failures {
        writeln!(text, "  {RED}Example fails{RED:#} on {}.", abridged(&failure.to_string(), 300))?;
    }
    match standing {
        Standing::Lapsed => {
            return writeln!(
                text,
                "  {RED}Lapsed:{RED:#} no rule has these words. Quote the rule exactly, or delete the check."
            );
        }
        Standing::Dropped => {
            return writeln!(text, "  Not in force: the user has dropped its rule.");
        }
        Standing::InForce if *of_sessions == 0 => return Ok(()),
        Standing::InForce => {}
    }
    let (sessions, all) = (sessions_among(hits), counted(*of_sessions, "session"));
    match hits.len() {
        0 => writeln!(text, "  No hits in {all}.")?,
        count => {
            let (count, share) =
                (counted(count, "hit"), 100.0 * sessions as f64 / *of_sessions as f64);
            writeln!(text, "  {count} in {sessions} of {all} ({share:.0}%).")?;
        }
    }
    match met.map(|met| (met, met + hits.len())) {
        Some((_, 0)) => writeln!(text, "  Its step was never due.")?,
        Some((met, due)) => {
            writeln!(text, "  Its step was due {}, and taken in {met}.", counted(due, "time"))?
        }
        None => {}
    }
    let commands = report.ran_between().into_iter().take(MAX_COMMANDS);
    let commands =
        Vec::from_iter(commands.map(|(name, hits)| format!("`{}` ({hits})", abridged(&name, 60))));
    if !commands.is_empty() {
        writeln!(text, "  Run between the change and a hit: {}.", commands.join(", "))?;
    }
    if let Some(warning) = report.warning() {
        writeln!(text, "  {RED}Warning:{RED:#} {warning}.")?;
    }
    let shown = if is_whole { hits.len() } else { MAX_HITS };
    hits.iter().take(shown).try_for_each(|hit| write_hit(text, hit, is_whole))
}

fn write_hit(text: &mut String, hit: &Hit, is_whole: bool) -> fmt::Result {
    let reference = hit.reference.as_ref().map(|it| format!(", ref {it}")).unwrap_or_default();
    let place = format!("{}, session {}{reference}", minute(hit.at), hit.short_session());
    writeln!(text, "  - {}  {DIM}({place}){DIM:#}", hit.short_deed())?;
    if let Some(cause) = hit.cause() {
        writeln!(text, "    {}", abridged(&cause, MAX_QUOTE_LEN))?;
    }
    if is_whole && !hit.ran_between.is_empty() {
        let latest = &hit.ran_between[hit.ran_between.len().saturating_sub(MAX_COMMANDS)..];
        writeln!(text, "    run since: `{}`", latest.join("`, `"))?;
    }
    if !hit.prompt.is_empty() {
        writeln!(text, "    the user had said: \"{}\"", abridged(&hit.prompt, MAX_QUOTE_LEN))?;
    }
    Ok(())
}
