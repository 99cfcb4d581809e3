//! What a provider's reply says about the request: its real size, or that it was too large.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What providers say when a request is over the context window.
const OVERFLOW_PHRASES: &[&str] = &[
    "prompt is too long",
    "input is too long",
    "exceeds the context window",
    "maximum context length is",
    "exceeds the available context size",
    "exceeded model token limit",
    "exceeds the maximum number of tokens",
    "maximum prompt length is",
    "exceed context limit",
    "longer than the model's context length",
    "reduce the length of the messages",
];
const OVERFLOW_CODES: &[&str] =
    &["context_length_exceeded", "exceed_context_size_error", "request_too_large"];
/// Rate-limit errors also mention tokens and maximums, and must not be taken for an overflow.
const THROTTLING: &[&str] = &["rate limit", "rate_limit", "per minute", "throttl"];
/// Only this much of an error message is searched, because the rest may quote the request.
const MAX_MESSAGE_CHARS: usize = 300;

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

/// A refusal of a request for its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overflow {
    /// The share of the request that would have fitted, if the provider said.
    pub share: Option<f64>,
}

impl Overflow {
    /// True if a reply with this status could report an overflow.
    pub fn may_have(status: u16) -> bool {
        matches!(status, 400 | 413 | 422)
    }

    /// Reads an error's body.
    pub fn read(status: u16, body: &[u8]) -> Option<Self> {
        let reply = serde_json::from_slice(body)
            .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let pointers = ["/error", "/response/error", "/0/error", ""];
        let error = pointers
            .iter()
            .find_map(|pointer| reply.pointer(pointer).filter(|error| !error.is_null()))?;
        let field = |key: &str| error.get(key).and_then(Value::as_str);
        let message = field("message").or(field("detail")).or(error.as_str()).unwrap_or_default();
        let message = message.chars().take(MAX_MESSAGE_CHARS).collect::<String>().to_lowercase();
        let codes = [field("code"), field("type")].map(Option::unwrap_or_default);
        let is_throttling = THROTTLING
            .iter()
            .any(|sign| message.contains(sign) || codes.iter().any(|code| code.contains(sign)));
        let is_overflow = status == 413
            || codes.iter().any(|code| OVERFLOW_CODES.contains(code))
            || OVERFLOW_PHRASES.iter().any(|phrase| message.contains(phrase))
            || (message.contains("input token count") && message.contains("exceeds the maximum"));
        if !is_overflow || is_throttling {
            return None;
        }
        Some(Self { share: share_in(&message) })
    }
}

/// The fraction of the request that would have fit: "250000 tokens > 200000 maximum" gives 0.8.
fn share_in(message: &str) -> Option<f64> {
    // Only these wordings give the request's real size as well as the limit.
    let forms = ["tokens > ", "resulted in ", "input token count"];
    if !forms.iter().any(|form| message.contains(form)) {
        return None;
    }
    let digits = message.replace(',', "");
    let mut numbers = digits
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|number| number.parse::<f64>().ok())
        .filter(|&number| number >= 1000.0);
    let (first, second) = (numbers.next()?, numbers.next()?);
    Some(first.min(second) / first.max(second))
}

/// What an event at the start of a stream is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamEvent {
    /// It announces a reply or keeps the connection alive.
    Preamble,
    /// It refuses the request for its size.
    Overflow(Overflow),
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
                || !event["error"].is_null() =>
            {
                Overflow::read(200, data).map_or(Self::Output, Self::Overflow)
            }
            _ => Self::Output,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn overflow(message: &str) -> Option<Overflow> {
        Overflow::read(400, json!({"error": {"message": message}}).to_string().as_bytes())
    }

    #[test]
    fn overflows_are_told_from_other_errors() {
        assert_eq!(
            overflow("prompt is too long: 400000 tokens > 200000 maximum").unwrap().share,
            Some(0.5)
        );
        let gemini =
            "The input token count (4,000) exceeds the maximum number of tokens allowed (1,000).";
        assert_eq!(overflow(gemini).unwrap().share, Some(0.25));
        let vllm =
            "This model's maximum context length is 32768 tokens. You requested 4096 output tokens";
        assert_eq!(overflow(vllm), Some(Overflow { share: None }));
        assert!(Overflow::read(413, b"<html>Too large</html>").is_some());
        assert_eq!(overflow("Unknown parameter: 'context_window'"), None);
        assert_eq!(overflow("Rate limit: the input is too long for your tokens per minute"), None);
        assert_eq!(
            overflow(&format!("Invalid value: {} prompt is too long", "x".repeat(300))),
            None
        );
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
