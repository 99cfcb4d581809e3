//! The report as a person reads it, with one entry for all the warnings of a kind.

use std::fmt::Write;

use anstyle::AnsiColor;
use anyhow::Result;
use piton_hosts::diagnostics::{Diagnostic, Diagnostics, Severity};

use crate::terminal::{BOLD, DIM, counted, grouped, inert};

const MAX_EXAMPLES: usize = 3;
/// As wide as the column of labels.
const INDENT: &str = "         ";

/// With `lists_all`, an entry names every one of its warnings, and not only the first few.
pub(super) fn describe(diagnostics: &Diagnostics, lists_all: bool) -> Result<String> {
    let entries = by_kind(diagnostics);
    let mut report = String::new();
    for entry in &entries {
        write_entry(&mut report, entry, if lists_all { entry.len() } else { MAX_EXAMPLES })?;
    }
    let count = |level| entries.iter().filter(|entry| entry[0].level == level).count();
    let problems = counted(count(Severity::Problem), "problem");
    let warnings = counted(count(Severity::Warning), "warning");
    write!(report, "\n{BOLD}{problems}, {warnings}{BOLD:#}")?;
    Ok(report)
}

/// The findings in order, each with the later ones of its kind.
fn by_kind(diagnostics: &Diagnostics) -> Vec<Vec<&Diagnostic>> {
    let mut entries: Vec<Vec<&Diagnostic>> = Vec::new();
    for finding in &diagnostics.0 {
        match entries.iter_mut().find(|it| finding.kind.is_some() && it[0].kind == finding.kind) {
            Some(entry) => entry.push(finding),
            None => entries.push(vec![finding]),
        }
    }
    entries
}

fn write_entry(report: &mut String, findings: &[&Diagnostic], max_examples: usize) -> Result<()> {
    let first = findings[0];
    let (label, colour) = match first.level {
        Severity::Ok => ("ok", AnsiColor::Green),
        Severity::Warning => ("warning", AnsiColor::Yellow),
        Severity::Problem => ("problem", AnsiColor::Red),
    };
    let style = colour.on_default();
    write!(report, "{style}{label:7}{style:#}  ")?;

    let has_one_fix = findings.iter().all(|finding| finding.fix == first.fix);
    if let (Some(kind), 2..) = (first.kind, findings.len()) {
        writeln!(report, "{} {kind}:", grouped(findings.len() as i64))?;
        for Diagnostic { text, fix, .. } in findings.iter().take(max_examples) {
            match fix {
                Some(fix) if !has_one_fix => {
                    writeln!(report, "{INDENT}- {}; {}", inert(text), inert(fix))?
                }
                _ => writeln!(report, "{INDENT}- {}", inert(text))?,
            }
        }
        if findings.len() > max_examples {
            let more = grouped((findings.len() - max_examples) as i64);
            writeln!(report, "{INDENT}- and {more} more (see: piton doctor --all)")?;
        }
    } else {
        writeln!(report, "{}", inert(&first.text))?;
    }
    if has_one_fix && let Some(fix) = &first.fix {
        writeln!(report, "{INDENT}{DIM}fix:{DIM:#} {}", inert(fix))?;
    }
    Ok(())
}
