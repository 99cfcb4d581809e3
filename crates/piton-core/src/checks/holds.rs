//! Bans that last from turn to turn until the user releases them: "don't push yet".
//!
//! A hold that outlives its release gets in the way of work that the user asked for, so in doubt a
//! hold weakens or ends.

use piton_guard::compile::{self, Signal};
use piton_guard::{Access, Check, Paths, Policy, Target};
use serde::{Deserialize, Serialize};

use crate::Id;

/// A hook reads all of them, so a session keeps only the latest.
const MAX_HOLDS: usize = 128;
/// A hold that is a guess from the start ends with this many prompts that might have released it.
const MAX_DOUBTS: u8 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Hold {
    statement: i64,
    pub check: Check,
    /// After this many more prompts that might release it, it ends. `None` if it was said surely.
    doubts_left: Option<u8>,
}

impl Hold {
    /// Only a hold that names its release, as "until I approve" does, can be sure.
    pub fn new(statement: Id, mut check: Check) -> Self {
        check.is_guess |= check.policy != Policy::Ask;
        let doubts_left = check.is_guess.then_some(MAX_DOUBTS);
        Self { statement: statement.into(), check, doubts_left }
    }

    pub fn ban(&self) -> (Id, &Check) {
        (self.statement.into(), &self.check)
    }

    pub fn is_on_edits(&self) -> bool {
        matches!(self.check.target, Target::Files(Access::Write, _))
    }

    /// True if its check has none of the user's words in it.
    pub fn is_nameless(&self) -> bool {
        let is_named = |target: &Target| {
            !matches!(target, Target::Action(_) | Target::Files(_, Paths::All | Paths::Kind(_)))
        };
        let Check { target, naming, except, instead, .. } = &self.check;
        !is_named(target) && !except.iter().any(is_named) && naming.is_empty() && instead.is_none()
    }
}

/// Adds holds. A new one replaces an earlier one on the same thing.
pub(super) fn extend(holds: &mut Vec<Hold>, new: impl IntoIterator<Item = Hold>) {
    for hold in new {
        holds.retain(|held| {
            held.check.target != hold.check.target || held.check.naming != hold.check.naming
        });
        holds.push(hold);
    }
    holds.drain(..holds.len().saturating_sub(MAX_HOLDS));
}

/// What the clauses of a prompt or an answer do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Reply(Vec<Signal>);

impl Reply {
    pub fn hear(&mut self, statement: &str) {
        for signal in compile::signals(statement) {
            if !self.has(signal) {
                self.0.push(signal);
            }
        }
    }

    fn has(&self, signal: Signal) -> bool {
        self.0.contains(&signal)
    }

    /// True for a go-ahead, and for a yes that no question follows.
    pub fn consents(&self) -> bool {
        let agrees = self.has(Signal::Agreement) && !self.has(Signal::Discussion);
        (agrees || self.has(Signal::GoAhead)) && !self.has(Signal::Wait)
    }

    /// What sets a lasting ban on all edits aside for this turn. A request for edits answers "the
    /// repo is read-only", and consent answers "always show me the plan first".
    pub fn permits(&self) -> Vec<Check> {
        let asks_for_edits = self.has(Signal::EditRequest) || self.has(Signal::GoAhead);
        let permit = |policy| Check {
            is_guess: true,
            ..Check::new(policy, Target::Files(Access::Write, Paths::All))
        };
        [(asks_for_edits, Policy::Permit), (self.consents(), Policy::Trust)]
            .into_iter()
            .filter(|&(is_given, _)| is_given)
            .map(|(_, policy)| permit(policy))
            .collect()
    }

    /// Ends the holds that this reply and its `permits` release, and makes a guess of those that it
    /// might.
    pub fn release(&self, holds: &mut Vec<Hold>, permits: &[Check]) {
        let might_release = self.might_release();
        holds.retain_mut(|hold| {
            if is_requested(&hold.check, permits) || (might_release && self.releases(hold)) {
                return false;
            }
            hold.check.is_guess |= might_release;
            true
        });
    }

    /// Counts this prompt against the holds that it might have released, and ends those that have
    /// met too many.
    pub fn wear_out(&self, holds: &mut Vec<Hold>) {
        if self.might_release() {
            for left in holds.iter_mut().filter_map(|hold| hold.doubts_left.as_mut()) {
                *left = left.saturating_sub(1);
            }
            holds.retain(|hold| hold.doubts_left != Some(0));
        }
    }

    /// False for a question, even after an "ok", and for "not yet".
    fn might_release(&self) -> bool {
        !self.has(Signal::Wait)
            && self.0.iter().any(|signal| *signal != Signal::Discussion)
            && self.0 != [Signal::Agreement, Signal::Discussion]
    }

    fn releases(&self, hold: &Hold) -> bool {
        let is_explicit = hold.check.policy == Policy::Ask;
        let is_outward = matches!(hold.check.target, Target::Action(action) if action.is_outward())
            || matches!(&hold.check.target, Target::Command(words) if words[0] == "git");
        // "looks good, now fix the footer" consents to something else than a push.
        let sets_task = self.has(Signal::EditRequest);
        if hold.check.holds_all_edits() || (hold.is_on_edits() && !is_explicit) {
            sets_task || self.consents()
        } else if is_explicit {
            self.has(Signal::GoAhead) && !sets_task
        } else if is_outward {
            self.consents() && !sets_task
        } else {
            // "don't run the tests yet" waits for something that any news may be about.
            true
        }
    }
}

/// True if one of `permits` asks for the held thing. A request for one file releases no others.
fn is_requested(held: &Check, permits: &[Check]) -> bool {
    permits.iter().any(|permit| match held.target {
        Target::Files(..) => !permit.is_guess && piton_guard::covers(permit, held),
        _ => piton_guard::is_about(permit, held),
    })
}
