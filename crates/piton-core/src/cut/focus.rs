//! The originals that a compaction was asked to keep, as in `/compact the retry logic`.

use std::collections::BTreeSet;

use super::excerpts::{GAP, entry};
use crate::own_output::digest::FOCUS;
use crate::search::Query;
use crate::wire::estimate;
use crate::{Id, prose, words};

/// The words by which people ask, which say nothing of what they ask for.
const ASKING: &str = "focus keep preserve retain remember include detail everything especially \
    only summary summarize summarise compact context conversation discussion important";
/// No original takes more than this part of the room.
const MAX_SHARE: usize = 4;
/// Of a longer one, this many lines are kept on each side of a match.
const NEAR_LINES: usize = 3;
const MAX_LINE_LEN: usize = 1000;

/// What is to be kept, with every text masked.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub request: String,
    /// The best match first.
    pub originals: Vec<Original>,
}

#[derive(Clone, Debug)]
pub struct Original {
    /// What it is, such as `result`.
    pub label: String,
    pub reference: Id,
    pub text: String,
}

impl Focus {
    /// The words to search for.
    pub fn subject_of(request: &str) -> String {
        let asking = Vec::from_iter(ASKING.split(' ').map(words::stem));
        let is_asking = |word: &&str| {
            let bare = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            asking.contains(&words::stem(&bare))
        };
        Vec::from_iter(request.split_whitespace().filter(|word| !is_asking(word))).join(" ")
    }

    /// The request, and as many of the wanted originals as fit in `tokens`.
    pub(super) fn section(&self, is_wanted: impl Fn(&Original) -> bool, tokens: usize) -> String {
        let query = Query::new(&Self::subject_of(&self.request));
        let mut text = format!("{FOCUS}\n{}", entry("focus", &self.request));
        let mut left = tokens;
        for original in self.originals.iter().filter(|original| is_wanted(original)) {
            let quoted = around_matches(&original.text, &query, tokens / MAX_SHARE);
            let quoted = entry(&format!("{} {}", original.label, original.reference), &quoted);
            if let Some(rest) = left.checked_sub(estimate(quoted.as_bytes())) {
                left = rest;
                text += "\n";
                text += &quoted;
            }
        }
        text
    }
}

/// The whole text if it fits in `tokens`, and otherwise the lines around its best matches.
fn around_matches(text: &str, query: &Query, tokens: usize) -> String {
    if estimate(text.as_bytes()) <= tokens {
        return text.to_owned();
    }
    // A very long line, as in JSON, is taken in pieces.
    let mut lines = Vec::new();
    for mut rest in text.split_inclusive('\n') {
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(prose::floor_boundary(rest, MAX_LINE_LEN));
            lines.push(piece);
            rest = later;
        }
    }
    let count = |line: &str| words::find_terms(&query.terms, line).iter().filter(|&&it| it).count();
    let mut matches = Vec::from_iter(lines.iter().map(|line| count(line)).enumerate());
    matches.retain(|&(_, count)| count > 0);
    matches.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

    let (mut kept, mut used) = (BTreeSet::new(), 0);
    for (at, _) in matches {
        let near = at.saturating_sub(NEAR_LINES)..lines.len().min(at + NEAR_LINES + 1);
        for line in [at].into_iter().chain(near) {
            let size = estimate(lines[line].as_bytes());
            if used + size <= tokens && kept.insert(line) {
                used += size;
            }
        }
    }
    let (mut quoted, mut next) = (String::new(), 0);
    for line in kept {
        if line > next {
            quoted += GAP;
        }
        quoted += lines[line];
        next = line + 1;
    }
    if next < lines.len() { quoted + GAP } else { quoted }
}
