//! `piton forget` and `piton gc`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use piton_core::search::Pattern;
use piton_store::{Archive, Erased, Erasure, Journal, Ledger};
use piton_team::Syncer;
use serde_json::json;

use super::{search, show};
use crate::cli::history::{Forget, Gc, Show};
use crate::commands::{Context, PATIENCE};
use crate::team;
use crate::terminal::{self, counted};

pub(super) fn forget(context: &Context, forget: &Forget) -> Result<()> {
    // What is not archived yet could not be marked as forgotten, and would come in later.
    let archive = context.fresh_archive()?;
    let erased;
    let mut sought = None;
    let matches: Box<dyn Fn(&str) -> bool> = if let Some(name) = &forget.session {
        let name = match context.query(|ledger| ledger.session(name))? {
            Some(_) => name.clone(),
            None => context
                .session_named(&archive, Some(name))
                .or_else(|error| teams_session(name).ok_or(error))?,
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
            Some(entry) => archive.forget_text(entry.address)?,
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
        sought = Some(pattern.clone());
        Box::new(move |text| pattern.is_in(text))
    };
    if !forget.dry_run {
        let ledger = Ledger::open(&context.env.data_dir, PATIENCE)?;
        ledger.change(|| ledger.forget_matching(None, &matches))?;
        ledger.scrub()?;
        forget_in_journal(context, &erased, &matches)?;
        archive.scrub()?;
    }
    let erasures = match &forget.session {
        Some(_) => erased.sessions.iter().cloned().map(Erasure::Session).collect(),
        None => erased.texts.iter().copied().map(Erasure::Text).collect(),
    };
    let remark = in_team(context, &archive, &erased, erasures, sought.as_ref(), forget.dry_run)?;
    let verb = if forget.dry_run { "Would forget" } else { "Forgot" };
    report(
        context,
        &erased,
        archive.size()?,
        verb,
        &format!("{remark}The hosts' own transcripts are not touched."),
    )
}

/// The one session that only the team has, and whose name starts with `start`.
fn teams_session(start: &str) -> Option<String> {
    let names = team::connect().ok()?.sessions_named(start).ok()?;
    let first =
        names.first().filter(|first| *first == start || (names.len() == 1 && !start.is_empty()));
    first.cloned()
}

/// Has the team forget the same, and whatever else of its history matches. Returns what to say of that.
///
/// Only addresses are sent or queued, since the pattern may be the very secret.
fn in_team(
    context: &Context,
    archive: &Archive,
    erased: &Erased,
    mut erasures: Vec<Erasure>,
    pattern: Option<&Pattern>,
    is_dry: bool,
) -> Result<String> {
    let links = context.query(|ledger| ledger.links())?;
    if !team::is_set() && links.is_empty() {
        return Ok(String::new());
    }
    let name = context.team_name()?;
    if !is_dry {
        let touched = links.iter().filter(|link| erased.projects.contains(&link.project));
        for name in BTreeSet::from_iter(touched.map(|link| &link.name).chain([&name])) {
            archive.queue_erasures(name, &erasures)?;
        }
    }
    let mut reach = || -> Result<String> {
        let team = team::connect()?;
        let matching =
            pattern.map(|pattern| team.matching(pattern)).transpose()?.unwrap_or_default();
        if is_dry {
            return Ok(format!("The team has {} that match. ", counted(matching.len(), "text")));
        }
        let more = Vec::from_iter(matching.into_iter().map(Erasure::Text));
        archive.queue_erasures(&name, &more)?;
        erasures.extend(more);
        let held = team.count_entries(&erasures)?;
        Syncer::new(&team, &context.env.data_dir)?.erasures()?;
        Ok(match team.count_entries(&erasures)? {
            0 => format!(
                "Entries erased from the team's history: {held}. Other machines erase the same texts at their next sync. "
            ),
            _ => "The team keeps its copy, as your role may only read it. ".into(),
        })
    };
    reach().or_else(|error| {
        let rest = if pattern.is_some() {
            ". Run this again then, for what only the team has"
        } else {
            ""
        };
        terminal::warn(&format!("the team is told at a later sync, as {error}{rest}"));
        Ok(String::new())
    })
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
    Erased { entries, sessions, .. }: &Erased,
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
