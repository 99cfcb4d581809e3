//! `piton forget --exact` and `--regex`. A pattern may be the very secret, so it is never stored or
//! sent: only the fingerprints of the texts that it matches are.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use piton_core::forgotten::{self, Fingerprint, MIN_LENGTH, MatchMode};
use piton_core::search::Pattern;
use piton_store::Stores;

use super::super::search;
use super::report::ForgetReport;
use super::sharing::TeamErasure;
use crate::cli::history::ForgetArgs;
use crate::commands::Context;

/// Each text costs every later hook some time, since all fingerprints are read.
const MAX_TEXTS: usize = 5000;

pub(super) fn forget(
    context: &Context,
    stores: &Stores,
    forget: &ForgetArgs,
) -> Result<ForgetReport> {
    let source = forget.exact.as_ref().or(forget.regex.as_ref()).map_or("", String::as_str);
    let pattern = search::pattern(source, forget.regex.is_some())?;
    ensure!(
        !pattern.is_in(""),
        "this pattern matches everything; to erase it all, delete {}",
        context.env.data_dir.display()
    );
    let sharing = TeamErasure::of(context, stores, forget.all)?;

    let mut texts = BTreeSet::from_iter(forget.exact.clone());
    if forget.regex.is_some() {
        let mut collect = |text: &str| {
            let room = (MAX_TEXTS + 1).saturating_sub(texts.len());
            let new = Vec::from_iter(pattern.matches_in(text).filter(|it| !texts.contains(*it)));
            texts.extend(BTreeSet::from_iter(new).into_iter().take(room).map(str::to_owned));
        };
        stores.each_text(&mut collect)?;
        if let Some(sharing) = &sharing {
            sharing.each_text(&pattern, &mut collect);
        }
    }
    // A second run of `\S+` or the like must not find the first one's markers.
    texts.retain(|text| !forgotten::MARKER.contains(text.as_str()));
    let fingerprints = fingerprints_of(stores, &pattern, &texts)?;

    let erased = if forget.dry_run {
        stores.preview(&fingerprints)?
    } else {
        if forget.regex.is_some() {
            stores.look_for_traces(&pattern)?;
        }
        stores.forget_texts(None, &fingerprints)?
    };
    let team = match sharing {
        Some(sharing) if forget.dry_run => sharing.preview(&fingerprints),
        Some(sharing) => sharing.erase_words(&erased, &fingerprints)?,
        None => Vec::new(),
    };
    Ok(ForgetReport { erased, team })
}

fn fingerprints_of(
    stores: &Stores,
    pattern: &Pattern,
    texts: &BTreeSet<String>,
) -> Result<Vec<Fingerprint>> {
    ensure!(
        texts.len() <= MAX_TEXTS,
        "this pattern matches more than the limit of 5,000 different texts; narrow it, or forget whole sessions"
    );
    let mut fingerprints = Vec::new();
    for text in texts {
        ensure!(
            text.trim().len() >= MIN_LENGTH,
            "\"{text}\" is under {MIN_LENGTH} bytes, and would be erased from everything from now on; name more of the text"
        );
        // `\bAnna\b` is not about Annapolis.
        let matches_within_words = pattern.is_in(&format!("x{text}x"));
        let reach = if matches_within_words { MatchMode::Anywhere } else { MatchMode::Word };
        fingerprints.extend(stores.ledger.forgotten().fingerprints_of(text, reach)?);
    }
    Ok(fingerprints)
}
