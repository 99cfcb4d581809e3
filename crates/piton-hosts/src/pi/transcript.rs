//! Reads the lines of pi's session files.
//!
//! The lines form a tree, since the user can go back and branch off. They are read in the order in
//! which they were written, so what was said on any branch counts. A fork copies its past.

use std::borrow::Cow;
use std::path::PathBuf;

use piton_core::history::Role;
use piton_core::own_output::reason::ASKS;
use piton_core::wire::Object;

use crate::transcript::{
    Author, ContextChange, RecordPart, RecordedCall, RecordedResult, TranscriptFormat,
    TranscriptRecord, TypedPrompt, UserTexts, id_hash, texts_of,
};
use crate::{Host, UserEnvironment};

pub(super) static FORMAT: TranscriptFormat = TranscriptFormat {
    read,
    folders,
    compaction_marks: &["\"firstKeptEntryId\""],
    refusal_marks: &[],
};

/// Types of line that the model never sees. `custom` holds an extension's state.
const BOOKKEEPING: [&str; 7] = [
    "context_edit", "custom", "label", "model_change", "session_info", "thinking_level_change",
    "usage",
];

fn folders(env: &UserEnvironment) -> Vec<PathBuf> {
    let usual = super::Pi.user_dir(env).map(|folder| folder.join("sessions"));
    usual.into_iter().chain(env.folder("PI_CODING_AGENT_SESSION_DIR")).collect()
}

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    let kind = line.word("type");
    let is_header = kind == "session" && !line.get("cwd").is_empty();
    // The root's parent is null.
    let is_entry = !line.get("parentId").bytes.is_empty();
    if !is_header && !is_entry {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    record.header.id = id_hash(line.get("id"));
    match kind {
        "session" => {
            record.header.session = line.get("id").string();
            record.header.folder = line.get("cwd").string();
            record.header.is_message = true;
        }
        "message" => read_message(&mut record),
        "custom_message" => record.parts.push(RecordPart::Value(Role::System, line.get("content"))),
        "compaction" => {
            record.parts.push(RecordPart::Value(Role::Summary, line.get("summary")));
            record.read_context_change = compaction_in;
        }
        "branch_summary" => record.parts.push(RecordPart::Value(Role::System, line.get("summary"))),
        _ if BOOKKEEPING.contains(&kind) => {}
        _ => record.keep_whole(),
    }
    Some(record)
}

fn read_message(record: &mut TranscriptRecord<'_>) {
    let message = record.line.object("message");
    let mut user_texts = UserTexts::default();
    match message.word("role") {
        "user" => {
            for text in texts_of(message) {
                if let Some(words) = Author::User.user_words(&typed_part(&text)) {
                    user_texts.add(&text, words);
                }
            }
            record.prompt = user_texts.words().map(TypedPrompt::new);
        }
        "assistant" => {
            record.is_reply = true;
            record.ends_turn = message.word("stopReason") == "stop";
            record.is_interruption = message.word("stopReason") == "aborted";
            record.read_calls = calls_in;
        }
        "toolResult" => record.results.push(RecordedResult {
            call: message.word("toolCallId").to_owned(),
            response: message.get("details"),
            content: message.get("content"),
            is_error: message.is_true("isError"),
            is_refused: is_blocked(message),
        }),
        // The system prompt and the tools' schemas.
        "system" => return,
        "custom" => {}
        _ => return record.keep_whole(),
    }
    record.add_message(Cow::Borrowed(message), user_texts, Role::System);
}

/// True for the result of a call that Piton asked about, and that the user did not agree to.
fn is_blocked(result: &Object<'_>) -> bool {
    result.is_true("isError") && texts_of(result).first().is_some_and(|text| text.starts_with(ASKS))
}

/// What the user typed, without the skill or the files that pi has put before it.
pub(super) fn typed_part(prompt: &str) -> Cow<'_, str> {
    if let Some((name, rest)) =
        prompt.strip_prefix("<skill name=\"").and_then(|it| it.split_once('"'))
        && let Some((_, words)) = rest.rsplit_once("\n</skill>")
    {
        return format!("/skill:{name} {}", words.trim()).trim_end().to_owned().into();
    }
    let after_files = prompt.rsplit_once("</file>\n").filter(|_| prompt.contains("<file name=\""));
    after_files.map_or(prompt, |(_, words)| words).into()
}

fn calls_in<'a>(line: &'a Object<'a>) -> Vec<RecordedCall<'a>> {
    let blocks = line.object("message").blocks("content").iter();
    let calls = blocks.filter(|block| block.word("type") == "toolCall").map(|call| RecordedCall {
        tool: call.word("name").to_owned(),
        id: call.word("id").to_owned(),
        folder: None,
        arguments: Cow::Borrowed(call.get("arguments").bytes),
    });
    calls.collect()
}

fn compaction_in(line: &Object<'_>) -> Option<ContextChange> {
    let first_kept = id_hash(line.get("firstKeptEntryId"));
    Some(ContextChange::KeptFrom { summary: line.get("summary").string(), first_kept })
}
