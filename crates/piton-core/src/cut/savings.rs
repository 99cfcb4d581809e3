//! What cutting has saved, from the usage that providers reported.
//!
//! Tokens that were not sent would mostly have been cheap cache reads, and a cut pays for writing
//! the cache anew. Both are counted, so a saving can be negative.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Address;
use crate::wire::Usage;

/// One request that a provider accepted. Bills are stored, so a change here needs a migration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UsageRecord {
    /// The estimated tokens that the client sent.
    pub received: usize,
    /// Those that went out, or would have in shadow mode.
    pub forwarded: usize,
    /// Those of the messages that the client had not sent before.
    pub new: usize,
    /// Whether a cut was made for it.
    pub is_cut: bool,
    /// Whether the original went out regardless.
    pub is_shadow: bool,
    /// How many of its calls fetched again what a cut had taken out.
    pub rereads: usize,
    /// What the provider reported.
    pub usage: Option<Usage>,
}

/// What cached tokens cost, as a multiple of plain input.
#[derive(Clone, Copy, Debug)]
pub struct CachePrices {
    /// Reading one.
    pub read: f64,
    /// Writing one.
    pub write: f64,
}

/// A sum of bills. Costs are in tokens of plain input, and cover only requests with reported usage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Savings {
    /// How many requests there were.
    pub requests: usize,
    /// How many of them had no usage in their reply.
    pub unreported: usize,
    /// How many cuts were made.
    pub cuts: usize,
    /// How often something was fetched again.
    pub rereads: usize,
    /// The reported usage.
    pub usage: Usage,
    /// The tokens that did not go out.
    pub tokens_saved: f64,
    /// The tokens that shadow mode would have held back.
    pub shadow_tokens: f64,
    /// The cost of the input.
    pub cost: f64,
    /// The same for the whole histories.
    pub cost_without: f64,
    /// The threads whose last request used the cache.
    cached: HashSet<Address>,
}

impl Savings {
    /// Adds a thread's next request.
    pub fn add(&mut self, thread: Address, bill: &UsageRecord, prices: CachePrices) {
        let sent = if bill.is_shadow { bill.received } else { bill.forwarded };
        let scale = bill.usage.and_then(|usage| usage.correction(sent)).unwrap_or(1.0);
        let mut removed = (bill.received as f64 - bill.forwarded as f64) * scale;
        let is_cut = bill.is_cut && !bill.is_shadow;
        if bill.is_shadow {
            self.shadow_tokens += std::mem::take(&mut removed);
        }
        self.requests += 1;
        self.cuts += usize::from(is_cut);
        self.rereads += bill.rereads;
        self.tokens_saved += removed;
        let Some(usage) = bill.usage else {
            self.unreported += 1;
            return;
        };
        self.usage = self.usage.plus(usage);

        let cost = usage.uncached as f64
            + usage.cache_read as f64 * prices.read
            + usage.cache_write as f64 * prices.write;
        let fresh_price = if usage.cache_write > 0 { prices.write } else { 1.0 };
        self.cost += cost;
        self.cost_without += if is_cut && self.cached.contains(&thread) {
            let whole = usage.input() as f64 + removed;
            let fresh = whole.min(bill.new as f64 * scale);
            fresh * fresh_price + (whole - fresh) * prices.read
        } else {
            cost + removed * if usage.cache_read > 0 && !is_cut { prices.read } else { fresh_price }
        };
        if usage.cache_read + usage.cache_write > 0 {
            self.cached.insert(thread);
        } else if !is_cut {
            self.cached.remove(&thread);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_costs_the_cache_before_it_pays() {
        let bill = |received, forwarded, cache_read, cache_write, is_cut| UsageRecord {
            usage: Some(Usage { cache_read, cache_write, ..Usage::default() }),
            new: 1000,
            received,
            forwarded,
            is_cut,
            ..UsageRecord::default()
        };
        let mut savings = Savings::default();
        let mut saved_after = |bill: UsageRecord| {
            savings.add(Address([0; 16]), &bill, CachePrices { read: 0.1, write: 1.25 });
            (savings.cost_without - savings.cost).round()
        };
        assert_eq!(saved_after(bill(99_000, 99_000, 98_000, 1000, false)), 0.0);
        // 20,000 written, where 1,000 would have been written and 99,000 read.
        assert_eq!(saved_after(bill(100_000, 20_000, 0, 20_000, true)), -13_850.0);
        assert_eq!(saved_after(bill(101_000, 21_000, 20_000, 1000, false)), -5850.0);
    }
}
