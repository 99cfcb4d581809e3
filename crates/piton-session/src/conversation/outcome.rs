//! What an event has to say to the agent and the user.

use piton_core::brief::Brief;
use piton_core::display::inert;
use piton_core::own_output::notice::WARNING;
use piton_hosts::hook::HookReply;

use super::Finding;

#[derive(Debug, Default)]
pub struct Outcome {
    /// The rules and words to put in the agent's context.
    pub brief: Option<Brief>,
    /// The brief as it goes out at the start of a context, one part for each hook.
    pub parts: Vec<String>,
    /// Rules that this prompt or call needs, and that no brief had room for.
    pub related: Option<Brief>,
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

    pub fn into_reply(mut self) -> HookReply {
        let mut reply = HookReply::default();
        let mut context = self.parts;
        if context.is_empty() {
            let briefs = [self.brief, self.related].into_iter().flatten();
            context.extend(briefs.map(|brief| brief.text));
        }
        if let Some(finding) = &self.finding {
            if let Some(verdict) = finding.decision() {
                reply.decision = Some((verdict, inert(&finding.reason())));
            } else {
                context.push(finding.reason());
                self.notices.push(finding.notice());
            }
        }
        if !context.is_empty() {
            reply.context = Some(context.join("\n\n"));
        }
        if !self.notices.is_empty() {
            reply.message = Some(message(self.notices));
        }
        reply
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
