//! The rules that a call breaks, and what is to happen to it.

use std::cmp::Reverse;

use piton_core::Id;
use piton_core::display::abridged;
use piton_guard::{Check, SkippedStep, Verdict, Violation};
use piton_store::{GuardMode, Micros, Rule, RuleMark, Stop};

#[derive(Debug)]
pub struct Finding {
    /// One for each rule or written check, the strictest first. Never empty.
    breaches: Vec<Breach>,
    /// True if it is about the end of a turn, and not about a call.
    pub is_finish: bool,
    pub mode: GuardMode,
    /// True if the host can put a question to the user. If not, such a call is denied.
    pub can_ask: bool,
}

/// How a call breaks one rule.
#[derive(Debug)]
pub struct Breach {
    pub violation: Violation,
    /// `None` if the call would change Piton's rules, hooks or store.
    pub rule: Option<BrokenRule>,
    /// For a duty, the steps that are missing.
    pub skipped: Vec<SkippedStep>,
}

#[derive(Debug)]
pub struct BrokenRule {
    pub rule: Rule,
    /// What the check is filed under. Its pauses are counted, and it is confirmed, by this id.
    pub id: Id,
    /// Where and when it was set.
    pub provenance: String,
    pub check: Check,
    /// What the user has since said to limit it.
    pub exceptions: Vec<String>,
    pub is_for_turn: bool,
    /// When the user last said or saved it; the earliest possible time for a file's rule.
    pub(super) said_at: Micros,
    pub(super) mark: Option<RuleMark>,
}

impl Breach {
    /// The agent must not be able to change Piton by repeating a call, so this is never a pause.
    pub(super) fn by_tampering(violation: Violation) -> Self {
        let violation = Violation { verdict: Verdict::Ask, ..violation };
        Self { violation, rule: None, skipped: Vec::new() }
    }

    /// The time of the last change that calls for a skipped step.
    pub fn changed_at(&self) -> Option<Micros> {
        self.skipped.iter().filter_map(|step| Some(step.change.as_ref()?.1)).max()
    }

    fn place_in_order(&self) -> (Verdict, Option<Id>) {
        (self.violation.verdict, self.rule.as_ref().map(|broken| broken.rule.item.id))
    }

    fn id(&self) -> Option<Id> {
        self.rule.as_ref().map(|broken| broken.id)
    }
}

impl Finding {
    /// Joins the breaches of one rule. Returns `None` if there are none.
    pub(super) fn of(
        mut all: Vec<Breach>,
        is_finish: bool,
        mode: GuardMode,
        can_ask: bool,
    ) -> Option<Self> {
        all.sort_by_key(|breach| Reverse(breach.violation.verdict));
        let mut breaches: Vec<Breach> = Vec::new();
        for mut breach in all {
            let Some(known) = breaches.iter_mut().find(|known| known.id() == breach.id()) else {
                // The written checks of one rule stay together, so that it is quoted once.
                let is_kin = |it: &Breach| it.place_in_order() == breach.place_in_order();
                let after_kin = breaches.iter().rposition(is_kin).map(|at| at + 1);
                breaches.insert(after_kin.unwrap_or(breaches.len()), breach);
                continue;
            };
            if !known.skipped.is_empty() {
                breach.skipped.retain(|step| !known.skipped.contains(step));
                known.skipped.append(&mut breach.skipped);
            }
        }
        Self { breaches, is_finish, mode, can_ask }.retain(|_| true)
    }

    /// Keeps some of the breaches. Returns `None` if that leaves none.
    pub(super) fn retain(mut self, is_kept: impl FnMut(&Breach) -> bool) -> Option<Self> {
        self.breaches.retain(is_kept);
        if self.breaches.is_empty() { None } else { Some(self) }
    }

    pub fn breaches(&self) -> &[Breach] {
        &self.breaches
    }

    pub fn gravest(&self) -> &Breach {
        &self.breaches[0]
    }

    /// A pause quotes every rule concerned. A firm stop needs only one.
    pub(super) fn reported(&self) -> &[Breach] {
        if self.verdict() == Verdict::Pause { &self.breaches } else { &self.breaches[..1] }
    }

    /// The verdict in any mode. The end of a turn is held at most once, however firm the rule.
    pub fn verdict(&self) -> Verdict {
        match self.gravest().violation.verdict {
            _ if self.is_finish => Verdict::Pause,
            Verdict::Ask if !self.can_ask => Verdict::Deny,
            verdict => verdict,
        }
    }

    /// What the host is to do with the call.
    pub fn decision(&self) -> Option<Verdict> {
        if self.mode == GuardMode::Enforce { Some(self.verdict()) } else { None }
    }

    /// `deny`, `ask`, `pause`, `warn` or, with the guard off, `pass`.
    pub fn verdict_name(&self) -> &'static str {
        match self.decision() {
            Some(verdict) => verdict.name(),
            None if self.mode == GuardMode::Warn => "warn",
            None => "pass",
        }
    }

    pub(super) fn log_entries(&self, tool: &str, at: Micros) -> Vec<Stop> {
        let entry = |breach: &Breach| {
            let item = breach.rule.as_ref().map(|broken| &broken.rule.item);
            Stop {
                at,
                verdict: self.verdict_name().to_owned(),
                tool: abridged(tool, 100),
                deed: breach.deed(),
                rule: item.map(|item| item.id),
                rule_text: item.map(|item| item.full_text()).unwrap_or_default(),
            }
        };
        self.reported().iter().map(entry).collect()
    }
}
