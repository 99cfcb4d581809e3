//! A whole request: where its messages are, and what its other fields say about it.

use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::json::{Cursor, Json};
use super::message::{Message, MessageRole, Part, PartKind, link};
use super::parsed_history::ParsedHistory;
use super::{Dialect, size};

/// The hash of a history up to some message.
pub type Chain = u128;

/// A history's parsed messages, kept for the next request. Of their text it holds only the
/// masked statements of prompts.
#[derive(Clone, Debug, Default)]
pub struct MessageIndex(pub(super) Arc<[Arc<Message>]>);

impl MessageIndex {
    pub fn length(&self) -> usize {
        self.0.len()
    }

    /// The index's approximate size in memory.
    pub fn bytes(&self) -> usize {
        let prompts = self.0.iter().filter(|message| message.role == MessageRole::User);
        let parts = prompts.flat_map(|message| &message.parts);
        let statements = parts.filter_map(|part| part.reading.get()).flat_map(|it| &it.statements);
        let texts: usize = statements.map(|it| size_of_val(it) + it.item.text.len()).sum();
        self.0.len() * (size_of::<Message>() + 3 * size_of::<Part>()) + texts
    }
}

/// A request that carries a whole history.
#[derive(Debug)]
pub struct Request<B> {
    /// The request body as it was received.
    pub body: B,
    pub dialect: Dialect,
    pub model: String,
    /// The session that the body names, if it does.
    pub session: Option<String>,
    /// The request's `prompt_cache_key`, which may belong to one session or to many.
    pub cache_key: Option<String>,
    /// The user or account that the body names, or an empty string.
    pub account: String,
    /// True if only one output token is requested, as in a quota check.
    pub is_probe: bool,
    /// A hash of the instructions and tools.
    pub preamble: u128,
    pub(crate) declares_tools: bool,
    /// The estimated tokens of the instructions and tools.
    pub(crate) fixed_tokens: usize,
    /// How many messages come before the model's first.
    pub(crate) head: usize,
    /// The byte range of the list of messages in `body`, including its brackets.
    pub(crate) list: Range<usize>,
    /// The byte range of the instructions in `body`, if they are not a message.
    pub(super) instructions: Range<usize>,
    /// The byte range of the `thinking` object in `body`, if it turns thinking on.
    pub(crate) thinking: Option<Range<usize>>,
    outline: MessageIndex,
    starts: Vec<usize>,
    /// `chains[n]` is the hash of the first `n` messages.
    chains: Vec<Chain>,
}

impl<B: AsRef<[u8]>> Request<B> {
    /// Parses a body. Returns `None` if it is malformed, or only adds to a history that the server
    /// keeps.
    ///
    /// `recall` is given the hash of the head, and may return the index of an earlier request with
    /// that head. Messages that are the same in both are not parsed again.
    pub fn read(
        body: B,
        dialect: Dialect,
        recall: impl FnOnce(Chain) -> Option<MessageIndex>,
    ) -> Option<Self> {
        let mut recall = Some(recall);
        let mut history = None;
        let mut fields = Vec::new();
        let mut cursor = Cursor::new(body.as_ref());
        cursor.fields(|key, cursor| {
            if key == dialect.history_field() {
                history = Some(ParsedHistory::read(cursor, dialect, recall.take()?)?);
            } else {
                let value = cursor.value()?;
                str::from_utf8(value.bytes).ok()?;
                fields.push((key, value));
            }
            Some(())
        })?;
        let ParsedHistory { list, head, messages, starts, chains } = history?;
        let field = |name: &str| {
            let found = fields.iter().rfind(|(key, _)| *key == name.as_bytes());
            found.map_or_else(Json::default, |&(_, value)| value)
        };
        let is_delta = ["previous_response_id", "conversation", "thread"]
            .iter()
            .any(|key| !field(key).is_empty());
        if is_delta || messages.is_empty() || !cursor.rest().is_empty() {
            return None;
        }

        let fixed = ["system", "instructions", "tools", "functions"].map(field);
        let leading = messages.iter().take_while(|message| message.role == MessageRole::System);
        let declares_tools = !field("tools").is_empty()
            || leading.clone().any(|message| message.has(|kind| *kind == PartKind::Other));
        let preamble = fixed.iter().map(|value| xxh3_128(value.bytes));
        let caps = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
        let (session, account) = ids_in(field("metadata"));
        let thinking = field("thinking");
        let thinks = !matches!(thinking.object().word("type"), "" | "disabled");
        let instructions = if dialect == Dialect::Responses { "instructions" } else { "system" };
        Some(Self {
            model: field("model").string().unwrap_or_default(),
            // Codex's.
            session: session
                .or_else(|| field("client_metadata").object().get("thread_id").string()),
            account: account + &field("user").text() + &field("safety_identifier").text(),
            instructions: field(instructions).range(),
            thinking: thinks.then(|| thinking.range()),
            cache_key: field("prompt_cache_key").string(),
            is_probe: caps.iter().any(|key| field(key).bytes == b"1"),
            preamble: preamble.chain(leading.map(|message| message.identity)).fold(0, link),
            fixed_tokens: fixed.into_iter().map(size::of_fixed).sum(),
            outline: MessageIndex(messages.into()),
            declares_tools,
            dialect,
            head,
            list,
            starts,
            chains,
            body,
        })
    }

    /// How many messages the history has.
    pub fn length(&self) -> usize {
        self.starts.len()
    }

    /// The hash of the first `length` messages, if there are that many.
    pub fn chain(&self, length: usize) -> Option<Chain> {
        self.chains.get(length).copied()
    }

    /// The hash of the head, which stays the same as a conversation grows.
    pub fn head_chain(&self) -> Chain {
        self.chains[self.head.max(1)]
    }

    /// The parsed messages, for [`Request::read`] to reuse on the next request.
    pub fn outline(&self) -> MessageIndex {
        self.outline.clone()
    }

    /// How many leading messages are the same as in an earlier request.
    pub fn shared_with(&self, earlier: &MessageIndex) -> usize {
        let pairs = self.messages().iter().zip(earlier.0.iter());
        pairs.take_while(|(now, then)| now.identity == then.identity).count()
    }

    /// The estimated tokens of the messages from `start` on.
    pub fn tokens_from(&self, start: usize) -> usize {
        self.messages()[start..].iter().map(|message| message.tokens).sum()
    }

    /// Whether the model has answered at least once.
    pub fn has_turns(&self) -> bool {
        self.head < self.length()
    }

    /// True if the request is part of a dialogue, and not a side request for a title or a summary.
    pub fn is_dialogue(&self) -> bool {
        self.declares_tools || self.has_turns()
    }

    /// The index of the provider's last compaction, or 0. The model sees nothing before it.
    pub fn checkpoint(&self) -> usize {
        self.messages().iter().rposition(|message| message.is_checkpoint).unwrap_or(0)
    }

    pub(crate) fn messages(&self) -> &[Arc<Message>] {
        &self.outline.0
    }

    /// The JSON of one message.
    pub fn bytes(&self, index: usize) -> &[u8] {
        &self.body.as_ref()[self.starts[index]..][..self.messages()[index].length]
    }

    pub(crate) fn value(&self, index: usize, range: &Range<usize>) -> Json<'_> {
        Json::at(self.bytes(index), range)
    }

    /// The parts of `messages`, as `(message index, part index, part)`.
    pub(crate) fn parts(
        &self,
        messages: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, usize, &Part)> {
        messages.flat_map(|index| {
            let parts = self.messages()[index].parts.iter().enumerate();
            parts.map(move |(place, part)| (index, place, part))
        })
    }
}

/// The session and the account in `metadata.user_id`. Claude Code puts both there, as JSON or joined
/// by `_session_`. Other clients name only the user.
fn ids_in(metadata: Json<'_>) -> (Option<String>, String) {
    let user = metadata.object().get("user_id").string().unwrap_or_default();
    if let Some(ids) = super::Object::parse(user.as_bytes()).filter(|ids| !ids.is_empty()) {
        return (ids.get("session_id").string(), ids.word("account_uuid").to_owned());
    }
    match user.split_once("_session_") {
        Some((ids, session)) => {
            let account = ids.split_once("_account_").unwrap_or_default().1;
            (Some(session.to_owned()), account.to_owned())
        }
        None => (None, user),
    }
}
