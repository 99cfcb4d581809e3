//! A hook event as Claude Code writes it. Unknown fields are ignored, so that upgrades do no harm.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use piton_core::LossyString;
use piton_guard::ToolInput;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::MAIN_AGENT;
use super::tool::Arguments;
use crate::{Agent, Arrival};

/// The events that `piton init` subscribes to.
pub const WIRED: [&str; 6] = [
    "SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop", "InstructionsLoaded",
];

/// Other events of the host, which need no answer.
const IGNORED: &[&str] = &[
    "Notification", "PermissionRequest", "PostCompact", "PostToolUse", "PostToolUseFailure",
    "PreCompact", "SessionEnd", "SubagentStop", "UserPromptExpansion",
];

/// Subagents that are given no `CLAUDE.md` and no `.claude/rules`.
const BARE_SUBAGENTS: [&str; 2] = ["Explore", "Plan"];

pub struct Event {
    pub name: String,
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub happening: Happening,
    agent_id: String,
    agent_type: String,
    is_codex: bool,
}

pub enum Happening {
    /// A context starts, or starts again after a compaction.
    Start(Arrival),
    Prompt {
        text: LossyString,
        turn: Option<String>,
    },
    ToolCall {
        tool: String,
        input: ToolInput,
        /// What the subagent is asked, if the call starts one.
        subagent_prompt: Option<String>,
    },
    TurnEnd,
    /// The host loaded a rule file: for good, or only until the next compaction.
    FileLoaded {
        path: PathBuf,
        is_standing: bool,
    },
}

#[derive(Deserialize)]
struct Wire<'a> {
    hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    source: Option<String>,
    prompt: Option<LossyString>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    tool_name: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    file_path: Option<PathBuf>,
    load_reason: Option<String>,
}

impl Event {
    /// `None` for an event that Piton knows and has no use for.
    pub fn parse(json: &str) -> Result<Option<Self>> {
        let json = json.trim_start_matches('\u{feff}');
        ensure!(!json.trim().is_empty(), "the hook got no event on standard input");
        let wire: Wire<'_> = serde_json::from_str(json).map_err(|error| {
            // The parser's own message may quote the input.
            anyhow::anyhow!(
                "the hook's input is not a valid JSON event (line {}, column {})",
                error.line(),
                error.column()
            )
        })?;
        // Codex names its turns, and at a session's start only its transcript gives it away.
        let transcript_name = wire.transcript_path.as_deref().and_then(Path::file_name);
        let is_codex = wire.turn_id.is_some()
            || transcript_name.is_some_and(|name| name.to_string_lossy().starts_with("rollout-"));
        let happening = match wire.hook_event_name.as_str() {
            "SessionStart" => Happening::Start(match wire.source.as_deref() {
                _ if wire.agent_id.is_some() => Arrival::Ongoing,
                Some("startup") => Arrival::Fresh,
                Some("clear") => Arrival::Cleared,
                Some("resume" | "fork") => Arrival::Resumed,
                _ => Arrival::Ongoing,
            }),
            "SubagentStart" => Happening::Start(Arrival::Ongoing),
            "UserPromptSubmit" => Happening::Prompt {
                text: wire.prompt.context("the event has no prompt")?,
                turn: wire.prompt_id.or(wire.turn_id),
            },
            "PreToolUse" => {
                let tool = wire.tool_name.unwrap_or_default();
                let arguments = wire.tool_input.map(Arguments::read).unwrap_or_default();
                let (input, subagent_prompt) =
                    (arguments.input(&tool), arguments.subagent_prompt(&tool));
                Happening::ToolCall { tool, input, subagent_prompt }
            }
            "Stop" => Happening::TurnEnd,
            "InstructionsLoaded" => Happening::FileLoaded {
                path: wire.file_path.context("the event has no file_path")?,
                is_standing: matches!(
                    wire.load_reason.as_deref(),
                    Some("session_start" | "compact")
                ),
            },
            name if IGNORED.contains(&name) => return Ok(None),
            name => bail!(
                "the hook event \"{}\" is unknown to this version",
                piton_core::display::abridged(name, 40)
            ),
        };
        let unnamed_subagent =
            (wire.hook_event_name == "SubagentStart").then(|| "subagent".to_owned());
        Ok(Some(Self {
            session: wire
                .session_id
                .filter(|id| !id.is_empty())
                .context("the event has no session_id")?,
            cwd: wire.cwd,
            transcript: wire.transcript_path.filter(|path| !path.as_os_str().is_empty()),
            agent_id: wire.agent_id.or(unnamed_subagent).unwrap_or_default(),
            agent_type: wire.agent_type.unwrap_or_default(),
            name: wire.hook_event_name,
            happening,
            is_codex,
        }))
    }

    pub fn agent(&self) -> Agent<'_> {
        let is_bare =
            !self.agent_id.is_empty() && BARE_SUBAGENTS.contains(&self.agent_type.as_str());
        let main = if self.is_codex { crate::codex::MAIN_AGENT } else { MAIN_AGENT };
        Agent { id: &self.agent_id, has_host_files: !is_bare, ..main }
    }
}
