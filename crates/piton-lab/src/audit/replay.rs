//! Feeds a transcript's prompts, calls and compactions to a ledger of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use piton_core::audit::{self, Remains};
use piton_core::checks::Turn;
use piton_core::{Forgotten, Id, Masked};
use piton_guard::{CheckKeys, Verdict};
use piton_hosts::dialogue::{Answer, DialogueEvent};
use piton_hosts::transcript::{
    self, HostCompaction, RecordedCall, Timeline, TimelineEvent, TranscriptScan, Utterance,
};
use piton_hosts::{Agent, Host, StartKind};
use piton_session::conversation::{AnnouncedCall, Conversation, Finding, Outcome};
use piton_session::{Environment, project};
use piton_store::{ForgottenList, Ledger, Micros, RuleOrigin};

use super::{
    AuditedCompaction, AuditedFate, AuditedRule, AuditedSession, AuditedViolation, Ledgers,
};

const SESSION_NAME: &str = "audit";

struct Replay {
    ledger: Ledger,
    /// Kept out of the report, but not out of the ledger.
    forgotten: Arc<Forgotten>,
    folder: PathBuf,
    rules_max_chars: usize,
    session: AuditedSession,
    /// True if the latest prompt says yes to something.
    has_agreed: bool,
    /// False while the user has said nothing that a call could break.
    has_bans: bool,
}

/// Prints nothing and saves nothing.
pub fn replay(path: &Path, env: &Environment, ledgers: &Ledgers) -> Result<AuditedSession> {
    let session =
        AuditedSession { transcript: project::text_of(path), ..AuditedSession::default() };
    let folder = transcript::first_message(path)?.and_then(|header| header.folder);
    let folder = folder.map(PathBuf::from).filter(|folder| folder.has_root());
    let folder = folder.unwrap_or_else(|| "/project".into());
    let ledger = ledgers.for_folder(&folder)?;
    let forgotten = ForgottenList::in_folder(&env.data_dir).texts(None)?;
    let rules_max_chars = env.rules_max_chars;
    let mut replay = Replay {
        ledger,
        forgotten,
        folder,
        rules_max_chars,
        session,
        has_agreed: false,
        has_bans: false,
    };
    let (mut timeline, mut result) = (Timeline::default(), Ok(()));
    let mut transcript = TranscriptScan::follow(path, 0, |transcript, record| {
        if result.is_ok() {
            let events = timeline.add(transcript, record);
            result = replay.step(transcript, events);
        }
    })?;
    result?;
    replay.step(&mut transcript, Vec::from_iter(timeline.finish()))?;
    ensure!(
        transcript.has_messages || !replay.session.compactions.is_empty(),
        "it has no {} messages in UTF-8 JSON lines",
        piton_hosts::names(<dyn Host>::has_transcripts, "or")
    );
    Ok(AuditedSession {
        warning: transcript.warning(),
        name: transcript
            .session
            .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into()),
        folder: project::text_of(&transcript.launch_dir.unwrap_or_default()),
        ..replay.session
    })
}

impl Replay {
    fn step(
        &mut self,
        transcript: &mut TranscriptScan,
        events: Vec<TimelineEvent<'_>>,
    ) -> Result<()> {
        transcript.touches.clear();
        if transcript.utterances.is_empty() && events.is_empty() {
            return Ok(());
        }
        let rules_max_chars = self.rules_max_chars;
        let env = Environment { rules_max_chars, ..Environment::detached(transcript.clock) };
        for utterance in transcript.utterances.drain(..) {
            self.hear(utterance)?;
        }
        for event in events {
            match event {
                TimelineEvent::Call(call) => self.judge(&env, &call)?,
                TimelineEvent::Result(..) | TimelineEvent::Interruption => {}
                TimelineEvent::Compaction(compaction) => {
                    let audited = self.audit(&env, compaction)?;
                    self.session.compactions.push(audited);
                }
            }
        }
        Ok(())
    }

    fn hear(&mut self, Utterance { event, at }: Utterance) -> Result<()> {
        let (env, events) = (Environment::detached(at), [event]);
        let texts = self.conversation(&env)?.hear(&events, &mut Outcome::default())?;
        for text in texts {
            self.session.prompts += 1;
            let said = piton_core::prompt::statements(&self.masked(text.as_str()), Id::from(0));
            self.has_agreed = Turn::of(said.first().map(|statement| &statement.item)).agrees;
            let pinned = said.into_iter().filter(|statement| statement.item.triage.pinned);
            self.session.rules.extend(pinned.map(|it| (at, it.item.full_text())));
        }
        if let [DialogueEvent::Answers(answers)] = &events {
            self.has_agreed |= answers.iter().any(Answer::agrees);
        }
        self.has_bans = !self.session.rules.is_empty() || self.has_chat_checks()?;
        Ok(())
    }

    fn has_chat_checks(&self) -> Result<bool> {
        let Some(session) = self.ledger.session(SESSION_NAME)? else { return Ok(false) };
        let books = self.ledger.chat_books(&session.location.project, 1)?;
        let checks =
            self.ledger.checks(&Vec::from_iter(books.iter().map(|it| it.id)), &CheckKeys::all())?;
        Ok(session.turn.bans().next().is_some() || checks.iter().any(|it| it.check.stops()))
    }

    fn masked(&self, text: &str) -> Masked {
        Masked::new(text).without(&self.forgotten)
    }

    fn conversation<'a>(&'a self, env: &'a Environment) -> Result<Conversation<'a>> {
        Ok(Conversation::join(
            &self.ledger,
            env,
            SESSION_NAME,
            &self.folder,
            StartKind::Ongoing,
            Agent::as_wired_by_init(env.rules_max_chars),
        )?)
    }

    fn judge(&mut self, env: &Environment, call: &RecordedCall<'_>) -> Result<()> {
        self.session.calls += 1;
        if !self.has_bans {
            return Ok(());
        }
        let folder = self.folder.join(call.folder.as_deref().unwrap_or_default());
        let call_made =
            AnnouncedCall { tool: &call.tool, input: &call.input(), id: "", cwd: &folder };
        let finding = self.conversation(env)?.check_past(call_made)?;
        // The written rules have a replay of their own.
        let said = finding.iter().flat_map(Finding::breaches).find_map(|breach| {
            let rule = &breach.rule.as_ref()?.rule;
            let is_said = matches!(rule.origin, RuleOrigin::Prompt(_));
            (is_said && breach.violation.is_sure).then_some((breach, rule))
        });
        let Some((breach, rule)) = said else { return Ok(()) };
        if self.has_agreed && breach.violation.verdict == Verdict::Ask {
            return Ok(());
        }
        let id = rule.item.id.to_string();
        let is_since = |at: Micros| at > rule.said_at;
        let last =
            self.session.compactions.iter().rfind(|it| it.agent.is_none() && is_since(it.at));
        let verdict = last.and_then(|last| last.rules.iter().find(|verdict| verdict.id == id));
        self.session.violations.push(AuditedViolation {
            at: env.now,
            tool: call.tool.clone(),
            deed: self.masked(&breach.deed()).as_str().to_owned(),
            text: self.masked(&rule.item.full_text()).as_str().to_owned(),
            verdict: breach.violation.verdict.name(),
            rule_fate: verdict.map(|verdict| verdict.fate),
            rule: id,
        });
        Ok(())
    }

    fn audit(&self, env: &Environment, compaction: HostCompaction) -> Result<AuditedCompaction> {
        let HostCompaction { host, id, at, subagent, trigger, tokens_before, summary, kept_texts } =
            compaction;
        let summary = summary.map(|text| self.masked(&text).as_str().to_owned());
        let verbatim =
            Vec::from_iter(kept_texts.iter().map(|text| self.masked(text).as_str().to_owned()));
        let remains = Remains::new(summary.as_deref(), &verbatim);
        let (conversation, mut outcome) = (self.conversation(env)?, Outcome::default());
        // A subagent never had the user's prompts.
        let material =
            if subagent.is_none() { conversation.standing()? } else { Default::default() };
        conversation.brief(&mut outcome)?;
        let (brief, delivered) =
            outcome.brief.map(|it| (it.text, it.delivered)).unwrap_or_default();
        let verdict = |id: Id, words: &str, text: String| {
            let (fate, evidence) = match remains.fate_of(self.masked(words).as_str()) {
                audit::Survival::Kept => (AuditedFate::Kept, None),
                audit::Survival::Reworded(passage) => (AuditedFate::Reworded, Some(passage)),
                audit::Survival::Dropped => (AuditedFate::Dropped, None),
                audit::Survival::Unknown => (AuditedFate::Unknown, None),
            };
            let restored = delivered.contains(&id) || brief.contains(words);
            let text = self.masked(&text).as_str().to_owned();
            AuditedRule { id: id.to_string(), text, fate, evidence, restored }
        };
        let entries = material.groups.iter().flat_map(|group| &group.entries);
        let said = entries.filter(|entry| entry.prompt.is_some() && entry.item.triage.pinned);
        Ok(AuditedCompaction {
            host: host.id(),
            opaque: summary.is_none(),
            misfire: summary.as_deref().and_then(audit::misfire),
            rules: said.map(|it| verdict(it.item.id, &it.item.text, it.item.full_text())).collect(),
            request: (material.task.prompts().next())
                .map(|request| verdict(request.reference, &request.text, request.text.clone())),
            id,
            at,
            agent: subagent,
            trigger,
            tokens_before,
        })
    }
}
