//! `piton rules import` and `export`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use piton_core::checks::CheckOrigin;
use piton_core::rulefile::{self, Applies};
use piton_core::{Globs, Item, Kind, Masked};
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::{project, text_file};
use piton_store::{FileMark, Filing, Ledger, RuleOrigin};
use serde::Deserialize;
use serde_json::json;

use super::{Context, files, reach};
use crate::terminal::{self, counted};

/// A file that has been read and found sound.
struct ImportedFile<'a> {
    given: &'a Path,
    path: PathBuf,
    /// Its name in the project, if it is to be followed instead of copied.
    followed_as: Option<String>,
    items: Vec<(Globs, CheckOrigin, Item)>,
}

/// What an import needs of a line of `export --json`.
#[derive(Deserialize)]
struct Exported {
    text: String,
    #[serde(default)]
    paths: Vec<String>,
    kind: Option<String>,
    pinned: Option<bool>,
    source: Option<String>,
    explicit_checks: Option<Vec<String>>,
}

pub(super) fn import(context: &Context, files: &[PathBuf], is_users: bool) -> Result<()> {
    let imports: Vec<ImportedFile<'_>> = files
        .iter()
        .map(|file| {
            read(context, file, is_users)
                .with_context(|| format!("nothing was imported: {}", file.display()))
        })
        .collect::<Result<_>>()?;
    let warnings = context.change(|ledger| {
        let before = context.rulebook(ledger)?;
        for (order, import) in (0..).zip(&imports) {
            match &import.followed_as {
                Some(name) => {
                    files::readmit(context, ledger, &import.path)?;
                    ledger.mark_file(&context.project.id, name, FileMark::Followed)?;
                }
                None => copy(context, ledger, import, is_users, context.env.now + 2 * order)?,
            }
        }
        let rulebook = context.rulebook(ledger)?;
        files::renew(context, ledger, &before, &rulebook)?;
        let warnings = rulebook.warnings;
        if let Some(refusal) = warnings.iter().find(|warning| {
            warning.is_new && warning.text.ends_with(piton_session::rulebook::TOO_MANY_RULES)
        }) {
            bail!("nothing was imported: {}", refusal.text);
        }
        context.ensure_within_limit(ledger, is_users)?;
        Ok(warnings)
    })?;

    for warning in &warnings {
        terminal::warn(&warning.text);
    }
    for ImportedFile { given, followed_as, items, .. } in &imports {
        let (file, count) = (project::text_of(given), counted(items.len(), "item"));
        if context.json {
            terminal::print_json([
                json!({"file": file, "items": items.len(), "followed": followed_as.is_some()}),
            ])?;
        } else if followed_as.is_some() {
            terminal::print(&format!(
                "Following {} as it changes: {count}",
                terminal::inert(&file)
            ))?;
        } else {
            terminal::print(&format!(
                "Copied {count} from {} for {}",
                terminal::inert(&file),
                reach(is_users)
            ))?;
        }
    }
    Ok(())
}

fn read<'a>(context: &Context, given: &'a Path, is_users: bool) -> Result<ImportedFile<'a>> {
    let is_stdin = given == Path::new("-");
    let file =
        if is_stdin { text_file::read(io::stdin())? } else { text_file::read(File::open(given)?)? };
    if let Some(flaw) = file.flaw {
        bail!(flaw);
    }
    let path = if is_stdin { PathBuf::from("standard input") } else { located(given)? };
    let is_json = given.extension().is_some_and(|extension| {
        ["json", "jsonl"].iter().any(|json| extension.eq_ignore_ascii_case(json))
    });
    if is_json || file.text.as_str().trim_start().starts_with("{\"") {
        return Ok(ImportedFile {
            given,
            path,
            followed_as: None,
            items: read_export(file.text.as_str())?,
        });
    }
    let mut parsed = rulefile::parse(&file.text);
    let globs = if let Applies::To(globs) = parsed.applies { globs } else { Globs::default() };
    let followed_as = if is_users { None } else { context.project.relative(&path) };
    if followed_as.is_none() {
        context.second_opinion(&mut parsed.items);
        if let Some(fault) = globs.fault() {
            terminal::warn(&format!("{}: {fault}", given.display()));
        }
    }
    Ok(ImportedFile {
        given,
        path,
        followed_as,
        items: parsed
            .items
            .into_iter()
            .map(|item| (globs.clone(), CheckOrigin::File, item))
            .collect(),
    })
}

pub(super) fn located(given: &Path) -> io::Result<PathBuf> {
    Ok(project::resolve_folder(&std::path::absolute(given)?))
}

fn read_export(text: &str) -> Result<Vec<(Globs, CheckOrigin, Item)>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let read_line = |(position, line): (u32, &str)| {
        let rule: Exported = serde_json::from_str(line).with_context(|| {
            format!("line {position} is not a rule as `piton rules export --json` writes it")
        })?;
        let mut item = Item { position, ..Item::declared(&Masked::new(&rule.text)) };
        ensure!(!item.text.is_empty(), "the rule in line {position} has no text");
        item.triage.kind =
            rule.kind.as_deref().and_then(Kind::from_name).unwrap_or(item.triage.kind);
        item.triage.pinned = rule.pinned.unwrap_or(true);
        let basis = match rule.explicit_checks {
            Some(checks) => {
                let given = checks.iter().map(|check| check.parse()).collect::<Result<_, String>>();
                CheckOrigin::Explicit(given.map_err(|fault| anyhow!("line {position}: {fault}"))?)
            }
            None if rule.source.as_deref() == Some("file") => CheckOrigin::File,
            None => CheckOrigin::Command,
        };
        Ok((Globs::parse(&rule.paths.join("\n")), basis, item))
    };
    lines.map(read_line).collect()
}

/// Replaces what an earlier import of the same file brought. Takes two instants, from `at`.
fn copy(
    context: &Context,
    ledger: &Ledger,
    import: &ImportedFile<'_>,
    is_users: bool,
    at: piton_store::Micros,
) -> Result<()> {
    let file = project::text_of(&import.path);
    if import.path.is_absolute() && import.path.is_file() {
        ledger.supersede_copied(context.owner(is_users).as_deref(), &file, at)?;
    }
    for group in import.items.chunk_by(|a, b| (&a.0, &a.1) == (&b.0, &b.1)) {
        let book_key = context.saved(is_users, group[0].0.clone());
        ledger.add_rules(
            &Filing {
                book_key: &book_key,
                origin: RuleOrigin::Copied(file.clone()),
                basis: group[0].1.clone(),
                at: at + 1,
            },
            group.iter().map(|(.., item)| item),
        )?;
    }
    Ok(())
}

/// Returns whether `given` had been imported.
pub(super) fn undo_import(context: &Context, ledger: &Ledger, given: &Path) -> Result<bool> {
    let Ok(path) = located(given) else { return Ok(false) };
    let mut was_imported = match context.project.relative(&path) {
        Some(name) => ledger.unmark_file(&context.project.id, &name, FileMark::Followed)?,
        None => false,
    };
    for is_users in [false, true] {
        was_imported |= ledger.supersede_copied(
            context.owner(is_users).as_deref(),
            &project::text_of(&path),
            context.env.now,
        )? > 0;
    }
    Ok(was_imported)
}

pub(super) fn export(context: &Context, is_users: bool) -> Result<()> {
    let (mut listings, followed) = context.query(|ledger| {
        Ok((
            listing::everything(ledger, &context.rulebook(ledger)?)?,
            ledger.marked_files(&context.project.id, FileMark::Followed)?,
        ))
    })?;
    // The files in the usual places travel with the repository.
    listings.retain(|listing| {
        listing.is_active()
            && listing.rule.origin != RuleOrigin::Agent
            && listing.reach == if is_users { RuleReach::User } else { RuleReach::Project }
            && (!listing.is_followed
                || listing.file.as_ref().is_some_and(|file| followed.contains(file)))
    });
    let listings = listing::each_once(listings);
    if context.json {
        terminal::print_json(listings.iter().map(Listing::json))?;
    } else if listings.is_empty() {
        terminal::note(
            "there are no saved rules to export; `piton rules keep ID` saves one from a session",
        );
    } else {
        if listings.iter().any(|listing| listing.is_enforced()) {
            terminal::note(
                "in a Markdown file, only rules that name an exact command or path are enforced; `--json` keeps all checks",
            );
        }
        terminal::print_verbatim(markdown(listings).trim())?;
    }
    Ok(())
}

fn markdown(mut listings: Vec<Listing>) -> String {
    // Rules with nothing above them come first, so that no heading falls over them.
    listings
        .sort_by_key(|listing| (!listing.paths.is_empty(), !listing.rule.item.context.is_empty()));
    let mut text = String::new();
    for group in listings
        .chunk_by(|a, b| (&a.paths, &a.rule.item.context) == (&b.paths, &b.rule.item.context))
    {
        if !group[0].paths.is_empty() {
            text += &format!("\n# Only for `{}`\n", group[0].paths.join("`, `"));
        }
        for line in group[0].rule.item.context.lines() {
            text += &format!("\n{line}\n");
        }
        text.push('\n');
        for listing in group {
            text += &format!("- {}\n", listing.rule.item.text.replace('\n', "\n  "));
        }
    }
    text
}
