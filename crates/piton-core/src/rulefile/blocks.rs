//! Cuts Markdown into items. Each is a slice of the source, so its words stay exact, and each
//! names the headings and lead-ins above it, so that it still means the same on its own.

use piton_text::cues;
use piton_text::statements;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use super::spaces::PlainCopy;
use crate::prose;

/// A list entry with sub-entries stays whole up to this size, as does a lead-in with its code.
const MAX_UNSPLIT_LEN: usize = 1200;
/// A longer block is cut at line ends, so that it cannot crowd out everything else.
const MAX_ITEM_LEN: usize = 3000;
/// A longer line could never fit a brief, and is cut between sentences.
const MAX_LINE_LEN: usize = 9000;
/// A longer heading or lead-in is an item of its own, and is not repeated as context.
const MAX_CONTEXT_LEN: usize = 300;
const MAX_LOOSE_ENTRY_LEN: usize = 80;
const MAX_PATH_LEN: usize = 256;
const MAX_NESTING: usize = 12;

/// An item that has yet to be classified.
pub(super) struct Passage<'a> {
    pub(super) context: String,
    pub(super) text: &'a str,
    pub(super) line: usize,
}

/// The items of `body`, and the paths that it imports.
pub(super) fn read(body: &str, first_line: usize) -> (Vec<Passage<'_>>, Vec<String>) {
    let (blocks, imports) = outline(body);
    let mut parser = BlockParser {
        body,
        headings: Vec::new(),
        unused: Vec::new(),
        items: Vec::new(),
        line_at: (0, first_line),
    };
    parser.read(&blocks);
    parser.keep_unused(&[]);
    (parser.items, imports)
}

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Heading(HeadingLevel),
    Paragraph,
    List,
    Entry,
    Code,
    Table,
    Html,
}

struct Block {
    shape: BlockKind,
    range: Range<usize>,
    /// The entries of a list, or the lists directly inside an entry.
    children: Vec<Block>,
}

fn outline(body: &str) -> (Vec<Block>, Vec<String>) {
    let (mut top, mut imports) = (Vec::new(), Vec::new());
    let mut open: Vec<Option<Block>> = Vec::new();
    let mut in_code = false;
    let plain = PlainCopy::of(body);
    for (event, range) in Parser::new_ext(&plain.text, Options::ENABLE_TABLES).into_offset_iter() {
        let range = plain.in_original(range);
        match event {
            Event::Start(tag) => {
                in_code = matches!(tag, Tag::CodeBlock(_));
                let shape = match tag {
                    _ if open.len() >= MAX_NESTING => None,
                    Tag::List(_) => Some(BlockKind::List),
                    Tag::Item => Some(BlockKind::Entry),
                    _ if !open.is_empty() => None,
                    Tag::Heading { level, .. } => Some(BlockKind::Heading(level)),
                    Tag::CodeBlock(_) => Some(BlockKind::Code),
                    Tag::Table(_) => Some(BlockKind::Table),
                    Tag::HtmlBlock => Some(BlockKind::Html),
                    _ => Some(BlockKind::Paragraph),
                };
                open.push(shape.map(|shape| Block { shape, range, children: Vec::new() }));
            }
            Event::End(_) => {
                in_code = false;
                match (open.pop().flatten(), open.last_mut()) {
                    (Some(block), None) => top.push(block),
                    (Some(block), Some(Some(parent))) => parent.children.push(block),
                    _ => {}
                }
            }
            Event::Text(text) if !in_code && text.contains('@') => {
                imports.extend(imports_in(body, range))
            }
            _ => {}
        }
    }
    imports.dedup();
    (top, imports)
}

/// Reads from the source, because the parser splits its text events at `_` and `~`.
fn imports_in(body: &str, text: Range<usize>) -> impl Iterator<Item = String> {
    let starts = body[text.clone()].match_indices('@').map(move |(at, _)| text.start + at);
    starts.filter_map(|at| {
        let starts_word =
            body[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || "(*".contains(c));
        if !starts_word {
            return None;
        }
        let rest = &body[at + 1..prose::floor_boundary(body, at + MAX_PATH_LEN)];
        // `\ ` is a space in a name, and `#` starts a section.
        let rest = rest.replace("\\ ", "\0");
        let word = rest.split(|c: char| c.is_whitespace() || c == '#').next()?;
        let path = word.split("(@").next()?.split("*@").next()?.replace('\0', " ");
        let path = path.trim_end_matches(['.', ',', ';', ':', '(', ')', '*', '。', '，']);
        if path.is_empty() { None } else { Some(path.to_owned()) }
    })
}

struct BlockParser<'a> {
    body: &'a str,
    headings: Vec<(HeadingLevel, &'a str)>,
    /// Headings and lead-ins that no item stands under yet, each after its own context.
    unused: Vec<Vec<&'a str>>,
    items: Vec<Passage<'a>>,
    /// An offset and its line number. Items come in order, so lines are counted once.
    line_at: (usize, usize),
}

impl<'a> BlockParser<'a> {
    fn text(&self, range: &Range<usize>) -> &'a str {
        self.body[range.clone()].trim_matches(prose::is_space)
    }

    fn read(&mut self, blocks: &[Block]) {
        let mut lead_in = None;
        let mut previous = BlockKind::Paragraph;
        let mut blocks = blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            let text = self.text(&block.range);
            let next = blocks.peek().map(|next| (next.shape, next.range.end));
            // A lead-in holds until prose resumes. Under "Never:", short paragraphs are its list.
            let is_loose_entry = previous == BlockKind::Paragraph
                && text.len() <= MAX_LOOSE_ENTRY_LEN
                && lead_in.is_some_and(cues::labels_rules);
            let is_first = self.unused.last().is_some_and(|lines| lines.last().copied() == lead_in);
            if matches!(block.shape, BlockKind::Heading(_))
                || (block.shape == BlockKind::Paragraph && !is_first && !is_loose_entry)
            {
                lead_in = None;
            }
            previous = block.shape;
            let leads = Vec::from_iter(lead_in);
            match (block.shape, next) {
                (BlockKind::Heading(level), _) => self.heading(level, text),
                (BlockKind::Paragraph, Some((BlockKind::Code, end)))
                    if end - block.range.start <= MAX_UNSPLIT_LEN =>
                {
                    self.push(self.text(&(block.range.start..end)), &leads);
                    blocks.next();
                    lead_in = None;
                }
                (BlockKind::Paragraph, _) => {
                    let introduces = next
                        .map(|(shape, _)| shape)
                        .filter(|shape| !matches!(shape, BlockKind::Heading(_)));
                    let new_lead_in = self.paragraph(text, leads, introduces);
                    if new_lead_in.is_some() || !is_loose_entry {
                        lead_in = new_lead_in;
                    }
                }
                (BlockKind::List, _) => self.list(block, leads),
                (BlockKind::Table, _) => self.table(text, leads),
                (BlockKind::Html, _) => self.html(text, leads),
                (BlockKind::Code | BlockKind::Entry, _) => self.push(text, &leads),
            }
        }
    }

    fn heading(&mut self, level: HeadingLevel, text: &'a str) {
        self.headings.retain(|&(outer, _)| outer < level);
        // Lines of prose above `---` parse as one heading; only the last can be meant as one.
        let mut lines: Vec<&str> = text.lines().collect();
        if !text.starts_with('#') {
            lines.pop();
        }
        let title = lines.pop().unwrap_or(text);
        self.paragraph(text[..prose::offset_in(text, title)].trim(), Vec::new(), None);
        if title.len() > MAX_CONTEXT_LEN {
            self.push(title, &[]);
        } else {
            self.unused.push(self.context(&[title]));
            self.headings.push((level, title));
        }
    }

    /// Returns the paragraph's last line if that introduces the block after it.
    fn paragraph(
        &mut self,
        text: &'a str,
        mut leads: Vec<&'a str>,
        next: Option<BlockKind>,
    ) -> Option<&'a str> {
        let statements: Vec<&str> =
            statements::split_lines(text).into_iter().map(|range| &text[range]).collect();
        for (index, &statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            let is_label =
                is_last && next == Some(BlockKind::List) && statements::introduces_list(statement);
            if !(prose::is_lead_in(statement) || is_label) || (is_last && next.is_none()) {
                self.push(prose::without_bullet(statement), &leads);
                continue;
            }
            let lead_in = self.lead_in(statement, &[]);
            if is_last {
                return lead_in;
            }
            leads = Vec::from_iter(lead_in);
        }
        None
    }

    /// The part of an introduction to repeat above each item. The rest of it becomes an item of its
    /// own, so that it is ranked by its own words.
    fn lead_in(&mut self, text: &'a str, leads: &[&'a str]) -> Option<&'a str> {
        // "Never do these. I mean it:" means nothing by its last sentence.
        let is_short = text.len() <= MAX_CONTEXT_LEN / 2;
        let last_sentence = if is_short { text } else { &text[prose::sentences(text).pop()?] };
        let is_usable = last_sentence.len() <= MAX_CONTEXT_LEN;
        if last_sentence.len() < text.len() || !is_usable {
            self.push(text, leads);
        } else {
            self.unused.push(self.context(&[leads, &[text]].concat()));
        }
        if is_usable { Some(last_sentence) } else { None }
    }

    fn list(&mut self, list: &Block, mut leads: Vec<&'a str>) {
        let depth = leads.len();
        let mut lead_in_column = 0;
        for (index, entry) in list.children.iter().enumerate() {
            let text = prose::without_bullet(self.text(&entry.range));
            let column = self.column(entry);
            if column <= lead_in_column {
                leads.truncate(depth);
            }
            // Markdown takes sub-entries that are indented by one space for siblings.
            let has_shallow_children = prose::is_lead_in(text)
                && list.children.get(index + 1).is_some_and(|next| self.column(next) > column);
            if has_shallow_children && leads.len() == depth {
                lead_in_column = column;
                let lead_in = self.lead_in(text, &leads);
                leads.extend(lead_in);
            } else if text.len() > MAX_UNSPLIT_LEN && !entry.children.is_empty() {
                self.long_entry(entry, &leads);
            } else {
                self.push(text, &leads);
            }
        }
    }

    fn column(&self, block: &Block) -> usize {
        let before = &self.body[..prose::offset_in(self.body, self.text(&block.range))];
        before.chars().rev().take_while(|&character| character != '\n').count()
    }

    fn long_entry(&mut self, entry: &Block, outer: &[&'a str]) {
        let mut leads = outer.to_vec();
        let mut at = entry.range.start;
        for list in &entry.children {
            let own = prose::without_bullet(self.text(&(at..list.range.start.max(at))));
            if !own.is_empty() {
                leads = outer.iter().copied().chain(self.lead_in(own, outer)).collect();
            }
            self.list(list, leads.clone());
            at = list.range.end;
        }
        self.push(self.text(&(at..entry.range.end.max(at))), outer);
    }

    fn table(&mut self, text: &'a str, mut leads: Vec<&'a str>) {
        let mut rows = text.lines().map(str::trim);
        let header = rows.next().unwrap_or(text);
        if text.lines().count() <= 2 || header.len() > MAX_CONTEXT_LEN {
            self.push(header, &leads);
        } else {
            leads.push(header);
        }
        for row in rows.skip(1) {
            self.push(row, &leads);
        }
    }

    /// Comments are notes for people, or rules that were switched off. Other HTML is read as prose.
    fn html(&mut self, text: &'a str, leads: Vec<&'a str>) {
        let visible = match text.strip_prefix("<!--") {
            Some(comment) => comment.split_once("-->").map_or(comment, |(_, after)| after),
            None => text,
        };
        self.paragraph(visible.trim(), leads, None);
    }

    fn context(&self, leads: &[&'a str]) -> Vec<&'a str> {
        self.headings.iter().map(|&(_, title)| title).chain(leads.iter().copied()).collect()
    }

    fn push(&mut self, text: &'a str, leads: &[&'a str]) {
        let is_bare_import = text.split_whitespace().all(|word| word.starts_with('@'));
        if !is_bare_import && text.contains(char::is_alphanumeric) {
            let context = self.context(leads);
            self.keep_unused(&context);
            self.add(text, &context);
        }
    }

    /// Makes items of the headings and lead-ins that ended with nothing under them.
    fn keep_unused(&mut self, next_context: &[&'a str]) {
        let unused = std::mem::take(&mut self.unused);
        for (index, lines) in unused.iter().enumerate() {
            let next = unused.get(index + 1).map_or(next_context, Vec::as_slice);
            if !next.starts_with(lines)
                && let Some((text, context)) = lines.split_last()
            {
                self.add(text, context);
            }
        }
    }

    fn add(&mut self, text: &'a str, context: &[&'a str]) {
        let context =
            context.iter().copied().map(prose::on_one_line).collect::<Vec<_>>().join("\n");
        for piece in pieces(text) {
            let offset = prose::offset_in(self.body, piece).max(self.line_at.0);
            self.line_at =
                (offset, self.line_at.1 + self.body[self.line_at.0..offset].matches('\n').count());
            self.items.push(Passage {
                context: context.clone(),
                text: piece,
                line: self.line_at.1,
            });
        }
    }
}

fn pieces(text: &str) -> Vec<&str> {
    if text.len() <= MAX_ITEM_LEN {
        return vec![text];
    }
    let parts = text.lines().flat_map(|line| match line.len() {
        ..=MAX_LINE_LEN => vec![line],
        _ => prose::sentences(line).into_iter().map(|range| &line[range]).collect(),
    });
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for part in parts.map(|part| prose::range_in(text, part)) {
        match pieces.last_mut() {
            Some(piece) if part.end - piece.start <= MAX_ITEM_LEN => piece.end = part.end,
            _ => pieces.push(part),
        }
    }
    pieces.into_iter().map(|range| text[range].trim()).filter(|piece| !piece.is_empty()).collect()
}
