//! Reads requests to model APIs, and their replies.
//!
//! A request is never deserialized and serialized again. Each message is recorded as a byte range
//! of the body, so whatever is kept is forwarded byte for byte.

mod api_error;
mod error_figures;
mod folder;
mod json;
mod message;
mod overflow;
mod parsed_history;
mod refusal;
mod reply;
mod request;
mod size;
mod voice;
mod window;

pub use json::{Json, Object};
pub(crate) use message::{Message, MessageRole, Part, PartKind};
pub use overflow::Overflow;
pub use refusal::{Refusal, RefusalCause};
pub use reply::{StreamEvent, Usage};
pub use request::{Chain, MessageIndex, Request};
pub use size::estimate;
pub use voice::{UserTurns, prompt_in};
pub(crate) use voice::{Voices, is_summary};
pub use window::Window;

/// A model API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Anthropic Messages.
    Anthropic,
    /// OpenAI Chat Completions.
    Chat,
    /// OpenAI Responses.
    Responses,
}

impl Dialect {
    /// The name in events and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::Chat => "openai",
            Self::Responses => "openai-responses",
        }
    }

    fn history_field(self) -> &'static [u8] {
        if self == Self::Responses { b"input" } else { b"messages" }
    }
}
