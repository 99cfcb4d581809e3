//! `piton stats`: what the hooks did in this project, and what the proxy saved in all.

use std::fmt::Write;

use anyhow::Result;
use piton_core::cut::{CachePrices, Savings};
use piton_store::{Activity, Journal, Ledger, SentTotals};
use serde_json::{Value, json};

use super::{Context, LOCK_TIMEOUT};
use crate::cli::stats::StatsArgs;
use crate::terminal::{self, BOLD, counted, grouped};

const DAY: i64 = 86_400_000_000;

type Rows = Vec<(&'static str, String)>;

pub(super) fn run(context: &Context, options: &StatsArgs) -> Result<()> {
    let data_dir = &context.env.data_dir;
    let since = options.days.map_or(0, |days| context.env.now - i64::from(days) * DAY);
    let mut activity = Activity::default();
    if Ledger::path_in(data_dir).exists() {
        activity = context.query(|ledger| ledger.activity(&context.project.id, since))?;
    }
    let mut savings = Savings::default();
    if Journal::exists_in(data_dir) {
        let prices = CachePrices { read: options.cache_read, write: options.cache_write };
        Journal::open(data_dir, LOCK_TIMEOUT)?
            .each_usage_record(since, |thread, bill| savings.add(thread, bill, prices))?;
    }
    let money = options.price.map(|price| (savings.cost_without - savings.cost) * price / 1e6);
    if context.json {
        return Ok(terminal::print_json([as_json(&activity, &savings, money)])?);
    }

    let mut sections = Vec::new();
    if activity.sessions > 0 {
        sections.push(section("In this project", hook_rows(&activity))?);
    }
    if savings.requests > 0 {
        sections.push(section("Through the proxy, in all projects", proxy_rows(&savings, money))?);
    }
    if sections.is_empty() {
        terminal::note("Piton has seen no session here; run `piton init`, and start one");
        return Ok(());
    }
    Ok(terminal::print(&sections.join("\n"))?)
}

fn as_json(activity: &Activity, savings: &Savings, money: Option<f64>) -> Value {
    let Savings { requests, unreported, cuts, rereads, usage, cost, cost_without, .. } = savings;
    let Activity { briefs, at_prompts, at_calls, .. } = activity;
    json!({
        "sessions": activity.sessions, "prompts": activity.prompts,
        "briefs": briefs.count, "brief_chars": briefs.chars, "brief_max_chars": briefs.max_chars,
        "prompt_additions": at_prompts.count, "prompt_chars": at_prompts.chars,
        "call_additions": at_calls.count, "call_chars": at_calls.chars,
        "rules_captured": activity.rules_captured, "calls_denied": activity.calls_denied,
        "calls_asked": activity.calls_asked, "calls_paused": activity.calls_paused,
        "calls_warned": activity.calls_warned,
        "requests": requests, "unreported": unreported, "cuts": cuts, "rereads": rereads,
        "input_tokens": usage.input(), "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write, "output_tokens": usage.output,
        "cache_hit_rate": hit_rate(savings), "tokens_saved": whole(savings.tokens_saved),
        "shadow_tokens": whole(savings.shadow_tokens),
        "cost": whole(*cost), "cost_saved": whole(cost_without - cost), "money_saved": money,
    })
}

fn hook_rows(activity: &Activity) -> Rows {
    let Activity { sessions, prompts, briefs, calls_denied, calls_asked, calls_paused, .. } =
        *activity;
    let brief_sizes = match briefs.count {
        0 => "none".into(),
        count => format!(
            "{}, of {} characters on average and {} at most",
            grouped(count),
            grouped(briefs.chars / count),
            grouped(briefs.max_chars)
        ),
    };
    let added = |sent: SentTotals, noun| match sent.count {
        0 => "nothing added".into(),
        count => {
            format!(
                "{} characters added, at {}",
                grouped(sent.chars),
                counted(count as usize, noun)
            )
        }
    };
    let mut calls =
        format!("{calls_denied} denied, {calls_asked} asked about, {calls_paused} paused");
    if activity.calls_warned > 0 {
        calls += &format!(", {} only warned of", activity.calls_warned);
    }
    if calls_denied + calls_asked + calls_paused + activity.calls_warned > 0 {
        calls += "; `piton log` lists them";
    }
    vec![
        (
            "Sessions",
            format!("{}, with {}", grouped(sessions), counted(prompts as usize, "prompt")),
        ),
        ("Rules", format!("{} captured from prompts", grouped(activity.rules_captured))),
        ("Briefs", brief_sizes),
        ("At prompts", added(activity.at_prompts, "prompt")),
        ("At calls", added(activity.at_calls, "call")),
        ("Stopped calls", calls),
    ]
}

fn proxy_rows(savings: &Savings, money: Option<f64>) -> Rows {
    let mut rows = vec![
        ("Requests", format!("{}, with {}", savings.requests, counted(savings.cuts, "cut"))),
        ("Tokens saved", grouped(whole(savings.tokens_saved))),
    ];
    if let Some(hit_rate) = hit_rate(savings) {
        let saved = savings.cost_without - savings.cost;
        let share = 100.0 * saved / savings.cost_without.max(1.0);
        let money = money.map(|money| format!(", or {money:.2} at your price")).unwrap_or_default();
        let saved = grouped(whole(saved));
        rows.extend([
            ("Tokens sent", grouped(savings.usage.input().cast_signed())),
            ("Cache hits", format!("{:.1}%", 100.0 * hit_rate)),
            (
                "Cost saved",
                format!("{share:.1}% of the input's: {saved} uncached tokens' worth{money}"),
            ),
        ]);
    }
    rows.push(("Re-reads", savings.rereads.to_string()));
    let shadow = whole(savings.shadow_tokens);
    if shadow > 0 {
        rows.push(("In shadow", format!("{} tokens would have been saved", grouped(shadow))));
    }
    if savings.unreported > 0 {
        let requests = counted(savings.unreported, "request");
        rows.push(("Unreported", format!("{requests} had no usage, and no cost is counted")));
    }
    rows
}

fn section(heading: &str, rows: Rows) -> Result<String> {
    let mut text = format!("{BOLD}{heading}{BOLD:#}\n");
    for (label, value) in rows {
        writeln!(text, "  {label:14} {value}")?;
    }
    Ok(text)
}

fn hit_rate(Savings { usage, .. }: &Savings) -> Option<f64> {
    if usage.input() > 0 { Some(usage.cache_read as f64 / usage.input() as f64) } else { None }
}

fn whole(amount: f64) -> i64 {
    amount.round() as i64
}
