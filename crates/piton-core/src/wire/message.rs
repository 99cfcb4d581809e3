//! One message of a history, in terms that all dialects share.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

use super::json::{Json, Object};
use super::{Dialect, size};
use crate::Address;
use crate::prompt::Reading;

/// The tokens that a provider adds around each message, call and result.
const FRAMING_TOKENS: usize = 4;

/// Fields left out of a message's identity, because clients move, add or drop them between
/// requests.
const VOLATILE_FIELDS: [&[u8]; 6] =
    [b"cache_control", b"id", b"status", b"reasoning", b"reasoning_content", b"reasoning_details"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageRole {
    System,
    /// A person, or whatever the host sends in that role.
    User,
    Model,
    Tool,
    /// An unknown role. The message is kept or removed with the turn that it is in.
    Other,
}

/// A parsed message. It depends only on the message's own bytes, so it can be reused for any later
/// request that has the same bytes.
#[derive(Debug)]
pub(crate) struct Message {
    pub length: usize,
    bytes_hash: u128,
    /// A hash that stays the same when a client serializes the message differently.
    pub identity: u128,
    pub role: MessageRole,
    pub parts: Box<[Part]>,
    pub tokens: usize,
    /// True if the message loads deferred tools, so that dropping it would unload them.
    pub loads_tools: bool,
    /// True if the message is a provider's own compaction, which hides all that came before.
    pub is_checkpoint: bool,
    /// The id of the call that made this message's calls, such as a program that the model wrote.
    pub caller: Option<u64>,
}

#[derive(Debug)]
pub(crate) struct Part {
    pub kind: PartKind,
    /// The byte range of the content's JSON value, relative to the start of the message.
    pub value: Range<usize>,
    pub tokens: usize,
    /// The content's archive address and its length in characters, computed on first use.
    pub archived: OnceLock<(Address, usize)>,
    /// The key of the part's archive entry, computed on first use.
    pub key: OnceLock<u64>,
    /// The statements of a prompt, found on first use.
    pub reading: OnceLock<Arc<Reading>>,
}

impl Part {
    fn new(kind: PartKind, value: Range<usize>, tokens: usize) -> Self {
        Self {
            kind,
            value,
            tokens,
            archived: OnceLock::new(),
            key: OnceLock::new(),
            reading: OnceLock::new(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    Text,
    /// `signed` is the byte range of the whole block, if it has a signature that covers the history
    /// before it.
    Thinking {
        signed: Option<Range<usize>>,
    },
    Call {
        id: u64,
        name: Range<usize>,
    },
    /// `content` is a hash of the content. `is_plain` is true if a string may replace the content.
    Result {
        id: u64,
        content: u64,
        is_plain: bool,
        is_error: bool,
    },
    /// An image, a document, or an unknown block or item.
    Other,
}

impl Message {
    /// Reads the message that `source` starts with.
    pub fn parse(source: &[u8], dialect: Dialect) -> Option<Self> {
        Self::of_object(&Object::parse(source)?, dialect)
    }

    /// Reads a message whose JSON is already parsed. Ranges in `object` must be relative to its
    /// start.
    pub fn of_object(object: &Object<'_>, dialect: Dialect) -> Option<Self> {
        if object.is_empty() {
            return None;
        }
        let bytes = object.whole.bytes;
        str::from_utf8(bytes).ok()?;
        let mut parser = PartParser {
            dialect,
            parts: Vec::new(),
            loads_tools: false,
            is_checkpoint: false,
            caller: None,
        };
        let role = match (dialect, object.word("type")) {
            (Dialect::Responses, kind) if !matches!(kind, "" | "message") => {
                parser.item(kind, object)
            }
            _ => parser.message(object),
        };
        Some(Self {
            length: bytes.len(),
            bytes_hash: xxh3_128(bytes),
            identity: if object.word("type") == "item_reference" {
                xxh3_128(object.get("id").bytes)
            } else {
                identity(object)
            },
            role,
            tokens: FRAMING_TOKENS + parser.parts.iter().map(|part| part.tokens).sum::<usize>(),
            parts: parser.parts.into(),
            loads_tools: parser.loads_tools,
            is_checkpoint: parser.is_checkpoint,
            caller: parser.caller,
        })
    }

    /// True if `source` starts with exactly the bytes that this message was parsed from.
    pub fn starts(&self, source: &[u8]) -> bool {
        source.get(..self.length).is_some_and(|bytes| xxh3_128(bytes) == self.bytes_hash)
    }

    pub fn has(&self, is_wanted: impl Fn(&PartKind) -> bool) -> bool {
        self.parts.iter().any(|part| is_wanted(&part.kind))
    }
}

impl PartKind {
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call { .. })
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Thinking { signed: Some(_) })
    }
}

struct PartParser {
    dialect: Dialect,
    parts: Vec<Part>,
    loads_tools: bool,
    is_checkpoint: bool,
    caller: Option<u64>,
}

impl PartParser {
    fn message(&mut self, message: &Object<'_>) -> MessageRole {
        let role = match message.word("role") {
            "system" | "developer" => MessageRole::System,
            "user" => MessageRole::User,
            "assistant" => MessageRole::Model,
            "tool" | "function" => {
                self.result(message, message.get("tool_call_id"), "content", true);
                return MessageRole::Tool;
            }
            "toolResult" => {
                self.result(message, message.get("toolCallId"), "content", false);
                return MessageRole::Tool;
            }
            _ => MessageRole::Other,
        };
        let mut thoughts =
            ["reasoning_content", "reasoning"].into_iter().map(|key| message.get(key));
        if let Some(thought) = thoughts.find(|thought| !thought.is_empty()) {
            self.push(PartKind::Thinking { signed: None }, thought);
        }
        if message.get("content").literal().is_some_and(|text| !text.is_empty()) {
            self.push(PartKind::Text, message.get("content"));
        }
        for block in message.blocks("content") {
            self.block(block);
        }
        for call in message.blocks("tool_calls") {
            let nested =
                call.get(if call.word("type") == "custom" { "custom" } else { "function" });
            self.nested_call(call.get("id"), nested);
        }
        if !message.get("function_call").is_empty() {
            self.nested_call(Json::default(), message.get("function_call"));
        }
        role
    }

    fn block(&mut self, block: &Object<'_>) {
        match block.word("type") {
            _ if block.get("text").literal().is_some() => {
                self.push(PartKind::Text, block.get("text"))
            }
            "thinking" | "redacted_thinking" => {
                let signed = match self.dialect {
                    Dialect::Anthropic => Some(block.whole.range()),
                    Dialect::Chat | Dialect::Responses => None,
                };
                self.push(PartKind::Thinking { signed }, block.get("thinking"));
            }
            kind if kind.ends_with("tool_use") => {
                self.read_caller(block, "tool_id");
                let name = block.get("name").range();
                self.push(PartKind::Call { id: id(block.get("id")), name }, block.get("input"));
            }
            "toolCall" => {
                let name = block.get("name").range();
                self.push(PartKind::Call { id: id(block.get("id")), name }, block.get("arguments"));
            }
            kind if kind.ends_with("tool_result") => {
                let content = block.get("content");
                let loads_tools = content.literal().is_none()
                    && memmem::find(content.bytes, b"\"tool_reference\"").is_some();
                self.loads_tools |= loads_tools;
                let is_plain = kind == "tool_result" && !loads_tools;
                self.result(block, block.get("tool_use_id"), "content", is_plain);
            }
            kind => {
                // A compaction without content has failed, and the provider ignores it.
                self.is_checkpoint |= kind == "compaction" && !block.get("content").is_empty();
                self.other(block);
            }
        }
    }

    /// Reads an item of the Responses API that is not a message.
    fn item(&mut self, kind: &str, item: &Object<'_>) -> MessageRole {
        let first = |keys: &[&str]| keys.iter().map(|key| item.get(key)).find(|it| !it.is_empty());
        // An unknown item that has a call's id is that call, or its answer.
        let has_call_id = !item.get("call_id").is_empty();
        let is_answer = kind.ends_with("_output")
            || kind == "mcp_approval_response"
            || (has_call_id && (kind.ends_with("_result") || kind.ends_with("_response")));
        let is_call = kind.ends_with("_call")
            || kind == "mcp_approval_request"
            || (has_call_id && !is_answer);
        self.read_caller(item, "caller_id");
        if kind == "reasoning" {
            for block in item.blocks("summary").iter().chain(item.blocks("content")) {
                self.push(PartKind::Thinking { signed: None }, block.get("text"));
            }
            let tokens = size::of_encrypted(item.get("encrypted_content"));
            self.parts.push(Part::new(PartKind::Thinking { signed: None }, 0..0, tokens));
            MessageRole::Model
        } else if kind == "item_reference" {
            // It stands for something that the model wrote, which the server has kept.
            self.push(PartKind::Thinking { signed: None }, Json::default());
            MessageRole::Model
        } else if is_call {
            let id = id(first(&["call_id", "id"]).unwrap_or_default());
            let name = first(&["name", "type"]).unwrap_or_default().range();
            let input = first(&["arguments", "input", "action", "operation", "code"]);
            self.push(PartKind::Call { id, name }, input.unwrap_or_default());
            // A hosted tool's output is in its call.
            if let Some(key) =
                ["output", "results"].into_iter().find(|key| !item.get(key).is_empty())
            {
                self.result(item, first(&["call_id", "id"]).unwrap_or_default(), key, false);
            }
            MessageRole::Model
        } else if is_answer {
            self.loads_tools = kind == "tool_search_output";
            let is_plain = matches!(kind, "function_call_output" | "custom_tool_call_output")
                || item.get("output").literal().is_some();
            let id = first(&["call_id", "approval_request_id", "id"]).unwrap_or_default();
            let key = match kind {
                "tool_search_output" => "tools",
                _ if item.field("output").is_none() => "result",
                _ => "output",
            };
            self.result(item, id, key, is_plain);
            MessageRole::Tool
        } else {
            self.is_checkpoint = kind == "compaction";
            self.loads_tools = kind == "mcp_list_tools";
            self.other(item);
            if matches!(item.word("role"), "system" | "developer") {
                MessageRole::System
            } else {
                MessageRole::Other
            }
        }
    }

    fn read_caller(&mut self, call: &Object<'_>, key: &str) {
        let caller = call.field("caller").map(|field| field.value.object().get(key));
        self.caller = self.caller.or(caller.filter(|caller| !caller.is_empty()).map(id));
    }

    /// A call of Chat Completions, whose name and input are one level down.
    fn nested_call(&mut self, call_id: Json<'_>, nested: Json<'_>) {
        let call = nested.object();
        let offset = nested.range().start;
        let input = call.field("arguments").map_or(call.get("input"), |field| field.value);
        let place = |value: Json<'_>| crate::prose::shift(value.range(), offset);
        let kind = PartKind::Call { id: id(call_id), name: place(call.get("name")) };
        self.parts.push(Part::new(kind, place(input), FRAMING_TOKENS + size::of_value(input)));
    }

    fn result(&mut self, holder: &Object<'_>, call_id: Json<'_>, key: &str, is_plain: bool) {
        let content = holder.get(key);
        let tokens = match holder.blocks(key) {
            [] if content.bytes.starts_with(b"{") => size::of_block(&content.object()),
            [] => size::of_value(content),
            blocks => blocks.iter().map(size::of_block).sum(),
        };
        let is_plain = is_plain && !content.is_empty();
        let kind = PartKind::Result {
            id: id(call_id),
            content: xxh3_64(content.bytes),
            is_plain,
            is_error: holder.is_true("is_error") || holder.is_true("isError"),
        };
        self.parts.push(Part::new(kind, content.range(), FRAMING_TOKENS + tokens));
    }

    fn other(&mut self, block: &Object<'_>) {
        let tokens = size::of_block(block);
        self.parts.push(Part::new(PartKind::Other, block.whole.range(), tokens));
    }

    fn push(&mut self, kind: PartKind, value: Json<'_>) {
        let tokens = size::of_value(value) + if kind.is_call() { FRAMING_TOKENS } else { 0 };
        self.parts.push(Part::new(kind, value.range(), tokens));
    }
}

fn id(value: Json<'_>) -> u64 {
    xxh3_64(value.bytes)
}

/// Hashes a message, ignoring the order of fields, thinking, [`VOLATILE_FIELDS`] fields, and whether a
/// single text is a string or a list of one block.
fn identity(object: &Object<'_>) -> u128 {
    let of_text = |text: Json<'_>| xxh3_128(text.bytes);
    let of_block = |block: &Object<'_>| match block.word("type") {
        "thinking" | "redacted_thinking" => None,
        _ if block.get("text").literal().is_some() => Some(of_text(block.get("text"))),
        _ if block.fields.is_empty() => Some(of_text(block.whole)),
        _ => Some(identity(block)),
    };
    let stable = object.fields.iter().filter(|field| {
        !field.value.is_empty()
            && !VOLATILE_FIELDS.contains(&field.key)
            && field.value.bytes != b"\"message\""
    });
    let hashes = stable.map(|field| {
        let content = match field.blocks.as_slice() {
            [] => link(0, of_text(field.value)),
            blocks => blocks.iter().filter_map(of_block).fold(0, link),
        };
        xxh3_128_with_seed(&content.to_le_bytes(), xxh3_64(field.key))
    });
    hashes.fold(0, u128::wrapping_add)
}

/// One step of a hash chain.
pub(super) fn link(chain: u128, next: u128) -> u128 {
    xxh3_128([chain.to_le_bytes(), next.to_le_bytes()].as_flattened())
}
