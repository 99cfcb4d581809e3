//! Where Qwen Code's hook events differ from Claude Code's. Its replies are the same.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::UserEnvironment;
use crate::claude::protocol::ClaudeProtocol;
use crate::dialogue::{self, DialogueEvent, PromptSource};
use crate::gemini::protocol::input_of;
use crate::gemini::{prompt, tools};
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields};

pub struct QwenProtocol;

impl HookProtocol for QwenProtocol {
    fn parse(&self, fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
        let input = match fields.get("hook_event_name") {
            Some("PostToolUse") => Some(input_of(HookEvent::ToolResult, fields)?),
            Some("SubagentStart") => None,
            _ => ClaudeProtocol.parse(fields, env)?,
        };
        let Some(mut input) = input else { return Ok(None) };
        if !input.agent_id.is_empty() {
            // The transcript tells of the main agent's compactions, which a subagent must not use up.
            input.transcript = None;
        }
        match &mut input.event {
            HookEvent::Prompt { .. } => return Ok(typed_prompt(input, fields)),
            HookEvent::TurnEnd { has_work_running, .. } => {
                let tasks: Vec<JsonFields<'_>> = fields.get("background_tasks").unwrap_or_default();
                *has_work_running = tasks.iter().any(|task| task.get("status") == Some("running"));
            }
            HookEvent::ToolResult if input.agent_id.is_empty() => {
                input.dialogue.extend(dialogue_in(fields));
            }
            _ => {}
        }
        Ok(Some(input))
    }

    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        ClaudeProtocol.render(input, reply)
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        ClaudeProtocol.run_trial(folder, &mut |event| {
            let mut event = event.clone();
            if let Some(prompt) = event.get("prompt").cloned() {
                event["submitted_prompt"] = prompt;
            }
            if let Some(tool) = event.get_mut("tool_name") {
                *tool = tools::SHELL.into();
            }
            send(&event)
        })
    }
}

/// The event also fires for each tool result and for the reason of any hook that held the turn.
/// Neither has a `submitted_prompt`, but nor has a prompt that was typed in Vim mode or recalled from
/// the history. The transcript tells them apart, so those are left to it.
fn typed_prompt(mut input: HookInput, fields: &JsonFields<'_>) -> Option<HookInput> {
    let HookEvent::Prompt { prompt, .. } = &mut input.event else { return None };
    let typed = prompt::typed_in(&prompt.text)?.to_owned();
    match fields.text("submitted_prompt") {
        None if input.transcript.as_deref().is_some_and(Path::is_file) => return None,
        None => prompt.text = typed,
        // The transcript has what a slash command expands to, as if the user had typed that.
        Some(command) if command.starts_with('/') && command.trim() != typed => {
            input.dialogue.push(DialogueEvent::AgentWrote { text: typed, outlasts_session: false });
            prompt.text = command;
        }
        // `submitted_prompt` has only a placeholder for a long paste.
        Some(_) => (prompt.text, prompt.source) = (typed, PromptSource::Person),
    }
    Some(input)
}

/// The answers, the approved plan or the to-dos in a call that has ended.
fn dialogue_in(fields: &JsonFields<'_>) -> Option<DialogueEvent> {
    let (input, response) = (|| fields.object("tool_input"), || fields.object("tool_response"));
    match fields.get("tool_name")? {
        "ask_user_question" => {
            let answers: Vec<JsonFields<'_>> = response().object("returnDisplay").get("answers")?;
            let given = answers.iter().filter_map(|it| it.text("question").zip(it.text("answer")));
            tools::answers(&input(), given)
        }
        "exit_plan_mode" if response().text("llmContent")?.starts_with("User approved") => {
            input().text("plan").map(DialogueEvent::PlanApproved)
        }
        "todo_write" => dialogue::in_result("TodoWrite", &input(), &response()),
        _ => None,
    }
}
