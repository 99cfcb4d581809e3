//! `piton audit`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use indicatif::{ProgressBar, ProgressFinish};
use piton_hosts::transcript;
use piton_lab::audit::{self, AuditReport, AuditedSession, Ledgers, WrittenReport};
use piton_lab::replay::{Replay, SessionFiles};
use piton_session::Environment;
use piton_session::archive::{self, SourceFile};
use piton_session::text_file;
use piton_store::{ForgottenList, Ledger};
use rayon::prelude::*;

use super::Context;
use crate::cli::hosts;
use crate::terminal;

pub(super) fn run(
    context: &Context,
    mut paths: Vec<PathBuf>,
    mut page: Option<PathBuf>,
) -> Result<()> {
    // In `--html session.jsonl`, the file is to be read and not written over.
    let is_transcript = |path: &mut PathBuf| {
        path.is_dir() || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl"))
    };
    if let Some(transcript) = page.take_if(is_transcript) {
        paths.insert(0, transcript);
        page = Some("-".into());
    }
    if let Some(path) = page.as_ref().filter(|path| holds_something_else(path)) {
        bail!(
            "{} is not an HTML page, and would be written over; name another file",
            path.display()
        );
    }
    let is_named = !paths.is_empty();
    let paths = if is_named { paths } else { transcript::folders(&context.env.user) };
    let sources = Vec::from_iter(paths.iter().flat_map(|path| {
        if path.is_dir() {
            archive::sources_at(path)
        } else {
            vec![SourceFile { path: path.clone(), is_named: true }]
        }
    }));
    let is_log = |it: &SourceFile| {
        it.is_named || it.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl"))
    };
    let sources = Vec::from_iter(sources.into_iter().filter(is_log));
    let written = replay_written(context, &sources)?;
    let (sessions, errors) = replay_all(&sources, &context.env);
    let report = AuditReport::new(written, sessions, sources.len() - errors.len());

    let is_printed = page.as_deref() == Some(Path::new("-"));
    if errors.len() == sources.len() && !errors.is_empty() {
        bail!("cannot audit {}", errors.join("\n  and "));
    } else if is_printed {
        terminal::print_verbatim(&audit::html::render(&report))?;
    } else if context.json {
        terminal::print_json([report.json()])?;
    } else if sources.is_empty() {
        terminal::note(&format!(
            "found no transcript of {}; name a file or a folder",
            hosts::with_transcripts("or")
        ));
    } else {
        terminal::print(&audit::text::render(&report)?)?;
    }
    if !is_printed && let Some(path) = page {
        text_file::replace(&path, audit::html::render(&report).as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
        terminal::note(&format!("wrote {}, which quotes your prompts", path.display()));
    }
    if errors.is_empty() { Ok(()) } else { bail!("cannot audit {}", errors.join("\n  and ")) }
}

fn holds_something_else(path: &Path) -> bool {
    let is_page = |start: &[u8]| start.is_empty() || start.trim_ascii_start().starts_with(b"<");
    path.is_file() && std::fs::read(path).is_ok_and(|bytes| !is_page(&bytes))
}

/// Holds the sessions of this project against its written rules.
fn replay_written(context: &Context, sources: &[SourceFile]) -> Result<WrittenReport> {
    let ledger = context.copy().or_else(|fault| {
        terminal::warn(&format!("saved rules are left out: {fault}"));
        Ledger::in_memory(ForgottenList::in_folder(&context.env.data_dir))
    })?;
    let mut project = context.project.clone();
    project.identify(&ledger, context.env.now)?;
    let replay = Replay::new(ledger, &context.env, &project)?;
    let replayed = replay.transcripts(&SessionFiles::among(sources));
    let faults = replay.rulebook.warnings.iter().map(|warning| &warning.text);
    faults.chain(&replayed.warnings).for_each(|warning| terminal::warn(warning));
    Ok(WrittenReport::new(&replay, &replayed))
}

/// The sessions, and why a file that was named gave none.
fn replay_all(sources: &[SourceFile], env: &Environment) -> (Vec<AuditedSession>, Vec<String>) {
    let bar = ProgressBar::new(sources.len() as u64).with_finish(ProgressFinish::AndClear);
    let ledgers = Ledgers::default();
    let replay = |SourceFile { path, is_named }: &SourceFile| {
        bar.inc(1);
        let is_due = *is_named || transcript::may_be_compacted(path, 0)?;
        if is_due { audit::replay(path, env, &ledgers).map(Some) } else { Ok(None) }
    };
    let replayed: Vec<Result<Option<AuditedSession>>> = sources.par_iter().map(replay).collect();
    drop(bar);
    let (mut sessions, mut errors) = (Vec::new(), Vec::new());
    for (SourceFile { path, is_named }, result) in sources.iter().zip(replayed) {
        match result {
            Ok(session) => sessions.extend(session),
            Err(error) if *is_named => errors.push(format!("{}: {error}", path.display())),
            Err(error) => terminal::warn(&format!("skipped {}: {error}", path.display())),
        }
    }
    for session in &sessions {
        if let Some(it) = &session.warning {
            terminal::warn(&format!("{}: {it}", session.transcript));
        }
    }
    (sessions, errors)
}
