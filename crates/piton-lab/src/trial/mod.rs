//! Tries the checks in `.piton/rules.toml` on their own examples, and on the project's past calls.

pub mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use piton_core::checkfile::{CheckFile, Effect, Fault, WrittenCheck};
use piton_core::history::Role;
use piton_store::{Archive, Filter, Micros};
use serde::Serialize;
use serde_json::json;

use crate::replay::{Hit, Replay, Replayed, sessions_among};

/// With fewer sessions or occasions than this, a share says too little for a warning.
const MIN_SAMPLE: usize = 4;
/// A step that was taken at most once in this many times was almost never taken.
const RARELY: usize = 10;
/// A command is counted by at most this many of its first words.
const MAX_COMMAND_WORDS: usize = 3;

pub struct TrialReport {
    pub checks: Vec<CheckReport>,
    pub faults: Vec<Fault>,
    pub sessions: usize,
    pub calls: usize,
    /// How many of the sessions have lost their transcripts.
    pub without_transcript: usize,
    pub warnings: Vec<String>,
}

pub struct CheckReport {
    pub check: WrittenCheck,
    pub standing: Standing,
    /// Each example that does not hold, with the reason.
    pub failures: Vec<Fault>,
    /// The latest first.
    pub hits: Vec<Hit>,
    /// For a check with `needs`, how often its trigger came with the step taken.
    pub met: Option<usize>,
    pub of_sessions: usize,
}

/// Whether a check holds today. One that does not is not replayed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    InForce,
    /// No rule has the words that it quotes.
    Lapsed,
    /// The user has dropped its rule, or excluded the file.
    Dropped,
}

impl TrialReport {
    /// Replays the calls in `period` of a project's archived sessions.
    pub fn new(
        file: CheckFile,
        mut replay: Replay<'_>,
        mut archive: Option<Archive>,
        period: Range<Micros>,
    ) -> Result<Self> {
        let checks =
            Vec::from_iter(file.checks.into_iter().filter(|it| it.effect != Effect::Ignore));
        for written in &checks {
            let duties = written.checks.iter().filter(|check| !check.when.needs.is_empty());
            replay.counted_duties.extend(duties.map(|duty| (written.id, duty.clone())));
        }
        let mut replayed = Replayed::default();
        if let Some(archive) = archive.as_mut().filter(|_| !checks.is_empty()) {
            replayed = replay.archived(archive, period.start)?;
            replayed.sessions.retain(|session| session.began_at < period.end);
            for session in &mut replayed.sessions {
                let is_written = |hit: &Hit| checks.iter().any(|check| check.id == hit.check);
                session.hits.retain(|hit| is_written(hit) && period.contains(&hit.at));
                session.duties_met.retain(|(_, at)| period.contains(at));
                add_references(&mut session.hits, archive)?;
            }
        }
        let sessions = &replayed.sessions;
        Ok(Self {
            checks: checks.into_iter().map(|it| CheckReport::new(it, &replay, &replayed)).collect(),
            faults: file.faults,
            sessions: sessions.len(),
            calls: sessions.iter().map(|session| session.calls).sum(),
            without_transcript: sessions.iter().filter(|it| it.is_from_archive).count(),
            warnings: replayed.warnings,
        })
    }

    /// True if the file has no fault and every example holds.
    pub fn holds(&self) -> bool {
        self.faults.is_empty() && self.checks.iter().all(|check| check.failures.is_empty())
    }

    /// Keeps the check that starts on this line, or whose id starts so. False if there is none.
    pub fn select(&mut self, wanted: &str) -> bool {
        let on_line = self.checks.iter().find(|it| it.check.line.to_string() == wanted);
        let with_id = || self.checks.iter().find(|it| it.check.id.to_string().starts_with(wanted));
        let id = on_line.or_else(with_id).map(|it| it.check.id);
        self.checks.retain(|it| Some(it.check.id) == id);
        id.is_some()
    }
}

/// Finds the archive's entry for each call among one session's hits.
fn add_references(hits: &mut [Hit], archive: &Archive) -> Result<()> {
    let Some(first) = hits.first() else { return Ok(()) };
    let session = Some(first.session.clone());
    let calls =
        archive.entries(&Filter { session, roles: vec![Role::Call], ..Filter::default() })?;
    for hit in hits {
        // A replay moves records with equal times a little apart.
        let same = calls.iter().filter(|call| {
            Some(&call.tool.name) == hit.tool.as_ref() && call.at.abs_diff(hit.at) < 1000
        });
        let nearest = same.min_by_key(|call| call.at.abs_diff(hit.at));
        hit.reference = nearest.map(|call| call.reference.to_string());
    }
    Ok(())
}

impl CheckReport {
    fn new(check: WrittenCheck, replay: &Replay<'_>, replayed: &Replayed) -> Self {
        let entry = replay.entries.iter().find(|it| it.entry.id == check.id);
        let standing = match entry.map(|entry| &entry.quoted) {
            Some(Some(quoted)) if quoted.is_in_force => Standing::InForce,
            Some(None) => Standing::Lapsed,
            Some(Some(_)) | None => Standing::Dropped,
        };
        let trials = check.try_examples().into_iter();
        let failures = trials.filter_map(|it| Some(Fault { line: it.line, cause: it.failure? }));
        let mut hits = Vec::from_iter(replayed.hits().filter(|it| it.check == check.id).cloned());
        hits.sort_by_key(|hit| Reverse(hit.at));
        let is_counted = standing == Standing::InForce
            && replay.counted_duties.iter().any(|(id, _)| *id == check.id);
        let met = replayed.sessions.iter().flat_map(|session| &session.duties_met);
        Self {
            met: is_counted.then(|| met.filter(|(id, _)| *id == check.id).count()),
            of_sessions: replayed.sessions.len(),
            failures: failures.collect(),
            check,
            standing,
            hits,
        }
    }

    /// The commands that ran between a change and a hit, each with the number of such hits. The
    /// commonest comes first.
    pub fn ran_between(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::new();
        for hit in &self.hits {
            let names: BTreeSet<String> = hit.ran_between.iter().map(|it| name_of(it)).collect();
            for name in names {
                *counts.entry(name).or_default() += 1;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts
    }

    /// Why the project may not live by the rule.
    pub fn warning(&self) -> Option<&'static str> {
        let is_rare = |met: usize| {
            let occasions = met + self.hits.len();
            occasions >= MIN_SAMPLE && met * RARELY <= occasions
        };
        if self.met.is_some_and(is_rare) {
            Some(
                "its step was almost never taken. Unless `needs` lacks the way in which it is done here, \
                 the project may not follow this rule: ask the user",
            )
        } else if self.of_sessions >= MIN_SAMPLE
            && sessions_among(&self.hits) * 2 > self.of_sessions
        {
            Some(
                "it fires in most sessions. Unless it is wider than its rule, the project may not follow \
                 this rule: ask the user",
            )
        } else {
            None
        }
    }

    pub fn json(&self) -> impl Serialize {
        let failures = self.failures.iter().map(|it| json!({"line": it.line, "reason": it.cause}));
        let between = self.ran_between().into_iter();
        let between = between.map(|(command, hits)| json!({"command": command, "hits": hits}));
        json!({
            "rule": self.check.quotation, "examples": self.failures.is_empty(), "hits": self.hits.len(),
            "id": self.check.id.to_string(), "line": self.check.line, "then": self.check.effect.name(),
            "lapsed": self.standing == Standing::Lapsed, "in_force": self.standing == Standing::InForce,
            "failures": Vec::from_iter(failures),
            "sessions": sessions_among(&self.hits), "of_sessions": self.of_sessions,
            "step_taken": self.met, "ran_between": Vec::from_iter(between),
            "warning": self.warning(), "calls": self.hits,
        })
    }
}

/// A command's program and the plain words that follow, such as `npm run lint`.
fn name_of(command: &str) -> String {
    let is_plain = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|it| it.is_alphanumeric() || "-_:".contains(it))
    };
    let mut words = command.split(' ').take(MAX_COMMAND_WORDS);
    let program = words.next();
    // What an interpreter runs says more than its name.
    let first = words.next().filter(|word| !word.starts_with('-'));
    let rest = words.take_while(|word| first.as_ref().is_some_and(is_plain) && is_plain(word));
    Vec::from_iter(program.into_iter().chain(first).chain(rest)).join(" ")
}
