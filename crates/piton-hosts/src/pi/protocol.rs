//! The events of pi's extension.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::compaction;
use super::transcript::typed_part;
use crate::claude::protocol::ClaudeProtocol;
use crate::dialogue::{DialogueEvent, PromptSource};
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields};
use crate::{UserEnvironment, plugin};

pub struct PiProtocol;

impl HookProtocol for PiProtocol {
    fn parse(&self, fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
        if fields.text("hook_event_name").as_deref() == Some("Compact") {
            let event = HookEvent::Compact(Box::new(compaction::history_in(fields)?));
            return plugin::input_of(fields, event).map(Some);
        }
        let Some(mut input) = plugin::parse(fields, env)? else { return Ok(None) };
        if let HookEvent::Prompt { prompt, .. } = &mut input.event {
            prompt.text = typed_part(&prompt.text).into_owned();
            // The transcript will show this text as a prompt.
            if prompt.source == PromptSource::Host {
                let text = prompt.text.clone();
                input.dialogue.push(DialogueEvent::AgentWrote { text, outlasts_session: false });
                input.event = HookEvent::ToolResult;
            }
        }
        Ok(Some(input))
    }

    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        let Some(HookInput { event: HookEvent::Compact(history), .. }) = input else {
            return ClaudeProtocol.render(input, reply);
        };
        let answer = reply.replacement.map(|it| compaction::answer(history, &it));
        let mut answer = answer.unwrap_or_default();
        answer["systemMessage"] = reply.message.into();
        Some(answer)
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        ClaudeProtocol.run_trial(folder, send)
    }
}
