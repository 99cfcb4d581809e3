//! Reads messages in the form of Google's API, whose content is a list of parts.

use std::borrow::Cow;

use piton_core::history::Role;
use piton_core::wire::{Json, Object};

use super::{prompt, tools};
use crate::transcript::{
    Author, RecordPart, RecordedCall, RecordedResult, TranscriptRecord, TypedPrompt,
};

/// How a part starts that a prompt hook added.
const HOOK_CONTEXTS: [&str; 2] = ["<hook_context>", "<qwen:user-prompt-submit-context>"];
/// How the error starts for a call that was not carried out.
const NOT_RUN: [&str; 3] =
    ["Tool execution blocked: ", "Tool execution denied", "[Operation Cancelled]"];

/// The elements of the list under `key`, or none.
pub(crate) fn list_in<'a>(holder: &Object<'a>, key: &str) -> Vec<Object<'a>> {
    holder.get(key).blocks().unwrap_or_default()
}

/// The texts of some parts, without the model's thoughts.
pub(crate) fn texts_in(parts: &[Object<'_>]) -> Vec<String> {
    let said = parts.iter().filter(|part| !part.is_true("thought"));
    said.filter_map(|part| part.get("text").string()).collect()
}

/// Adds a prompt of the user. It has the same words as the prompt hook saw.
pub(crate) fn add_prompt<'a>(record: &mut TranscriptRecord<'a>, parts: &[Object<'a>], by: Author) {
    let mut texts = texts_in(parts);
    if texts.len() > 1 {
        texts.pop_if(|last| HOOK_CONTEXTS.iter().any(|start| last.starts_with(start)));
    }
    let joined = texts.concat();
    let words = prompt::typed_in(&joined).and_then(|typed| by.user_words(typed));
    add_with_words(record, parts, words);
}

/// Adds parts in the user's role, in which a person wrote only `words`.
pub(crate) fn add_with_words<'a>(
    record: &mut TranscriptRecord<'a>,
    parts: &[Object<'a>],
    words: Option<&str>,
) {
    let is_words = |part: &Object<'_>| {
        words.is_some_and(|words| part.get("text").string().is_some_and(|it| it.trim() == words))
    };
    let own_part = parts.iter().position(is_words);
    for (index, part) in parts.iter().enumerate() {
        add_part(record, part, if own_part == Some(index) { Role::User } else { Role::System });
    }
    if let Some(words) = words {
        record.prompt = Some(TypedPrompt::new(words.to_owned()));
        if own_part.is_none() {
            record.parts.push(RecordPart::EmbeddedPrompt(words.to_owned()));
        }
    }
}

/// Adds one part. A text that is no thought gets `role`.
pub(crate) fn add_part<'a>(record: &mut TranscriptRecord<'a>, part: &Object<'a>, role: Role) {
    record.header.is_message = true;
    let (text, call) = (part.get("text"), part.get("functionCall"));
    if text.literal().is_some() {
        add_text(record, if part.is_true("thought") { Role::Thinking } else { role }, text);
    } else if !call.is_empty() {
        add_call(record, &call.object());
    } else if !part.get("functionResponse").is_empty() {
        add_result(record, part);
    } else {
        record.parts.push(RecordPart::Value(Role::Record, part.whole));
    }
}

pub(crate) fn add_text<'a>(record: &mut TranscriptRecord<'a>, role: Role, text: Json<'a>) {
    if text.literal().is_some_and(|text| !text.is_empty()) {
        record.parts.push(RecordPart::Value(role, text));
    }
}

/// `call` has an `id`, a `name` and `args`.
pub(super) fn add_call<'a>(record: &mut TranscriptRecord<'a>, call: &Object<'a>) {
    let (id, tool, arguments) = (call.word("id"), call.word("name"), call.get("args"));
    record.parts.push(RecordPart::Call { id, tool, arguments });
}

/// Adds the part's `functionResponse`, if it has one.
pub(super) fn add_result<'a>(record: &mut TranscriptRecord<'a>, part: &Object<'a>) {
    let result = part.get("functionResponse").object();
    if result.is_empty() {
        return;
    }
    let (id, response) = (result.word("id"), result.get("response").object());
    let (error, output) = (response.get("error"), response.get("output"));
    let content = [error, output].into_iter().find(|it| !it.is_empty()).unwrap_or(response.whole);
    let is_error = !error.is_empty()
        || (result.word("name") == tools::SHELL && tools::reports_failure(&output.text()));
    let error = error.literal().unwrap_or_default();
    record.parts.push(RecordPart::Result { id, content, is_error });
    record.results.push(RecordedResult {
        call: id.to_owned(),
        response: response.whole,
        content,
        is_error,
        is_refused: NOT_RUN.iter().any(|start| error.starts_with(start.as_bytes())),
    });
}

/// `folder_key` is the argument that names the folder of a command.
pub(crate) fn recorded_call<'a>(call: &Object<'a>, folder_key: &str) -> RecordedCall<'a> {
    let (tool, arguments) = (call.word("name"), call.get("args"));
    RecordedCall {
        tool: tool.to_owned(),
        id: call.word("id").to_owned(),
        folder: if tool == tools::SHELL {
            arguments.object().get(folder_key).string()
        } else {
            None
        },
        arguments: Cow::Borrowed(arguments.bytes),
    }
}
