//! The event that Piton's compaction plugin sends, and the messages that it gets back.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use piton_core::cut::Replacement;
use piton_core::own_output::DIGEST;
use piton_core::wire::Object;
use serde_json::{Value, json};

use super::loaded;
use crate::compaction::{HistoryWriter, HostHistory, list_in};
use crate::json_fields::JsonFields;

pub fn history_in(event: &JsonFields<'_>) -> Result<HostHistory> {
    let mut history = HistoryWriter::default();
    let mut places = HashMap::new();
    for (place, message) in list_in(event, "messages")?.iter().enumerate() {
        let (is_models, text) = (message.word("role") == "assistant", message.get("text"));
        if !is_models && text.literal().is_some_and(|text| text.starts_with(DIGEST.as_bytes())) {
            continue;
        }
        for result in elements(message, "toolResults") {
            history.result(
                result.get("tool_use_id"),
                result.get("text"),
                result.is_true("isError"),
            );
        }
        history.text(text);
        places.insert(message.word("handle"), history.place());
        for call in elements(message, "toolUses") {
            history.call(call.get("tool_use_id"), call.get("tool"), call.get("input"));
            places.insert(call.word("tool_use_id"), history.place());
        }
        history.end_message(is_models, place.into());
    }
    let (transcript, subagent) = (event.get::<PathBuf>("transcript_path"), event.text("agent_id"));
    // A session may keep no transcript.
    let loaded = transcript.and_then(|path| loaded::read(&path, subagent.as_deref(), &places).ok());
    Ok(HostHistory { loaded: loaded.unwrap_or_default(), ..history.finish(event, true)? })
}

/// The new history. A number stands for the event's message at that place, which stays as it is.
pub fn messages_of(history: &HostHistory, replacement: &Replacement) -> Vec<Value> {
    let kept = |index: usize| {
        let stubs = Vec::from_iter(replacement.stubs.iter().filter(|stub| stub.message == index));
        if stubs.is_empty() {
            return history.handles[index].clone();
        }
        let message = Object::parse(history.request.bytes(index)).unwrap_or_default();
        let mut kept = json!({"role": "user", "text": "", "toolUses": []});
        let mut results = Vec::new();
        for (part, block) in message.blocks("content").iter().enumerate() {
            let stub = stubs.iter().find(|stub| stub.part == part);
            let text = |key| stub.map_or_else(|| block.get(key).text(), |stub| stub.text.clone());
            if block.word("type") == "tool_result" {
                let (id, is_error) = (block.get("tool_use_id").text(), block.is_true("is_error"));
                results
                    .push(json!({"tool_use_id": id, "text": text("content"), "isError": is_error}));
            } else {
                kept["text"] = text("text").into();
            }
        }
        kept["toolResults"] = results.into();
        kept
    };
    let digest = json!({"role": "user", "text": replacement.digest, "toolUses": []});
    let lead = replacement.lead.iter().copied().map(kept);
    lead.chain([digest]).chain((replacement.tail..history.request.length()).map(kept)).collect()
}

fn elements<'a>(message: &Object<'a>, key: &str) -> Vec<Object<'a>> {
    message.get(key).blocks().unwrap_or_default()
}
