//! Shrinks or divides a whole file without rephrasing it or losing a rule.
//!
//! A file is read into nodes that know their place in it. Every output is an excerpt: some of
//! those nodes, in the source's order and words, with the headings and lead-ins that they need.

mod compact;
mod excerpt;
mod locate;
mod outline;
mod scope;
mod split;
mod statements;

use std::ops::Range;

pub use compact::{Compacted, compact};
use outline::DocumentOutline;
pub use split::{PartOverflow, split};

use crate::Id;
use crate::item::{Item, Kind, Triage};
use crate::secrets::Masked;
use crate::triage::doubt;

struct Document<'a> {
    text: &'a str,
    outline: DocumentOutline,
    /// In the source's order, as are the spans.
    nodes: Vec<Node>,
    spans: Vec<Span>,
}

/// The frontmatter, a heading, a lead-in or an item.
#[derive(Default)]
struct Node {
    /// The indentation and the bullet or number before its words.
    marker: Range<usize>,
    words: Range<usize>,
    /// `None` if the node is kept only for the sake of others.
    triage: Option<Triage>,
    /// Shared by the nodes that say the same under the same headings.
    id: Option<Id>,
    /// Its headings and lead-ins as the classifier reads them.
    context: String,
    /// The nodes without which it would read differently.
    needs: Vec<usize>,
    /// The headings of the sections that it is in, outermost first. A heading is in its own.
    headings: Vec<usize>,
    /// The paragraph that introduces it.
    lead_in: Option<usize>,
    spans: Range<usize>,
}

/// The smallest unit that can be kept or dropped: a statement of plain prose, or else a whole node.
struct Span {
    node: usize,
    range: Range<usize>,
}

impl<'a> Document<'a> {
    fn read(text: &'a Masked, items: &[Item]) -> Self {
        let (outline, nodes) = locate::nodes(text, items);
        let mut document = Self { text: text.as_str(), outline, nodes, spans: Vec::new() };
        for node in 0..document.nodes.len() {
            let first = document.spans.len();
            let ranges = statements::of(&document, &document.nodes[node]);
            document.spans.extend(ranges.into_iter().map(|range| Span { node, range }));
            document.nodes[node].spans = first..document.spans.len();
        }
        document
    }

    fn words(&self, node: usize) -> &'a str {
        &self.text[self.nodes[node].words.clone()]
    }

    fn span_text(&self, span: usize) -> &'a str {
        &self.text[self.spans[span].range.clone()]
    }

    /// The nodes that are worth keeping for themselves.
    fn items(&self) -> impl Iterator<Item = (usize, Triage)> {
        self.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.triage?)))
    }

    /// False only for an item that is surely no rule, and so may be dropped.
    fn may_be_rule(&self, node: usize) -> bool {
        let Node { context, triage, .. } = &self.nodes[node];
        triage.is_some_and(|triage| triage.pinned) || doubt::may_be_rule(context, self.words(node))
    }

    /// False only for an item that surely restricts nothing, and so need not be copied.
    fn may_be_constraint(&self, node: usize) -> bool {
        let words = self.words(node);
        self.nodes[node].triage.is_some_and(is_constraint)
            || (!words.starts_with("<!--") && doubt::may_be_constraint(words))
    }

    /// `spans`, which belong to one node, together with the spans of the nodes that it needs.
    fn with_needs(&self, spans: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut spans = Vec::from_iter(spans);
        if let Some(&first) = spans.first() {
            let needs = &self.nodes[self.spans[first].node].needs;
            spans.extend(needs.iter().flat_map(|&node| self.nodes[node].spans.clone()));
        }
        spans
    }

    fn whole(&self, node: usize) -> Vec<usize> {
        self.with_needs(self.nodes[node].spans.clone())
    }
}

fn is_constraint(triage: Triage) -> bool {
    triage.pinned && triage.kind != Kind::Procedure
}
