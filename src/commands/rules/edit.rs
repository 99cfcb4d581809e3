//! `piton rules add`, `drop` and `keep`.

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use piton_core::checks::CheckOrigin;
use piton_core::{Globs, Item, Masked, brief};
use piton_session::listing::enforcement::{self, Written};
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::project::remote;
use piton_session::rulebook::Source;
use piton_store::{BookKey, Filing, Ledger, Rule, RuleOrigin, RuleState};

use super::{Context, confirm, files, reach};
use crate::cli::CheckFlags;
use crate::commands::sync;
use crate::team;
use crate::terminal::{self, DIM, ID, abridged};

/// A longer rule would fill a brief by itself.
const MAX_RULE_LEN: usize = 8000;

/// Whom a rule is saved for.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Audience {
    Project,
    User,
    Team { author: String },
}

impl Audience {
    pub fn new(context: &Context, is_users: bool, is_teams: bool) -> Result<Self> {
        if !is_teams {
            return Ok(if is_users { Self::User } else { Self::Project });
        }
        remote::name_of(&context.project.folder)?.context(sync::NO_REMOTE)?;
        Ok(Self::Team { author: team::author(&context.project.worktree) })
    }

    fn book_key(&self, context: &Context, globs: Globs) -> BookKey {
        match self {
            Self::Team { .. } => BookKey::Team { project: context.project.id.clone(), globs },
            own => context.saved(*own == Self::User, globs),
        }
    }

    fn name(&self) -> &'static str {
        if let Self::Team { .. } = self { "the team" } else { reach(*self == Self::User) }
    }
}

pub(super) fn add(
    context: &Context,
    text: &str,
    audience: Audience,
    paths: &[String],
    checks: &CheckFlags,
) -> Result<()> {
    let item = Item::declared(&Masked::new(text));
    ensure!(
        !item.text.is_empty(),
        "the rule is empty; write it in quotes: piton rules add \"never force push\""
    );
    ensure!(
        brief::length(&item.text) <= MAX_RULE_LEN,
        "a rule has at most 8,000 characters; put the text in a file and run `piton rules import`"
    );
    let globs = Globs::parse(&paths.join("\n"));
    if let Some(fault) = globs.fault() {
        bail!("{fault}; write a glob such as 'src/**/*.ts'");
    }
    let (book_key, basis) = (audience.book_key(context, globs), basis_of(checks)?);
    let filing =
        Filing { book_key: &book_key, origin: RuleOrigin::Direct, basis, at: context.env.now };
    let saved = context.change(|ledger| save(context, ledger, &item, &filing, &audience))?;
    report(context, &[(saved, format!("Saved for {}:", audience.name()))])
}

fn basis_of(checks: &CheckFlags) -> Result<CheckOrigin> {
    let CheckFlags { no_write, no_read, no_run, no_tool, ask, unenforced } = checks;
    let stance = if *ask { "ask" } else { "deny" };
    let mut given = Vec::new();
    for (kind, values) in
        [("write", no_write), ("read", no_read), ("run", no_run), ("tool", no_tool)]
    {
        for value in values {
            let line = Masked::new(&format!("{stance} {kind} {value}"));
            given.push(line.as_str().parse().map_err(|fault| anyhow!("--no-{kind}: {fault}"))?);
        }
    }
    Ok(if given.is_empty() && !unenforced {
        CheckOrigin::Command
    } else {
        CheckOrigin::Explicit(given)
    })
}

pub(super) fn keep(context: &Context, ids: &[String], audience: Audience) -> Result<()> {
    let mut readmitted = Vec::new();
    let kept = context.change(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        for given in ids {
            if files::readmit(context, ledger, given.as_ref())? {
                readmitted.push(given);
            }
        }
        if !readmitted.is_empty() {
            files::renew(context, ledger, &rulebook, &context.rulebook(ledger)?)?;
        }
        let written = Written::all(ledger, &rulebook)?;
        let keep_one = |id: &String| {
            // A written check stands for its rule.
            let quoted = confirm::written_with(&written, id)?.and_then(Written::rule_id);
            let id = &quoted.map_or_else(|| id.clone(), |rule| rule.to_string());
            let find = || -> Result<Listing> {
                Ok(listing::of_one_rule(listing::places(ledger, &rulebook, id)?, id)?
                    .swap_remove(0))
            };
            let mut found = find()?;
            if found.is_quiet() {
                for quiet in found.written.iter().map(Written::id).chain([found.rule.item.id]) {
                    ledger.wake_rule(&context.project.id, quiet)?;
                }
                found = find()?;
                let is_lasting = found.is_active() && found.reach != RuleReach::Session;
                if is_lasting && audience == Audience::Project {
                    return Ok((found, "No longer quiet:".to_owned()));
                }
            }
            if found.is_followed && !found.is_active() && audience == Audience::Project {
                ledger.restore_in_files(&context.project.id, found.rule.item.id)?;
                found.rule.state = RuleState::Active;
                return Ok((found, "Restored".to_owned()));
            }
            let was_users = audience == Audience::Project
                && found.reach == RuleReach::User
                && !found.is_active();
            let audience = if was_users { Audience::User } else { audience.clone() };
            let Rule { item, origin, basis, .. } = found.rule;
            let filing = Filing {
                book_key: &audience.book_key(context, Globs::parse(&found.paths.join("\n"))),
                basis: if matches!(basis, CheckOrigin::Explicit(_)) && origin != RuleOrigin::Agent {
                    basis
                } else {
                    CheckOrigin::Command
                },
                origin: if matches!(origin, RuleOrigin::Prompt(_)) {
                    origin
                } else {
                    RuleOrigin::Direct
                },
                at: context.env.now,
            };
            let item = Item { triage: item.triage.declared(), pasted: false, ..item };
            let saved = save(context, ledger, &item, &filing, &audience)?;
            Ok((saved, format!("Kept for {}:", audience.name())))
        };
        ids.iter().filter(|id| !readmitted.contains(id)).map(keep_one).collect::<Result<Vec<_>>>()
    })?;
    for file in readmitted {
        terminal::note(&format!("{file} is no longer excluded"));
    }
    report(context, &kept)
}

pub(super) fn drop(context: &Context, ids: &[String]) -> Result<()> {
    let (dropped, notes) = context.change(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        let (mut dropped, mut notes) = (Vec::new(), Vec::new());
        for id in ids {
            let places = listing::places(ledger, &rulebook, id)?;
            if places.is_empty() && let Some(note) = files::drop(context, ledger, id)? {
                notes.push(note);
                continue;
            }
            let mut places = listing::of_one_rule(places, id)?;
            for place in places.iter().filter(|place| place.is_followed && place.is_active()) {
                let (file, line) = (place.file.as_deref().unwrap_or_default(), place.rule.item.position);
                notes.push(format!("Piton never edits rule files, so the agent may still read this one in {file}:{line}"));
            }
            let is_teams = places.iter().any(|place| place.author.is_some() && place.is_active());
            let mut first = places.swap_remove(0);
            let verb = match first.reach {
                _ if !first.is_active() => "Already dropped:",
                _ if is_teams => "Dropped for the team:",
                RuleReach::User => "Dropped for every project:",
                RuleReach::Project | RuleReach::Session => "Dropped",
            };
            ledger.lift(&context.project.id, first.rule.item.id, context.env.now)?;
            first.rule.state = RuleState::Lifted;
            dropped.push((first, verb.to_owned()));
        }
        Ok((dropped, notes))
    })?;
    report(context, &dropped)?;
    for note in &notes {
        terminal::note(note);
    }
    Ok(())
}

fn save(
    context: &Context,
    ledger: &Ledger,
    item: &Item,
    filing: &Filing<'_>,
    audience: &Audience,
) -> Result<Listing> {
    ledger.add_rules(filing, [item])?;
    if let Audience::Team { author } = audience {
        ledger.set_author(filing.book_key, item.id, author)?;
        ledger.supersede_saved(&context.project.id, item.id, filing.at)?;
    }
    context.ensure_within_limit(ledger, *audience == Audience::User)?;
    let books = ledger.books_in_reach(&context.project.id, "", None)?;
    let source = books.into_iter().find(|book| book.key == *filing.book_key).map(Source::stored);
    let saved = source
        .map(|source| listing::of_book(ledger, &source, Some(&(item.id..=item.id))))
        .transpose()?;
    let mut saved = saved.unwrap_or_default();
    enforcement::apply_marks(ledger, &context.project.id, &mut saved)?;
    saved.pop().context("the rule was not saved, which is a bug in Piton")
}

fn report(context: &Context, changes: &[(Listing, String)]) -> Result<()> {
    if context.json {
        return Ok(terminal::print_json(changes.iter().map(|(listing, _)| listing.json()))?);
    }
    for (listing @ Listing { rule, .. }, verb) in changes {
        terminal::print(&format!(
            "{verb} {ID}{}{ID:#} \"{}\"",
            rule.item.id,
            abridged(&rule.item.full_text(), 60)
        ))?;
        if listing.is_active() {
            let mut what = listing.enforcement().join("\n  ");
            if what.is_empty() {
                what += "stops no call; `piton rules add --help` shows how to give it a check";
            }
            terminal::print(&format!("  {DIM}{}{DIM:#}", terminal::inert(&what)))?;
        }
    }
    Ok(())
}
