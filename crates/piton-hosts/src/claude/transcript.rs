//! Reads the lines of Claude Code's transcripts.
//!
//! Most of what has the `user` role in them was not written by a person, and some of what a person
//! wrote has no `user` line: a queued prompt, an answer to a question, and the reason for refusing
//! a tool call.

use std::borrow::Cow;
use std::path::Path;

use piton_core::history::Role;
use piton_core::wire::Object;

use super::records;
use crate::Host;
use crate::dialogue::{self, PromptSource};
use crate::json_fields::JsonFields;
use crate::transcript::{
    Author, ContextChange, Copying, RecordPart, RecordedCall, RecordedResult, TranscriptFormat,
    TranscriptRecord, TypedPrompt, UserTexts, id_hash, is_interruption, text_of, texts_of,
};

pub(crate) static FORMAT: TranscriptFormat = TranscriptFormat {
    read,
    folders: |env| {
        Vec::from_iter(super::ClaudeCode.user_dir(env).map(|folder| folder.join("projects")))
    },
    compaction_marks: &["\"compact_boundary\"", "\"isCompactSummary\""],
    refusal_marks: &["\"toolDenialKind\"", "\"feedbackTyped\""],
};

/// Types of line that only repeat messages or keep count. The archive keeps every other type.
const REPEATS: &[&str] = &[
    "file-history-snapshot", "last-prompt", "permission-mode", "progress", "queue-operation",
    "tools-used",
];

/// How the sentences start that Claude Code adds after the model's summary.
const SUMMARY_ENDINGS: &[&str] = &[
    "If you need specific details from before compaction",
    "Please continue the conversation from where",
    "Continue the conversation from where",
    "The messages after this summary are",
];

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    let (kind, session) = (line.word("type"), line.get("sessionId").string());
    let is_repeat = REPEATS.contains(&kind) || kind.starts_with("api-request");
    let is_known = is_repeat || matches!(kind, "user" | "assistant" | "attachment" | "system");
    let is_plain_message = !line.word("role").is_empty();
    if is_plain_message || (!is_known && session.is_none()) {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    record.header.session = session;
    record.header.folder = line.get("cwd").string();
    record.header.branch = line.get("gitBranch").string();
    record.header.id = id_hash(line.get("uuid"));
    if matches!(kind, "user" | "assistant") {
        record.header.parent = parent_named_in(line);
    }
    if line.is_true("isSidechain") {
        record.header.subagent = Some(subagent_named_in(line));
    }
    record.header.copying = Some(Copying::Ends);
    match (kind, line.word("subtype")) {
        // After a plugin's compaction, the messages that it kept are written again.
        _ if !line.get("copyOf").is_empty() => read_copy(&mut record),
        ("user", _) if line.word("rowSource") == "hook" => read_plugin_message(&mut record),
        ("user", _) if line.is_true("isCompactSummary") => read_summary(&mut record),
        ("user", _) => read_user(&mut record),
        ("assistant", _) => read_assistant(&mut record),
        ("attachment", _) => read_attachment(&mut record),
        ("system", "stop_hook_summary" | "turn_duration") => record.ends_turn = true,
        ("system", "compact_boundary") => {
            record.read_context_change = boundary_in;
            records::add(&mut record, line);
        }
        ("system", "scheduled_task_fire") => {
            record.scheduled_job = Some(line.whole);
            records::add(&mut record, line);
        }
        ("progress", _) if line.object("data").word("type") == "agent_progress" => {
            read_subagent_progress(&mut record);
        }
        _ if is_repeat => {}
        _ => records::add(&mut record, line),
    }
    Some(record)
}

fn read_user(record: &mut TranscriptRecord<'_>) {
    let (line, message) = (record.line, record.line.object("message"));
    let texts = texts_of(message);
    record.is_interruption = texts.iter().any(|text| is_interruption(text));
    let user_texts = user_texts(&texts, author_of(line));
    let mut words = Vec::from_iter(user_texts.words());
    record.add_message(Cow::Borrowed(message), user_texts, Role::System);
    for block in message.blocks("content").iter().filter(|it| it.word("type") == "tool_result") {
        record.results.push(RecordedResult {
            call: block.word("tool_use_id").to_owned(),
            response: line.get("toolUseResult"),
            content: block.get("content"),
            is_error: block.is_true("is_error"),
            is_refused: !line.word("toolDenialKind").is_empty(),
        });
    }
    let response = line.object("toolUseResult");
    if !response.get("questions").is_empty() && line.get("mcpMeta").is_empty() {
        let typed = dialogue::typed_in(&JsonFields::lenient(response.whole.bytes));
        record.parts.extend(typed.into_iter().map(RecordPart::EmbeddedPrompt));
    }

    // What the user typed when refusing a tool call, which no hook reports. The call's result
    // quotes it too, but a tool could forge that.
    if line.is_true("feedbackTyped")
        && let Some(feedback) = line.get("userFeedback").string()
        && let Some(reason) = Author::User.user_words(&feedback)
        && !words.iter().any(|said| said == reason)
    {
        words.push(reason.to_owned());
        record.parts.push(RecordPart::EmbeddedPrompt(reason.to_owned()));
    }
    if !words.is_empty() {
        let turn = line.get("promptId").string();
        // Versions that tell a typed turn from a scheduled one say so in this field.
        let source = match line.word("turnOrigin") {
            "human" => PromptSource::Person,
            _ => PromptSource::Unknown,
        };
        record.prompt = Some(TypedPrompt { turn, source, ..TypedPrompt::new(words.join("\n")) });
    }
}

fn read_assistant(record: &mut TranscriptRecord<'_>) {
    let message = record.line.object("message");
    record.is_reply = true;
    record.ends_turn = message.word("stop_reason") == "end_turn";
    record.read_calls = calls_in;
    record.add_message(Cow::Borrowed(message), UserTexts::default(), Role::System);
}

fn read_summary(record: &mut TranscriptRecord<'_>) {
    let message = record.line.object("message");
    let writer = session_named_in(&text_of(message));
    if writer.is_some() && writer != record.header.session {
        record.header.parent = writer;
    }
    record.read_context_change = |line| {
        let summary = text_of(line.object("message"));
        Some(ContextChange::Summary(models_part_of(&summary).to_owned()))
    };
    record.add_message(Cow::Borrowed(message), UserTexts::default(), Role::Summary);
}

/// A message that a plugin made: a summary, such as Piton's digest, or a result that it shortened.
fn read_plugin_message(record: &mut TranscriptRecord<'_>) {
    if !texts_of(record.line.object("message")).is_empty() {
        read_summary(record);
        record.header.copying = Some(Copying::Starts);
    }
}

fn read_copy(record: &mut TranscriptRecord<'_>) {
    (record.header.is_copy, record.header.copying) = (true, None);
    let message = Cow::Borrowed(record.line.object("message"));
    record.add_message(message, UserTexts::default(), Role::System);
}

fn read_attachment(record: &mut TranscriptRecord<'_>) {
    let attachment = record.line.object("attachment");
    if attachment.is_empty() {
        return record.keep_whole();
    }
    if attachment.word("type") != "queued_command" {
        return records::add(record, attachment);
    }
    let is_prompt = matches!(attachment.word("commandMode"), "" | "prompt");
    let author = if is_prompt { author_of(attachment) } else { Author::Host };
    let prompt = attachment.get("prompt");
    let words;
    if let Some(text) = prompt.string() {
        words = user_texts(&[text], author).words();
        let role = if words.is_some() { Role::User } else { Role::System };
        record.parts.push(RecordPart::Value(role, prompt));
    } else {
        // A prompt with an image is a list of blocks.
        let blocks = prompt.blocks().unwrap_or_default();
        let texts = Vec::from_iter(blocks.iter().filter_map(|block| block.get("text").string()));
        words = user_texts(&texts, author).words();
        record.parts.push(RecordPart::Bookkeeping(attachment.whole));
        record.parts.extend(words.clone().map(RecordPart::EmbeddedPrompt));
    }
    let turn = record.line.get("promptId").string();
    record.prompt =
        words.map(|text| TypedPrompt { turn, is_queued: true, ..TypedPrompt::new(text) });
}

/// Older versions keep a subagent's messages in its parent's file, each inside a `progress` line.
fn read_subagent_progress(record: &mut TranscriptRecord<'_>) {
    let data = record.line.object("data");
    let inner_line = Object::parse_nested(data.get("message").bytes).unwrap_or_default();
    record.header.subagent = Some(subagent_named_in(data));
    record.header.id = id_hash(inner_line.get("uuid")).or(record.header.id);
    let message = Cow::Owned(inner_line.object("message").clone());
    record.add_message(message, UserTexts::default(), Role::System);
}

/// The session in which a line was first written. A fork copies `requestSessionId` unchanged.
fn parent_named_in(line: &Object<'_>) -> Option<String> {
    let forked_from = line.object("forkedFrom").get("sessionId").string();
    forked_from.or_else(|| line.get("requestSessionId").string())
}

fn subagent_named_in(holder: &Object<'_>) -> String {
    holder.get("agentId").string().unwrap_or_else(|| "subagent".to_owned())
}

/// Who wrote a `user` line or a queued prompt. Older versions mark only `isMeta`.
fn author_of(holder: &Object<'_>) -> Author {
    let origin = holder.get("origin").object();
    match (origin.word("kind"), holder.word("promptSource")) {
        _ if holder.is_true("isMeta") => Author::Host,
        _ if !holder.get("scheduledTaskId").is_empty() => Author::Host,
        (_, "system") => Author::Host,
        ("", "") => Author::Unmarked,
        ("" | "human", _) => Author::User,
        _ => Author::Host,
    }
}

fn user_texts(blocks: &[String], author: Author) -> UserTexts {
    let mut user_texts = UserTexts::default();
    for block in blocks {
        match slash_command(block) {
            Some(typed) if author != Author::Host => user_texts.add(block, &typed),
            _ => user_texts.add_if_users(block, author),
        }
    }
    user_texts
}

/// A custom command as the user typed it and the prompt hook saw it: `/name arguments`. Built-in
/// commands such as `/exit` start with `<command-name>` instead, and are not prompts.
fn slash_command(text: &str) -> Option<String> {
    if !text.starts_with("<command-message>") {
        return None;
    }
    let element = |name: &str| {
        Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
    };
    Some(format!("{} {}", element("command-name")?, element("command-args").unwrap_or_default()))
}

fn calls_in<'a>(line: &'a Object<'a>) -> Vec<RecordedCall<'a>> {
    let blocks = line.object("message").blocks("content").iter();
    let calls = blocks.filter(|block| block.word("type") == "tool_use").map(|block| RecordedCall {
        tool: block.get("name").string().unwrap_or_default(),
        id: block.word("id").to_owned(),
        folder: line.get("cwd").string(),
        arguments: Cow::Borrowed(block.get("input").bytes),
    });
    calls.collect()
}

fn boundary_in(line: &Object<'_>) -> Option<ContextChange> {
    let metadata = line.object("compactMetadata");
    let kept = metadata.get("preservedMessages").object().get("uuids").blocks().unwrap_or_default();
    let ids = kept.iter().map(|id| id.whole);
    Some(ContextChange::Boundary {
        trigger: metadata.get("trigger").string(),
        tokens_before: metadata.get("preTokens").integer(),
        kept_ids: ids.filter_map(id_hash).collect(),
    })
}

/// The session whose transcript a summary points to. Claude Code appends that path to the summary.
fn session_named_in(summary: &str) -> Option<String> {
    let (_, rest) = summary.rsplit_once("read the full transcript at: ")?;
    Some(Path::new(rest.lines().next()?).file_stem()?.to_str()?.to_owned())
}

/// A summary without the words that Claude Code puts around it.
fn models_part_of(summary: &str) -> &str {
    let mut text = summary.trim();
    if text.starts_with("This session is being continued") {
        text = text.split_once('\n').map_or(text, |(_, rest)| rest).trim();
    }
    if text.starts_with("<system-reminder>") {
        text = text.split_once("</system-reminder>").map_or(text, |(_, rest)| rest).trim();
    }
    let end = SUMMARY_ENDINGS.iter().filter_map(|ending| text.rfind(ending)).min();
    text[..end.unwrap_or(text.len())].trim_start_matches("Summary:").trim()
}
