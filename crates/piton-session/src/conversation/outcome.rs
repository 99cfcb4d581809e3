//! What an event has to say to the agent and the user.

use piton_core::brief::Brief;
use piton_core::cut::Replacement;
use piton_core::display::inert;
use piton_core::own_output::notice::WARNING;
use piton_hosts::hook::{HookEvent, HookReply};
use piton_store::Occasion;

use super::{Conversation, Finding};

#[derive(Debug, Default)]
pub struct Outcome {
    /// The rules and words to put in the agent's context.
    pub brief: Option<Brief>,
    /// The brief as it goes out at the start of a context, one part for each hook.
    pub parts: Vec<String>,
    /// A whole brief that goes with a prompt or a call, since no earlier event could carry it.
    pub late_brief: Option<String>,
    /// Rules that this prompt or call needs, and that no brief had room for.
    pub related: Option<Brief>,
    /// What takes the place of a history that the host has handed over. Its digest holds the brief.
    pub replacement: Option<Replacement>,
    /// What is wrong with a tool call.
    pub finding: Option<Finding>,
    /// Messages for the user, one line each.
    pub notices: Vec<String>,
}

impl Outcome {
    pub fn warn(&mut self, warning: &str) {
        self.notices.push(format!("{WARNING} {}.", warning.trim_end_matches('.')));
    }

    /// Keeps only the part at `index`, if there is one.
    pub(crate) fn keep_part(&mut self, index: usize) {
        self.brief = None;
        self.parts = self.parts.drain(..).skip(index).take(1).collect();
    }

    /// The briefs or parts that go into the agent's context.
    fn texts(&self) -> Vec<&str> {
        if self.parts.is_empty() {
            let briefs = self.brief.iter().chain(&self.related).map(|brief| brief.text.as_str());
            self.late_brief.as_deref().into_iter().chain(briefs).collect()
        } else {
            self.parts.iter().map(String::as_str).collect()
        }
    }

    pub fn into_reply(mut self) -> HookReply {
        let mut reply = HookReply::default();
        let mut context = Vec::from_iter(self.texts().into_iter().map(str::to_owned));
        if let Some(finding) = &self.finding {
            if let Some(verdict) = finding.decision() {
                reply.decision = Some((verdict, inert(&finding.reason())));
            } else {
                // At the end of a turn, any text for the agent would make it go on.
                context.extend((!finding.is_finish).then(|| finding.reason()));
                self.notices.push(finding.notice());
            }
        }
        reply.replacement = self.replacement;
        if !context.is_empty() && reply.replacement.is_none() {
            reply.context = Some(context.join("\n\n"));
        }
        if !self.notices.is_empty() {
            reply.message = Some(message(self.notices));
        }
        reply
    }
}

impl Conversation<'_> {
    /// Counts what an event sends, for `piton stats`. An event that sends nothing writes nothing.
    pub(crate) fn count_sent(&self, event: &HookEvent, outcome: &Outcome) {
        let chars = outcome.texts().iter().map(|text| text.chars().count()).sum();
        if chars == 0 {
            return;
        }
        let occasion = match event {
            HookEvent::Start(_) | HookEvent::Compact(_) => Occasion::Brief,
            _ if outcome.late_brief.is_some() => Occasion::Brief,
            HookEvent::Prompt { .. } => Occasion::Prompt,
            _ => Occasion::Call,
        };
        // The texts are already recorded as given, so a failure here must not keep them back.
        let ledger = self.ledger;
        _ = ledger.change(|| ledger.count_sent(self.session.id, occasion, chars, self.env.now));
    }
}

/// The last few notices, since faults and warnings of missing rules come last.
fn message(mut notices: Vec<String>) -> String {
    const MAX_LINES: usize = 5;
    if notices.len() > MAX_LINES {
        let hidden = notices.drain(..=notices.len() - MAX_LINES).count();
        notices.push(format!("{WARNING} {hidden} more warnings; `piton status` lists them."));
    }
    inert(&notices.join("\n"))
}
