//! Decides when to cut, and how deeply. Every cut costs the prompt cache, so cuts are rare and deep.

use std::ops::Range;

use super::excerpts::{self, ExcerptBudget};
use super::fallback::is_in_round;
use super::originals::address_of_index;
use super::plan::{Note, Plan, Removal, Stub, place_for_note};
use super::words::{self, CutContext, Delivery};
use super::{CutSettings, Strategy, digest, items, system, turns};
use crate::Forgotten;
use crate::wire::{MessageRole, Request, Voices};

/// The fraction of the free tokens held back, because the estimate may be low and the reply needs
/// space too.
const HEADROOM: f64 = 0.15;

// Each `*_SHARE` is a fraction of `CutBudget::tokens`.
/// The most that the kept turns may take. The last turn is kept even if it is larger.
const TAIL_SHARE: f64 = 0.4;
/// If the last turn alone is larger than this, its results are clipped first.
const OVERSIZED_TURN_SHARE: f64 = 0.9;
/// What all clipped results together should fit in.
const CLIPPED_SHARE: f64 = 0.25;
/// The usual size of the brief.
const BRIEF_SHARE: f64 = 0.15;
/// How far the brief may grow to hold everything pinned.
const MAX_BRIEF_SHARE: f64 = 0.5;
/// For system messages from before the cut.
const SYSTEM_SHARE: f64 = 0.125;
/// For items of unknown types from before the cut.
const ITEMS_SHARE: f64 = 0.05;
/// For the digest's excerpts of the latest steps.
const TRAIL_SHARE: f64 = 0.1;
/// For the digest's quotations.
const QUOTATION_SHARE: f64 = 0.05;
/// A history must grow by this much between cuts, and a cut must save half as much.
const GROWTH_SHARE: f64 = 0.25;

const CHARS_PER_TOKEN: usize = 4;
/// However small the threshold, the brief gets as many characters as a hook would give it.
const MIN_BRIEF_CHARS: usize = 10_000;
/// Bounds on the minimum allowance for system messages, which is a third of the budget.
const MIN_SYSTEM_TOKENS: Range<usize> = 500..2500;
/// Excerpts are drawn from at least this many tokens of the removed messages, if there are so many.
const MIN_EXCERPT_WINDOW: usize = 100_000;
const MAX_QUOTED_TOKENS: usize = 2000;
/// Bounds on the size of one clipped result.
const CLIPPED_TOKENS: Range<usize> = 1000..20_000;

/// How badly a cut is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    /// The history has passed the threshold.
    Usual,
    /// The request is too large to be sent as it is.
    Refused,
    /// Refused a second time: only one turn is kept, and the digest has no quotations.
    Hard,
    /// Refused a third time: the user's unpinned words and most of the last results are dropped
    /// too.
    Last,
}

impl Pressure {
    /// The levels to try, in order, on a request that is too large.
    pub const LADDER: [Self; 3] = [Self::Refused, Self::Hard, Self::Last];
}

/// Plans for one request.
pub struct Planner<'a, B> {
    request: &'a Request<B>,
    settings: &'a CutSettings,
    /// The threshold, in estimated tokens.
    threshold: usize,
}

/// The token budget for one request.
///
/// ```text
/// fixed  = instructions + tools + head
/// tokens = (threshold - fixed) * (1 - HEADROOM)
/// limit  = fixed + tokens
/// ```
///
/// With a threshold of 200,000 and 20,000 fixed, `tokens` is 153,000 and `limit` is 173,000. If the
/// model has refused a smaller size, that size replaces the threshold.
#[derive(Clone, Copy)]
pub(super) struct CutBudget {
    /// The size of the whole request above which a cut is due.
    limit: usize,
    /// The part of `limit` that is left for the turns and the digest.
    pub tokens: usize,
    pressure: Pressure,
}

impl CutBudget {
    /// For a history of which nothing is fixed.
    pub fn whole(threshold: usize) -> Self {
        let tokens = (threshold as f64 * (1.0 - HEADROOM)) as usize;
        Self { limit: tokens, tokens, pressure: Pressure::Usual }
    }

    pub fn share(self, share: f64) -> usize {
        (self.tokens as f64 * share) as usize
    }
}

impl<'a, B: AsRef<[u8]> + Sync> Planner<'a, B> {
    /// `threshold` is the one for this request's model, in estimated tokens.
    pub fn new(request: &'a Request<B>, settings: &'a CutSettings, threshold: usize) -> Self {
        Self { request, settings, threshold }
    }

    /// True if the model uses tools. Saved rules are given only to such agents, not to other API
    /// clients.
    pub fn is_agent(&self) -> bool {
        Voices::new(self.request, self.settings.user_turns).is_agent()
    }

    /// True if the request forwarded under `plan` is over the threshold.
    pub fn is_over(&self, plan: &Plan) -> bool {
        plan.size(self.request) > self.threshold
    }

    /// True if the request is over its limit and has grown enough since the last cut.
    pub fn is_due(&self, plan: &Plan) -> bool {
        let budget = self.budget(plan, Pressure::Usual);
        let size = plan.size(self.request);
        self.request.has_turns()
            && !plan.awaits_closed_round(self.request)
            && size > budget.limit
            && size > plan.settled + budget.share(GROWTH_SHARE)
    }

    /// Returns `plan` with a lower size limit, after the provider refused the request as too long.
    ///
    /// `share` is the fraction of the request that would have fit, if the provider said. The new
    /// limit is 85% of that, or else 70% of the refused size: 100,000 tokens refused with a share
    /// of 0.8 gives 68,000.
    pub fn refused(&self, plan: &Plan, share: Option<f64>) -> Plan {
        let share = share.map_or(0.7, |share| 0.85 * share.clamp(0.02, 1.0));
        let ceiling = (plan.size(self.request) as f64 * share) as usize;
        Plan { ceiling: Some((self.request.model.clone(), ceiling)), ..plan.clone() }
    }

    /// Makes a cut. Returns the new plan and, if it has a new digest, the user's words in it.
    /// Returns `None` if the cut would save too little to be worth the prompt cache.
    pub fn cut(
        &self,
        old: &Plan,
        context: &CutContext,
        pressure: Pressure,
    ) -> Option<(Plan, Option<Delivery>)> {
        let request = self.request;
        let budget = self.budget(old, pressure);
        let turns = turns::turns(request);
        let mut plan =
            Plan { length: request.length(), cuts: old.cuts + 1, refusals: 0, ..old.clone() };
        plan.needs_closed_round &= !is_in_round(request, request.length());
        let mut delivery = None;

        // The last turn is kept, so if it is oversized its results are clipped first. That may be
        // enough.
        let last = turns.last()?.clone();
        self.clip_if_oversized(&mut plan, last.clone(), budget, &context.forgotten);
        if pressure > Pressure::Usual
            || plan.size(request) > budget.limit - budget.share(GROWTH_SHARE)
        {
            let mut tail = self.tail(&plan, &turns, budget);
            // A huge call or paste cannot be clipped, so as a last resort its turn is removed too.
            let can_drop_last_turn = self.takes_note() && !request.asks_for_summary();
            if pressure == Pressure::Last
                && can_drop_last_turn
                && self.size_of(&plan, last.clone()) > budget.tokens.max(CLIPPED_TOKENS.start)
            {
                tail = request.length();
            }
            match self.settings.strategy {
                Strategy::Clear => self.clear(&mut plan, request.head.max(old.tail())..tail),
                Strategy::Digest if tail > plan.tail() || pressure > Pressure::Usual => {
                    delivery = self.remove(&mut plan, &turns, tail, context, budget);
                }
                Strategy::Digest => {}
            }
            if plan.size(request) > budget.limit {
                self.clip(&mut plan, tail..request.length(), budget, &context.forgotten);
            }
        }
        plan.settled = plan.size(request);
        let min_saving =
            if pressure == Pressure::Usual { budget.share(GROWTH_SHARE / 2.0) } else { 0 };
        if plan.settled + min_saving >= old.size(request) {
            return None;
        }
        Some((plan, delivery))
    }

    /// Whether a note may be added to this request.
    pub fn takes_note(&self) -> bool {
        place_for_note(self.request).is_some()
    }

    /// Returns a plan that appends a note with the user's words that the model has not been given,
    /// or `None` if nothing would change. If the model was given a rule that has since been lifted,
    /// the digest and notes are rebuilt.
    ///
    /// `is_foreign` is true if the history grew without this plan. Its signed thinking may then
    /// cover notes that are gone.
    pub fn note(&self, old: &Plan, context: &CutContext, is_foreign: bool) -> Option<Plan> {
        let request = self.request;
        let before = place_for_note(request)?;
        let budget = self.budget(old, Pressure::Usual);
        let mut plan = Plan {
            length: request.length(),
            checkpoint: request.checkpoint(),
            refusals: 0,
            ..old.clone()
        };
        let is_stale = old.offered.iter().any(|id| context.material.withheld.contains(id));
        if is_stale
            && self.remove(&mut plan, &turns::turns(request), old.tail(), context, budget).is_some()
        {
            let is_unchanged = plan.removal == old.removal && old.notes.is_empty();
            return if is_unchanged { None } else { Some(plan) };
        }
        if is_stale {
            plan.notes.clear();
        }
        if is_stale || plan.checkpoint > old.checkpoint {
            plan.offered.clear();
        }
        if let Some(brief) = self.deliver(&mut plan, context, budget).brief {
            plan.notes.push(Note { before, text: brief.text });
        }
        if is_stale || is_foreign {
            plan.mark_stale_thinking(request, 0);
        }
        let texts = |plan: &Plan| Vec::from_iter(plan.notes.iter().map(|note| note.text.clone()));
        if texts(&plan) == texts(old) {
            return None;
        }
        Some(plan)
    }

    fn budget(&self, plan: &Plan, pressure: Pressure) -> CutBudget {
        let ceiling = plan.ceiling.as_ref().filter(|(model, _)| *model == self.request.model);
        let target = ceiling.map_or(self.threshold, |&(_, ceiling)| ceiling.min(self.threshold));
        let head = (0..self.request.head).map(|index| self.request.messages()[index].tokens);
        let fixed = self.request.fixed_tokens + head.sum::<usize>();
        let free = target.saturating_sub(fixed);
        let tokens = if free < target / 8 && pressure == Pressure::Usual {
            // The fixed part nearly fills the threshold. Overshoot it, since cutting at every
            // request would not help.
            (target / 2).max(fixed / 4)
        } else {
            (free as f64 * (1.0 - HEADROOM)) as usize
        };
        CutBudget { limit: fixed + tokens, tokens, pressure }
    }

    pub(super) fn size_of(&self, plan: &Plan, messages: Range<usize>) -> usize {
        messages.map(|index| plan.size_of(self.request, index)).sum()
    }

    /// The index of the first message to keep. The last turn is always kept.
    pub(super) fn tail(&self, plan: &Plan, turns: &[Range<usize>], budget: CutBudget) -> usize {
        let max_turns =
            if budget.pressure >= Pressure::Hard { 1 } else { self.settings.keep_recent };
        let mut starts = turns.iter().rev().map(|turn| turn.start);
        let last = starts.next().unwrap_or(self.request.length());
        let fits = |&start: &usize| {
            start >= plan.tail()
                && self.size_of(plan, start..self.request.length()) <= budget.share(TAIL_SHARE)
        };
        starts.take(max_turns.saturating_sub(1)).take_while(fits).last().unwrap_or(last)
    }

    /// Puts a digest in place of the turns before `tail`.
    fn remove(
        &self,
        plan: &mut Plan,
        turns: &[Range<usize>],
        tail: usize,
        context: &CutContext,
        budget: CutBudget,
    ) -> Option<Delivery> {
        let request = self.request;
        let messages = request.messages();
        let checkpoint = request.checkpoint();
        // A provider's compaction hides everything before it, so its turn must precede the digest.
        let checkpoint_turn = turns
            .iter()
            .find(|turn| turn.contains(&checkpoint) && messages[checkpoint].is_checkpoint);
        let start = checkpoint_turn.map_or(request.head, |turn| turn.end);
        if tail <= start {
            return None;
        }
        let window_start = if tail > plan.tail() { start.max(plan.tail()) } else { start };
        let window = self.excerpt_window(window_start..tail, budget);

        let is_system = |index: &usize| messages[*index].role == MessageRole::System;
        let mut lead = Vec::from_iter(0..request.head);
        // A system message may not stand before the digest, which is in the user's role.
        if let Some(last) = lead.iter().rposition(|index| !is_system(index)) {
            lead.truncate(last + 1);
        }
        if let Some(turn) = checkpoint_turn {
            lead.extend(turn.clone().filter(|index| !is_system(index)));
        }
        let old_turns =
            turns.iter().filter(|&turn| turn.end <= tail && Some(turn) != checkpoint_turn);
        let (tool_loading_turns, removed): (Vec<_>, Vec<_>) = old_turns.partition(|&turn| {
            turn.start >= start && messages[turn.clone()].iter().any(|it| it.loads_tools)
        });
        let spared = Vec::from_iter(
            tool_loading_turns.iter().copied().cloned().flatten().filter(|index| !is_system(index)),
        );
        let min_system = (budget.tokens / 3).clamp(MIN_SYSTEM_TOKENS.start, MIN_SYSTEM_TOKENS.end);
        let system_budget = budget.share(SYSTEM_SHARE).max(min_system);
        let (mut system, left_out) = system::carried(request, &lead, tail, system_budget);
        system.extend(items::carried(request, &removed, tail, budget.share(ITEMS_SHARE)));
        system.sort_unstable();

        plan.stubs.retain(|stub| stub.message >= tail);
        for turn in tool_loading_turns {
            self.clear(plan, turn.clone());
        }
        plan.removal = Some(Removal { lead, spared, system, tail, ..Removal::default() });
        plan.notes = Vec::new();
        plan.offered = Vec::new();
        plan.unsigned = request.length();
        plan.checkpoint = checkpoint;

        let quotations = if budget.pressure >= Pressure::Hard {
            0
        } else {
            budget.share(QUOTATION_SHARE).min(MAX_QUOTED_TOKENS)
        };
        let excerpt_budget = ExcerptBudget { trail: budget.share(TRAIL_SHARE), quotations };
        let voices = Voices::new(request, self.settings.user_turns);
        let quote = || {
            excerpts::excerpts(
                request, &voices, window, self.settings, &context.forgotten, excerpt_budget,
            )
        };
        let (delivery, (mut excerpts, _)) =
            rayon::join(|| self.deliver(plan, context, budget), quote);
        // The model may have repeated a rule that is now lifted.
        excerpts.retain(|entry| {
            let is_from_model = entry.starts_with("[assistant]") || entry.starts_with("[thinking]");
            !(is_from_model && crate::brief::repeats_any(entry, &delivery.ended))
        });
        let index = address_of_index(request, tail, &delivery, &excerpts);
        let removal = plan.removal.as_mut()?;
        removal.index = Some(index.0);
        removal.digest = digest::digest(&delivery, &[], &excerpts, index.reference(), left_out);
        Some(delivery)
    }

    /// The end of `messages` that excerpts are drawn from: about as much as one request holds. A
    /// history that the proxy first sees when it is already long has more than that.
    fn excerpt_window(&self, messages: Range<usize>, budget: CutBudget) -> Range<usize> {
        let mut left = budget.limit.max(MIN_EXCERPT_WINDOW);
        for index in messages.clone().rev() {
            left =
                left.saturating_sub(self.request.messages()[index].tokens.min(CLIPPED_TOKENS.end));
            if left == 0 {
                return index..messages.end;
            }
        }
        messages
    }

    /// Composes the brief for a digest or note, and records in `plan` what was offered.
    pub(super) fn deliver(
        &self,
        plan: &mut Plan,
        context: &CutContext,
        budget: CutBudget,
    ) -> Delivery {
        let chars = |share: f64| (budget.share(share) * CHARS_PER_TOKEN).max(MIN_BRIEF_CHARS);
        let usual = match (budget.pressure, self.settings.human_max_chars) {
            (Pressure::Last, _) => 0,
            (_, 0) => chars(BRIEF_SHARE),
            (_, max_chars) => chars(BRIEF_SHARE).min(max_chars),
        };
        let most = chars(MAX_BRIEF_SHARE);
        let usual = context.whole_brief_chars.map_or(usual, |chars| chars.min(most));
        let delivery =
            words::deliver(self.request, plan, context, self.settings.user_turns, usual..most);
        plan.offered.extend(&delivery.offered);
        plan.offered.sort_unstable();
        plan.pinned = delivery.pinned;
        plan.missing = delivery.missing();
        delivery
    }

    /// Leaves a reference in place of each long result.
    fn clear(&self, plan: &mut Plan, messages: Range<usize>) {
        let voices = Voices::new(self.request, self.settings.user_turns);
        // A stub is about 100 characters itself, so replacing a shorter result saves nothing.
        let max_len = self.settings.result_max_chars.max(100);
        for (message, part, content) in self.request.parts(messages) {
            let stub = plan.stubs_in(message).iter().find(|stub| stub.part == part);
            let length = stub.map_or(content.value.len(), |stub| stub.text.len());
            if length > max_len && voices.is_plain_result(message, content) {
                let text = excerpts::stub(content, self.request.value(message, &content.value));
                plan.set_stub(Stub { message, part, text });
                plan.mark_stale_thinking(self.request, message);
            }
        }
    }

    pub(super) fn clip_if_oversized(
        &self,
        plan: &mut Plan,
        turn: Range<usize>,
        budget: CutBudget,
        forgotten: &Forgotten,
    ) {
        if self.size_of(plan, turn.clone()) > budget.share(OVERSIZED_TURN_SHARE) {
            self.clip(plan, turn, budget, forgotten);
        }
    }

    /// Clips the longest results in `messages` to a common size, chosen so that all the results
    /// together fit in [`CLIPPED_SHARE`] of the budget.
    fn clip(
        &self,
        plan: &mut Plan,
        messages: Range<usize>,
        budget: CutBudget,
        forgotten: &Forgotten,
    ) {
        let voices = Voices::new(self.request, self.settings.user_turns);
        let results = Vec::from_iter(self.request.parts(messages).filter(|(index, _, part)| {
            voices.is_plain_result(*index, part) || voices.is_hosts(*index, part)
        }));
        let min_tokens = if budget.pressure == Pressure::Last {
            CLIPPED_TOKENS.start / 10
        } else {
            CLIPPED_TOKENS.start
        };
        let share = budget.share(CLIPPED_SHARE);
        let mut max_tokens = share.clamp(min_tokens, CLIPPED_TOKENS.end);
        while max_tokens > min_tokens
            && results.iter().map(|(_, _, part)| part.tokens.min(max_tokens)).sum::<usize>() > share
        {
            max_tokens = min_tokens.max(max_tokens * 3 / 4);
        }
        // Clipping adds a notice, so results that are only slightly over are left alone.
        for (message, part, content) in results
            .into_iter()
            .filter(|(_, _, part)| part.tokens > max_tokens + max_tokens / 4 + 50)
        {
            let value = self.request.value(message, &content.value);
            let text = excerpts::clipped_stub(content, value, max_tokens, forgotten);
            plan.set_stub(Stub { message, part, text });
            plan.mark_stale_thinking(self.request, message);
        }
    }
}
