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
    /// True if a cut was refused with every treatment of its thinking.
    needs_closed_round: bool,
    /// True if [`Stage::Cleared`] would meet the same error as the cut did.
    skips_clearing: bool,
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
        let (cause, is_first) = (refusal.cause, self.sent.is_empty());
        let is_too_long = matches!(cause, RefusalCause::TooLong(_));
        // The thinking in an unchanged request is stale if Piton has changed earlier ones, which it
        // may have done under another key.
        let is_pitons_doing = !attempt.is_whole()
            || cause == RefusalCause::StaleThinking
            || (cause == RefusalCause::Thinking && attempt.plan.has_stale_thinking());
        if attempt.usage_record.is_shadow || (is_first && !is_pitons_doing && !is_too_long) {
            return Ok(None);
        }
        if is_first {
            self.was_in_force = !attempt.is_tentative() && !attempt.is_whole();
        }
        if is_pitons_doing {
            self.reason.get_or_insert(refusal.reason);
        }
        self.sent.push(body);

        let variant = match cause {
            RefusalCause::TooLong(overflow) => self.shrink(compactor, attempt, overflow)?,
            // What has been accepted before is not the cause, so the provider itself has a fault.
            RefusalCause::Unclear { .. }
                if !attempt.is_tentative() || self.stage > Stage::Cleared =>
            {
                return Ok(None);
            }
            // Whether the provider works at all shows when it is sent what it accepted last. Once it
            // has taken that and not a new plan, such an error counts as a refusal.
            RefusalCause::Unclear { status } if attempt.in_force.refusals == 0 => {
                if is_first && !attempt.thread.lock().fails_again(status) {
                    return Ok(None);
                }
                self.skips_clearing = true;
                None
            }
            _ if is_pitons_doing => self.change_shape(attempt, cause),
            _ => None,
        };
        if variant.is_some() {
            return Ok(variant);
        }
        self.skips_clearing |= is_too_long || self.needs_closed_round;
        while self.retreat(compactor, attempt)? {
            Arc::make_mut(&mut attempt.plan).needs_closed_round |= self.needs_closed_round;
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

    /// Starts with what the refusal is about. Other layouts are tried only in the first stage.
    fn change_shape(&mut self, attempt: &mut Attempt, cause: RefusalCause) -> Option<Bytes> {
        match (self.stage == Stage::Proposed, cause.is_about_thinking()) {
            (false, false) => None,
            (false, true) => self.change_thinking(attempt),
            (true, false) => self.change_layout(attempt).or_else(|| self.change_thinking(attempt)),
            (true, true) => self.change_thinking(attempt).or_else(|| {
                self.needs_closed_round = self.is_reshaped && attempt.usage_record.is_cut;
                if self.needs_closed_round { None } else { self.change_layout(attempt) }
            }),
        }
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
            // Only a request that configures thinking can ask the provider to drop any.
            let is_possible = shape.thinking == attempt.plan.shape.thinking
                || shape.thinking != StaleThinking::DroppedByProvider
                || other.plan.beta(&attempt.request).is_some();
            if is_possible && let Some(body) = self.unsent(&other) {
                self.is_reshaped |= shape != attempt.plan.shape;
                *attempt = other;
                return Some(body);
            }
        }
        None
    }

    /// Goes on to the next stage. Returns false if there is none.
    fn retreat(&mut self, compactor: &Compactor, attempt: &mut Attempt) -> Result<bool> {
        (self.is_reshaped, self.refused_thinking) = (false, Vec::new());
        let in_force = Plan::clone(&attempt.in_force);
        match self.stage {
            Stage::Proposed if attempt.usage_record.is_cut && !self.skips_clearing => {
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
