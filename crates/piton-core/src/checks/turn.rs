//! What a prompt forbids and permits until the next one, with what the user adds in the meantime.
//! Times are microseconds since the Unix epoch.

use piton_guard::compile::{self, Lifespan};
use piton_guard::{Access, Action, Check, Paths, Policy, Target};
use piton_text::cues::Words;
use serde::{Deserialize, Serialize};

use crate::Id;
use crate::item::Item;

/// A hook reads all of them, so a very long prompt keeps only its last permits.
const MAX_PERMITS: usize = 64;

/// The checks of the user's latest prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// What the prompt forbids, each with the id of the statement that says so.
    bans: Vec<(i64, Check)>,
    /// What the prompt asks for.
    pub permits: Vec<Check>,
    /// True if the prompt starts by saying yes, as an answer to a stopped call would.
    pub agrees: bool,
    /// What the user asked for during the turn, such as in an answer, each with its time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    later_permits: Vec<(i64, Check)>,
    /// The rules that stopped a call to which the user then said yes in an answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    agreed: Vec<i64>,
    /// The statements whose bans hold only for the time being: "don't touch src/ yet".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    provisional: Vec<i64>,
    /// When the user last approved a plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approved_at: Option<i64>,
}

impl Turn {
    /// Reads a prompt's statements.
    pub fn of<'a>(statements: impl IntoIterator<Item = &'a Item>) -> Self {
        let (mut turn, mut unless_task, mut asks_for_edits) = (Self::default(), Vec::new(), false);
        for (index, item) in statements.into_iter().filter(|item| !item.pasted).enumerate() {
            turn.agrees |= index == 0 && compile::is_agreement(&item.text);
            let mut compiled = compile::read(&item.context, &item.text);
            compile::add_guesses(&mut compiled, &item.context, &item.text);
            asks_for_edits |= compiled.asks_for_edits;
            let has_ban = compiled.orders.iter().any(|order| order.check.stops());
            if has_ban && Words::new(&item.text).contains_any(&["yet", "until"]) {
                turn.provisional.push(item.id.into());
            }
            for mut order in compiled.orders {
                // Only lasting words are sure enough to stop a call for good.
                order.check.is_guess = order.check.stops();
                match order.span {
                    _ if !order.check.stops() => turn.permit(order.check),
                    Lifespan::Lasting => {}
                    Lifespan::Turn => turn.bans.push((item.id.into(), order.check)),
                    Lifespan::TurnWithoutTask => unless_task.push((item.id.into(), order.check)),
                }
            }
        }
        if !asks_for_edits {
            turn.bans.append(&mut unless_task);
        }
        turn.relate();
        turn.permits.drain(..turn.permits.len().saturating_sub(MAX_PERMITS));
        turn
    }

    /// A prompt that was typed while the agent worked does not take back what the last one asked
    /// for.
    pub fn keep_permits_of(&mut self, earlier: Self) {
        let room = MAX_PERMITS.saturating_sub(self.permits.len());
        self.permits.extend(earlier.permits.into_iter().take(room));
        self.later_permits = earlier.later_permits;
        self.agreed = earlier.agreed;
    }

    /// Adds the checks of words that the user said at time `at`, in the course of this turn.
    pub fn add(&mut self, said: Self, at: i64) {
        self.provisional.extend(said.provisional);
        for ban in said.bans {
            let is_ended = self.approved_at > Some(at) && awaits_plan(&ban, &self.provisional);
            if !is_ended && !self.bans.contains(&ban) {
                self.bans.push(ban);
            }
        }
        self.later_permits.extend(said.permits.into_iter().map(|permit| (at, permit)));
        self.later_permits.drain(..self.later_permits.len().saturating_sub(MAX_PERMITS));
    }

    /// What the user asked for during the turn, each with its time.
    pub fn later_permits(&self) -> impl Iterator<Item = (i64, &Check)> {
        self.later_permits.iter().map(|(at, permit)| (*at, permit))
    }

    /// The user said yes to a call that `rule` had stopped.
    pub fn agree_to(&mut self, rule: Id) {
        if !self.has_agreed_to(rule) {
            self.agreed.push(rule.into());
        }
    }

    pub fn has_agreed_to(&self, rule: Id) -> bool {
        self.agreed.contains(&rule.into())
    }

    /// The user approved a plan, which ends a "don't change anything yet".
    pub fn approve_plan(&mut self, at: i64) {
        self.approved_at = self.approved_at.max(Some(at));
        self.bans.retain(|ban| !awaits_plan(ban, &self.provisional));
    }

    /// True if `check` is an "ask before you change anything" that was said at `said_at`, and an
    /// approved plan has answered it since.
    pub fn is_answered_by_plan(&self, check: &Check, said_at: i64) -> bool {
        check.policy == Policy::Ask && holds_all_edits(check) && self.approved_at > Some(said_at)
    }

    /// Takes over what the user agreed to and approved, which no statement shows.
    pub fn keep_consent_of(&mut self, other: &Self) {
        self.agreed.clone_from(&other.agreed);
        self.approved_at = other.approved_at;
        if self.approved_at.is_some() {
            self.bans
                .retain(|ban| !awaits_plan(ban, &self.provisional) || other.bans.contains(ban));
        }
    }

    /// What the prompt forbids, each with the id of the statement that says so.
    pub fn bans(&self) -> impl Iterator<Item = (Id, &Check)> {
        self.bans.iter().map(|(id, check)| ((*id).into(), check))
    }

    /// Lets the statements of one prompt inform each other.
    fn relate(&mut self) {
        // "write the plan to PLAN.md, don't change anything yet"
        let notes: Vec<Target> = self
            .permits
            .iter()
            .map(|permit| &permit.target)
            .filter(|it| is_notes(it))
            .cloned()
            .collect();
        for (_, ban) in self
            .bans
            .iter_mut()
            .filter(|(_, ban)| matches!(ban.target, Target::Files(_, Paths::All)))
        {
            ban.except.extend_from_slice(&notes);
        }
        // "merge to main and push"
        let is_action = |check: &Check, action| check.target == Target::Action(action);
        let with_branches = self.permits.iter().find(|permit| {
            (is_action(permit, Action::Merge) || is_action(permit, Action::Commit))
                && !permit.naming.is_empty()
        });
        if let Some(permit) = with_branches
            && self.permits.iter().any(|permit| is_action(permit, Action::Push))
        {
            self.permits.push(Check { target: Target::Action(Action::Push), ..permit.clone() });
        }
    }

    fn permit(&mut self, check: Check) {
        if let Target::Action(action) = check.target {
            for needed in action.prerequisites() {
                self.permits.push(Check::new(Policy::Permit, Target::Action(needed)));
            }
        }
        self.permits.push(check);
    }
}

/// True for a Markdown file that a plan could be written to.
fn is_notes(target: &Target) -> bool {
    let name = target.pattern().unwrap_or_default().to_lowercase();
    matches!(target, Target::Files(Access::Write, _))
        && name.ends_with(".md")
        && !name.contains("readme")
}

/// True for "don't change anything", but not for "only change a.ts", which still limits the work
/// once it has begun.
fn holds_all_edits(check: &Check) -> bool {
    check.target == Target::Files(Access::Write, Paths::All) && check.except.iter().all(is_notes)
}

/// True if approving a plan ends a ban: one on all edits, or a `provisional` one on some.
fn awaits_plan((statement, ban): &(i64, Check), provisional: &[i64]) -> bool {
    let is_on_edits = matches!(ban.target, Target::Files(Access::Write, _));
    holds_all_edits(ban) || (is_on_edits && provisional.contains(statement))
}
