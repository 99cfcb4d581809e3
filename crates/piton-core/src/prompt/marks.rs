//! Splits a prompt into lines, and assigns the voices that explicit markers make certain: fences,
//! quotations, other people's elements and Piton's own output.

use super::elements;
use super::voices::{MAX_TYPED_CHARS, PromptLine, Region, Voice};
use crate::prose;

pub(super) fn lines(prompt: &str) -> Vec<PromptLine<'_>> {
    let mut lines = Vec::new();
    let mut at = 0;
    for Region { voice, range } in elements::foreign(prompt) {
        read_marked(&prompt[at..range.start], &mut lines);
        at = range.end;
        lines.push(PromptLine::new(&prompt[range], voice, true));
    }
    read_marked(&prompt[at..], &mut lines);
    lines
}

fn read_marked<'a>(text: &'a str, lines: &mut Vec<PromptLine<'a>>) {
    let raw: Vec<&str> = text.lines().collect();
    let mut starts_paragraph = true;
    let mut index = 0;
    while index < raw.len() {
        let first_new = lines.len();
        let (voice, count) = marked_block(&raw[index..]);
        for line in raw[index..index + count].iter().map(|line| line.trim_matches(prose::is_space))
        {
            if voice == Voice::Own {
                for (text, voice) in parts(line) {
                    lines.push(PromptLine::new(text, voice, std::mem::take(&mut starts_paragraph)));
                }
            } else if !line.is_empty() {
                lines.push(PromptLine::new(line, voice, true));
            }
            starts_paragraph = line.is_empty() || voice != Voice::Own;
        }
        index += count;
        // A fence may open at the end of a sentence, and close at the start of the next.
        if voice == Voice::Own
            && lines[first_new..].last().is_some_and(|line| line.voice == Voice::Quoted)
        {
            index = read_inline_fence(&raw, index, lines);
        }
    }
}

/// The voice of the block that starts at the first line, and how many lines it has.
fn marked_block(lines: &[&str]) -> (Voice, usize) {
    /// Without this bound, many unclosed quotation marks would each search to the end.
    const MAX_QUOTATION_LINES: usize = 400;
    let first = lines[0].trim_matches(prose::is_space);
    let closed_by = |within: usize, closes: &dyn Fn(&str) -> bool| {
        lines[1..].iter().take(within).position(|line| closes(line.trim())).map(|index| index + 2)
    };
    if let count @ 1.. = crate::own_output::pasted_lines(lines) {
        return (Voice::Host, count);
    }
    if let Some(mark) = first.chars().next().filter(|mark| "`~\"'".contains(*mark)) {
        let fence = &first[..first.len() - first.trim_start_matches(mark).len()];
        if fence.len() >= 3 && !first[fence.len()..].contains(fence) {
            return match closed_by(usize::MAX, &|line| {
                line.starts_with(fence) || line.ends_with(fence)
            }) {
                Some(count) => (Voice::Quoted, count),
                // The user forgot to close it, so their own words may follow.
                None => (Voice::Pasted, lines.len()),
            };
        }
    }
    let opens_quotation =
        first.starts_with(['"', '“']) && first.matches(['"', '“', '”']).count() == 1;
    if opens_quotation
        && let Some(count) = closed_by(MAX_QUOTATION_LINES, &|line| line.ends_with(['"', '”']))
    {
        return (Voice::Quoted, count);
    }
    let voice = if first.starts_with('>') { Voice::Quoted } else { Voice::Own };
    (voice, 1)
}

fn is_open_fence(text: &str) -> bool {
    text.starts_with("```") && text.matches("```").count() == 1
}

/// Reads up to the fence that closes one opened in mid-line. Returns the index of the next line.
fn read_inline_fence<'a>(raw: &[&'a str], from: usize, lines: &mut Vec<PromptLine<'a>>) -> usize {
    let Some(length) = raw[from..].iter().position(|line| line.contains("```")) else {
        if let Some(opener) = lines.last_mut() {
            opener.voice = Voice::Own;
        }
        return from;
    };
    let closing = raw[from + length];
    let (inside, after) = closing.split_at(closing.find("```").map_or(0, |at| at + 3));
    let quoted =
        raw[from..from + length].iter().copied().chain([inside]).map(|text| (text, Voice::Quoted));
    for (text, voice) in
        quoted.chain([(after, Voice::Own)]).filter(|(text, _)| !text.trim().is_empty())
    {
        lines.push(PromptLine::new(text.trim(), voice, true));
    }
    from + length + 1
}

/// Cuts a line before a fence that it opens. A line too long to have been typed is cut into
/// sentences, so that words typed around it in the same line can be told from it.
fn parts(line: &str) -> Vec<(&str, Voice)> {
    let fence_start = line.find("```").filter(|&at| is_open_fence(&line[at..]));
    let (words, fence) = line.split_at(fence_start.unwrap_or(line.len()));
    let mut parts = Vec::new();
    if words.len() > MAX_TYPED_CHARS {
        parts.extend(prose::sentences(words).into_iter().map(|range| (&words[range], Voice::Own)));
    } else {
        parts.push((words.trim_end(), Voice::Own));
    }
    parts.push((fence, Voice::Quoted));
    parts.retain(|(text, _)| !text.is_empty());
    parts
}
