//! An audit in words, and on a terminal.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use piton_core::display::{abridged, counted, grouped};
use piton_session::time;
use piton_store::Micros;

use super::{
    AuditReport, AuditedCompaction, AuditedFate, AuditedRule, AuditedSession, AuditedViolation,
    BrokenWrittenRule, Totals, WrittenReport,
};

/// A terminal shows only the latest sessions, as the totals come last.
const MAX_SESSIONS: usize = 10;
/// A terminal shows this many of the written rules, each with this many calls.
const MAX_RULES: usize = 10;
const MAX_CALLS: usize = 3;
const WIDTH: usize = 86;
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();

/// A compaction with its number, or a call.
pub enum Moment<'a> {
    Compaction(usize, &'a AuditedCompaction),
    Violation(&'a AuditedViolation),
}

impl AuditedSession {
    pub fn moments(&self) -> Vec<(Micros, Moment<'_>)> {
        let compactions =
            (1..).zip(&self.compactions).map(|(n, it)| (it.at, Moment::Compaction(n, it)));
        let violations = self.violations.iter().map(|it| (it.at, Moment::Violation(it)));
        let mut moments = Vec::from_iter(compactions.chain(violations));
        moments.sort_by_key(|(at, _)| *at);
        moments
    }

    pub fn title(&self) -> String {
        format!(
            "{} in {}",
            abridged(&self.name, 8).trim_end_matches('…'),
            abridged(&self.folder, 60)
        )
    }

    pub fn extent(&self) -> String {
        format!("{}, {}", counted(self.prompts, "prompt"), counted(self.calls, "call"))
    }
}

impl AuditedCompaction {
    pub fn circumstances(&self) -> String {
        let parts = [
            Some(minute(self.at)),
            piton_hosts::find(self.host).map(|host| host.name().into()),
            self.agent.as_ref().map(|_| "in a subagent".into()),
            self.trigger.as_ref().map(|trigger| abridged(trigger, 20)),
            self.tokens_before.map(|tokens| format!("at {} tokens", grouped(tokens as i64))),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    /// What there is to say beside the verdicts.
    pub fn remarks(&self) -> Vec<&'static str> {
        let mut remarks = Vec::new();
        if self.opaque {
            remarks.push("The summary cannot be read, so only what stayed beside it is known.");
        }
        if self.rules.is_empty() && self.agent.is_none() {
            remarks.push("No rule was in force.");
        }
        remarks
    }

    /// Each with what it is about, the worst first.
    pub fn verdicts(&self) -> Vec<(&'static str, &AuditedRule)> {
        let mut rules = Vec::from_iter(self.rules.iter().map(|rule| ("", rule)));
        rules.sort_by_key(|(_, rule)| rule.fate);
        rules.extend(self.request.iter().map(|request| ("the task in hand: ", request)));
        rules
    }
}

impl AuditedViolation {
    pub fn history(&self) -> String {
        let history = match self.rule_fate {
            Some(AuditedFate::Dropped) => "The last compaction had dropped the rule. ",
            Some(AuditedFate::Reworded) => "The last compaction may have reworded the rule. ",
            _ => "",
        };
        let remedy = match self.verdict {
            "ask" => "asked you",
            "pause" => "paused it",
            _ => "stopped it",
        };
        format!("{history}Piton would have {remedy}.")
    }
}

impl Totals {
    pub fn sentences(&self) -> Vec<String> {
        let Self {
            transcripts,
            compactions,
            misfires,
            kept,
            reworded,
            dropped,
            unknown,
            restored,
            violations,
        } = *self;
        let mut sentences = vec![format!(
            "{} in {}{}.",
            counted(compactions, "compaction"),
            counted(transcripts, "transcript"),
            if misfires > 0 { format!("; {misfires} misfired") } else { String::new() }
        )];
        let at_risk = reworded + dropped + unknown;
        if kept + at_risk > 0 {
            sentences.push(format!(
                "Your rules, counted at each: {kept} kept word for word, {reworded} perhaps reworded, {dropped} dropped, {unknown} unknown."
            ));
        }
        if at_risk > 0 {
            sentences.push(format!(
                "Piton would have restored {restored} of the {at_risk} not seen to be kept."
            ));
        }
        if violations > 0 {
            sentences
                .push(format!("{} broke a rule that you had stated.", counted(violations, "call")));
        }
        sentences
    }
}

pub fn minute(at: Micros) -> String {
    format!("{} UTC", time::timestamp(at).replace('T', " ").get(..16).unwrap_or_default())
}

pub fn render(report: &AuditReport) -> Result<String, fmt::Error> {
    let (mut text, hidden) = (String::new(), report.sessions.len().saturating_sub(MAX_SESSIONS));
    write_written(&mut text, &report.written)?;
    if hidden > 0 {
        writeln!(
            text,
            "{DIM}{} before these; --html and --json have all.{DIM:#}\n",
            counted(hidden, "session")
        )?;
    }
    for session in &report.sessions[hidden..] {
        writeln!(text, "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}", session.title(), session.extent())?;
        for (at, moment) in session.moments() {
            match moment {
                Moment::Compaction(number, compaction) => {
                    write_compaction(&mut text, number, compaction)?
                }
                Moment::Violation(violation) => writeln!(
                    text,
                    "  {RED}Broken rule{RED:#}  {DIM}{}{DIM:#}\n    A call would {}\n    against \"{}\"\n    {}",
                    minute(at),
                    abridged(&violation.deed, WIDTH - 10),
                    abridged(&violation.text, WIDTH - 10),
                    violation.history()
                )?,
            }
        }
        text.push('\n');
    }
    writeln!(text, "{BOLD}{}{BOLD:#}", report.totals.sentences().join("\n"))?;
    if let Some(coverage) = report.written.coverage() {
        writeln!(text, "\n{coverage}")?;
    }
    Ok(text)
}

fn write_written(text: &mut String, report: &WrittenReport) -> fmt::Result {
    writeln!(text, "{BOLD}{}{BOLD:#}", report.summary())?;
    for caveat in report.caveats() {
        writeln!(text, "{DIM}{caveat}{DIM:#}")?;
    }
    for broken in report.broken.iter().take(MAX_RULES) {
        let (frequency, origin) = (broken.frequency(), abridged(&broken.origin(), 2 * WIDTH));
        writeln!(text, "\n{RED}{frequency}{RED:#}  {DIM}{origin}{DIM:#}")?;
        writeln!(text, "  {BOLD}{}{BOLD:#}", abridged(&broken.rule.text, 2 * WIDTH))?;
        for hit in broken.hits.iter().take(MAX_CALLS) {
            let (date, session) = (time::date(hit.at), hit.short_session());
            writeln!(text, "    {DIM}{date}  {session:8}{DIM:#}  {}", hit.short_deed())?;
            if let Some(cause) = hit.cause() {
                writeln!(text, "{:26}{DIM}{}{DIM:#}", "", abridged(&cause, WIDTH))?;
            }
        }
    }
    let is_cut = |broken: &BrokenWrittenRule| broken.hits.len() > MAX_CALLS;
    match report.broken.len().saturating_sub(MAX_RULES) {
        0 if !report.broken.iter().any(is_cut) => {}
        0 => {
            writeln!(text, "\n{DIM}These are the latest calls; --html and --json have all.{DIM:#}")?
        }
        more => writeln!(
            text,
            "\n{DIM}{} more; --html and --json have all.{DIM:#}",
            counted(more, "rule")
        )?,
    }
    writeln!(text)
}

fn write_compaction(
    text: &mut String,
    number: usize,
    compaction: &AuditedCompaction,
) -> fmt::Result {
    writeln!(text, "  Compaction {number}  {DIM}{}{DIM:#}", compaction.circumstances())?;
    if let Some(misfire) = compaction.misfire {
        writeln!(text, "    {RED}misfired{RED:#}  {misfire}")?;
    }
    for remark in compaction.remarks() {
        writeln!(text, "    {DIM}{remark}{DIM:#}")?;
    }
    for (subject, verdict) in compaction.verdicts() {
        let style = match verdict.fate {
            AuditedFate::Dropped => RED,
            AuditedFate::Reworded => AnsiColor::Yellow.on_default(),
            AuditedFate::Unknown => DIM,
            AuditedFate::Kept => AnsiColor::Green.on_default(),
        };
        let words = abridged(&verdict.text, WIDTH - subject.len());
        writeln!(
            text,
            "    {style}{:8}{style:#}  {DIM}{subject}{DIM:#}{words}",
            verdict.fate.name()
        )?;
        if let Some(evidence) = &verdict.evidence {
            writeln!(text, "              {DIM}now: {}{DIM:#}", abridged(evidence, WIDTH - 5))?;
        }
    }
    Ok(())
}
