//! Applies a plan to a request body. Everything unchanged is copied byte for byte.

use std::ops::Range;

use super::plan::{ForwardedMessage, Plan};
use super::system;
use crate::wire::{Dialect, Object, PartKind, Request};

/// Replaces dropped thinking if nothing else is left, since an assistant message may not be empty.
const NO_THINKING: &str = "(thinking)";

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
        out.extend_from_slice(&body[..=request.list.start]);
        for message in forwarded {
            match message {
                ForwardedMessage::Kept(index) => self.write_kept(request, index, &mut out),
                ForwardedMessage::Added(text) => out.extend(user_message(request.dialect, text)),
                ForwardedMessage::System(indices) => match system::merged(request, indices) {
                    Some(message) => out.extend(message),
                    None => continue,
                },
            }
            out.push(b',');
        }
        out.pop();
        out.extend_from_slice(&body[request.list.end - 1..]);
        out
    }

    fn write_kept<B: AsRef<[u8]>>(&self, request: &Request<B>, index: usize, out: &mut Vec<u8>) {
        let bytes = request.bytes(index);
        let message = &request.messages()[index];
        let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
        if index < self.unsigned && message.has(PartKind::is_signed) {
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
                    edits.push((part.value.clone(), string(&stub.text).into_bytes()));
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
    }
}

fn user_message(dialect: Dialect, text: &str) -> Vec<u8> {
    let (start, content) = match dialect {
        // Not every server that speaks this dialect takes a list.
        Dialect::Chat => ("{", string(text).into_bytes()),
        Dialect::Anthropic => ("{", list(&[text_block(dialect, text)])),
        Dialect::Responses => (r#"{"type":"message","#, list(&[text_block(dialect, text)])),
    };
    [start.as_bytes(), br#""role":"user","content":"#, &content, b"}"].concat()
}

pub(super) fn text_block(dialect: Dialect, text: &str) -> Vec<u8> {
    let kind = if dialect == Dialect::Responses { "input_text" } else { "text" };
    format!(r#"{{"type":"{kind}","text":{}}}"#, string(text)).into_bytes()
}

pub(super) fn list(values: &[Vec<u8>]) -> Vec<u8> {
    [b"[", values.join(&b',').as_slice(), b"]"].concat()
}

fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
