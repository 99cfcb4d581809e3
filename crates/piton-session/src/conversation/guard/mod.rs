//! Holds a tool call, or the end of a turn, against the rules in force.

mod case;
mod finding;
mod judge;
mod pauses;
mod reason;
mod tamper;
mod weakening;
mod written;

use std::path::Path;

use case::Case;
pub use finding::{Breach, BrokenRule, Finding};
use piton_core::{Address, Id};
use piton_guard::{ToolCall, ToolInput, Verdict};
use piton_hosts::hook::CallEnd;
use piton_store::{GuardMode, Result, StepsWanted};
use tracing::info;

use super::related::{CALL_BUDGET, Deed};
use super::update::Touch;
use super::{Conversation, Outcome};

/// A call brings the agent the rules for this many of its paths. It is held against those for all.
const MAX_DELIVERED_PATHS: usize = 32;
/// Stands for a tool's name in the log, where the end of a turn was held.
const END_OF_TURN: &str = "End of turn";

/// A tool call as the host announces it.
#[derive(Clone, Copy)]
pub struct AnnouncedCall<'a> {
    pub tool: &'a str,
    pub input: &'a ToolInput,
    /// The host's id for it, or empty.
    pub id: &'a str,
    /// The folder that it is made in.
    pub cwd: &'a Path,
}

impl Conversation<'_> {
    /// Stops a call that breaks a rule. One that goes ahead brings the rules for its paths.
    /// `purpose` is what the agent says that it is for.
    pub fn tool_call(
        &self,
        call: AnnouncedCall<'_>,
        purpose: &str,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let case = self.case_of_call(call)?;
        let finding = self.judge(&case)?.filter(|finding| finding.mode != GuardMode::Off);
        outcome.finding = match finding {
            Some(finding) if finding.verdict() == Verdict::Pause => {
                let same_call = hash(&format!("{} {:?}", call.tool, call.input));
                self.pause_call(finding, same_call, outcome)?
            }
            finding => finding,
        };
        if let Some(finding) = &outcome.finding {
            self.log_finding(finding, call.tool)?;
            if matches!(finding.decision(), Some(Verdict::Pause | Verdict::Deny)) {
                return Ok(());
            }
        }
        self.record_steps(&case, call.id)?;
        self.deliver_for_call(&case, call, purpose, outcome)
    }

    /// Stops a skill's own command if it surely breaks a rule. Nobody could repeat it after a pause.
    pub fn skill_command(&self, call: AnnouncedCall<'_>, outcome: &mut Outcome) -> Result<()> {
        let case = self.case_of_call(call)?;
        let is_firm = |it: &Finding| it.mode != GuardMode::Off && it.verdict() != Verdict::Pause;
        outcome.finding = self.judge(&case)?.filter(is_firm);
        match &outcome.finding {
            Some(finding) => self.log_finding(finding, call.tool),
            None => self.record_steps(&case, call.id),
        }
    }

    /// Holds the end of a turn that has skipped a step. `is_repeat` is true if a hook has held this
    /// turn already.
    pub fn end_turn(&self, is_repeat: bool, outcome: &mut Outcome) -> Result<()> {
        let finding = self.check_turn_end()?.filter(|finding| finding.mode != GuardMode::Off);
        let Some(finding) = finding else { return Ok(()) };
        outcome.finding = self.hold_turn(finding, is_repeat, outcome)?;
        outcome.finding.as_ref().map_or(Ok(()), |finding| self.log_finding(finding, END_OF_TURN))
    }

    /// Notes that a call failed or did not run, so that it meets no duty.
    pub fn call_ended(&self, id: &str, end: CallEnd) -> Result<()> {
        match end {
            CallEnd::Failed => self.ledger.fail_call(self.session.id, hash(id)),
            CallEnd::NotRun => self.ledger.cancel_call(self.session.id, hash(id)),
        }
    }

    /// Every rule that a call would break, in any mode and whatever has paused before.
    pub fn check(&self, call: AnnouncedCall<'_>) -> Result<Option<Finding>> {
        self.judge(&self.case_of_call(call)?)
    }

    /// Like [`Conversation::check`], for a call that was made whatever the guard says.
    pub fn check_past(&self, call: AnnouncedCall<'_>) -> Result<Option<Finding>> {
        let case = self.case_of_call(call)?;
        let finding = self.judge(&case)?;
        self.record_steps(&case, call.id)?;
        Ok(finding)
    }

    /// Like [`Conversation::check`], for the end of a turn. One that changed nothing breaks no rule.
    pub fn check_turn_end(&self) -> Result<Option<Finding>> {
        if self.is_subagent() || self.steps_wanted()? == StepsWanted::None {
            return Ok(None);
        }
        let case = self.case(ToolCall::finish(), self.disk())?;
        let began_at = self.session.turn_at;
        if self.history(&case)?.last_write_at().is_none_or(|at| at < began_at) {
            return Ok(None);
        }
        let is_of_this_turn = |breach: &Breach| breach.changed_at().is_none_or(|at| at >= began_at);
        Ok(self.judge(&case)?.and_then(|finding| finding.retain(is_of_this_turn)))
    }

    fn record_steps(&self, case: &Case<'_>, call: &str) -> Result<()> {
        if case.steps_wanted == StepsWanted::None {
            return Ok(());
        }
        let steps = case.call.steps(case.steps_wanted == StepsWanted::All, &case.disk);
        self.ledger.add_steps(self.session.id, hash(call), &steps, self.env.now)
    }

    fn log_finding(&self, finding: &Finding, tool: &str) -> Result<()> {
        info!(tool, verdict = %finding.verdict_name(), reason = finding.reason(), "the call breaks a rule");
        for entry in finding.log_entries(tool, self.env.now) {
            self.ledger.log_stop(self.session.id, &entry)?;
        }
        Ok(())
    }

    fn deliver_for_call(
        &self,
        case: &Case<'_>,
        AnnouncedCall { tool, input, .. }: AnnouncedCall<'_>,
        purpose: &str,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let names = &case.names[..case.names.len().min(MAX_DELIVERED_PATHS)];
        for name in names {
            self.ledger.touch(self.reader(), name, self.env.now)?;
        }
        if !self.host.capabilities().takes_context_with_call {
            return Ok(());
        }
        let opened = if self.host.loads_rule_files_at(tool) { names } else { &[] };
        let worked_on = case.call.worked_on();
        let is_worked_on = |name: &&String| {
            worked_on.iter().any(|path| case.disk.name_of(path) == Some(name.trim_end_matches('/')))
        };
        let worked_on = Vec::from_iter(names.iter().filter(is_worked_on).cloned());
        let touch = Touch { names, opened, worked_on: &worked_on };
        if self.update_from(&case.rulebook, &touch, CALL_BUDGET, outcome)? {
            let deed = Deed { call: &case.call, input, purpose, paths: names };
            self.relate_call(deed, &case.rulebook, outcome)?;
        }
        Ok(())
    }
}

fn hash(text: &str) -> Id {
    Address::of(text).reference()
}
