//! Shrinks a file to a budget: constraints, then procedures, then the rest by type.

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compacted {
    /// The compacted file, including its final line break.
    pub text: String,
    /// How many constraints and procedures are not in `text`. It is safe if none.
    pub missing: usize,
    /// The smallest budget that holds every constraint and procedure.
    pub safe_budget: usize,
}

struct KeptRule {
    node: usize,
    triage: Triage,
    /// The spans that must all be kept for the rule to count as present.
    spans: Vec<usize>,
}

/// Shrinks `text` to at most `budget` units of [`length`]. `items` are its own, in order.
pub fn compact(text: &Masked, items: &[Item], budget: usize) -> Compacted {
    let document = Document::read(text, items);
    let mut seen = HashSet::new();
    let (pinned, others): (Vec<_>, Vec<_>) = document
        .items()
        .filter(|&(node, _)| document.nodes[node].id.is_none_or(|id| seen.insert(id)))
        .partition(|(_, triage)| triage.pinned);
    let mut rules: Vec<KeptRule> = pinned
        .into_iter()
        .map(|(node, triage)| KeptRule {
            node,
            triage,
            spans: statements::essential(&document, node),
        })
        .collect();

    let mut excerpt = Excerpt::new(&document);
    for rule in &rules {
        excerpt.add(&rule.spans);
    }
    let safe_budget = excerpt.length().min(length(document.text));
    if length(document.text) <= budget {
        return Compacted { text: document.text.to_owned(), missing: 0, safe_budget };
    }
    if excerpt.length() <= budget {
        rules.sort_by(|a, b| b.triage.score.total_cmp(&a.triage.score));
        for rule in &rules {
            excerpt.add_within(&document.whole(rule.node), budget);
        }
        add_others(&document, &mut excerpt, others, budget);
    } else {
        excerpt = best_rules(&document, &rules, budget);
    }

    let text = excerpt.render();
    let found = excerpt.found_in(&text);
    let is_missing = |rule: &&KeptRule| !rule.spans.iter().all(|span| found.contains(span));
    Compacted { missing: rules.iter().filter(is_missing).count(), text, safe_budget }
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
