//! How often past sessions broke each of the project's written rules.

use std::cmp::Reverse;
use std::collections::HashMap;

use piton_core::display::{abridged, counted, grouped};
use piton_session::project;
use piton_session::time;
use piton_store::Micros;
use serde::Serialize;
use serde_json::json;

use super::dates;
use crate::replay::{Hit, Replay, Replayed, WrittenRule, sessions_among};

#[derive(Default)]
pub struct WrittenReport {
    /// The top of the project.
    pub folder: String,
    pub sessions: usize,
    pub calls: usize,
    /// When the first session began and the last one ended.
    pub period: Option<(Micros, Micros)>,
    /// How many sessions were of other projects.
    pub others: usize,
    pub rules: usize,
    /// How many of the rules have a check.
    pub checked: usize,
    /// The most broken first.
    pub broken: Vec<BrokenWrittenRule>,
    /// How many breaches are left out because their rule was written later.
    pub earlier: usize,
}

pub struct BrokenWrittenRule {
    pub rule: WrittenRule,
    /// When its line got its present words, if git can tell.
    pub since: Option<Micros>,
    /// How many sessions began after that.
    pub of_sessions: usize,
    /// One for each call, the latest first.
    pub hits: Vec<Hit>,
}

impl WrittenReport {
    pub fn new(replay: &Replay<'_>, replayed: &Replayed) -> Self {
        let sessions = &replayed.sessions;
        let ended_at = sessions.iter().map(|session| session.ended_at).max();
        let mut report = Self {
            folder: project::text_of(&replay.project.worktree),
            sessions: sessions.len(),
            calls: sessions.iter().map(|session| session.calls).sum(),
            period: sessions.first().map(|session| session.began_at).zip(ended_at),
            others: replayed.others,
            ..Self::default()
        };
        let mut dates = HashMap::new();
        for rule in &replay.rules {
            let all = by_call(replayed.hits().filter(|hit| hit.rule == rule.id)).len();
            if rule.is_used || all > 0 {
                report.rules += 1;
                report.checked += usize::from(rule.has_check);
            }
            if all == 0 {
                continue;
            }
            let since = rule.file.as_ref().and_then(|file| {
                let lines = dates.entry(&file.path).or_insert_with(|| dates::of_lines(&file.path));
                lines.get(&rule.line).copied()
            });
            let bound = Vec::from_iter(sessions.iter().filter(|it| Some(it.began_at) >= since));
            let hits =
                by_call(bound.iter().flat_map(|it| &it.hits).filter(|it| it.rule == rule.id));
            report.earlier += all - hits.len();
            if !hits.is_empty() {
                let text = quoted_by(&hits, replay).unwrap_or_else(|| rule.text.clone());
                let (rule, of_sessions) = (WrittenRule { text, ..rule.clone() }, bound.len());
                report.broken.push(BrokenWrittenRule { rule, since, of_sessions, hits });
            }
        }
        report.broken.sort_by_key(|it| Reverse((sessions_among(&it.hits), it.hits.len())));
        report
    }

    /// What was replayed and what came of it, or why nothing was.
    pub fn summary(&self) -> String {
        let folder = abridged(&self.folder, 80);
        let Some((first, last)) = self.period.filter(|_| self.rules > 0) else {
            let advice = match self.others {
                0 => String::new(),
                others => format!(
                    " {} ran in other folders; run `piton audit` there.",
                    counted(others, "session")
                ),
            };
            return match self.rules {
                0 => format!(
                    "{folder} has no written rules, such as those of a CLAUDE.md or an AGENTS.md.{advice}"
                ),
                _ => format!(
                    "No past session made calls in {folder}, so its written rules were not tried.{advice}"
                ),
            };
        };
        let sessions = counted(self.sessions, "past session");
        let (first, last, calls) =
            (time::date(first), time::date(last), grouped(self.calls as i64));
        let extent = format!("{sessions} in {folder} ({calls} calls, {first} to {last})");
        match self.broken.len() {
            0 if self.checked == 0 => {
                format!("Piton found {extent}, but has no check to hold them against.")
            }
            0 => format!("No written rule that has a check was broken in {extent}."),
            broken => format!("{} broken in {extent}.", counted(broken, "written rule")),
        }
    }

    /// What a reader must know to weigh the figures.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if !self.broken.is_empty() {
            caveats.push(
                "The rules are today's. What you asked for in that turn is not counted, nor a call that was refused.".to_owned(),
            );
        }
        if self.broken.iter().any(BrokenWrittenRule::is_guess) {
            caveats.push("A guess is a check that you have not confirmed. It may misread the rule, so read its calls.".to_owned());
        }
        if self.broken.iter().any(|broken| broken.since.is_none()) {
            caveats.push("Where no date is given, git cannot tell when the rule was written, so every session counts.".to_owned());
        }
        if self.earlier > 0 {
            let calls = counted(self.earlier, "call");
            caveats.push(format!(
                "Left out: {calls} from sessions before the rule had its present words."
            ));
        }
        caveats
    }

    /// How much of the rules the audit could see. `None` if there are none.
    pub fn coverage(&self) -> Option<String> {
        let Self { checked, rules, .. } = *self;
        let verb = if checked == 1 { "has" } else { "have" };
        let share = format!("{checked} of {} {verb} a check", counted(rules, "written rule"));
        match rules - checked {
            _ if rules == 0 => None,
            0 => Some(format!("{share}.")),
            _ => Some(format!(
                "{share}, and the others were not audited.\nYour agent can write more: run `piton init`, then ask it to use the piton-checks skill."
            )),
        }
    }

    pub fn json(&self) -> impl Serialize {
        let broken = self.broken.iter().map(|broken| {
            let BrokenWrittenRule { rule, since, of_sessions, hits } = broken;
            json!({
                "id": rule.id.to_string(), "text": rule.text,
                "file": rule.file.as_ref().map(|file| &file.name),
                "line": rule.file.as_ref().map(|_| rule.line),
                "since": since.map(time::timestamp), "guess": broken.is_guess(),
                "sessions": sessions_among(hits), "of_sessions": of_sessions,
                "times": hits.len(), "calls": hits,
            })
        });
        json!({
            "project": self.folder, "sessions": self.sessions, "calls": self.calls,
            "other_sessions": self.others, "rules": self.rules, "checked": self.checked,
            "earlier": self.earlier, "broken": Vec::from_iter(broken),
        })
    }
}

impl BrokenWrittenRule {
    pub fn is_guess(&self) -> bool {
        self.hits.iter().any(|hit| hit.is_guess)
    }

    /// Such as "3 of 40 sessions, 5 times".
    pub fn frequency(&self) -> String {
        let (sessions, times) =
            (counted(self.of_sessions, "session"), counted(self.hits.len(), "time"));
        format!("{} of {sessions}, {times}", sessions_among(&self.hits))
    }

    /// Such as "CLAUDE.md:12, since 2026-03-01, a guess".
    pub fn origin(&self) -> String {
        let since = self.since.map(|since| format!(", since {}", time::date(since)));
        let guess = if self.is_guess() { ", a guess" } else { "" };
        format!("{}{}{guess}", self.rule.place(), since.unwrap_or_default())
    }
}

/// The words that the written checks behind some hits quote. They may be one sentence of a long item.
fn quoted_by(hits: &[Hit], replay: &Replay<'_>) -> Option<String> {
    let entries = replay.entries.iter().map(|written| &written.entry);
    let fired = entries.filter(|entry| hits.iter().any(|hit| hit.check == entry.id));
    let mut quotations = Vec::from_iter(fired.map(|entry| entry.quotation.as_str()));
    quotations.dedup();
    if quotations.is_empty() { None } else { Some(quotations.join(" … ")) }
}

/// Makes one hit of those that several checks of a rule have for one call. The latest comes first.
fn by_call<'a>(hits: impl Iterator<Item = &'a Hit>) -> Vec<Hit> {
    let mut calls: Vec<Hit> = Vec::new();
    for hit in hits {
        match calls.last_mut().filter(|last| last.at == hit.at && last.session == hit.session) {
            Some(last) if !last.missing.is_empty() => {
                last.missing.extend_from_slice(&hit.missing);
                last.missing.dedup();
                last.deed = format!("{} without {}", last.operation, last.missing.join(" or "));
            }
            Some(_) => {}
            None => calls.push(hit.clone()),
        }
    }
    calls.sort_by_key(|hit| Reverse(hit.at));
    calls
}
