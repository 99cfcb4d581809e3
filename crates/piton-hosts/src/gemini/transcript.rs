//! Reads the lines of Gemini CLI's transcripts.
//!
//! The file is a log of changes. A message of the model is written again whenever one of its calls
//! makes progress. A compression writes its summary, then a copy of each message that it keeps,
//! under a new id, and then a `$patch` line that removes the originals.

use std::fs;
use std::path::{Path, PathBuf};

use piton_core::history::Role;
use piton_core::wire::Object;

use super::parts::{self, list_in};
use super::{Gemini, SUMMARY_RECEIPT};
use crate::transcript::{
    Author, ContextChange, Copying, RecordHeader, RecordPart, TranscriptFormat, TranscriptRecord,
    TypedPrompt, id_hash,
};
use crate::{Host, UserEnvironment};

pub(super) static FORMAT: TranscriptFormat =
    TranscriptFormat { read, folders, compaction_marks: &[SUMMARY_RECEIPT], refusal_marks: &[] };

/// The keys of the lines that amend others.
const AMENDMENTS: [&str; 3] = ["$set", "$patch", "$rewindTo"];

/// Each project has a folder in `tmp`, which holds other logs too.
fn folders(env: &UserEnvironment) -> Vec<PathBuf> {
    let projects = Gemini.user_dir(env).and_then(|folder| fs::read_dir(folder.join("tmp")).ok());
    let projects = projects.into_iter().flatten().flatten();
    let mut folders = Vec::from_iter(projects.map(|project| project.path().join("chats")));
    folders.sort();
    folders
}

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    let kind = line.word("type");
    let is_message = matches!(kind, "user" | "gemini" | "info" | "warning" | "error")
        && !line.get("id").is_empty()
        && (kind == "gemini" || !line.get("content").is_empty())
        && line.get("sessionId").is_empty()
        && line.get("role").is_empty();
    let is_amendment = kind.is_empty() && AMENDMENTS.iter().any(|key| !line.get(key).is_empty());
    let is_start =
        kind.is_empty() && !line.get("projectHash").is_empty() && line.get("messages").is_empty();
    if !(is_message || is_amendment || is_start) {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    record.header.id = id_hash(line.get("id"));
    record.header.repeats_calls = true;
    match kind {
        _ if is_start => read_start(&mut record),
        _ if is_amendment => record.header.copying = Some(Copying::Ends),
        "user" => read_user(&mut record),
        "gemini" => read_reply(&mut record),
        _ => record.parts.push(RecordPart::Value(Role::System, line.get("content"))),
    }
    Some(record)
}

fn read_start(record: &mut TranscriptRecord<'_>) {
    let (line, header) = (record.line, &mut record.header);
    header.session = line.get("sessionId").string();
    header.time = line.word("startTime").parse().ok().map(jiff::Timestamp::as_microsecond);
    header.is_message = true;
    if line.word("kind") == "subagent" {
        header.subagent.clone_from(&header.session);
    }
    header.complete_from_path = Some(complete_from_path);
}

/// A session's file is in `PROJECT/chats`, and its subagents' are in `PROJECT/chats/SESSION`.
fn complete_from_path(header: &mut RecordHeader, path: &Path) {
    let mut folders = path.ancestors().skip(1);
    if header.subagent.is_some() {
        let session = folders.next().and_then(Path::file_name);
        header.session = session.map(|name| name.to_string_lossy().into_owned());
    }
    let root = folders.nth(1).and_then(|it| fs::read_to_string(it.join(".project_root")).ok());
    header.folder = root.map(|root| root.trim().to_owned());
}

fn read_user(record: &mut TranscriptRecord<'_>) {
    let line = record.line;
    let content = line.blocks("content");
    if content.is_empty() {
        // Older versions give a prompt as a string.
        let text = line.get("content");
        let words = text.string().filter(|text| Author::Unmarked.user_words(text).is_some());
        parts::add_text(record, if words.is_some() { Role::User } else { Role::System }, text);
        record.prompt = words.map(TypedPrompt::new);
    } else if is_summary(content) {
        record.header.copying = Some(Copying::Starts);
        record.read_context_change = |line| {
            let summary = Some(parts::texts_in(line.blocks("content")).concat());
            Some(ContextChange::Compacted { summary, kept_texts: Vec::new() })
        };
        parts::add_part(record, &content[0], Role::Summary);
    } else if content.iter().any(|part| !part.get("functionResponse").is_empty()) {
        parts::add_with_words(record, content, None);
    } else {
        parts::add_prompt(record, content, Author::Unmarked);
    }
}

/// The model may write more around the snapshot that it was asked for.
fn is_summary(content: &[Object<'_>]) -> bool {
    let [part] = content else { return false };
    let text = part.get("text").string().unwrap_or_default();
    text.contains("<state_snapshot>") && text.contains("</state_snapshot>")
}

fn read_reply(record: &mut TranscriptRecord<'_>) {
    let line = record.line;
    let content = line.blocks("content");
    if line.get("model").is_empty() && parts::texts_in(content) == [SUMMARY_RECEIPT] {
        // It is one of the copies, unless the summary before it had no known form.
        record.header.copying = Some(Copying::Starts);
        record.follows_summary = true;
        record.read_context_change =
            |_| Some(ContextChange::Compacted { summary: None, kept_texts: Vec::new() });
        return;
    }
    record.is_reply = true;
    record.header.is_message = true;
    record.context_size = line.object("tokens").get("input").integer();
    for thought in list_in(line, "thoughts") {
        parts::add_text(record, Role::Thinking, thought.get("description"));
    }
    parts::add_text(record, Role::Assistant, line.get("content"));
    for part in content {
        parts::add_part(record, part, Role::Assistant);
    }
    for call in &list_in(line, "toolCalls") {
        parts::add_call(record, call);
        for part in list_in(call, "result") {
            parts::add_result(record, &part);
        }
    }
    record.read_calls = |line| {
        list_in(line, "toolCalls")
            .iter()
            .map(|call| parts::recorded_call(call, "dir_path"))
            .collect()
    };
}
