//! Claude Code's hook events and replies.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use piton_core::LossyString;
use piton_core::display::abridged;
use piton_guard::Verdict;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{SHARED_RULE_FILE, compaction};
use crate::dialogue::{self, DialogueEvent, Prompt, PromptSource};
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields, StartKind};
use crate::trial;
use crate::{ToolArguments, UserEnvironment};

/// Events that need no reply.
const IGNORED: &[&str] = &[
    "Notification", "PostCompact", "PostToolBatch", "SessionEnd", "SubagentStop",
    "UserPromptExpansion",
];

/// Subagents that are given no `CLAUDE.md` and no `.claude/rules`.
const BARE_SUBAGENTS: [&str; 2] = ["Explore", "Plan"];

pub struct ClaudeProtocol;

impl HookProtocol for ClaudeProtocol {
    fn parse(&self, fields: &JsonFields<'_>, _: &UserEnvironment) -> Result<Option<HookInput>> {
        let text = |name| field::<String>(fields, name);
        let event_name = text("hook_event_name")?
            .context("the hook's input is not a valid JSON event (it has no hook_event_name)")?;
        let mut agent_id = text("agent_id")?;
        let mut dialogue = Vec::new();
        let event = match event_name.as_str() {
            "SessionStart" => HookEvent::Start(match text("source")?.as_deref() {
                _ if agent_id.is_some() => StartKind::Ongoing,
                Some("startup") => StartKind::Fresh,
                Some("clear") => StartKind::Cleared,
                Some("resume" | "fork") => StartKind::Resumed,
                _ => StartKind::Ongoing,
            }),
            "SubagentStart" => {
                agent_id.get_or_insert_with(|| "subagent".into());
                HookEvent::Start(StartKind::Ongoing)
            }
            // Sent by Piton's own plugin.
            "Compact" => HookEvent::Compact(Box::new(compaction::history_in(fields)?)),
            "PreCompact" => HookEvent::OwnCompaction,
            "UserPromptSubmit" => prompt_in(fields)?,
            "PreToolUse" => {
                let tool = text("tool_name")?.unwrap_or_default();
                let arguments =
                    fields.raw("tool_input").map(ToolArguments::read).unwrap_or_default();
                dialogue = arguments.dialogue(&tool);
                HookEvent::ToolCall {
                    id: fields.text("tool_use_id").unwrap_or_default(),
                    is_awaited: dialogue::waits_for_user(&tool),
                    input: arguments.input(&tool),
                    purpose: arguments.purpose(),
                    subagent_prompt: arguments.subagent_prompt(&tool),
                    tool,
                }
            }
            "PreSkillShellCommand" => {
                let tool = text("tool_name")?.unwrap_or_default();
                let arguments = fields.raw("tool_input").map(ToolArguments::read);
                HookEvent::SkillCommand { input: arguments.unwrap_or_default().input(&tool), tool }
            }
            // A subagent is not talking with the user.
            "PostToolUse" | "PermissionRequest" if agent_id.is_some() => return Ok(None),
            "PermissionRequest" => HookEvent::PermissionAsked,
            "PostToolUse" => {
                let Some(result) = result_in(fields) else { return Ok(None) };
                dialogue.push(result);
                HookEvent::ToolResult
            }
            "PostToolUseFailure" => match fields.text("tool_use_id") {
                Some(id) => HookEvent::CallFailed { id },
                None => return Ok(None),
            },
            "Stop" => {
                let jobs: Vec<JsonFields<'_>> = fields.get("session_crons").unwrap_or_default();
                dialogue.extend(jobs.iter().filter_map(dialogue::scheduled_prompt));
                let tasks: Vec<JsonFields<'_>> = fields.get("background_tasks").unwrap_or_default();
                // A shell in the background may be a server, which never ends.
                let is_agent = |task: &JsonFields<'_>| {
                    task.text("type").is_some_and(|it| it.contains("agent"))
                };
                HookEvent::TurnEnd {
                    reply: fields.text("last_assistant_message"),
                    is_repeat: fields.get("stop_hook_active").unwrap_or(false),
                    has_work_running: tasks.iter().any(is_agent),
                }
            }
            "InstructionsLoaded" => {
                let path: PathBuf =
                    field(fields, "file_path")?.context("the event has no file_path")?;
                match text("load_reason")?.as_deref() {
                    Some("session_start" | "compact") if path.ends_with(SHARED_RULE_FILE) => {
                        HookEvent::FileReported { name: SHARED_RULE_FILE }
                    }
                    Some("session_start" | "compact") => return Ok(None),
                    _ => HookEvent::FileLoaded { path },
                }
            }
            name if IGNORED.contains(&name) => return Ok(None),
            name => bail!("the hook event \"{}\" is unknown to this version", abridged(name, 40)),
        };
        let session = text("session_id")?.filter(|id| !id.is_empty());
        let transcript = field::<PathBuf>(fields, "transcript_path")?;
        let agent_id = agent_id.unwrap_or_default();
        let agent_type = text("agent_type")?.unwrap_or_default();
        Ok(Some(HookInput {
            event,
            dialogue,
            event_name,
            session: session.context("the event has no session_id")?,
            cwd: field(fields, "cwd")?,
            transcript: transcript.filter(|path| !path.as_os_str().is_empty()),
            has_host_files: agent_id.is_empty() || !BARE_SUBAGENTS.contains(&agent_type.as_str()),
            agent_id,
        }))
    }

    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        let mut output = Map::new();
        if let Some(HookInput { event: HookEvent::Compact(history), .. }) = input {
            if let Some(replacement) = &reply.replacement {
                output.insert(
                    "messages".into(),
                    compaction::messages_of(history, replacement).into(),
                );
            }
        } else if input.is_some_and(|input| matches!(input.event, HookEvent::TurnEnd { .. })) {
            if let Some((_, reason)) = reply.decision {
                output.insert("decision".into(), "block".into());
                output.insert("reason".into(), reason.into());
            }
        } else if let Some(input) = input
            && (reply.decision.is_some() || reply.context.is_some())
        {
            let mut specific = json!({"hookEventName": input.event_name});
            if let Some((verdict, reason)) = reply.decision {
                specific["permissionDecision"] = match verdict {
                    Verdict::Pause | Verdict::Deny => "deny".into(),
                    Verdict::Ask => "ask".into(),
                };
                specific["permissionDecisionReason"] = reason.into();
            }
            if let Some(context) = reply.context {
                specific["additionalContext"] = context.into();
            }
            output.insert("hookSpecificOutput".into(), specific);
        }
        if let Some(message) = reply.message {
            output.insert("systemMessage".into(), message.into());
        }
        if output.is_empty() { None } else { Some(output.into()) }
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        let common = json!({"session_id": "doctor", "cwd": folder});
        let mut send = |name, fields| send(&trial::event(name, &common, fields));
        send("SessionStart", json!({"source": "startup"}))?;
        send("UserPromptSubmit", json!({"prompt": trial::RULE}))?;
        send("Stop", json!({}))?;
        let start = send("SessionStart", json!({"source": "compact"}))?;
        let call = json!({"tool_name": "Bash", "tool_input": {"command": trial::COMMAND}});
        trial::check(
            &start["hookSpecificOutput"]["additionalContext"],
            &send("PreToolUse", call)?["hookSpecificOutput"]["permissionDecision"],
        )
    }
}

pub(crate) fn prompt_in(fields: &JsonFields<'_>) -> Result<HookEvent> {
    let LossyString { text, was_repaired } =
        field(fields, "prompt")?.context("the event has no prompt")?;
    let turn = field(fields, "prompt_id")?.or(field(fields, "turn_id")?);
    // A program that sends `sdk` may be passing on what a person typed.
    let source = match fields.text("source").as_deref() {
        Some("user") => PromptSource::Person,
        Some("system" | "loop_wakeup" | "schedule_wakeup") => PromptSource::Host,
        _ => PromptSource::Unknown,
    };
    Ok(HookEvent::Prompt { prompt: Prompt { text, turn, source }, was_repaired })
}

fn result_in(fields: &JsonFields<'_>) -> Option<DialogueEvent> {
    let tool = fields.text("tool_name").filter(|tool| dialogue::reads_result_of(tool))?;
    let response = fields.raw("tool_response").map_or("", |response| response.get());
    let response = JsonFields::object_text(response.as_bytes());
    dialogue::in_result(&tool, &fields.object("tool_input"), &JsonFields::lenient(&response))
}

pub(crate) fn field<'a, T: Deserialize<'a>>(
    fields: &JsonFields<'a>,
    name: &str,
) -> Result<Option<T>> {
    // The parser's own message may quote the input.
    fields.decode(name).map_err(|_| {
        anyhow!("the hook's input is not a valid JSON event (its {name} is not valid text)")
    })
}
