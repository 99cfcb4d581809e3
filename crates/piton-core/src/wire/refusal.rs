//! Whether an error is about the body of the request, so that another body might be accepted.

use std::sync::LazyLock;

use regex::Regex;

use super::api_error::{ApiError, pattern};
use super::{Overflow, StreamEvent};
use crate::Masked;

/// A server error that says this comes from a chat template that refuses the history.
static ABOUT_ROLES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"jinja|chat.template|alternat|role\W+(user|assistant|tool|system)\b|(user|assistant|tool|system)\W+role",
    )
});
const THINKING_WORDS: [&str; 3] = ["thinking", "signature", "block_binding"];
const STALE_THINKING: &str = "bound to a different conversation";
const MAX_REASON_CHARS: usize = 160;

/// A provider's refusal of a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub cause: RefusalCause,
    /// The start of the provider's message, masked and on one line.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RefusalCause {
    TooLong(Overflow),
    /// Thinking was signed for another history.
    StaleThinking,
    /// Thinking is missing, or is wrong in another way.
    Thinking,
    /// Something else in the body.
    Invalid,
    /// The body may be at fault, or the provider itself. Only a repeat tells.
    Unclear {
        status: u16,
    },
}

impl RefusalCause {
    pub fn is_about_thinking(self) -> bool {
        matches!(self, Self::StaleThinking | Self::Thinking)
    }
}

impl Refusal {
    /// True if a reply with this status could be a refusal.
    pub fn may_have(status: u16) -> bool {
        Overflow::may_have(status) || status_cause(status).is_some()
    }

    /// Reads an error that came with the status 200, as an event or as the whole body.
    pub fn in_event(event: StreamEvent, data: &[u8]) -> Option<Self> {
        match event {
            StreamEvent::Overflow(_) | StreamEvent::Refusal => Self::read(400, data),
            StreamEvent::Failure => Self::read(500, data),
            StreamEvent::Preamble | StreamEvent::Output => None,
        }
    }

    /// Reads an error's body.
    pub fn read(status: u16, body: &[u8]) -> Option<Self> {
        let error = ApiError::read(body);
        let message = error.messages.join(" ");
        let lower = message.to_lowercase();
        let overflow = Overflow::in_error(status, &error).filter(|_| Overflow::may_have(status));
        let cause = match overflow.map(RefusalCause::TooLong).or(status_cause(status))? {
            RefusalCause::TooLong(overflow) => RefusalCause::TooLong(overflow),
            _ if lower.contains(STALE_THINKING) => RefusalCause::StaleThinking,
            _ if ABOUT_ROLES.is_match(&lower) => RefusalCause::Invalid,
            // A word such as "billing" may also be part of a name.
            _ if error.is_throttling() => RefusalCause::Unclear { status },
            RefusalCause::Invalid if THINKING_WORDS.iter().any(|word| lower.contains(word)) => {
                RefusalCause::Thinking
            }
            cause => cause,
        };
        let masked = Masked::exactly(&message);
        let words = masked.split(|c: char| c.is_whitespace() || c.is_control());
        let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        Some(Self { cause, reason: line.chars().take(MAX_REASON_CHARS).collect() })
    }
}

/// `None` for a status that is about the login, the bill, a rate limit or a timeout.
fn status_cause(status: u16) -> Option<RefusalCause> {
    match status {
        400 | 413 | 422 => Some(RefusalCause::Invalid),
        // A firewall may dislike a text, OpenAI answers 404 for an item that it cannot find, and a
        // gateway may give the refusal of the provider behind it any status of its own.
        403 | 404 | 409 | 424 | 500 | 502 | 503 => Some(RefusalCause::Unclear { status }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cause(status: u16, message: &str) -> Option<RefusalCause> {
        let body = json!({"error": {"message": message}}).to_string();
        Refusal::read(status, body.as_bytes()).map(|refusal| refusal.cause)
    }

    #[test]
    fn a_refusal_is_told_from_a_fault_of_the_provider() {
        let template = "Jinja Exception: Conversation roles must alternate";
        assert_eq!(cause(400, template), Some(RefusalCause::Invalid));
        assert_eq!(cause(500, template), Some(RefusalCause::Invalid));
        assert_eq!(cause(400, "Invalid `signature` in block"), Some(RefusalCause::Thinking));
        assert!(matches!(cause(400, "prompt is too long"), Some(RefusalCause::TooLong(_))));
        let wrapped = "Unexpected role 'user' after role 'tool'. Model Group=billing-thinking";
        assert_eq!([cause(400, wrapped), cause(502, wrapped)], [Some(RefusalCause::Invalid); 2]);
        for (status, message) in [
            (500, "Internal server error"),
            (500, "Unable to assume role"),
            (400, "Your credit balance is too low"),
        ] {
            assert_eq!(cause(status, message), Some(RefusalCause::Unclear { status }));
        }
        for status in [401, 402, 408, 429, 504, 529] {
            assert_eq!(cause(status, template), None);
        }
    }

    #[test]
    fn the_reason_is_one_short_line_without_secrets() {
        let key = format!("sk-ant-api03-{}", "a1B2".repeat(20));
        let body = format!("Bad\n\u{1b}[2J value {key} {}", "more ".repeat(100));
        let reason = Refusal::read(400, body.as_bytes()).unwrap().reason;
        assert!(reason.starts_with("Bad [2J value ") && !reason.contains("a1B2"), "{reason}");
        assert_eq!(reason.chars().count(), MAX_REASON_CHARS);
    }
}
