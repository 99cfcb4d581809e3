//! `piton show`: the original behind a reference.

use std::io::IsTerminal;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use piton_core::Id;
use piton_store::{Archive, ArchivedEntry, Journal, Micros};
use piton_team::Found;
use serde_json::json;

use super::{json_of, label_of};
use crate::cli::history::ShowArgs;
use crate::commands::{Context, LOCK_TIMEOUT};
use crate::{team, terminal};

/// The proxy archives in the background, so just after a cut an original may be on its way.
const FRESH_CUT: Micros = 5_000_000;
const MAX_WAIT: Duration = Duration::from_secs(2);

/// A text, with its entry unless it is a prompt from the ledger.
pub(in crate::commands) struct Shown {
    pub reference: Id,
    pub at: Micros,
    pub text: String,
    pub entry: Option<ArchivedEntry>,
}

impl Shown {
    pub fn heading(&self) -> String {
        format!("{} {}", self.reference, self.entry.as_ref().map_or("user".into(), label_of))
    }
}

pub(super) fn run(context: &Context, show: &ShowArgs) -> Result<()> {
    for shown in find(context, show)? {
        if context.json {
            let mut json =
                shown.entry.as_ref().map_or(json!({"ref": shown.reference.to_string()}), |entry| {
                    json_of(entry, &context.project_folders())
                });
            (json["said_at"], json["text"]) =
                (terminal::timestamp(shown.at).into(), shown.text.into());
            terminal::print_json([json])?;
            continue;
        }
        if show.around > 0 {
            terminal::print_verbatim(&format!("==> {} <==", shown.heading()))?;
        }
        terminal::print_verbatim(&if std::io::stdout().is_terminal() {
            terminal::inert(&shown.text.replace("\r\n", "\n"))
        } else {
            shown.text
        })?;
    }
    Ok(())
}

/// The text, among its neighbours.
pub(in crate::commands) fn find(
    context: &Context,
    ShowArgs { reference, lines, around }: &ShowArgs,
) -> Result<Vec<Shown>> {
    let unknown =
        || format!("nothing has the reference {reference}; for a rule, use `piton rules show`");
    let ids = Id::starting_with(reference.trim()).with_context(unknown)?;
    let prompts = context.query(|ledger| ledger.prompts_of(&ids, context.confinement()))?;
    let several = || format!("several references start with {reference}; give all ten characters");
    let narrowed =
        |text: String| lines.as_deref().map_or(Ok(text.clone()), |range| lines_of(&text, range));
    match prompts.as_slice() {
        [] => {}
        [prompt] => {
            return Ok(vec![Shown {
                reference: prompt.id,
                at: prompt.said_at,
                text: narrowed(prompt.text.clone())?,
                entry: None,
            }]);
        }
        _ => bail!(several()),
    }
    let Some((archive, entries)) = archived(context, &ids)? else {
        ensure!(team::is_set(), unknown());
        let team = team::connect().context("nothing on this machine has that reference")?;
        let project = if context.is_confined { Some(context.team_name()?) } else { None };
        let found = team.find(&ids, project.as_deref())?;
        ensure!(found.len() < 2, several());
        let mut own = found.into_iter().next().with_context(unknown)?;
        let [before, after] =
            if *around > 0 { team.around(&own, *around)? } else { Default::default() };
        own.text = narrowed(own.text)?;
        let shown = |Found { entry, text, .. }| Shown {
            reference: entry.reference,
            at: entry.at,
            text,
            entry: Some(entry),
        };
        return Ok(before.into_iter().chain([own]).chain(after).map(shown).collect());
    };
    let [own] = entries.as_slice() else { bail!(several()) };
    let shown = |entry: ArchivedEntry| {
        let text = archive.text(&entry)?;
        let text = if entry == *own { narrowed(text)? } else { text };
        Ok(Shown { reference: entry.reference, at: entry.at, text, entry: Some(entry) })
    };
    archive.around(own, *around)?.into_iter().map(shown).collect()
}

fn archived(
    context: &Context,
    ids: &RangeInclusive<Id>,
) -> Result<Option<(Archive, Vec<ArchivedEntry>)>> {
    let (folder, started) = (&context.env.data_dir, Instant::now());
    let is_fresh = || -> Result<bool> {
        if !Journal::exists_in(folder) {
            return Ok(false);
        }
        let cut_at = Journal::open(folder, LOCK_TIMEOUT)?.last_planned_at()?;
        Ok(cut_at.is_some_and(|at| context.env.now - at < FRESH_CUT))
    };
    loop {
        if Archive::path_in(folder).exists() {
            let archive = context.archive()?;
            let found = archive.find(ids, context.confinement())?;
            if !found.is_empty() {
                return Ok(Some((archive, found)));
            }
        }
        if started.elapsed() > MAX_WAIT || !is_fresh()? {
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// `range` is `120`, `120-160` or `120-`, and counts from 1.
fn lines_of(text: &str, range: &str) -> Result<String> {
    let (first, last) = range.split_once(['-', ':']).unwrap_or((range, range));
    let number = |text: &str, open: usize| {
        if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() }
    };
    let bounds = number(first, 1)
        .zip(number(last, usize::MAX))
        .filter(|&(first, last)| (1..=last).contains(&first));
    let (first, last) = bounds
        .with_context(|| format!("invalid range of lines `{range}`; write 120, 120-160 or 120-"))?;
    let count = text.lines().count();
    ensure!(first <= count.max(1), "the text has only {}", terminal::counted(count, "line"));
    let lines: String = text.split_inclusive('\n').take(last).skip(first - 1).collect();
    Ok(lines.strip_suffix('\n').unwrap_or(&lines).to_owned())
}
