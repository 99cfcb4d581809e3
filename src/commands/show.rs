//! `piton show`: the original behind a reference.

use std::io::IsTerminal;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use piton_core::Id;
use piton_store::{Archive, Archived, Journal, Micros};
use serde_json::json;

use super::{Context, PATIENCE};
use crate::terminal;

/// The proxy archives in the background, so just after a cut an original may be on its way.
const FRESH_CUT: Micros = 5_000_000;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) fn run(context: &Context, reference: &str) -> Result<()> {
    let unknown =
        || format!("nothing has the reference {reference}; for a rule, use `piton rules show`");
    let ids = Id::starting_with(reference).with_context(unknown)?;
    let prompts = context.query(|ledger| ledger.prompts(&ids))?.into_iter();
    let mut found = Vec::from_iter(prompts.map(|prompt| Archived {
        reference: prompt.id,
        stored_at: prompt.said_at,
        text: prompt.text,
    }));
    if found.is_empty() {
        found = archived(context, &ids)?;
    }
    let Archived { reference, stored_at, text } = match found.as_slice() {
        [original] => original,
        [] => bail!(unknown()),
        _ => bail!("several references start with {reference}; give all ten characters"),
    };
    if context.json {
        let said_at = terminal::timestamp(*stored_at);
        terminal::print_json([
            json!({"ref": reference.to_string(), "said_at": said_at, "text": text}),
        ])?;
    } else if std::io::stdout().is_terminal() {
        terminal::print_verbatim(&terminal::inert(text))?;
    } else {
        terminal::print_verbatim(text)?;
    }
    Ok(())
}

fn archived(context: &Context, ids: &RangeInclusive<Id>) -> Result<Vec<Archived>> {
    let (folder, started) = (&context.env.data_dir, Instant::now());
    let is_fresh = || -> Result<bool> {
        let cut_at =
            Journal::exists_in(folder).then(|| Journal::open(folder, PATIENCE)?.last_planned_at());
        Ok(cut_at.transpose()?.flatten().is_some_and(|at| context.env.now - at < FRESH_CUT))
    };
    loop {
        let found = Archive::exists_in(folder).then(|| Archive::open(folder, PATIENCE)?.find(ids));
        let found = found.transpose()?.unwrap_or_default();
        if !found.is_empty() || started.elapsed() > LONGEST_WAIT || !is_fresh()? {
            return Ok(found);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
