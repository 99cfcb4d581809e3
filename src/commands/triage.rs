//! `piton triage`: what the classifier makes of each item.

use std::io::{self, BufRead};
use std::path::Path;

use anyhow::{Context as _, Result};
use piton_core::{Id, Item, Kind, Masked, Triage, prompt, rulefile};
use piton_session::text_file;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::cli::{TextSource, TriageArgs};
use crate::terminal::{self, DIM, abridged};

#[derive(Deserialize)]
struct InputLine {
    text: String,
}

#[derive(Serialize)]
struct TriageLine {
    kind: &'static str,
    score: f64,
    pinned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl TriageLine {
    fn new(Triage { kind, score, pinned }: Triage, text: Option<String>) -> Self {
        Self { kind: kind.name(), score, pinned, text }
    }
}

pub(super) fn run(context: &Context, triaging: &TriageArgs) -> Result<()> {
    let file = triaging.file.as_deref().unwrap_or(Path::new("-"));
    let items_of = |text: &Masked| -> Result<Vec<Item>> {
        let mut items = match triaging.source {
            TextSource::File => rulefile::parse(text).items,
            TextSource::Chat => {
                let statements = prompt::statements(text, Id::of_prompt("", text.as_str()));
                statements.into_iter().map(|statement| statement.item).collect()
            }
        };
        context.second_opinion(&mut items);
        Ok(items)
    };
    if triaging.jsonl {
        let input = io::BufReader::new(text_file::open(file)?);
        for (number, line) in (1..).zip(input.lines()) {
            let line = line.with_context(|| format!("line {number}"))?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                let InputLine { text } = serde_json::from_str(line)
                    .with_context(|| format!("line {number} is not {{\"text\": \"…\"}}"))?;
                let items = items_of(&Masked::new(text.trim()))?;
                terminal::print_json([TriageLine::new(weightiest(&items), None)])?;
            }
        }
        return Ok(());
    }

    let read = text_file::read(text_file::open(file)?).context(file.display().to_string())?;
    if let Some(flaw) = read.flaw {
        terminal::warn(flaw);
    }
    let items = items_of(&read.text)?;
    if context.json {
        let verdict = |item: &Item| TriageLine::new(item.triage, Some(item.full_text()));
        return Ok(terminal::print_json(items.iter().map(verdict))?);
    }
    for Item { position, text, triage: Triage { kind, score, pinned }, .. } in &items {
        let (kind, mark) = (kind.name(), if *pinned { '*' } else { ' ' });
        let text = abridged(text, 72);
        terminal::print(&format!("{DIM}{position:4}{DIM:#}  {kind:10} {score:.2} {mark} {text}"))?;
    }
    Ok(terminal::print(&format!("{DIM}*: pinned; the score is the harm of forgetting{DIM:#}"))?)
}

fn weightiest(items: &[Item]) -> Triage {
    let opinions = items.iter().map(|item| item.triage);
    let best = opinions.max_by(|a, b| a.pinned.cmp(&b.pinned).then(a.score.total_cmp(&b.score)));
    best.unwrap_or(Triage { kind: Kind::Episodic, score: 0.0, pinned: false })
}
