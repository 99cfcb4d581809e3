//! The entries that pi's extension hands over for a compaction, and the answer that it gets.

use anyhow::Result;
use piton_core::cut::Replacement;
use serde_json::{Value, json};

use crate::compaction::{HistoryWriter, HostHistory, list_in};
use crate::json_fields::JsonFields;

pub fn history_in(event: &JsonFields<'_>) -> Result<HostHistory> {
    let mut history = HistoryWriter::default();
    for entry in list_in(event, "entries")?.iter().filter(|entry| entry.word("type") == "message") {
        let message = entry.get("message").object();
        let (role, content) = (message.word("role"), message.get("content"));
        match role {
            // A request that the provider refused.
            "assistant" if message.word("stopReason") == "error" => continue,
            "toolResult" => {
                history.result(message.get("toolCallId"), content, message.is_true("isError"))
            }
            "user" if content.literal().is_some() => history.text(content),
            "user" | "assistant" => {
                for block in message.blocks("content") {
                    match block.word("type") {
                        "toolCall" => {
                            history.call(block.get("id"), block.get("name"), block.get("arguments"))
                        }
                        _ => history.text(block.get("text")),
                    }
                }
            }
            _ => continue,
        }
        history.end_message(role == "assistant", entry.word("id").into());
    }
    history.finish(event)
}

/// pi keeps its entries from `firstKeptEntryId` on, and none for an id that it does not know. It
/// takes no clipped results, since its tools limit their own output.
pub fn answer(history: &HostHistory, replacement: &Replacement) -> Value {
    let first_kept = history.handles.get(replacement.tail).cloned().unwrap_or("none".into());
    json!({"summary": replacement.digest, "firstKeptEntryId": first_kept})
}
