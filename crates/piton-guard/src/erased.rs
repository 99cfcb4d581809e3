//! Rules in which a secret was replaced by `[REDACTED:…]` or `[FORGOTTEN]`.
//!
//! The compiler reads a marker as a name of whatever sort its place calls for: a path, a branch or
//! a command. That keeps the shape of the sentence. Checks that rest on such a name are then
//! dropped.

use super::check::{Check, Paths, Target};

/// In lower case, since checks hold some names so.
const MARKERS: [&str; 3] = ["[redacted:", "[redacted]", "[forgotten]"];

/// True if the text contains `[REDACTED:…]` or `[FORGOTTEN]`.
pub fn has_marker(text: &str) -> bool {
    text.match_indices('[').any(|(at, _)| starts_with_marker(&text[at..]))
}

pub(super) fn starts_with_marker(text: &str) -> bool {
    MARKERS
        .iter()
        .any(|marker| text.get(..marker.len()).is_some_and(|it| it.eq_ignore_ascii_case(marker)))
}

impl Target {
    /// True if a part of the target's name was erased.
    pub(super) fn is_erased(&self) -> bool {
        match self {
            Self::Files(_, Paths::Pattern(name))
            | Self::Argument(name)
            | Self::Task(name)
            | Self::Tool(name) => has_marker(name),
            Self::Command(words) | Self::Mention(words) | Self::Files(_, Paths::Globs(words)) => {
                words.iter().any(|word| has_marker(word))
            }
            Self::Tests(_) => self.suite_name().is_some_and(has_marker),
            Self::Files(..) | Self::Action(_) | Self::Finish => false,
        }
    }
}

impl Check {
    /// True if erasing has made it unknown which calls the check is about. A check that still names
    /// a branch beside an erased one holds for that branch.
    pub fn is_erased(&self) -> bool {
        self.target.is_erased()
            || self.except.iter().chain(&self.when.needs).any(Target::is_erased)
            || (!self.naming.is_empty() && self.naming.iter().all(|name| has_marker(name)))
    }
}
