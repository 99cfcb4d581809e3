//! Where a history may be cut.

use std::collections::HashMap;
use std::ops::Range;

use crate::wire::{MessageRole, PartKind, Request};

/// The turns after the head, as ranges of messages. A turn is one reply of the model with
/// everything that answers it. A late tool result extends its call's turn, so a cut never separates
/// a call from its result. Nor does it separate a program from the calls that it makes.
pub(super) fn turns<B: AsRef<[u8]>>(request: &Request<B>) -> Vec<Range<usize>> {
    let mut starts = Vec::new();
    let mut calls = HashMap::new();
    let mut is_in_reply = false;
    for (index, message) in request.messages().iter().enumerate().skip(request.head) {
        if message.role == MessageRole::Model && !is_in_reply {
            starts.push(index);
        }
        // A hook's message may stand between the items of one answer.
        is_in_reply = match message.role {
            MessageRole::Other => is_in_reply,
            MessageRole::System => is_in_reply && ends_in_thought(request, index),
            role => role == MessageRole::Model,
        };
        let mut answered = message.caller.and_then(|caller| calls.get(&caller).copied());
        for part in &message.parts {
            match part.kind {
                PartKind::Call { id, .. } => _ = calls.insert(id, index),
                PartKind::Result { id, .. } => {
                    answered = answered.into_iter().chain(calls.remove(&id)).min();
                }
                _ => {}
            }
        }
        if let Some(called) = answered {
            starts.truncate(starts.partition_point(|&start| start <= called));
        }
    }
    let ends = starts.iter().skip(1).copied().chain([request.length()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// Whether the model's last message before `index` is reasoning that has produced nothing yet.
fn ends_in_thought<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> bool {
    let last =
        request.messages()[..index].iter().rposition(|message| message.role == MessageRole::Model);
    last.is_some_and(|last| is_thought(request, last))
}

/// Whether a message is the model's reasoning, and nothing else.
pub(super) fn is_thought<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> bool {
    let message = &request.messages()[index];
    message.role == MessageRole::Model
        && !message.has(|kind| !matches!(kind, PartKind::Thinking { .. }))
}
