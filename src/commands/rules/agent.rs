//! What an agent may do with the rules: read them, and record its own.

use anyhow::{Result, ensure};
use piton_core::checks::CheckOrigin;
use piton_core::{Globs, Item, Masked};
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::quotation;
use piton_store::{Filing, RuleOrigin};

use super::{Context, view};

const MAX_RULE_CHARS: usize = 1000;

/// Those that are saved or in files, and those said in the project's latest session.
pub fn for_agent(context: &Context) -> Result<String> {
    let mut listings = context.query(|ledger| {
        let mut rulebook = context.rulebook(ledger)?;
        let latest =
            ledger.sessions(&context.project.id)?.first().map(piton_store::Session::book_key);
        rulebook
            .sources
            .retain(|source| !source.is_chat() || Some(&source.book.key) == latest.as_ref());
        rulebook.sources.retain(|source| !source.audience.holds_for.is_empty());
        listing::in_force(ledger, &rulebook)
    })?;
    // The user's own come first, as the answer may take several pages.
    listings.sort_by_key(|listing| listing.is_followed);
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

/// A quotation of the user is shown to later sessions, and anything else is saved as the agent's own.
/// Neither gets a check. A rule that was dropped stays dropped.
pub fn record(context: &Context, text: &str) -> Result<String> {
    let item = Item::declared(&Masked::new(&Vec::from_iter(text.split_whitespace()).join(" ")));
    ensure!(
        (1..=MAX_RULE_CHARS).contains(&item.text.chars().count()),
        "a rule has 1 to {MAX_RULE_CHARS} characters"
    );
    context.change(|ledger| {
        ledger.lock()?;
        let known = listing::places(ledger, &context.rulebook(ledger)?, &item.id.to_string())?;
        ensure!(known.first().is_none_or(Listing::is_active), "the user has lifted this rule, so it was not recorded");
        if known.iter().any(|place| place.reach != RuleReach::Session) {
            return Ok(format!("This rule is kept already, as {}.", item.id));
        }
        let quoted = quotation::remember_quoted(ledger, &context.project.id, &item.text)?;
        if !quoted.is_empty() {
            let words = Vec::from_iter(quoted.iter().map(Item::full_text)).join("\n");
            return Ok(format!("These are the user's words. Later sessions will be shown them, dated:\n{words}"));
        }
        let book_key = context.saved(false, Globs::default());
        let filing = Filing { book_key: &book_key, origin: RuleOrigin::Agent, basis: CheckOrigin::Explicit(Vec::new()), at: context.env.now };
        ledger.add_rules(&filing, [&item])?;
        context.ensure_within_limit(ledger, false)?;
        Ok(format!("Recorded as yours, since it is not a quotation of what the user typed. The user can adopt it with `piton rules keep {0}` or remove it with `piton rules drop {0}`.", item.id))
    })
}
