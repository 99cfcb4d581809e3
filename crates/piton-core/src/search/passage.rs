//! Reads a text for the passage that best matches a query. The index knows only which words a text
//! has, and not whether they stand together.

use piton_text::words::{self, Stem};

use super::MatchLocation;
use crate::prose::floor_boundary;

/// A passage's length in bytes.
const PASSAGE_LEN: usize = 180;
/// Two words are a pair if at most this many bytes, such as " of the ", are between them.
const MAX_PAIR_GAP: usize = 8;
/// Of a longer text, only this much is read unless it has no match there.
const MAX_READ: usize = 1 << 16;

/// What finding a stem counts for.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// The index of the query's word that the stem is, or stands for.
    pub word: usize,
    pub is_synonym: bool,
    pub score: f32,
}

/// The best passage of a text.
#[derive(Default)]
pub(super) struct Passage {
    /// The sum over the query's words that it has.
    pub score: f32,
    /// How many of the query's neighbouring words are neighbours anywhere in the text. A pair with a
    /// synonym counts half.
    pub pairs: f32,
    /// Where its most telling word is.
    offset: usize,
}

impl Passage {
    /// `evidence` has an item for each of `stems`.
    pub fn best_in(text: &str, stems: &[Stem], evidence: &[Evidence]) -> Self {
        let start = &text[..floor_boundary(text, MAX_READ)];
        let best = Self::read(start, stems, evidence);
        if best.score == 0.0 && start.len() < text.len() {
            return Self::read(text, stems, evidence);
        }
        best
    }

    fn read(text: &str, stems: &[Stem], evidence: &[Evidence]) -> Self {
        let word_count = evidence.iter().map(|it| it.word + 1).max().unwrap_or(0);
        // For each word of the query, the score and the offset of its latest match.
        let mut latest = vec![(0.0_f32, 0); word_count];
        let mut pairs = vec![0.0_f32; word_count];
        let mut previous: Option<(Evidence, usize)> = None;
        let mut best = Self::default();
        words::each_match(stems, text, |index, span| {
            let found = evidence[index];
            let is_near = |(_, offset): &&(f32, usize)| span.start < offset + PASSAGE_LEN;
            if found.score >= latest[found.word].0 || !is_near(&&latest[found.word]) {
                latest[found.word] = (found.score, span.start);
            }
            let near = latest.iter().filter(is_near);
            let score = near.clone().map(|(score, _)| score).sum();
            if score > best.score {
                let telling = near.max_by(|a, b| a.0.total_cmp(&b.0));
                best = Self { score, pairs: 0.0, offset: telling.map_or(0, |it| it.1) };
            }
            if let Some((before, end)) = previous
                && before.word + 1 == found.word
                && span.start <= end + MAX_PAIR_GAP
            {
                let share = if before.is_synonym || found.is_synonym { 0.5 } else { 1.0 };
                pairs[found.word] = pairs[found.word].max(share);
            }
            previous = Some((found, span.end));
        });
        Self { pairs: pairs.iter().sum(), ..best }
    }

    /// The line to show: the one with the query as it was typed, or else the passage's.
    pub fn place_in(&self, text: &str, typed: &str) -> MatchLocation {
        let start = &text[..floor_boundary(text, MAX_READ)];
        let verbatim = if self.pairs > 0.0 { start.to_ascii_lowercase().find(typed) } else { None };
        MatchLocation::at(text, verbatim.unwrap_or(self.offset))
    }
}
