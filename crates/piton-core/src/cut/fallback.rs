//! The plans that stand in for one that a provider has refused, and when to try a new one again.

use super::plan::Plan;
use super::shape::{Shape, StaleThinking};
use crate::wire::{MessageRole, PartKind, Request};

/// After a refusal, Piton tries again when the history has this many more messages. The number
/// doubles with each further refusal, up to [`MAX_DOUBLINGS`] times.
const REST_MESSAGES: usize = 8;
const MAX_DOUBLINGS: u32 = 4;

impl Plan {
    /// The same changes, written out in another shape from this request on.
    #[must_use]
    pub fn in_shape<B: AsRef<[u8]>>(&self, request: &Request<B>, shape: Shape) -> Self {
        let mut plan = Self { shape, length: request.length(), ..self.clone() };
        plan.mark_stale_thinking(request, 0);
        plan
    }

    /// This plan as what is sent after the provider has refused a plan that did more than
    /// `in_force`.
    #[must_use]
    pub fn after_refusal<B: AsRef<[u8]>>(&self, request: &Request<B>, in_force: &Self) -> Self {
        Self { length: request.length(), refusals: in_force.refusals + 1, ..self.clone() }
    }

    /// This plan, with what `other` has learnt about the size that the model takes.
    #[must_use]
    pub fn with_ceiling_of(self, other: &Self) -> Self {
        Self { ceiling: other.ceiling.clone(), ..self }
    }

    /// A plan that changes nothing, and keeps only the record of this one.
    #[must_use]
    pub fn undone<B: AsRef<[u8]>>(&self, request: &Request<B>) -> Self {
        let Self { cuts, refusals, needs_closed_round, unsigned, .. } = *self;
        let shape = Shape { thinking: StaleThinking::Kept, ..self.shape };
        let plan = Self { cuts, shape, refusals, needs_closed_round, unsigned, ..Self::default() }
            .with_ceiling_of(self);
        if self.is_empty() { plan } else { plan.in_shape(request, shape) }
    }

    /// True if the history has thinking that was signed for something else than is now forwarded.
    pub fn has_stale_thinking(&self) -> bool {
        self.unsigned > 0
    }

    /// True if a refusal was so recent that nothing new should be tried yet.
    pub fn is_resting<B: AsRef<[u8]>>(&self, request: &Request<B>) -> bool {
        let Some(doublings) = self.refusals.checked_sub(1) else { return false };
        // A provider may refuse any change during a round of tool calls, and take it after that.
        let round_has_ended =
            is_in_round(request, self.length) && !is_in_round(request, request.length());
        let rest = REST_MESSAGES << doublings.min(MAX_DOUBLINGS);
        request.length() < self.length + rest && !round_has_ended
    }

    /// True if a cut should wait for the end of the current round of tool calls.
    pub(super) fn awaits_closed_round<B: AsRef<[u8]>>(&self, request: &Request<B>) -> bool {
        self.needs_closed_round
            && is_in_round(request, request.length())
            && request.length() < self.length + (REST_MESSAGES << MAX_DOUBLINGS)
    }
}

/// Whether the model's last reply in the first `length` messages called a tool.
pub(super) fn is_in_round<B: AsRef<[u8]>>(request: &Request<B>, length: usize) -> bool {
    let reply = request.messages().iter().take(length).rfind(|it| it.role == MessageRole::Model);
    reply.is_some_and(|reply| reply.has(PartKind::is_call))
}
