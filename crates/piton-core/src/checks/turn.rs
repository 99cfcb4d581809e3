//! What a prompt forbids and permits until the next one, with what the user adds in the meantime
//! and the holds that earlier prompts left.
//! Times are microseconds since the Unix epoch.

use piton_guard::compile::{self, Lifespan};
use piton_guard::{Action, Check, Paths, Policy, Target};
use serde::{Deserialize, Serialize};

use super::holds::{self, Hold, Reply};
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
    /// What waits for the user's go-ahead, from this prompt or an earlier one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    holds: Vec<Hold>,
    /// What the prompt means for earlier holds. It is used up before the turn is stored.
    #[serde(skip)]
    reply: Reply,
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
            turn.reply.hear(&item.text);
            for mut order in compiled.orders {
                if order.span == Lifespan::UntilReleased && order.check.stops() {
                    turn.holds.push(Hold::new(item.id, order.check));
                    continue;
                }
                // Only lasting words are sure enough to stop a call for good.
                order.check.is_guess = order.check.stops();
                match order.span {
                    _ if !order.check.stops() => turn.permit(order.check),
                    Lifespan::Lasting | Lifespan::UntilReleased => {}
                    Lifespan::Turn => turn.bans.push((item.id.into(), order.check)),
                    Lifespan::TurnWithoutTask => unless_task.push((item.id.into(), order.check)),
                }
            }
        }
        if !asks_for_edits {
            turn.bans.append(&mut unless_task);
        }
        turn.relate();
        turn.permits.extend(turn.reply.permits());
        turn.permits.drain(..turn.permits.len().saturating_sub(MAX_PERMITS));
        turn
    }

    /// True if the prompt says yes, and so may answer the agent's last question.
    pub fn may_accept_offer(&self) -> bool {
        self.reply.consents()
    }

    /// Permits what the agent offered to do at the end of `message`.
    pub fn accept_offer(&mut self, message: &str) {
        for permit in compile::offered(message) {
            self.permit(permit);
        }
    }

    /// Takes over the holds of the turn before, except for those that this prompt releases.
    pub fn keep_holds_of(&mut self, earlier: &Self) {
        let own = std::mem::replace(&mut self.holds, earlier.holds.clone());
        let reply = std::mem::take(&mut self.reply);
        reply.release(&mut self.holds, &self.permits);
        reply.wear_out(&mut self.holds);
        if let Some(at) = self.approved_at {
            self.approve_plan(at);
        }
        holds::extend(&mut self.holds, own);
    }

    /// The user answered one of the agent's questions at time `at`.
    pub fn hear_answer(&mut self, question: &str, answer: &str, at: i64) {
        let mut said = Self::default();
        said.reply.hear(answer);
        if said.may_accept_offer() {
            said.accept_offer(question);
        }
        // An option such as "Commit and push" is an offer that the user took.
        said.accept_offer(&format!("{answer}?"));
        said.permits.extend(said.reply.permits());
        self.add(said, at);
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
        let is_approved = self.approved_at > Some(at);
        said.reply.release(&mut self.holds, &said.permits);
        let new = said.holds.into_iter().filter(|hold| !(is_approved && hold.is_on_edits()));
        holds::extend(&mut self.holds, new);
        for ban in said.bans {
            let is_ended = is_approved && ban.1.holds_all_edits();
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
        self.holds.retain(|hold| hold.ban().0 != rule);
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
        self.bans.retain(|(_, ban)| !ban.holds_all_edits());
        self.holds.retain(|hold| !hold.is_on_edits());
    }

    /// True if `check` is an "ask before you change anything" that was said at `said_at`, and an
    /// approved plan has answered it since.
    pub fn is_answered_by_plan(&self, check: &Check, said_at: i64) -> bool {
        check.policy == Policy::Ask && check.holds_all_edits() && self.approved_at > Some(said_at)
    }

    /// Takes over what the user agreed to and approved, which no statement shows.
    pub fn keep_consent_of(&mut self, other: &Self) {
        self.agreed.clone_from(&other.agreed);
        self.approved_at = other.approved_at;
        if self.approved_at.is_some() {
            self.bans.retain(|ban| !ban.1.holds_all_edits() || other.bans.contains(ban));
        }
        // A hold from an earlier prompt is not read again, so it stays only if it quotes no name.
        self.holds.retain(|hold| other.holds.iter().any(|held| held.ban().0 == hold.ban().0));
        holds::extend(&mut self.holds, other.holds.iter().filter(|it| it.is_nameless()).cloned());
    }

    /// What the prompt forbids and what is held, each with the id of the statement that says so.
    pub fn bans(&self) -> impl Iterator<Item = (Id, &Check)> {
        self.bans
            .iter()
            .map(|(id, check)| ((*id).into(), check))
            .chain(self.holds.iter().map(Hold::ban))
    }

    /// True if the statement's bans last until the user releases them.
    pub fn is_held(&self, statement: Id) -> bool {
        self.holds.iter().any(|hold| hold.ban().0 == statement)
    }

    /// Lets the statements of one prompt inform each other.
    fn relate(&mut self) {
        // "write the plan to PLAN.md, don't change anything yet"
        let notes: Vec<Target> = self
            .permits
            .iter()
            .map(|permit| &permit.target)
            .filter(|it| it.is_notes())
            .cloned()
            .collect();
        let bans = self.bans.iter_mut().map(|(_, ban)| ban);
        let bans = bans.chain(self.holds.iter_mut().map(|hold| &mut hold.check));
        for ban in bans.filter(|ban| matches!(ban.target, Target::Files(_, Paths::All))) {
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
                let needed = Check::new(Policy::Permit, Target::Action(needed));
                self.permits.push(Check { is_guess: check.is_guess, ..needed });
            }
        }
        self.permits.push(check);
    }
}
