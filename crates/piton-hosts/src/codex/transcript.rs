//! Reads the lines of Codex's transcripts, which it calls rollouts.
//!
//! A prompt is written twice. A `response_item` has it as it went to the API, among the messages
//! that Codex adds in the `user` role, and the archive keeps that. An `event_msg` has only what the
//! user typed, and gives the record's prompt.

use std::borrow::Cow;
use std::path::PathBuf;

use piton_core::history::Role;
use piton_core::wire::Object;

use super::script;
use crate::transcript::{
    Author, ContextChange, RecordPart, RecordedCall, RecordedResult, TranscriptFormat,
    TranscriptRecord, TypedPrompt, UserTexts, text_of, texts_of,
};
use crate::{Host, UserEnvironment};

pub(crate) static FORMAT: TranscriptFormat =
    TranscriptFormat { read, folders, compaction_marks: &["\"compacted\""], refusal_marks: &[] };

/// Types of line or event that only repeat items or keep count. The archive keeps every other type.
const REPEATS: &[&str] = &[
    "agent_message", "agent_reasoning", "context_compacted", "exec_command_begin",
    "exec_command_end", "item_completed", "item_started", "patch_apply_begin", "patch_apply_end",
    "task_complete", "task_started", "token_count", "token_usage_record", "turn_context",
    "user_message", "web_search_end",
];

/// How Codex starts its own texts in the `user` role, besides those that the proxy knows too. Only
/// rollouts without `content_item_kinds` need this.
const INJECTED_OPENINGS: &[&str] = &[
    "<image>",
    "<image name=",
    "</image>",
    "<hook_prompt ",
    "<codex_internal_context",
    "<goal_context>",
    "<recommended_plugins>",
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged for potentially high-risk",
];

fn folders(env: &UserEnvironment) -> Vec<PathBuf> {
    let Some(folder) = super::Codex.user_dir(env) else { return Vec::new() };
    vec![folder.join("sessions"), folder.join("archived_sessions")]
}

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    if line.get("payload").is_empty() {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    match line.word("type") {
        "session_meta" => read_session_meta(&mut record),
        "response_item" => read_item(&mut record),
        "event_msg" => read_event(&mut record),
        "compacted" => read_compacted(&mut record),
        kind if REPEATS.contains(&kind) => {}
        "world_state" | "inter_agent_communication_metadata" => record.keep_as_bookkeeping(),
        _ => record.keep_whole(),
    }
    Some(record)
}

/// A subagent is a thread with a rollout of its own, which names the session that started it.
fn read_session_meta(record: &mut TranscriptRecord<'_>) {
    let (payload, header) = (record.line.object("payload"), &mut record.header);
    let thread = payload.get("id").string();
    let owners = [payload.get("session_id").string(), payload.get("parent_thread_id").string()];
    match owners.into_iter().find(|owner| owner.is_some() && *owner != thread) {
        Some(session) => (header.session, header.subagent) = (session, thread),
        None => header.session = thread,
    }
    header.folder = payload.get("cwd").string();
    header.branch = payload.get("git").object().get("branch").string();
    header.is_message = true;
    let instructions = payload.get("base_instructions").object().get("text");
    if instructions.literal().is_some() {
        record.parts.push(RecordPart::Value(Role::System, instructions));
    }
}

fn read_item(record: &mut TranscriptRecord<'_>) {
    let item = record.line.object("payload");
    if item.word("type") == "agent_message"
        && let [only] = item.blocks("content")
        && only.get("text").literal().is_some()
    {
        return record.parts.push(RecordPart::Value(Role::System, only.get("text")));
    }
    let role = item.word("role");
    let user_texts = if role == "user" { user_texts(item) } else { UserTexts::default() };
    record.is_reply = role == "assistant";
    record.read_calls = calls_in;
    if matches!(item.word("type"), "function_call_output" | "custom_tool_call_output") {
        let (call, content) = (item.word("call_id").to_owned(), item.get("output"));
        record.results.push(RecordedResult {
            call,
            response: content,
            content,
            is_error: false,
            is_refused: false,
        });
    }
    record.add_message(Cow::Borrowed(item), user_texts, Role::System);
}

/// Newer versions list a kind for each block of a message, and the user's is `user.text`.
fn user_texts(message: &Object<'_>) -> UserTexts {
    let metadata = message.get("internal_chat_message_metadata_passthrough").object();
    let kinds = metadata.get("content_item_kinds").blocks().unwrap_or_default();
    let blocks = message.blocks("content");
    let mut user_texts = UserTexts::default();
    if !kinds.is_empty() && kinds.len() == blocks.len() {
        for (block, kind) in blocks.iter().zip(&kinds) {
            if kind.whole.literal() == Some(b"user.text")
                && let Some(text) = block.get("text").string()
            {
                user_texts.add_if_users(&text, Author::User);
            }
        }
        return user_texts;
    }
    for text in texts_of(message) {
        if !INJECTED_OPENINGS.iter().any(|opening| text.starts_with(opening)) {
            user_texts.add_if_users(&text, Author::Unmarked);
        }
    }
    user_texts
}

fn read_event(record: &mut TranscriptRecord<'_>) {
    let event = record.line.object("payload");
    let kind = event.word("type");
    let mut typed = Vec::new();
    match kind {
        "user_message" => typed.extend(event.get("message").string()),
        "item_completed" => {
            let item = event.get("item").object();
            if item.word("type") == "UserMessage" {
                typed = texts_of(&item);
            }
        }
        "task_complete" => record.ends_turn = true,
        "turn_aborted" => {
            record.is_interruption = true;
            record.keep_as_bookkeeping();
        }
        "mcp_tool_call_end" | "sub_agent_activity" | "thread_settings_applied" => {
            record.keep_as_bookkeeping();
        }
        "token_count" => record.read_context_change = context_size_in,
        _ if REPEATS.contains(&kind) => {}
        _ => record.keep_whole(),
    }
    let mut user_texts = UserTexts::default();
    for text in &typed {
        user_texts.add_if_users(text, Author::User);
    }
    record.prompt = user_texts.words().map(TypedPrompt::new);
}

fn context_size_in(line: &Object<'_>) -> Option<ContextChange> {
    let usage = line.object("payload").get("info").object().get("last_token_usage").object();
    match usage.get("input_tokens").integer()? {
        0 => None,
        tokens => Some(ContextChange::Size(tokens)),
    }
}

/// If the provider did the compaction, `message` is empty and the summary is encrypted.
fn read_compacted(record: &mut TranscriptRecord<'_>) {
    let summary = record.line.object("payload").get("message");
    record.parts.push(match summary.literal() {
        None | Some(b"") => RecordPart::OpaqueSummary,
        Some(_) => RecordPart::Value(Role::Summary, summary),
    });
    record.read_context_change = compaction_in;
}

fn compaction_in(line: &Object<'_>) -> Option<ContextChange> {
    let payload = line.object("payload");
    let summary = payload.get("message").string().filter(|text| !text.is_empty());
    let history = payload.get("replacement_history").blocks().unwrap_or_default();
    let kept = history.iter().filter(|item| matches!(item.word("role"), "user" | "assistant"));
    Some(ContextChange::Compacted {
        summary: summary.map(|text| models_part_of(&text).to_owned()),
        kept_texts: kept.map(|item| text_of(&item.whole.object())).collect(),
    })
}

/// A summary without the line that Codex puts before it.
fn models_part_of(summary: &str) -> &str {
    let mut text = summary.trim();
    if text.starts_with("Another language model started") {
        text = text.split_once('\n').map_or(text, |(_, rest)| rest).trim();
    }
    text.trim_start_matches("Summary:").trim()
}

fn calls_in<'a>(line: &'a Object<'a>) -> Vec<RecordedCall<'a>> {
    let item = line.object("payload");
    let call = |tool: &str, arguments| RecordedCall {
        tool: tool.to_owned(),
        id: item.word("call_id").to_owned(),
        folder: None,
        arguments,
    };
    match (item.word("type"), item.word("name")) {
        ("function_call", tool) => {
            let arguments = item.get("arguments").string().unwrap_or_default().into_bytes();
            let folder = Object::parse(&arguments).and_then(|it| it.get("workdir").string());
            vec![RecordedCall { folder, ..call(tool, Cow::Owned(arguments)) }]
        }
        ("local_shell_call", _) => vec![call("shell", Cow::Borrowed(item.get("action").bytes))],
        ("custom_tool_call", script::TOOL) => script::calls_in(&item.get("input").text()),
        ("custom_tool_call", tool) => vec![call(tool, Cow::Borrowed(item.whole.bytes))],
        _ => Vec::new(),
    }
}
