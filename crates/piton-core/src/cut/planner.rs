//! Decides when to cut, and how deeply. Every cut costs the prompt cache, so cuts are rare and deep.

use std::ops::Range;

use super::excerpts::{self, ExcerptBudget};
use super::originals::address_of_index;
use super::plan::{Note, Plan, Removal, Stub, place_for_note};
use super::words::{self, CutContext, Delivery};
use super::{CutSettings, Strategy, digest, system, turns};
use crate::Forgotten;
use crate::wire::{MessageRole, Request, Voices};

/// A cut comes this much early. The estimate may be low, and the reply needs room too.
const HEADROOM: f64 = 0.15;
/// Shares of the room, which is what the threshold leaves beside the instructions and the head.
const TAIL_SHARE: f64 = 0.4;
const GIANT_SHARE: f64 = 0.9;
const CLIPPED_SHARE: f64 = 0.25;
const WORDS_SHARE: f64 = 0.15;
const PINNED_SHARE: f64 = 0.5;
const SYSTEM_SHARE: f64 = 0.125;
const TRAIL_SHARE: f64 = 0.1;
const QUOTATION_SHARE: f64 = 0.05;
/// A history must grow by this much between cuts, and a cut must win half as much.
const GROWTH_SHARE: f64 = 0.25;

const CHARS_PER_TOKEN: usize = 4;
/// However small the threshold, the user's words get what a hook would give them.
const MIN_FOR_WORDS: usize = 10_000;
const FOR_SYSTEM: Range<usize> = 500..2500;
const MIN_STRETCH: usize = 100_000;
const MAX_QUOTED: usize = 2000;
/// The tokens that clipping leaves of a result.
const CLIPPED: Range<usize> = 1000..20_000;

/// How badly a cut is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    /// The history has passed the threshold.
    Usual,
    /// It cannot go out at its size.
    Refused,
    /// Again: only one turn stays, and nothing is quoted.
    Hard,
    /// And again: the user's unpinned words and most of the last results go too.
    Last,
}

impl Pressure {
    /// The steps to try, in order, on a request that cannot go out.
    pub const LADDER: [Self; 3] = [Self::Refused, Self::Hard, Self::Last];
}

/// Plans for one request.
pub struct Planner<'a, B> {
    request: &'a Request<B>,
    settings: &'a CutSettings,
    /// The threshold, in estimated tokens.
    threshold: usize,
}

#[derive(Clone, Copy)]
struct Room {
    limit: usize,
    tokens: usize,
    pressure: Pressure,
}

impl Room {
    fn share(self, share: f64) -> usize {
        (self.tokens as f64 * share) as usize
    }
}

impl<'a, B: AsRef<[u8]>> Planner<'a, B> {
    /// `correction` is the number of real tokens for each estimated one.
    pub fn new(request: &'a Request<B>, settings: &'a CutSettings, correction: f64) -> Self {
        Self { request, settings, threshold: (settings.threshold as f64 / correction) as usize }
    }

    /// Whether the model works with tools. Saved rules are not for other programs.
    pub fn is_agent(&self) -> bool {
        Voices::new(self.request, self.settings.user_turns).is_agent()
    }

    /// Whether what goes out under a plan is over the threshold.
    pub fn is_over(&self, plan: &Plan) -> bool {
        plan.size(self.request) > self.threshold
    }

    /// Whether it is time for a cut.
    pub fn is_due(&self, plan: &Plan) -> bool {
        let (room, size) = (self.room(plan, Pressure::Usual), plan.size(self.request));
        self.request.has_turns()
            && size > room.limit
            && size > plan.settled + room.share(GROWTH_SHARE)
    }

    /// The same plan, knowing that the provider refuses what it forwards. `share` of that would fit.
    pub fn refused(&self, plan: &Plan, share: Option<f64>) -> Plan {
        let share = share.map_or(0.7, |share| 0.85 * share.clamp(0.02, 1.0));
        let ceiling = (plan.size(self.request) as f64 * share) as usize;
        Plan { ceiling: Some((self.request.model.clone(), ceiling)), ..plan.clone() }
    }

    /// A plan that forwards less, if there is one worth having, and the words that it delivers anew.
    pub fn cut(
        &self,
        old: &Plan,
        memory: &CutContext,
        pressure: Pressure,
    ) -> Option<(Plan, Option<Delivery>)> {
        let (request, room) = (self.request, self.room(old, pressure));
        let turns = turns::turns(request);
        let mut plan = Plan { length: request.length(), cuts: old.cuts + 1, ..old.clone() };
        let mut delivery = None;

        // A result that no cut could make room for is clipped first, which may be enough.
        let last = turns.last()?.clone();
        if self.size_of(&plan, last.clone()) > room.share(GIANT_SHARE) {
            self.clip(&mut plan, last.clone(), room, &memory.forgotten);
        }
        if pressure > Pressure::Usual || plan.size(request) > room.limit - room.share(GROWTH_SHARE)
        {
            let mut tail = self.tail(&plan, &turns, room);
            // A huge call or paste cannot be clipped, so in the end its turn goes too.
            let is_answered = self.takes_note() && !request.asks_for_summary();
            if pressure == Pressure::Last
                && is_answered
                && self.size_of(&plan, last.clone()) > room.tokens.max(CLIPPED.start)
            {
                tail = request.length();
            }
            match self.settings.strategy {
                Strategy::Clear => self.clear(&mut plan, request.head..tail),
                Strategy::Digest if tail > plan.tail() || pressure > Pressure::Usual => {
                    delivery = self.remove(&mut plan, &turns, tail, memory, room);
                }
                Strategy::Digest => {}
            }
            if plan.size(request) > room.limit {
                self.clip(&mut plan, tail..request.length(), room, &memory.forgotten);
            }
        }
        plan.settled = plan.size(request);
        let worth = if pressure == Pressure::Usual { room.share(GROWTH_SHARE / 2.0) } else { 0 };
        (plan.settled + worth < old.size(request)).then_some((plan, delivery))
    }

    /// Whether a note may be added to this request.
    pub fn takes_note(&self) -> bool {
        place_for_note(self.request).is_some()
    }

    /// A plan that adds, at the end, the user's words that the model has not been given. If it was
    /// given a rule that has since been dropped, all that Piton added is made anew.
    ///
    /// `is_foreign` if the history grew without this plan, so that its thinking may be bound to
    /// notes that are gone.
    pub fn note(&self, old: &Plan, memory: &CutContext, is_foreign: bool) -> Option<Plan> {
        let (request, before) = (self.request, place_for_note(self.request)?);
        let room = self.room(old, Pressure::Usual);
        let mut plan =
            Plan { length: request.length(), checkpoint: request.checkpoint(), ..old.clone() };
        let is_stale = old.offered.iter().any(|id| memory.material.withheld.contains(id));
        if is_stale
            && self.remove(&mut plan, &turns::turns(request), old.tail(), memory, room).is_some()
        {
            return Some(plan).filter(|plan| plan.removal != old.removal || !old.notes.is_empty());
        }
        if is_stale {
            plan.notes.clear();
        }
        if is_stale || plan.checkpoint > old.checkpoint {
            plan.offered.clear();
        }
        let brief = self.deliver(&mut plan, memory, room).brief;
        plan.notes.extend(brief.map(|brief| Note { before, text: brief.text }));
        if is_stale || is_foreign {
            plan.unsign(request, 0);
        }
        let texts = |plan: &Plan| Vec::from_iter(plan.notes.iter().map(|note| note.text.clone()));
        (texts(&plan) != texts(old)).then_some(plan)
    }

    fn room(&self, plan: &Plan, pressure: Pressure) -> Room {
        let ceiling = plan.ceiling.as_ref().filter(|(model, _)| *model == self.request.model);
        let target = ceiling.map_or(self.threshold, |&(_, ceiling)| ceiling.min(self.threshold));
        let head = (0..self.request.head).map(|index| self.request.messages()[index].tokens);
        let floor = self.request.fixed_tokens + head.sum::<usize>();
        let tokens = match target.saturating_sub(floor) {
            // What cannot be cut fills the threshold, and a cut at every request would not help.
            left if left < target / 8 && pressure == Pressure::Usual => (target / 2).max(floor / 4),
            left => (left as f64 * (1.0 - HEADROOM)) as usize,
        };
        Room { limit: floor + tokens, tokens, pressure }
    }

    fn size_of(&self, plan: &Plan, messages: Range<usize>) -> usize {
        messages.map(|index| plan.size_of(self.request, index)).sum()
    }

    /// Where the turns that stay begin. The last turn always does.
    fn tail(&self, plan: &Plan, turns: &[Range<usize>], room: Room) -> usize {
        let most = if room.pressure >= Pressure::Hard { 1 } else { self.settings.keep_recent };
        let mut starts = turns.iter().rev().map(|turn| turn.start);
        let last = starts.next().unwrap_or(self.request.length());
        let fits = |&start: &usize| {
            start >= plan.tail()
                && self.size_of(plan, start..self.request.length()) <= room.share(TAIL_SHARE)
        };
        starts.take(most.saturating_sub(1)).take_while(fits).last().unwrap_or(last)
    }

    /// Puts a digest in place of the turns before `tail`.
    fn remove(
        &self,
        plan: &mut Plan,
        turns: &[Range<usize>],
        tail: usize,
        memory: &CutContext,
        room: Room,
    ) -> Option<Delivery> {
        let (request, messages) = (self.request, self.request.messages());
        let checkpoint = request.checkpoint();
        // A provider's compaction must come before the digest, or it would hide it.
        let opening = turns
            .iter()
            .find(|turn| turn.contains(&checkpoint) && messages[checkpoint].is_checkpoint);
        let start = opening.map_or(request.head, |turn| turn.end);
        if tail <= start {
            return None;
        }
        let stretch = self
            .stretch(if tail > plan.tail() { start.max(plan.tail()) } else { start }..tail, room);

        let is_system = |index: &usize| messages[*index].role == MessageRole::System;
        let mut lead = Vec::from_iter(0..request.head);
        // A system message may not stand before the digest, which is in the user's role.
        if let Some(last) = lead.iter().rposition(|index| !is_system(index)) {
            lead.truncate(last + 1);
        }
        lead.extend(opening.cloned().into_iter().flatten().filter(|index| !is_system(index)));
        let old_turns = turns.iter().filter(|turn| turn.start >= start && turn.end <= tail);
        let loading = Vec::from_iter(
            old_turns.filter(|&turn| messages[turn.clone()].iter().any(|it| it.loads_tools)),
        );
        let spared = Vec::from_iter(
            loading.iter().copied().cloned().flatten().filter(|index| !is_system(index)),
        );
        let least = (room.tokens / 3).clamp(FOR_SYSTEM.start, FOR_SYSTEM.end);
        let (system, left_out) =
            system::carried(request, &lead, tail, room.share(SYSTEM_SHARE).max(least));

        plan.stubs.retain(|stub| stub.message >= tail);
        loading.into_iter().for_each(|turn| self.clear(plan, turn.clone()));
        plan.removal = Some(Removal { lead, spared, system, tail, ..Removal::default() });
        (plan.notes, plan.offered) = Default::default();
        (plan.unsigned, plan.checkpoint) = (request.length(), checkpoint);

        let delivery = self.deliver(plan, memory, room);
        let quotations = if room.pressure >= Pressure::Hard {
            0
        } else {
            room.share(QUOTATION_SHARE).min(MAX_QUOTED)
        };
        let budget = ExcerptBudget { trail: room.share(TRAIL_SHARE), quotations };
        let voices = Voices::new(request, self.settings.user_turns);
        let mut excerpts =
            excerpts::excerpts(request, &voices, stretch, self.settings, &memory.forgotten, budget);
        // The model may have repeated a rule that is now lifted.
        excerpts.retain(|entry| {
            !entry.starts_with("[assistant]") && !entry.starts_with("[thinking]")
                || !delivery.ended.iter().any(|words| entry.contains(words.trim_end_matches('.')))
        });
        let index = address_of_index(request, tail, &delivery, &excerpts);
        let removal = plan.removal.as_mut()?;
        removal.index = Some(index.0);
        removal.digest = digest::digest(&delivery, &excerpts, index.reference(), left_out);
        Some(delivery)
    }

    /// As many of some messages as would have gone out together. A history that is met late has more.
    fn stretch(&self, messages: Range<usize>, room: Room) -> Range<usize> {
        let mut left = room.limit.max(MIN_STRETCH);
        let is_beyond = |&index: &usize| {
            left = left.saturating_sub(self.request.messages()[index].tokens.min(CLIPPED.end));
            left == 0
        };
        messages.clone().rev().find(is_beyond).unwrap_or(messages.start)..messages.end
    }

    fn deliver(&self, plan: &mut Plan, memory: &CutContext, room: Room) -> Delivery {
        let chars = |share: f64| (room.share(share) * CHARS_PER_TOKEN).max(MIN_FOR_WORDS);
        let usual = match (room.pressure, self.settings.human_max_chars) {
            (Pressure::Last, _) => 0,
            (_, 0) => chars(WORDS_SHARE),
            (_, most) => chars(WORDS_SHARE).min(most),
        };
        let delivery = words::deliver(
            self.request,
            plan,
            memory,
            self.settings.user_turns,
            usual..chars(PINNED_SHARE),
        );
        plan.offered.extend(&delivery.offered);
        plan.offered.sort_unstable();
        (plan.pinned, plan.missing) = (delivery.pinned, delivery.missing());
        delivery
    }

    /// Leaves a reference in place of each long result.
    fn clear(&self, plan: &mut Plan, messages: Range<usize>) {
        let voices = Voices::new(self.request, self.settings.user_turns);
        // A stub is this long itself.
        let longest = self.settings.result_max_chars.max(100);
        for (message, part, content) in self.request.parts(messages) {
            let stub = plan.stubs_in(message).iter().find(|stub| stub.part == part);
            let length = stub.map_or(content.value.len(), |stub| stub.text.len());
            if length > longest && voices.is_plain_result(message, content) {
                let text = excerpts::stub(content, self.request.value(message, &content.value));
                plan.set_stub(Stub { message, part, text });
                plan.unsign(self.request, message);
            }
        }
    }

    /// Clips the longest results to one size, at which all together fit their share.
    fn clip(&self, plan: &mut Plan, messages: Range<usize>, room: Room, forgotten: &Forgotten) {
        let voices = Voices::new(self.request, self.settings.user_turns);
        let results = Vec::from_iter(self.request.parts(messages).filter(|(index, _, part)| {
            voices.is_plain_result(*index, part) || voices.is_hosts(*index, part)
        }));
        let least =
            if room.pressure == Pressure::Last { CLIPPED.start / 10 } else { CLIPPED.start };
        let share = room.share(CLIPPED_SHARE);
        let mut most = share.clamp(least, CLIPPED.end);
        while most > least
            && results.iter().map(|(_, _, part)| part.tokens.min(most)).sum::<usize>() > share
        {
            most = least.max(most * 3 / 4);
        }
        // Clipping adds a notice, and is not worth it for a little.
        for (message, part, content) in
            results.into_iter().filter(|(_, _, part)| part.tokens > most + most / 4 + 50)
        {
            let value = self.request.value(message, &content.value);
            let text = excerpts::clipped_stub(content, value, most, forgotten);
            plan.set_stub(Stub { message, part, text });
            plan.unsign(self.request, message);
        }
    }
}
