//! What a provider's reply says about the request: its real size, or that it was refused.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::api_error::ApiError;
use super::overflow::Overflow;

/// The tokens that a provider reports. The three kinds of input do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub uncached: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache.
    pub cache_write: u64,
    /// Output tokens.
    pub output: u64,
}

impl Usage {
    /// The usage in a reply's body, or in the data of one event of a stream.
    pub fn read(json: &[u8]) -> Option<Self> {
        memchr::memmem::find(json, b"\"usage\"")?;
        let reply: Value = serde_json::from_slice(json).ok()?;
        let pointers = ["/usage", "/message/usage", "/response/usage"];
        let usage = pointers
            .iter()
            .find_map(|pointer| reply.pointer(pointer).filter(|usage| usage.is_object()))?;
        let count = |pointers: &[&str]| {
            pointers.iter().find_map(|pointer| usage.pointer(pointer)?.as_u64()).unwrap_or(0)
        };
        let input = count(&["/prompt_tokens", "/input_tokens"]);
        let output = count(&["/completion_tokens", "/output_tokens"]);
        // OpenAI includes cached tokens in the input count; Anthropic reports them separately.
        let read = count(&[
            "/prompt_tokens_details/cached_tokens",
            "/input_tokens_details/cached_tokens",
            "/prompt_cache_hit_tokens",
        ]);
        let written = count(&[
            "/prompt_tokens_details/cache_write_tokens",
            "/input_tokens_details/cache_write_tokens",
        ]);
        Some(if read + written > 0 || usage.get("prompt_tokens").is_some() {
            Self {
                uncached: input.saturating_sub(read + written),
                cache_read: read,
                cache_write: written,
                output,
            }
        } else {
            let cache_read = count(&["/cache_read_input_tokens"]);
            let cache_write = count(&["/cache_creation_input_tokens"]);
            Self { uncached: input, cache_read, cache_write, output }
        })
    }

    /// The total input tokens, cached or not.
    pub fn input(self) -> u64 {
        self.uncached.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// Combines two reports from one stream. Each is a running total, so the larger count wins.
    #[must_use]
    pub fn merged(self, later: Self) -> Self {
        self.combined(later, u64::max)
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add)
    }

    fn combined(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            uncached: combine(self.uncached, other.uncached),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
            output: combine(self.output, other.output),
        }
    }

    /// The ratio of reported input tokens to `estimate`: 12,000 reported for 10,000 estimated gives
    /// 1.2.
    ///
    /// Returns `None` if the estimate is too small to go by, or the report cannot be about the
    /// whole request: some servers report a constant, only the uncached part, or the sum of several
    /// rounds.
    pub fn correction(self, estimate: usize) -> Option<f64> {
        let ratio = self.input() as f64 / estimate as f64;
        let is_plausible = estimate >= 500 && (0.5..=3.0).contains(&ratio);
        if is_plausible { Some(ratio) } else { None }
    }
}

/// What an event at the start of a stream is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamEvent {
    /// It announces a reply or keeps the connection alive.
    Preamble,
    /// It refuses the request for its size.
    Overflow(Overflow),
    /// It refuses the request as invalid, for a reason other than its size.
    Refusal,
    /// It reports any other error.
    Failure,
    /// Anything else, after which the request cannot be sent again.
    Output,
}

impl StreamEvent {
    /// `data` is the event's data; a comment has none.
    pub fn read(data: &[u8]) -> Self {
        let event: Value = serde_json::from_slice(data).unwrap_or_default();
        match event["type"].as_str() {
            _ if data.is_empty() => Self::Preamble,
            Some(
                "message_start"
                | "ping"
                | "response.created"
                | "response.queued"
                | "response.in_progress",
            ) => Self::Preamble,
            kind if matches!(kind, Some("error" | "response.failed"))
                || !event["error"].is_null()
                || event["object"] == "error" =>
            {
                Self::of_error(&ApiError::read(data))
            }
            _ if is_opening_chunk(&event) => Self::Preamble,
            _ => Self::Output,
        }
    }

    fn of_error(error: &ApiError) -> Self {
        match Overflow::in_error(200, error) {
            Some(overflow) => Self::Overflow(overflow),
            None if error.is_invalid_request() => Self::Refusal,
            None => Self::Failure,
        }
    }
}

/// True for a chunk of Chat Completions that gives only the role, or only Azure's verdict on the
/// prompt.
fn is_opening_chunk(chunk: &Value) -> bool {
    let has_only_role = |choice: &Value| {
        let Some(delta) = choice["delta"].as_object() else { return false };
        let is_empty = |value: &Value| {
            value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
        };
        choice["finish_reason"].is_null()
            && choice["delta"]["role"].is_string()
            && delta.iter().all(|(name, value)| name == "role" || is_empty(value))
    };
    match chunk["choices"].as_array().map(Vec::as_slice) {
        Some([]) => chunk.get("prompt_filter_results").is_some(),
        Some(choices) => choices.iter().all(has_only_role),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn event(data: &Value) -> StreamEvent {
        StreamEvent::read(data.to_string().as_bytes())
    }

    #[test]
    fn an_error_event_is_a_refusal_only_if_it_blames_the_request() {
        let refusals = [
            json!({"type": "error", "error": {"type": "invalid_request_error", "message": "Roles must alternate"}}),
            json!({"type": "error", "code": "invalid_encrypted_content", "message": "Unreadable"}),
            json!({"type": "response.failed", "response": {"error": {"code": "invalid_prompt"}}}),
            json!({"error": {"code": 400, "message": "Provider returned error"}, "choices": []}),
            json!({"object": "error", "type": "BadRequestError", "message": "Roles must alternate"}),
        ];
        for data in refusals {
            assert_eq!(event(&data), StreamEvent::Refusal, "{data}");
        }
        let others = [
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
            json!({"type": "error", "error": {"type": "api_error", "message": "Invalid state"}}),
            json!({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}),
            json!({"error": {"type": "invalid_request_error", "code": "invalid_api_key"}}),
            json!({"error": {"type": "invalid_request_error", "message": "Your credit balance is too low"}}),
        ];
        for data in others {
            assert_eq!(event(&data), StreamEvent::Failure, "{data}");
        }
        let overflow =
            json!({"error": {"type": "invalid_request_error", "message": "Prompt too long"}});
        assert_eq!(event(&overflow), StreamEvent::Overflow(Overflow { share: None }));
    }

    #[test]
    fn a_chat_chunk_with_only_a_role_is_a_preamble() {
        let chunk = |delta: Value, finish: Value| {
            event(&json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
        };
        let opening = json!({"role": "assistant", "content": "", "refusal": null});
        assert_eq!(chunk(opening.clone(), Value::Null), StreamEvent::Preamble);
        let verdict = json!({"choices": [], "prompt_filter_results": []});
        assert_eq!(event(&verdict), StreamEvent::Preamble);

        assert_eq!(chunk(opening, "stop".into()), StreamEvent::Output);
        for field in ["content", "reasoning_content", "tool_calls"] {
            let delta = json!({"role": "assistant", field: "x"});
            assert_eq!(chunk(delta, Value::Null), StreamEvent::Output);
        }
    }

    #[test]
    fn cached_tokens_are_counted_once_in_every_dialect() {
        let replies = [
            json!({"message": {"usage": {"input_tokens": 20, "cache_read_input_tokens": 80, "output_tokens": 5}}}),
            json!({"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 80}, "completion_tokens": 5}}),
            json!({"response": {"usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 80}, "output_tokens": 5}}}),
        ];
        for reply in replies {
            let usage = Usage::read(reply.to_string().as_bytes());
            assert_eq!(
                usage,
                Some(Usage { uncached: 20, cache_read: 80, cache_write: 0, output: 5 })
            );
        }
    }
}
