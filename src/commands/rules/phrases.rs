//! `piton rules phrases`.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use piton_core::Item;
use piton_core::checkfile::{PATH, PhraseEntry};
use piton_session::models::phrasing::BATCH;
use piton_session::rulebook::phrases::{self, Coverage};
use piton_session::text_file;
use serde_json::json;

use super::Context;
use crate::cli::PhrasesArgs;
use crate::terminal::{self, ID, abridged, counted, inert};

/// After this many useless replies in a row, the model is not asked again.
const MAX_EMPTY_REPLIES: usize = 3;

pub(super) fn run(context: &Context, options: &PhrasesArgs) -> Result<()> {
    let (coverage, is_excluded) = context.query(|ledger| {
        let rulebook = context.rulebook(ledger)?;
        let is_excluded = rulebook.excluded.iter().any(|name| Path::new(name).ends_with(PATH));
        Ok((rulebook.phrase_coverage(ledger)?, is_excluded))
    })?;
    ensure!(!is_excluded, "{PATH} is excluded; `piton rules keep {PATH}` brings it back");
    let lacking = &coverage.lacking;
    let chosen = &lacking[..lacking.len().min(options.limit.unwrap_or(usize::MAX))];
    let mut added = 0;
    let result = match &options.add {
        Some(file) => add(context, file, lacking, &mut added),
        None if options.write => write(context, chosen, &mut added),
        None => return list(context, chosen, &coverage),
    };
    if added > 0 || result.is_ok() {
        let left = lacking.len() - added;
        if context.json {
            terminal::print_json([json!({"added": added, "lacking": left})])?;
        } else {
            let (added, left) = (counted(added, "rule"), counted(left, "rule"));
            terminal::print(&format!("Added phrases for {added} to {PATH}; {left} to go"))?;
        }
        context.embed_if_able();
    }
    result
}

fn list(context: &Context, rules: &[Item], coverage: &Coverage) -> Result<()> {
    if context.json {
        let json = |it: &Item| json!({"id": it.id.to_string(), "text": it.full_text()});
        return Ok(terminal::print_json(rules.iter().map(json))?);
    }
    for item in rules {
        let (id, gist) = (item.id, Vec::from_iter(item.gist().split_whitespace()).join(" "));
        terminal::print(&format!("{ID}{id}{ID:#}: {}", inert(&gist)))?;
    }
    let Coverage { rule_count, lacking, lapsed } = coverage;
    let advice = if lacking.is_empty() { String::new() } else { format!("; {}", phrases::ADVICE) };
    terminal::note(&format!("{} of {rule_count} rules lack phrases{advice}", lacking.len()));
    if let Some(first) = lapsed.first() {
        let (count, first) = (lapsed.len(), abridged(first, 60));
        terminal::note(&format!(
            "{PATH} has phrases for words that no rule here has ({count}, such as \"{first}\")"
        ));
    }
    Ok(())
}

fn add(context: &Context, file: &Path, lacking: &[Item], added: &mut usize) -> Result<()> {
    let text = text_file::read(text_file::open(file)?)?.text;
    let (entries, unused) = phrases::read_lines(text.as_str(), lacking);
    *added += append(context, &entries)?;
    ensure!(
        unused.is_empty(),
        "skipped {}, the first at line {}: each must be `ID: phrase | phrase`, with the whole id of a rule that `piton rules phrases` lists",
        counted(unused.len(), "line"),
        unused[0]
    );
    Ok(())
}

/// Each batch is saved by itself, so the next run goes on where this one stops.
fn write(context: &Context, rules: &[Item], added: &mut usize) -> Result<()> {
    let endpoint = context.env.judge.as_ref().context(
        "no language model is set up; set PITON_LLM_URL and PITON_LLM_MODEL, or ask your agent to write phrases with the skill piton-checks",
    )?;
    let bar = crate::commands::model::bar("Writing phrases {wide_bar} {pos}/{len}")?;
    bar.set_length(rules.len() as u64);
    let mut empty_replies = 0;
    for batch in rules.chunks(BATCH) {
        let entries = endpoint.phrases_for(batch).context("stopped; run it again to go on")?;
        *added += append(context, &entries)?;
        empty_replies = if entries.is_empty() { empty_replies + 1 } else { 0 };
        if empty_replies == MAX_EMPTY_REPLIES {
            break;
        }
        bar.inc(batch.len() as u64);
    }
    bar.finish_and_clear();
    ensure!(empty_replies == 0, "the model did not reply with phrases as asked; try a larger one");
    Ok(())
}

fn append(context: &Context, entries: &[PhraseEntry]) -> Result<usize> {
    let forgotten = context.query(|it| it.forgotten().texts(Some(&context.project.id)))?;
    phrases::append(&context.project, entries, &*forgotten).map(|()| entries.len())
}
