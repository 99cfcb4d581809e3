//! The decisions about one history. Plans are stored, so a change here needs a migration.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::wire::{Dialect, MessageRole, PartKind, Request, estimate};
use crate::{Id, Redactor};

/// How to rewrite any history that starts with the one it was made for. The default changes
/// nothing. Every text in it is masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// How many messages the history had.
    pub length: usize,
    /// How many cuts led to it.
    pub cuts: u32,
    /// How many pinned rules the user had at the last cut or note.
    pub pinned: usize,
    /// How many of them did not fit.
    pub missing: usize,
    pub(super) removal: Option<Removal>,
    /// In the order of the history.
    pub(super) stubs: Vec<Stub>,
    pub(super) notes: Vec<Note>,
    /// Signed thinking before this message is left out: it was bound to a history that is gone.
    pub(super) unsigned: usize,
    /// The items and requests that a digest or a note has had the chance to deliver, sorted.
    pub(super) offered: Vec<Id>,
    /// The provider's compaction that `offered` came after.
    pub(super) checkpoint: usize,
    /// The estimate just after the last cut.
    pub(super) settled: usize,
    /// An estimate that is safely below what a model has refused.
    pub(super) ceiling: Option<(String, usize)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Removal {
    /// The messages that go before the digest.
    pub lead: Vec<usize>,
    pub digest: String,
    /// Older messages that go after it, since they still have an effect.
    pub spared: Vec<usize>,
    /// Older system messages.
    pub system: Vec<usize>,
    /// All messages from here on are kept.
    pub tail: usize,
    /// The address of the list of all that was taken out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<[u8; 16]>,
}

/// Stands in for the content of a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stub {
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
    /// Piton's own, in the `user` role.
    Added(&'a str),
    /// System messages from before the cut, as one.
    System(&'a [usize]),
}

impl Plan {
    /// Whether it leaves every request as it is.
    pub fn is_empty(&self) -> bool {
        self.removal.is_none()
            && self.stubs.is_empty()
            && self.notes.is_empty()
            && self.unsigned == 0
    }

    /// The first message after those that a digest stands for.
    pub fn tail(&self) -> usize {
        self.removal.as_ref().map_or(0, |removal| removal.tail)
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.texts().map(str::len).sum::<usize>() + size_of_val(self.offered.as_slice())
    }

    /// Whether `redactor` finds anything in what it adds to a history.
    pub fn quotes(&self, redactor: &dyn Redactor) -> bool {
        self.texts().any(|text| redactor.matches(text))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let stubs = self.stubs.iter().map(|stub| stub.text.as_str());
        let notes = self.notes.iter().map(|note| note.text.as_str());
        stubs.chain(notes).chain(self.removal.iter().map(|removal| removal.digest.as_str()))
    }

    /// How many messages go out.
    pub fn forwarded_length<B: AsRef<[u8]>>(&self, request: &Request<B>) -> usize {
        self.slots(request).len()
    }

    /// The estimated tokens of what goes out.
    pub fn size<B: AsRef<[u8]>>(&self, request: &Request<B>) -> usize {
        let size_of = |slot: &ForwardedMessage<'_>| match *slot {
            ForwardedMessage::Kept(index) => self.size_of(request, index),
            ForwardedMessage::Added(text) => estimate(text.as_bytes()),
            ForwardedMessage::System(indices) => {
                indices.iter().map(|&index| self.size_of(request, index)).sum()
            }
        };
        request.fixed_tokens + self.seen_slots(request).iter().map(size_of).sum::<usize>()
    }

    pub(super) fn size_of<B: AsRef<[u8]>>(&self, request: &Request<B>, index: usize) -> usize {
        let message = &request.messages()[index];
        let mut tokens = message.tokens;
        for stub in self.stubs_in(index) {
            tokens += estimate(stub.text.as_bytes());
            tokens -= message.parts.get(stub.part).map_or(0, |part| part.tokens);
        }
        if index < self.unsigned {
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

    /// Leaves out all signed thinking if any of it follows a change.
    pub(super) fn unsign<B: AsRef<[u8]>>(&mut self, request: &Request<B>, changed: usize) {
        let later: Range<usize> = changed.max(self.unsigned)..request.length();
        if request.messages()[later].iter().any(|message| message.has(PartKind::is_signed)) {
            self.unsigned = request.length();
        }
    }

    /// The slots from the provider's last compaction on, which are all that the model sees.
    pub(super) fn seen_slots<B: AsRef<[u8]>>(
        &self,
        request: &Request<B>,
    ) -> Vec<ForwardedMessage<'_>> {
        let mut slots = self.slots(request);
        let is_checkpoint = |slot: &ForwardedMessage<'_>| matches!(*slot, ForwardedMessage::Kept(index) if request.messages()[index].is_checkpoint);
        // OpenAI's own compaction keeps the user's messages in front of its item.
        let hides = request.dialect == Dialect::Anthropic || request.checkpoint() >= request.head;
        slots.drain(..slots.iter().rposition(is_checkpoint).filter(|_| hides).unwrap_or(0));
        slots
    }

    pub(super) fn slots<B: AsRef<[u8]>>(&self, request: &Request<B>) -> Vec<ForwardedMessage<'_>> {
        let mut slots = Vec::new();
        if let Some(removal) = &self.removal {
            slots.extend(removal.lead.iter().copied().map(ForwardedMessage::Kept));
            slots.push(ForwardedMessage::Added(&removal.digest));
            slots.extend(removal.spared.iter().copied().map(ForwardedMessage::Kept));
            // Anthropic takes a system message only between a user's turn and the model's.
            let together = if request.dialect == Dialect::Anthropic { usize::MAX } else { 1 };
            slots.extend(removal.system.chunks(together).map(ForwardedMessage::System));
        }
        let mut notes = self.notes.iter().peekable();
        for index in self.tail()..=request.length() {
            while let Some(note) = notes.next_if(|note| note.before <= index) {
                slots.push(ForwardedMessage::Added(&note.text));
            }
            slots.extend((index < request.length()).then_some(ForwardedMessage::Kept(index)));
        }
        slots
    }
}

/// Where a message in the `user` role may be added at the end of a history, if anywhere.
pub(super) fn place_for_note<B: AsRef<[u8]>>(request: &Request<B>) -> Option<usize> {
    let messages = request.messages();
    let last = messages
        .iter()
        .rposition(|message| !matches!(message.role, MessageRole::System | MessageRole::Other))?;
    // While a server's tool is running, only results may follow.
    let turn =
        messages.iter().rposition(|message| message.role == MessageRole::Model).unwrap_or(last);
    let is_answered = |call: u64| {
        let mut later = request.parts(turn..messages.len());
        later.any(|(_, _, part)| matches!(part.kind, PartKind::Result { id, .. } if id == call))
    };
    let is_open =
        messages[turn].has(|kind| matches!(*kind, PartKind::Call { id, .. } if !is_answered(id)));
    let before = last.max(request.checkpoint()) + 1;
    (messages[last].role != MessageRole::Model
        && (!is_open || request.dialect != Dialect::Anthropic))
        .then_some(before)
}
