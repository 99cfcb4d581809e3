//! `piton hook`: one event in, one answer out.
//!
//! Whatever goes wrong, the agent goes on: a fault becomes a line for the user, the exit code is 0,
//! and only a rule can stop a call. The answer is never `allow`, so the host's own checks always
//! run.

use std::fs;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use piton_core::Address;
use piton_hosts::claude::event::{Event, Happening};
use piton_hosts::{Arrival, Host};
use piton_session::conversation::{Conversation, Outcome};
use piton_session::{BackgroundJob, Environment, faults};
use piton_store::{ForgottenList, Ledger};
use serde_json::json;

use crate::environment;

const MAX_EVENT_BYTES: u64 = 32 * 1024 * 1024;

/// How long to wait for a locked store. Other hooks hold it for about a millisecond.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1000);
const TOOL_LOCK_TIMEOUT: Duration = Duration::from_millis(250);

pub fn run() {
    let mut outcome = Outcome::default();
    let mut event_name = None;
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(|| -> Result<()> {
        if let Some(event) = Event::parse(&read_input()?)? {
            event_name = Some(event.name.clone());
            answer(&event, &mut outcome)?;
        }
        Ok(())
    }));
    let cause = match result {
        Ok(result) => result.err().map(|error| error.to_string()),
        Err(_) => Some("an internal error, which is a bug in Piton".into()),
    };
    if let Some(cause) = cause {
        outcome.warn(&format!("{cause}. The event was skipped"));
        _ = environment::read().map(|env| faults::record(&env.data_dir, "hook", &cause));
    }

    let mut reply = serde_json::Map::new();
    if let Some(specific) = event_name.and_then(|name| for_agent(&name, &mut outcome)) {
        reply.insert("hookSpecificOutput".into(), specific);
    }
    if !outcome.notices.is_empty() {
        reply.insert("systemMessage".into(), message(outcome.notices).into());
    }
    if !reply.is_empty() {
        // If the host has stopped listening, there is nobody left to tell.
        _ = io::stdout().write_all(format!("{}\n", serde_json::Value::Object(reply)).as_bytes());
    }
}

/// The part of the answer that is not for the user alone.
fn for_agent(event_name: &str, outcome: &mut Outcome) -> Option<serde_json::Value> {
    let mut specific = json!({"hookEventName": event_name});
    let briefs = [outcome.brief.take(), outcome.related.take()];
    let mut context: Vec<String> = briefs.into_iter().flatten().map(|brief| brief.text).collect();
    match &outcome.finding {
        Some(finding) if finding.decision().is_some() => {
            specific["permissionDecision"] = finding.verdict_name().into();
            specific["permissionDecisionReason"] = crate::terminal::inert(&finding.reason()).into();
        }
        Some(finding) => {
            context.push(finding.reason());
            outcome.notices.push(finding.notice());
        }
        None if context.is_empty() => return None,
        None => {}
    }
    if !context.is_empty() {
        specific["additionalContext"] = context.join("\n\n").into();
    }
    Some(specific)
}

fn read_input() -> Result<String> {
    let mut stdin = io::stdin().lock();
    ensure!(
        !stdin.is_terminal(),
        "`piton hook` is for Claude Code or Codex to run; see `piton hook --help`"
    );
    let mut bytes = Vec::new();
    (&mut stdin).take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_EVENT_BYTES {
        // A host that cannot finish writing reports a broken pipe instead of this answer.
        io::copy(&mut stdin.take(16 * MAX_EVENT_BYTES), &mut io::sink())?;
        anyhow::bail!("the hook event is over the limit of 32 MB");
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn answer(event: &Event, outcome: &mut Outcome) -> Result<()> {
    let env = environment::read()?;
    let cwd = match &event.cwd {
        Some(cwd) if cwd.is_absolute() => cwd.clone(),
        _ => environment::current_dir()?,
    };
    let is_start = matches!(event.happening, Happening::Start(_));
    if matches!(event.happening, Happening::Start(Arrival::Fresh)) {
        environment::SETTINGS.fault.iter().for_each(|fault| outcome.warn(fault));
    }
    let is_tool_call = matches!(event.happening, Happening::ToolCall { .. });
    let timeout = if is_tool_call { TOOL_LOCK_TIMEOUT } else { LOCK_TIMEOUT };
    let Err(fault) = Ledger::open(&env.data_dir, timeout).and_then(|ledger| {
        recover_missed(&ledger, &env, event, &cwd, outcome)?;
        react(&ledger, &env, event, &cwd, outcome)?;
        if matches!(
            event.happening,
            Happening::TurnEnd | Happening::Start(Arrival::Resumed | Arrival::Ongoing)
        ) {
            if let Some(transcript) = &event.transcript
                && transcript.is_file()
            {
                (env.start_job)(BackgroundJob::Import(transcript), &cwd);
            }
        }
        if is_start && event.agent().id.is_empty() {
            (env.start_job)(BackgroundJob::Sync, &cwd);
        }
        // All is committed, and exiting frees the connection faster than closing it.
        std::mem::forget(ledger);
        Ok(())
    }) else {
        return Ok(());
    };

    // A store that cannot be written can often be read; failing that, a brief can still be made
    // from the rule files and the transcript.
    let copy = (is_start || is_tool_call)
        .then(|| Ledger::copy_of(&env.data_dir, Duration::ZERO).ok())
        .flatten();
    let mut delivers_from = |ledger: Option<Ledger>| {
        ledger.is_some_and(|ledger| react(&ledger, &env, event, &cwd, outcome).is_ok())
    };
    let consequence = if delivers_from(copy) {
        "Rules still hold, but nothing new is saved."
    } else if is_start
        && delivers_from(Ledger::in_memory(ForgottenList::in_folder(&env.data_dir)).ok())
    {
        "Only the rule files and the transcript were used."
    } else if matches!(event.happening, Happening::Prompt { .. }) {
        _ = piton_store::open_private(&missed_marker(&env, event));
        "This prompt may not have been saved."
    } else {
        "The event was skipped."
    };
    let store = Ledger::path_in(&env.data_dir);
    outcome.warn(&format!("{fault} ({}). {consequence}", store.display()));
    faults::record(&env.data_dir, "hook", &fault.to_string());
    Ok(())
}

/// A file that exists while a session has a prompt that its hook could not save.
fn missed_marker(env: &Environment, event: &Event) -> PathBuf {
    env.data_dir.join(format!("missed-{}", Address::of(&event.session).reference()))
}

/// Reads such a prompt from the transcript, so that its rules hold in the same turn. The host may
/// write it only after the turn's first call, so every event tries until the turn is over.
fn recover_missed(
    ledger: &Ledger,
    env: &Environment,
    event: &Event,
    cwd: &Path,
    outcome: &mut Outcome,
) -> piton_store::Result<()> {
    let marker = missed_marker(env, event);
    let Some(transcript) = event.transcript.as_ref().filter(|_| marker.exists()) else {
        return Ok(());
    };
    Conversation::join(ledger, env, &event.session, cwd, Arrival::Ongoing, event.agent())?
        .catch_up(transcript, outcome)?;
    if matches!(event.happening, Happening::TurnEnd | Happening::Prompt { .. }) {
        _ = fs::remove_file(marker);
    }
    Ok(())
}

fn react(
    ledger: &Ledger,
    env: &Environment,
    event: &Event,
    cwd: &Path,
    outcome: &mut Outcome,
) -> piton_store::Result<()> {
    let arrival =
        if let Happening::Start(arrival) = event.happening { arrival } else { Arrival::Ongoing };
    let conversation =
        Conversation::join(ledger, env, &event.session, cwd, arrival, event.agent())?;
    let catch_up = |outcome: &mut Outcome| {
        event.transcript.iter().try_for_each(|path| conversation.catch_up(path, outcome))
    };
    match &event.happening {
        Happening::Start(Arrival::Fresh | Arrival::Cleared) => conversation.brief(outcome)?,
        // Codex keeps the earlier brief, and would add each new one to it.
        Happening::Start(Arrival::Resumed)
            if event.agent().host == Host::Codex && conversation.was_briefed()? =>
        {
            catch_up(outcome)?;
        }
        Happening::Start(Arrival::Resumed | Arrival::Ongoing) => {
            catch_up(outcome)?;
            conversation.brief(outcome)?;
        }
        Happening::Prompt { text, turn } => {
            conversation.record_prompt(&text.text, turn.as_deref(), outcome)?;
            conversation.pass_on_notices(outcome)?;
            if text.was_repaired {
                outcome.warn("this prompt has a broken character, which was saved as \u{fffd}");
            }
            if conversation.is_behind() {
                catch_up(outcome)?;
            }
            let attached = Conversation::mentioned_in(&text.text, cwd);
            conversation.update(&text.text, &attached, outcome)?;
        }
        Happening::ToolCall { tool, input, subagent_prompt } => {
            conversation.tool_call(tool, input.clone(), cwd, outcome)?;
            subagent_prompt
                .iter()
                .try_for_each(|subagent_prompt| conversation.delegate(subagent_prompt))?;
        }
        Happening::TurnEnd => conversation.answered()?,
        Happening::FileLoaded { path, is_standing } => {
            conversation.host_loaded(path, *is_standing)?
        }
    }
    ledger.commit()
}

/// The last few notices, since faults and warnings of missing rules come last.
fn message(mut notices: Vec<String>) -> String {
    const MAX_LINES: usize = 5;
    if notices.len() > MAX_LINES {
        let hidden = notices.drain(..=notices.len() - MAX_LINES).count();
        notices.push(format!("Piton: {hidden} more warnings; `piton status` lists them."));
    }
    crate::terminal::inert(&notices.join("\n"))
}
