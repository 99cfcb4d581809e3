//! What cutting has saved, from the usage that providers reported.
//!
//! Tokens that were not sent would mostly have been cheap cache reads, and a cut pays for writing
//! the cache anew. Both are counted, so a saving can be negative.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Address;
use crate::wire::Usage;

/// One request that a provider accepted. Records are stored, so a change here needs a migration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UsageRecord {
    /// The estimated tokens that the client sent.
    pub received: usize,
    /// The estimated tokens that were forwarded, or would have been but for shadow mode.
    pub forwarded: usize,
    /// The estimated tokens in messages that the client had not sent before.
    pub new: usize,
    /// True if this request caused a cut.
    pub is_cut: bool,
    /// True in shadow mode, where the original request is forwarded whatever the plan.
    pub is_shadow: bool,
    /// How many tool calls fetched content again that a cut had removed.
    pub rereads: usize,
    /// What the provider reported.
    pub usage: Option<Usage>,
}

/// What cached tokens cost, as a multiple of plain input.
#[derive(Clone, Copy, Debug)]
pub struct CachePrices {
    /// The price of a token read from the cache.
    pub read: f64,
    /// The price of a token written to the cache.
    pub write: f64,
}

/// Totals over [`UsageRecord`]s. Costs are in uncached input tokens, and cover only requests with
/// reported usage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Savings {
    pub requests: usize,
    /// How many requests had no usage in their reply.
    pub unreported: usize,
    pub cuts: usize,
    /// How many tool calls fetched content again that a cut had removed.
    pub rereads: usize,
    pub usage: Usage,
    /// The tokens that cuts removed from forwarded requests.
    pub tokens_saved: f64,
    /// The tokens that cuts would have removed from requests in shadow mode.
    pub shadow_tokens: f64,
    /// The cost of the input as it was forwarded.
    pub cost: f64,
    /// The estimated cost of the input had nothing been cut.
    pub cost_without: f64,
    /// The threads whose last request used the cache.
    cached: HashSet<Address>,
}

impl Savings {
    /// Adds a thread's next request.
    pub fn add(&mut self, thread: Address, record: &UsageRecord, prices: CachePrices) {
        let sent = if record.is_shadow { record.received } else { record.forwarded };
        let scale = record.usage.and_then(|usage| usage.correction(sent)).unwrap_or(1.0);
        let mut removed = (record.received as f64 - record.forwarded as f64) * scale;
        let is_cut = record.is_cut && !record.is_shadow;
        if record.is_shadow {
            self.shadow_tokens += std::mem::take(&mut removed);
        }
        self.requests += 1;
        self.cuts += usize::from(is_cut);
        self.rereads += record.rereads;
        self.tokens_saved += removed;
        let Some(usage) = record.usage else {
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
            // Uncut, the request would have read all but its new messages from the cache.
            let whole = usage.input() as f64 + removed;
            let fresh = whole.min(record.new as f64 * scale);
            fresh * fresh_price + (whole - fresh) * prices.read
        } else {
            let price = if usage.cache_read > 0 && !is_cut { prices.read } else { fresh_price };
            cost + removed * price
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
        let record = |received, forwarded, cache_read, cache_write, is_cut| UsageRecord {
            usage: Some(Usage { cache_read, cache_write, ..Usage::default() }),
            new: 1000,
            received,
            forwarded,
            is_cut,
            ..UsageRecord::default()
        };
        let mut savings = Savings::default();
        let mut saved_after = |record: UsageRecord| {
            savings.add(Address([0; 16]), &record, CachePrices { read: 0.1, write: 1.25 });
            (savings.cost_without - savings.cost).round()
        };
        assert_eq!(saved_after(record(99_000, 99_000, 98_000, 1000, false)), 0.0);
        // 20,000 written, where 1,000 would have been written and 99,000 read.
        assert_eq!(saved_after(record(100_000, 20_000, 0, 20_000, true)), -13_850.0);
        assert_eq!(saved_after(record(101_000, 21_000, 20_000, 1000, false)), -5850.0);
    }
}
