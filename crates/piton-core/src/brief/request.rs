//! The request in progress as a brief shows it: verbatim, except for long pastes and lifted rules.

use piton_text::statements;
use std::collections::HashSet;
use std::ops::Range;

use super::{Material, length};
use crate::Id;
use crate::item::Item;
use crate::own_output::brief::REQUEST;
use crate::prompt::{self, Voice};

/// A longer paste is replaced by a reference to it.
const MAX_PASTE_LEN: usize = 1500;
const GAP: &str = "[…]";

#[derive(Default)]
pub(super) struct PromptExcerpt {
    text: String,
    /// The statements that need not be repeated elsewhere in the brief.
    shown: HashSet<Id>,
    /// The longest prompt, which the warning refers to if the request is clipped.
    longest: Option<Id>,
    /// Set to `longest` once the request has been clipped.
    pub(super) cut: Option<Id>,
}

impl PromptExcerpt {
    /// `guaranteed_length` is how much of the brief the request is sure to get.
    pub(super) fn new(material: &Material, guaranteed_length: usize) -> Self {
        let Material { requests, withheld, keeps_pastes, .. } = material;
        let mut excerpt = Self::default();
        let mut texts = Vec::new();
        let mut items = Vec::new();
        for request in requests {
            let regions = prompt::regions(&request.text);
            let statements = prompt::split(&request.text, &regions, request.reference);
            let mut gaps: Vec<(Range<usize>, String)> = Vec::new();
            for region in regions {
                let words = &request.text[region.range.clone()];
                match region.voice {
                    Voice::Host => gaps.push((region.range, String::new())),
                    Voice::Pasted | Voice::Quoted
                        if words.len() > MAX_PASTE_LEN && !keeps_pastes =>
                    {
                        gaps.push((region.range, prompt::reference_to(words, request.reference)));
                    }
                    _ => {}
                }
            }
            let (lifted, kept): (Vec<_>, Vec<_>) =
                statements.into_iter().partition(|s| withheld.contains(&s.item.id));
            // A transcript can repeat a prompt with the host's additions around it.
            if kept
                .iter()
                .all(|statement| items.iter().any(|item: &Item| item.id == statement.item.id))
            {
                continue;
            }
            gaps.extend(lifted.into_iter().map(|statement| (statement.range, GAP.to_owned())));
            texts.push((request.reference, with_gaps(&request.text, gaps)));
            items.extend(kept.into_iter().map(|statement| statement.item));
        }
        excerpt.longest =
            texts.iter().max_by_key(|(_, text)| text.len()).map(|&(reference, _)| reference);
        excerpt.text = texts.iter().map(|(_, text)| text.trim()).collect::<Vec<_>>().join("\n\n");

        // Statements shown in the request are not listed again, unless the request may still be
        // clipped. Rules are the exception: they are also listed with the other rules, unless the
        // request consists only of rules.
        if excerpt.length() <= guaranteed_length {
            let is_all_rules = items.iter().all(|item| item.triage.pinned);
            items.retain(|item| is_all_rules || !item.triage.pinned);
            excerpt.shown = items.iter().map(|item| item.id).collect();
        }
        excerpt
    }

    /// True if the request already shows `item`, so that the brief need not list it.
    pub(super) fn shows(&self, item: &Item) -> bool {
        self.shown.contains(&item.id) && item.is_in(&self.text)
    }

    pub(super) fn section(&self) -> String {
        if self.text.is_empty() { String::new() } else { format!("\n\n{REQUEST}\n{}", self.text) }
    }

    pub(super) fn length(&self) -> usize {
        length(&self.section())
    }

    /// Clips the request to `limit`, keeping whole statements from both ends, since a request's
    /// point is seldom in its middle.
    pub(super) fn clip_to(&mut self, limit: usize) {
        if self.length() <= limit {
            return;
        }
        self.cut = self.longest;
        let room = limit.saturating_sub(length(REQUEST) + length(GAP) + 5);
        let statements = statements::split(&self.text);
        let head_count =
            statements.partition_point(|range| length(&self.text[..range.end]) <= room * 2 / 3);
        let head = statements[..head_count].last().map_or("", |range| &self.text[..range.end]);
        let rest = &statements[head_count..];
        let dropped =
            rest.partition_point(|range| length(&self.text[range.start..]) > room - length(head));
        let tail = rest.get(dropped).map_or("", |range| &self.text[range.start..]);
        self.text = match (head, tail) {
            ("", "") => String::new(),
            _ => format!("{head}\n{GAP}\n{tail}").trim().to_owned(),
        };
    }
}

fn with_gaps(text: &str, mut gaps: Vec<(Range<usize>, String)>) -> String {
    gaps.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut result = String::new();
    let mut at = 0;
    for (range, replacement) in gaps {
        if range.start >= at {
            result += &text[at..range.start];
            result += &replacement;
            at = range.end;
        }
    }
    result + &text[at..]
}
