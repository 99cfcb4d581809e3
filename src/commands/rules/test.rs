//! `piton rules test`.

use anyhow::{Context as _, Result, ensure};
use piton_core::checkfile::PATH;
use piton_lab::replay::Replay;
use piton_lab::trial::{self, TrialReport};
use piton_session::rulebook::written;
use piton_store::{Archive, Micros};

use super::Context;
use crate::cli::TestArgs;
use crate::commands::Exit;
use crate::terminal;

pub(super) fn run(context: &Context, options: &TestArgs) -> Result<()> {
    let time = |text: &Option<String>, or| text.as_ref().map_or(Ok(or), |text| context.time(text));
    let period = time(&options.since, Micros::MIN)?..time(&options.until, Micros::MAX)?;
    if written::path_in(&context.project).symlink_metadata().is_err() {
        terminal::note(&format!("this project has no {PATH}, so there is no check to test"));
        return Ok(());
    }
    let ledger = context.copy()?;
    let forgotten = ledger.forgotten().texts(Some(&context.project.id))?;
    let file = written::read(&context.project, &*forgotten)
        .with_context(|| format!("cannot read {PATH}"))?;
    let has_archive = Archive::path_in(&context.env.data_dir).exists();
    let archive = if has_archive { Some(context.fresh_archive()?) } else { None };
    let replay = Replay::new(ledger, &context.env, &context.project)?;

    let mut report = TrialReport::new(file, replay, archive, period)?;
    report.warnings.iter().for_each(|warning| terminal::warn(warning));
    report.faults.iter().for_each(|fault| terminal::error(&format!("{PATH}: {fault}")));
    if let Some(wanted) = &options.check {
        ensure!(report.select(wanted), "no check in {PATH} starts on line {wanted} or has that id");
    }
    if context.json {
        terminal::print_json(report.checks.iter().map(|check| check.json()))?;
    } else {
        terminal::print(&trial::text::render(&report, options.check.is_some())?)?;
    }
    if report.holds() { Ok(()) } else { Err(Exit(1).into()) }
}
