//! The end of a session's work, in the form of a digest's lists.

use std::collections::HashSet;

use serde::Serialize;

use super::excerpts::entry;
use super::recap::{PastCall, both_ends, open_errors, printable};
use crate::display::abridged;
use crate::own_output::digest::{CHANGED, ERRORS};

const MAX_STEPS: usize = 8;
const MAX_FILES: usize = 20;
const MAX_FAILURES: usize = 2;
/// An older failure than this many calls is not shown.
const MAX_FAILURE_AGE: usize = 20;
const MAX_CALL_LEN: usize = 160;

/// Stands between a script's lines, which would otherwise read as one command.
const LINE_END: &str = " ↵ ";

const STEPS: &str = "Its last calls, oldest first, each with its output's reference:";
const TOUCHED: &str = "Files that the agent read or changed, roughly latest first:";

/// A call as it is shown.
#[derive(Clone, Debug, Serialize)]
pub struct ShownCall {
    /// The reference of its result, if it has one.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The start of its script or arguments on one line, or its tool and files.
    pub call: String,
    pub failed: bool,
    /// True if it failed because the user refused it.
    pub refused: bool,
    /// Both ends of its result, in the list of failures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LastSteps {
    /// The files that the session changed, latest first.
    pub changed: Vec<String>,
    /// For a session whose calls are not archived, the files that hooks saw it read or change.
    pub touched: Vec<String>,
    /// Oldest first.
    pub steps: Vec<ShownCall>,
    /// The recent failures that no later call made good, latest first.
    pub failures: Vec<ShownCall>,
}

impl LastSteps {
    /// `calls` are oldest first, and ran in `folder`.
    pub fn of(calls: &[PastCall], folder: &str, is_turn_open: bool) -> Self {
        let latest = |count: usize| &calls[calls.len().saturating_sub(count)..];
        let mut seen = HashSet::new();
        let changed = calls.iter().rev().filter(|call| call.has_run).flat_map(|call| &call.changed);
        let failure = |(call, error): (&PastCall, &str)| ShownCall {
            error: Some(both_ends(error.trim())),
            ..shown(call, folder)
        };
        let failures = open_failures(latest(MAX_FAILURE_AGE), is_turn_open);
        Self {
            changed: changed.filter(|path| seen.insert(*path)).cloned().collect(),
            touched: Vec::new(),
            steps: latest(MAX_STEPS).iter().map(|call| shown(call, folder)).collect(),
            failures: failures.take(MAX_FAILURES).map(failure).collect(),
        }
    }

    /// The lists that have entries, each under its heading.
    pub fn sections(&self) -> Vec<String> {
        let lists = [
            (CHANGED, file_lines(&self.changed)),
            (TOUCHED, file_lines(&self.touched)),
            (STEPS, self.steps.iter().map(ShownCall::line).collect()),
            (ERRORS, self.failures.iter().map(ShownCall::line).collect()),
        ];
        let filled = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled.map(|(heading, lines)| format!("{heading}\n{}", lines.join("\n"))).collect()
    }
}

impl ShownCall {
    fn line(&self) -> String {
        let label = match &self.reference {
            Some(reference) if self.refused => format!("refused {reference}"),
            Some(reference) if self.failed => format!("failed {reference}"),
            Some(reference) => format!("ran {reference}"),
            None => "no result".to_owned(),
        };
        match &self.error {
            Some(error) => entry(&label, &format!("{}\n{error}", self.call)),
            None => entry(&label, &self.call),
        }
    }
}

/// The failures that may still matter, latest first, each with what to quote of it.
fn open_failures(
    calls: &[PastCall],
    is_turn_open: bool,
) -> impl Iterator<Item = (&PastCall, &str)> {
    let last_success = calls.iter().rposition(|call| call.is_command && call.error.is_none());
    open_errors(calls).filter_map(move |(place, call, error)| match &call.refusal {
        // The rest of a refusal tells its reader to stop and wait.
        Some(words) => (!words.is_empty()).then_some((call, words.as_str())),
        // A look-up that failed leaves nothing to mend.
        None if !call.is_command && call.changed.is_empty() && place + 1 < calls.len() => None,
        // If the agent went on and ended its turn, its reply says what became of a failure.
        None => (is_turn_open || Some(place) > last_success).then_some((call, error)),
    })
}

fn shown(call: &PastCall, folder: &str) -> ShownCall {
    let (tool, arguments) = call.text.split_once(' ').unwrap_or_default();
    let is_search = ["\"pattern\"", "\"query\""].iter().any(|field| arguments.contains(field));
    let text = if call.is_command {
        // Some agents start every script by going to where they are.
        let rest = call.text.strip_prefix("cd ").and_then(|rest| rest.strip_prefix(folder));
        let rest =
            rest.and_then(|it| [" &&", ";", "\n"].iter().find_map(|end| it.strip_prefix(end)));
        let lines = rest.unwrap_or(&call.text).lines().filter(|line| !line.trim().is_empty());
        Vec::from_iter(lines).join(LINE_END)
    } else if !call.changed.is_empty() {
        format!("{tool} {}", call.changed.join(" "))
    } else if !call.read.is_empty() && !is_search {
        format!("{tool} {}", call.read.join(" "))
    } else {
        call.text.replace(&format!("\"{folder}/"), "\"")
    };
    ShownCall {
        reference: call.result.map(|reference| reference.to_string()),
        call: abridged(&text, MAX_CALL_LEN),
        failed: call.error.is_some(),
        refused: call.refusal.is_some(),
        error: None,
    }
}

fn file_lines(paths: &[String]) -> Vec<String> {
    let line = |path: &String| format!("- {}", printable(path));
    let mut lines = Vec::from_iter(paths.iter().take(MAX_FILES).map(line));
    if paths.len() > MAX_FILES {
        lines.push(format!("(and {} more)", paths.len() - MAX_FILES));
    }
    lines
}
