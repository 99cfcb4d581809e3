//! Puts the user's prompts and the agent's words of a session in order, to find the task and what
//! each short answer refers to.

use std::collections::HashMap;

use piton_core::brief::PromptText;
use piton_core::checks::CheckOrigin;
use piton_core::display::abridged;
use piton_core::task::{self, Step, Task};
use piton_core::{Id, Item};
use piton_store::{
    AgentWords, AgentWordsKind, Ledger, OutlinedPrompt, Result, Rule, RuleOrigin, RuleState,
    SessionId,
};

use super::Conversation;

/// Outside the task, a question is quoted up to this many characters.
const MAX_QUESTION_LEN: usize = 300;

enum Entry {
    Prompt { prompt: OutlinedPrompt, is_queued: bool },
    Agent(AgentWords),
}

pub(super) struct Dialogue<'a> {
    ledger: &'a Ledger,
    session: SessionId,
    /// Oldest first.
    entries: Vec<Entry>,
}

impl Conversation<'_> {
    pub(super) fn dialogue(&self) -> Result<Dialogue<'_>> {
        let mut entries =
            Vec::from_iter(self.ledger.agent_words(self.session.id)?.into_iter().map(Entry::Agent));
        let mut last_turn = None;
        for prompt in self.ledger.prompt_outline(&self.session)? {
            let is_queued = prompt.turn.is_some() && prompt.turn == last_turn;
            last_turn.clone_from(&prompt.turn);
            entries.push(Entry::Prompt { prompt, is_queued });
        }
        // The sort is stable, so a question stays before the answer that has the same time.
        entries.sort_by_key(|entry| match entry {
            Entry::Prompt { prompt, .. } => prompt.said_at,
            Entry::Agent(words) => words.at,
        });
        Ok(Dialogue { ledger: self.ledger, session: self.session.id, entries })
    }
}

impl Dialogue<'_> {
    pub(super) fn task(&self) -> Result<Task> {
        // Long prompts are read only as far back as the task goes.
        let mut fault = None;
        let entries = self.entries.iter().rev();
        let steps =
            entries.map_while(|entry| self.steps_of(entry).map_err(|it| fault = Some(it)).ok());
        let steps = task::steps_in_progress(steps.flat_map(|steps| steps.into_iter().rev()));
        if let Some(fault) = fault {
            return Err(fault);
        }
        let is_turn_open = steps.last().is_some_and(|last| !matches!(last, Step::Reply(_)));
        Ok(Task { steps, is_turn_open, todos: self.ledger.open_todos(self.session)? })
    }

    /// The last plan that the user approved.
    pub(super) fn last_plan(&self) -> Option<String> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Agent(AgentWords { kind: AgentWordsKind::Plan, text, .. }) => Some(text.clone()),
            _ => None,
        })
    }

    fn steps_of(&self, entry: &Entry) -> Result<Vec<Step>> {
        Ok(match entry {
            &Entry::Prompt { prompt: OutlinedPrompt { id, ref short_text, .. }, is_queued } => {
                let text = match short_text {
                    Some(text) => text.clone(),
                    None => {
                        self.ledger.prompts(&(id..=id))?.pop().map(|it| it.text).unwrap_or_default()
                    }
                };
                vec![Step::Prompt { prompt: PromptText { reference: id, text }, is_queued }]
            }
            Entry::Agent(AgentWords { kind, text, .. }) => match kind {
                AgentWordsKind::Reply => vec![Step::Reply(text.clone())],
                AgentWordsKind::Plan => vec![Step::Plan(text.clone())],
                AgentWordsKind::Question { is_typed: true, .. } => {
                    vec![Step::Question(text.clone())]
                }
                AgentWordsKind::Question { answer, .. } => {
                    let choice =
                        Step::Choice { id: Id::of_rule(text, answer), text: answer.clone() };
                    vec![Step::Question(text.clone()), choice]
                }
            },
        })
    }

    /// The agent's question for each prompt or choice that answers one, by its reference.
    pub(super) fn questions(&self) -> HashMap<Id, String> {
        let mut questions = HashMap::new();
        for (place, entry) in self.entries.iter().enumerate() {
            let Entry::Agent(AgentWords { kind, text, at }) = entry else { continue };
            let next_prompt = match self.entries.get(place + 1) {
                Some(Entry::Prompt { prompt, .. }) => Some(prompt),
                _ => None,
            };
            let asked = match kind {
                AgentWordsKind::Question { answer, is_typed: false } => {
                    Some((Id::of_rule(text, answer), text.as_str()))
                }
                AgentWordsKind::Question { .. } => {
                    next_prompt.filter(|it| it.said_at == *at).map(|it| (it.id, text.as_str()))
                }
                AgentWordsKind::Reply => next_prompt
                    .filter(|it| it.short_text.as_deref().is_some_and(task::is_short_answer))
                    .and_then(|it| Some((it.id, task::closing_question(text)?))),
                AgentWordsKind::Plan => None,
            };
            questions
                .extend(asked.map(|(id, question)| (id, abridged(question, MAX_QUESTION_LEN))));
        }
        questions
    }

    /// The options that the user chose, as they stand among the user's own words.
    pub(super) fn choices(&self) -> impl Iterator<Item = Rule> {
        self.entries.iter().filter_map(|entry| {
            let Entry::Agent(AgentWords { kind, text, at }) = entry else { return None };
            let AgentWordsKind::Question { answer, is_typed: false } = kind else { return None };
            let item = Item::chosen(text, answer);
            Some(Rule {
                origin: RuleOrigin::Prompt(item.id),
                item,
                state: RuleState::Active,
                said_at: *at,
                ended_at: None,
                limits: None,
                basis: CheckOrigin::Explicit(Vec::new()),
            })
        })
    }
}

/// Leaves only the first line of each plan, for a host that gives the agent the plan itself.
pub(super) fn keep_only_titles(task: &mut Task) {
    for step in &mut task.steps {
        if let Step::Plan(plan) = step {
            plan.truncate(plan.find('\n').unwrap_or(plan.len()));
        }
    }
}
