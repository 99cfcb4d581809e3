//! Reads the lines of Copilot's transcripts. Each is an event, with a `type` and its `data`. A
//! subagent's events are in the same file, and have an `agentId`.

use std::borrow::Cow;

use piton_core::history::Role;
use piton_core::wire::{Json, Object};
use serde_json::{Value, json};

use super::protocol::is_hosts_prompt;
use super::sessions;
use crate::transcript::{
    Author, ContextChange, RecordPart, RecordedCall, RecordedResult, TranscriptFormat,
    TranscriptRecord, TypedPrompt, UserTexts, id_hash,
};

pub(crate) static FORMAT: TranscriptFormat = TranscriptFormat {
    read,
    folders: |env| Vec::from_iter(sessions::folder(env)),
    compaction_marks: &["\"session.compaction_start\""],
    // An answer to a question is read at the same time as a refusal's comment.
    refusal_marks: &["\"denied-interactively-by-user\"", "\"human_response.recorded\""],
};

/// The first word of an event's type.
const FAMILIES: &[&str] = &[
    "assistant", "hook", "human_response", "permission", "session", "skill", "subagent", "system",
    "tool", "user",
];

/// Events that only repeat others or keep count. The archive keeps every other type.
const BOOKKEEPING: &[&str] = &[
    "assistant.turn_end", "assistant.turn_start", "hook.end", "hook.start", "permission.requested",
    "session.shutdown", "session.usage_checkpoint", "session.usage_record", "tool.execution_start",
];

/// Beside its summary, a compaction keeps at least this many bytes of the user's latest prompts.
const KEPT_PROMPTS_LEN: usize = 24_000;

fn read<'a>(line: &'a Object<'a>) -> Option<TranscriptRecord<'a>> {
    let (kind, data) = (line.word("type"), line.object("data"));
    let has_family = kind.split_once('.').is_some_and(|(family, _)| FAMILIES.contains(&family));
    if line.get("data").is_empty() || !(has_family || kind == "abort") {
        return None;
    }
    let mut record = TranscriptRecord::new(line);
    record.header.id = id_hash(line.get("id"));
    record.header.subagent = line.get("agentId").string();
    match kind {
        "session.start" | "session.resume" => read_start(&mut record),
        "user.message" => read_user(&mut record),
        "assistant.message" => read_assistant(&mut record),
        "tool.execution_complete" => read_result(&mut record),
        "permission.completed" => read_permission(&mut record),
        "human_response.recorded" => read_answer(&mut record),
        "assistant.reasoning" => add_text(&mut record, Role::Thinking, data.get("content")),
        "system.message" | "system.notification" => {
            add_text(&mut record, Role::System, data.get("content"));
        }
        "session.compaction_start" => record.read_context_change = |_| Some(ContextChange::Began),
        "session.compaction_complete" if data.is_true("success") => {
            record.read_context_change = compaction_in;
            add_text(&mut record, Role::Summary, data.get("summaryContent"));
        }
        "abort" => {
            record.is_interruption = true;
            record.keep_as_bookkeeping();
        }
        _ if BOOKKEEPING.contains(&kind) => {}
        _ => record.keep_whole(),
    }
    Some(record)
}

fn add_text<'a>(record: &mut TranscriptRecord<'a>, role: Role, text: Json<'a>) {
    if text.literal().is_some_and(|text| !text.is_empty()) {
        record.parts.push(RecordPart::Value(role, text));
    }
}

fn read_start(record: &mut TranscriptRecord<'_>) {
    let (data, header) = (record.line.object("data"), &mut record.header);
    let context = data.get("context").object();
    header.session = data.get("sessionId").string();
    header.folder = context.get("cwd").string();
    header.branch = context.get("branch").string();
    header.is_message = true;
}

/// `content` is what was typed, without what Copilot and hooks add. Whatever no person sent has a
/// `source`, apart from a hook's reason for holding a turn.
fn read_user(record: &mut TranscriptRecord<'_>) {
    let data = record.line.object("data");
    let text = data.get("content").string().unwrap_or_default();
    let is_typed = matches!(data.word("source"), "" | "user")
        && record.header.subagent.is_none()
        && !is_hosts_prompt(&text);
    let author = if is_typed { Author::User } else { Author::Host };
    let is_queued = data.word("delivery") == "steering";
    record.header.is_message = true;
    record.prompt = author
        .user_words(&text)
        .map(|words| TypedPrompt { is_queued, ..TypedPrompt::new(words.to_owned()) });
    let role = if record.prompt.is_some() { Role::User } else { Role::System };
    add_text(record, role, data.get("content"));
}

fn read_assistant(record: &mut TranscriptRecord<'_>) {
    let data = record.line.object("data");
    record.header.is_message = true;
    record.is_reply = true;
    add_text(record, Role::Thinking, data.get("reasoningText"));
    if data.get("content").literal().is_some_and(|text| !text.is_empty()) {
        record.add_message(Cow::Borrowed(data), UserTexts::default(), Role::Assistant);
    }
    let requests = requests_in(record.line);
    record.ends_turn = requests.is_empty();
    record.read_calls = calls_in;
    record.parts.extend(requests.iter().map(|request| RecordPart::Call {
        id: request.word("toolCallId"),
        tool: request.word("name"),
        arguments: request.get("arguments"),
    }));
}

fn requests_in<'a>(line: &Object<'a>) -> Vec<Object<'a>> {
    line.object("data").get("toolRequests").blocks().unwrap_or_default()
}

fn calls_in<'a>(line: &'a Object<'a>) -> Vec<RecordedCall<'a>> {
    let calls = requests_in(line).into_iter().map(|request| RecordedCall {
        tool: request.get("name").string().unwrap_or_default(),
        id: request.word("toolCallId").to_owned(),
        folder: None,
        arguments: Cow::Borrowed(request.get("arguments").bytes),
    });
    calls.collect()
}

fn read_result(record: &mut TranscriptRecord<'_>) {
    let data = record.line.object("data");
    let (id, response, error) =
        (data.word("toolCallId"), data.get("result"), data.get("error").object());
    let is_success = data.is_true("success");
    let content = if is_success { response.object().get("content") } else { error.get("message") };
    let exit_code = data.get("shellExecution").object().get("exitCode");
    let is_error = !is_success || !matches!(exit_code.bytes, b"" | b"0" | b"null");
    let is_refused = matches!(error.word("code"), "denied" | "rejected");
    record.header.is_message = true;
    record.parts.push(RecordPart::Result { id, content, is_error });
    record.results.push(RecordedResult {
        call: id.into(),
        response,
        content,
        is_error,
        is_refused,
    });
}

/// Takes what the user typed on refusing a call.
fn read_permission(record: &mut TranscriptRecord<'_>) {
    let result = record.line.object("data").get("result").object();
    if result.word("kind") == "denied-interactively-by-user" {
        add_comment(record, Vec::from_iter(result.get("feedback").string()), true);
    }
}

/// Takes what the user typed in answer to a question. A text that the question itself holds is one
/// of its options, and so the agent's.
fn read_answer(record: &mut TranscriptRecord<'_>) {
    record.keep_whole();
    let data = record.line.object("data");
    let Ok(response) = serde_json::from_slice::<Value>(data.get("response").bytes) else { return };
    if data.word("actor") != "human_response" {
        return;
    }
    let offered = json!([response["requestedSchema"], response["choices"]]).to_string();
    let fields = response["content"].as_object().into_iter().flat_map(|fields| fields.values());
    let answers = fields.chain([&response["answer"], &response["feedback"]]);
    let typed = answers.filter(|answer| !offered.contains(&answer.to_string()));
    add_comment(record, typed.filter_map(Value::as_str).map(str::to_owned).collect(), false);
}

/// Adds words that the user typed about the call that the line names.
fn add_comment(record: &mut TranscriptRecord<'_>, texts: Vec<String>, is_refused: bool) {
    let text = texts.join("\n");
    let Some(words) = Author::User.user_words(&text) else { return };
    record.header.is_message = true;
    record.parts.push(RecordPart::EmbeddedPrompt(words.to_owned()));
    record.prompt = Some(TypedPrompt::new(words.to_owned()));
    record.results.push(RecordedResult {
        call: record.line.object("data").word("toolCallId").to_owned(),
        response: Json::default(),
        content: Json::default(),
        is_error: is_refused,
        is_refused,
    });
}

fn compaction_in(line: &Object<'_>) -> Option<ContextChange> {
    let data = line.object("data");
    let trigger = data.get("trigger").string();
    Some(ContextChange::Finished {
        trigger: trigger.map(|it| if it == "threshold" { "auto".to_owned() } else { it }),
        tokens_before: data.get("preCompactionTokens").integer(),
        summary: data.get("summaryContent").string()?,
        kept_prompts_len: KEPT_PROMPTS_LEN,
    })
}
