//! Splits a brief for a host that passes on only so much from each hook.
//!
//! The parts arrive in any order, so each makes sense alone. It has a first line of its own, and
//! repeats the headings and lead-ins that its first item stands under.

use std::collections::HashSet;
use std::ops::Range;

use memchr::memmem;

use super::{Brief, Material, length};
use crate::item::Item;
use crate::own_output::brief::{HEADER_START, HEADINGS};
use crate::prose;

/// The most that a part's number adds to the first line.
const MAX_NUMBERING_LEN: usize = 24;
/// The most that either note on a text that goes on in another part takes.
const MAX_NOTE_LEN: usize = 32;

/// What a part usually spends on its first line, on repeated headings and on room left at its end.
/// Allowing for it spares most long briefs a second try.
const USUAL_OVERHEAD: usize = 250;

/// Composes a brief within `budget` that splits into at most `max_parts` of at most `part_len`.
pub fn compose(
    material: &Material,
    mut budget: usize,
    part_len: usize,
    max_parts: usize,
) -> Option<(Brief, Vec<String>)> {
    budget = budget.min(part_len.max(max_parts * part_len.saturating_sub(USUAL_OVERHEAD)));
    loop {
        let brief = super::compose(material, budget)?;
        let parts = split(&brief, material, part_len);
        // This checks the texts that really go out. A brief within `part_len` is always one part.
        let overflow: usize = parts.iter().skip(max_parts).map(|part| length(part)).sum();
        if overflow == 0 && parts.iter().all(|part| length(part) <= part_len) || budget <= part_len
        {
            return Some((brief, parts));
        }
        let shorter = length(&brief.text).saturating_sub(overflow.max(part_len / 20));
        budget = shorter.max(part_len);
    }
}

fn split(brief: &Brief, material: &Material, part_len: usize) -> Vec<String> {
    let text = brief.text.as_str();
    if length(text) <= part_len {
        return vec![text.to_owned()];
    }
    let delivered = HashSet::<_>::from_iter(&brief.delivered);
    let mut items = Vec::new();
    for group in &material.groups {
        let offered = group.entries.iter().map(|entry| &entry.item);
        items.extend(
            offered.filter(|item| delivered.contains(&item.id.for_paths(group.source.paths()))),
        );
    }
    let (first_line, body) = text.split_at(text.find('\n').unwrap_or_default());
    let room = part_len - length(first_line) - MAX_NUMBERING_LEN;
    let mut parts = Parts { bodies: vec![String::new()], room, used: 0 };
    for block in blocks(body, &items, room / 2) {
        parts.add(body, &block, &items);
    }
    parts.with_headers(first_line)
}

/// Lines that stay in one part if they can: a bullet, or a line of the task, with any headings and
/// lead-ins just before it. Each line's range starts with the line break before it.
struct Block {
    range: Range<usize>,
    /// The headings and lead-ins that it stands under, outermost first.
    above: Vec<Range<usize>>,
}

impl Block {
    /// True for a line of the task other than its first.
    fn continues_task(&self, body: &str) -> bool {
        let is_tasks = |heading: &Range<usize>| !is_list(&body[heading.end..]);
        self.above
            .first()
            .is_some_and(|heading| heading.end <= self.range.start && is_tasks(heading))
    }
}

/// What a line is. A line stands under the last one of each smaller rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Section,
    /// A rule file's heading, with its level.
    Heading(usize),
    /// A bullet with its indentation, or a line of the task.
    Entry(usize),
}

/// Divides a brief after its first line. A task of up to `max_whole_task` is one block.
fn blocks(body: &str, items: &[&Item], max_whole_task: usize) -> Vec<Block> {
    let entries = entries(body, items);
    let mut blocks: Vec<Block> = Vec::new();
    let mut above: Vec<(Rank, Range<usize>)> = Vec::new();
    let mut start = 0;
    for (index, (rank, range)) in entries.iter().enumerate() {
        if range.end <= start {
            continue;
        }
        above.retain(|(outer, _)| outer < rank);
        let mut end = range.end;
        if *rank == Rank::Section && !is_list(&body[end..]) {
            let next = entries[index + 1..].iter().find(|(rank, _)| *rank == Rank::Section);
            let section_end = next.map_or(body.len(), |(_, range)| range.start);
            if length(&body[start..section_end]) <= max_whole_task {
                end = section_end;
            }
        }
        if end == range.end && entries.get(index + 1).is_some_and(|(next, _)| next > rank) {
            above.push((*rank, range.clone()));
        } else {
            let above = above.iter().map(|(_, range)| range.clone()).collect();
            blocks.push(Block { range: start..end, above });
            start = end;
        }
    }
    blocks
}

/// The headings, bullets and lines of the task, each with the lines that only continue it.
fn entries(body: &str, items: &[&Item]) -> Vec<(Rank, Range<usize>)> {
    // A later line of an item can look like a bullet or a heading.
    let long_items = spans(body, items.iter().copied().filter(|item| item.text.contains('\n')));
    let mut entries: Vec<(Rank, Range<usize>)> = Vec::new();
    let mut in_list = false;
    for line in body.split('\n').skip(1) {
        let Range { mut start, end } = prose::range_in(body, line);
        start -= 1;
        let indentation = line.len() - line.trim_start_matches(' ').len();
        let rank = if line.is_empty() || is_inside(&long_items, start) {
            continue;
        } else if body[..start].ends_with('\n') && HEADINGS.iter().any(|it| line.starts_with(it)) {
            in_list = is_list(&body[end..]);
            start -= 1;
            Rank::Section
        } else if !in_list {
            // A quotation stands under the line that says whose it is.
            Rank::Entry(usize::from(line.starts_with("> ")))
        } else if line.starts_with('#') {
            Rank::Heading(line.len() - line.trim_start_matches('#').len())
        } else if line[indentation..].starts_with("- ") {
            Rank::Entry(indentation)
        } else {
            continue;
        };
        match entries.last_mut() {
            Some((_, previous)) => previous.end = start,
            None => start = 0,
        }
        entries.push((rank, start..body.len()));
    }
    entries
}

/// True if what follows a section's heading is a list of items, and not the task.
fn is_list(after_heading: &str) -> bool {
    after_heading.starts_with("\n- ") || after_heading.starts_with("\n#")
}

/// Where the items stand in `text`. Under a lead-in, an item's later lines may be indented.
fn spans<'a>(text: &str, items: impl Iterator<Item = &'a Item>) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for item in items {
        let max_depth = if item.text.contains('\n') { item.context.lines().count() } else { 0 };
        for depth in 0..=max_depth {
            let shown = item.text.replace('\n', &format!("\n{}", "  ".repeat(depth)));
            let found = memmem::find_iter(text.as_bytes(), shown.as_bytes());
            spans.extend(found.map(|start| start..start + shown.len()));
        }
    }
    spans
}

fn is_inside(spans: &[Range<usize>], offset: usize) -> bool {
    spans.iter().any(|span| span.start < offset && offset < span.end)
}

/// The parts so far, without their first lines.
struct Parts {
    bodies: Vec<String>,
    /// The most that one may hold.
    room: usize,
    /// The length of the last.
    used: usize,
}

impl Parts {
    fn add(&mut self, body: &str, block: &Block, items: &[&Item]) {
        let text = &body[block.range.clone()];
        if length(text) <= self.free() {
            return self.push(text);
        }
        let repeated = self.repeated(body, block, block.range.start);
        if length(&repeated) + length(text) + 2 * MAX_NOTE_LEN <= self.room {
            self.start_part(&repeated, block.continues_task(body));
            return self.push(text);
        }
        self.add_in_pieces(body, block, items);
    }

    /// Spreads a block that is longer than a part over several.
    fn add_in_pieces(&mut self, body: &str, block: &Block, items: &[&Item]) {
        let found = spans(&body[block.range.clone()], items.iter().copied());
        let mut spans =
            Vec::from_iter(found.into_iter().map(|it| prose::shift(it, block.range.start)));
        // A heading or lead-in stays with what follows it.
        spans.extend(block.above.iter().map(|line| line.start..line.end + 1));
        // What is longer than a part has to be cut anyway.
        spans.retain(|span| {
            length(&body[span.start..prose::floor_boundary(body, span.end)]) < self.room
        });
        let mut rest = block.range.clone();
        let mut is_part_new = self.used == 0;
        while length(&body[rest.clone()]) > self.free() {
            let head = rest.start..rest.start + prefix_len(&body[rest.clone()], self.free());
            let cut = match cut_between_items(body, &head, &spans) {
                Some(cut) => cut,
                None if is_part_new => cut_anywhere(body, &head),
                None => rest.start,
            };
            self.push(&body[rest.start..cut]);
            let cuts_text = cut > block.range.start || block.continues_task(body);
            self.start_part(&self.repeated(body, block, cut), cuts_text);
            if !body[cut..].starts_with('\n') {
                self.push("\n  ");
            }
            (rest.start, is_part_new) = (cut, true);
        }
        self.push(&body[rest]);
    }

    /// What the last part can still take, if it is to have room for a note at its end.
    fn free(&self) -> usize {
        self.room.saturating_sub(self.used + MAX_NOTE_LEN)
    }

    /// The lines that a part must repeat if it starts at `offset` in `block`. Any that would take
    /// up half of the part are left out.
    fn repeated(&self, body: &str, block: &Block, offset: usize) -> String {
        let mut lines = String::new();
        for line in block.above.iter().filter(|line| line.end <= offset) {
            if length(&lines) + length(&body[line.clone()]) <= self.room / 2 {
                lines += &body[line.clone()];
            }
        }
        lines
    }

    /// `cuts_text` is true if a task or an item goes on in the new part.
    fn start_part(&mut self, repeated: &str, cuts_text: bool) {
        let number = self.bodies.len();
        if cuts_text {
            self.push(&format!("\n  (This continues in part {}.)", number + 1));
        }
        self.bodies.push(String::new());
        self.used = 0;
        self.push(repeated);
        if cuts_text {
            self.push(&format!("\n  (Continued from part {number}.)"));
        }
    }

    fn push(&mut self, text: &str) {
        self.used += length(text);
        if let Some(body) = self.bodies.last_mut() {
            *body += text;
        }
    }

    fn with_headers(self, first_line: &str) -> Vec<String> {
        let description = first_line.split_once("): ").map_or("", |(_, rest)| rest);
        let count = self.bodies.len();
        let with_header = |(index, body): (usize, &String)| {
            let (lines, number) = (body.matches('\n').count() + 1, index + 1);
            format!("{HEADER_START}{lines} lines): part {number} of {count}, {description}{body}")
        };
        self.bodies.iter().enumerate().map(with_header).collect()
    }
}

/// How many bytes of `text` have a [`length`] of at most `limit`.
fn prefix_len(text: &str, limit: usize) -> usize {
    let mut used = 0;
    for (offset, character) in text.char_indices() {
        used += character.len_utf16();
        if used > limit {
            return offset;
        }
    }
    text.len()
}

/// The last place in `head` that cuts none of `spans`: a line's end if there is one in its second
/// half, or else the end of a line, a sentence or an item.
fn cut_between_items(body: &str, head: &Range<usize>, spans: &[Range<usize>]) -> Option<usize> {
    let text = &body[head.clone()];
    let is_free = |at: &usize| head.start < *at && *at < head.end && !is_inside(spans, *at);
    let line_end = text.rmatch_indices('\n').map(|(at, _)| head.start + at).find(is_free);
    if line_end > Some(head.start + head.len() / 2) {
        return line_end;
    }
    let sentence_ends = prose::sentences(text).into_iter().map(|it| head.start + it.end);
    let item_ends =
        spans.iter().map(|span| span.end).filter(|&end| body.get(end - 1..end) != Some("\n"));
    sentence_ends.chain(item_ends).filter(is_free).chain(line_end).max()
}

/// Where to cut an item that is longer than `head`: after a line, a sentence or a word in the second
/// half of that, or else at its end.
fn cut_anywhere(body: &str, head: &Range<usize>) -> usize {
    let text = &body[head.clone()];
    let sentence_end = prose::sentences(text).iter().rev().nth(1).map(|sentence| sentence.end);
    let places = [text.rfind('\n'), sentence_end, text.rfind(' ')];
    head.start + places.into_iter().flatten().find(|&at| at > text.len() / 2).unwrap_or(text.len())
}
