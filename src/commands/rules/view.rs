//! `piton rules list` and `show`.

use std::fmt::Write;

use anyhow::Result;
use piton_core::checks::CheckOrigin;
use piton_core::own_output::listing::{COPIED, LEGEND, RECORDED, SAID, SAVED, SHARED};
use piton_guard::compile::{self, Explanation};
use piton_store::{RuleOrigin, RuleState};

use super::Context;
use super::listing::{self, Listing, RuleReach};
use crate::terminal::{self, BOLD, DIM, ID, inert};

pub(super) fn list(context: &Context, all: bool) -> Result<()> {
    let (listings, rulebook) = context.query(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        let listings = if all {
            listing::each_once(listing::everything(ledger, &rulebook)?)
        } else {
            listing::in_force(ledger, &rulebook)?
        };
        Ok((listings, rulebook))
    })?;
    for warning in &rulebook.warnings {
        terminal::warn(&warning.text);
    }
    if context.json {
        terminal::print_json(listings.iter().map(Listing::json))?;
    } else if listings.is_empty() {
        terminal::note(
            "there are no rules here yet; say one in a session, or run `piton rules add`",
        );
    } else {
        terminal::print(&table(&listings)?)?;
    }
    Ok(())
}

fn table(listings: &[Listing]) -> Result<String> {
    // As wide as an id, the mark after it, and their spaces.
    let margin = " ".repeat(15);
    let indented = |text: &str| inert(text).replace('\n', &format!("\n{margin}"));
    let mut text = String::new();
    for group in listings.chunk_by(|a, b| place(a) == place(b)) {
        writeln!(text, "{BOLD}{}{BOLD:#}", inert(&place(&group[0])))?;
        let mut context = "";
        for listing @ Listing { rule, .. } in group {
            if rule.item.context != context {
                context = &rule.item.context;
                writeln!(text, "{margin}{DIM}{}{DIM:#}", inert(&context.replace('\n', "  ")))?;
            }
            let mark = match rule.state {
                RuleState::Active if !listing.checks.is_empty() => '!',
                RuleState::Active if rule.item.triage.pinned => '*',
                RuleState::Active => ' ',
                RuleState::Lifted | RuleState::Superseded => 'x',
            };
            writeln!(text, "  {ID}{}{ID:#} {mark} {}", rule.item.id, indented(&rule.item.text))?;
            if let Some(enforcement) = listing.enforcement() {
                writeln!(text, "{margin}{DIM}({}){DIM:#}", inert(&enforcement))?;
            }
        }
        text.push('\n');
    }
    let dropped =
        if listings.iter().all(Listing::is_active) { "" } else { "; x: no longer in force" };
    write!(
        text,
        "{DIM}{LEGEND} !: enforced too; the rest is carried while there is room{dropped}{DIM:#}"
    )?;
    Ok(text)
}

pub(super) fn place(listing: &Listing) -> String {
    let place = match (&listing.file, listing.reach) {
        _ if listing.rule.origin == RuleOrigin::Agent => {
            format!("{RECORDED}, and not confirmed")
        }
        _ if listing.author.as_deref() == Some("") => SHARED.to_owned(),
        _ if listing.author.is_some() => {
            format!("{SHARED} by {}", listing.author.as_deref().unwrap_or_default())
        }
        (Some(file), _) if listing.is_followed => file.clone(),
        (Some(file), reach) => {
            format!("{COPIED} {file} for {}", super::reach(reach == RuleReach::User))
        }
        (None, RuleReach::Session) => format!("{SAID}, each for its own session"),
        (None, reach) => format!("{SAVED} {}", super::reach(reach == RuleReach::User)),
    };
    if listing.paths.is_empty() { place } else { format!("{place} ({})", listing.paths.join(", ")) }
}

/// Why an active rule that looks like a ban has no check.
fn why_not_enforced(listing: &Listing) -> Option<Explanation> {
    let rule = &listing.rule;
    if !listing.is_active() || rule.item.pasted || matches!(rule.basis, CheckOrigin::Explicit(_)) {
        return None;
    }
    match compile::explain(&rule.item.context, &rule.item.text) {
        Explanation::Matched(_) | Explanation::NoFrame => None,
        reason => Some(reason),
    }
}

pub(super) fn show(context: &Context, id: &str) -> Result<()> {
    let places = context.query(|ledger| listing::places(ledger, &context.rulebook(ledger)?, id))?;
    let places = listing::of_one_rule(places, id)?;
    if context.json {
        return Ok(terminal::print_json(listing::each_once(places).iter().map(Listing::json))?);
    }
    let item = &places[0].rule.item;
    let lane = if item.triage.pinned { "pinned" } else { "carried" };
    let mut text = format!(
        "{}\n\n{ID}{}{ID:#}  {}, {lane}\n",
        inert(&item.full_text()),
        item.id,
        item.triage.kind.name()
    );
    if let Some(enforcement) = places.iter().find_map(Listing::enforcement) {
        writeln!(text, "  Enforced: {}", inert(&enforcement))?;
    } else if let Some(reason) = why_not_enforced(&places[0]) {
        writeln!(text, "  Not enforced: {}", inert(&reason.to_string()))?;
    }
    for listing in &places {
        let rule = &listing.rule;
        let detail = match rule.origin {
            RuleOrigin::Prompt(prompt) => format!(" (the prompt: piton show {prompt})"),
            _ if listing.file.is_some() => format!(", line {}", rule.item.position),
            _ => String::new(),
        };
        let ended =
            rule.ended_at.map(|at| format!(" {}", terminal::timestamp(at))).unwrap_or_default();
        let since = terminal::timestamp(rule.said_at);
        writeln!(
            text,
            "  {}{detail}\n    {DIM}since {since}; {}{ended}{DIM:#}",
            inert(&place(listing)),
            rule.state.name()
        )?;
    }
    Ok(terminal::print(&text)?)
}
