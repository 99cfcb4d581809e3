//! Whole rule files: `piton rules drop` and `keep` for one, and the words for how it is delivered.

use std::path::Path;

use anyhow::Result;
use piton_hosts::Host;
use piton_session::rulebook::{Delivery, Rulebook, Source, mark_name};
use piton_store::{FileMark, Ledger};

use super::Context;
use super::transfer::{located, undo_import};

/// Undoes a file's import, and excludes the file if Piton would still find it. Returns a note for
/// the user, or `None` if `given` is no rule file.
pub(super) fn drop(context: &Context, ledger: &Ledger, given: &str) -> Result<Option<String>> {
    let Ok(path) = located(given.as_ref()) else { return Ok(None) };
    let was_imported = undo_import(context, ledger, &path)?;
    let rulebook = context.rulebook(ledger)?;
    let name = context.env.display(&path, &context.project.worktree);
    let is_found = rulebook.file(&path).next().is_some()
        || rulebook.excluded.contains(&name)
        || rulebook.sources.iter().any(|source| source.other_names.contains(&name));
    if is_found {
        let name = mark_name(&context.project, &path);
        ledger.mark_file(&context.project.id, &name, FileMark::Excluded)?;
        Ok(Some(format!(
            "Piton no longer sends or enforces {given}, though the agent may still read it (undo: piton rules {} {given})",
            if was_imported { "import" } else { "keep" }
        )))
    } else if was_imported {
        Ok(Some(format!("the rules imported from {given} are no longer delivered")))
    } else {
        Ok(None)
    }
}

/// Ends a file's exclusion. Returns whether it was excluded.
pub(super) fn readmit(context: &Context, ledger: &Ledger, given: &Path) -> Result<bool> {
    let Ok(path) = located(given) else { return Ok(false) };
    let name = mark_name(&context.project, &path);
    Ok(ledger.unmark_file(&context.project.id, &name, FileMark::Excluded)?)
}

/// Has the files that came into use between two rulebooks read again. Their rules then count as
/// new, so that a running session gets them at its next event.
pub(super) fn renew(
    context: &Context,
    ledger: &Ledger,
    before: &Rulebook,
    after: &Rulebook,
) -> Result<()> {
    let reach = |source: &Source| (source.book.id, source.audience.holds_for, source.is_used());
    for source in after.sources.iter().filter(|source| source.is_file()) {
        let is_unchanged = before.sources.iter().any(|old| reach(old) == reach(source));
        if !is_unchanged && source.book.changed_at < context.env.now {
            ledger.forget_file(source.book.id)?;
        }
    }
    Ok(())
}

/// How a file reaches the agents of some hosts, or why it does not and what would change that.
pub fn how_delivered(source: &Source, hosts: &[&'static dyn Host]) -> String {
    let paths = source.scope.patterns().join(", ");
    let import = format!("`piton rules import {}`", source.name);
    let mut phrases = Vec::new();
    for &host in hosts {
        let name = host.name();
        let to = if hosts.len() > 1 { format!(" to {name}") } else { String::new() };
        let phrase = match source.delivery(host) {
            Delivery::Host => format!("{name} loads it"),
            Delivery::HostOnTouch if paths.is_empty() => format!("{name} loads it with any file"),
            Delivery::HostOnTouch => format!("{name} loads it for {paths}"),
            Delivery::Always => format!("sent{to} in every brief"),
            Delivery::OnTouch => format!("sent{to} for {paths}"),
            Delivery::OnRequest => {
                format!("not used, as it has no globs and alwaysApply is false ({import} uses it)")
            }
            Delivery::OtherHost if source.is_used() => format!("not for {name}"),
            Delivery::OtherHost => {
                format!("not used, as it is for another agent ({import} uses it)")
            }
            Delivery::Overridden => format!("overridden for {name} by the file beside it"),
        };
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    phrases.join("; ")
}

/// The same for a file that the user has excluded.
pub fn how_excluded(name: &str) -> String {
    format!("excluded (`piton rules keep {name}` brings it back)")
}

/// A file's name, with those of its links and copies.
pub fn all_names(source: &Source) -> String {
    if source.other_names.is_empty() {
        source.name.clone()
    } else {
        format!("{} (also {})", source.name, source.other_names.join(", "))
    }
}
