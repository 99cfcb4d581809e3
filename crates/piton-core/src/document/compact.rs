//! Shrinks a file to a budget: constraints, then procedures, then what may be a rule, then the rest.

use std::collections::HashSet;

use super::excerpt::Excerpt;
use super::{Document, is_constraint, statements};
use crate::brief::length;
use crate::item::{Item, Kind, Triage};
use crate::secrets::Masked;
use crate::triage;

/// Of an episodic item, only the first statement is kept, and only if it is at most this long.
const MAX_PLACEHOLDER_LEN: usize = 120;

/// A file within its budget, verified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compacted {
    /// The compacted file, including its final line break.
    pub text: String,
    /// How many items that are or may be rules are not whole in `text`. It is safe if none.
    pub missing: usize,
    /// How many of those only may be rules.
    pub unsure: usize,
    /// The lines of the other items that were dropped or shortened, which are surely no rules.
    pub dropped_lines: Vec<usize>,
    /// The smallest budget that holds every item that may be a rule.
    pub safe_budget: usize,
}

struct KeptRule {
    node: usize,
    triage: Triage,
    /// The spans to keep if there is no room for all of it.
    spans: Vec<usize>,
}

/// Shrinks `text` to at most `budget` units of [`length`]. `items` are its own, in order.
pub fn compact(text: &Masked, items: &[Item], budget: usize) -> Compacted {
    let document = Document::read(text, items);
    let mut seen = HashSet::new();
    let (binding, others): (Vec<_>, Vec<_>) = document
        .items()
        .filter(|&(node, _)| document.nodes[node].id.is_none_or(|id| seen.insert(id)))
        .partition(|&(node, _)| document.may_be_rule(node));

    let mut excerpt = Excerpt::new(&document);
    for &(node, _) in &binding {
        excerpt.add(&document.whole(node));
    }
    let safe_budget = excerpt.length().min(length(document.text));
    if length(document.text) <= budget {
        return Compacted { text: document.text.to_owned(), safe_budget, ..Compacted::default() };
    }
    if excerpt.length() <= budget {
        add_others(&document, &mut excerpt, others.clone(), budget);
    } else {
        excerpt = best_of(&document, &binding, budget);
    }

    let text = excerpt.render();
    let found = excerpt.found_in(&text);
    let is_cut = |&&(node, _): &&(usize, Triage)| {
        !document.whole(node).iter().all(|span| found.contains(span))
    };
    let missing = Vec::from_iter(binding.iter().filter(is_cut));
    let breaks = Vec::from_iter(document.text.match_indices('\n').map(|(at, _)| at));
    let line_of = |&(node, _): &(usize, Triage)| {
        1 + breaks.partition_point(|&at| at < document.nodes[node].words.start)
    };
    Compacted {
        text,
        missing: missing.len(),
        unsure: missing.iter().filter(|(_, triage)| !triage.pinned).count(),
        dropped_lines: others.iter().filter(is_cut).map(line_of).collect(),
        safe_budget,
    }
}

/// What fits of `items`: the sentences that state rules, then the rest of their items, then the
/// items that only may be rules.
fn best_of<'a>(
    document: &'a Document<'a>,
    items: &[(usize, Triage)],
    budget: usize,
) -> Excerpt<'a> {
    let (mut pinned, mut unsure): (Vec<_>, Vec<_>) =
        items.iter().copied().partition(|(_, triage)| triage.pinned);
    let essential = |&(node, triage): &(usize, Triage)| KeptRule {
        node,
        triage,
        spans: statements::essential(document, node),
    };
    let mut excerpt = best_rules(document, &Vec::from_iter(pinned.iter().map(essential)), budget);
    for items in [&mut pinned, &mut unsure] {
        items.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
        for &(node, _) in items.iter() {
            excerpt.add_within(&document.whole(node), budget);
        }
    }
    excerpt
}

/// Keeps as many rules as fit: constraints before procedures, and within each kind those that avert
/// the most harm for their length.
fn best_rules<'a>(document: &'a Document<'a>, rules: &[KeptRule], budget: usize) -> Excerpt<'a> {
    let worth = |rule: &KeptRule| {
        let own = rule.spans.iter().filter(|&&span| document.spans[span].node == rule.node);
        let texts: Vec<&str> = own.map(|&span| document.span_text(span)).collect();
        let size: usize = texts.iter().map(|text| length(text)).sum();
        // What obliges in so many words is surely a rule, whatever its score.
        let sure = texts.iter().filter(|text| triage::obliges(text)).count();
        (rule.triage.score + sure as f64) / size.max(1) as f64
    };
    let mut ranked: Vec<_> =
        rules.iter().map(|rule| (is_constraint(rule.triage), worth(rule), rule)).collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let mut excerpt = Excerpt::new(document);
    for (.., rule) in ranked {
        excerpt.add_within(&rule.spans, budget);
    }
    excerpt
}

fn add_others(
    document: &Document<'_>,
    excerpt: &mut Excerpt<'_>,
    mut others: Vec<(usize, Triage)>,
    budget: usize,
) {
    let is_episode = |triage: &Triage| triage.kind == Kind::Episodic;
    others.sort_by(|(_, a), (_, b)| {
        is_episode(a).cmp(&is_episode(b)).then(b.score.total_cmp(&a.score))
    });
    for (node, triage) in others {
        let mut spans = document.nodes[node].spans.clone();
        if is_episode(&triage) {
            let is_short = length(document.span_text(spans.start)) <= MAX_PLACEHOLDER_LEN;
            spans.end = spans.start + usize::from(is_short);
        }
        for span in spans {
            if !excerpt.add_within(&document.with_needs([span]), budget) {
                break;
            }
        }
    }
}
