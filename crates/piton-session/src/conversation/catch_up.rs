//! Fills in from the host's transcript what no hook has reported: a session that began before
//! `piton init`, a fork's past, a prompt that met a locked store, the reason for a refused tool call.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use piton_core::Masked;
use piton_hosts::transcript::{TranscriptScan, Utterance};
use piton_store::{Heard, Micros, Result, Session};

use super::capture::Captured;
use super::{Conversation, Outcome};

/// Bounds a chain of forks, which a damaged transcript could make circular.
const MAX_ANCESTORS: usize = 8;

impl Conversation<'_> {
    /// True if the session has a past that the ledger lacks.
    pub fn is_behind(&self) -> bool {
        self.session.is_behind
    }

    /// Reads what is new in the transcript. One that does not exist yet is read at a later event.
    pub fn catch_up(&self, path: &Path, outcome: &mut Outcome) -> Result<()> {
        // Other sessions must not wait while a long file is read.
        self.ledger.commit()?;
        match TranscriptScan::read(path, self.session.transcript_read) {
            Ok(transcript) => {
                if let Some(warning) = transcript.warning() {
                    outcome.warn(&warning);
                }
                self.take_in(&transcript, path, outcome)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => {
                outcome
                    .warn(&format!("cannot read the transcript ({error}); prompts may be missing"));
                Ok(())
            }
        }
    }

    /// Records a transcript that was read from `path`.
    pub fn take_in(
        &self,
        transcript: &TranscriptScan,
        path: &Path,
        outcome: &mut Outcome,
    ) -> Result<()> {
        // A subagent's hooks may name its own file, whose offsets are not the session's.
        if !transcript.has_messages || transcript.is_subagents() {
            return Ok(());
        }
        if self.session.is_behind {
            self.inherit(transcript, path, MAX_ANCESTORS)?;
        }
        let captured = self.record_all(transcript)?;
        if let Some(at) = transcript.answered_at {
            self.ledger.mark_answered(self.session.id, at)?;
        }
        self.ledger.mark_transcript_read(self.session.id, transcript.end)?;
        self.ledger.commit()?;
        captured.announce(outcome);
        Ok(())
    }

    /// A fork's transcript starts at its parent's last compaction, so the rest is with the parent.
    fn inherit(&self, transcript: &TranscriptScan, path: &Path, generations: usize) -> Result<()> {
        let ancestors = [&transcript.session, &transcript.parent].into_iter().flatten();
        let Some(parent) = ancestors.rev().find(|&name| *name != self.session.name) else {
            return Ok(());
        };
        let known: Option<Session> = self.ledger.session(parent)?;
        if let Some(known) = &known {
            self.ledger.inherit(&self.session, known)?;
        }
        let parent_path = path.with_file_name(format!("{parent}.jsonl"));
        if known.is_none_or(|known| known.is_behind)
            && generations > 0
            && parent_path.parent() == path.parent()
            && parent_path != path
            && let Ok(mut past) = TranscriptScan::read(&parent_path, 0)
        {
            let erased_until = self.ledger.forgotten().session_until(parent)?;
            past.utterances.retain(|&Utterance { at, .. }| {
                at <= self.session.started_at && erased_until.is_none_or(|until| at > until)
            });
            past.session = None;
            self.inherit(&past, &parent_path, generations - 1)?;
            self.record_all(&past)?;
        }
        Ok(())
    }

    fn record_all(&self, transcript: &TranscriptScan) -> Result<Captured> {
        let erased_until = self.ledger.forgotten().session_until(&self.session.name)?;
        let is_kept = |at: Micros| erased_until.is_none_or(|until| at > until);
        let utterances = transcript.utterances.iter().filter(|utterance| is_kept(utterance.at));
        let prompts = Vec::from_iter(utterances.map(|it| (Masked::new(it.text.trim()), it)));
        let mut unheard = Vec::new();
        for (text, utterance) in &prompts {
            // A `forget` then either shows in the list or comes after the commit.
            self.ledger.lock()?;
            let id = self.reference_of(text);
            if !self.ledger.match_prompt(self.session.id, id, text, utterance.at)? {
                unheard.push((text, utterance));
            }
        }
        let mut captured = Captured::default();
        for (text, Utterance { at, turn, .. }) in &unheard {
            let heard = Heard { at: *at, turn: turn.as_deref(), is_from_transcript: true };
            self.record(text, heard, &mut captured)?;
        }
        if !unheard.is_empty() {
            captured.forget(&self.ledger.reapply_lifts(&self.project.id)?);
        }
        let mut seen = HashSet::new();
        for (path, at) in
            transcript.touches.iter().filter(|(path, at)| is_kept(*at) && seen.insert(path))
        {
            self.touch(path, *at)?;
        }
        Ok(captured)
    }
}
