//! `piton rules list`: the user's own rules, and then a line for each rule file.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use piton_core::checkfile;
use piton_core::own_output::listing::{FILES, LEGEND, OTHER_WORDS};
use piton_session::listing::enforcement::{self, Written};
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::project;
use piton_session::rulebook::{Rulebook, Source};
use piton_store::{BookKey, RuleState};

use super::Context;
use super::files::{how_delivered, how_excluded};
use super::view::place;
use crate::cli::ListArgs;
use crate::terminal::{self, BOLD, DIM, ID, abridged, counted, grouped, inert};

/// The rule files beyond this many are only counted.
const MAX_FILES: usize = 30;
/// Saying why a rule is not enforced compiles it many times, so a list does so for this many.
const MAX_EXPLAINED: usize = 50;

pub(super) fn run(context: &Context, ListArgs { file, files, all }: &ListArgs) -> Result<()> {
    let (mut listings, rulebook, written) = context.query(|ledger| {
        let mut rulebook = context.rulebook(ledger)?;
        let mut listings = listing::everything(ledger, &rulebook)?;
        let written = Written::all(ledger, &rulebook)?;
        if let Some(file) = file {
            rulebook.sources.retain(|source| is_file(source, file));
            rulebook.excluded.clear();
            let is_in = |it: &Listing, source: &Source| {
                (it.is_followed && it.file.as_ref() == Some(&source.name))
                    || (source.is_check_file && !it.written.is_empty())
            };
            listings.retain(|it| rulebook.sources.iter().any(|source| is_in(it, source)));
        }
        Ok((listings, rulebook, written))
    })?;
    if let Some(file) = file {
        ensure!(
            !rulebook.sources.is_empty(),
            "{} is not a rule file of this project; `piton rules list` names them",
            file.display()
        );
    }
    for warning in &rulebook.warnings {
        terminal::warn(&warning.text);
    }
    listings.retain(|listing| *all || listing.is_in_force());
    if context.json {
        terminal::print_json(listing::each_once(listings).iter().map(Listing::json))?;
        return Ok(());
    }
    if listings.is_empty() && rulebook.excluded.is_empty() {
        terminal::note(
            "there are no rules here yet; say one in a session, or run `piton rules add`",
        );
        return Ok(());
    }

    let (in_files, mut own): (Vec<_>, Vec<_>) = listings.into_iter().partition(|it| it.is_followed);
    let is_remark = |it: &mut Listing| !all && it.reach == RuleReach::Session && !it.is_rule();
    let remarks = listing::each_once(own.extract_if(.., is_remark).collect()).len();
    let lists_files = *all || *files || file.is_some();
    let is_shown = |it: &&Listing| lists_files || !it.written.is_empty() || it.is_quiet();
    own.extend(in_files.iter().filter(is_shown).cloned());
    let shown = listing::each_once(own);
    let mut text = table(&shown)?;
    if remarks > 0 {
        let count = grouped(remarks as i64);
        writeln!(text, "{OTHER_WORDS} {count}; `piton rules list --all` prints them\n")?;
    }
    let has_files = !in_files.is_empty() || !rulebook.excluded.is_empty();
    if has_files && (!lists_files || in_files.is_empty()) {
        text += &file_summaries(&in_files, &rulebook, &written)?;
    }
    if !shown.is_empty() {
        let dropped =
            if shown.iter().all(Listing::is_active) { "" } else { "; x: no longer in force" };
        let rest = "!: enforced too; the rest is carried while there is room";
        write!(text, "{DIM}{LEGEND} {rest}{dropped}{DIM:#}")?;
    }
    Ok(terminal::print(text.trim_end())?)
}

/// True if `wanted` is the source's file, by its name in the list or by its path.
fn is_file(source: &Source, wanted: &Path) -> bool {
    let BookKey::File { path, .. } = &source.book.key else { return false };
    Path::new(&source.name) == wanted
        || source.other_names.iter().any(|name| Path::new(name) == wanted)
        || std::path::absolute(wanted)
            .is_ok_and(|wanted| project::resolve(&wanted) == project::resolve(Path::new(path)))
}

fn table(listings: &[Listing]) -> Result<String> {
    // As wide as an id, the mark after it, and their spaces.
    let margin = " ".repeat(15);
    let indented = |text: &str| inert(text).replace('\n', &format!("\n{margin}"));
    let (mut text, mut unenforced) = (String::new(), 0);
    for group in listings.chunk_by(|a, b| place(a) == place(b)) {
        writeln!(text, "{BOLD}{}{BOLD:#}", inert(&place(&group[0])))?;
        let mut context = "";
        for listing @ Listing { rule, .. } in group {
            if rule.item.context != context {
                context = &rule.item.context;
                writeln!(text, "{margin}{DIM}{}{DIM:#}", inert(&context.replace('\n', "  ")))?;
            }
            let mark = match rule.state {
                RuleState::Active if listing.is_enforced() => '!',
                RuleState::Active if rule.item.triage.pinned => '*',
                RuleState::Active => ' ',
                RuleState::Lifted | RuleState::Superseded => 'x',
            };
            writeln!(text, "  {ID}{}{ID:#} {mark} {}", rule.item.id, indented(&rule.item.text))?;
            let mut lines = listing.enforcement();
            if lines.is_empty() && mark == '*' {
                unenforced += 1;
                let why =
                    if unenforced <= MAX_EXPLAINED { listing.why_not_enforced() } else { None };
                let why = why.as_deref().unwrap_or("`piton rules show` says why");
                lines.push(format!("not enforced: {why}"));
            }
            for line in lines {
                writeln!(text, "{margin}{DIM}({}){DIM:#}", inert(&line))?;
            }
        }
        text.push('\n');
    }
    Ok(text)
}

/// A line for each file, those for all paths first.
fn file_summaries(
    listings: &[Listing],
    rulebook: &Rulebook,
    written: &[Written],
) -> Result<String> {
    let mut files = Vec::from_iter(listings.chunk_by(|a, b| a.file == b.file));
    files.sort_by_key(|items| (!items[0].paths.is_empty(), items[0].file.clone()));
    files.dedup_by(|a, b| a[0].file == b[0].file);
    let name = |items: &[Listing]| inert(items[0].file.as_deref().unwrap_or_default());
    let shown = &files[..files.len().min(MAX_FILES)];
    let width = shown.iter().map(|items| name(items).chars().count()).max().unwrap_or(0).min(56);
    let width = if written.is_empty() { width } else { width.max(checkfile::PATH.len()) };
    let mut text = format!(
        "{BOLD}{FILES}{BOLD:#} {DIM}(`piton rules list FILE` prints one, and `--files` all){DIM:#}\n"
    );
    for items in shown {
        let sources =
            || rulebook.sources.iter().filter(|it| Some(&it.name) == items[0].file.as_ref());
        let Some(source) = sources().find(|it| it.is_used()).or(sources().next()) else { continue };
        if !source.is_used() {
            let why = inert(&how_delivered(source, &rulebook.hosts));
            writeln!(text, "  {:width$}  {DIM}{why}{DIM:#}", name(items))?;
            continue;
        }
        let pinned = items.iter().filter(|it| it.rule.item.triage.pinned).count();
        let enforced = items.iter().filter(|it| it.is_enforced()).count();
        let counts =
            format!("{}, {pinned} pinned, {enforced} enforced", counted(items.len(), "item"));
        write!(text, "  {:width$}  {counts}", name(items))?;
        // The rules of `.piton/rules.toml` each have their own paths.
        let is_shared = items.iter().all(|it| it.paths == items[0].paths);
        let paths = if is_shared { inert(&items[0].paths.join(", ")) } else { String::new() };
        let is_for_own_folder =
            name(items).rsplit_once('/').is_some_and(|(folder, _)| paths == format!("{folder}/**"));
        if is_for_own_folder {
            write!(text, "{DIM}, for its folder{DIM:#}")?;
        } else if !paths.is_empty() {
            write!(text, "{DIM}, for {}{DIM:#}", abridged(&paths, 40))?;
        }
        if name(items) == checkfile::PATH && !written.is_empty() {
            write!(text, "; {}", enforcement::summary(written))?;
        }
        if !source.other_names.is_empty() {
            write!(text, "{DIM}; the same as {}{DIM:#}", inert(&source.other_names.join(", ")))?;
        }
        text.push('\n');
    }
    if !written.is_empty() && !shown.iter().any(|items| name(items) == checkfile::PATH) {
        writeln!(text, "  {:width$}  {}", checkfile::PATH, enforcement::summary(written))?;
    }
    for name in &rulebook.excluded {
        writeln!(text, "  {:width$}  {DIM}{}{DIM:#}", inert(name), inert(&how_excluded(name)))?;
    }
    if files.len() > shown.len() {
        writeln!(text, "  and {} more; `piton status` names them", files.len() - shown.len())?;
    }
    Ok(text + "\n")
}
