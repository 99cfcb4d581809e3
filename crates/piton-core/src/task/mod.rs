//! The task: the user's last real request, and the steps of the conversation that followed it.
//! Briefs and digests share this.
//!
//! The end of a turn does not finish a task. Work may go on in the background, and the next prompt
//! often only says "yes".

mod follow_up;
mod picking_up;

pub(crate) use follow_up::also_sets_task;
use follow_up::{PromptRole, content_words, role_of};
pub use follow_up::{closing_question, is_short_answer};
pub use picking_up::{may_ask_for_earlier_work, names_no_work, subject_of};

use crate::Id;
use crate::brief::PromptText;

/// How many prompts are searched for the request.
pub const MAX_PROMPTS: usize = 32;
/// Follow-ups that have this many telling words between them say enough without the request.
const ENOUGH_WORDS: usize = 30;

/// Something that the user or the agent said.
#[derive(Clone, Debug)]
pub enum Step {
    /// `is_queued` if it arrived while the agent was working on the prompt before it.
    Prompt { prompt: PromptText, is_queued: bool },
    /// The agent's last words in a turn. They may be empty.
    Reply(String),
    /// A question that the agent asked in the middle of a turn.
    Question(String),
    /// The option that the user chose in answer. `id` is that of its item among the user's words.
    Choice { id: Id, text: String },
    /// A plan that the user approved, or only its title if the host gives the agent the rest.
    Plan(String),
}

/// The work in hand.
#[derive(Clone, Debug, Default)]
pub struct Task {
    /// Oldest first.
    pub steps: Vec<Step>,
    /// True if the agent is known not to have ended its turn after the last step.
    pub is_turn_open: bool,
    /// The entries of the agent's to-do list that it has not marked as done.
    pub todos: Vec<String>,
}

impl Task {
    /// The user's prompts, oldest first.
    pub fn prompts(&self) -> impl DoubleEndedIterator<Item = &PromptText> {
        self.steps.iter().filter_map(|step| match step {
            Step::Prompt { prompt, .. } => Some(prompt),
            _ => None,
        })
    }
}

/// The steps from the last real request on, oldest first. `newest_first` is read only that far back.
pub fn steps_in_progress(newest_first: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let mut older = newest_first.into_iter().peekable();
    let mut steps = Vec::new();
    let (mut prompts, mut words, mut has_work) = (0, 0, false);
    while let Some(step) = older.next() {
        let Step::Prompt { prompt, is_queued } = &step else {
            has_work |= matches!(step, Step::Choice { .. } | Step::Plan(_));
            // Of several turns in a row, such as notifications start, the last says where things stand.
            if !matches!((&step, steps.last()), (Step::Reply(_), Some(Step::Reply(_)))) {
                steps.push(step);
            }
            continue;
        };
        let reply_before = match older.peek() {
            Some(Step::Reply(reply)) => Some(reply.as_str()),
            _ => None,
        };
        let role = role_of(prompt, reply_before);
        prompts += 1;
        if role == PromptRole::RulesOnly {
            if prompts == 1 {
                steps.push(step);
            } else if reply_before.is_some() {
                // The agent's "noted" goes with it.
                steps.pop_if(|later| matches!(later, Step::Reply(_)));
            }
            continue;
        }
        let (words_after, is_queued) = (words, *is_queued);
        words += content_words(&prompt.text);
        has_work = true;
        steps.push(step);
        if role == PromptRole::Request && !is_queued {
            break;
        }
        if prompts >= MAX_PROMPTS || (!is_queued && words_after > 0 && words >= ENOUGH_WORDS) {
            steps.extend(older.next_if(|step| matches!(step, Step::Reply(_))));
            break;
        }
    }
    if !has_work {
        return Vec::new();
    }
    steps.reverse();
    steps
}
