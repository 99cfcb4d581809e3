//! `piton forget`.

mod pattern;
mod report;
mod sharing;

use anyhow::{Result, ensure};
use piton_core::forgotten::MatchMode;
use piton_core::{Address, wire};
use piton_store::{Erasure, ForgottenList, Stores};
use report::ForgetReport;

use super::show;
use crate::cli::history::{ForgetArgs, ShowArgs};
use crate::commands::{Context, LOCK_TIMEOUT, sync};
use crate::{team, terminal};

pub(super) fn run(context: &Context, forget: &ForgetArgs) -> Result<()> {
    if let Some(text) = &forget.undo {
        return undo(context, text);
    }
    // A pattern can only be tried on what is archived.
    context.fresh_archive()?;
    let stores = Stores::open(&context.env.data_dir, LOCK_TIMEOUT)?;
    let report = match (&forget.session, &forget.reference) {
        (Some(name), _) => forget_session(context, &stores, name)?,
        (_, Some(reference)) => forget_reference(context, &stores, reference)?,
        _ => pattern::forget(context, &stores, forget)?,
    };
    report.print(context, stores.archive.size()?, forget.dry_run)
}

fn forget_session(context: &Context, stores: &Stores, name: &str) -> Result<ForgetReport> {
    let name = match stores.ledger.session(name)? {
        Some(_) => name.to_owned(),
        None => context
            .session_named(&stores.archive, Some(name))
            .or_else(|error| teams_session(name).ok_or(error))?,
    };
    let erased = stores.forget_session(None, &name, context.env.now)?;
    let team = sharing::erase_entries(context, stores, &erased, &[Erasure::Session(name)])?;
    Ok(ForgetReport { erased, team })
}

/// The one session that only the team has, and whose name starts with `start`.
fn teams_session(start: &str) -> Option<String> {
    let names = team::connect().ok()?.sessions_named(start).ok()?;
    let first =
        names.first().filter(|first| *first == start || (names.len() == 1 && !start.is_empty()));
    first.cloned()
}

fn forget_reference(context: &Context, stores: &Stores, reference: &str) -> Result<ForgetReport> {
    let show = ShowArgs { reference: reference.to_owned(), lines: None, around: 0 };
    let shown = show::find(context, &show)?.remove(0);
    let list = stores.ledger.forgotten();
    let mut fingerprints = list.fingerprints_of(&shown.text, MatchMode::Whole)?;
    // The ledger has a prompt without the host's wrapping.
    if let Some(prompt) = wire::prompt_in(&shown.text).filter(|prompt| *prompt != shown.text) {
        fingerprints.extend(list.fingerprints_of(prompt, MatchMode::Whole)?);
    }
    let erased = stores.forget_texts(None, &fingerprints)?;

    let mut addresses = erased.texts.clone();
    addresses.push(shown.entry.map_or_else(|| Address::of(&shown.text), |entry| entry.address));
    addresses.sort_unstable();
    addresses.dedup();
    let erasures = Vec::from_iter(addresses.into_iter().map(Erasure::Text));
    let team = sharing::erase_entries(context, stores, &erased, &erasures)?;
    // A rule that was shared from this text is now lifted.
    sync::after_change(context)?;
    Ok(ForgetReport { erased, team })
}

fn undo(context: &Context, text: &str) -> Result<()> {
    let was_listed = ForgottenList::in_folder(&context.env.data_dir).undo(text)?;
    ensure!(was_listed, "this text is not being kept out; give it exactly as it was forgotten");
    if context.json {
        return Ok(terminal::print_json([serde_json::json!({"undone": true})])?);
    }
    Ok(terminal::print("This text is stored again from now on. What was erased stays erased.")?)
}
