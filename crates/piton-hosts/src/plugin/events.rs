//! The events that a plugin sends besides those of Claude Code's hooks.

use anyhow::{Context, Result};

use crate::UserEnvironment;
use crate::claude::protocol::{ClaudeProtocol, field};
use crate::hook::{HookEvent, HookInput, HookProtocol, JsonFields};

pub fn parse(fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
    if fields.text("hook_event_name").as_deref() == Some("BriefHeld") {
        let text = fields.text("brief").unwrap_or_default();
        return input_of(fields, HookEvent::BriefHeld { text }).map(Some);
    }
    ClaudeProtocol.parse(fields, env)
}

/// Adds to `event` the fields that all events have.
pub fn input_of(fields: &JsonFields<'_>, event: HookEvent) -> Result<HookInput> {
    Ok(HookInput {
        event,
        dialogue: Vec::new(),
        event_name: fields.text("hook_event_name").unwrap_or_default(),
        session: field(fields, "session_id")?.context("the event has no session_id")?,
        cwd: field(fields, "cwd")?,
        transcript: field(fields, "transcript_path")?,
        agent_id: field(fields, "agent_id")?.unwrap_or_default(),
        has_host_files: true,
    })
}
