//! `piton rules confirm`: makes checks firm that would otherwise only pause.

use std::io::{self, IsTerminal};

use anyhow::{Context as _, Result, ensure};
use piton_core::Id;
use piton_core::checkfile::{self, Effect};
use piton_session::listing::enforcement::Written;
use piton_session::listing::{self, Listing};
use piton_session::rulebook::Rulebook;
use piton_store::{Ledger, RuleMark};
use serde::Serialize;

use super::Context;
use crate::cli::ConfirmArgs;
use crate::terminal::{self, DIM, ID, abridged, inert};

const MAX_QUOTE_LEN: usize = 72;

/// A rule's own checks, or one written check, as they will be with a new mark.
#[derive(Serialize)]
struct Change {
    #[serde(skip)]
    marked: Id,
    id: String,
    text: String,
    /// For a written check, its line in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    checks: Vec<String>,
    /// How it stands when the command ends.
    confirmed: bool,
}

impl Change {
    fn of_written(written: &Written, mark: Option<RuleMark>) -> Self {
        Self {
            marked: written.id(),
            id: written.id().to_string(),
            text: written.placed.entry.quotation.clone(),
            line: Some(written.placed.entry.line),
            checks: vec![written.effect_with(mark)],
            confirmed: mark.is_some(),
        }
    }

    fn of_rule(listing: &Listing, mark: Option<RuleMark>) -> Self {
        let item = &listing.rule.item;
        Self {
            marked: item.id,
            id: item.id.to_string(),
            text: item.full_text(),
            line: None,
            checks: Listing { mark, ..listing.clone() }.own_effects(),
            confirmed: mark.is_some(),
        }
    }

    fn print(&self, verb: &str) -> io::Result<()> {
        let place = self.line.map(|line| format!(" ({}:{line})", checkfile::PATH));
        let (quote, checks) = (abridged(&self.text, MAX_QUOTE_LEN), inert(&self.checks.join("; ")));
        let (id, place) = (&self.id, place.unwrap_or_default());
        terminal::print(&format!(
            "{verb} {ID}{id}{ID:#} \"{quote}\"{place}\n  {DIM}{checks}{DIM:#}"
        ))
    }
}

pub(super) fn run(context: &Context, ConfirmArgs { ids, all, undo }: &ConfirmArgs) -> Result<()> {
    let mark = if *undo { None } else { Some(RuleMark::Confirmed) };
    let mut changes = context.change(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        let written = Written::all(ledger, &rulebook)?;
        let is_wanted =
            |it: &&Written| if *undo { it.is_confirmed() } else { it.awaits_confirming() };
        let mut changes = Vec::new();
        if ids.is_empty() {
            changes.extend(written.iter().filter(is_wanted).map(|it| Change::of_written(it, mark)));
        }
        for id in ids {
            changes.extend(named(ledger, &rulebook, &written, id, mark)?);
        }
        Ok(changes)
    })?;
    if changes.is_empty() && ids.is_empty() {
        let state = if *undo { "is confirmed" } else { "is waiting to be confirmed" };
        terminal::note(&format!("no check in {} {state}", checkfile::PATH));
    } else if ids.is_empty() && !all {
        if context.json || !io::stdin().is_terminal() {
            return show_waiting(context, changes);
        }
        changes = choose(changes)?;
    }
    context.change(|ledger| {
        for change in &changes {
            ledger.wake_rule(&context.project.id, change.marked)?;
            ledger.set_rule_mark(&context.project.id, change.marked, mark)?;
        }
        Ok(())
    })?;
    if context.json {
        return Ok(terminal::print_json(&changes)?);
    }
    for change in &changes {
        change.print(if *undo { "No longer confirmed:" } else { "Confirmed" })?;
    }
    Ok(())
}

/// The written check whose id starts with `prefix`, if no other does.
pub(super) fn written_with<'a>(all: &'a [Written], prefix: &str) -> Result<Option<&'a Written>> {
    let Some(ids) = Id::starting_with(prefix) else { return Ok(None) };
    let mut found = all.iter().filter(|written| ids.contains(&written.id()));
    let first = found.next();
    ensure!(found.next().is_none(), "several ids start with {prefix}; give all ten characters");
    Ok(first)
}

/// What an id stands for: one written check, or a rule with all of its checks.
fn named(
    ledger: &Ledger,
    rulebook: &Rulebook,
    written: &[Written],
    id: &str,
    mark: Option<RuleMark>,
) -> Result<Vec<Change>> {
    let places = listing::places(ledger, rulebook, id)?;
    if let Some(check) = written_with(written, id)? {
        ensure!(places.is_empty(), "several ids start with {id}; give all ten characters");
        let is_in_force = check.placed.quoted.as_ref().is_some_and(|quoted| quoted.is_in_force);
        ensure!(
            is_in_force || mark.is_none(),
            "the rule that the check {id} quotes is not in force"
        );
        return Ok(vec![Change::of_written(check, mark)]);
    }
    let places = listing::of_one_rule(places, id)?;
    ensure!(
        places[0].is_active(),
        "the rule {id} was dropped; `piton rules keep {id}` brings it back"
    );
    let rule = places.iter().find(|place| place.is_active() && !place.enforcement().is_empty());
    let rule = rule.with_context(|| {
        let why = places[0].why_not_enforced().map(|why| format!(" ({why})")).unwrap_or_default();
        format!(
            "the rule {id} has no check{why}; `piton rules add --help` shows how to give it one"
        )
    })?;
    // Confirming a rule must not switch its checks off.
    let is_wanted = |it: &&Written| it.placed.entry.effect != Effect::Ignore || mark.is_none();
    let own = if rule.checks.is_empty() { None } else { Some(Change::of_rule(rule, mark)) };
    let written = rule.written.iter().filter(is_wanted).map(|it| Change::of_written(it, mark));
    let changes = Vec::from_iter(own.into_iter().chain(written));
    ensure!(!changes.is_empty(), "the rule {id} has no check; {} ignores it", checkfile::PATH);
    Ok(changes)
}

fn show_waiting(context: &Context, changes: Vec<Change>) -> Result<()> {
    if context.json {
        terminal::print_json(changes.into_iter().map(|it| Change { confirmed: false, ..it }))?;
    } else {
        changes.iter().try_for_each(|change| change.print("Once confirmed,"))?;
    }
    terminal::note("nothing was confirmed; give some of these ids, or --all");
    Ok(())
}

/// Asks the user about each change.
fn choose(changes: Vec<Change>) -> Result<Vec<Change>> {
    let mut chosen = Vec::new();
    for change in changes {
        change.print("Once confirmed,")?;
        eprint!("Confirm it? [y/N] ");
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            break;
        }
        if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            chosen.push(change);
        }
    }
    Ok(chosen)
}
