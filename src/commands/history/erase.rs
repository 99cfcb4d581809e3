//! `piton forget` and `piton gc`.

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use piton_store::{Erased, Journal, Ledger};
use serde_json::json;

use super::{search, show};
use crate::cli::history::{Forget, Gc, Show};
use crate::commands::{Context, PATIENCE};
use crate::terminal::{self, counted};

pub(super) fn forget(context: &Context, forget: &Forget) -> Result<()> {
    // What is not archived yet could not be marked as forgotten, and would come in later.
    let archive = context.fresh_archive()?;
    let erased;
    let matches: Box<dyn Fn(&str) -> bool> = if let Some(name) = &forget.session {
        let name = match context.query(|ledger| ledger.session(name))? {
            Some(_) => name.clone(),
            None => context.session_named(&archive, Some(name))?,
        };
        context.change(|ledger| Ok(ledger.forget_session(&name)?))?;
        erased = Erased { sessions: vec![name.clone()], ..archive.forget_session(&name)? };
        Box::new(|_| false)
    } else if let Some(reference) = &forget.reference {
        let shown =
            show::find(context, &Show { reference: reference.clone(), lines: None, around: 0 })?
                .remove(0);
        let same = move |text: &str| text.trim() == shown.text.trim();
        erased = match &shown.entry {
            Some(entry) => archive.forget_text(entry)?,
            None => archive.forget_matching(&same, false)?,
        };
        Box::new(same)
    } else {
        let text = forget.exact.as_ref().or(forget.regex.as_ref()).cloned().unwrap_or_default();
        let pattern = search::pattern(&text, forget.regex.is_some())?;
        ensure!(
            !pattern.is_in(""),
            "this pattern matches everything; to erase it all, delete {}",
            context.env.data_dir.display()
        );
        erased = archive.forget_matching(|text| pattern.is_in(text), forget.dry_run)?;
        Box::new(move |text| pattern.is_in(text))
    };
    if !forget.dry_run {
        let ledger = Ledger::open(&context.env.data_dir, PATIENCE)?;
        ledger.change(|| ledger.forget_matching(&matches))?;
        ledger.scrub()?;
        forget_in_journal(context, &erased, &matches)?;
        archive.scrub()?;
    }
    let verb = if forget.dry_run { "Would forget" } else { "Forgot" };
    report(context, &erased, archive.size()?, verb, "The hosts' own transcripts are not touched.")
}

pub(super) fn gc(context: &Context, gc: &Gc) -> Result<()> {
    let archive = context.archive()?;
    let before = gc.older_than.as_deref().map(|time| context.time(time)).transpose()?;
    let erased = archive.collect(before, gc.max_size.map(|size| size.as_u64()))?;
    forget_in_journal(context, &erased, &|_| false)?;
    let size = archive.size()?;
    report(
        context,
        &erased,
        size,
        "Removed",
        &format!("The archive has {}.", ByteSize(size).display().si()),
    )
}

/// The proxy's digests and prompts quote what was erased.
fn forget_in_journal(
    context: &Context,
    erased: &Erased,
    matches: &dyn Fn(&str) -> bool,
) -> Result<()> {
    if Journal::exists_in(&context.env.data_dir) {
        Journal::open(&context.env.data_dir, PATIENCE)?.forget(&erased.sessions, matches)?;
    }
    Ok(())
}

fn report(
    context: &Context,
    Erased { entries, sessions }: &Erased,
    size: u64,
    verb: &str,
    remark: &str,
) -> Result<()> {
    if context.json {
        return Ok(terminal::print_json([
            json!({"entries": entries, "sessions": sessions, "bytes": size}),
        ])?);
    }
    let noun = if *entries == 1 { "entry" } else { "entries" };
    Ok(terminal::print(&format!(
        "{verb} {entries} {noun} of {}. {remark}",
        counted(sessions.len(), "session")
    ))?)
}
