//! Finds the session that "where were we?" means. Neither an MCP call nor a shell command says which
//! session it comes from, so the one that asks is told by what it holds.

use std::path::Path;

use piton_core::history::Role;
use piton_core::task;
use piton_hosts::dialogue;
use piton_store::{ArchivedEntry, Micros, Result};

use super::Resumer;
use super::sessions::PastSession;

/// A session with more prompts or calls has done something besides asking.
const MAX_PROMPTS: usize = 4;
const MAX_CALLS: usize = 12;
/// The same for the files that one prompt has the agent look at, where no calls are archived.
const MAX_TOUCHED: usize = 3;
/// An unanswered prompt that is older than this is not the one being answered now.
const MAX_WAIT: Micros = 10 * 60 * 1_000_000;

/// What a session holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Work,
    /// A short prompt that is being answered just now, and may be the question.
    MaybeQuestion,
    /// No more than greetings and the question.
    Nothing,
}

impl Resumer<'_> {
    pub(super) fn content_of(&self, session: &PastSession, prompts: &[String]) -> Result<Content> {
        let (last, earlier) = prompts.split_last().unzip();
        if prompts.len() > MAX_PROMPTS
            || !earlier.unwrap_or_default().iter().all(|prompt| task::names_no_work(prompt))
        {
            return Ok(Content::Work);
        }
        let mut entries = self.entries(session)?;
        entries.retain(|entry| entry.agent.is_empty());
        if self.has_worked(session, &entries, prompts.len())? {
            return Ok(Content::Work);
        }
        let Some(last) = last.filter(|last| !task::names_no_work(last)) else {
            return Ok(Content::Nothing);
        };
        Ok(if self.call_of_resume(&entries)?.is_some() {
            Content::Nothing
        } else if task::may_ask_for_earlier_work(last) && self.is_answering(session, &entries)? {
            Content::MaybeQuestion
        } else {
            Content::Work
        })
    }

    /// A session's first prompts, which are enough to judge it and to know it by.
    pub(super) fn first_prompts(&self, session: &PastSession) -> Result<Vec<String>> {
        let mut prompts = Vec::new();
        if let Some(hooked) = &session.hooked {
            for outlined in self.ledger.prompt_outline(hooked)?.iter().take(MAX_PROMPTS + 1) {
                let found = self.ledger.prompts(&(outlined.id..=outlined.id))?;
                prompts.extend(found.into_iter().map(|prompt| prompt.text));
            }
            if !hooked.is_behind {
                return Ok(prompts);
            }
        }
        let mut archived = Vec::new();
        for entry in session.entries(self.archive, &[Role::User])?.iter().take(MAX_PROMPTS + 1) {
            if entry.agent.is_empty() {
                archived.push(dialogue::in_archived_prompt(self.archive.text(entry)?));
            }
        }
        Ok(if archived.len() > prompts.len() { archived } else { prompts })
    }

    /// True if a session ran in another checkout that is still there, and so is other work.
    pub(super) fn is_elsewhere(&self, session: &PastSession) -> bool {
        let worktree = session.hooked.as_ref().map(|hooked| Path::new(&hooked.location.worktree));
        worktree.is_some_and(|worktree| worktree != self.project.worktree && worktree.is_dir())
    }

    /// The first call with which an agent asked Piton for an earlier session, if it was among the
    /// first that it made.
    pub(super) fn call_of_resume(&self, entries: &[ArchivedEntry]) -> Result<Option<usize>> {
        let calls = entries.iter().enumerate().filter(|(_, entry)| entry.role == Role::Call);
        for (place, call) in calls.take(MAX_CALLS) {
            let tool = &call.tool.name;
            if (tool.ends_with("resume") && (tool == "resume" || tool.contains("piton")))
                || self.archive.text(call)?.contains("piton resume")
            {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    fn has_worked(
        &self,
        session: &PastSession,
        entries: &[ArchivedEntry],
        prompts: usize,
    ) -> Result<bool> {
        let calls = entries.iter().filter(|entry| entry.role == Role::Call).count();
        if calls == 0 {
            let allowed = if prompts > 1 { 0 } else { MAX_TOUCHED };
            return Ok(self.touched(session)?.len() > allowed);
        }
        Ok(calls > MAX_CALLS
            || self.calls(session, entries)?.iter().any(|call| !call.changed.is_empty()))
    }

    /// True if the session's last prompt is recent, and the agent has not ended its turn.
    fn is_answering(&self, session: &PastSession, entries: &[ArchivedEntry]) -> Result<bool> {
        let has_replied = match &session.hooked {
            Some(hooked) => {
                let words = self.ledger.agent_words(hooked.id)?;
                words.last().is_some_and(|last| last.at >= hooked.turn_at)
            }
            None => entries.last().is_some_and(|last| last.role == Role::Assistant),
        };
        Ok(!has_replied && self.env.now - session.active_at < MAX_WAIT)
    }
}
