//! Splits the user's own words into statements, keeping list entries with their lead-in.

use std::ops::Range;

use super::Statement;
use crate::item::Item;
use crate::{prose, triage};

const DECLARATIONS: &[&str] = &["rule", "remember"];
/// A longer lead-in is a statement of its own.
const LONGEST_LEAD_IN: usize = 300;
/// Code up to this size is part of the rule that introduces it.
const LONGEST_ABSORBED: usize = 600;

/// What follows `rule:` or `remember:`, if the line starts so.
pub(super) fn declared(line: &str) -> Option<&str> {
    let (label, rule) = prose::without_bullet(line).split_once([':', '：'])?;
    let label = label.trim_matches([' ', '*']);
    let rule = rule.strip_prefix("** ").unwrap_or(rule).trim();
    // `rule: no-unused-vars` is a linter's line.
    let is_identifier = rule.is_ascii() && !rule.is_empty() && !rule.contains(char::is_whitespace);
    (DECLARATIONS.iter().any(|known| known.eq_ignore_ascii_case(label)) && !is_identifier)
        .then_some(rule)
}

/// Extends "always run this first:" over the code that follows it. Returns whether it did.
pub(super) fn absorb(prompt: &str, rule: &mut Statement, code: &Range<usize>) -> bool {
    let Item { text, context, triage: opinion, .. } = &rule.item;
    let announces_rule = prose::is_lead_in(text)
        && opinion.pinned
        && prompt[rule.range.end..code.start].trim().is_empty()
        && code.len() <= LONGEST_ABSORBED;
    if announces_rule {
        rule.item = Item::new(context, &prompt[rule.range.end - text.len()..code.end], 0, *opinion);
        rule.range.end = code.end;
    }
    announces_rule
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Prose,
    Entry,
    Heading,
    Declaration,
}

struct Part {
    shape: Shape,
    range: Range<usize>,
    starts_paragraph: bool,
}

pub(super) fn read(prompt: &str, region: Range<usize>, statements: &mut Vec<Statement>) {
    let parts = parts(prompt, region);
    let mut lead_in = "";
    let mut introduced = None;
    for (index, part) in parts.iter().enumerate() {
        let text = &prompt[part.range.clone()];
        // A lead-in covers the list, or else the paragraph, that follows it.
        match introduced {
            None => introduced = Some(part.shape),
            Some(Shape::Entry) if part.shape == Shape::Entry => {}
            Some(Shape::Prose) if !part.starts_paragraph => {}
            Some(_) => lead_in = "",
        }
        let rule = declared(text).filter(|_| part.shape == Shape::Declaration);
        let introduces = match part.shape {
            Shape::Heading => true,
            Shape::Prose => prose::is_lead_in(text),
            Shape::Declaration => rule.is_some_and(prose::is_lead_in) || rule == Some(""),
            Shape::Entry => false,
        };
        // Before ordinary prose, "one question:" only announces, and is a statement like any other.
        let is_followed = introduces
            && parts.get(index + 1).is_some_and(|next| match next.shape {
                Shape::Entry => true,
                Shape::Prose => {
                    !prose::is_lead_in(&prompt[next.range.clone()])
                        && (!next.starts_paragraph || rule.is_some() || triage::labels_rules(text))
                }
                Shape::Heading | Shape::Declaration => false,
            });
        if is_followed && text.len() <= LONGEST_LEAD_IN {
            (lead_in, introduced) = (text, None);
            continue;
        }
        let words = rule.unwrap_or_else(|| prose::without_bullet(text));
        let context = &prose::on_one_line(if rule.is_some() {
            ""
        } else {
            declared(lead_in).unwrap_or(lead_in)
        });
        let for_project = rule.is_some() || declared(lead_in).is_some();
        let opinion = triage::of_statement(context, words);
        let item =
            Item::new(context, words, 0, if for_project { opinion.declared() } else { opinion });
        if !words.is_empty() {
            statements.push(Statement { item, for_project, range: part.range.clone() });
        }
    }
}

/// The region's list entries, headings and declarations, and the statements of its prose.
fn parts(prompt: &str, region: Range<usize>) -> Vec<Part> {
    let mut blocks: Vec<Part> = Vec::new();
    let (mut starts_paragraph, mut block_indent) = (true, 0);
    let leading_spaces =
        prompt[..region.start].bytes().rev().take_while(|&byte| byte == b' ').count();
    for raw in prompt[region.start - leading_spaces..region.end].lines() {
        let line = raw.trim();
        if line.is_empty() {
            starts_paragraph = true;
            continue;
        }
        let (range, indent) = (prose::range_in(prompt, line), prose::offset_in(raw, line));
        let shape = match line {
            _ if declared(line).is_some() => Shape::Declaration,
            _ if prose::list_marker(line).is_some() => Shape::Entry,
            _ if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') => {
                Shape::Heading
            }
            _ => Shape::Prose,
        };
        let continues = |block: &&mut Part| match (block.shape, shape) {
            (Shape::Entry, Shape::Entry | Shape::Prose) if indent > block_indent => true,
            (Shape::Prose, Shape::Prose) if !starts_paragraph => true,
            (Shape::Heading, _) => false,
            (_, Shape::Prose) if starts_paragraph => prose::states_exception(line),
            (_, Shape::Prose) => prose::qualifies(line, &prompt[block.range.clone()]),
            _ => false,
        };
        match blocks.last_mut().filter(continues) {
            Some(block) => block.range.end = range.end,
            None => {
                block_indent = indent;
                blocks.push(Part { shape, range, starts_paragraph });
            }
        }
        starts_paragraph = false;
    }

    let mut parts = Vec::new();
    for block in blocks {
        if block.shape != Shape::Prose {
            parts.push(block);
            continue;
        }
        for range in prose::statements(&prompt[block.range.clone()]) {
            let starts_paragraph = block.starts_paragraph && range.start == 0;
            parts.push(Part {
                shape: Shape::Prose,
                range: prose::shift(range, block.range.start),
                starts_paragraph,
            });
        }
    }
    parts
}
