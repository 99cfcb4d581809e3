//! Splits the user's own words into statements, keeping list entries with their lead-in.

use piton_text::statements;
use std::ops::Range;

use super::Statement;
use crate::item::{Item, Triage};
use crate::prose;
use crate::triage;
use piton_text::cues::{self, Words};

const DECLARATIONS: &[&str] = &["rule", "remember"];
/// A longer lead-in is a statement of its own.
const LONGEST_LEAD_IN: usize = 300;
/// Code up to this size is part of the rule that introduces it.
const LONGEST_ABSORBED: usize = 600;

/// What follows `rule:` or `remember:`, if the line starts so.
pub(super) fn declared(line: &str) -> Option<&str> {
    let (label, rule) = prose::without_bullet(line).split_once([':', '：'])?;
    let label = label.trim_matches(|c| c == '*' || prose::is_space(c));
    let after_bold = rule.strip_prefix("**").filter(|rest| rest.starts_with(prose::is_space));
    let rule = after_bold.unwrap_or(rule).trim_matches(prose::is_space);
    // A linter's `rule: no-unused-vars`, or a router's `rule: Host("a.com")`.
    let first_word = rule.split(' ').next().unwrap_or_default();
    let is_setting = rule.is_ascii()
        && ((first_word == rule && rule.contains(['-', '_', '/']))
            || first_word.contains("(`")
            || first_word.contains("(\""));
    (DECLARATIONS.iter().any(|known| known.eq_ignore_ascii_case(label)) && !is_setting)
        .then_some(rule)
}

/// Extends "always run this first:" over the code that follows it. Returns whether it did.
///
/// "Follow these rules:" takes in its block too, so that it is carried; it is not pinned by it.
pub(super) fn absorb(prompt: &str, rule: &mut Statement, code: &Range<usize>) -> bool {
    let Item { text, context, triage: opinion, pasted, .. } = &rule.item;
    if *pasted || rule.range.is_empty() || !prompt[rule.range.end..code.start].trim().is_empty() {
        return false;
    }
    let words = Words::new(text);
    let points_at_code = prose::is_lead_in(text)
        || words.contains_any(&["below", "following", "these", "this command"])
        || words
            .words()
            .last()
            .is_some_and(|last| ["call", "do", "run", "this", "use"].contains(&last));
    let is_absorbed = points_at_code
        && if opinion.pinned {
            code.len() <= LONGEST_ABSORBED
        } else {
            words.starts_with_any(&["follow", "obey", "my", "our"])
                && cues::labels_rules(text)
                && code.len() <= 4 * LONGEST_ABSORBED
        };
    if is_absorbed {
        let opinion = Triage { score: opinion.score.max(0.6), ..*opinion };
        rule.item = Item::new(context, &prompt[rule.range.end - text.len()..code.end], 0, opinion);
        rule.range.end = code.end;
    }
    is_absorbed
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

/// Reads a prompt's own regions in turn. A list goes on across a block of code inside it.
pub(super) struct Reader<'a> {
    prompt: &'a str,
    lead_in: &'a str,
    /// The shape of the last part; `None` right after a lead-in.
    previous: Option<Shape>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(prompt: &'a str) -> Self {
        Self { prompt, lead_in: "", previous: None }
    }

    pub(super) fn read(&mut self, region: Range<usize>, statements: &mut Vec<Statement>) {
        let parts = parts(self.prompt, region);
        let mut rest = parts.as_slice();
        while let [part, following @ ..] = rest {
            rest = following;
            // A lead-in covers the list, or else the paragraph, that follows it.
            let previous = self.previous.replace(part.shape);
            match previous {
                None => {}
                Some(Shape::Entry) if part.shape == Shape::Entry => {}
                Some(Shape::Prose) if !part.starts_paragraph => {}
                _ => self.lead_in = "",
            }
            if following.first().is_some_and(|next| self.introduces(part, next)) {
                // Two lead-ins in a row are one.
                let is_second = previous.is_none() && !self.lead_in.is_empty();
                let start = if is_second {
                    prose::offset_in(self.prompt, self.lead_in)
                } else {
                    part.range.start
                };
                (self.lead_in, self.previous) = (&self.prompt[start..part.range.end], None);
                continue;
            }
            let swept = self.loose_list(part, following);
            rest = &following[swept.len()..];
            statements.extend(
                self.statement(
                    part.range.start..swept.last().unwrap_or(part).range.end,
                    part.shape,
                ),
            );
        }
    }

    fn introduces(&self, part: &Part, next: &Part) -> bool {
        let text = &self.prompt[part.range.clone()];
        let is_followed =
            next.shape == Shape::Entry || (next.shape == Shape::Prose && !next.starts_paragraph);
        is_followed
            && text.len() <= LONGEST_LEAD_IN
            && match part.shape {
                Shape::Heading => true,
                Shape::Prose if next.shape == Shape::Entry => statements::introduces_list(text),
                Shape::Prose => prose::is_lead_in(text),
                Shape::Declaration => {
                    declared(text).is_some_and(|rule| rule.is_empty() || prose::is_lead_in(rule))
                }
                Shape::Entry => false,
            }
    }

    /// The paragraphs after "Never do these:". Nothing shows where such a list ends, so they stay
    /// with it as one statement, which reads as it was written.
    fn loose_list<'p>(&self, part: &Part, following: &'p [Part]) -> &'p [Part] {
        let text = &self.prompt[part.range.clone()];
        let heads_rules =
            (prose::is_lead_in(text) || part.shape == Shape::Heading) && cues::labels_rules(text);
        let belongs = |next: &&Part| {
            heads_rules
                && next.shape == Shape::Prose
                && next.range.end - part.range.start <= LONGEST_ABSORBED
        };
        &following[..following.iter().take_while(belongs).count()]
    }

    fn statement(&self, range: Range<usize>, shape: Shape) -> Option<Statement> {
        let text = &self.prompt[range.clone()];
        let (context, words, for_project) = match (
            declared(text).filter(|_| shape == Shape::Declaration),
            declared(self.lead_in),
        ) {
            (Some(rule), _) => ("", rule, true),
            (None, Some(lead_in)) => (lead_in, prose::without_bullet(text), true),
            (None, None) => (self.lead_in, prose::without_bullet(text), false),
        };
        let context = prose::on_one_line(context);
        let opinion = triage::of_statement(&context, words);
        let item =
            Item::new(&context, words, 0, if for_project { opinion.declared() } else { opinion });
        (!words.is_empty()).then_some(Statement { item, for_project, range, may_have_checks: true })
    }
}

/// The region's list entries, headings and declarations, and the statements of its prose.
fn parts(prompt: &str, region: Range<usize>) -> Vec<Part> {
    let mut blocks: Vec<Part> = Vec::new();
    let (mut starts_paragraph, mut block_indent) = (true, 0);
    let before = prompt[..region.start].trim_end_matches(|c| c != '\n' && prose::is_space(c));
    let mut lines = prompt[before.len()..region.end].lines().peekable();
    while let Some(raw) = lines.next() {
        let line = raw.trim();
        if line.is_empty() {
            starts_paragraph = true;
            continue;
        }
        let (range, indent) = (prose::range_in(prompt, line), prose::indentation(raw));
        let shape = match line {
            _ if declared(line).is_some() => Shape::Declaration,
            _ if prose::list_marker(line).is_some() => Shape::Entry,
            _ if line.starts_with('#')
                && line.trim_start_matches('#').starts_with(prose::is_space) =>
            {
                Shape::Heading
            }
            _ => Shape::Prose,
        };
        let next = lines.peek().copied();
        let is_amid_list = || {
            !starts_paragraph
                && next.is_some_and(|next| prose::list_marker(next.trim()).is_some())
                && !prose::is_lead_in(line)
                && !cues::labels_rules(line)
        };
        let continues = |block: &&mut Part| match (block.shape, shape) {
            (Shape::Entry, Shape::Entry | Shape::Prose) if indent > block_indent => true,
            (Shape::Entry, Shape::Prose) if is_amid_list() => true,
            (Shape::Prose, Shape::Prose) if !starts_paragraph => true,
            (Shape::Heading, _) => false,
            (_, Shape::Prose) if starts_paragraph => statements::states_exception(line),
            (_, Shape::Prose) => statements::qualifies(line, &prompt[block.range.clone()]),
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
        for range in statements::split(&prompt[block.range.clone()]) {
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
