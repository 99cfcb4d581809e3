//! Reads a language model's reply, in the dialect of Anthropic or of OpenAI.

use serde_json::Value;

use crate::thinking;

/// What a model said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatReply {
    /// The reply's text, without the model's thinking.
    pub text: String,
    /// True if the reply was cut off by the token limit.
    pub is_cut: bool,
    /// True if the reply shows that the model thought first.
    pub has_thought: bool,
    /// The token counts, if the server reports them.
    pub usage: Option<ChatUsage>,
}

/// Tokens, as a server counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChatUsage {
    /// Input tokens, cached or not.
    pub input: u64,
    /// Output tokens.
    pub output: u64,
}

impl ChatReply {
    /// `None` if `json` is not a chat reply.
    ///
    /// `omits_opening_tag` is set once a reply closes thinking that it did not open, because the
    /// server's template had. From then on, a reply that is cut off before that tag is all thinking.
    pub(crate) fn read(json: &Value, omits_opening_tag: &mut bool) -> Option<Self> {
        let choice = &json["choices"][0];
        let (message, content) = match choice.get("message") {
            Some(message) => (message, &message["content"]),
            None => (json, json.get("content")?),
        };
        let parts = content.as_array().map_or(&[][..], Vec::as_slice);
        let spoken = parts.iter().filter(|part| !is_thinking(part));
        let written: String = match content {
            Value::String(text) => text.clone(),
            Value::Array(_) | Value::Null => spoken.filter_map(|it| it["text"].as_str()).collect(),
            _ => return None,
        };
        let is_cut = json["stop_reason"] == "max_tokens" || choice["finish_reason"] == "length";
        let mut fields = ["reasoning_content", "reasoning", "thinking"].into_iter();
        let reasoning = fields.find_map(|name| message[name].as_str().filter(|it| !it.is_empty()));

        let mut text = thinking::without_thinking(&written);
        *omits_opening_tag |= thinking::starts_inside_thinking(&written);
        let is_unclosed = *omits_opening_tag && text == written;
        // Some servers repeat unfinished reasoning as the content.
        if is_cut && (is_unclosed || reasoning == Some(&written)) {
            text.clear();
        }
        let reasoning_tokens = &json["usage"]["completion_tokens_details"]["reasoning_tokens"];
        let has_thought = text != written
            || reasoning.is_some()
            || parts.iter().any(is_thinking)
            || reasoning_tokens.as_u64() > Some(0);
        Some(Self { text, is_cut, has_thought, usage: usage_in(&json["usage"]) })
    }

    /// True if thinking, shown or hidden, left too few tokens for the reply.
    pub fn is_cut_by_thinking(&self) -> bool {
        self.is_cut && (self.has_thought || self.text.trim().is_empty())
    }
}

fn is_thinking(part: &Value) -> bool {
    let kind = part["type"].as_str().unwrap_or_default();
    kind.contains("think") || kind.contains("reasoning") || part["thought"] == true
}

fn usage_in(usage: &Value) -> Option<ChatUsage> {
    let sum = |fields: &[&str]| {
        fields.iter().filter_map(|field| usage[field].as_u64()).fold(0, u64::saturating_add)
    };
    let input = sum(&[
        "prompt_tokens",
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ]);
    if input == 0 {
        return None;
    }
    Some(ChatUsage { input, output: sum(&["completion_tokens", "output_tokens"]) })
}
