//! What a prompt forbids and permits until the next one.

use piton_guard::compile::{self, Lifespan};
use piton_guard::{Access, Action, Check, Paths, Policy, Target};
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
}

impl Turn {
    /// Reads a prompt's statements.
    pub fn of<'a>(statements: impl IntoIterator<Item = &'a Item>) -> Self {
        let (mut turn, mut unless_task, mut asks_for_edits) = (Self::default(), Vec::new(), false);
        for (index, item) in statements.into_iter().filter(|item| !item.pasted).enumerate() {
            turn.agrees |= index == 0 && compile::is_agreement(&item.text);
            let compiled = compile::read(&item.context, &item.text);
            asks_for_edits |= compiled.asks_for_edits;
            for order in compiled.orders {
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
    }

    /// What the prompt forbids, each with the id of the statement that says so.
    pub fn bans(&self) -> impl Iterator<Item = (Id, &Check)> {
        self.bans.iter().map(|(id, check)| ((*id).into(), check))
    }

    /// Lets the statements of one prompt inform each other.
    fn relate(&mut self) {
        // "write the plan to PLAN.md, don't change anything yet"
        let is_notes = |target: &&Target| {
            let name = target.pattern().unwrap_or_default().to_lowercase();
            matches!(target, Target::Files(Access::Write, _))
                && name.ends_with(".md")
                && !name.contains("readme")
        };
        let notes: Vec<Target> =
            self.permits.iter().map(|permit| &permit.target).filter(is_notes).cloned().collect();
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
