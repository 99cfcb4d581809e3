//! Divides a file by topic, and copies each constraint into every part that its scope touches.
//! Whatever may be a constraint counts as one.

use std::collections::HashSet;

use super::Document;
use super::excerpt::Excerpt;
use super::scope::{self, ScopedPassage, Scopes};
use crate::brief::length;
use crate::item::Item;
use crate::secrets::Masked;

/// The error when an item does not fit in one part together with the constraints that govern it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartOverflow {
    /// The line of the item that needs the most room.
    pub line: usize,
    /// The least budget in which every item fits.
    pub safe_budget: usize,
}

/// Divides `text` into verified parts of at most `budget` units of [`length`] each.
pub fn split(text: &Masked, items: &[Item], budget: usize) -> Result<Vec<String>, PartOverflow> {
    if length(text.as_str()) <= budget {
        return Ok(vec![text.as_str().to_owned()]);
    }
    let document = Document::read(text, items);
    let plan = SplitPlan::new(&document);
    let mut packer = PartPacker { plan: &plan, budget, parts: Vec::new() };
    let texts = packer.place(&plan.pieces, 0).and_then(|()| packer.verified());
    texts.ok_or_else(|| plan.overflow())
}

/// What cannot be divided: all of an item that may be a rule, or one statement of any other.
struct Piece {
    /// Its place among the document's items.
    item: usize,
    node: usize,
    spans: Vec<usize>,
}

struct SplitPlan<'a> {
    document: &'a Document<'a>,
    /// The node of each item.
    nodes: Vec<usize>,
    pieces: Vec<Piece>,
    scopes: Scopes,
}

impl<'a> SplitPlan<'a> {
    fn new(document: &'a Document<'a>) -> Self {
        let (mut nodes, mut pieces, mut passages) = (Vec::new(), Vec::new(), Vec::new());
        for (item, (node, _)) in document.items().enumerate() {
            let headings = document.nodes[node].headings.iter();
            passages.push(ScopedPassage {
                text: document.words(node),
                sections: headings.map(|&heading| (heading, document.words(heading))).collect(),
                is_constraint: document.may_be_constraint(node),
            });
            nodes.push(node);
            let piece = |spans| Piece { item, node, spans };
            if document.may_be_rule(node) {
                pieces.push(piece(document.whole(node)));
            } else {
                let spans = document.nodes[node].spans.clone();
                pieces.extend(spans.map(|span| piece(document.with_needs([span]))));
            }
        }
        Self { document, nodes, pieces, scopes: scope::scopes(&passages) }
    }

    fn headings(&self, piece: &Piece) -> &[usize] {
        &self.document.nodes[piece.node].headings
    }

    /// The spans of the constraints that govern a topic.
    fn governing(&self, topic: usize) -> Vec<usize> {
        let constraints = self.scopes.constraints[topic].iter();
        constraints.flat_map(|&item| self.document.whole(self.nodes[item])).collect()
    }

    fn overflow(&self) -> PartOverflow {
        let (mut safe_budget, mut start) = (0, 0);
        let mut excerpt = Excerpt::new(self.document);
        // Neighbours share their widest topics, whose constraints need not be added again.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for piece in &self.pieces {
            let topics = &self.scopes.topics[piece.item];
            let shared = open.iter().zip(topics).take_while(|((a, _), b)| a == *b).count();
            open.truncate(shared);
            excerpt.truncate(open.last().map_or(0, |&(_, count)| count));
            for &topic in &topics[shared..] {
                excerpt.add(&self.governing(topic));
                open.push((topic, excerpt.count()));
            }
            excerpt.add(&piece.spans);
            if excerpt.length() > safe_budget {
                (safe_budget, start) =
                    (excerpt.length(), self.document.nodes[piece.node].words.start);
            }
        }
        let text = self.document.text;
        let line = text[..start].matches('\n').count() + 1;
        PartOverflow { line, safe_budget: safe_budget.min(length(text)) }
    }
}

struct DocumentPart<'a> {
    excerpt: Excerpt<'a>,
    /// The pieces assigned to this part, not counting constraints copied into it.
    pieces: Vec<&'a Piece>,
    /// The topics whose constraints it holds.
    topics: HashSet<usize>,
}

impl<'a> DocumentPart<'a> {
    /// Takes all of `pieces` and their constraints, or nothing. Returns true if they were taken.
    fn take(&mut self, plan: &SplitPlan<'_>, pieces: &'a [Piece], budget: usize) -> bool {
        let touched = pieces.iter().flat_map(|piece| &plan.scopes.topics[piece.item]);
        let topics: HashSet<usize> =
            touched.copied().filter(|topic| !self.topics.contains(topic)).collect();
        let mut spans: Vec<usize> =
            topics.iter().flat_map(|&topic| plan.governing(topic)).collect();
        spans.extend(pieces.iter().flat_map(|piece| &piece.spans));
        let fits = self.excerpt.add_within(&spans, budget);
        if fits {
            self.pieces.extend(pieces);
            self.topics.extend(topics);
        }
        fits
    }
}

struct PartPacker<'a> {
    plan: &'a SplitPlan<'a>,
    budget: usize,
    parts: Vec<DocumentPart<'a>>,
}

impl<'a> PartPacker<'a> {
    /// Keeps `pieces`, which share `depth` headings, together if any part can hold them. Otherwise
    /// divides them by their next headings, then by item, then by statement.
    fn place(&mut self, pieces: &'a [Piece], depth: usize) -> Option<()> {
        let (plan, budget) = (self.plan, self.budget);
        if self.parts.last_mut().is_some_and(|part| part.take(plan, pieces, budget)) {
            return Some(());
        }
        let excerpt = Excerpt::new(plan.document);
        let mut part = DocumentPart { excerpt, pieces: Vec::new(), topics: HashSet::new() };
        let fits = part.take(plan, pieces, budget);
        self.parts.push(part);
        if fits {
            return Some(());
        }
        let has_sections = pieces.iter().any(|piece| plan.headings(piece).len() > depth);
        let is_one_item = pieces.first()?.item == pieces.last()?.item;
        if pieces.len() == 1 {
            return None;
        }
        let mut groups = pieces.chunk_by(|a, b| {
            if has_sections {
                plan.headings(a).get(depth) == plan.headings(b).get(depth)
            } else {
                a.item == b.item && !is_one_item
            }
        });
        groups.try_for_each(|group| self.place(group, depth + 1))
    }

    /// The parts' texts, if each is within the budget and really holds what it should.
    fn verified(&self) -> Option<Vec<String>> {
        let (mut texts, mut placed) = (Vec::new(), 0);
        let parts: Vec<_> = self.parts.iter().filter(|part| !part.pieces.is_empty()).collect();
        for (at, part) in parts.iter().enumerate() {
            let text = part.excerpt.render();
            let found = part.excerpt.found_in(&text);
            let topics: HashSet<_> =
                part.pieces.iter().flat_map(|piece| &self.plan.scopes.topics[piece.item]).collect();
            let own = part.pieces.iter().flat_map(|piece| piece.spans.iter().copied());
            let mut due = topics.into_iter().flat_map(|&it| self.plan.governing(it)).chain(own);
            if length(&text) > self.budget || !due.all(|span| found.contains(&span)) {
                return None;
            }
            placed += part.pieces.len();
            // A preamble of nothing but rules is already in the part after it.
            if !parts.get(at + 1).is_some_and(|next| part.excerpt.is_within(&next.excerpt)) {
                texts.push(text);
            }
        }
        if placed != self.plan.pieces.len() {
            return None;
        }
        Some(texts)
    }
}
