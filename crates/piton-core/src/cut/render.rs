//! Applies a plan to a request body. Everything unchanged is copied byte for byte.

use std::ops::Range;

use super::plan::{ForwardedMessage, Plan};
use super::shape::{Layout, StaleThinking};
use super::system;
use crate::wire::{Dialect, MessageRole, Object, PartKind, Request};

/// Replaces dropped thinking if nothing else is left, since an assistant message may not be empty.
const NO_THINKING: &str = "(thinking)";
/// The `assistant` message of [`Layout::Bridged`].
const BRIDGE: &str = "(working)";

const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";
const BINDING_FIELD: &[u8] = br#""block_binding":{"prefix_mismatch_behavior":"drop_block"},"#;

impl Plan {
    /// The body to forward.
    pub fn apply<B: AsRef<[u8]>>(&self, request: &Request<B>) -> Vec<u8> {
        let body = request.body.as_ref();
        let forwarded = self.forwarded(request);
        let length = |message: &ForwardedMessage<'_>| match *message {
            ForwardedMessage::Kept(index) if self.stubs_in(index).is_empty() => {
                request.bytes(index).len() + 1
            }
            ForwardedMessage::Added(text) => 2 * text.len(),
            _ => 1024,
        };
        let list_length = forwarded.iter().map(length).sum::<usize>() + "[]".len();
        let mut out = Vec::with_capacity(body.len() - request.list.len() + list_length);
        self.write_fields(request, 0..request.list.start + 1, &mut out);
        // The last message written, and where it starts in `out`.
        let mut last = None;
        for message in forwarded {
            let start = match message {
                ForwardedMessage::Kept(index) => self.write_kept(request, index, &mut out),
                ForwardedMessage::Added(text) => self.write_added(request, text, last, &mut out),
                ForwardedMessage::System(indices) => match system::merged(request, indices) {
                    Some(message) => push(&mut out, &message),
                    None => continue,
                },
            };
            last = Some((message, start));
            out.push(b',');
        }
        out.pop();
        self.write_fields(request, request.list.end - 1..body.len(), &mut out);
        out
    }

    /// The beta feature that the body from [`Plan::apply`] needs in its `anthropic-beta` header.
    pub fn beta<B: AsRef<[u8]>>(&self, request: &Request<B>) -> Option<&'static str> {
        let is_asked = self.unsigned > 0 && self.shape.thinking == StaleThinking::DroppedByProvider;
        (is_asked && request.thinking.is_some()).then_some(BINDING_BETA)
    }

    /// Copies a part of the body that is outside the history.
    fn write_fields<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
        mut range: Range<usize>,
        out: &mut Vec<u8>,
    ) {
        let body = request.body.as_ref();
        if self.beta(request).is_some()
            && let Some(thinking) = request.thinking.clone().filter(|it| range.contains(&it.start))
        {
            out.extend_from_slice(&body[range.start..=thinking.start]);
            range.start = thinking.start + 1;
            let config = Object::parse(&body[thinking]).unwrap_or_default();
            if config.field("block_binding").is_none() {
                out.extend_from_slice(BINDING_FIELD);
            }
        }
        out.extend_from_slice(&body[range]);
    }

    /// Returns where the message starts in `out`.
    fn write_kept<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
        index: usize,
        out: &mut Vec<u8>,
    ) -> usize {
        let start = out.len();
        let bytes = request.bytes(index);
        let message = &request.messages()[index];
        let is_stale = index < self.unsigned && message.has(PartKind::is_signed);
        let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
        if is_stale && self.shape.thinking != StaleThinking::Kept && self.beta(request).is_none() {
            let object = Object::parse(bytes).unwrap_or_default();
            let is_signed = |block: &Object<'_>| {
                message
                    .has(|kind| *kind == PartKind::Thinking { signed: Some(block.whole.range()) })
            };
            let kept = object.blocks("content").iter().filter(|block| !is_signed(block));
            let mut blocks = Vec::from_iter(kept.map(|block| block.whole.bytes.to_vec()));
            if blocks.is_empty() {
                blocks.push(text_block(request.dialect, NO_THINKING));
            }
            edits.push((object.get("content").range(), list(&blocks)));
        } else {
            for stub in self.stubs_in(index) {
                if let Some(part) = message.parts.get(stub.part) {
                    edits.push((part.value.clone(), string(&stub.text)));
                }
            }
        }
        let mut at = 0;
        for (range, replacement) in edits {
            out.extend_from_slice(&bytes[at..range.start]);
            out.extend(replacement);
            at = range.end;
        }
        out.extend_from_slice(&bytes[at..]);
        start
    }

    /// Writes a digest or note after the `last` message or into it, as the layout has it. Returns
    /// where the message that holds it starts in `out`.
    fn write_added<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
        text: &str,
        last: Option<(ForwardedMessage<'_>, usize)>,
        out: &mut Vec<u8>,
    ) -> usize {
        let (mut is_users, mut has_result) = (true, false);
        if let Some((ForwardedMessage::Kept(index), _)) = last {
            let message = &request.messages()[index];
            is_users = message.role == MessageRole::User;
            has_result = message.has(|kind| matches!(kind, PartKind::Result { .. }));
            if has_result && self.shape.layout == Layout::Bridged {
                out.extend(bridge(request, index));
                out.push(b',');
            }
        }
        let may_join = match self.shape.layout {
            Layout::Separate => false,
            Layout::Joined => is_users,
            Layout::Bridged => is_users && !has_result,
        };
        if may_join
            && let Some((ForwardedMessage::Kept(_) | ForwardedMessage::Added(_), start)) = last
            && let Some(message) = with_text(request.dialect, &out[start..], text)
        {
            out.truncate(start);
            return push(out, &message);
        }
        push(out, &message(request.dialect, "user", &content(request.dialect, text)))
    }
}

/// Appends `bytes`, and returns where they start.
fn push(out: &mut Vec<u8>, bytes: &[u8]) -> usize {
    out.extend_from_slice(bytes);
    out.len() - bytes.len()
}

/// The message that `source` starts with, with `text` after its content. `None` if it has none.
fn with_text(dialect: Dialect, source: &[u8], text: &str) -> Option<Vec<u8>> {
    let message = Object::parse(source)?;
    let old = Some(message.get("content")).filter(|content| !content.is_empty())?;
    let (_, open) = old.bytes.split_last()?;
    let new = match old.literal() {
        Some(_) if dialect == Dialect::Chat => [open, br"\n\n", &string(text)[1..]].concat(),
        Some(_) => list(&[block(dialect, old.bytes), text_block(dialect, text)]),
        None if message.blocks("content").is_empty() => return None,
        None => [open, b",", &text_block(dialect, text), b"]"].concat(),
    };
    let (bytes, place) = (message.whole.bytes, old.range());
    Some([&bytes[..place.start], &new, &bytes[place.end..]].concat())
}

/// The `assistant` message to put after the result at `index`.
fn bridge<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> Vec<u8> {
    let mut bridge = message(request.dialect, "assistant", &string(BRIDGE));
    // DeepSeek wants this field in every message of the assistant, if only empty.
    let call = request.messages()[..index].iter().rposition(|it| it.role == MessageRole::Model);
    let call = call.and_then(|call| Object::parse(request.bytes(call))).unwrap_or_default();
    if call.field("reasoning_content").is_some() {
        bridge.pop();
        bridge.extend_from_slice(br#","reasoning_content":""}"#);
    }
    bridge
}

fn message(dialect: Dialect, role: &str, content: &[u8]) -> Vec<u8> {
    let kind = if dialect == Dialect::Responses { r#""type":"message","# } else { "" };
    [format!(r#"{{{kind}"role":"{role}","content":"#).as_bytes(), content, b"}"].concat()
}

/// A message's content that is one text.
pub(super) fn content(dialect: Dialect, text: &str) -> Vec<u8> {
    // Not every server that speaks Chat Completions takes a list.
    if dialect == Dialect::Chat { string(text) } else { list(&[text_block(dialect, text)]) }
}

pub(super) fn text_block(dialect: Dialect, text: &str) -> Vec<u8> {
    block(dialect, &string(text))
}

fn block(dialect: Dialect, json_string: &[u8]) -> Vec<u8> {
    let kind = if dialect == Dialect::Responses { "input_text" } else { "text" };
    [format!(r#"{{"type":"{kind}","text":"#).as_bytes(), json_string, b"}"].concat()
}

pub(super) fn list(values: &[Vec<u8>]) -> Vec<u8> {
    [b"[", values.join(&b',').as_slice(), b"]"].concat()
}

fn string(text: &str) -> Vec<u8> {
    serde_json::Value::from(text).to_string().into_bytes()
}
