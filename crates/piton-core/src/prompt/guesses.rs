//! Guesses which lines of a prompt were pasted, where no fence or quotation marks say so.

use super::voices::{MAX_ASIDE_LEN, MAX_TYPED_CHARS, PromptLine, Voice};
use super::{host, machine, own};
use crate::prose;
use piton_text::cues::{self, Words};

const DOCUMENTS: &[&str] = &[
    "article", "comment", "config", "doc", "docs", "document", "email", "guide", "log", "logs",
    "message", "output", "page", "paste", "readme", "report", "summary", "thread", "ticket",
    "transcript", "tweet",
];
/// Words that present a document, as in "here is the log:". "a few things about the docs:" has
/// none.
const PRESENTING: &[&str] =
    &["below", "following", "got", "here", "heres", "pasted", "pasting", "their", "this"];
const SPEECH: &[&str] = &["answered", "replied", "said", "says", "suggested", "wrote"];

/// How many more one-line paragraphs at either end of a paste can be the user's.
const MAX_REMARKS: usize = 4;

pub(super) fn mark_pastes(lines: &mut [PromptLine<'_>]) {
    mark_output(lines);
    mark_introduced(lines);
    mark_bulk(lines);
}

/// Marks program output as pasted. Within a paragraph, that is everything between two lines of
/// output. Where output is dense, it is also the paragraphs in between, except short ones that
/// sound typed.
fn mark_output(lines: &mut [PromptLine<'_>]) {
    let output_span = |lines: &[PromptLine<'_>]| {
        let first = lines.iter().position(|line| line.is_output)?;
        let last = lines.iter().rposition(|line| line.is_output)?;
        Some(first..last + 1)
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
    let Some(span) = output_span(lines) else { return };
    let is_dense = count >= 3 && count * 5 >= span.len();
    if !is_dense {
        return;
    }
    for paragraph in lines[span].chunk_by_mut(|_, next| !next.starts_paragraph) {
        let is_typed = |line: &PromptLine<'_>| {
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

/// Marks the text after a lead-in such as "here is their README:" as pasted, up to the user's
/// closing words.
fn mark_introduced(lines: &mut [PromptLine<'_>]) {
    let introduces = |pair: &[PromptLine<'_>]| {
        pair.iter().all(|line| line.voice == Voice::Own)
            && (pair[1].text.starts_with(host::SUMMARY_OPENING) || presents_document(pair[0].text))
    };
    let Some(lead_in) = lines.windows(2).position(introduces) else { return };
    let rest = &mut lines[lead_in + 1..];
    let end = rest.iter().position(|line| line.voice == Voice::Host).unwrap_or(rest.len());
    let typed_after = closing_words(&rest[..end]);
    mark_pasted(&mut rest[..end - typed_after]);
}

fn presents_document(line: &str) -> bool {
    if !prose::is_lead_in(line) {
        return false;
    }
    let Some(last) = prose::sentences(line).pop() else { return false };
    let sentence = &line[last];
    let words = Words::new(sentence);
    let is_speech = words.words().last().is_some_and(|last| SPEECH.contains(&last))
        && !words.contains_any(&["i"]);
    let is_presented = words.contains_any(PRESENTING) || words.len() <= 2;
    let are_own_rules = cues::labels_rules(sentence) && !words.contains_any(&["their"]);
    (is_speech || (is_presented && words.contains_any(DOCUMENTS))) && !are_own_rules
}

/// In a prompt that is too long to have been typed, only the two ends are the user's.
fn mark_bulk(lines: &mut [PromptLine<'_>]) {
    let is_prose =
        |line: &&PromptLine<'_>| line.voice == Voice::Own && own::declared(line.text).is_none();
    let prose_chars: usize =
        lines.iter().filter(is_prose).map(|line| line.text.chars().count()).sum();
    if prose_chars <= MAX_TYPED_CHARS {
        return;
    }
    let first = lines[0].text;
    if prose::is_lead_in(first) && cues::labels_rules(first) {
        return;
    }
    let opening = opening_words(lines);
    let end = (lines.len() - closing_words(lines)).max(opening);
    for line in &mut lines[opening..end] {
        if is_prose(&&*line) {
            line.voice = Voice::Pasted;
        }
    }
}

/// How many lines before a paste look like the user's own opening words.
fn opening_words(lines: &[PromptLine<'_>]) -> usize {
    let mut paragraphs =
        lines.chunk_by(|line, next| !next.starts_paragraph && same_case(line, next));
    match (paragraphs.next(), lines) {
        (_, [first, ..]) if first.text.starts_with('#') => 0,
        (Some(first), _) if is_aside(first) => {
            first.len()
                + paragraphs.take(MAX_REMARKS).take_while(|next| is_remark(next, lines)).count()
        }
        (_, [first, second, ..]) if is_aside(&lines[..1]) && !start_alike(first, second) => 1,
        _ => 0,
    }
}

/// Whether a paragraph next to the user's opening or closing words is one more line of theirs.
fn is_remark(paragraph: &[PromptLine<'_>], all: &[PromptLine<'_>]) -> bool {
    let [line] = paragraph else { return false };
    let is_one_of_many =
        || all.iter().filter(|other| start_alike(line, other)).nth(2 * MAX_REMARKS).is_some();
    line.text.len() <= MAX_ASIDE_LEN / 4
        && (line.text.starts_with(char::is_lowercase) || cues::opens_with_directive(line.text))
        && !is_one_of_many()
}

/// How many lines at the end of a paste look like the user's own closing words.
fn closing_words(lines: &[PromptLine<'_>]) -> usize {
    let is_typed = |words: &[PromptLine<'_>]| {
        is_aside(words)
            && !words[0].text.starts_with('#')
            && prose::list_marker(words[0].text).is_none()
    };
    let mut start = lines.len();
    while let Some(paragraph @ 1..) = lines[..start].iter().rposition(|line| line.starts_paragraph)
        && is_typed(&lines[paragraph..])
        && (start == lines.len()
            || (lines.len() - start <= 2 * MAX_REMARKS
                && is_remark(&lines[paragraph..start], lines)))
    {
        let change_of_case =
            lines[paragraph..start].windows(2).position(|pair| !same_case(&pair[0], &pair[1]));
        if let Some(at) = change_of_case
            && !lines[paragraph].text.starts_with(char::is_lowercase)
        {
            return lines.len() - (paragraph + at + 1);
        }
        start = paragraph;
    }
    match lines {
        [.., before, last] if start == lines.len() && !start_alike(before, last) => {
            let speaks_up = last.text.starts_with(char::is_lowercase) && !same_case(before, last);
            usize::from((speaks_up || !is_aside(lines)) && is_typed(&lines[start - 1..]))
        }
        _ => lines.len() - start,
    }
}

/// True if the lines are short enough to have been typed before or after a paste.
fn is_aside(lines: &[PromptLine<'_>]) -> bool {
    lines.iter().map(|line| line.text.len()).sum::<usize>() <= MAX_ASIDE_LEN
}

/// False if one line starts in lower case and the other in upper case. People who type in lower
/// case paste documents that do not, so a change of case suggests a change of author.
fn same_case(one: &PromptLine<'_>, other: &PromptLine<'_>) -> bool {
    !(one.text.starts_with(char::is_lowercase) && other.text.starts_with(char::is_uppercase)
        || one.text.starts_with(char::is_uppercase) && other.text.starts_with(char::is_lowercase))
}

/// True if two lines start with the same word, ignoring digits, as the lines of one listing tend
/// to.
fn start_alike(one: &PromptLine<'_>, other: &PromptLine<'_>) -> bool {
    let start = |line: &PromptLine<'_>| -> String {
        line.text
            .chars()
            .take_while(|c| !c.is_whitespace())
            .filter(|c| !c.is_ascii_digit())
            .take(20)
            .collect()
    };
    start(one) == start(other)
}

fn mark_pasted(lines: &mut [PromptLine<'_>]) {
    for line in lines.iter_mut().filter(|line| line.voice == Voice::Own) {
        line.voice = Voice::Pasted;
    }
}
