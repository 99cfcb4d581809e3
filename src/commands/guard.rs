//! `piton check`, `piton log` and `piton guard`.

use std::fmt::Write;

use anyhow::Result;
use piton_core::own_output::listing::TAMPERING;
use piton_guard::{FileEffect, ToolInput};
use piton_session::conversation::{AnnouncedCall, Finding};
use piton_session::disk::slashed;
use piton_store::GuardMode;
use serde_json::json;

use super::Context;
use crate::cli::CallArgs;
use crate::environment;
use crate::terminal::{self, BOLD, DIM, ID, abridged, inert};

pub(super) fn check(context: &Context, call: &CallArgs) -> Result<()> {
    let (tool, input) = match (&call.write, &call.read, call.command.as_slice()) {
        (Some(path), ..) => {
            ("Write", ToolInput::Files(vec![(FileEffect::Put, slashed(path), None)]))
        }
        (_, Some(path), _) => {
            ("Read", ToolInput::Files(vec![(FileEffect::Read, slashed(path), None)]))
        }
        (.., [script]) => ("Bash", ToolInput::Shell(script.clone())),
        (.., words) => (
            "Bash",
            ToolInput::Shell(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")),
        ),
    };
    let ledger = context.copy()?;
    let conversation = context.latest_conversation(&ledger)?;
    let finding = conversation.check(AnnouncedCall {
        tool,
        input: &input,
        id: "",
        cwd: &environment::current_dir()?,
    })?;
    let verdict = finding.as_ref().map_or("pass", Finding::verdict_name);
    let reason = match &finding {
        Some(finding) if finding.mode == GuardMode::Off => format!(
            "The guard is off; `piton guard enforce` turns it on. Otherwise:\n{}",
            finding.reason()
        ),
        Some(finding) => finding.reason(),
        None => format!(
            "No enforced rule is against this call. {}'s own permissions still apply.",
            conversation.host().name()
        ),
    };
    if context.json {
        let rule = finding
            .as_ref()
            .and_then(|finding| finding.gravest().rule.as_ref())
            .map(|broken| broken.rule.item.id.to_string());
        return Ok(terminal::print_json([
            json!({"verdict": verdict, "rule": rule, "reason": reason}),
        ])?);
    }
    Ok(terminal::print(&format!("{BOLD}{verdict}{BOLD:#}\n{}", inert(&reason)))?)
}

/// The user's own shell has taken the quotes off. An operator can only have been quoted to get
/// here.
fn quoted(word: &str) -> String {
    let needs_quotes =
        word.is_empty() || word.contains(char::is_whitespace) || word.contains(['\'', '"']);
    if needs_quotes {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    } else {
        word.to_owned()
    }
}

pub(super) fn log(context: &Context, most: u32) -> Result<()> {
    let stops = context.query(|ledger| ledger.stops(&context.project.id, most))?;
    if context.json {
        return Ok(terminal::print_json(stops.iter().map(|(stop, session)| {
            json!({
                "at": terminal::timestamp(stop.at),
                "verdict": stop.verdict,
                "tool": stop.tool,
                "deed": stop.deed,
                "rule": stop.rule.map(|id| id.to_string()),
                "text": stop.rule.map(|_| &stop.rule_text),
                "session": session,
            })
        }))?);
    }
    if stops.is_empty() {
        terminal::note("no call has been stopped in this project");
        return Ok(());
    }
    let mut text = String::new();
    for (stop, _) in &stops {
        let at = terminal::timestamp(stop.at);
        writeln!(
            text,
            "{DIM}{at}{DIM:#}  {BOLD}{:5}{BOLD:#} {}: {}",
            stop.verdict,
            inert(&stop.tool),
            abridged(&stop.deed, 140)
        )?;
        match stop.rule {
            Some(id) => writeln!(text, "  {ID}{id}{ID:#}   {}", abridged(&stop.rule_text, 140))?,
            None => writeln!(text, "  {TAMPERING}")?,
        }
    }
    Ok(terminal::print(&text)?)
}

pub(super) fn mode(context: &Context, wanted: Option<GuardMode>, is_users: bool) -> Result<()> {
    let project = &context.project.id;
    let mode = match wanted {
        Some(mode) => context.change(|ledger| {
            ledger.set_mode(if is_users { None } else { Some(project) }, mode)?;
            Ok(ledger.mode(project)?)
        })?,
        None => context.query(|ledger| ledger.mode(if is_users { "" } else { project }))?,
    };
    if wanted.is_some_and(|wanted| wanted != mode) {
        terminal::note("that is set for other projects; this one has a mode of its own");
    }
    if context.json {
        return Ok(terminal::print_json([json!({"mode": mode.name()})])?);
    }
    let meaning = match mode {
        GuardMode::Enforce => "a call that breaks a rule is stopped",
        GuardMode::Warn => "a call that breaks a rule runs, and you and the agent are told",
        GuardMode::Off => "no call is checked, and rules are still delivered",
    };
    Ok(terminal::print(&format!("{BOLD}{}{BOLD:#}: {meaning}", mode.name()))?)
}
