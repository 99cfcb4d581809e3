//! `piton rules drop` and `keep`, for a whole rule file.

use std::path::Path;

use anyhow::Result;
use piton_session::rulebook::mark_name;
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
