//! Copilot's hook events and replies, which are close to Claude Code's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use piton_core::display::abridged;
use piton_core::own_output::reason::HELD;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::sessions;
use crate::claude::protocol::{ClaudeProtocol, field, prompt_in};
use crate::dialogue::PromptSource;
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields, StartKind};
use crate::trial;
use crate::{ToolArguments, UserEnvironment};

/// Events that need no reply. A permission request comes for every command, even if nobody is asked.
const IGNORED: &[&str] = &[
    "ErrorOccurred", "Notification", "PostCompact", "SessionEnd", "SubagentStop",
    "permissionRequest", "PermissionRequest",
];

/// How the texts start that Copilot submits as prompts by itself. One is the reason for which a
/// hook held the end of a turn.
const HOST_PROMPTS: [&str; 4] = [
    "<system_notification>",
    "<skill-context",
    "You have not yet marked the task as complete",
    HELD,
];

/// The only built-in subagent that is given the project's rule files.
const FULL_SUBAGENT: &str = "general-purpose";

pub struct CopilotProtocol;

impl HookProtocol for CopilotProtocol {
    fn parse(&self, fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
        let event_name = name_of(fields)?;
        let agent_id = fields.text("agent_id").unwrap_or_default();
        let is_subagent = !agent_id.is_empty();
        let event = match event_name.as_str() {
            "SessionStart" => HookEvent::Start(match fields.text("source").as_deref() {
                Some("new" | "startup") => StartKind::Fresh,
                Some("resume") => StartKind::Resumed,
                _ => StartKind::Ongoing,
            }),
            "SubagentStart" if is_subagent => HookEvent::Start(StartKind::Ongoing),
            // Without an id, the subagent's brief would be booked as the main agent's.
            "SubagentStart" => return Ok(None),
            // What the agent is told after this event stays when the compaction ends.
            "PreCompact" => HookEvent::SilentStart(StartKind::Ongoing),
            // A subagent's prompt is the main agent's text.
            "UserPromptSubmit" | "Stop" if is_subagent => return Ok(None),
            "UserPromptSubmit" => marked_prompt_in(fields)?,
            "PreToolUse" => call_in(fields),
            "PostToolUse" if !has_exit_error(fields) => return Ok(None),
            "PostToolUse" | "PostToolUseFailure" => HookEvent::CallFailed { id: call_id(fields) },
            "Stop" => HookEvent::TurnEnd {
                reply: fields.text("last_assistant_message"),
                is_repeat: fields.is_true("stop_hook_active"),
                has_work_running: false,
            },
            name if IGNORED.contains(&name) => return Ok(None),
            name => bail!("the hook event \"{}\" is unknown to this version", abridged(name, 40)),
        };
        let session = session_in(fields, &agent_id, env).context("the event has no session_id")?;
        // The transcript tells of the main agent's compactions, which a subagent must not use up.
        let transcript = match field(fields, "transcript_path")? {
            _ if is_subagent => None,
            Some(path) => Some(path),
            None => sessions::transcript_of(&session, env),
        };
        let is_full = || fields.text("agent_type").is_some_and(|kind| kind == FULL_SUBAGENT);
        Ok(Some(HookInput {
            event,
            dialogue: Vec::new(),
            event_name,
            session,
            cwd: field(fields, "cwd")?,
            transcript,
            has_host_files: !is_subagent || is_full(),
            agent_id,
        }))
    }

    /// Copilot reads context at the top level. Claude Code's form stays for VS Code, which runs the
    /// same hooks.
    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        // It shows the user only a progress line, and that can hold nothing else.
        if let HookReply { context: None, decision: None, message: Some(message), .. } = &reply {
            return Some(json!({"type": "progress", "message": message, "systemMessage": message}));
        }
        let context = reply.context.clone();
        let mut output = ClaudeProtocol.render(input, reply)?;
        if let Some(context) = context {
            output["additionalContext"] = context.into();
        }
        Some(output)
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        let common = json!({"session_id": "doctor", "timestamp": "", "cwd": folder});
        let mut send = |name, fields| send(&trial::event(name, &common, fields));
        send("SessionStart", json!({"source": "new"}))?;
        send("UserPromptSubmit", json!({"prompt": trial::RULE}))?;
        send("PreCompact", json!({"trigger": "auto"}))?;
        let call = json!({"tool_name": "Write", "tool_input": {"path": trial::FILE}});
        let reply = send("PreToolUse", call)?;
        trial::check(
            &reply["additionalContext"],
            &reply["hookSpecificOutput"]["permissionDecision"],
        )
    }
}

/// Two events come in Copilot's older form even to a hook that is wired by Claude Code's name.
fn name_of(fields: &JsonFields<'_>) -> Result<String> {
    let subagent_start = || fields.raw("agentName").map(|_| "SubagentStart".to_owned());
    let name = field(fields, "hook_event_name")?.or_else(|| fields.text("hookName"));
    name.or_else(subagent_start)
        .context("the hook's input is not a valid JSON event (it has no hook_event_name)")
}

/// In a subagent's events, `session_id` is the subagent's own id.
fn session_in(fields: &JsonFields<'_>, agent_id: &str, env: &UserEnvironment) -> Option<String> {
    let Some(parent) = fields.text("parent_agent_id").filter(|_| !agent_id.is_empty()) else {
        return fields.text("session_id").or(fields.text("sessionId")).filter(|id| !id.is_empty());
    };
    let named = fields.get::<PathBuf>("transcriptPath");
    let found = match named {
        Some(transcript) => sessions::session_of(&transcript),
        None => sessions::around_subagent(agent_id, &parent, env),
    };
    found.or(Some(parent))
}

/// True if Copilot, and not a person, submitted this prompt.
pub(super) fn is_hosts_prompt(text: &str) -> bool {
    HOST_PROMPTS.iter().any(|start| text.trim_start().starts_with(start))
}

/// The prompt event, marked as the host's if no person submitted it.
pub(crate) fn marked_prompt_in(fields: &JsonFields<'_>) -> Result<HookEvent> {
    let mut event = prompt_in(fields)?;
    if let HookEvent::Prompt { prompt, .. } = &mut event
        && is_hosts_prompt(&prompt.text)
    {
        prompt.source = PromptSource::Host;
    }
    Ok(event)
}

fn call_in(fields: &JsonFields<'_>) -> HookEvent {
    let named = fields.text("tool_name").unwrap_or_default();
    let action = || fields.object("tool_input").text("command").unwrap_or_default();
    // Copilot gives several of its tools one name of Claude Code's.
    let tool = match named.as_str() {
        "Bash" if cfg!(windows) => "PowerShell",
        "Edit" if action() == "view" => "Read",
        "Edit" if action() == "create" => "Write",
        other => other,
    };
    let arguments = fields.raw("tool_input").map(ToolArguments::read).unwrap_or_default();
    HookEvent::ToolCall {
        input: arguments.input(tool),
        purpose: arguments.purpose(),
        subagent_prompt: arguments.subagent_prompt(tool),
        id: call_id(fields),
        is_awaited: false,
        tool: tool.to_owned(),
    }
}

/// Events do not say which call they are about, so its arguments stand for it.
fn call_id(fields: &JsonFields<'_>) -> String {
    let arguments = fields.raw("tool_input").map_or("", |arguments| arguments.get());
    format!("{:x}", xxh3_64(arguments.as_bytes()))
}

/// A command counts as a success whatever its exit code, which ends its output.
fn has_exit_error(fields: &JsonFields<'_>) -> bool {
    let output = fields.object("tool_result").text("text_result_for_llm").unwrap_or_default();
    let status = output.rsplit_once("<shellId: ").map_or("", |(_, status)| status);
    status.split_once(" with exit code ").is_some_and(|(_, code)| !code.starts_with("0>"))
}
