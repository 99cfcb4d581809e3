//! `piton rules search` and `suggest`.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use piton_core::retrieval;
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::rulebook::Source;
use piton_session::rulebook::search::{self, Question};
use piton_store::{BookKey, Ledger};
use serde::Serialize;

use super::Context;
use crate::terminal::{self, DIM, ID, counted, inert};

/// A rule that came up in several sessions.
#[derive(Serialize)]
struct Suggestion<'a> {
    #[serde(flatten)]
    rule: listing::ListingJson<'a>,
    sessions: usize,
}

pub(super) fn search(context: &Context, text: &str, limit: usize) -> Result<()> {
    ensure!(!text.trim().is_empty(), "there is nothing to search for; give a few words");
    context.embed_if_able();
    let embeddings = Some(&context.env.embeddings).filter(|model| model.is_expected());
    let found = context.query(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        let sources: Vec<&Source> = rulebook.sources.iter().collect();
        let question = Question {
            query: &retrieval::RuleQuery::new(text, ""),
            meaning: embeddings.map(|model| (model, text)),
            is_wanted: &|hit| hit.odds >= retrieval::PLAUSIBLE,
        };
        let mut hits = search::rank(ledger, &sources, &question)?.hits;
        hits.sort_by(|a, b| b.odds.total_cmp(&a.odds));
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for hit in hits {
            if found.len() >= limit {
                break;
            }
            let id = hit.rule.id;
            let listings = listing::of_book(ledger, hit.source, Some(&(id..=id)))?;
            found.extend(listings.into_iter().filter(|it| it.is_active() && seen.insert(id)));
        }
        piton_session::listing::enforcement::apply(ledger, &rulebook, &mut found)?;
        Ok(found)
    })?;
    if context.json {
        terminal::print_json(found.iter().map(Listing::json))?;
    } else if found.is_empty() {
        terminal::note("no rule here is about that; `piton rules list --files` prints them all");
    } else {
        for listing in &found {
            print(listing, &super::view::place(listing))?;
        }
    }
    Ok(())
}

pub(super) fn suggest(context: &Context) -> Result<()> {
    let repeated = context.query(|ledger| repeated(context, ledger))?;
    if context.json {
        let json = |(listing, sessions): &'_ (Listing, usize)| {
            serde_json::to_value(Suggestion { rule: listing.json(), sessions: *sessions })
        };
        terminal::print_json(repeated.iter().map(json).collect::<Result<Vec<_>, _>>()?)?;
    } else if repeated.is_empty() {
        terminal::note("no unsaved rule has come up in more than one session here");
    } else {
        for (listing, sessions) in &repeated {
            let (sessions, id) = (counted(*sessions, "session"), listing.rule.item.id);
            print(listing, &format!("Said in {sessions}; to save it: piton rules keep {id}"))?;
        }
    }
    Ok(())
}

/// The latest wording of each rule that several sessions pinned and no book holds, with their
/// number, the most repeated first.
fn repeated(context: &Context, ledger: &Ledger) -> piton_store::Result<Vec<(Listing, usize)>> {
    struct Theme<'a> {
        words: retrieval::Wording,
        latest: Listing,
        sessions: Vec<&'a BookKey>,
    }
    let rulebook = context.rulebook(ledger)?;
    let (mut themes, mut kept) = (Vec::<Theme<'_>>::new(), Vec::new());
    for source in &rulebook.sources {
        for latest in listing::of_book(ledger, source, None)? {
            let words = retrieval::Wording::of(&latest.rule.item.text);
            if latest.reach != RuleReach::Session {
                kept.push(words);
            } else if latest.rule.item.triage.pinned {
                match themes.iter_mut().find(|theme| theme.words.resembles(&words)) {
                    Some(theme) => {
                        theme.sessions.push(&source.book.key);
                        theme.sessions.dedup();
                        theme.latest = latest;
                    }
                    None => themes.push(Theme { words, latest, sessions: vec![&source.book.key] }),
                }
            }
        }
    }
    themes.retain(|theme| {
        theme.sessions.len() > 1
            && theme.latest.is_active()
            && !kept.iter().any(|words| words.resembles(&theme.words))
    });
    themes.sort_by_key(|theme| std::cmp::Reverse(theme.sessions.len()));
    Ok(themes.into_iter().map(|theme| (theme.latest, theme.sessions.len())).collect())
}

fn print(listing: &Listing, note: &str) -> std::io::Result<()> {
    let margin = format!("\n{:12}", "");
    let (id, text) = (listing.rule.item.id, inert(&listing.rule.item.full_text()));
    let text = text.replace('\n', &margin);
    terminal::print(&format!("{ID}{id}{ID:#}  {text}{margin}{DIM}{}{DIM:#}", inert(note)))
}
