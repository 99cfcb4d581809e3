//! The ways in which one plan can be written out. Providers differ in which they take.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire::Dialect;

/// The default is that of a plan that was stored without a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub layout: Layout,
    pub thinking: StaleThinking,
}

/// Where a digest or note goes. Each layout suits stricter providers than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// In a `user` message of its own.
    #[default]
    Separate,
    /// At the end of the `user` message before it, if there is one.
    Joined,
    /// As `Joined`, and after a tool's result a short `assistant` message comes first.
    Bridged,
}

/// What becomes of signed thinking once the history before it has changed. Only Anthropic's dialect
/// has any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StaleThinking {
    /// It stays. Some providers need it, and many do not check what it was signed for.
    Kept,
    /// It stays, and the provider is asked to drop what fails its check.
    DroppedByProvider,
    /// It is left out.
    #[default]
    Dropped,
}

impl Shape {
    /// The shape to start with, for a provider that has refused none.
    pub fn usual(dialect: Dialect) -> Self {
        // Chat Completions is what local servers speak, whose templates often demand alternation.
        let layout = if dialect == Dialect::Chat { Layout::Joined } else { Layout::Separate };
        Self { layout, thinking: StaleThinking::Kept }
    }

    /// The same shape with each stricter layout.
    pub fn stricter_layouts(self) -> impl Iterator<Item = Self> {
        let layouts = [Layout::Joined, Layout::Bridged].into_iter();
        layouts
            .filter(move |&layout| layout > self.layout)
            .map(move |layout| Self { layout, ..self })
    }

    /// The same layout with each treatment of thinking, those that keep the most first.
    pub fn treatments_of_thinking(self) -> impl Iterator<Item = Self> {
        let all = [StaleThinking::Kept, StaleThinking::DroppedByProvider, StaleThinking::Dropped];
        all.into_iter().map(move |thinking| Self { thinking, ..self })
    }

    /// Says how this shape differs from `other`, to follow "Piton now".
    pub fn changes_from(self, other: Self) -> impl fmt::Display {
        let layout = match self.layout {
            Layout::Separate => "sends its text as a message of its own",
            Layout::Joined => "adds its text to the user's message, so that roles alternate",
            Layout::Bridged => "keeps the roles strictly alternating, even after a tool's result",
        };
        let thinking = match self.thinking {
            StaleThinking::Kept => "keeps the thinking from before a cut",
            StaleThinking::DroppedByProvider => "asks it to drop the thinking from before a cut",
            StaleThinking::Dropped => "leaves out the thinking from before a cut",
        };
        let changes =
            [(self.layout != other.layout, layout), (self.thinking != other.thinking, thinking)];
        let changes = changes.into_iter().filter(|&(differs, _)| differs).map(|(_, text)| text);
        Vec::from_iter(changes).join(" and ")
    }
}
