//! `piton stats`.

use std::fmt::Write;

use anyhow::Result;
use piton_core::cut::{CachePrices, Savings};
use piton_store::Journal;
use serde_json::json;

use crate::cli::proxy::StatsArgs;
use crate::commands::{Context, LOCK_TIMEOUT};
use crate::terminal::{self, BOLD, counted, grouped};

const DAY: i64 = 86_400_000_000;

pub(super) fn run(context: &Context, pricing: &StatsArgs) -> Result<()> {
    let mut savings = Savings::default();
    if Journal::exists_in(&context.env.data_dir) {
        let since = pricing.days.map_or(0, |days| context.env.now - i64::from(days) * DAY);
        let prices = CachePrices { read: pricing.cache_read, write: pricing.cache_write };
        Journal::open(&context.env.data_dir, LOCK_TIMEOUT)?
            .each_usage_record(since, |thread, bill| savings.add(thread, bill, prices))?;
    }
    let Savings { requests, unreported, cuts, rereads, usage, cost, cost_without, .. } = savings;
    let whole = |amount: f64| amount.round() as i64;
    let (saved, shadow) = (whole(savings.tokens_saved), whole(savings.shadow_tokens));
    let hit_rate =
        if usage.input() > 0 { Some(usage.cache_read as f64 / usage.input() as f64) } else { None };
    let money = pricing.price.map(|price| (cost_without - cost) * price / 1e6);
    if context.json {
        return Ok(terminal::print_json([json!({
            "requests": requests, "unreported": unreported, "cuts": cuts, "rereads": rereads,
            "input_tokens": usage.input(), "cache_read_tokens": usage.cache_read,
            "cache_write_tokens": usage.cache_write, "output_tokens": usage.output,
            "cache_hit_rate": hit_rate, "tokens_saved": saved, "shadow_tokens": shadow,
            "cost": whole(cost), "cost_saved": whole(cost_without - cost), "money_saved": money,
        })])?);
    }
    if requests == 0 {
        terminal::note("no request has gone through the proxy; try `piton run -- claude`");
        return Ok(());
    }

    let mut rows = vec![
        ("Requests", format!("{requests}, with {}", counted(cuts, "cut"))),
        ("Tokens saved", grouped(saved)),
    ];
    if let Some(hit_rate) = hit_rate {
        let share = 100.0 * (cost_without - cost) / cost_without.max(1.0);
        let money = money.map(|money| format!(", or {money:.2} at your price")).unwrap_or_default();
        rows.extend([
            ("Tokens sent", grouped(usage.input().cast_signed())),
            ("Cache hits", format!("{:.1}%", 100.0 * hit_rate)),
            (
                "Cost saved",
                format!(
                    "{share:.1}% of the input's: {} uncached tokens' worth{money}",
                    grouped(whole(cost_without - cost))
                ),
            ),
        ]);
    }
    rows.push(("Re-reads", rereads.to_string()));
    if shadow > 0 {
        rows.push(("In shadow", format!("{} tokens would have been saved", grouped(shadow))));
    }
    if unreported > 0 {
        let requests = counted(unreported, "request");
        rows.push(("Unreported", format!("{requests} had no usage, and no cost is counted")));
    }
    let mut text = String::new();
    for (label, value) in &rows {
        writeln!(text, "{BOLD}{label:13}{BOLD:#} {value}")?;
    }
    Ok(terminal::print(&text)?)
}
