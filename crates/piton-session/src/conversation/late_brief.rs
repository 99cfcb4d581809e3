//! The brief for a host whose starts and compactions have no event that can carry one.

use std::path::Path;

use piton_hosts::transcript::may_be_compacted;
use piton_store::Result;

use super::{Conversation, Outcome};

impl Conversation<'_> {
    /// Notes that the agent's context has lost all that it was given.
    pub fn owe_brief(&self) -> Result<()> {
        self.ledger.forget_given(self.reader())
    }

    /// Sends the whole brief if the agent has had none since its context began.
    pub fn brief_if_owed(&self, transcript: Option<&Path>, outcome: &mut Outcome) -> Result<()> {
        if !self.host.capabilities().is_briefed_late {
            return Ok(());
        }
        let is_compacted =
            |path| may_be_compacted(path, self.session.transcript_read).unwrap_or(false);
        if transcript.is_some_and(is_compacted) {
            self.catch_up(transcript, outcome)?;
        }
        if !self.was_briefed()? {
            self.brief(outcome)?;
            // Its text is in `parts`, and the event may add rules of its own.
            outcome.brief = None;
            outcome.late_brief = outcome.parts.pop();
        }
        Ok(())
    }
}
