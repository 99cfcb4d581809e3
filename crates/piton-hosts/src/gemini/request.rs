//! Puts the brief into a request that lacks it, at the `BeforeModel` event.
//!
//! The event shows the text of every message. The host rebuilds each message that the reply
//! repeats, which loses the signatures of its texts, and leaves those after them as they are. The
//! reply therefore has only the first message, which the model never wrote.

use memchr::memmem;
use piton_core::LossyString;
use piton_core::own_output::brief::{ARCHIVE_HINT, TASK};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::SUMMARY_RECEIPT;
use crate::hook::JsonFields;

/// Only the main agent's history starts with this. No other event can brief a subagent.
const MAIN_OPENING: &str = "<session_context>";

/// A whole brief that follows a compression has one of these, and an update has neither.
const WHOLE_BRIEF_MARKS: [&str; 2] = [TASK, ARCHIVE_HINT.trim_ascii_start()];

pub(super) struct UnbriefedRequest {
    pub first_message: String,
    pub is_subagents: bool,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    messages: Vec<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    role: &'a str,
    /// A JSON string, which is searched without being decoded.
    #[serde(borrow)]
    content: &'a RawValue,
}

impl Message<'_> {
    fn starts_with(&self, opening: &str) -> bool {
        self.content.get().strip_prefix('"').is_some_and(|text| text.starts_with(opening))
    }

    fn has_whole_brief(&self) -> bool {
        let text = self.content.get().as_bytes();
        let Some(start) = memmem::find(text, b"<hook_context>") else { return false };
        let has = |mark: &&str| memmem::find(&text[start..], mark.as_bytes()).is_some();
        self.role == "user" && WHOLE_BRIEF_MARKS.iter().any(has)
    }
}

/// `None` if the history has the brief. A compression removes only the start of a history, so all
/// that followed a brief is there too.
pub(super) fn read(event: &JsonFields<'_>) -> Option<UnbriefedRequest> {
    let Request { messages } = event.get("llm_request")?;
    let (first, rest) = messages.split_first().filter(|(first, _)| first.role == "user")?;
    let is_receipt = |it: &Message<'_>| it.role == "model" && it.starts_with(SUMMARY_RECEIPT);
    let is_compressed = rest.iter().take(2).any(is_receipt);
    let is_subagents = !first.starts_with(MAIN_OPENING);
    if !is_subagents && (!is_compressed || rest.iter().any(Message::has_whole_brief)) {
        return None;
    }
    let first_message = serde_json::from_str::<LossyString>(first.content.get()).ok()?.text;
    Some(UnbriefedRequest { first_message, is_subagents })
}

/// The reply's `llm_request`. The model and its settings are left out, and so stay as they are.
pub(super) fn with_brief(first_message: &str, brief: &str) -> Value {
    json!({"messages": [{"role": "user", "content": format!("{first_message}\n\n{brief}")}]})
}
