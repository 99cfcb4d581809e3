//! Recognises a plan that a model wrote, which a host sends as a prompt once the user approves it.
//!
//! The user approved the work and did not dictate its sentences, so a plan forbids and permits
//! nothing: a rule that one of its steps would break still stops that step.

use super::voices::{PromptLine, Voice, heading};
use super::{Statement, asides, paste};
use crate::item::{Item, Kind};
use crate::{Id, display, prose, triage};
use piton_text::cues::{self, Words};

/// The words with which hosts hand over a plan.
const HOST_OPENINGS: &[&str] = &[
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan below",
];
/// Other apps word it differently, so any short line with one of these and "plan" may do.
const STARTING: &[&str] = &[
    "implement", "execute", "carry out", "proceed with", "go ahead with", "follow", "approved",
    "accepted",
];
const MAX_OPENING_LEN: usize = 300;
/// How the lines start that a host adds after a plan.
const HOST_NOTES: &[&str] = &[
    "If you need specific details from before exiting plan mode",
    "If this plan can be broken down into multiple independent tasks",
];
/// What the user typed when approving comes last, after this label.
const FEEDBACK: &str = "User feedback on this plan:";

/// How the statement that stands for a plan starts.
pub(super) const REFERENCE_START: &str = "[approved plan";

const MAX_TITLE_LEN: usize = 100;
/// Ranks a plan with the tasks that the user typed.
const SCORE: f64 = 0.3;

pub(super) fn mark(lines: &mut Vec<PromptLine<'_>>) {
    let Some(start) = (0..lines.len()).find(|&index| opens_plan(&lines[index..])) else { return };
    let is_note = |line: &PromptLine<'_>| HOST_NOTES.iter().any(|note| starts(line.text, note));
    let feedback = (start + 1..lines.len()).rfind(|&index| starts(lines[index].text, FEEDBACK));
    let end = feedback.unwrap_or(lines.len());
    let note = (start + 1..end).find(|&index| is_note(&lines[index]));
    let plan_end = note.or(feedback).unwrap_or_else(|| {
        let end = lines.iter().rposition(|line| line.voice != Voice::Host).map_or(end, |at| at + 1);
        let typed = end - asides::words_after_document(&lines[start + 1..end.max(start + 1)]);
        // A model's own closing words also say "I" and ask questions.
        (typed..end).find(|&index| asides::is_afterthought(lines[index].text)).unwrap_or(end)
    });
    for line in &mut lines[start..plan_end] {
        line.voice = Voice::Plan;
    }
    for line in lines[plan_end..end].iter_mut().filter(|line| is_note(line)) {
        line.voice = Voice::Host;
    }
    if let Some(index) = feedback {
        let (label, words) = lines[index].text.split_at(FEEDBACK.len());
        lines[index] = PromptLine::new(label, Voice::Host, true);
        if !words.trim().is_empty() {
            lines.insert(index + 1, PromptLine::new(words.trim(), Voice::Own, true));
        }
    }
}

fn opens_plan(lines: &[PromptLine<'_>]) -> bool {
    let [opening, next, ..] = lines else { return false };
    if opening.voice != Voice::Own {
        return false;
    }
    let has_title = heading(next.text).is_some()
        || next.text.starts_with("**")
        || next.text.starts_with("<proposed_plan>");
    // A person who types these words goes on with their own steps in the next line.
    if HOST_OPENINGS.iter().any(|words| starts(opening.text, words)) {
        return has_title || next.starts_paragraph || opening.text == HOST_OPENINGS[1];
    }
    if !has_title || opening.text.contains(['"', '“']) || opening.text.len() > MAX_OPENING_LEN {
        return false;
    }
    // The line must say nothing else, or a rule in it would be lost.
    let words = Words::new(opening.text);
    words.contains_any(&["plan"])
        && words.contains_any(STARTING)
        && !words.contains_any(&["my", "i wrote"])
        && !cues::is_directive(opening.text)
}

fn starts(line: &str, words: &str) -> bool {
    line.get(..words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words))
}

/// The one item that stands for a plan once it is no longer the task.
pub(super) fn statement(plan: &str, prompt: Id) -> Statement {
    let mut lines = plan.lines().map(str::trim).filter(|line| !line.is_empty()).skip(1);
    let first_line = lines.clone().next().unwrap_or_default();
    let title = lines.find_map(heading).unwrap_or(prose::without_bullet(first_line));
    let title = display::abridged(title, MAX_TITLE_LEN);
    let text = format!("{REFERENCE_START} \"{title}\": `piton show {prompt}` prints it]");
    let item = Item::new("", &text, 0, triage::carried(Kind::Episodic, SCORE));
    paste::carried(Item { pasted: true, ..item }, 0..0)
}
