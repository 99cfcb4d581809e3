//! Chooses whole items, best first, while they fit.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::layout::{Layout, Slot};
use super::length;

pub(super) struct Packer<'a> {
    layout: &'a Layout<'a>,
    /// One flag for each of the layout's slots.
    pub(super) chosen: Vec<bool>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, chosen: vec![false; layout.slots.len()] }
    }

    pub(super) fn length(&self) -> usize {
        length(&self.layout.render(&self.chosen, ""))
    }

    /// Takes every item if they all fit in `limit`, and otherwise none. Returns true if they fit.
    pub(super) fn take_all(&mut self, limit: usize) -> bool {
        self.take_all_of(&(0..self.chosen.len()).collect::<Vec<_>>(), limit)
    }

    /// Takes the wanted items if they all fit in `limit`.
    pub(super) fn take_all_or_none(&mut self, is_wanted: impl Fn(&Slot<'_>) -> bool, limit: usize) {
        self.take_all_of(&self.waiting(is_wanted), limit);
    }

    /// Takes as many of the wanted items as fit in `limit`.
    pub(super) fn take(&mut self, is_wanted: impl Fn(&Slot<'_>) -> bool, limit: usize) {
        let slots = &self.layout.slots;
        let mut waiting = self.waiting(is_wanted);
        if waiting.is_empty() || self.take_all_of(&waiting, limit) {
            return;
        }
        // Non-negative floats sort in the same order as their bits.
        let worth = |at: usize| Reverse(slots[at].worth().to_bits());
        waiting.sort_by_cached_key(|&at| (slots[at].tier, worth(at), at));
        // Neighbours share heading lines, so the estimate runs high and another round may fit more.
        for _ in 0..3 {
            let mut taken = self.take_by_estimate(&waiting, limit.saturating_sub(self.length()));
            while self.length() > limit
                && let Some(last) = taken.pop()
            {
                self.chosen[last] = false;
            }
            if taken.is_empty() {
                break;
            }
            waiting.retain(|&at| !self.chosen[at]);
        }
    }

    fn waiting(&self, is_wanted: impl Fn(&Slot<'_>) -> bool) -> Vec<usize> {
        let slots = &self.layout.slots;
        (0..slots.len()).filter(|&at| !self.chosen[at] && is_wanted(&slots[at])).collect()
    }

    fn take_all_of(&mut self, wanted: &[usize], limit: usize) -> bool {
        // A UTF-16 unit is at most three UTF-8 bytes, so most of what cannot fit is ruled out
        // without rendering.
        if wanted.iter().map(|&at| self.layout.slots[at].item.text.len()).sum::<usize>() > 3 * limit
        {
            return false;
        }
        for &at in wanted {
            self.chosen[at] = true;
        }
        let fits = self.length() <= limit;
        if !fits {
            for &at in wanted {
                self.chosen[at] = false;
            }
        }
        fits
    }

    fn take_by_estimate(&mut self, waiting: &[usize], mut room: usize) -> Vec<usize> {
        let slots = &self.layout.slots;
        let shown = || self.layout.chosen_slots(&self.chosen);
        let mut sections: HashSet<usize> = shown().map(|slot| slot.section).collect();
        let mut contexts: HashSet<(usize, &str)> =
            shown().map(|slot| (slot.section, slot.item.context.as_str())).collect();
        let mut taken = Vec::new();
        for &at in waiting {
            let slot = &slots[at];
            let mut cost = slot.cost();
            if cost > room {
                continue;
            }
            if !sections.contains(&slot.section) {
                cost += 2 + length(&self.layout.headings[slot.section]);
            }
            if !contexts.contains(&(slot.section, &slot.item.context)) {
                cost += "\n- ".len() + length(&slot.item.context);
            }
            if cost <= room {
                room -= cost;
                sections.insert(slot.section);
                contexts.insert((slot.section, &slot.item.context));
                self.chosen[at] = true;
                taken.push(at);
            }
        }
        taken
    }
}
