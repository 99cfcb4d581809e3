//! Finds a rule file's items in its text again, with the headings and lead-ins that they name.

use piton_text::statements;
use std::ops::Range;

use super::outline::{DocumentOutline, OutlineShape};
use super::{Node, is_constraint};
use crate::item::{Item, Kind, Triage};
use crate::secrets::Masked;
use crate::{prose, triage};

/// An `@path` line is not an item, but it is pinned because dropping it drops every rule in the
/// file that it names.
const IMPORT: Triage = Triage { kind: Kind::Procedure, score: 1.0, pinned: true };
/// Nor is a comment, but people and some agents read it: `<!-- generated, do not edit -->`.
const COMMENT: Triage = triage::carried(Kind::Belief, 0.0);
/// A shorter heading or lead-in only labels rules, and is not one.
const MIN_RULE_WORDS: usize = 4;

pub(super) fn nodes(masked: &Masked, items: &[Item]) -> (DocumentOutline, Vec<Node>) {
    let text = masked.as_str();
    let places = places(text, items);
    let frontmatter = frontmatter(text, places.first().map_or(text.len(), |place| place.start));
    let mut locator = Locator {
        text,
        outline: DocumentOutline::new(text, frontmatter.end),
        has_frontmatter: !frontmatter.is_empty(),
        nodes: Vec::new(),
        context: Vec::new(),
        parents: Vec::new(),
    };
    if locator.has_frontmatter {
        locator.nodes.push(Node { words: frontmatter, ..Node::default() });
    }
    for (item, place) in items.iter().zip(places) {
        locator.item(item, place);
    }
    locator.add_gap_before(text.len());
    locator.pin_rules_in_context();
    (locator.outline, locator.nodes)
}

fn places(text: &str, items: &[Item]) -> Vec<Range<usize>> {
    let line_starts: Vec<usize> =
        text.split('\n').map(|line| prose::offset_in(text, line)).collect();
    let mut end = 0;
    let place = |item: &Item| {
        let from = line_starts[item.position as usize - 1].max(end);
        let found = text[from..].find(&item.text).map(|at| from + at);
        let start = found.or_else(|| text.rfind(&item.text)).unwrap_or(from);
        end = start + item.text.len();
        start..end
    };
    items.iter().map(place).collect()
}

/// The parser makes items of whatever stands between two rules of dashes unless it is frontmatter.
fn frontmatter(text: &str, first_item: usize) -> Range<usize> {
    let is_fence = |line: &str| line.len() >= 3 && line.bytes().all(|byte| byte == b'-');
    let mut lines = text[..first_item].trim_start().lines().map(str::trim);
    let Some(open) = lines.next().filter(|line| is_fence(line)) else { return 0..0 };
    let close = lines.find(|line| is_fence(line) || *line == "...");
    close.map_or(0..0, |close| prose::offset_in(text, open)..prose::range_in(text, close).end)
}

struct Locator<'a> {
    text: &'a str,
    outline: DocumentOutline,
    has_frontmatter: bool,
    nodes: Vec<Node>,
    /// The lines of the latest item's context, each with its node.
    context: Vec<(&'a str, usize)>,
    /// The list entries or the table head that the next node may stand under.
    parents: Vec<usize>,
}

impl<'a> Locator<'a> {
    fn end(&self) -> usize {
        self.nodes.last().map_or(0, |node| node.words.end)
    }

    fn item(&mut self, item: &'a Item, place: Range<usize>) {
        let lines = item.context.lines();
        let shared = lines.clone().zip(&self.context).take_while(|(a, (b, _))| a == b).count();
        self.context.truncate(shared);
        for line in lines.skip(shared) {
            if let Some(node) = self.context_node(line, place.start) {
                self.context.push((line, node));
            }
        }
        let is_exception = self.nodes.last().is_some_and(|last| {
            last.triage.is_some()
                && last.context == item.context
                && self.outline.block_at(place.start).shape == OutlineShape::Paragraph
                && statements::states_exception(&item.text)
        });
        let count = self.nodes.len();
        let at = if is_exception { self.extend_last(place.end) } else { self.push(place) };
        let node = &mut self.nodes[at];
        let weight = |triage: Triage| (is_constraint(triage), triage.pinned, triage.score);
        if node.triage.is_none_or(|own| weight(own) < weight(item.triage)) {
            node.triage = Some(item.triage);
        }
        let is_whole_node = at >= count && self.text[node.words.clone()].len() <= item.text.len();
        node.id = if is_whole_node { Some(item.id) } else { None };
        node.context.clone_from(&item.context);
    }

    /// A line of context stands between two items, or is the end of an earlier one.
    fn context_node(&mut self, line: &str, before: usize) -> Option<usize> {
        let (text, from) = (self.text, self.end().min(before));
        let starts = text[from..before].match_indices(line.split(' ').next()?);
        let place = starts.map(|(at, _)| from + at).find_map(|start| {
            let mut found = text[start..before].split_whitespace();
            let mut end = start;
            for word in line.split_whitespace() {
                end = prose::range_in(text, found.next().filter(|&found| found == word)?).end;
            }
            Some(start..end)
        });
        match place {
            Some(place) => Some(self.push(place)),
            None => self.nodes.iter().rposition(|node| {
                prose::on_one_line(&text[node.marker.start..node.words.end]).contains(line)
            }),
        }
    }

    fn extend_last(&mut self, end: usize) -> usize {
        let last = self.nodes.len() - 1;
        self.nodes[last].words.end = self.outline.widened(end..end).end.max(self.end());
        last
    }

    /// Returns the node that holds `place`, which is the last one if they overlap.
    fn push(&mut self, place: Range<usize>) -> usize {
        let place = self.outline.widened(place);
        if place.start < self.end() {
            return self.extend_last(place.end);
        }
        self.add_gap_before(place.start);
        self.add(place)
    }

    /// Adds the comments and imports between the last node and `end`.
    fn add_gap_before(&mut self, end: usize) {
        let (text, from) = (self.text, self.end());
        for (at, _) in text[from..end].match_indices("<!--") {
            let start = from + at;
            let block = self.outline.block_at(start);
            if block.shape == OutlineShape::Other
                && block.range.start == start
                && start >= self.end()
                && let Some((words, _)) = text[start..end].split_once("-->")
                && words.contains(char::is_alphabetic)
            {
                self.imports_before(start);
                let node = self.add(start..start + words.len() + "-->".len());
                self.nodes[node].triage = Some(COMMENT);
            }
        }
        self.imports_before(end);
    }

    fn imports_before(&mut self, end: usize) {
        for line in self.text[self.end()..end].lines() {
            let line = prose::without_bullet(line.trim());
            let place = prose::range_in(self.text, line);
            let shape = self.outline.block_at(place.start).shape;
            if line.starts_with('@')
                && matches!(shape, OutlineShape::Paragraph | OutlineShape::List)
            {
                let node = self.add(place);
                self.nodes[node].triage = Some(IMPORT);
            }
        }
    }

    fn add(&mut self, place: Range<usize>) -> usize {
        let at = self.nodes.len();
        let (marker, words) = self.parted_from_marker(place);
        let block = self.outline.block_at(words.start);
        let indent = |node: &Node| {
            self.text[node.marker.clone()].bytes().take_while(u8::is_ascii_whitespace).count()
        };
        let mut node = Node { marker, words, ..Node::default() };
        self.parents.retain(|&parent| {
            let parent = &self.nodes[parent];
            parent.words.start >= block.range.start
                && match block.shape {
                    OutlineShape::Table => parent.words.start == block.range.start,
                    OutlineShape::List => indent(parent) < indent(&node),
                    _ => false,
                }
        });
        let context = || self.context.iter().map(|&(_, node)| node);
        let is = |shape: OutlineShape, node: &Node| {
            let block = self.outline.block_at(node.words.start);
            block.shape == shape
                && (shape != OutlineShape::Heading || block.range.end <= node.words.end)
        };
        node.headings =
            context().filter(|&above| is(OutlineShape::Heading, &self.nodes[above])).collect();
        if is(OutlineShape::Heading, &node) {
            node.headings.push(at);
        }
        node.lead_in = context().rfind(|&above| is(OutlineShape::Paragraph, &self.nodes[above]));
        node.needs = context().chain(self.parents.iter().copied()).collect();
        if self.has_frontmatter {
            node.needs.push(0);
        }
        self.parents.push(at);
        self.nodes.push(node);
        at
    }

    fn parted_from_marker(&self, place: Range<usize>) -> (Range<usize>, Range<usize>) {
        let before = &self.text[self.end()..place.start];
        let start = match before.rfind('\n') {
            Some(at) => self.end() + at + 1,
            None if self.nodes.is_empty() => 0,
            None => place.start,
        };
        let words = place.start + prose::list_marker(&self.text[place.clone()]).unwrap_or(0);
        (start..words, words..place.end)
    }

    /// Pins headings and lead-ins that are rules themselves, which would otherwise be dropped with
    /// the last item under them.
    fn pin_rules_in_context(&mut self) {
        let mut is_held = vec![false; self.nodes.len()];
        for node in self.nodes.iter().filter(|node| node.triage.is_some_and(|own| own.pinned)) {
            for &needed in &node.needs {
                is_held[needed] = true;
            }
        }
        let mut rules = vec![None; self.nodes.len()];
        for (at, node) in self.nodes.iter_mut().enumerate().skip(self.has_frontmatter.into()) {
            let words = self.text[node.words.clone()].trim_start_matches('#');
            if node.triage.is_some() {
                node.triage = node.lead_in.and_then(|lead_in| rules[lead_in]).or(node.triage);
            } else if !is_held[at] && words.split_whitespace().count() >= MIN_RULE_WORDS {
                let own = triage::of_file_item("", words);
                if is_constraint(own) {
                    rules[at] = Some(own);
                    if !words.starts_with('|') {
                        node.triage = Some(own);
                    }
                }
            }
        }
    }
}
