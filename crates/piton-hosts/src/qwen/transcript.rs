//! Reads the lines of Qwen Code's transcripts, which have Claude Code's fields around messages in
//! the form of Google's API.

use std::path::PathBuf;

use piton_core::history::Role;
use piton_core::wire::Object;

use super::Qwen;
use crate::gemini::SUMMARY_RECEIPT;
use crate::gemini::parts::{self, list_in};
use crate::transcript::{Author, ContextChange, TranscriptFormat, TranscriptRecord, id_hash};
use crate::{Host, UserEnvironment};

pub(super) static FORMAT: TranscriptFormat = TranscriptFormat {
    read,
    folders,
    compaction_marks: &["\"chat_compression\""],
    // Some prompts reach no hook, such as those typed during a turn, and must hold for the next call.
    refusal_marks: &["\"type\":\"user\""],
};

/// Subtypes of `system` lines that only repeat messages or keep count.
const BOOKKEEPING: [&str; 5] = [
    "agent_bootstrap", "at_command", "attribution_snapshot", "file_history_snapshot",
    "ui_telemetry",
];
/// How the sentences start that follow the model's summary.
const SUMMARY_ENDING: &str = "Resume the prior task using the summary above.";

fn folders(env: &UserEnvironment) -> Vec<PathBuf> {
    let folder = env.folder("QWEN_RUNTIME_DIR").or_else(|| Qwen.user_dir(env));
    Vec::from_iter(folder.map(|folder| folder.join("projects")))
}

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    let (kind, message) = (line.word("type"), line.object("message"));
    let is_own = message.get("parts").bytes.starts_with(b"[")
        || (kind == "system" && !line.get("systemPayload").is_empty());
    if !is_own {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    record.header.session = line.get("sessionId").string();
    record.header.parent = line.object("forkedFrom").get("sessionId").string();
    record.header.folder = line.get("cwd").string();
    record.header.branch = line.get("gitBranch").string();
    record.header.id = id_hash(line.get("uuid"));
    if line.is_true("isSidechain") {
        record.header.subagent = line.get("agentId").string().or(Some("subagent".into()));
    }
    let is_users = matches!(line.word("provenance"), "" | "real_user");
    match (kind, line.word("subtype")) {
        ("user", "") if is_users => parts::add_prompt(&mut record, &parts_of(line), Author::User),
        ("user", "mid_turn_user_message") if is_users => read_queued(&mut record),
        ("assistant", _) => read_assistant(&mut record),
        ("user" | "tool_result", _) => {
            parts::add_with_words(&mut record, &parts_of(line), None);
            if line.object("toolCallResult").word("executionStatus") == "not_started" {
                record.results.iter_mut().for_each(|result| result.is_refused = true);
            }
        }
        (_, "chat_compression") => read_compression(&mut record),
        (_, subtype) if BOOKKEEPING.contains(&subtype) => {}
        _ => record.keep_whole(),
    }
    Some(record)
}

/// A prompt that was typed while the agent worked. The message has the host's words around it.
fn read_queued(record: &mut TranscriptRecord<'_>) {
    let line = record.line;
    let typed = line.object("systemPayload").get("displayText").string().unwrap_or_default();
    let words = Author::User.user_words(typed.trim());
    parts::add_with_words(record, &parts_of(line), words);
    if let Some(prompt) = &mut record.prompt {
        prompt.is_queued = true;
    }
}

fn read_assistant(record: &mut TranscriptRecord<'_>) {
    record.is_reply = true;
    for part in &parts_of(record.line) {
        parts::add_part(record, part, Role::Assistant);
    }
    record.read_calls = |line| {
        let content = parts_of(line).into_iter();
        let calls = content.map(|part| part.get("functionCall")).filter(|call| !call.is_empty());
        calls.map(|call| parts::recorded_call(&call.object(), "directory")).collect()
    };
}

/// The line holds the whole new history. One that only shortens results has no summary.
fn read_compression(record: &mut TranscriptRecord<'_>) {
    let payload = record.line.object("systemPayload");
    let [summary, receipt, ..] = &list_in(payload, "compressedHistory")[..] else { return };
    if text_of(receipt) != SUMMARY_RECEIPT {
        return;
    }
    for part in list_in(summary, "parts") {
        parts::add_part(record, &part, Role::Summary);
    }
    record.context_size = payload.get("info").object().get("originalTokenCount").integer();
    record.read_context_change = |line| {
        let history = list_in(line.object("systemPayload"), "compressedHistory");
        let summary = text_of(history.first()?);
        let end = summary.rfind(SUMMARY_ENDING).unwrap_or(summary.len());
        Some(ContextChange::Compacted {
            summary: Some(summary[..end].trim().to_owned()),
            kept_texts: history.iter().skip(2).map(text_of).collect(),
        })
    };
}

fn parts_of<'a>(line: &Object<'a>) -> Vec<Object<'a>> {
    list_in(line.object("message"), "parts")
}

fn text_of(message: &Object<'_>) -> String {
    parts::texts_in(&list_in(message, "parts")).join("\n")
}
