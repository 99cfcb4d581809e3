//! Whether each rule is kept where it will reach the model, and what that costs.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use piton_core::brief::Safety;
use piton_core::checkfile::{self, Trial, WrittenCheck};
use piton_core::forgotten::Forgotten;
use piton_core::revise::Earlier;
use piton_core::rulefile::Applies;
use piton_core::{Globs, wire};
use piton_hosts::diagnostics::{Diagnostics, Severity};
use piton_session::conversation::Outcome;
use piton_session::listing::{self, Listing, RuleReach};
use piton_session::rulebook::{self, Rulebook, Scope, Source, written};
use piton_store::BookKey;

use super::Context;
use crate::terminal::{abridged, counted, grouped};

/// Rule files that cost more than this in every request get a warning.
const MAX_STANDING_TOKENS: usize = 5000;

pub(super) fn review(
    context: &Context,
    has_hooks: bool,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let ledger = context.copy()?;
    let mut rulebook = Rulebook::whole(&ledger, &context.env, &context.project)?;
    let latest = ledger.sessions(&context.project.id)?.first().map(piton_store::Session::book_key);
    rulebook
        .sources
        .retain(|source| !source.is_chat() || Some(&source.book.key) == latest.as_ref());
    set_aside_other_hosts_files(&mut rulebook, diagnostics);
    let mut pinned = listing::in_force(&ledger, &rulebook)?;
    pinned.retain(|listing| listing.rule.item.triage.pinned);
    diagnostics.group("faults were found in rule files", |found| {
        for warning in &rulebook.warnings {
            found.error("files", Severity::Warning, &warning.text);
        }
    });

    if rulebook.check_file().is_some() {
        diagnostics.group("examples do not hold", |found| failed_examples(context, found));
    }

    let files = files_with_rules(&rulebook, &pinned);
    diagnostics.group("files have rules that nothing delivers", |found| undelivered(&files, found));
    if !has_hooks {
        diagnostics.group("files are not reloaded after a compaction", |found| {
            not_reloaded(&files, found)
        });
    }
    only_in_chat(&pinned, diagnostics);
    let mut outcome = Outcome::default();
    context.latest_conversation(&ledger)?.brief(&mut outcome)?;
    if let Some(Safety::Unsafe { missing_rules: missing @ 1.., .. }) =
        outcome.brief.map(|it| it.safety)
    {
        let text = format!(
            "a brief has no room for {}, which come only with a prompt that needs them",
            counted(missing, "pinned rule")
        );
        diagnostics.warning(
            "placement",
            text,
            "raise the setting brief.rules-max-chars and run `piton init`, give some a --path, drop some, or give them search phrases (see: piton rules phrases)",
        );
    }
    diagnostics.group("globs match no file", |found| idle_globs(context, &rulebook, found));
    diagnostics.group("pairs of rules may conflict", |found| contradictions(&pinned, found));
    cost(&rulebook, diagnostics);
    Ok(())
}

fn failed_examples(context: &Context, diagnostics: &mut Diagnostics) {
    // The rulebook has warned of a file that cannot be read.
    let file = written::read(&context.project, &Forgotten::default()).unwrap_or_default();
    for Trial { line, failure, .. } in file.checks.iter().flat_map(WrittenCheck::try_examples) {
        if let Some(failure) = failure {
            let text = format!("{}: line {line}: {failure}", checkfile::PATH);
            diagnostics.warning("checks", text, "correct the check or its example");
        }
    }
}

/// Names the files that hold for no host in use, and leaves them out of the other checks.
fn set_aside_other_hosts_files(rulebook: &mut Rulebook, diagnostics: &mut Diagnostics) {
    const MAX_NAMED: usize = 3;
    let unused = rulebook.sources.extract_if(.., |source| source.audience.holds_for.is_empty());
    let names = Vec::from_iter(unused.map(|source| source.name));
    if !names.is_empty() {
        let more = if names.len() > MAX_NAMED { " and others" } else { "" };
        let text = format!(
            "not used, as your agent has rule files of its own: {}{more} (`piton rules import FILE` uses one)",
            names[..names.len().min(MAX_NAMED)].join(", ")
        );
        diagnostics.ok("files", text);
    }
}

/// Each rule file that has pinned rules, once, with their number.
fn files_with_rules<'a>(rulebook: &'a Rulebook, pinned: &[Listing]) -> Vec<(&'a Source, usize)> {
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for source in rulebook.sources.iter().filter(|it| it.is_file() && seen.insert(&it.name)) {
        let count = pinned.iter().filter(|it| it.file.as_ref() == Some(&source.name)).count();
        if count > 0 {
            files.push((source, count));
        }
    }
    files
}

fn undelivered(files: &[(&Source, usize)], diagnostics: &mut Diagnostics) {
    for (source, count) in files.iter().filter(|(source, _)| !source.scope.is_delivered()) {
        let (name, rules) = (&source.name, counted(*count, "rule"));
        let text = format!(
            "{name} has {rules} that nothing delivers: it has no globs, and alwaysApply is false"
        );
        diagnostics.warning("placement", text, "set alwaysApply to true, or give it globs");
    }
}

fn not_reloaded(files: &[(&Source, usize)], diagnostics: &mut Diagnostics) {
    for (source, count) in files {
        if source.scope.is_delivered() && source.audience.loaded_at_start_by.is_empty() {
            let (name, rules) = (&source.name, counted(*count, "rule"));
            let text = format!("{name} has {rules} that the agent may lack after a compaction");
            let fix = "run `piton init`, or move the rules to the top CLAUDE.md or AGENTS.md";
            diagnostics.warning("placement", text, fix);
        }
    }
}

fn only_in_chat(pinned: &[Listing], diagnostics: &mut Diagnostics) {
    let said = Vec::from_iter(
        pinned.iter().filter(|listing| listing.reach == RuleReach::Session && !listing.is_standing),
    );
    if let Some(Listing { rule, .. }) = said.last() {
        let text = format!(
            "{} of the latest session will end with it, such as \"{}\"",
            counted(said.len(), "rule"),
            abridged(&rule.item.full_text(), 50)
        );
        diagnostics.warning(
            "placement",
            text,
            format!("to keep one for the project, run `piton rules keep {}`", rule.item.id),
        );
    }
}

fn idle_globs(context: &Context, rulebook: &Rulebook, diagnostics: &mut Diagnostics) {
    let mut files = None;
    let mut reported = HashSet::new();
    for source in &rulebook.sources {
        // The user's own rules are for other projects too.
        let is_users = matches!(
            source.book.key,
            BookKey::File { project: None, .. } | BookKey::Saved { project: None, .. }
        );
        let (Applies::To(globs), false) = (&source.scope.applies, is_users) else { continue };
        let files = files.get_or_insert_with(|| rulebook::all_files(&context.project));
        for pattern in globs.patterns().iter().filter(|pattern| !pattern.starts_with('!')) {
            if !(Scope { applies: Applies::To(Globs::parse(pattern)), ..source.scope.clone() })
                .covers_any(files)
            {
                let place = if source.is_file() { &source.name } else { "a saved rule" };
                let text = format!("the glob {pattern} of {place} matches no file");
                if !reported.insert(text.clone()) {
                    continue;
                }
                diagnostics.warning(
                    "globs",
                    text,
                    "correct the pattern, unless such files are still to come",
                );
            }
        }
    }
}

fn contradictions(pinned: &[Listing], diagnostics: &mut Diagnostics) {
    let views = Vec::from_iter(pinned.iter().map(|listing| Earlier {
        item: &listing.rule.item,
        checks: &listing.checks,
        is_latest: false,
        is_chat: true,
    }));
    let quote = |Listing { rule, file, .. }: &Listing| {
        let place = file
            .as_ref()
            .map_or(rule.item.id.to_string(), |file| format!("{file}:{}", rule.item.position));
        format!("\"{}\" ({place})", abridged(&rule.item.text, 60))
    };
    let pairs = piton_core::revise::contradictions(&views)
        .into_iter()
        .map(|(one, other)| (&pinned[one], &pinned[other]));
    // A rule for some paths may well be an exception.
    for (one, other) in pairs.filter(|(one, other)| one.paths == other.paths) {
        let text = format!("{} may contradict {}", quote(one), quote(other));
        diagnostics.warning(
            "contradictions",
            text,
            "take one out of its file, or run `piton rules drop ID`",
        );
    }
}

fn cost(rulebook: &Rulebook, diagnostics: &mut Diagnostics) {
    let tokens = |source: &Source| match &source.book.key {
        // Most of it is checks, which are never sent.
        BookKey::File { path, .. } if Path::new(path).ends_with(checkfile::PATH) => None,
        BookKey::File { path, .. } if source.book.facts.warning.is_none() => {
            Some(wire::estimate(&std::fs::read(path).ok()?))
        }
        _ => None,
    };
    let mut seen = HashSet::new();
    let delivered =
        rulebook.sources.iter().filter(|it| it.scope.is_delivered() && seen.insert(it.book.id));
    let (standing, scoped): (Vec<_>, Vec<_>) = delivered
        .filter_map(|source| Some((tokens(source)?, source)))
        .partition(|(_, it)| it.scope.is_standing());
    let Some((most, largest)) =
        standing.iter().chain(&scoped).max_by_key(|(tokens, it)| (it.scope.is_standing(), *tokens))
    else {
        return;
    };
    let [always, on_touch] =
        [&standing, &scoped].map(|files| files.iter().map(|(tokens, _)| tokens).sum::<usize>());
    let text = format!(
        "rule files cost about {} tokens in every request, and {} more for some paths; {} has {}",
        grouped(always as i64),
        grouped(on_touch as i64),
        largest.name,
        grouped(*most as i64)
    );
    if always > MAX_STANDING_TOKENS {
        diagnostics.warning(
            "tokens",
            text,
            format!("move parts of {} to files that have paths", largest.name),
        );
    } else {
        diagnostics.ok("tokens", text);
    }
}
