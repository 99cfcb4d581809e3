//! What to send after the provider has refused a request. Everything here blocks.
//!
//! Piton goes through the [`Stage`]s in order, so that the last thing it tries is the request as it
//! came. No body is sent twice.

use std::sync::Arc;

use bytes::Bytes;
use piton_core::cut::{CutSettings, Plan, Pressure, Shape, StaleThinking, Strategy};
use piton_core::wire::{Overflow, Refusal, RefusalCause};
use piton_store::Result;

use crate::attempt::Attempt;
use crate::compactor::Compactor;
use crate::upstream::Purpose;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// What Piton meant to send: in other shapes, or cut deeper if it is too long.
    #[default]
    Proposed,
    /// Every message stays, and old results become references.
    Cleared,
    /// The plan that the provider accepted last.
    InForce,
    /// The request as it came.
    Original,
}

/// What has been tried for one request.
#[derive(Clone, Default)]
pub(crate) struct Retries {
    pub stage: Stage,
    /// True if the current plan was refused in another shape.
    pub is_reshaped: bool,
    /// Why the provider refused the first rewritten body.
    pub reason: Option<String>,
    /// True if the first attempt had the plan in force, which the provider had accepted before.
    was_in_force: bool,
    sent: Vec<Bytes>,
    /// The treatments of thinking that the provider has objected to in this stage.
    refused_thinking: Vec<StaleThinking>,
}

impl Retries {
    /// Changes `attempt`, which was refused with `body`, into the next one. Returns its body, or
    /// `None` if nothing is left to try.
    pub fn next(
        &mut self,
        compactor: &Compactor,
        attempt: &mut Attempt,
        body: Bytes,
        refusal: Refusal,
    ) -> Result<Option<Bytes>> {
        let is_too_long = matches!(refusal.cause, RefusalCause::TooLong(_));
        // The thinking in an unchanged request is stale if Piton has changed earlier ones.
        let is_pitons_doing = !attempt.is_whole()
            || (refusal.cause == RefusalCause::Thinking && attempt.plan.has_stale_thinking());
        let is_clients_own = self.sent.is_empty() && !is_pitons_doing && !is_too_long;
        if attempt.usage_record.is_shadow || is_clients_own {
            return Ok(None);
        }
        if self.sent.is_empty() {
            self.was_in_force = !attempt.is_tentative() && !attempt.is_whole();
            // A plan that has been accepted before is not the cause of an unclear error.
            let is_suspect = || attempt.is_tentative() && attempt.thread.lock().fails_again();
            if refusal.cause == RefusalCause::Unclear && !is_suspect() {
                return Ok(None);
            }
        }
        if is_pitons_doing {
            self.reason.get_or_insert(refusal.reason);
        }
        self.sent.push(body);

        let variant = match refusal.cause {
            RefusalCause::TooLong(overflow) => self.shrink(compactor, attempt, overflow)?,
            RefusalCause::Thinking if is_pitons_doing => self.change_thinking(attempt),
            _ if self.stage > Stage::Proposed || !is_pitons_doing => None,
            _ => self.change_layout(attempt).or_else(|| self.change_thinking(attempt)),
        };
        if variant.is_some() {
            return Ok(variant);
        }
        while self.retreat(compactor, attempt, is_too_long)? {
            if !compactor.is_over_budget(attempt)
                && let Some(body) = self.unsent(attempt)
            {
                return Ok(Some(body));
            }
        }
        Ok(None)
    }

    fn shrink(
        &self,
        compactor: &Compactor,
        attempt: &mut Attempt,
        overflow: Overflow,
    ) -> Result<Option<Bytes>> {
        if attempt.purpose != Purpose::Answer || self.stage > Stage::Cleared {
            return Ok(None);
        }
        let settings = self.settings(compactor);
        let plan = if self.is_reshaped {
            Plan::clone(&attempt.plan)
        } else {
            compactor.shaped(attempt)?
        };
        let plan = attempt.planner(&settings).refused(&plan, overflow.share);
        let memory = compactor.memory(attempt, &attempt.thread.lock())?;
        let is_smaller = compactor.escalate(attempt, &plan, &settings, &memory);
        Ok(is_smaller.then(|| attempt.body()))
    }

    fn change_layout(&mut self, attempt: &mut Attempt) -> Option<Bytes> {
        self.reshape(attempt, attempt.plan.shape.stricter_layouts())
    }

    fn change_thinking(&mut self, attempt: &mut Attempt) -> Option<Bytes> {
        // The same treatment comes first, as it now covers all the thinking there is.
        let shape = attempt.plan.shape;
        if let Some(body) = self.reshape(attempt, [shape].into_iter()) {
            return Some(body);
        }
        self.refused_thinking.push(shape.thinking);
        let others = shape.treatments_of_thinking();
        let others = others.filter(|other| !self.refused_thinking.contains(&other.thinking));
        self.reshape(attempt, Vec::from_iter(others).into_iter())
    }

    /// Takes the first of `shapes` that gives a new body.
    fn reshape(
        &mut self,
        attempt: &mut Attempt,
        shapes: impl Iterator<Item = Shape>,
    ) -> Option<Bytes> {
        for shape in shapes {
            let mut other = attempt.clone();
            other.propose(attempt.plan.in_shape(&attempt.request, shape), None);
            if let Some(body) = self.unsent(&other) {
                self.is_reshaped |= shape != attempt.plan.shape;
                *attempt = other;
                return Some(body);
            }
        }
        None
    }

    /// Goes on to the next stage. Returns false if there is none.
    fn retreat(
        &mut self,
        compactor: &Compactor,
        attempt: &mut Attempt,
        is_too_long: bool,
    ) -> Result<bool> {
        (self.is_reshaped, self.refused_thinking) = (false, Vec::new());
        let in_force = Plan::clone(&attempt.in_force);
        match self.stage {
            Stage::Proposed if attempt.usage_record.is_cut && !is_too_long => {
                self.stage = Stage::Cleared;
                let pressure = if attempt.rung > 0 { Pressure::Refused } else { Pressure::Usual };
                let refused = Plan::clone(&attempt.plan);
                attempt.retreat(&in_force);
                let memory = compactor.memory(attempt, &attempt.thread.lock())?;
                let plan = compactor.shaped(attempt)?.with_ceiling_of(&refused);
                let cut = attempt.planner(&self.settings(compactor)).cut(&plan, &memory, pressure);
                match cut {
                    Some((plan, _)) => attempt.retreat(&plan),
                    None => self.stage = Stage::InForce,
                }
            }
            Stage::Proposed | Stage::Cleared => {
                self.stage = Stage::InForce;
                attempt.retreat(&in_force);
            }
            Stage::InForce => {
                self.stage = Stage::Original;
                attempt.retreat(&in_force.undone(&attempt.request));
                if self.was_in_force {
                    // No new cut was refused, so the next request may have one.
                    Arc::make_mut(&mut attempt.plan).refusals = 0;
                }
            }
            Stage::Original => return Ok(false),
        }
        Ok(true)
    }

    fn settings(&self, compactor: &Compactor) -> CutSettings {
        let usual = compactor.settings();
        let strategy = if self.stage == Stage::Cleared { Strategy::Clear } else { usual.strategy };
        CutSettings { strategy, ..usual.clone() }
    }

    fn unsent(&self, attempt: &Attempt) -> Option<Bytes> {
        Some(attempt.body()).filter(|body| !self.sent.contains(body))
    }
}
