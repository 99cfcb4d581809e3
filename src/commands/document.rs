//! `piton compact` and `piton split`.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::{error, fmt};

use anyhow::{Context as _, Result, bail, ensure};
use piton_core::brief::length;
use piton_core::document::{self, Compacted, PartOverflow};
use piton_core::{Item, Masked, rulefile};
use piton_session::{project, text_file};
use serde_json::json;

use super::Context;
use crate::cli::{CompactArgs, SplitArgs};
use crate::terminal::{self, counted};

/// More than `text_file` accepts, so that it is the one to refuse an endless input.
const MAX_BYTES: u64 = 16 * 1024 * 1024;

/// The budget cannot hold the rules. It has an exit code of its own.
#[derive(Debug)]
pub struct RulesDoNotFit {
    problem: String,
    safe_budget: usize,
}

impl fmt::Display for RulesDoNotFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unsafe: {}; `--budget {}` would be safe", self.problem, self.safe_budget)
    }
}

impl error::Error for RulesDoNotFit {}

pub(super) fn compact(context: &Context, compaction: &CompactArgs) -> Result<()> {
    compaction.budget.map(ensure_budget).transpose()?;
    let ratio = compaction.ratio.unwrap_or(1.0);
    ensure!(
        ratio > 0.0 && ratio <= 1.0,
        "--ratio must be above 0 and at most 1, such as 0.5 for half, and not {ratio}"
    );
    let source = read(&compaction.file)?;
    let budget = compaction.budget.unwrap_or((length(source.as_str()) as f64 * ratio) as usize);
    let Compacted { text, missing, unsure, dropped_lines, safe_budget } =
        document::compact(&source, &items(context, &source), budget);

    let printed = if context.json {
        terminal::print_json([json!({
            "text": text,
            "safe": missing == 0,
            "missing": missing,
            "unsure": unsure,
            "dropped_lines": dropped_lines,
            "budget": budget,
            "safe_budget": safe_budget,
        })])
    } else {
        print(&text)
    };
    // A reader that closes the pipe early must not turn Unsafe into success.
    if missing > 0 {
        let kinds = [(missing - unsure, "rule"), (unsure, "possible rule")].into_iter();
        let kinds = kinds.filter(|&(count, _)| count > 0).map(|(count, it)| counted(count, it));
        let (rules, room) = (Vec::from_iter(kinds).join(" and "), counted(budget, "character"));
        bail!(RulesDoNotFit { problem: format!("{rules} did not fit in {room}"), safe_budget });
    }
    if text.is_empty() && !source.as_str().is_empty() {
        terminal::note("the file has no rules, and nothing else in it fits the budget");
    } else if !dropped_lines.is_empty() && !context.json {
        let lines = named_lines(&dropped_lines);
        terminal::note(&format!("left out or shortened, as stating no rule: {lines}"));
    }
    Ok(printed?)
}

fn named_lines(lines: &[usize]) -> String {
    const MAX_NAMED: usize = 20;
    let named = Vec::from_iter(lines.iter().take(MAX_NAMED).map(usize::to_string)).join(", ");
    match lines.len() {
        1 => format!("line {named}"),
        ..=MAX_NAMED => format!("lines {named}"),
        all => format!("lines {named} and {} more, which --json lists", all - MAX_NAMED),
    }
}

pub(super) fn split(context: &Context, splitting: &SplitArgs) -> Result<()> {
    let SplitArgs { file, budget, out } = splitting;
    ensure_budget(*budget)?;
    let source = read(file)?;
    let parts =
        document::split(&source, &items(context, &source), *budget).map_err(|overflow| {
            let PartOverflow { line, safe_budget } = overflow;
            let room = counted(*budget, "character");
            let problem = format!(
                "the item in line {line} and the rules that govern it do not fit in {room}"
            );
            RulesDoNotFit { problem, safe_budget }
        })?;
    if parts.is_empty() {
        terminal::note("the file has no items, so there are no parts");
    }
    let paths = out.as_deref().map(|folder| write(folder, file, &parts)).transpose()?;

    for (at, text) in parts.iter().enumerate() {
        let path = paths.as_ref().map(|paths| project::text_of(&paths[at]));
        if context.json {
            terminal::print_json([json!({"part": at + 1, "text": text, "file": path})])?;
        } else if let Some(path) = path {
            print(&format!("{path}\n"))?;
        } else {
            let gap = if at == 0 { "" } else { "\n" };
            print(&format!("{gap}<!-- part {} of {} -->\n{text}", at + 1, parts.len()))?;
        }
    }
    Ok(())
}

fn items(context: &Context, source: &Masked) -> Vec<Item> {
    let mut items = rulefile::parse(source).items;
    context.second_opinion(&mut items);
    items
}

fn ensure_budget(budget: usize) -> Result<()> {
    ensure!(budget > 0, "--budget is a number of characters, and must be at least 1");
    Ok(())
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn read(path: &Path) -> Result<Masked> {
    let source = text_file::open(path)?;
    let read = || {
        let mut bytes = Vec::new();
        source.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let file = text_file::read(bytes.as_slice())?;
        if let Some(flaw) = file.flaw {
            bail!(flaw);
        }
        let (written, ..) = encoding_rs::UTF_8.decode(&bytes);
        let written = written.trim_start_matches('\u{feff}');
        if written.split_whitespace().ne(file.text.as_str().split_whitespace()) {
            terminal::warn("what looks like a secret is masked in the output");
        }
        Ok(file.text)
    };
    let name = if is_stdin(path) { Path::new("standard input") } else { path };
    read().with_context(|| format!("cannot read {}", name.display()))
}

/// Adds no line end, which would pass the budget. Only a terminal is spared control characters.
fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    let text = if stdout.is_terminal() { &terminal::inert(text) } else { text };
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Writes every part or none, under names that sort in order.
fn write(folder: &Path, source: &Path, parts: &[String]) -> Result<Vec<PathBuf>> {
    let stem = match source.file_stem() {
        Some(stem) if !is_stdin(source) => stem,
        _ => "part".as_ref(),
    };
    let extension = source.extension().unwrap_or("md".as_ref());
    let width = parts.len().to_string().len();
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let mut paths = Vec::new();
    for (number, text) in (1..).zip(parts) {
        let name = format!("{}-{number:0width$}.{}", stem.display(), extension.display());
        let path = folder.join(name);
        let written = File::create_new(&path).and_then(|mut file| {
            paths.push(path.clone());
            file.write_all(text.as_bytes())
        });
        if let Err(error) = written {
            for path in &paths {
                _ = fs::remove_file(path);
            }
            let path = path.display();
            ensure!(
                error.kind() != io::ErrorKind::AlreadyExists,
                "nothing was written: {path} exists; remove it, or give --out another folder"
            );
            bail!("nothing was written: {path}: {error}");
        }
    }
    Ok(paths)
}
