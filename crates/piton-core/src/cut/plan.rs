//! The changes to make to one history. Plans are stored, so a change here needs a migration.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::shape::{Shape, StaleThinking};
use crate::wire::{Dialect, MessageRole, PartKind, Request, estimate};
use crate::{Id, Redactor};

/// How to rewrite any history that starts with the one it was made for. The default changes
/// nothing. Every text in it is masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// How many messages the history had.
    pub length: usize,
    /// How many times the history has been cut so far.
    pub cuts: u32,
    /// How many pinned rules the user had at the last cut or note.
    pub pinned: usize,
    /// How many pinned rules did not fit at the last cut or note.
    pub missing: usize,
    pub shape: Shape,
    /// How many times in a row the provider has refused what Piton proposed, and taken less.
    pub refusals: u32,
    /// True if the provider has refused a cut during a round of tool calls, whatever became of the
    /// round's thinking.
    pub needs_closed_round: bool,
    pub(super) removal: Option<Removal>,
    /// Sorted by message and part.
    pub(super) stubs: Vec<Stub>,
    pub(super) notes: Vec<Note>,
    /// Signed thinking before this message index is stale: its signature covers a history that has
    /// since changed.
    pub(super) unsigned: usize,
    /// The sorted ids of the items and prompts already considered for a digest or note, whether or
    /// not they fit.
    pub(super) offered: Vec<Id>,
    /// The index of the provider's last compaction at the time `offered` was filled.
    pub(super) checkpoint: usize,
    /// The estimated size in tokens just after the last cut.
    pub(super) settled: usize,
    /// A model that refused this history as too long, and an estimated size safely below the
    /// refused one.
    pub(super) ceiling: Option<(String, usize)>,
}

/// The replacement of old turns by a digest. The numbers are indices of messages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Removal {
    /// The messages that go before the digest.
    pub lead: Vec<usize>,
    pub digest: String,
    /// Messages from before `tail` that are kept after the digest, because they load tools.
    pub spared: Vec<usize>,
    /// System messages and [items](super::items) from before `tail` that are kept.
    pub system: Vec<usize>,
    /// All messages from here on are kept.
    pub tail: usize,
    /// The address of the list of all that was taken out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<[u8; 16]>,
}

/// Replacement text for the content of a tool result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stub {
    pub message: usize,
    pub part: usize,
    pub text: String,
}

/// Rules that were added at what was then the end of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    pub before: usize,
    pub text: String,
}

/// One message of the forwarded history.
#[derive(Clone, Copy, Debug)]
pub(super) enum ForwardedMessage<'a> {
    Kept(usize),
    /// A digest or note, sent in the `user` role.
    Added(&'a str),
    /// System messages from before the cut, merged into one, or one item.
    System(&'a [usize]),
}

impl Plan {
    /// True if the plan changes nothing.
    pub fn is_empty(&self) -> bool {
        self.removal.is_none()
            && self.stubs.is_empty()
            && self.notes.is_empty()
            && !self.drops_thinking_of(0)
    }

    /// Whether the model does not get the signed thinking of a message.
    fn drops_thinking_of(&self, index: usize) -> bool {
        index < self.unsigned && self.shape.thinking != StaleThinking::Kept
    }

    /// The index of the first message after the removed ones, or 0 if there is no digest.
    pub fn tail(&self) -> usize {
        self.removal.as_ref().map_or(0, |removal| removal.tail)
    }

    /// The plan's approximate size in memory.
    pub fn bytes(&self) -> usize {
        self.texts().map(str::len).sum::<usize>() + size_of_val(self.offered.as_slice())
    }

    /// True if `redactor` matches any digest, note or stub in the plan.
    pub fn quotes(&self, redactor: &dyn Redactor) -> bool {
        self.texts().any(|text| redactor.matches(text))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let stubs = self.stubs.iter().map(|stub| stub.text.as_str());
        let notes = self.notes.iter().map(|note| note.text.as_str());
        stubs.chain(notes).chain(self.removal.iter().map(|removal| removal.digest.as_str()))
    }

    /// The number of messages forwarded under this plan.
    pub fn forwarded_length<B: AsRef<[u8]>>(&self, request: &Request<B>) -> usize {
        self.forwarded(request).len()
    }

    /// The estimated size in tokens of the forwarded request, counting only what the model sees.
    pub fn size<B: AsRef<[u8]>>(&self, request: &Request<B>) -> usize {
        let size_of = |message: &ForwardedMessage<'_>| match *message {
            ForwardedMessage::Kept(index) => self.size_of(request, index),
            ForwardedMessage::Added(text) => estimate(text.as_bytes()),
            ForwardedMessage::System(indices) => {
                indices.iter().map(|&index| self.size_of(request, index)).sum()
            }
        };
        request.fixed_tokens + self.visible_messages(request).iter().map(size_of).sum::<usize>()
    }

    pub(super) fn size_of<B: AsRef<[u8]>>(&self, request: &Request<B>, index: usize) -> usize {
        let message = &request.messages()[index];
        let mut tokens = message.tokens;
        for stub in self.stubs_in(index) {
            tokens += estimate(stub.text.as_bytes());
            tokens -= message.parts.get(stub.part).map_or(0, |part| part.tokens);
        }
        if self.drops_thinking_of(index) {
            let signed = message.parts.iter().filter(|part| part.kind.is_signed());
            tokens -= signed.map(|part| part.tokens).sum::<usize>();
        }
        tokens
    }

    pub(super) fn stubs_in(&self, index: usize) -> &[Stub] {
        let from = self.stubs.partition_point(|stub| stub.message < index);
        &self.stubs[from..self.stubs.partition_point(|stub| stub.message <= index)]
    }

    /// Adds a stub, in place of any for the same part.
    pub(super) fn set_stub(&mut self, stub: Stub) {
        match self
            .stubs
            .binary_search_by_key(&(stub.message, stub.part), |it| (it.message, it.part))
        {
            Ok(at) => self.stubs[at] = stub,
            Err(at) => self.stubs.insert(at, stub),
        }
    }

    /// Marks all signed thinking as stale if any of it is at or after message `changed`, since the change
    /// invalidates its signature.
    pub(super) fn mark_stale_thinking<B: AsRef<[u8]>>(
        &mut self,
        request: &Request<B>,
        changed: usize,
    ) {
        let later: Range<usize> = changed.max(self.unsigned)..request.length();
        if request.messages()[later].iter().any(|message| message.has(PartKind::is_signed)) {
            self.unsigned = request.length();
        }
    }

    /// The forwarded messages that the model sees: those from the provider's last compaction on.
    pub(super) fn visible_messages<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
    ) -> Vec<ForwardedMessage<'_>> {
        let mut forwarded = self.forwarded(request);
        let is_checkpoint = |message: &ForwardedMessage<'_>| matches!(*message, ForwardedMessage::Kept(index) if request.messages()[index].is_checkpoint);
        // OpenAI's own compaction keeps the user's messages in front of its item.
        let checkpoint_hides_earlier =
            request.dialect == Dialect::Anthropic || request.checkpoint() >= request.head;
        if checkpoint_hides_earlier
            && let Some(checkpoint) = forwarded.iter().rposition(is_checkpoint)
        {
            forwarded.drain(..checkpoint);
        }
        forwarded
    }

    pub(super) fn forwarded<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
    ) -> Vec<ForwardedMessage<'_>> {
        let mut forwarded = Vec::new();
        if let Some(removal) = &self.removal {
            forwarded.extend(removal.lead.iter().copied().map(ForwardedMessage::Kept));
            forwarded.push(ForwardedMessage::Added(&removal.digest));
            forwarded.extend(removal.spared.iter().copied().map(ForwardedMessage::Kept));
            // Anthropic takes a system message only between a user's turn and the model's.
            let group_size = if request.dialect == Dialect::Anthropic { usize::MAX } else { 1 };
            forwarded.extend(removal.system.chunks(group_size).map(ForwardedMessage::System));
        }
        let mut notes = self.notes.iter().peekable();
        for index in self.tail()..=request.length() {
            while let Some(note) = notes.next_if(|note| note.before <= index) {
                forwarded.push(ForwardedMessage::Added(&note.text));
            }
            if index < request.length() {
                forwarded.push(ForwardedMessage::Kept(index));
            }
        }
        forwarded
    }
}

/// The index at which a note can be inserted near the end of a history, or `None` if the API would
/// reject a `user` message there.
pub(super) fn place_for_note<B: AsRef<[u8]>>(request: &Request<B>) -> Option<usize> {
    let messages = request.messages();
    let last = messages
        .iter()
        .rposition(|message| !matches!(message.role, MessageRole::System | MessageRole::Other))?;
    // While a server's tool or a program is running, only results may follow.
    let turn =
        messages.iter().rposition(|message| message.role == MessageRole::Model).unwrap_or(last);
    let is_answered = |call: u64| {
        let mut later = request.parts(turn..messages.len());
        later.any(|(_, _, part)| matches!(part.kind, PartKind::Result { id, .. } if id == call))
    };
    let has_unanswered_call =
        messages[turn].has(|kind| matches!(*kind, PartKind::Call { id, .. } if !is_answered(id)));
    if messages[last].role == MessageRole::Model
        || messages[turn].caller.is_some()
        || (has_unanswered_call && request.dialect == Dialect::Anthropic)
    {
        return None;
    }
    Some(last.max(request.checkpoint()) + 1)
}
