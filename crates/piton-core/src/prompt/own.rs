//! Splits the user's own words into statements, keeping list entries with their lead-in.

use piton_text::statements;
use std::ops::Range;

use super::voices::heading;
use super::{Statement, elements};
use crate::item::{Item, Triage};
use crate::prose;
use crate::triage;
use piton_text::cues::{self, Words};

const DECLARATIONS: &[&str] = &["rule", "remember"];
/// A longer lead-in is a statement of its own.
const MAX_LEAD_IN_LEN: usize = 300;
/// Code up to this size is part of the rule that introduces it.
const MAX_ABSORBED_LEN: usize = 600;

/// What follows `rule:` or `remember:`, if the line starts so.
pub(super) fn declared(line: &str) -> Option<&str> {
    let (label, rule) = prose::without_bullet(line).split_once([':', '：'])?;
    let label = label.trim_matches(|c| c == '*' || prose::is_space(c));
    let after_bold = rule.strip_prefix("**").filter(|rest| rest.starts_with(prose::is_space));
    let rule = after_bold.unwrap_or(rule).trim_matches(prose::is_space);
    // Pasted configuration is not a declaration: a linter's `rule: no-unused-vars`, or a router's
    // `rule: Host("a.com")`.
    let first_word = rule.split(' ').next().unwrap_or_default();
    let is_setting = rule.is_ascii()
        && ((first_word == rule && rule.contains(['-', '_', '/']))
            || first_word.contains("(`")
            || first_word.contains("(\""));
    let is_declaration = DECLARATIONS.iter().any(|known| known.eq_ignore_ascii_case(label));
    if !is_declaration || is_setting {
        return None;
    }
    Some(rule)
}

/// Extends a rule such as "always run this first:" to include the code that follows it. Returns
/// true if it did.
///
/// "Follow these rules:" also takes in its block. The block is then carried, but not pinned.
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
        && if opinion.may_bind() {
            code.len() <= MAX_ABSORBED_LEN
        } else {
            words.starts_with_any(&["follow", "obey", "my", "our"])
                && cues::labels_rules(text)
                && code.len() <= 4 * MAX_ABSORBED_LEN
        };
    if is_absorbed {
        let opinion = Triage { score: opinion.score.max(0.6), ..*opinion };
        rule.item = Item::new(context, &prompt[rule.range.end - text.len()..code.end], 0, opinion);
        rule.range.end = code.end;
    }
    is_absorbed
}

#[derive(Clone, Copy, PartialEq)]
enum SegmentKind {
    Prose,
    ListEntry,
    Heading,
    Declaration,
}

struct Segment {
    kind: SegmentKind,
    range: Range<usize>,
    starts_paragraph: bool,
}

/// Reads a prompt's own regions in turn. A list goes on across a block of code inside it.
pub(super) struct StatementParser<'a> {
    prompt: &'a str,
    lead_in: &'a str,
    /// The shape of the last part; `None` right after a lead-in.
    previous: Option<SegmentKind>,
}

impl<'a> StatementParser<'a> {
    pub(super) fn new(prompt: &'a str) -> Self {
        Self { prompt, lead_in: "", previous: None }
    }

    pub(super) fn read(&mut self, region: Range<usize>, statements: &mut Vec<Statement>) {
        let segments = segments(self.prompt, region);
        let mut rest = segments.as_slice();
        while let [segment, following @ ..] = rest {
            rest = following;
            // A lead-in covers the list, or else the paragraph, that follows it.
            let previous = self.previous.replace(segment.kind);
            match previous {
                None => {}
                Some(SegmentKind::ListEntry) if segment.kind == SegmentKind::ListEntry => {}
                Some(SegmentKind::Prose) if !segment.starts_paragraph => {}
                _ => self.lead_in = "",
            }
            if following.first().is_some_and(|next| self.introduces(segment, next)) {
                // Two lead-ins in a row are one.
                let is_second = previous.is_none() && !self.lead_in.is_empty();
                let start = if is_second {
                    prose::offset_in(self.prompt, self.lead_in)
                } else {
                    segment.range.start
                };
                self.lead_in = &self.prompt[start..segment.range.end];
                self.previous = None;
                continue;
            }
            let list_entries = self.loose_list(segment, following);
            rest = &following[list_entries.len()..];
            let end = list_entries.last().unwrap_or(segment).range.end;
            if let Some(statement) = self.statement(segment.range.start..end, segment.kind) {
                statements.push(statement);
            }
        }
    }

    fn introduces(&self, segment: &Segment, next: &Segment) -> bool {
        let text = &self.prompt[segment.range.clone()];
        let is_followed = next.kind == SegmentKind::ListEntry
            || (next.kind == SegmentKind::Prose && !next.starts_paragraph);
        is_followed
            && text.len() <= MAX_LEAD_IN_LEN
            && match segment.kind {
                SegmentKind::Heading => true,
                SegmentKind::Prose if next.kind == SegmentKind::ListEntry => {
                    statements::introduces_list(text)
                }
                SegmentKind::Prose => prose::is_lead_in(text),
                SegmentKind::Declaration => {
                    declared(text).is_some_and(|rule| rule.is_empty() || prose::is_lead_in(rule))
                }
                SegmentKind::ListEntry => false,
            }
    }

    /// The paragraphs after "Never do these:". Nothing shows where such a list ends, so they stay
    /// with it as one statement, which reads as it was written.
    fn loose_list<'p>(&self, segment: &Segment, following: &'p [Segment]) -> &'p [Segment] {
        let text = &self.prompt[segment.range.clone()];
        let heads_rules = (prose::is_lead_in(text) || segment.kind == SegmentKind::Heading)
            && cues::labels_rules(text);
        let belongs = |next: &&Segment| {
            heads_rules
                && next.kind == SegmentKind::Prose
                && next.range.end - segment.range.start <= MAX_ABSORBED_LEN
        };
        &following[..following.iter().take_while(belongs).count()]
    }

    fn statement(&self, range: Range<usize>, kind: SegmentKind) -> Option<Statement> {
        let text = &self.prompt[range.clone()];
        let rule = if kind == SegmentKind::Declaration { declared(text) } else { None };
        let (context, words, for_project) = match (rule, declared(self.lead_in)) {
            (Some(rule), _) => ("", rule, true),
            (None, Some(lead_in)) => (lead_in, prose::without_bullet(text), true),
            (None, None) => (self.lead_in, prose::without_bullet(text), false),
        };
        if words.is_empty() {
            return None;
        }
        let context = prose::on_one_line(context);
        let mut opinion = triage::of_statement(&context, words);
        if for_project {
            opinion = opinion.declared();
        }
        let item = Item::new(&context, words, 0, opinion);
        Some(Statement { for_project, ..Statement::new(item, range) })
    }
}

/// The region's list entries, headings and declarations, and the statements of its prose.
fn segments(prompt: &str, region: Range<usize>) -> Vec<Segment> {
    let mut blocks: Vec<Segment> = Vec::new();
    let mut starts_paragraph = true;
    let mut block_indent = 0;
    let before = prompt[..region.start].trim_end_matches(|c| c != '\n' && prose::is_space(c));
    let mut lines = prompt[before.len()..region.end].lines().peekable();
    while let Some(raw) = lines.next() {
        let line = raw.trim();
        if line.is_empty() {
            starts_paragraph = true;
            continue;
        }
        let content = elements::content_of(line);
        starts_paragraph |= content.is_some();
        let line = content.unwrap_or(line);
        let range = prose::range_in(prompt, line);
        let indent = prose::indentation(raw);
        let kind = if declared(line).is_some() {
            SegmentKind::Declaration
        } else if prose::list_marker(line).is_some() {
            SegmentKind::ListEntry
        } else if heading(line).is_some() {
            SegmentKind::Heading
        } else {
            SegmentKind::Prose
        };
        let next = lines.peek().copied();
        let is_amid_list = || {
            !starts_paragraph
                && next.is_some_and(|next| prose::list_marker(next.trim()).is_some())
                && !prose::is_lead_in(line)
                && !cues::labels_rules(line)
        };
        let continues = |block: &&mut Segment| match (block.kind, kind) {
            (SegmentKind::ListEntry, SegmentKind::ListEntry | SegmentKind::Prose)
                if indent > block_indent =>
            {
                true
            }
            (SegmentKind::ListEntry | SegmentKind::Declaration, SegmentKind::ListEntry) => {
                statements::states_exception(line)
            }
            (SegmentKind::ListEntry, SegmentKind::Prose) if is_amid_list() => true,
            (SegmentKind::Prose, SegmentKind::Prose) if !starts_paragraph => true,
            (SegmentKind::Heading, _) => false,
            (_, SegmentKind::Prose) if starts_paragraph => statements::states_exception(line),
            (_, SegmentKind::Prose) => statements::qualifies(line, &prompt[block.range.clone()]),
            _ => false,
        };
        match blocks.last_mut().filter(continues) {
            Some(block) => block.range.end = range.end,
            None => {
                block_indent = indent;
                blocks.push(Segment { kind, range, starts_paragraph });
            }
        }
        starts_paragraph = content.is_some();
    }

    let mut segments = Vec::new();
    for block in blocks {
        if block.kind != SegmentKind::Prose {
            segments.push(block);
            continue;
        }
        for range in statements::split(&prompt[block.range.clone()]) {
            let starts_paragraph = block.starts_paragraph && range.start == 0;
            segments.push(Segment {
                kind: SegmentKind::Prose,
                range: prose::shift(range, block.range.start),
                starts_paragraph,
            });
        }
    }
    segments
}
