//! Where an item may be cut, and which of its statements are the rule.

use piton_text::statements;
use std::ops::Range;

use super::outline::OutlineShape;
use super::{Document, Node, is_constraint};
use crate::{prose, triage};

/// The node's statements if it is plain prose, and otherwise all of it.
pub(super) fn of(document: &Document<'_>, node: &Node) -> Vec<Range<usize>> {
    let words = &document.text[node.words.clone()];
    let shape = document.outline.block_at(node.words.start).shape;
    let is_prose = node.triage.is_some()
        && matches!(shape, OutlineShape::Paragraph | OutlineShape::List)
        && words.lines().all(|line| !opens_block(line.trim_start()));
    let statements = if is_prose { statements::split(words) } else { Vec::new() };
    if statements.is_empty() || !statements.iter().all(|range| stands_alone(&words[range.clone()]))
    {
        return vec![node.words.clone()];
    }
    statements.into_iter().map(|range| prose::shift(range, node.words.start)).collect()
}

fn opens_block(line: &str) -> bool {
    line.is_empty()
        || prose::list_marker(line).is_some()
        || ["#", ">", "|", "<", "```", "~~~"].iter().any(|start| line.starts_with(start))
}

/// Whether no emphasis, code or link runs on into the next statement.
fn stands_alone(statement: &str) -> bool {
    let count = |mark: &str| statement.matches(mark).count();
    !opens_block(statement)
        && count("**") % 2 == 0
        && count("`") % 2 == 0
        && count("[") == count("]")
}

/// The smallest part of a pinned node that still states its rules. A procedure needs all of its
/// steps.
pub(super) fn essential(document: &Document<'_>, node: usize) -> Vec<usize> {
    let Node { spans, context, triage, .. } = &document.nodes[node];
    if spans.len() > 1 && triage.is_some_and(is_constraint) {
        let is_pinned = |text: &str| triage::of_file_item(context, text).pinned;
        let rules: Vec<usize> =
            spans.clone().filter(|&span| is_pinned(document.span_text(span))).collect();
        // What is left must be pinned too, or the next compaction could drop it in silence.
        let left: Vec<&str> = rules.iter().map(|&span| document.span_text(span)).collect();
        if !rules.is_empty() && is_pinned(&left.join(" ")) {
            return document.with_needs(rules);
        }
    }
    document.whole(node)
}
