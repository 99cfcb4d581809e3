//! What an agent may do with the rules: read them, and record its own.

use anyhow::{Result, ensure};
use piton_core::checks::CheckOrigin;
use piton_core::{Globs, Item, Masked};
use piton_store::{Filing, RuleOrigin};

use super::listing::{self, RuleReach};
use super::{Context, view};

const MAX_RULE_CHARS: usize = 1000;

/// Those that are saved or in files, and those said in the project's latest session.
pub fn for_agent(context: &Context) -> Result<String> {
    let listings = context.query(|ledger| {
        let mut rulebook = context.rulebook(ledger)?;
        let latest =
            ledger.sessions(&context.project.id)?.first().map(piton_store::Session::book_key);
        rulebook
            .sources
            .retain(|source| !source.is_chat() || Some(&source.book.key) == latest.as_ref());
        listing::in_force(ledger, &rulebook)
    })?;
    let (mut text, mut heading) = (String::new(), String::new());
    for listing in &listings {
        let place = if listing.reach == RuleReach::Session {
            "Said in the latest session".into()
        } else {
            view::place(listing)
        };
        if place != heading {
            text += &format!("{place}:\n");
            heading = place;
        }
        text += &format!("- {}\n", listing.rule.item.full_text().replace('\n', "\n  "));
    }
    Ok(if text.is_empty() { "There are no rules in this project.".into() } else { text })
}

/// It gets no checks, so it stops and permits nothing. Words that the ledger knows stay as they are,
/// or an agent could claim a rule or bring back a dropped one.
pub fn record(context: &Context, text: &str) -> Result<String> {
    let item = Item::declared(&Masked::new(&Vec::from_iter(text.split_whitespace()).join(" ")));
    ensure!(
        (1..=MAX_RULE_CHARS).contains(&item.text.chars().count()),
        "a rule has 1 to {MAX_RULE_CHARS} characters"
    );
    context.change(|ledger| {
        ledger.lock()?;
        if let Some(known) = listing::places(ledger, &context.rulebook(ledger)?, &item.id.to_string())?.first() {
            ensure!(known.is_active(), "the user has lifted this rule, so it was not recorded");
            return Ok(format!("This rule is kept already, as {}.", item.id));
        }
        let book_key = context.saved(false, Globs::default());
        let filing = Filing { book_key: &book_key, origin: RuleOrigin::Agent, basis: CheckOrigin::Explicit(Vec::new()), at: context.env.now };
        ledger.add_rules(&filing, [&item])?;
        context.ensure_within_limit(ledger, false)?;
        Ok(format!("Recorded as yours. The user can adopt it with `piton rules keep {0}` or remove it with `piton rules drop {0}`.", item.id))
    })
}
