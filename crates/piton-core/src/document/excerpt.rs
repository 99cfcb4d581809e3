//! Renders a selection of a document's spans as Markdown. The text between two spans depends only
//! on those two, so the exact length is known at every step without rendering.

use piton_text::statements;
use std::collections::{BTreeSet, HashSet};

use super::Document;
use super::outline::OutlineShape;
use crate::brief::length;
use crate::prose;

/// Ends a lead-in's scope, so that "Never:" does not seem to introduce a list that was not its own.
const ELLIPSIS: &str = "\n\n...\n\n";
/// Keeps code from reading as the example of whichever paragraph is left above it.
const COMMENT: &str = "\n\n<!-- -->\n\n";
const BOTH: &str = "\n\n...\n\n<!-- -->\n\n";

pub(super) struct Excerpt<'a> {
    document: &'a Document<'a>,
    spans: BTreeSet<usize>,
    /// The spans in the order added, so that the latest can be taken back.
    added: Vec<usize>,
    length: usize,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self { document, spans: BTreeSet::new(), added: Vec::new(), length: 0 }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn count(&self) -> usize {
        self.added.len()
    }

    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.spans.is_subset(&other.spans)
    }

    pub(super) fn add(&mut self, spans: &[usize]) {
        for &span in spans {
            if self.spans.insert(span) {
                let (with, without) = self.lengths_around(span);
                self.length = self.length + with - without;
                self.added.push(span);
            }
        }
    }

    /// Adds all of `spans`, or none if that would exceed `budget`. Returns true if they were added.
    pub(super) fn add_within(&mut self, spans: &[usize], budget: usize) -> bool {
        let count = self.count();
        self.add(spans);
        let fits = self.length <= budget;
        if !fits {
            self.truncate(count);
        }
        fits
    }

    /// Goes back to when there were `count` spans.
    pub(super) fn truncate(&mut self, count: usize) {
        for span in self.added.split_off(count) {
            self.spans.remove(&span);
            let (with, without) = self.lengths_around(span);
            self.length = self.length + without - with;
        }
    }

    /// The length between a span's neighbours, with it and without it.
    fn lengths_around(&self, span: usize) -> (usize, usize) {
        let before = self.spans.range(..span).next_back().copied();
        let after = self.spans.range(span + 1..).next().copied();
        let between = |a, b| self.joint(a, b).into_iter().map(length).sum::<usize>();
        let own = length(self.document.span_text(span));
        (between(before, Some(span)) + own + between(Some(span), after), between(before, after))
    }

    pub(super) fn render(&self) -> String {
        let (mut text, mut previous) = (String::new(), None);
        for &span in &self.spans {
            text.extend(self.joint(previous, Some(span)));
            text += self.document.span_text(span);
            previous = Some(span);
        }
        text.extend(self.joint(previous, None));
        text
    }

    /// The spans whose words really are in `text`, in order. This checks the output independently
    /// of the bookkeeping.
    pub(super) fn found_in(&self, mut text: &str) -> HashSet<usize> {
        let is_next = |span: &usize| {
            let found = text.split_once(self.document.span_text(*span));
            found.map(|(_, rest)| text = rest).is_some()
        };
        self.spans.iter().copied().filter(is_next).collect()
    }

    /// The break and the marker between two spans. `None` is an end of the text.
    fn joint(&self, first: Option<usize>, second: Option<usize>) -> [&'a str; 2] {
        let Document { text, nodes, spans, .. } = self.document;
        let Some(second) = second.map(|span| &spans[span]) else {
            return [if first.is_some() { "\n" } else { "" }, ""];
        };
        let marker = &nodes[second.node].marker;
        let Some(first) = first.map(|span| &spans[span]) else {
            return ["", &text[marker.clone()]];
        };
        let is_same_node = first.node == second.node;
        let gap =
            &text[first.range.end..if is_same_node { second.range.start } else { marker.start }];
        let is_untouched = gap.trim_start().is_empty();
        match (is_same_node, is_untouched) {
            (true, true) => [gap, ""],
            (true, false) => [" ", ""],
            (false, true) => [gap, &text[marker.clone()]],
            (false, false) => [self.break_between(first.node, second.node), &text[marker.clone()]],
        }
    }

    /// What keeps two nodes apart once the text between them is gone.
    fn break_between(&self, first: usize, second: usize) -> &'static str {
        let Document { text, outline, nodes, .. } = self.document;
        let (upper, lower) = (&nodes[first], &nodes[second]);
        let (above, below) =
            (outline.block_at(upper.words.end - 1), outline.block_at(lower.words.start));
        if above == below {
            let line_above = text[..lower.marker.start].rsplit('\n').nth(1).unwrap_or_default();
            let marker = text[lower.marker.clone()].trim();
            // Only an entry numbered 1 can start a list right under a line of text.
            let opens_list = marker.len() > 1 && lower.needs.contains(&first);
            let is_loose = line_above.trim().is_empty() && marker.is_empty();
            return if opens_list || is_loose { "\n\n" } else { "\n" };
        }
        if below.shape == OutlineShape::Heading || lower.lead_in == Some(first) {
            return if below.shape == OutlineShape::Code { COMMENT } else { "\n\n" };
        }
        let is_paragraph = above.shape == OutlineShape::Paragraph;
        let words = self.document.words(first);
        let introduces = is_paragraph
            && (prose::is_lead_in(words)
                || (below.shape == OutlineShape::List && statements::introduces_list(words)));
        // A paragraph ends a lead-in's reach by itself, unless it passes for one more entry.
        let outlasts = upper.lead_in.is_some()
            && upper.lead_in != lower.lead_in
            && (is_paragraph || below.shape != OutlineShape::Paragraph);
        match (introduces || outlasts, below.shape == OutlineShape::Code) {
            (true, true) => BOTH,
            (true, false) => ELLIPSIS,
            (false, true) if is_paragraph => COMMENT,
            (false, _) => "\n\n",
        }
    }
}
