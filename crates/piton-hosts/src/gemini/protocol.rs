//! Gemini CLI's hook events and replies.
//!
//! No event follows a compression, and context at `SessionStart` makes `--resume` lose the first
//! prompt. The brief therefore goes with a prompt, and until the next one with each request.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use piton_core::LossyString;
use piton_core::display::abridged;
use serde_json::{Map, Value, json};

use super::{SUMMARY_RECEIPT, prompt, request, tools};
use crate::claude::protocol::field;
use crate::dialogue::{DialogueEvent, Prompt, PromptSource, TodoChange};
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields, StartKind};
use crate::trial;
use crate::{ToolArguments, UserEnvironment};

/// Events that need no reply. `PreCompress` fires before every request, compressed or not.
const IGNORED: [&str; 5] =
    ["AfterModel", "BeforeToolSelection", "Notification", "PreCompress", "SessionEnd"];

pub struct GeminiProtocol;

/// Its events have names of their own, but for those that its transcript's name gives away.
pub(super) fn is_own(event: &JsonFields<'_>) -> bool {
    let name: &str = event.get("hook_event_name").unwrap_or_default();
    let is_own_transcript = |path: PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("session-"))
    };
    ["Before", "After", "PreCompress"].iter().any(|start| name.starts_with(start))
        || (event.raw("timestamp").is_some()
            && event.get("transcript_path").is_some_and(is_own_transcript))
}

impl HookProtocol for GeminiProtocol {
    fn parse(&self, fields: &JsonFields<'_>, _: &UserEnvironment) -> Result<Option<HookInput>> {
        let event_name: String = field(fields, "hook_event_name")?
            .context("the hook's input is not a valid JSON event (it has no hook_event_name)")?;
        let (mut is_subagent, mut dialogue) = (false, Vec::new());
        let event = match event_name.as_str() {
            "SessionStart" => HookEvent::SilentStart(match fields.get("source") {
                Some("resume") => StartKind::Resumed,
                Some("clear") => StartKind::Cleared,
                _ => StartKind::Fresh,
            }),
            "BeforeAgent" => {
                let LossyString { text, was_repaired } =
                    field(fields, "prompt")?.context("the event has no prompt")?;
                let Some(typed) = prompt::typed_in(&text) else { return Ok(None) };
                let prompt =
                    Prompt { text: typed.into(), turn: None, source: PromptSource::Unknown };
                HookEvent::Prompt { prompt, was_repaired }
            }
            "BeforeModel" => {
                let Some(request) = request::read(fields) else { return Ok(None) };
                is_subagent = request.is_subagents;
                HookEvent::UnbriefedRequest { first_message: request.first_message }
            }
            "BeforeTool" => call_in(fields),
            "AfterTool" if has_failed(fields) => HookEvent::CallFailed { id: id_of(fields) },
            "AfterTool" => {
                dialogue.extend(dialogue_in(fields));
                HookEvent::ToolResult
            }
            "AfterAgent" => HookEvent::TurnEnd {
                // The event joins all texts of the turn, so the transcript's last one is better.
                reply: match fields.get::<PathBuf>("transcript_path") {
                    Some(path) if path.is_file() => None,
                    _ => fields.text("prompt_response"),
                },
                is_repeat: fields.is_true("stop_hook_active"),
                has_work_running: false,
            },
            name if IGNORED.contains(&name) => return Ok(None),
            name => bail!("the hook event \"{}\" is unknown to this version", abridged(name, 40)),
        };
        let mut input = input_of(event, fields)?;
        // At a resume it names a new file, which it drops for the session's own.
        input.transcript.take_if(|_| event_name == "SessionStart");
        let agent_id = if is_subagent { "subagent".into() } else { String::new() };
        Ok(Some(HookInput { dialogue, agent_id, ..input }))
    }

    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        let mut output = Map::new();
        if let Some((_, reason)) = reply.decision {
            output.insert("decision".into(), "deny".into());
            output.insert("reason".into(), reason.into());
        }
        if let Some((input, context)) = input.zip(reply.context) {
            let mut specific = json!({"hookEventName": input.event_name});
            match &input.event {
                HookEvent::UnbriefedRequest { first_message } => {
                    specific["llm_request"] = request::with_brief(first_message, &context);
                }
                _ => specific["additionalContext"] = context.into(),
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
        send("BeforeAgent", json!({"prompt": trial::RULE}))?;
        send("AfterAgent", json!({}))?;
        let messages = json!([
            {"role": "user", "content": "<session_context></session_context>A summary."},
            {"role": "model", "content": SUMMARY_RECEIPT},
        ]);
        let reply = send("BeforeModel", json!({"llm_request": {"messages": messages}}))?;
        let first = &reply["hookSpecificOutput"]["llm_request"]["messages"][0]["content"];
        let call = json!({"tool_name": tools::SHELL, "tool_input": {"command": trial::COMMAND}});
        trial::check(first, &send("BeforeTool", call)?["decision"])
    }
}

/// An event with the fields that all events have.
pub(crate) fn input_of(event: HookEvent, fields: &JsonFields<'_>) -> Result<HookInput> {
    let session = field::<String>(fields, "session_id")?.filter(|id| !id.is_empty());
    let transcript = field::<PathBuf>(fields, "transcript_path")?;
    Ok(HookInput {
        event,
        dialogue: Vec::new(),
        event_name: fields.text("hook_event_name").unwrap_or_default(),
        session: session.context("the event has no session_id")?,
        cwd: field(fields, "cwd")?,
        transcript: transcript.filter(|path| !path.as_os_str().is_empty()),
        agent_id: fields.text("agent_id").unwrap_or_default(),
        has_host_files: true,
    })
}

fn call_in(fields: &JsonFields<'_>) -> HookEvent {
    let tool = fields.text("tool_name").unwrap_or_default();
    let arguments = fields.raw("tool_input").map(ToolArguments::read).unwrap_or_default();
    let input = arguments.input(&tool);
    let id = if input.script().is_some() { id_of(fields) } else { String::new() };
    let purpose = arguments.purpose();
    HookEvent::ToolCall { tool, input, purpose, subagent_prompt: None, id, is_awaited: false }
}

/// Events have no id for a call, so a command stands for its latest run.
fn id_of(fields: &JsonFields<'_>) -> String {
    fields.object("tool_input").text("command").unwrap_or_default()
}

fn has_failed(fields: &JsonFields<'_>) -> bool {
    if fields.get("tool_name") != Some(tools::SHELL) {
        return false;
    }
    let response = fields.object("tool_response");
    response.object("error").raw("message").is_some()
        || response.text("llmContent").is_some_and(|report| tools::reports_failure(&report))
}

/// The answers or the to-dos in a call that has ended.
fn dialogue_in(fields: &JsonFields<'_>) -> Option<DialogueEvent> {
    match fields.get("tool_name")? {
        "ask_user" => {
            let input = fields.object("tool_input");
            let result = fields.object("tool_response").text("llmContent")?;
            let by_index = JsonFields::lenient(result.as_bytes()).object("answers");
            let questions: Vec<JsonFields<'_>> = input.get("questions")?;
            let given = questions.iter().enumerate().filter_map(|(index, question)| {
                question.text("question").zip(by_index.text(&index.to_string()))
            });
            tools::answers(&input, given)
        }
        "write_todos" => {
            let todos: Vec<JsonFields<'_>> = fields.object("tool_input").get("todos")?;
            let is_open = |todo: &&JsonFields<'_>| {
                !matches!(todo.get("status"), Some("completed" | "cancelled"))
            };
            let open = todos.iter().filter(is_open).filter_map(|todo| todo.text("description"));
            Some(DialogueEvent::Todos(TodoChange::Replace(open.collect())))
        }
        _ => None,
    }
}
