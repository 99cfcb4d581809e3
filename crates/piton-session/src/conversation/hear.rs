//! Takes in the dialogue between the user and the main agent, from a hook or from the transcript.
//! Most events arrive both ways, and count once.

use piton_core::Masked;
use piton_core::words::{find_terms, query_terms};
use piton_hosts::dialogue::{Answer, DialogueEvent, Prompt, PromptSource, TodoChange};
use piton_store::{AgentWordsKind, Heard, Micros, Result};
use tracing::info;

use super::capture::{Captured, Timing};
use super::{Conversation, Outcome};

impl Conversation<'_> {
    /// Stores what has just happened, and only then tells the user what was pinned. Returns the
    /// texts that were taken as the user's.
    pub fn hear(&self, events: &[DialogueEvent], outcome: &mut Outcome) -> Result<Vec<Masked>> {
        let mut captured = Captured::default();
        let heard = Heard { at: self.env.now, turn: None, is_from_transcript: false };
        for event in events {
            self.record_event(event, heard, &mut captured)?;
        }
        self.ledger.commit()?;
        captured.announce(outcome);
        Ok(captured.texts)
    }

    /// Like [`Conversation::hear`], for a prompt about which the host says nothing more.
    pub fn record_prompt(
        &self,
        text: &str,
        turn: Option<&str>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let (text, turn) = (text.to_owned(), turn.map(str::to_owned));
        let prompt = Prompt { text, turn, source: PromptSource::Unknown };
        self.hear(&[DialogueEvent::Prompt(prompt)], outcome).map(drop)
    }

    pub(super) fn record_event(
        &self,
        event: &DialogueEvent,
        heard: Heard<'_>,
        captured: &mut Captured,
    ) -> Result<()> {
        let (ledger, session, at) = (self.ledger, &self.session, heard.at);
        match event {
            DialogueEvent::Prompt(prompt) => {
                if self.is_from_user(prompt, at)? {
                    let heard = Heard { turn: prompt.turn.as_deref(), ..heard };
                    self.record_once(&prompt.text, heard, Timing::StartsTurn, captured)?;
                }
            }
            DialogueEvent::AgentWrote { text, outlasts_session } => {
                ledger.add_agent_text(session, text, *outlasts_session, at)?;
            }
            _ if self.is_subagent() => {}
            DialogueEvent::Comment(text) => {
                self.record_once(text, heard, Timing::DuringTurn, captured)?;
            }
            DialogueEvent::Answers(answers) => self.record_answers(answers, heard, captured)?,
            DialogueEvent::PlanApproved(plan) => {
                if ledger.add_agent_words(session, &AgentWordsKind::Plan, plan, heard)? {
                    ledger.amend_turn(session.id, at, |turn| turn.approve_plan(at))?;
                }
            }
            DialogueEvent::Reply(text) => {
                let text = piton_hosts::dialogue::shown_part_of(text);
                ledger.add_agent_words(session, &AgentWordsKind::Reply, text, heard)?;
            }
            DialogueEvent::Todos(TodoChange::Replace(open)) => {
                ledger.replace_todos(session, open, at)?;
            }
            DialogueEvent::Todos(TodoChange::Set { id, text, is_open }) => {
                ledger.set_todo(session, id, text.as_deref(), *is_open, at)?;
            }
        }
        Ok(())
    }

    /// False for a prompt that the host or the agent sent.
    fn is_from_user(&self, prompt: &Prompt, at: Micros) -> Result<bool> {
        let is_from_user = match prompt.source {
            PromptSource::Person => true,
            PromptSource::Host => false,
            PromptSource::Unknown => !self.ledger.is_agent_text(&self.session, &prompt.text, at)?,
        };
        if !is_from_user {
            info!(source = ?prompt.source, "passed over a prompt that the user did not type");
        }
        Ok(is_from_user)
    }

    /// Stores the user's words, unless they are the transcript's copy of what a hook reported.
    fn record_once(
        &self,
        text: &str,
        heard: Heard<'_>,
        timing: Timing,
        captured: &mut Captured,
    ) -> Result<()> {
        let text = Masked::new(text.trim());
        if heard.is_from_transcript {
            // A `forget` then either shows in the list or comes after the commit.
            self.ledger.lock()?;
            let id = self.reference_of(&text);
            if self.ledger.match_prompt(self.session.id, id, &text, heard.at)? {
                return Ok(());
            }
        }
        let turn = match timing {
            Timing::StartsTurn => heard.turn.map(str::to_owned),
            Timing::DuringTurn => self.ledger.running_turn(self.session.id)?,
        };
        self.record(&text, Heard { turn: turn.as_deref(), ..heard }, timing, captured)?;
        captured.texts.push(text);
        Ok(())
    }

    fn record_answers(
        &self,
        answers: &[Answer],
        mut heard: Heard<'_>,
        captured: &mut Captured,
    ) -> Result<()> {
        let (ledger, session) = (self.ledger, &self.session);
        let asked_at = heard.at;
        for answer in answers {
            for (words, is_typed) in [(answer.chosen_text(), false), (answer.typed.clone(), true)] {
                let Some(words) = words else { continue };
                if ledger.is_agent_text(session, &answer.form_of(&words), heard.at)? {
                    info!("passed over an answer that the agent filled in");
                    continue;
                }
                let kind = AgentWordsKind::Question { answer: words.clone(), is_typed };
                if ledger.add_agent_words(session, &kind, &answer.question, heard)? {
                    if answer.agrees() {
                        self.note_agreement(answer, asked_at)?;
                    }
                    let (question, words) = (Masked::new(&answer.question), Masked::new(&words));
                    ledger.amend_turn(session.id, heard.at, |turn| {
                        turn.hear_answer(question.as_str(), words.as_str(), heard.at)
                    })?;
                }
                if is_typed {
                    self.record_once(&words, heard, Timing::DuringTurn, captured)?;
                }
                // Times keep the answers in order.
                heard.at += 1;
            }
        }
        Ok(())
    }

    /// Takes a "yes" as the answer to the last stopped call, if the question was about that call.
    fn note_agreement(&self, answer: &Answer, at: Micros) -> Result<()> {
        const MAX_TERMS: usize = 32;
        let Some((rule, deed)) = self.ledger.last_stop_of_turn(self.session.id, at)? else {
            return Ok(());
        };
        // It starts with a verb such as "run", which says little.
        let object = deed.split_once(' ').map_or(deed.as_str(), |(_, object)| object);
        let asked = answer.forms().join("\n");
        if find_terms(&query_terms(object, MAX_TERMS), &asked).contains(&true) {
            self.ledger.amend_turn(self.session.id, at, |turn| turn.agree_to(rule))?;
        }
        Ok(())
    }

    /// Notes that the user's answer to a call will have to be read from the transcript, or with
    /// `None` that no answer is awaited any more.
    pub fn await_answer(&self, call: Option<&str>) -> Result<()> {
        if self.is_subagent() || self.session.awaited_call.as_deref() == call {
            return Ok(());
        }
        self.ledger.set_awaited_call(self.session.id, call)
    }
}
