//! Plays one past session to the guard, and keeps what broke a written rule.

use std::collections::HashSet;

use anyhow::{Context, Result};
use piton_core::Id;
use piton_core::display::abridged;
use piton_guard::{History, Policy, Step, ToolCall};
use piton_hosts::Agent;
use piton_hosts::dialogue::{Answer, DialogueEvent};
use piton_hosts::hook::CallEnd;
use piton_hosts::transcript::FileBefore;
use piton_session::Environment;
use piton_session::conversation::{
    AnnouncedCall, Breach, BrokenRule, Conversation, Finding, Outcome,
};
use piton_session::disk::{self, Disk};
use piton_session::past::Past;
use piton_session::rulebook::Rulebook;
use piton_store::{Ledger, Micros, Session, SessionLocation};

use super::past::{PastCall, PastEvent, PastSession};
use super::{Hit, Replay, ReplayedSession, duties};

/// The ledger may know the session under its own name, with all that it went on to say.
const SESSION_NAME: &str = "a replayed session";
/// A call's steps take a microsecond each, and must all come before the next event.
const TICK: Micros = 1000;
/// These come before nearly every commit, and are no way to take a step.
const VERSION_CONTROL: [&str; 3] = ["git", "gh", "glab"];
const MAX_PROMPT_LEN: usize = 200;
const MAX_COMMAND_LEN: usize = 120;

struct Player<'a> {
    replay: &'a Replay<'a>,
    ledger: &'a Ledger,
    /// Its clock runs on from today, so that every rule is older than what the session said.
    env: Environment,
    session: Session,
    rulebook: Rulebook,
    /// What the transcript shows at the latest call.
    branch: Option<String>,
    files: Vec<(String, FileBefore)>,
    result: ReplayedSession,
    prompt: String,
    /// The host's id for the latest call.
    call: String,
    /// True if the user has said yes to something in this turn.
    has_agreed: bool,
    turn: TurnState,
    /// The duties that were skipped or met, each with the time of the change that called for it.
    settled: HashSet<(Id, Option<Micros>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TurnState {
    Running,
    /// A hook or a background job may yet make the agent go on.
    Ended(Micros),
    Interrupted,
}

/// `past` has been moved to today's checkout, and `ledger` is its own copy.
pub(super) fn play(
    replay: &Replay<'_>,
    ledger: &Ledger,
    past: PastSession,
) -> Result<ReplayedSession> {
    let (project, now) = (replay.project, replay.env.now);
    let location = SessionLocation {
        project: project.id.clone(),
        worktree: project.worktree_name(),
        launch_dir: project.relative(&past.folder).unwrap_or_default(),
    };
    let host = past.host.map(|host| host.id());
    let session = ledger.start_session(SESSION_NAME, &location, host, false, now)?;
    let mut player = Player {
        replay,
        ledger,
        env: Environment { user: replay.env.user.clone(), ..Environment::detached(now) },
        rulebook: replay.rulebook_for(ledger, &session)?,
        session,
        branch: None,
        files: Vec::new(),
        result: ReplayedSession {
            name: replay.masked(&past.name),
            began_at: past.events.first().map_or(0, |(at, _)| *at),
            ended_at: past.events.last().map_or(0, |(at, _)| *at),
            calls: past.calls().count(),
            hits: Vec::new(),
            duties_met: Vec::new(),
            is_from_archive: false,
        },
        prompt: String::new(),
        call: String::new(),
        has_agreed: false,
        turn: TurnState::Running,
        settled: HashSet::new(),
    };
    if replay.rules.iter().any(|rule| rule.has_check) {
        for (at, event) in past.events {
            player.step(at, event)?;
        }
        player.end_turn()?;
    }
    Ok(player.result)
}

impl Player<'_> {
    fn step(&mut self, at: Micros, event: PastEvent) -> Result<()> {
        self.env.now = (self.env.now + TICK).max(self.replay.env.now + at - self.result.began_at);
        match event {
            PastEvent::Call(call) => return self.call(at, &call),
            PastEvent::Said(event) => return self.hear(at, event),
            PastEvent::Interruption => self.turn = TurnState::Interrupted,
        }
        Ok(())
    }

    fn conversation(&self) -> Conversation<'_> {
        Conversation::of(self.ledger, &self.env, self.session.clone(), Agent::MAIN)
            .as_of(self.past())
    }

    fn past(&self) -> Past<'_> {
        Past { rulebook: &self.rulebook, branch: self.branch.as_deref(), files: &self.files }
    }

    fn hear(&mut self, at: Micros, event: DialogueEvent) -> Result<()> {
        match &event {
            DialogueEvent::Prompt(_) => {
                self.end_turn()?;
                self.has_agreed = false;
            }
            DialogueEvent::Reply(_) if self.turn != TurnState::Interrupted => {
                self.turn = TurnState::Ended(at);
            }
            DialogueEvent::Answers(answers) => {
                self.has_agreed |= answers.iter().any(Answer::agrees)
            }
            _ => {}
        }
        if let Some(text) = self.conversation().hear(&[event], &mut Outcome::default())?.pop() {
            self.prompt = abridged(&self.replay.masked(text.as_str()), MAX_PROMPT_LEN);
            // The user's words may have begun a book.
            self.rulebook = self.replay.rulebook_for(self.ledger, &self.session)?;
        }
        self.session = self.ledger.session(SESSION_NAME)?.context("the session is gone")?;
        self.has_agreed |= self.session.turn.agrees;
        Ok(())
    }

    fn call(&mut self, at: Micros, call: &PastCall) -> Result<()> {
        self.call.clone_from(&call.id);
        if !call.is_subagents {
            self.turn = TurnState::Running;
        }
        // A command that failed has run, but an edit that failed has changed nothing.
        match (call.outcome.end, call.input.script()) {
            (None, _) | (Some(CallEnd::Failed), Some(_)) => {}
            _ => return Ok(()),
        }
        (self.branch, self.files) = (call.branch.clone(), call.files_before());
        self.count_duties(at, Some(call))?;
        let (id, conversation) = (self.env.now.to_string(), self.conversation());
        let (tool, input, cwd) = (call.tool.as_str(), &call.input, call.folder.as_path());
        let finding = conversation.check_past(AnnouncedCall { tool, input, id: &id, cwd })?;
        if let Some(end) = call.outcome.end {
            conversation.call_ended(&id, end)?;
        }
        self.note(at, Some(tool), finding)
    }

    /// Judges the turn that has ended, unless the user cut it short.
    fn end_turn(&mut self) -> Result<()> {
        let TurnState::Ended(at) = std::mem::replace(&mut self.turn, TurnState::Running) else {
            return Ok(());
        };
        self.count_duties(at, None)?;
        let finding = self.conversation().check_turn_end()?;
        self.note(at, None, finding)
    }

    /// Notes the counted duties that a call meets, or with `None` the end of a turn.
    fn count_duties(&mut self, at: Micros, call: Option<&PastCall>) -> Result<()> {
        if self.replay.counted_duties.is_empty() {
            return Ok(());
        }
        let disk = Disk::new(self.replay.project, &self.env).as_of(Some(self.past()));
        let call = call.map_or_else(ToolCall::finish, |call| {
            ToolCall::read(&call.tool, call.input.clone(), &disk::slashed(&call.folder), &disk)
        });
        let duties = self.replay.counted_duties.iter();
        let triggered =
            Vec::from_iter(duties.filter(|(_, it)| duties::is_triggered(it, &call, &disk)));
        if triggered.is_empty() {
            return Ok(());
        }
        let history = History::new(self.ledger.steps(self.session.id)?, &disk);
        if call.is_finish() && history.last_write_at().is_none_or(|at| at < self.session.turn_at) {
            return Ok(());
        }
        let mut met = Vec::new();
        for (id, duty) in triggered {
            let occasion = duties::occasion(duty, &call, (&history, self.env.now), &disk);
            met.extend(occasion.filter(|it| it.is_met).map(|it| (*id, it.changed_at)));
        }
        for (id, changed_at) in met {
            if self.settled.insert((id, changed_at)) {
                self.result.duties_met.push((id, at));
            }
        }
        Ok(())
    }

    fn note(&mut self, at: Micros, tool: Option<&str>, finding: Option<Finding>) -> Result<()> {
        for breach in finding.iter().flat_map(Finding::breaches) {
            let Some(broken) = &breach.rule else { continue };
            let is_written = self.replay.rules.iter().any(|rule| rule.id == broken.rule.item.id);
            let is_duty = !breach.skipped.is_empty();
            let was_agreed = self.has_agreed && broken.check.policy == Policy::Ask && !is_duty;
            if !is_written || !breach.violation.is_sure || was_agreed {
                continue;
            }
            if !is_duty || self.settled.insert((broken.id, breach.changed_at())) {
                let hit = self.hit(at, tool, breach, broken)?;
                self.result.hits.push(hit);
            }
        }
        Ok(())
    }

    fn hit(
        &self,
        at: Micros,
        tool: Option<&str>,
        breach: &Breach,
        broken: &BrokenRule,
    ) -> Result<Hit> {
        let masked = |text: &str| self.replay.masked(text);
        let command = |words: &[String]| abridged(&masked(&words.join(" ")), MAX_COMMAND_LEN);
        let changes = breach.skipped.iter().filter_map(|step| step.change.as_ref());
        let changed = match changes.max_by_key(|(_, at)| at) {
            Some((Step::Write(path), _)) => Some(masked(path)),
            Some((Step::Run(words), _)) => Some(format!("`{}`", command(words))),
            _ => None,
        };
        let mut ran_between = Vec::new();
        if !breach.skipped.is_empty() {
            for past in self.ledger.steps(self.session.id)? {
                if let Step::Run(words) = &past.step
                    && Some(past.at) > breach.changed_at()
                    && !words.first().is_some_and(|it| VERSION_CONTROL.contains(&it.as_str()))
                {
                    ran_between.push(command(words));
                }
            }
        }
        let needed = breach.skipped.iter().filter(|step| !step.needed.is_empty());
        Ok(Hit {
            rule: broken.rule.item.id,
            check: broken.id,
            at,
            session: self.result.name.clone(),
            call: self.call.clone(),
            tool: tool.map(masked),
            operation: masked(&breach.violation.operation),
            deed: masked(&breach.deed()),
            missing: needed.map(|step| masked(&step.needed)).collect(),
            changed,
            step_failed: breach.skipped.iter().any(|step| step.has_failed),
            ran_between,
            is_guess: broken.check.is_guess,
            prompt: self.prompt.clone(),
            reference: None,
        })
    }
}
