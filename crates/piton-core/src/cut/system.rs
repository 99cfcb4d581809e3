//! System messages from before a cut. They keep their role, and so their authority.

use std::collections::HashSet;

use super::render::{content, list, text_block};
use crate::own_output;
use crate::wire::{Dialect, MessageRole, Object, PartKind, Request};

/// Chooses the system messages before `tail` to keep. Returns their indices in order, and how many
/// did not fit.
///
/// Those in the head, and those with a setting or a non-text block, are always kept. The rest fill
/// `budget` tokens shortest first, because an instruction is short and a host's reminders are long.
pub(super) fn carried<B: AsRef<[u8]>>(
    request: &Request<B>,
    lead: &[usize],
    tail: usize,
    mut budget: usize,
) -> (Vec<usize>, usize) {
    let mut carried = Vec::new();
    let mut optional = Vec::new();
    let mut seen = HashSet::new();
    for index in (0..tail).rev() {
        let message = &request.messages()[index];
        if message.role != MessageRole::System || lead.binary_search(&index).is_ok() {
            continue;
        }
        let object = Object::parse(request.bytes(index)).unwrap_or_default();
        let has_blocks = message.has(|kind| *kind != PartKind::Text);
        let has_lapsed = !object.get("clear_at").is_empty() && !has_blocks;
        // A tool may be added, removed and added again, so only text messages are deduplicated.
        if has_lapsed || (!seen.insert(message.identity) && !has_blocks) {
            continue;
        }
        let has_setting = !object.get("output_config").is_empty();
        if has_blocks || has_setting || index < request.head {
            carried.push(index);
        } else {
            optional.push(index);
        }
    }
    optional.sort_by_key(|&index| request.messages()[index].tokens);
    let mut fitting = 0;
    for &index in &optional {
        let Some(rest) = budget.checked_sub(request.messages()[index].tokens) else { break };
        budget = rest;
        fitting += 1;
    }
    carried.extend(&optional[..fitting]);
    carried.sort_unstable();
    (carried, optional.len() - fitting)
}

/// Merges system messages into one. Briefs that hooks put in them are removed, because the digest
/// has the current rules. Returns `None` if nothing is left.
pub(super) fn merged<B: AsRef<[u8]>>(request: &Request<B>, indices: &[usize]) -> Option<Vec<u8>> {
    let has_brief = |&index: &usize| {
        let message = &request.messages()[index];
        message.role == MessageRole::System
            && message.has(|kind| *kind == PartKind::Text)
            && own_output::may_hold_brief(request.bytes(index))
    };
    if let [only] = indices
        && !has_brief(only)
    {
        return Some(request.bytes(*only).to_vec());
    }
    let mut fields: Vec<(&[u8], &[u8])> = Vec::new();
    let (mut blocks, mut texts) = (Vec::new(), Vec::new());
    for &index in indices {
        let message = Object::parse(request.bytes(index))?;
        for field in
            message.fields.iter().filter(|field| !matches!(field.key, b"content" | b"clear_at"))
        {
            fields.retain(|(key, _)| *key != field.key);
            fields.push((field.key, field.value.bytes));
        }
        for part in &request.messages()[index].parts {
            let value = request.value(index, &part.value);
            if part.kind == PartKind::Text {
                let text = own_output::without_briefs(&value.text());
                if !text.trim().is_empty() {
                    blocks.push(text_block(request.dialect, &text));
                    texts.push(text);
                }
            } else {
                let block = value.object();
                let kept = block.fields.iter().filter(|field| field.key != b"cache_control");
                blocks.push(object(kept.map(|field| (field.key, field.value.bytes))));
            }
        }
    }
    let has_setting = fields.iter().any(|(key, _)| *key == b"output_config");
    if blocks.is_empty() && !has_setting {
        return None;
    }
    let content = match request.dialect {
        Dialect::Chat if texts.len() == blocks.len() => content(Dialect::Chat, &texts.join("\n\n")),
        _ => list(&blocks),
    };
    fields.push((b"content", &content));
    Some(object(fields.into_iter()))
}

fn object<'a>(fields: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Vec<u8> {
    let pairs = fields.map(|(key, value)| [b"\"", key, b"\":", value].concat());
    [b"{", Vec::from_iter(pairs).join(&b',').as_slice(), b"}"].concat()
}
