//! `piton rules show`, and the words for where a rule is from.

use std::fmt::Write;

use anyhow::Result;
use piton_core::own_output::listing::{COPIED, RECORDED, SAID, SAVED, SHARED};
use piton_session::listing::{self, Listing, RuleReach};
use piton_store::RuleOrigin;

use super::Context;
use crate::terminal::{self, DIM, ID, inert};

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
        (None, RuleReach::Session) if listing.is_standing => {
            format!("{SAID}, enforced in its own session and shown to later ones")
        }
        (None, RuleReach::Session) => format!("{SAID}, each for its own session"),
        (None, reach) => format!("{SAVED} {}", super::reach(reach == RuleReach::User)),
    };
    if listing.paths.is_empty() { place } else { format!("{place} ({})", listing.paths.join(", ")) }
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
    if let Some(checked) = places.iter().find(|place| !place.enforcement().is_empty()) {
        let label = if checked.is_enforced() { "Enforced" } else { "Not enforced" };
        writeln!(text, "  {label}: {}", inert(&checked.enforcement().join("\n    ")))?;
    } else if let Some(reason) = places[0].why_not_enforced() {
        writeln!(text, "  Not enforced: {}", inert(&reason))?;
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
