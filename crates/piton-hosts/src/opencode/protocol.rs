//! The events of opencode's plugin.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{history, prompt};
use crate::UserEnvironment;
use crate::claude::protocol::ClaudeProtocol;
use crate::dialogue::{self, DialogueEvent, Prompt, PromptSource};
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields};
use crate::plugin::{self, input_of};

pub struct OpencodeProtocol;

impl HookProtocol for OpencodeProtocol {
    fn parse(&self, fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
        let list = |name| fields.get::<Vec<JsonFields<'_>>>(name).unwrap_or_default();
        Ok(Some(match fields.text("hook_event_name").as_deref() {
            Some("UserPromptSubmit") if fields.raw("parts").is_some() => {
                let typed = prompt::typed_in(&list("parts"), fields.is_true("is_headless"));
                let Some(text) = typed else { return Ok(None) };
                let prompt = Prompt { text, turn: None, source: PromptSource::Person };
                input_of(fields, HookEvent::Prompt { prompt, was_repaired: false })?
            }
            Some("History") => {
                let input = input_of(fields, HookEvent::ToolResult)?;
                let origin = history::Origin {
                    session: &input.session,
                    subagent: &input.agent_id,
                    folder: input.cwd.as_deref(),
                };
                let transcript = history::transcript(&origin, &list("messages"));
                HookInput { event: HookEvent::History { transcript }, ..input }
            }
            Some("PostToolUse") => HookInput {
                dialogue: Vec::from_iter(dialogue_in(fields)),
                ..input_of(fields, HookEvent::ToolResult)?
            },
            _ => return plugin::parse(fields, env),
        }))
    }

    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        ClaudeProtocol.render(input, reply)
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        ClaudeProtocol.run_trial(folder, send)
    }
}

/// Reads the to-do list, or the answers to questions, as those of Claude Code's tools.
fn dialogue_in(fields: &JsonFields<'_>) -> Option<DialogueEvent> {
    let input = fields.object("tool_input");
    match fields.text("tool_name")?.as_str() {
        "todowrite" => dialogue::in_result("TodoWrite", &input, &JsonFields::default()),
        "question" => {
            let questions: Vec<JsonFields<'_>> = input.get("questions")?;
            let texts = questions.iter().map(|it| it.text("question").unwrap_or_default());
            let answers: Vec<Value> = fields.object("tool_response").get("answers")?;
            let response = json!({"answers": Map::from_iter(texts.zip(answers))}).to_string();
            dialogue::in_result(
                "AskUserQuestion",
                &input,
                &JsonFields::lenient(response.as_bytes()),
            )
        }
        _ => None,
    }
}
