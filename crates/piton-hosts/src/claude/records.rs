//! The lines and attachments of Claude Code's transcripts that are no messages. Some wrap a text that
//! a user may look for, and others are the client's bookkeeping. A type that is not known here is
//! kept and searched as JSON.

use piton_core::history::Role;
use piton_core::wire::{Json, Object};

use crate::transcript::{RecordPart, TranscriptRecord};

/// Types and subtypes that tell of the client's state. One that ends in `_` stands for all that
/// start with it.
const BOOKKEEPING: &[&str] = &[
    "agent-color", "agent-name", "agent-setting", "agent_listing_", "api_error",
    "async_hook_response", "auto_mode", "auto_mode_", "bridge_status", "budget_usd",
    "command_permissions", "compact_", "date", "date_change", "deferred_tools_", "environment",
    "hook_", "informational", "instructions", "invoked_skills", "mcp_instructions_",
    "microcompact_boundary", "mode", "model", "opened_file_in_ide", "output_style",
    "output_token_usage", "plan_mode", "plan_mode_", "prompt_snapshot", "remote_session_change",
    "scheduled_task_fire", "session_context", "skill_listing", "task_reminder", "todo",
    "todo_reminder", "token_usage", "ultra_effort_", "workflow_keyword_request", "worktree-state",
];

/// Adds the text that a line or an attachment wraps, or else all of it.
pub(super) fn add<'a>(record: &mut TranscriptRecord<'a>, wrapper: &Object<'a>) {
    let kind = match wrapper.word("type") {
        "system" => wrapper.word("subtype"),
        kind => kind,
    };
    let is_named = |name: &&str| kind == *name || (name.ends_with('_') && kind.starts_with(name));
    let part = unwrapped(kind, wrapper).unwrap_or(if BOOKKEEPING.iter().any(is_named) {
        RecordPart::Bookkeeping(wrapper.whole)
    } else {
        RecordPart::Value(Role::Record, wrapper.whole)
    });
    record.parts.push(part);
}

fn unwrapped<'a>(kind: &str, wrapper: &Object<'a>) -> Option<RecordPart<'a>> {
    let text = |role, value: Json<'a>| value.literal().map(|_| RecordPart::Value(role, value));
    let file = |path: &str, text: Json<'a>| {
        text.literal()?;
        Some(RecordPart::File { path: wrapper.get(path).string()?, text })
    };
    let content = wrapper.get("content");
    match kind {
        "ai-title" => text(Role::Title, wrapper.get("aiTitle")),
        "custom-title" => text(Role::Title, wrapper.get("customTitle")),
        "summary" => text(Role::Title, wrapper.get("summary")),
        "away_summary" => text(Role::Title, content),
        "pr-link" => text(Role::System, wrapper.get("prUrl")),
        "local_command" => text(Role::System, content),
        "hook_blocking_error" => {
            text(Role::System, wrapper.get("blockingError").object().get("blockingError"))
        }
        "hook_additional_context" => match content.blocks()?.as_slice() {
            [only] => text(Role::System, only.whole),
            _ => Some(RecordPart::Value(Role::System, content)),
        },
        "file" | "already_read_file" => {
            file("filename", content.object().get("file").object().get("content"))
        }
        "edited_text_file" => file("filename", wrapper.get("snippet")),
        "selected_lines_in_ide" => file("filename", content),
        "directory" => file("path", content),
        "nested_memory" => file("path", content.object().get("content")),
        "plan_file_reference" => file("planFilePath", wrapper.get("planContent")),
        _ => None,
    }
}
