//! The providers' rules for a history: pairing, placement, cache markers and signed thinking.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use piton_core::wire::Dialect;
use serde_json::{Value, json};

pub fn dialect_of(line: &str) -> Dialect {
    match line {
        _ if line.contains("/chat/") => Dialect::Chat,
        _ if line.contains("/responses") => Dialect::Responses,
        _ => Dialect::Anthropic,
    }
}

pub fn history(body: &Value) -> &[Value] {
    body["messages"].as_array().or(body["input"].as_array()).map_or(&[], Vec::as_slice)
}

/// Whether a history only adds to an earlier one, but for where its cache markers are.
pub fn extends(later: &Value, earlier: &Value) -> bool {
    let (later, earlier) = (history(later), history(earlier));
    later.len() >= earlier.len()
        && later.iter().zip(earlier).all(|(a, b)| a == b || plain(a) == plain(b))
}

pub fn blocks(message: &Value) -> Vec<Value> {
    match &message["content"] {
        Value::String(text) => vec![json!({"type": "text", "text": text})],
        content => content.as_array().cloned().unwrap_or_default(),
    }
}

fn plain(message: &Value) -> (&Value, Vec<Value>) {
    let mut blocks = blocks(message);
    blocks.iter_mut().for_each(|block| _ = block.as_object_mut().unwrap().remove("cache_control"));
    (&message["role"], if blocks.is_empty() { vec![message.clone()] } else { blocks })
}

/// What becomes of thinking whose signature does not fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Signatures {
    Checked,
    Dropped,
}

/// The signature for the thinking of the reply, or the first rule that the request breaks.
pub fn check(dialect: Dialect, body: &Value) -> Result<String, String> {
    check_with(dialect, body, Signatures::Checked)
}

pub fn check_with(
    dialect: Dialect,
    body: &Value,
    signatures: Signatures,
) -> Result<String, String> {
    let messages = history(body);
    let (mut pending, mut at_servers) = (HashSet::new(), HashSet::new());
    for (index, message) in messages.iter().enumerate() {
        let fault = |what: &str| Err(format!("message {index}: {what}"));
        let (blocks, kind) = (blocks(message), message["type"].as_str().unwrap_or_default());
        let ids = |kind: &str, key: &str| {
            Vec::from_iter(
                blocks.iter().filter(|it| it["type"] == kind).map(|it| it[key].to_string()),
            )
        };
        let one = |is: bool, key: &str| Vec::from_iter(is.then(|| message[key].to_string()));
        let (calls, results) = match dialect {
            Dialect::Anthropic => (ids("tool_use", "id"), ids("tool_result", "tool_use_id")),
            Dialect::Chat => {
                let calls = message["tool_calls"].as_array().into_iter().flatten();
                (
                    calls.map(|call| call["id"].to_string()).collect(),
                    one(message["role"] == "tool", "tool_call_id"),
                )
            }
            Dialect::Responses => {
                (one(kind.ends_with("_call"), "call_id"), one(kind.ends_with("_output"), "call_id"))
            }
        };
        at_servers.extend(ids("server_tool_use", "id"));
        if !results.iter().all(|id| pending.remove(id))
            || !ids("web_search_tool_result", "tool_use_id").iter().all(|id| at_servers.remove(id))
        {
            return fault("a result without its call");
        }
        if !pending.is_empty()
            && (dialect == Dialect::Anthropic || dialect == Dialect::Chat && results.is_empty())
        {
            return fault("a call without its result");
        }
        pending.extend(calls);
        let (before, after) = (messages.get(index.wrapping_sub(1)), messages.get(index + 1));
        if kind == "reasoning" && after.is_none_or(|next| next["id"] != message["produced"]) {
            return fault("reasoning without the item it produced");
        }
        if message["id"].is_string()
            && before.is_none_or(|before| before["produced"] != message["id"])
        {
            return fault("an item without its reasoning");
        }
        if dialect == Dialect::Anthropic {
            let is_placed = before.is_some_and(|it| it["role"] == "user")
                && after.is_none_or(|it| it["role"] == "assistant");
            if message["role"] == "system" && !is_placed {
                return fault("a system message out of place");
            }
            let is_blank =
                |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
            if (blocks.is_empty() && message["output_config"].is_null())
                || blocks.iter().any(is_blank)
            {
                return fault("empty content");
            }
        }
    }
    let markers =
        messages.iter().flat_map(blocks).filter(|block| !block["cache_control"].is_null());
    if messages.is_empty() || !pending.is_empty() || markers.count() > 4 {
        return Err("no history, an open call, or too many cache markers".into());
    }
    if dialect == Dialect::Anthropic {
        check_signatures(body, signatures)
    } else {
        Ok(String::new())
    }
}

/// A signature holds a hash of all before it but thinking, and that of the thinking before it.
/// Thinking may be left out from the start, but not from the middle, and may not come back.
fn check_signatures(body: &Value, signatures: Signatures) -> Result<String, String> {
    let (mut prefix, mut previous) = (DefaultHasher::new(), None);
    (&body["system"], &body["tools"]).hash(&mut prefix);
    for (index, message) in history(body).iter().enumerate() {
        let ((role, blocks), hash) = (plain(message), prefix.finish().to_string());
        for block in blocks {
            let Some((own, before)) = block["signature"].as_str().and_then(|it| it.split_once('/'))
            else {
                (role, block).hash(&mut prefix);
                continue;
            };
            if own != hash || previous.as_ref().is_some_and(|previous| previous != before) {
                if signatures == Signatures::Dropped {
                    continue;
                }
                return Err(format!(
                    "message {index}: thinking is bound to a different conversation"
                ));
            }
            previous = Some(own.to_owned());
        }
    }
    Ok(format!("{}/{}", prefix.finish(), previous.unwrap_or_default()))
}
