//! Finds texts in the archive: by their words, or by a pattern.
//!
//! A text's sketch is stored, so it is part of the archive's format.

mod boundaries;
mod hits;
mod need;
mod passage;
mod pattern;
mod rank;
mod ranking;
mod sketch;
mod synonyms;

pub use hits::{Grouping, RankedText};
pub use pattern::Pattern;
pub use rank::Query;
pub use ranking::{ListedText, Ranking};
pub use sketch::{sketch, sketched_length};

use crate::prose::floor_boundary;

const EXCERPT: usize = 240;
/// Further words of a query are ignored.
const MAX_TERMS: usize = 32;

/// Where a text matches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MatchLocation {
    /// The line number, from 1.
    pub line: usize,
    /// The matching line, or the part of it around the match.
    pub excerpt: String,
}

impl MatchLocation {
    fn at(text: &str, offset: usize) -> Self {
        let offset = floor_boundary(text, offset);
        let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let line_end = text[offset..].find('\n').map_or(text.len(), |end| offset + end);
        let earliest = (offset.saturating_sub(EXCERPT / 3)).min(line_end.saturating_sub(EXCERPT));
        let start = floor_boundary(text, line_start.max(earliest));
        let end = floor_boundary(text, line_end.min(start + EXCERPT));
        let gap = |is_cut: bool| if is_cut { "…" } else { "" };
        Self {
            line: 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count(),
            excerpt: format!(
                "{}{}{}",
                gap(start > line_start),
                text[start..end].trim(),
                gap(end < line_end)
            ),
        }
    }
}
