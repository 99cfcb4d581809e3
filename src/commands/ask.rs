//! `piton ask`: a question about a history or a file, answered by the user's language model.

use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use indicatif::ProgressBar;
use piton_core::Masked;
use piton_recall::ask::{self, Answer, Error, Spent};
use piton_recall::{FileHistory, History, Passage, excerpt};
use piton_session::text_file;
use serde_json::json;

use super::Context;
use super::history::Passages;
use crate::cli::ask::{AskArgs, remedy};
use crate::environment;
use crate::terminal::{self, ID};

const MAX_HITS: usize = 5;
const HIT_WIDTH: usize = 400;

pub(super) fn run(context: &Context, asking: &AskArgs) -> Result<()> {
    let question = Masked::exactly(asking.question.join(" ").trim());
    ensure!(!question.is_empty(), "the question is empty");
    let history = history(context, asking)?;
    let Some(endpoint) = &context.env.judge else {
        return print_hits(context, &question, &*history);
    };
    let program = sandbox_program()?;
    let spinner = ProgressBar::new_spinner().with_message("asking");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let progress = |spent| spinner.set_message(bill(spent));
    let limits = asking.limits.limits();
    let answer = ask::ask(&question, &*history, &endpoint.chat(), &program, limits, &progress);
    spinner.finish_and_clear();
    let answer = answer.map_err(|error| match error {
        Error::Limit(limit) | Error::Script(limit, _) => anyhow!("{error}; {}", remedy(limit)),
        error => error.into(),
    })?;
    if context.json {
        return Ok(terminal::print_json([answer])?);
    }
    terminal::print_verbatim(&terminal::inert(&answer.text))?;
    for doubt in &doubts(&answer) {
        terminal::warn(doubt);
    }
    terminal::note(&bill(answer.usage));
    Ok(())
}

/// Makes the commands that start this program as a sandbox.
pub(super) fn sandbox_program() -> Result<impl Fn() -> Command + Send + Sync + 'static> {
    let path = environment::own_path()?;
    Ok(move || {
        let mut command = Command::new(&path);
        command.arg("sandbox");
        command
    })
}

fn history(context: &Context, asking: &AskArgs) -> Result<Box<dyn History>> {
    Ok(match &asking.file {
        Some(file) => Box::new(read_file(file)?),
        None => Box::new(Passages::of(context, asking.session.as_deref(), asking.all)?),
    })
}

fn print_hits(context: &Context, question: &str, history: &dyn History) -> Result<()> {
    let mut hits = history.search(question, MAX_HITS).map_err(anyhow::Error::msg)?;
    let found = if hits.is_empty() { "a search found nothing" } else { "these are the best hits" };
    terminal::note(&format!(
        "no language model is set up, and {found}; for an answer, set PITON_LLM_URL and \
         PITON_LLM_MODEL"
    ));
    for hit in &mut hits {
        hit.text = excerpt(&hit.text, question, HIT_WIDTH);
    }
    if context.json {
        return Ok(terminal::print_json([
            json!({"answer": null, "method": "search", "hits": hits}),
        ])?);
    }
    for Passage { reference, text, .. } in hits {
        let text = terminal::inert(&text).replace('\n', "\n  ");
        terminal::print(&format!("{ID}{reference}{ID:#}\n  {text}"))?;
    }
    Ok(())
}

fn doubts(answer: &Answer) -> Vec<String> {
    let mut doubts = Vec::new();
    if let Some(limit) = answer.limit {
        doubts.push(format!("this is a best guess, as {limit}; {}", remedy(limit)));
    }
    if let Some(error) = &answer.script_error {
        doubts.push(format!("the last script failed: {error}"));
    }
    if answer.citations.is_empty() {
        doubts.push("unverified: the answer cites no passage".into());
    }
    for citation in answer.citations.iter().filter(|citation| !citation.verified) {
        doubts.push(format!("unverified: nothing has the reference {}", citation.reference));
    }
    for quotation in answer.quotations.iter().filter(|quotation| !quotation.verified) {
        let words = terminal::abridged(&quotation.text, 80);
        doubts.push(format!("unverified: no cited passage says \"{words}\""));
    }
    doubts
}

fn bill(spent: Spent) -> String {
    format!(
        "{}, {}, {} tokens, ${:.2} at the set prices",
        terminal::counted(spent.turns as usize, "turn"),
        terminal::counted(spent.sub_calls as usize, "sub-call"),
        indicatif::HumanCount(spent.input_tokens.saturating_add(spent.output_tokens)),
        spent.cost,
    )
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
fn read_file(path: &Path) -> Result<FileHistory> {
    const MAX_BYTES: u64 = 256 * 1024 * 1024;
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let read = text_file::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} is over the limit of 256 MB; split it");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "{name} has NUL bytes, so it is not text; save it as UTF-8");
    if is_malformed {
        terminal::warn(&format!("some characters of {name} are not valid UTF-8"));
    }
    Ok(FileHistory::of(name, &text))
}
