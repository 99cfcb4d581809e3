//! Shortens a history without rephrasing it.
//!
//! A client sends its whole history with every request. A [`Plan`] says what is forwarded in place
//! of the start of that history. The plan is made once and applied to every later request that
//! starts the same way, so between cuts the forwarded history only grows and the prompt cache stays
//! valid. A host can also hand its history over, and keep the [`Replacement`].
//!
//! Terms used in this module:
//!
//! - The *head* is the messages before the model's first reply. It is always kept.
//! - A *turn* is one reply of the model, with the tool results and prompts that follow it.
//! - The *tail* is the latest turns, which a cut keeps.
//! - A *stub* is a short text that replaces a tool result and refers to the archived original.
//! - A *note* is a message that adds the user's rules to a history without cutting it.
//! - A *checkpoint* is a compaction made by the provider. The model sees nothing before it.

mod digest;
mod excerpts;
mod fallback;
mod focus;
mod items;
mod last_steps;
mod originals;
mod plan;
mod planner;
mod recap;
mod render;
mod replacement;
mod savings;
mod shape;
mod skills;
mod system;
mod tail;
mod task;
mod turns;
mod words;

pub use digest::EarlierDigest;
pub(crate) use excerpts::one_line;
pub use focus::{Focus, Original};
pub use last_steps::LastSteps;
pub(crate) use originals::content_of;
pub use originals::{index_of, rereads};
pub use plan::{Plan, Stub};
pub use planner::{Planner, Pressure};
pub use recap::PastCall;
pub use replacement::{PastWork, Replacement, indexes_in, replace};
pub use savings::{CachePrices, Savings, UsageRecord};
pub use shape::{Layout, Shape, StaleThinking};
pub use skills::Skill;
pub use tail::{Attachment, HostFacts};
pub use words::{CutContext, Delivery, prompts_in};

use crate::wire::UserTurns;

/// What a cut does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Puts one digest in place of the old turns.
    #[default]
    Digest,
    /// Puts references in place of old results, and keeps everything else.
    Clear,
}

/// Settings for cutting. A `*_max_chars` of 0 means no limit, except for `result_max_chars`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutSettings {
    /// The most tokens to forward.
    pub threshold: usize,
    /// How many of the model's latest turns stay whole.
    pub keep_recent: usize,
    pub strategy: Strategy,
    /// Whether messages in the `user` role come from a person or from a tool.
    pub user_turns: UserTurns,
    /// A tool result longer than this is replaced by a reference.
    pub result_max_chars: usize,
    /// Limit on each excerpt of the model's text in a digest.
    pub thought_max_chars: usize,
    /// Limit on each excerpt of the model's thinking in a digest.
    pub thinking_max_chars: usize,
    /// True if a digest includes excerpts of the model's thinking.
    pub keep_thinking: bool,
    /// Limit on a tool call's arguments in a digest.
    pub cmd_max_chars: usize,
    /// Limit on the user's words in a digest or note. Only pinned items may exceed it.
    pub human_max_chars: usize,
}

impl Default for CutSettings {
    fn default() -> Self {
        Self {
            threshold: 200_000,
            keep_recent: 3,
            strategy: Strategy::default(),
            user_turns: UserTurns::default(),
            result_max_chars: 500,
            thought_max_chars: 0,
            thinking_max_chars: 0,
            keep_thinking: true,
            cmd_max_chars: 150,
            human_max_chars: 20_000,
        }
    }
}
