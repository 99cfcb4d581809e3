//! What particular providers demand of a history, beyond the rules that all of a dialect share.

use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::http::{self, Message};
use super::provider::Provider;
use super::strict::{self, Signatures, blocks, history};

const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    /// Checks signatures, wants the thinking of an open round, and can drop stale thinking itself.
    Anthropic,
    /// The same behind a gateway that knows no `block_binding`, so an open round cannot be changed.
    Gateway,
    OpenAi,
    /// Checks no signature, and wants the thinking of every turn.
    DeepSeek,
    /// A chat template of Mistral's kind, whose errors have this status.
    Alternating(u16),
}

impl Vendor {
    /// Has `provider` play this vendor.
    pub fn take_over(self, provider: &Provider) {
        provider.script(move |request, stream| {
            let (status, body) = self.answer(request);
            http::reply(stream, status, "", body.to_string());
            true
        });
    }

    pub fn answer(self, request: &Message) -> (u16, Value) {
        match (self.check(request), self) {
            (Ok(signature), _) => (200, json!({"signature": signature})),
            (Err(fault), Self::Alternating(status)) => {
                (status, json!({"error": {"message": fault}}))
            }
            (Err(fault), _) => (400, json!({"error": {"message": fault}})),
        }
    }

    fn check(self, request: &Message) -> Result<String, String> {
        let (dialect, body) = (strict::dialect_of(&request.first_line), request.json());
        if !body["unheard_of"].is_null() {
            return Err("Unknown parameter: 'unheard_of'".into());
        }
        let binding = &body["thinking"]["block_binding"];
        let has_beta =
            request.header("anthropic-beta").is_some_and(|betas| betas.contains(BINDING_BETA));
        let takes_binding = has_beta && self == Self::Anthropic;
        if !binding.is_null() && !takes_binding {
            return Err("thinking.block_binding: Extra inputs are not permitted".into());
        }
        let replies = Vec::from_iter(history(&body).iter().filter(|it| it["role"] == "assistant"));
        let has = |reply: &Value, kind: &str| blocks(reply).iter().any(|it| it["type"] == kind);
        let lacks_thinking = |reply: &&Value| has(reply, "tool_use") && !has(reply, "thinking");
        let signatures = match self {
            Self::Anthropic | Self::Gateway if replies.last().is_some_and(lacks_thinking) => {
                return Err("Expected `thinking` or `redacted_thinking`, but found `text`".into());
            }
            Self::DeepSeek if replies.iter().any(lacks_thinking) => {
                return Err("The `content[].thinking` must be passed back to the API.".into());
            }
            Self::DeepSeek
                if dialect == Dialect::Chat
                    && replies.iter().any(|it| !it["reasoning_content"].is_string()) =>
            {
                return Err("The `reasoning_content` must be passed back to the API.".into());
            }
            Self::Alternating(_) if !alternates(&body) => {
                return Err("Jinja Exception: Conversation roles must alternate".into());
            }
            Self::Anthropic if binding["prefix_mismatch_behavior"] == "drop_block" => {
                Signatures::Dropped
            }
            Self::Anthropic | Self::Gateway => Signatures::Checked,
            _ => Signatures::Dropped,
        };
        strict::check_with(dialect, &body, signatures)
    }
}

/// Whether the user's texts and the replies that call no tool take turns.
fn alternates(body: &Value) -> bool {
    let messages = history(body);
    let mut is_users_turn = true;
    for (index, message) in messages.iter().enumerate() {
        let has = |kind: &str| blocks(message).iter().any(|block| block["type"] == kind);
        let calls = has("tool_use")
            || !message["tool_calls"].is_null()
            || messages.get(index + 1).is_some_and(|next| next["type"] == "function_call");
        let is_users = match message["role"].as_str() {
            Some("user") if has("text") || has("input_text") => true,
            Some("assistant") if !calls => false,
            _ => continue,
        };
        if is_users != is_users_turn {
            return false;
        }
        is_users_turn = !is_users_turn;
    }
    true
}
