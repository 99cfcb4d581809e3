//! Keeps pauses rare. A rule pauses an agent once between two compactions, and a duty once until
//! the next change. A rule that agents keep overriding goes quiet.

use piton_core::Id;
use piton_store::{Micros, Pause, Result, RuleMark};

use super::{Breach, BrokenRule, Finding, hash, reason};
use crate::conversation::{Conversation, Outcome};

/// A rule goes quiet in a project after this many overrides in a row.
pub(super) const MAX_OVERRIDES: usize = 3;
/// An agent sends several calls at once. Those that follow a pause within this time were sent
/// before it could read the pause, and are part of it.
const SAME_BATCH: Micros = 5_000_000;

impl Conversation<'_> {
    /// The part of a finding that pauses a call now. `call` is equal for equal calls.
    pub(super) fn pause_call(
        &self,
        finding: Finding,
        call: Id,
        outcome: &mut Outcome,
    ) -> Result<Option<Finding>> {
        self.keep_due(finding, |breach, broken| self.takes_pause(breach, broken, call, outcome))
    }

    /// The same for the end of a turn, which is held at most once.
    pub(super) fn hold_turn(
        &self,
        finding: Finding,
        is_repeat: bool,
        outcome: &mut Outcome,
    ) -> Result<Option<Finding>> {
        let (end, began_at) = (hash("the end of a turn"), self.session.turn_at);
        let was_held = is_repeat || self.ledger.has_paused(self.reader(), end, began_at)?;
        self.keep_due(finding, |breach, broken| {
            if !was_held {
                return self.takes_pause(breach, broken, end, outcome);
            }
            let last = self.ledger.last_pause(self.reader(), broken.id)?;
            if let Some(pause) = last.filter(|pause| is_repeat && self.awaits(pause, end)) {
                self.note_override(broken, pause, outcome)?;
            }
            Ok(false)
        })
    }

    fn keep_due(
        &self,
        finding: Finding,
        mut is_due: impl FnMut(&Breach, &BrokenRule) -> Result<bool>,
    ) -> Result<Option<Finding>> {
        // Parallel calls run their hooks at once, and must see each other's pauses.
        self.ledger.lock()?;
        let mut due = Vec::new();
        for breach in finding.breaches() {
            if let Some(broken) = breach.rule.as_ref().filter(|broken| !broken.is_quiet())
                && is_due(breach, broken)?
            {
                due.push(broken.id);
            }
        }
        Ok(finding.retain(|breach| breach.rule.as_ref().is_some_and(|it| due.contains(&it.id))))
    }

    /// Decides whether a rule pauses a call, and records what happens.
    fn takes_pause(
        &self,
        breach: &Breach,
        broken: &BrokenRule,
        call: Id,
        outcome: &mut Outcome,
    ) -> Result<bool> {
        let (window, now) = (self.reader(), self.env.now);
        let due_since = match breach.changed_at() {
            Some(changed_at) => changed_at,
            None => self.ledger.given(window)?.map_or(0, |given| given.began_at),
        };
        // A call that itself makes the change would otherwise be paused each time.
        let is_own_change = due_since >= now;
        let last = self.ledger.last_pause(window, broken.id)?;
        let is_current = |pause: &Pause| {
            pause.at >= due_since.max(broken.said_at) || (is_own_change && self.awaits(pause, call))
        };
        let Some(mut pause) = last.filter(is_current) else {
            let pause = Pause { at: now, calls: vec![call], is_overridden: false };
            return self.ledger.save_pause(window, broken.id, &pause).map(|()| true);
        };
        if self.awaits(&pause, call) {
            return self.note_override(broken, pause, outcome).map(|()| false);
        }
        let is_same_batch = breach.skipped.is_empty()
            && !pause.is_overridden
            && pause.at >= self.session.turn_at
            && now - pause.at < SAME_BATCH;
        if is_same_batch {
            pause.calls.push(call);
            self.ledger.save_pause(window, broken.id, &pause)?;
        }
        Ok(is_same_batch)
    }

    /// True if repeating `call` now overrides the pause. After a prompt, it may be the user's wish.
    fn awaits(&self, pause: &Pause, call: Id) -> bool {
        !pause.is_overridden && pause.at >= self.session.turn_at && pause.calls.contains(&call)
    }

    fn note_override(
        &self,
        broken: &BrokenRule,
        pause: Pause,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let (project, id) = (&self.project.id, broken.id);
        self.ledger.save_pause(self.reader(), id, &Pause { is_overridden: true, ..pause })?;
        // A sure rule that paused an unclear call is as firm as it can be.
        let may_go_quiet = broken.check.is_guess && broken.mark != Some(RuleMark::Confirmed);
        if may_go_quiet
            && self.ledger.overrides_in_a_row(project, id, broken.said_at)? >= MAX_OVERRIDES
        {
            self.ledger.set_rule_mark(project, id, Some(RuleMark::Quiet(self.env.now)))?;
            outcome.notices.push(reason::quiet_notice(broken));
        }
        Ok(())
    }
}

impl BrokenRule {
    /// Saying a rule again wakes it.
    fn is_quiet(&self) -> bool {
        self.check.is_guess && matches!(self.mark, Some(RuleMark::Quiet(at)) if at > self.said_at)
    }
}
