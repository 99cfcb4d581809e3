//! Shortens a history without rephrasing it.
//!
//! A client sends its whole history every time. A [`Plan`] says what goes out in place of the start
//! of it. The plan is made once and applied to every later request that starts the same way, so
//! between cuts the forwarded history only grows.

mod digest;
mod excerpts;
mod originals;
mod plan;
mod planner;
mod render;
mod savings;
mod system;
mod turns;
mod words;

pub(crate) use excerpts::one_line;
pub(crate) use originals::content_of;
pub use originals::{index_of, rereads};
pub use plan::Plan;
pub use planner::{Planner, Pressure};
pub use savings::{CachePrices, Savings, UsageRecord};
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

/// How histories are cut. A limit of 0 characters is no limit, but for results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutSettings {
    /// The most tokens to forward.
    pub threshold: usize,
    /// How many of the model's latest turns stay whole.
    pub keep_recent: usize,
    /// What a cut does.
    pub strategy: Strategy,
    /// Whose words the `user` role holds.
    pub user_turns: UserTurns,
    /// A longer result leaves only a reference.
    pub result_max_chars: usize,
    /// Clips the model's text in a digest.
    pub thought_max_chars: usize,
    /// Clips its thinking.
    pub thinking_max_chars: usize,
    /// Whether a digest has thinking at all.
    pub keep_thinking: bool,
    /// Clips a call's arguments.
    pub cmd_max_chars: usize,
    /// The room for the user's words, which only pinned ones may exceed.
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
