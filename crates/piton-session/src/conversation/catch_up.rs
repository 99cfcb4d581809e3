//! Fills in from the host's transcript what no hook has reported: a session that began before
//! `piton init`, a fork's past, a prompt that met a locked store, the reason for a refused tool call,
//! and whatever an older wiring has no hook for.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use piton_hosts::dialogue::{DialogueEvent, Prompt};
use piton_hosts::hook::CallEnd;
use piton_hosts::transcript::{TranscriptScan, Utterance, may_end_with_refusal};
use piton_store::{Heard, Micros, Result, Session};

use super::capture::Captured;
use super::{Conversation, Outcome};

/// Bounds a chain of forks, which a damaged transcript could make circular.
const MAX_ANCESTORS: usize = 8;
/// The host writes its transcript a moment late, and a fast model's next call can come first. This
/// is how long that call waits for the outcome of a dialog, and how often it looks.
const WRITE_TIMEOUT: Duration = Duration::from_millis(1000);
const WRITE_INTERVAL: Duration = Duration::from_millis(25);

impl Conversation<'_> {
    /// Takes in what is new in the transcript.
    pub fn catch_up(&self, path: Option<&Path>, outcome: &mut Outcome) -> Result<()> {
        match self.read_transcript(path, outcome)? {
            Some((transcript, path)) => self.take_in(&transcript, path, outcome),
            None => Ok(()),
        }
    }

    /// Before a call: takes in what the user said in a dialog or on refusing an earlier call.
    /// Returns false, having read next to nothing, if there can be no such thing.
    pub fn catch_up_on_answers(&self, path: Option<&Path>, outcome: &mut Outcome) -> Result<bool> {
        let Some(path) = path.filter(|_| !self.is_subagent()) else { return Ok(false) };
        let Session { id, awaited_call, asked_at, transcript_read, .. } = &self.session;
        let has_refusal =
            || may_end_with_refusal(self.host, path, *transcript_read).unwrap_or(false);
        if awaited_call.is_none() && asked_at.is_none() && !has_refusal() {
            return Ok(false);
        }
        let deadline = Instant::now() + WRITE_TIMEOUT;
        while let Some((transcript, _)) = self.read_transcript(Some(path), outcome)? {
            if transcript.last_result_at >= *asked_at || Instant::now() > deadline {
                self.take_in(&transcript, path, outcome)?;
                break;
            }
            thread::sleep(WRITE_INTERVAL);
        }
        if asked_at.is_some() {
            self.ledger.set_asked_at(*id, None)?;
        }
        Ok(true)
    }

    /// Notes that the host is asking the user about a call.
    pub fn await_permission(&self) -> Result<()> {
        self.ledger.set_asked_at(self.session.id, Some(self.env.now))
    }

    /// Stores a prompt, after whatever the transcript shows to have been said before it.
    pub fn hear_prompt(
        &self,
        prompt: &Prompt,
        path: Option<&Path>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let event = [DialogueEvent::Prompt(prompt.clone())];
        // A long past could outlast the time that the hook has, and the prompt must not be lost.
        if self.session.is_behind {
            self.hear(&event, outcome)?;
            return self.catch_up(path, outcome);
        }
        let mut copy = TranscriptScan::default();
        if let Some((mut transcript, path)) = self.read_transcript(path, outcome)? {
            // If the host has written this prompt already, it is paired with the hook's afterwards.
            copy.utterances.extend(transcript.utterances.pop_if(|last| {
                matches!(&last.event, DialogueEvent::Prompt(it) if it.text.trim() == prompt.text.trim())
            }));
            self.take_in(&transcript, path, outcome)?;
        }
        self.hear(&event, outcome)?;
        let captured = self.record_all(&copy)?;
        self.ledger.commit()?;
        captured.announce(outcome);
        Ok(())
    }

    /// Stores the agent's last message of a turn, and what no hook reported during that turn.
    pub fn hear_turn_end(
        &self,
        reply: Option<&str>,
        path: Option<&Path>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let read = self.read_transcript(path, outcome)?;
        let written = read.as_ref().map(|(transcript, _)| transcript.last_message());
        let reply = reply.or(written).unwrap_or_default().to_owned();
        self.hear(&[DialogueEvent::Reply(reply)], outcome)?;
        match read {
            Some((transcript, path)) => self.take_in(&transcript, path, outcome),
            None => Ok(()),
        }
    }

    /// Reads what is new. A transcript that does not exist yet is read at a later event.
    fn read_transcript<'p>(
        &self,
        path: Option<&'p Path>,
        outcome: &mut Outcome,
    ) -> Result<Option<(TranscriptScan, &'p Path)>> {
        let Some(path) = path else { return Ok(None) };
        // Other sessions must not wait while a long file is read.
        self.ledger.commit()?;
        match TranscriptScan::read(path, self.session.transcript_read) {
            Ok(transcript) => {
                if let Some(warning) = transcript.warning() {
                    outcome.warn(&warning);
                }
                return Ok(Some((transcript, path)));
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                outcome
                    .warn(&format!("cannot read the transcript ({error}); prompts may be missing"));
            }
        }
        Ok(None)
    }

    /// Records a transcript that was read from `path`.
    pub fn take_in(
        &self,
        transcript: &TranscriptScan,
        path: &Path,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if let Some(at) = transcript.compacted_at
            && self.given()?.began_at < at
        {
            self.owe_brief()?;
        }
        // A subagent's hooks may name its own file, whose offsets are not the session's.
        if !transcript.has_messages || transcript.is_subagents() {
            return Ok(());
        }
        if self.session.is_behind {
            self.inherit(transcript, path, MAX_ANCESTORS)?;
        }
        let captured = self.record_all(transcript)?;
        for call in &transcript.refused_calls {
            self.call_ended(call, CallEnd::NotRun)?;
        }
        if self.session.asked_at.is_some_and(|at| transcript.last_result_at >= Some(at)) {
            self.ledger.set_asked_at(self.session.id, None)?;
        }
        let awaited = self.session.awaited_call.as_ref();
        if awaited.is_some_and(|call| transcript.finished_calls.contains(call)) {
            self.await_answer(None)?;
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
        let mut captured = Captured::default();
        for Utterance { event, at } in transcript.utterances.iter().filter(|it| is_kept(it.at)) {
            let heard = Heard { at: *at, turn: None, is_from_transcript: true };
            self.record_event(event, heard, &mut captured)?;
        }
        if !captured.texts.is_empty() {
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
