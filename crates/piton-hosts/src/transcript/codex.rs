//! Codex's rollout records. Its events name the user's messages, so nothing has to be guessed.

use std::path::PathBuf;

use piton_core::LossyString;
use serde::Deserialize;

use super::{Transcript, Utterance};

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<String>,
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    #[serde(rename = "type")]
    kind: Option<String>,
    id: Option<String>,
    cwd: Option<PathBuf>,
    message: Option<LossyString>,
    item: Option<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    content: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    #[serde(default)]
    text: LossyString,
}

/// Takes in one line. Returns whether it was a record of Codex's.
pub(super) fn read(line: &str, transcript: &mut Transcript) -> bool {
    let Ok(Record { kind, timestamp, payload }) = serde_json::from_str(line) else { return false };
    let at = transcript.time(timestamp.as_deref());
    let mut said = None;
    match (kind.as_str(), payload.kind.as_deref()) {
        ("session_meta", _) => {
            (transcript.session, transcript.launch_dir) = (payload.id, payload.cwd);
            transcript.has_messages = true;
        }
        ("event_msg", Some("task_complete")) => transcript.answered_at = Some(at),
        ("event_msg", Some("user_message")) => said = payload.message.map(|message| message.text),
        ("event_msg", Some("item_completed")) => {
            let parts =
                payload.item.filter(|item| item.kind == "UserMessage").map(|item| item.content);
            said = parts.map(|parts| {
                parts.into_iter().map(|part| part.text.text).collect::<Vec<_>>().join("\n")
            });
        }
        _ => {}
    }
    transcript.utterances.extend(said.map(|text| Utterance { text, at, turn: None }));
    true
}
