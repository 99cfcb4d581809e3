//! The event that Piton's compaction plugin sends, and the messages that it gets back.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use piton_core::cut::{EarlierDigest, Replacement};
use piton_core::own_output::DIGEST;
use piton_core::wire::Object;
use serde_json::{Value, json};

use super::{attachments, loaded};
use crate::compaction::{HistoryWriter, HostHistory, list_in};
use crate::json_fields::JsonFields;

pub fn history_in(event: &JsonFields<'_>) -> Result<HostHistory> {
    let mut history = HistoryWriter::default();
    let (mut places, mut digest) = (HashMap::new(), None);
    for (place, message) in list_in(event, "messages")?.iter().enumerate() {
        let (is_models, text) = (message.word("role") == "assistant", message.get("text"));
        if !is_models && text.literal().is_some_and(|text| text.starts_with(DIGEST.as_bytes())) {
            // An empty message takes its place, since it may be the only one.
            digest = Some(EarlierDigest::read(&text.text()));
            history.end_message(false, place.into());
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
    let mut history = history.finish(event)?;
    (history.is_followed_by_start, history.keeps_shell_folder) = (true, true);
    history.facts.follows_digest = digest.is_some();
    if let Some(digest) = digest {
        history.last_index = digest.index;
        if event.text("trigger").as_deref() == Some("auto") {
            history.facts.spent_turns = digest.kept_turns;
        }
    }
    // A session may keep no transcript.
    if let Some(path) = transcript_of(event)
        && let Ok((loaded, context_start)) = loaded::read(&path, &places)
    {
        history.loaded = loaded;
        history.facts.attachments =
            attachments::read(&path, context_start, &places).unwrap_or_default();
    }
    Ok(history)
}

fn transcript_of(event: &JsonFields<'_>) -> Option<PathBuf> {
    let sessions: PathBuf = event.get("transcript_path")?;
    Some(match event.text("agent_id") {
        Some(id) => sessions.with_extension("").join(format!("subagents/agent-{id}.jsonl")),
        None => sessions,
    })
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
