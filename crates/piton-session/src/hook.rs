//! What Piton does at each hook event.
//!
//! If the store fails, the event is handled again on a copy in memory, so that rules are still
//! delivered and enforced.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use piton_core::{Address, Id};
use piton_guard::Verdict;
use piton_hosts::hook::{CallEnd, HookEvent, HookInput};
use piton_hosts::hook_options::PartHook;
use piton_hosts::{Agent, StartKind};
use piton_store::{ForgottenList, Ledger, PartQueue, Result};

use crate::conversation::{AnnouncedCall, Conversation, Outcome};
use crate::sync_timer::{Occasion, SyncTimer};
use crate::{BackgroundJob, Environment, faults};

/// How long to wait for a locked store. Other hooks hold it for about a millisecond.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1000);
const TOOL_LOCK_TIMEOUT: Duration = Duration::from_millis(250);

pub struct EventHandler<'a> {
    pub env: &'a Environment,
    pub input: &'a HookInput,
    pub agent: Agent<'a>,
    /// The absolute path of the folder that the agent is in.
    pub cwd: &'a Path,
}

impl EventHandler<'_> {
    /// Handles the event. A failure of the store becomes a warning in `outcome`. The ledger is left
    /// open, so the process should exit afterwards.
    pub fn handle(&self, outcome: &mut Outcome) {
        let (session, event) = (&self.input.session, self.input.event.name());
        let _span = tracing::info_span!("hook", %event, %session).entered();
        let Err(error) = self.handle_on_disk(outcome) else { return };
        tracing::warn!(%error, "the store failed, so the event is handled in memory");
        let consequence = self.handle_in_memory(outcome);
        // A pause that is not saved would meet the repeated call again.
        outcome.finding.take_if(|finding| finding.decision() == Some(Verdict::Pause));
        let store = Ledger::path_in(&self.env.data_dir);
        outcome.warn(&format!("{error} ({}). {consequence}", store.display()));
        faults::record(&self.env.data_dir, "hook", &error.to_string());
    }

    /// Handles a start as one of several hooks that each send a part of the brief. Whichever comes
    /// first does the work, so all agree on one brief and nothing is saved or announced twice.
    /// `event` identifies the event to all of them.
    pub fn handle_part(&self, hook: PartHook, event: Id, outcome: &mut Outcome) {
        let is_main_hook = hook.number == 1;
        match PartQueue::join(&self.env.data_dir, event, hook.number, hook.count) {
            Ok(queue) if queue.is_first() => {
                self.handle(outcome);
                if queue.leave(outcome.parts.get(1..).unwrap_or_default()).is_ok() {
                    return outcome.keep_part(0);
                }
            }
            Ok(queue) => {
                outcome.notices.clear();
                return outcome.parts.extend(queue.take());
            }
            Err(_) if is_main_hook => self.handle(outcome),
            Err(_) => _ = self.handle_in_memory(outcome),
        }
        // The queue cannot be written, so each hook makes the same brief and sends its own part.
        outcome.keep_part(hook.number - 1);
        if !is_main_hook {
            outcome.notices.clear();
        }
    }

    fn handle_on_disk(&self, outcome: &mut Outcome) -> Result<()> {
        let timeout = match self.input.event {
            HookEvent::ToolCall { .. } | HookEvent::PermissionAsked => TOOL_LOCK_TIMEOUT,
            _ => LOCK_TIMEOUT,
        };
        let ledger = Ledger::open(&self.env.data_dir, timeout)?;
        self.recover_missed_prompt(&ledger, outcome)?;
        self.dispatch(&ledger, outcome)?;
        self.start_import();
        self.start_sync(&ledger);
        // All is committed, and exiting frees the connection faster than closing it.
        std::mem::forget(ledger);
        Ok(())
    }

    /// A store that cannot be written can often be read. Failing that, a brief can still be made
    /// from the rule files and the transcript. Returns what this means for the user.
    fn handle_in_memory(&self, outcome: &mut Outcome) -> &'static str {
        let (data_dir, event) = (&self.env.data_dir, &self.input.event);
        if matches!(
            event,
            HookEvent::Start(_)
                | HookEvent::UnbriefedRequest { .. }
                | HookEvent::ToolCall { .. }
                | HookEvent::SkillCommand { .. }
        ) && let Ok(copy) = Ledger::copy_of(data_dir, Duration::ZERO)
            && self.dispatch(&copy, outcome).is_ok()
        {
            "Rules still hold, but nothing new is saved."
        } else if matches!(event, HookEvent::Start(_))
            && let Ok(empty) = Ledger::in_memory(ForgottenList::in_folder(data_dir))
            && self.dispatch(&empty, outcome).is_ok()
        {
            "Only the rule files and the transcript were used."
        } else if matches!(event, HookEvent::Prompt { .. }) {
            _ = piton_store::open_private(&self.missed_marker());
            "This prompt may not have been saved."
        } else if matches!(event, HookEvent::ToolResult) {
            _ = piton_store::open_private(&self.missed_marker());
            "A later event will read this one from the transcript."
        } else if matches!(event, HookEvent::Compact(_)) {
            outcome.replacement = None;
            outcome.brief = None;
            "The agent compacts by itself this time."
        } else {
            "The event was skipped."
        }
    }

    /// A file that exists while a session has words of the user that a hook could not save.
    fn missed_marker(&self) -> PathBuf {
        self.env.data_dir.join(format!("missed-{}", Address::of(&self.input.session).reference()))
    }

    /// Reads an unsaved prompt from the transcript, so that its rules hold in the same turn. The
    /// host may write it only after the turn's first call, so every event tries until the turn ends.
    fn recover_missed_prompt(&self, ledger: &Ledger, outcome: &mut Outcome) -> Result<()> {
        let marker = self.missed_marker();
        let transcript = self.input.transcript.as_deref();
        if transcript.is_some() && marker.exists() {
            self.join(ledger, StartKind::Ongoing)?.catch_up(transcript, outcome)?;
            if matches!(self.input.event, HookEvent::TurnEnd { .. } | HookEvent::Prompt { .. }) {
                _ = fs::remove_file(marker);
            }
        }
        Ok(())
    }

    fn join<'a>(&'a self, ledger: &'a Ledger, start: StartKind) -> Result<Conversation<'a>> {
        Conversation::join(ledger, self.env, &self.input.session, self.cwd, start, self.agent)
    }

    /// Handles the event on `ledger`, and commits.
    pub fn dispatch(&self, ledger: &Ledger, outcome: &mut Outcome) -> Result<()> {
        let start = match self.input.event {
            HookEvent::Start(start) | HookEvent::SilentStart(start) => start,
            _ => StartKind::Ongoing,
        };
        let mut conversation = self.join(ledger, start)?;
        let transcript = self.input.transcript.as_deref();
        if matches!(self.input.event, HookEvent::ToolCall { .. })
            && conversation.catch_up_on_answers(transcript, outcome)?
        {
            conversation = self.join(ledger, start)?;
        }
        if !self.input.dialogue.is_empty() {
            conversation.hear(&self.input.dialogue, outcome)?;
        }
        let can_carry_brief = match self.input.event {
            HookEvent::Prompt { .. } => true,
            HookEvent::ToolResult => !conversation.host().capabilities().reports_unbriefed_requests,
            HookEvent::ToolCall { .. } => {
                conversation.host().capabilities().takes_context_with_call
            }
            _ => false,
        };
        if can_carry_brief {
            conversation.brief_if_owed(transcript, outcome)?;
        }
        match &self.input.event {
            HookEvent::Start(StartKind::Fresh | StartKind::Cleared) => {
                conversation.brief(outcome)?
            }
            HookEvent::Start(StartKind::Resumed)
                if conversation.host().capabilities().keeps_brief_on_resume
                    && conversation.was_briefed()? =>
            {
                conversation.catch_up(transcript, outcome)?;
            }
            HookEvent::Start(StartKind::Ongoing) if conversation.takes_digest_for_brief()? => {}
            HookEvent::OwnCompaction => _ = conversation.takes_digest_for_brief()?,
            HookEvent::Compact(history) => {
                conversation.catch_up(transcript, outcome)?;
                conversation.compact(history, outcome)?;
            }
            HookEvent::Start(StartKind::Resumed | StartKind::Ongoing) => {
                conversation.catch_up(transcript, outcome)?;
                conversation.brief(outcome)?;
                if start == StartKind::Ongoing {
                    conversation.mention_skipped_plugin(outcome)?;
                }
            }
            HookEvent::SilentStart(start) => {
                conversation.catch_up(transcript, outcome)?;
                let keeps_brief = conversation.host().capabilities().keeps_brief_on_resume;
                if !(*start == StartKind::Resumed && keeps_brief) {
                    conversation.owe_brief()?;
                }
            }
            HookEvent::BriefHeld { text } => conversation.renew_brief(text, outcome)?,
            HookEvent::History { transcript } => conversation.take_history(transcript, outcome)?,
            HookEvent::UnbriefedRequest { .. } => conversation.brief_one_request(outcome)?,
            HookEvent::Prompt { prompt, was_repaired } => {
                conversation.hear_prompt(prompt, transcript, outcome)?;
                conversation.pass_on_notices(outcome)?;
                if *was_repaired {
                    outcome.warn("this prompt has a broken character, which was saved as \u{fffd}");
                }
                let attached = Conversation::mentioned_in(&prompt.text, self.cwd);
                conversation.update(&prompt.text, &attached, outcome)?;
            }
            HookEvent::ToolCall { tool, input, purpose, subagent_prompt, id, is_awaited } => {
                let call = AnnouncedCall { tool, input, id, cwd: self.cwd };
                conversation.tool_call(call, purpose, outcome)?;
                if let Some(prompt) = subagent_prompt {
                    conversation.delegate(prompt)?;
                }
                if *is_awaited && !id.is_empty() {
                    conversation.await_answer(Some(id))?;
                }
            }
            HookEvent::SkillCommand { tool, input } => {
                let call = AnnouncedCall { tool, input, id: "", cwd: self.cwd };
                conversation.skill_command(call, outcome)?;
            }
            HookEvent::PermissionAsked => conversation.await_permission()?,
            HookEvent::ToolResult => conversation.update_after_call(outcome)?,
            HookEvent::CallFailed { id } => conversation.call_ended(id, CallEnd::Failed)?,
            HookEvent::TurnEnd { reply, is_repeat, has_work_running } => {
                conversation.hear_turn_end(reply.as_deref(), transcript, outcome)?;
                conversation.await_answer(None)?;
                if !has_work_running {
                    conversation.end_turn(*is_repeat, outcome)?;
                }
            }
            HookEvent::FileReported { name } => conversation.host_reported(name)?,
            HookEvent::FileLoaded { path } => conversation.host_loaded(path)?,
        }
        if start != StartKind::Ongoing {
            conversation.mention_older_wiring(outcome)?;
            conversation.mention_phrases(outcome)?;
        }
        ledger.commit()?;
        conversation.count_sent(&self.input.event, outcome);
        Ok(())
    }

    fn start_import(&self) {
        let event = &self.input.event;
        let has_new_history = matches!(
            event,
            HookEvent::TurnEnd { .. } | HookEvent::Start(StartKind::Resumed | StartKind::Ongoing)
        );
        // An import looks again a moment later.
        let is_coming = |path: &Path| {
            self.agent.host.is_some_and(|host| host.capabilities().creates_transcript_late)
                && path.parent().is_some_and(Path::is_dir)
        };
        if has_new_history
            && let Some(transcript) = &self.input.transcript
            && (transcript.is_file() || is_coming(transcript))
        {
            (self.env.start_job)(BackgroundJob::Import(transcript), self.cwd);
        }
    }

    /// Starts a sync of the session's project if one is due. A later event delivers what it brings.
    fn start_sync(&self, ledger: &Ledger) {
        let occasion = match self.input.event {
            HookEvent::Start(_) | HookEvent::SilentStart(_) if self.agent.id.is_empty() => {
                Occasion::SessionStart
            }
            HookEvent::Prompt { .. } => Occasion::Prompt,
            _ => Occasion::Work,
        };
        let Ok(Some(session)) = ledger.session(&self.input.session) else { return };
        if SyncTimer::of(&self.env.data_dir, &session.location.project).claim(occasion) {
            // The agent may have left the project, or the worktree may have been removed.
            let worktree = Path::new(&session.location.worktree);
            let folder = if worktree.is_dir() { worktree } else { self.cwd };
            (self.env.start_job)(BackgroundJob::Sync, folder);
        }
    }
}
