//! Finds the pastes that nothing marks.

use super::voices::{LONGEST_ASIDE, LONGEST_TYPED, Line, Voice};
use super::{host, machine, own};
use crate::prose;
use piton_text::cues::{self, Words};

const DOCUMENTS: &[&str] = &[
    "article", "comment", "config", "doc", "docs", "document", "email", "guide", "log", "logs",
    "message", "output", "page", "paste", "readme", "report", "summary", "thread", "ticket",
    "transcript", "tweet",
];
/// Words that hold a document up: "a few things about the docs:" has none.
const PRESENTING: &[&str] =
    &["below", "following", "got", "here", "heres", "pasted", "pasting", "their", "this"];
const SPEECH: &[&str] = &["answered", "replied", "said", "says", "suggested", "wrote"];

/// How many more one-line paragraphs at either end of a paste can be the user's.
const MOST_REMARKS: usize = 4;

pub(super) fn mark_pastes(lines: &mut [Line<'_>]) {
    mark_output(lines);
    mark_introduced(lines);
    mark_bulk(lines);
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
    let Some(last) = prose::is_lead_in(line).then(|| prose::sentences(line).pop()).flatten() else {
        return false;
    };
    let sentence = &line[last];
    let words = Words::new(sentence);
    let is_speech = words.words().last().is_some_and(|last| SPEECH.contains(&last))
        && !words.contains_any(&["i"]);
    let is_presented = words.contains_any(PRESENTING) || words.len() <= 2;
    let are_own_rules = cues::labels_rules(sentence) && !words.contains_any(&["their"]);
    (is_speech || (is_presented && words.contains_any(DOCUMENTS))) && !are_own_rules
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
fn opening_words(lines: &[Line<'_>]) -> usize {
    let mut paragraphs =
        lines.chunk_by(|line, next| !next.starts_paragraph && same_case(line, next));
    match (paragraphs.next(), lines) {
        (_, [first, ..]) if first.text.starts_with('#') => 0,
        (Some(first), _) if is_aside(first) => {
            first.len()
                + paragraphs.take(MOST_REMARKS).take_while(|next| is_remark(next, lines)).count()
        }
        (_, [first, second, ..]) if is_aside(&lines[..1]) && !start_alike(first, second) => 1,
        _ => 0,
    }
}

/// Whether a paragraph next to the user's opening or closing words is one more line of theirs.
fn is_remark(paragraph: &[Line<'_>], all: &[Line<'_>]) -> bool {
    let [line] = paragraph else { return false };
    let is_one_of_many =
        || all.iter().filter(|other| start_alike(line, other)).nth(2 * MOST_REMARKS).is_some();
    line.text.len() <= LONGEST_ASIDE / 4
        && (line.text.starts_with(char::is_lowercase) || cues::opens_with_directive(line.text))
        && !is_one_of_many()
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
        && (start == lines.len()
            || (lines.len() - start <= 2 * MOST_REMARKS
                && is_remark(&lines[paragraph..start], lines)))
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
        [.., before, last] if start == lines.len() && !start_alike(before, last) => {
            let speaks_up = last.text.starts_with(char::is_lowercase) && !same_case(before, last);
            usize::from((speaks_up || !is_aside(lines)) && is_typed(&lines[start - 1..]))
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
