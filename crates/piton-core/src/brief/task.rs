//! The task as a brief shows it: a short dialogue. The user's prompts are verbatim, except for long
//! pastes, lifted rules and the rules that stand above it. The agent's words are set off as quotations.

use std::collections::HashSet;
use std::ops::Range;

use piton_text::statements;

use super::{Material, PromptText, length};
use crate::item::Item;
use crate::own_output::brief::TASK;
use crate::prompt::{self, Voice};
use crate::task::{Step, also_sets_task, closing_question};
use crate::{Id, prose};

/// Where the task is short of room, a longer paste is replaced by a reference to it.
const MAX_PASTE_LEN: usize = 1500;
/// How much is shown of the agent's last replies, newest first. Older ones give only their question.
const REPLY_LENS: [usize; 2] = [3000, 1500];
const MAX_TODOS: usize = 20;
const GAP: &str = "[…]";
const LISTED: &str = "[a rule, listed above]";

const USER: &str = "User: ";
const USER_CHOSE: &str = "User chose: ";
const USER_APPROVED: &str = "User approved the agent's plan.";
const AGENT_ENDED: &str = "Agent ended its turn.";
const AGENT_REPLIED: &str = "Agent ended its turn, saying:";
const AGENT_WORKING: &str = "Agent has not ended this turn.";
const AGENT_ASKED: &str = "Agent asked:";
const AGENT_TODOS: &str = "Agent's own to-do list still has these open:";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    /// With the prompt's reference, if the words are a prompt's.
    User(Option<Id>),
    /// The agent wrote it and the user approved it.
    Plan,
    Agent,
}

/// One step of the dialogue.
struct Speech {
    label: &'static str,
    speaker: Speaker,
    text: String,
}

#[derive(Default)]
pub(super) struct TaskText {
    speeches: Vec<Speech>,
    /// The statements that need not be repeated elsewhere in the brief.
    shown: HashSet<Id>,
    /// The longest prompt that had to be clipped.
    pub(super) cut: Option<Id>,
}

impl TaskText {
    /// `guaranteed_length` is how much of the brief the task is sure to get.
    pub(super) fn new(material: &Material, guaranteed_length: usize) -> Self {
        let prompts_length: usize = material.task.prompts().map(|it| length(&it.text)).sum();
        let keeps_pastes = material.keeps_pastes || prompts_length <= guaranteed_length / 2;
        let mut task = Self::default();
        let mut seen = HashSet::new();
        let said = material.groups.iter().flat_map(|group| &group.entries);
        let rules = said.filter(|entry| entry.prompt.is_some() && entry.item.triage.pinned);
        let listed = HashSet::from_iter(rules.map(|entry| entry.item.id));
        let mut later_replies =
            material.task.steps.iter().filter(|step| matches!(step, Step::Reply(_))).count();
        for step in &material.task.steps {
            match step {
                Step::Prompt { prompt, .. } => {
                    let (text, items) = excerpt(prompt, &material.withheld, &listed, keeps_pastes);
                    // A transcript can repeat a prompt with the host's additions around it.
                    if items.iter().filter(|item| seen.insert(item.id)).count() > 0 {
                        task.add(USER, Speaker::User(Some(prompt.reference)), &text);
                    }
                    task.shown
                        .extend(items.iter().map(|it| it.id).filter(|id| !listed.contains(id)));
                }
                Step::Choice { id, text } => {
                    task.shown.insert(*id);
                    task.add(USER_CHOSE, Speaker::User(None), text);
                }
                Step::Plan(plan) => {
                    task.add(USER_APPROVED, Speaker::Plan, &without_ended(plan, material));
                }
                Step::Question(question) => {
                    task.add(AGENT_ASKED, Speaker::Agent, &without_ended(question, material));
                }
                Step::Reply(reply) => {
                    seen.clear();
                    later_replies -= 1;
                    let reply = without_ended(reply, material);
                    let text = match REPLY_LENS.get(later_replies) {
                        Some(&limit) => clipped(&reply, limit, Speaker::Agent),
                        None => closing_question(&reply).unwrap_or_default().to_owned(),
                    };
                    let label = if text.trim().is_empty() { AGENT_ENDED } else { AGENT_REPLIED };
                    task.add(label, Speaker::Agent, &text);
                }
            }
        }
        let is_all_lifted = material.task.prompts().next().is_some()
            && task.speeches.iter().all(|speech| speech.speaker == Speaker::Agent);
        if is_all_lifted {
            task.speeches.clear();
        } else if material.task.is_turn_open {
            task.add(AGENT_WORKING, Speaker::Agent, "");
        }
        if !material.task.todos.is_empty() {
            let todos = material.task.todos.iter().take(MAX_TODOS);
            let list = String::from_iter(todos.map(|todo| format!("- {todo}\n")));
            task.add(AGENT_TODOS, Speaker::Agent, &without_ended(&list, material));
        }
        task.shorten(guaranteed_length, guaranteed_length / 8, |speaker| speaker == Speaker::Agent);
        if task.length() > guaranteed_length {
            // It may still be clipped.
            task.shown.clear();
        }
        task
    }

    fn add(&mut self, label: &'static str, speaker: Speaker, text: &str) {
        self.speeches.push(Speech { label, speaker, text: text.trim().to_owned() });
    }

    /// True if the task already shows `item`, so that the brief need not list it.
    pub(super) fn shows(&self, item: &Item) -> bool {
        self.shown.contains(&item.id) && self.speeches.iter().any(|it| item.is_in(&it.text))
    }

    /// The dialogue, without its heading.
    pub(super) fn text(&self) -> String {
        let mut lines = Vec::new();
        for Speech { label, speaker, text } in &self.speeches {
            if let Speaker::User(_) = speaker {
                lines.push(format!("{label}{text}"));
            } else {
                lines.push((*label).to_owned());
                let quoted = text.lines().filter(|line| !line.trim().is_empty());
                lines.extend(quoted.map(|line| format!("> {line}")));
            }
        }
        lines.join("\n")
    }

    pub(super) fn section(&self) -> String {
        if self.speeches.is_empty() {
            String::new()
        } else {
            format!("\n\n{TASK}\n{}", self.text())
        }
    }

    pub(super) fn length(&self) -> usize {
        length(&self.section())
    }

    /// Makes the section fit in `limit`, by clipping the longest speeches and then dropping the oldest.
    pub(super) fn clip_to(&mut self, limit: usize) {
        const MIN_SPEECH_LEN: usize = 80;
        self.shorten(limit, MIN_SPEECH_LEN, |_| true);
        while !self.speeches.is_empty() && self.length() > limit {
            if let Speaker::User(Some(reference)) = self.speeches.remove(0).speaker {
                self.cut.get_or_insert(reference);
            }
        }
    }

    /// Clips the longest speeches of some speakers until the section fits, but none below `min_len`.
    fn shorten(&mut self, limit: usize, min_len: usize, may_clip: impl Fn(Speaker) -> bool) {
        let mut max_len = limit;
        while self.length() > limit && max_len >= min_len.max(1) {
            for speech in self.speeches.iter_mut().filter(|speech| may_clip(speech.speaker)) {
                if length(&speech.text) > max_len {
                    speech.text = clipped(&speech.text, max_len, speech.speaker);
                    if let Speaker::User(Some(reference)) = speech.speaker {
                        self.cut.get_or_insert(reference);
                    }
                }
            }
            max_len = max_len * 7 / 8;
        }
    }
}

/// A prompt's text without the host's parts and the rules that are `withheld` or `listed`, and its
/// statements that are not withheld.
fn excerpt(
    prompt: &PromptText,
    withheld: &HashSet<Id>,
    listed: &HashSet<Id>,
    keeps_pastes: bool,
) -> (String, Vec<Item>) {
    let regions = prompt::regions(&prompt.text);
    let statements = prompt::split(&prompt.text, &regions, prompt.reference);
    let mut gaps: Vec<(Range<usize>, String)> = Vec::new();
    for region in regions {
        let words = &prompt.text[region.range.clone()];
        match region.voice {
            Voice::Host => gaps.push((region.range, String::new())),
            Voice::Pasted | Voice::Quoted if words.len() > MAX_PASTE_LEN && !keeps_pastes => {
                gaps.push((region.range, prompt::reference_to(words, prompt.reference)));
            }
            _ => {}
        }
    }
    let (lifted, kept): (Vec<_>, Vec<_>) =
        statements.into_iter().partition(|statement| withheld.contains(&statement.item.id));
    gaps.extend(lifted.into_iter().map(|statement| (statement.range, GAP.to_owned())));
    let above =
        kept.iter().filter(|it| listed.contains(&it.item.id) && !also_sets_task(&it.item.text));
    gaps.extend(above.map(|statement| (statement.range.clone(), LISTED.to_owned())));
    (with_gaps(&prompt.text, gaps), kept.into_iter().map(|statement| statement.item).collect())
}

fn with_gaps(text: &str, mut gaps: Vec<(Range<usize>, String)>) -> String {
    gaps.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut result = String::new();
    let mut at = 0;
    for (range, replacement) in gaps {
        if range.start >= at {
            result += &text[at..range.start];
            result += &replacement;
            at = range.end;
        }
    }
    result + &text[at..]
}

/// The agent's words without the lines that repeat a lifted rule.
pub(crate) fn without_ended(text: &str, material: &Material) -> String {
    let lines = text.lines().map(|line| if material.repeats_ended(line) { GAP } else { line });
    Vec::from_iter(lines).join("\n")
}

/// Whole statements from both ends of a text, within `limit`. A request makes its point early, and
/// a reply has its options and its question at the end.
fn clipped(text: &str, limit: usize, speaker: Speaker) -> String {
    if length(text) <= limit {
        return text.to_owned();
    }
    let room = limit.saturating_sub(length(GAP) + 2);
    let head_room = if speaker == Speaker::Agent { room / 4 } else { room * 2 / 3 };
    let pieces = if speaker == Speaker::Agent {
        let lines = text.lines().map(|line| (line, prose::offset_in(text, line)));
        let sentences = lines.flat_map(|(line, start)| {
            prose::sentences(line).into_iter().map(move |range| prose::shift(range, start))
        });
        sentences.collect()
    } else {
        statements::split(text)
    };
    let head_count = pieces.partition_point(|range| length(&text[..range.end]) <= head_room);
    let head = pieces[..head_count].last().map_or("", |range| &text[..range.end]);
    let rest = &pieces[head_count..];
    let dropped = rest.partition_point(|range| length(&text[range.start..]) > room - length(head));
    let tail = rest.get(dropped).map_or("", |range| &text[range.start..]);
    format!("{}\n{GAP}\n{}", head.trim_end_matches(GAP).trim(), tail.trim_start_matches(GAP).trim())
        .trim()
        .to_owned()
}
