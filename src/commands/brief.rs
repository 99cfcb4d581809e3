//! `piton brief`: the hook's own steps, run on a copy of the ledger.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use piton_core::brief::{Brief, Safety};
use piton_core::own_output::notice::WARNING;
use piton_hosts::transcript::TranscriptScan;
use piton_hosts::{Agent, StartKind};
use piton_session::conversation::{Conversation, Outcome};
use piton_store::Ledger;
use serde_json::json;

use super::Context;
use crate::cli::hosts;
use crate::terminal;

pub(super) fn run(context: &Context, transcript: Option<&Path>) -> Result<()> {
    let ledger = context.copy()?;
    let conversation = match transcript {
        Some(path) => of_transcript(context, &ledger, path)?,
        None => context.latest_conversation(&ledger)?,
    };
    let mut outcome = Outcome::default();
    conversation.brief(&mut outcome)?;

    for notice in &outcome.notices {
        terminal::warn(notice.trim_start_matches(WARNING).trim_start());
    }
    let Brief { text, task, rules, safety, .. } = outcome.brief.unwrap_or_default();
    if context.json {
        let missing =
            if let Safety::Unsafe { missing_rules, .. } = safety { missing_rules } else { 0 };
        let is_safe = safety == Safety::Safe;
        terminal::print_json([
            json!({"text": text, "task": task, "rules": rules, "safe": is_safe, "missing": missing}),
        ])?;
    } else if text.is_empty() {
        terminal::note(
            "there is nothing to deliver yet; say a rule in a session, or run `piton rules add`",
        );
    } else {
        terminal::print_verbatim(&terminal::inert(&text))?;
    }
    Ok(())
}

fn of_transcript<'a>(
    context: &'a Context,
    ledger: &'a Ledger,
    path: &Path,
) -> Result<Conversation<'a>> {
    let transcript =
        TranscriptScan::read(path, 0).with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(warning) = transcript.warning() {
        terminal::warn(&warning);
    }
    ensure!(
        transcript.has_messages,
        "{} has no {} messages in UTF-8 JSON lines; `piton brief --help` shows where to find a transcript",
        path.display(),
        hosts::with_transcripts("or")
    );
    let name = transcript.session.as_deref().unwrap_or_default();
    let folder = transcript.launch_dir.as_deref().unwrap_or(&context.project.worktree);
    let agent = Agent { host: transcript.host, ..Agent::MAIN };
    let conversation =
        Conversation::join(ledger, &context.env, name, folder, StartKind::Resumed, agent)?;
    // A preview pins nothing, so it has nothing to announce.
    conversation.take_in(&transcript, path, &mut Outcome::default())?;
    Ok(conversation)
}
