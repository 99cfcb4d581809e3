//! Decides who wrote each part of a prompt.
//!
//! Fences, quotation marks and a host's elements are certain. Everything else is a guess, which is
//! why guessed pastes keep a way into the carried lane.

use std::ops::Range;

use super::{host, machine, own};
use crate::prose;
use crate::triage::{self, Words};

/// More prose than this, in characters, was not typed into a prompt box.
pub(super) const LONGEST_TYPED: usize = 6000;
/// How much can have been typed before, and after, a paste.
pub(super) const LONGEST_ASIDE: usize = 800;

/// A lead-in with one of these introduces someone else's text.
const DOCUMENTS: &[&str] = &[
    "article",
    "comment",
    "doc",
    "docs",
    "document",
    "email",
    "guide",
    "log",
    "logs",
    "message",
    "output",
    "page",
    "paste",
    "pasted",
    "readme",
    "report",
    "said",
    "says",
    "summary",
    "thread",
    "ticket",
    "transcript",
    "tweet",
    "wrote",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// Typed by the user.
    Own,
    /// Probably pasted, but not marked as such.
    Pasted,
    /// Fenced or quoted by the user.
    Quoted,
    /// A host's or Piton's text.
    Host,
}

#[derive(Debug)]
pub(crate) struct Region {
    pub(crate) voice: Voice,
    pub(crate) range: Range<usize>,
}

/// A line with words on it, or one sentence of a very long line.
struct Line<'a> {
    text: &'a str,
    voice: Voice,
    starts_paragraph: bool,
    is_output: bool,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, voice: Voice, starts_paragraph: bool) -> Self {
        Self { text, voice, starts_paragraph, is_output: false }
    }
}

/// The prompt's stretches of one voice, in order, without the white space between them.
pub(crate) fn regions(prompt: &str) -> Vec<Region> {
    if host::is_from_host(prompt) {
        return vec![Region { voice: Voice::Host, range: 0..prompt.len() }];
    }
    let mut lines = Vec::new();
    let mut at = 0;
    for element in host::elements(prompt) {
        read_marked(&prompt[at..element.start], &mut lines);
        at = element.end;
        lines.push(Line::new(&prompt[element], Voice::Host, true));
    }
    read_marked(&prompt[at..], &mut lines);
    mark_output(&mut lines);
    mark_introduced(&mut lines);
    mark_bulk(&mut lines);

    let region = |run: &[Line<'_>]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let range = prose::offset_in(prompt, first.text)..prose::range_in(prompt, last.text).end;
        Region { voice: first.voice, range }
    };
    lines.chunk_by(|line, next| line.voice == next.voice).map(region).collect()
}

fn read_marked<'a>(text: &'a str, lines: &mut Vec<Line<'a>>) {
    let raw: Vec<&str> = text.lines().collect();
    let mut starts_paragraph = true;
    let mut index = 0;
    while index < raw.len() {
        let (voice, count) = marked_block(&raw[index..]);
        for line in raw[index..index + count].iter().map(|line| line.trim()) {
            if voice == Voice::Own {
                for (text, voice) in parts(line) {
                    lines.push(Line::new(text, voice, std::mem::take(&mut starts_paragraph)));
                }
            } else if !line.is_empty() {
                lines.push(Line::new(line, voice, true));
            }
            starts_paragraph = line.is_empty() || voice != Voice::Own;
        }
        index += count;
        // A fence may open at the end of a sentence, and close at the start of the next.
        if let Some(open) =
            lines.last().filter(|line| line.voice == Voice::Quoted && voice == Voice::Own)
            && is_open_fence(open.text)
        {
            index = read_inline_fence(&raw, index, lines);
        }
    }
}

/// The voice of the block that starts at the first line, and how many lines it has.
fn marked_block(lines: &[&str]) -> (Voice, usize) {
    /// Without this bound, many unclosed quotation marks would each search to the end.
    const LONGEST_QUOTATION: usize = 400;
    let first = lines[0].trim();
    let closed_by = |within: usize, closes: &dyn Fn(&str) -> bool| {
        lines[1..].iter().take(within).position(|line| closes(line.trim())).map(|index| index + 2)
    };
    if let count @ 1.. = host::piton_lines(lines) {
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
        && let Some(count) = closed_by(LONGEST_QUOTATION, &|line| line.ends_with(['"', '”']))
    {
        return (Voice::Quoted, count);
    }
    (if first.starts_with('>') { Voice::Quoted } else { Voice::Own }, 1)
}

fn is_open_fence(text: &str) -> bool {
    text.starts_with("```") && text.matches("```").count() == 1
}

/// Reads up to the fence that closes one opened in mid-line. Returns the index of the next line.
fn read_inline_fence<'a>(raw: &[&'a str], from: usize, lines: &mut Vec<Line<'a>>) -> usize {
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
        lines.push(Line::new(text.trim(), voice, true));
    }
    from + length + 1
}

/// Cuts a line before a fence that it opens. A line too long to have been typed is cut into
/// sentences, so that words typed around it in the same line can be told from it.
fn parts(line: &str) -> Vec<(&str, Voice)> {
    let (words, fence) = line
        .split_at(line.find("```").filter(|&at| is_open_fence(&line[at..])).unwrap_or(line.len()));
    let mut parts = Vec::new();
    if words.len() > LONGEST_TYPED {
        parts.extend(prose::sentences(words).into_iter().map(|range| (&words[range], Voice::Own)));
    } else {
        parts.push((words.trim_end(), Voice::Own));
    }
    parts.push((fence, Voice::Quoted));
    parts.retain(|(text, _)| !text.is_empty());
    parts
}

/// Within a paragraph, everything between two lines of output is output. Where output is dense, so
/// are the paragraphs in between, but for short ones that sound typed.
fn mark_output(lines: &mut [Line<'_>]) {
    let output_span = |lines: &[Line<'_>]| {
        Some(
            lines.iter().position(|line| line.is_output)?
                ..lines.iter().rposition(|line| line.is_output)? + 1,
        )
    };
    for line in lines.iter_mut().filter(|line| line.voice == Voice::Own) {
        line.is_output =
            own::declared(line.text).is_none() && machine::looks_like_output(line.text);
    }
    for paragraph in lines.chunk_by_mut(|_, next| !next.starts_paragraph) {
        if let Some(span) = output_span(paragraph)
            && (span.len() > 1 || machine::is_error_line(paragraph[span.start].text))
        {
            mark_pasted(&mut paragraph[span]);
        }
    }
    let count = lines.iter().filter(|line| line.is_output).count();
    let Some(span) = output_span(lines).filter(|span| count >= 3 && count * 5 >= span.len()) else {
        return;
    };
    for paragraph in lines[span].chunk_by_mut(|_, next| !next.starts_paragraph) {
        let is_typed = |line: &Line<'_>| {
            own::declared(line.text).is_some() || machine::sounds_typed(line.text)
        };
        if paragraph.iter().any(|line| line.is_output)
            || !is_aside(paragraph)
            || !is_typed(&paragraph[0])
        {
            mark_pasted(paragraph);
        }
    }
}

/// After "here is their README:", the text is theirs until the user visibly speaks again.
fn mark_introduced(lines: &mut [Line<'_>]) {
    let introduces = |pair: &[Line<'_>]| {
        let lead_in = pair[0].text;
        let names_document = || {
            let last_sentence =
                prose::sentences(lead_in).pop().map_or(lead_in, |range| &lead_in[range]);
            Words::new(last_sentence).contains_any(DOCUMENTS)
                && !triage::is_directive(last_sentence)
        };
        pair.iter().all(|line| line.voice == Voice::Own)
            && (pair[1].text.starts_with(host::SUMMARY_OPENING)
                || (prose::is_lead_in(lead_in) && names_document()))
    };
    let Some(lead_in) = lines.windows(2).position(introduces) else { return };
    let rest = &mut lines[lead_in + 1..];
    let end = rest.iter().position(|line| line.voice == Voice::Host).unwrap_or(rest.len());
    let typed_after = closing_words(&rest[..end]);
    mark_pasted(&mut rest[..end - typed_after]);
}

/// In a prompt that is too long to have been typed, only the two ends are the user's.
fn mark_bulk(lines: &mut [Line<'_>]) {
    let is_prose =
        |line: &&Line<'_>| line.voice == Voice::Own && own::declared(line.text).is_none();
    if lines.iter().filter(is_prose).map(|line| line.text.chars().count()).sum::<usize>()
        <= LONGEST_TYPED
    {
        return;
    }
    let first = lines[0].text;
    if prose::is_lead_in(first) && triage::labels_rules(first) {
        return;
    }
    let paragraph = lines
        .chunk_by(|line, next| !next.starts_paragraph && same_case(line, next))
        .next()
        .unwrap_or_default();
    let opening = match &*lines {
        _ if first.starts_with('#') => 0,
        _ if is_aside(paragraph) => paragraph.len(),
        [first, second, ..] if is_aside(&lines[..1]) && !start_alike(first, second) => 1,
        _ => 0,
    };
    let end = (lines.len() - closing_words(lines)).max(opening);
    for line in &mut lines[opening..end] {
        if is_prose(&&*line) {
            line.voice = Voice::Pasted;
        }
    }
}

/// How many lines at the end of a paste look like the user's own closing words.
fn closing_words(lines: &[Line<'_>]) -> usize {
    let is_typed = |words: &[Line<'_>]| {
        is_aside(words)
            && !words[0].text.starts_with('#')
            && prose::list_marker(words[0].text).is_none()
    };
    let mut start = lines.len();
    while let Some(paragraph @ 1..) = lines[..start].iter().rposition(|line| line.starts_paragraph)
        && is_typed(&lines[paragraph..])
        && (start == lines.len() || lines[paragraph].text.starts_with(char::is_lowercase))
    {
        let change_of_case =
            lines[paragraph..start].windows(2).position(|pair| !same_case(&pair[0], &pair[1]));
        if let Some(at) =
            change_of_case.filter(|_| !lines[paragraph].text.starts_with(char::is_lowercase))
        {
            return lines.len() - (paragraph + at + 1);
        }
        start = paragraph;
    }
    match lines {
        [.., before, last]
            if start == lines.len() && !is_aside(lines) && !start_alike(before, last) =>
        {
            usize::from(is_typed(&lines[start - 1..]))
        }
        _ => lines.len() - start,
    }
}

fn is_aside(lines: &[Line<'_>]) -> bool {
    lines.iter().map(|line| line.text.len()).sum::<usize>() <= LONGEST_ASIDE
}

/// People who type in lower case paste documents that do not.
fn same_case(one: &Line<'_>, other: &Line<'_>) -> bool {
    !(one.text.starts_with(char::is_lowercase) && other.text.starts_with(char::is_uppercase)
        || one.text.starts_with(char::is_uppercase) && other.text.starts_with(char::is_lowercase))
}

/// Lines of one listing tend to start with the same word, but for its numbers.
fn start_alike(one: &Line<'_>, other: &Line<'_>) -> bool {
    let start = |line: &Line<'_>| -> String {
        line.text
            .chars()
            .take_while(|c| !c.is_whitespace())
            .filter(|c| !c.is_ascii_digit())
            .take(20)
            .collect()
    };
    start(one) == start(other)
}

fn mark_pasted(lines: &mut [Line<'_>]) {
    for line in lines.iter_mut().filter(|line| line.voice == Voice::Own) {
        line.voice = Voice::Pasted;
    }
}
