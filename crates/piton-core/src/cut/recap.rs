//! What an agent has each in a whole session, as lists: its files, its commands, its errors and what
//! it has left running.

use std::collections::{HashMap, HashSet};

use super::excerpts::{GAP, entry};
use crate::own_output::digest::{CHANGED, COMMANDS, ERRORS, READ, RUNNING};
use crate::wire::estimate;
use crate::{Id, prose};

const MAX_ERRORS: usize = 3;
const MAX_RESULT_LEN: usize = 450;
const MAX_CALL_LEN: usize = 160;
/// A use that is this many calls old counts half as much as the latest.
const HALF_WEIGHT_AGE: f64 = 20.0;

/// One tool call, with every text masked.
#[derive(Clone, Debug, Default)]
pub struct PastCall {
    /// A hash of the host's id for it.
    pub id: u64,
    /// A shell call's script, or another call's tool and arguments.
    pub text: String,
    pub is_command: bool,
    /// The files that it changed, or would have.
    pub changed: Vec<String>,
    pub read: Vec<String>,
    /// False if it was refused, or was an edit that failed.
    pub has_run: bool,
    /// The reference of its result.
    pub result: Option<Id>,
    /// Its result, if it failed. Empty if that is not to be quoted.
    pub error: Option<String>,
    /// If the user refused it, what its result quotes of the user, which may be nothing.
    pub refusal: Option<String>,
    /// Its result, if it started work in the background that may still run.
    pub running: Option<String>,
}

/// The lists for `calls`, which are oldest first, in about `tokens`. They leave out the commands of
/// the calls that are `quoted` or `kept`, and the errors of those that are kept.
pub(super) fn recap(
    calls: &[PastCall],
    quoted: &HashSet<u64>,
    kept: &HashSet<u64>,
    tokens: usize,
) -> Vec<String> {
    let each = || calls.iter().enumerate().filter(|(_, call)| call.has_run);
    let changed = uses(each().flat_map(|(at, call)| call.changed.iter().map(move |it| (at, it))));
    let mut read = uses(each().flat_map(|(at, call)| call.read.iter().map(move |it| (at, it))));
    read.retain(|path, _| !changed.contains_key(path));
    let scripts = calls.iter().enumerate().filter(|(_, call)| call.is_command);
    let mut commands = uses(scripts.map(|(at, call)| (at, &call.text)));
    commands.retain(|_, places| !quoted.contains(&calls[last(places)].id));

    // Each list may take a share of what those before it have left.
    let mut left = tokens;
    let mut section = |heading: &str, share: f64, lines: Vec<(usize, String)>| {
        let text = fitting(heading, lines, (left as f64 * share) as usize);
        left = left.saturating_sub(estimate(text.as_bytes()));
        text
    };
    let path_line = |path: &str, _| format!("- {}", printable(path));
    let command_line = |_: &str, at: usize| {
        let outcome = if calls[at].error.is_some() { "failed" } else { "ran" };
        entry(&label(outcome, &calls[at]), &start_of(&calls[at].text))
    };
    let running = section(RUNNING, 0.3, running(calls, kept));
    let changed = section(CHANGED, 0.5, ranked(changed, calls.len(), path_line));
    let errors = section(ERRORS, 0.3, errors(calls, kept));
    let read = section(READ, 0.4, ranked(read, calls.len(), path_line));
    let commands = section(COMMANDS, 0.7, ranked(commands, calls.len(), command_line));
    [changed, read, commands, errors, running].into_iter().filter(|text| !text.is_empty()).collect()
}

/// For each text, the places of the calls that used it, in order.
type Uses<'a> = HashMap<&'a str, Vec<usize>>;

fn uses<'a>(each: impl Iterator<Item = (usize, &'a String)>) -> Uses<'a> {
    let mut uses = Uses::new();
    for (at, text) in each {
        uses.entry(text).or_default().push(at);
    }
    uses
}

fn last(places: &[usize]) -> usize {
    places.last().copied().unwrap_or_default()
}

/// A line for each text with the place of its last use. What was used often and lately is first,
/// as it is likeliest to be needed again.
fn ranked(
    uses: Uses<'_>,
    calls: usize,
    line: impl Fn(&str, usize) -> String,
) -> Vec<(usize, String)> {
    let weight = |&at: &usize| 1.0 / (1.0 + (calls - 1 - at) as f64 / HALF_WEIGHT_AGE);
    let scored =
        uses.iter().map(|(&text, at)| (at.iter().map(weight).sum::<f64>(), text, last(at)));
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.into_iter().map(|(_, text, at)| (at, line(text, at))).collect()
}

/// The errors with their calls and places, latest first, without those of a call that was made again
/// or of a file that was then changed.
pub(super) fn open_errors(calls: &[PastCall]) -> impl Iterator<Item = (usize, &PastCall, &str)> {
    let mut later = HashSet::new();
    let latest = calls.iter().enumerate().rev().filter(move |&(_, call)| {
        let by_file = !call.is_command && !call.changed.is_empty();
        later.insert(if by_file { &call.changed[0] } else { &call.text })
    });
    latest.filter_map(|(at, call)| {
        Some((at, call, call.error.as_deref().filter(|error| !error.is_empty())?))
    })
}

fn errors(calls: &[PastCall], kept: &HashSet<u64>) -> Vec<(usize, String)> {
    let lost = open_errors(calls).filter(|(_, call, _)| !kept.contains(&call.id));
    lost.map(|(at, call, error)| (at, with_result("error", call, error))).take(MAX_ERRORS).collect()
}

fn running(calls: &[PastCall], kept: &HashSet<u64>) -> Vec<(usize, String)> {
    let latest = calls.iter().enumerate().rev().filter(|(_, call)| !kept.contains(&call.id));
    latest
        .filter_map(|(at, call)| Some((at, with_result("started", call, call.running.as_ref()?))))
        .collect()
}

fn with_result(word: &str, call: &PastCall, result: &str) -> String {
    entry(&label(word, call), &format!("{}\n{}", start_of(&call.text), both_ends(result.trim())))
}

/// A heading with the first of `lines` that fit in `tokens`, latest first. Empty if none does.
fn fitting(heading: &str, mut lines: Vec<(usize, String)>, tokens: usize) -> String {
    let (count, mut used) = (lines.len(), estimate(heading.as_bytes()));
    let fits = |(_, line): &&(usize, String)| {
        used += estimate(line.as_bytes()) + 1;
        used <= tokens
    };
    lines.truncate(lines.iter().take_while(fits).count());
    if lines.is_empty() {
        return String::new();
    }
    lines.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    let mut text = heading.to_owned();
    for (_, line) in &lines {
        text += "\n";
        text += line;
    }
    if lines.len() < count {
        text += &format!("\n(and {} more)", count - lines.len());
    }
    text
}

/// A path that cannot start a line of its own.
pub(super) fn printable(path: &str) -> String {
    path.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), "\u{fffd}")
}

fn label(word: &str, call: &PastCall) -> String {
    call.result.map_or(word.to_owned(), |reference| format!("{word} {reference}"))
}

fn start_of(call: &str) -> String {
    let start = &call[..prose::floor_boundary(call, MAX_CALL_LEN)];
    if start.len() < call.len() { format!("{start}{GAP}") } else { call.to_owned() }
}

/// A program says what went wrong as it stops, so more is kept of the end.
pub(super) fn both_ends(result: &str) -> String {
    if result.len() <= MAX_RESULT_LEN {
        return result.to_owned();
    }
    let start = &result[..prose::floor_boundary(result, MAX_RESULT_LEN / 3)];
    let end = &result[prose::floor_boundary(result, result.len() - MAX_RESULT_LEN * 2 / 3)..];
    format!("{start}{GAP}{end}")
}
