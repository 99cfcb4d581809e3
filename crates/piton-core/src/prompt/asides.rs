//! Finds the words that a user typed before and after a paste.

use super::own;
use super::voices::{MAX_ASIDE_LEN, PromptLine, heading, paragraph_end};
use crate::prose;
use piton_text::cues::{self, Words};

/// How many more one-line paragraphs at either end of a paste can be the user's.
const MAX_REMARKS: usize = 4;

/// How a person adds a remark. A document seldom starts a paragraph so.
const AFTERTHOUGHTS: &[&str] =
    &["also", "and", "anyway", "btw", "but", "hmm", "just", "oh", "ok", "okay", "pls", "ps"];
/// Other words with which a person takes up their own words again.
const RESUMING: &[&str] = &["i", "im", "ive", "id", "lets", "my", "now", "so", "then"];
/// Words about the paste, or about the turn at hand.
const POINTING: &[&str] = &[
    "above", "yet", "for now", "from now on", "tell me", "show me", "ask me", "fix it", "fix this",
    "fix that", "fix these", "fix them", "address this", "address these", "address it",
    "implement it", "implement this", "summarise", "summarize", "while youre", "whatever it says",
    "whatever they say",
];

/// How many lines before a paste look like the user's own opening words.
pub(super) fn opening_words(lines: &[PromptLine<'_>]) -> usize {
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
pub(super) fn closing_words(lines: &[PromptLine<'_>]) -> usize {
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
pub(super) fn is_aside(lines: &[PromptLine<'_>]) -> bool {
    lines.iter().map(|line| line.text.len()).sum::<usize>() <= MAX_ASIDE_LEN
}

/// False if one line starts in lower case and the other in upper case. People who type in lower
/// case paste documents that do not, so a change of case suggests a change of author.
pub(super) fn same_case(one: &PromptLine<'_>, other: &PromptLine<'_>) -> bool {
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

/// How many lines at the end of a document are the user's. A document ends in short paragraphs too,
/// so each must also sound like the user speaking.
pub(super) fn words_after_document(lines: &[PromptLine<'_>]) -> usize {
    let mut start = lines.len() - closing_words(lines);
    // The user may go on at more length, or with a list, once they have spoken up.
    let paragraphs = (1..start).rev().filter(|&index| lines[index].starts_paragraph);
    for index in paragraphs.take_while(|&index| is_aside(&lines[index..])).take(MAX_REMARKS) {
        let words = Words::new(lines[index].text);
        if words.starts_with_any(&["my"]) && cues::labels_rules(lines[index].text) {
            start = index;
        }
    }
    while start < lines.len() && !speaks_up(lines, start) {
        start = paragraph_end(lines, start);
    }
    lines.len() - start
}

/// True if the line at `index` sounds like the user, and not like more of the lines before it.
fn speaks_up(lines: &[PromptLine<'_>], index: usize) -> bool {
    let (before, line) = (&lines[..index], &lines[index]);
    let Some(previous) = before.last().filter(|last| !last.is_output) else { return true };
    let is_lower_case = |line: &PromptLine<'_>| line.text.starts_with(char::is_lowercase);
    if heading(previous.text).is_some() {
        return false;
    }
    // A rule for the whole project needs the surest sign, which is a change of case.
    if own::declared(line.text).is_some() {
        return lines[index..].iter().all(is_lower_case) && !before.iter().any(is_lower_case);
    }
    lines[paragraph_end(lines, index) - 1].text.ends_with(['?', '？'])
        || is_afterthought(line.text)
        || resumes(line.text)
        || Words::new(line.text).contains_any(POINTING)
}

/// True if the line starts with a word such as "also" or "I".
pub(super) fn resumes(line: &str) -> bool {
    starts_with_word(line, AFTERTHOUGHTS) || starts_with_word(line, RESUMING)
}

/// True if the line starts in lower case, or with a word such as "also".
pub(super) fn is_afterthought(line: &str) -> bool {
    line.starts_with(char::is_lowercase)
        || starts_with_word(line, AFTERTHOUGHTS)
        || Words::new(line).starts_with_any(&["one more thing", "one thing", "by the way"])
}

/// [`Words`] cannot tell, as it drops a leading "also" as a filler.
fn starts_with_word(line: &str, words: &[&str]) -> bool {
    let first = line.split([' ', ',', ':']).next().unwrap_or_default();
    words.contains(&first.replace(['\'', '’'], "").to_lowercase().as_str())
}
