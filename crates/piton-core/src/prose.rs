//! Where statements begin and end. Prompts and rule files share this, so that neither cuts a rule
//! from its qualifier. When in doubt, two sentences stay together.

use std::ops::Range;

use crate::triage::{self, Words};

/// Joining stops here, so that one long ramble cannot become one unaffordable item.
const LONGEST_JOIN: usize = 700;

const ZERO_WIDTH_SPACES: [char; 3] = ['\u{200b}', '\u{2060}', '\u{feff}'];

const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "eg", "ie", "etc", "vs", "cf", "approx", "incl", "z.b", "bzw", "т.е", "т.д"];

/// How a sentence starts when it limits or explains the one before.
const QUALIFYING_STARTS: &[&str] = &[
    "apart from", "as long as", "because", "even", "except", "exception", "for example", "however",
    "if not", "if so", "if you do", "if you must", "if you have to", "if you need to", "instead",
    "it", "its", "not", "only", "or", "other than", "otherwise", "reason", "same", "that", "thats",
    "these", "they", "theyre", "this applies", "this includes", "those", "unless", "until", "aber",
    "außer", "ausser", "es sei denn", "sonst", "à moins", "mais", "sauf", "sinon", "a menos",
    "excepto", "exceto", "mas", "pero", "salvo", "eccetto", "tranne", "если только", "иначе",
    "кроме", "но",
];
const QUALIFYING_WORDS: &[&str] = &[
    "are allowed", "is allowed", "are fine", "are ok", "are okay", "exception", "exceptions",
    "exempt", "instead", "is fine", "is ok", "is okay", "though",
];
const QUALIFYING_UNSPACED: &[&str] =
    &["除非", "但", "不过", "否则", "ただし", "但し", "단,", "하지만"];

/// How a fragment such as "For now." starts.
const LIMITING_STARTS: &[&str] = &["at", "during", "for", "in", "on", "while"];
const CONDITION_STARTS: &[&str] =
    &["if", "when", "this applies", "this only applies", "the following"];

/// Words by which a rule points at the sentence before it for its subject.
const BACK_REFERENCES: &[&str] = &["it", "them", "that one", "there", "those"];

/// Words that leave a line unfinished.
const OPEN_ENDS: &[&str] = &[
    "a", "an", "and", "are", "as", "by", "for", "from", "if", "in", "is", "not", "of", "on", "or",
    "that", "the", "to", "when", "with",
];

/// The statements of a passage, as trimmed ranges that cover all of its words.
pub(crate) fn statements(text: &str) -> Vec<Range<usize>> {
    let sentences = unwrapped_lines(text).into_iter().flat_map(|line| {
        sentences(&text[line.clone()]).into_iter().map(move |range| shift(range, line.start))
    });
    join_qualifiers(text, sentences)
}

/// Like [`statements`], but a line is never split: in a file, a line is the author's own unit.
pub(crate) fn line_statements(text: &str) -> Vec<Range<usize>> {
    join_qualifiers(text, unwrapped_lines(text))
}

fn join_qualifiers(text: &str, parts: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for part in parts {
        match joined.last_mut() {
            Some(last)
                if part.end - last.start <= LONGEST_JOIN
                    && qualifies(&text[part.clone()], &text[last.clone()]) =>
            {
                last.end = part.end;
            }
            _ => joined.push(part),
        }
    }
    joined
}

/// Whether `sentence` limits, explains or depends on the one before it.
pub(crate) fn qualifies(sentence: &str, previous: &str) -> bool {
    if sentence.starts_with('(') || QUALIFYING_UNSPACED.iter().any(|q| sentence.starts_with(q)) {
        return true;
    }
    if previous.len() > LONGEST_JOIN || previous.ends_with('?') || sentence.ends_with('?') {
        return false;
    }
    if is_lead_in(previous) {
        return is_lead_in(sentence);
    }
    let words = Words::new(sentence);
    let is_short = words.len() <= 1 || (words.len() <= 4 && words.starts_with_any(LIMITING_STARTS));
    let is_fragment = is_short
        && sentence.is_ascii()
        && ends_sentence(previous)
        && !is_lead_in(sentence)
        && triage::is_directive(previous);
    // `Words` drops a leading "but" as a filler.
    let contrasts = sentence.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("but "));
    is_fragment
        || sets_up(previous, sentence)
        || contrasts
        || words.starts_with_any(QUALIFYING_STARTS)
        || words.contains_any(QUALIFYING_WORDS)
        || (words.contains_any(BACK_REFERENCES) && triage::is_directive(sentence))
}

/// Whether `previous` gives the condition or the scope of `sentence`.
fn sets_up(previous: &str, sentence: &str) -> bool {
    let words = Words::new(previous);
    ends_sentence(previous)
        && ((words.starts_with_any(CONDITION_STARTS)
            && triage::is_directive(sentence)
            && !triage::is_directive(previous))
            || (words.contains_any(&["the following"]) && is_lead_in(sentence)))
}

/// Whether a paragraph opens with an exception, which binds even across a blank line.
pub(crate) fn states_exception(paragraph: &str) -> bool {
    Words::new(paragraph).starts_with_any(&["except", "exception", "the only exception", "unless"])
}

/// Lines, with hard-wrapped ones put together again.
fn unwrapped_lines(text: &str) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut previous = "";
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let range = range_in(text, line);
        match lines.last_mut() {
            Some(last) if last.len() < 4 * LONGEST_JOIN && wraps(previous, line) => {
                last.end = range.end
            }
            _ => lines.push(range),
        }
        previous = line;
    }
    lines
}

/// Whether `next` goes on with a line that was only broken for its width.
pub(crate) fn wraps(line: &str, next: &str) -> bool {
    const NARROWEST_WRAP: usize = 55;
    if ends_sentence(line) || is_lead_in(line) || list_marker(next).is_some() {
        return false;
    }
    let last_word = line.rsplit(is_space).next().unwrap_or_default();
    line.ends_with([',', ';', '\\', '-', '—', '，', '、'])
        || OPEN_ENDS.contains(&last_word)
        || (line.len() >= NARROWEST_WRAP && !triage::opens_with_directive(next))
}

pub(crate) fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(['*', '_', ')', '"']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// The trimmed sentences of a text. Code, quotations and brackets are never split.
pub(crate) fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut push = |sentence: &str| {
        if !sentence.trim().is_empty() {
            sentences.push(range_in(text, sentence.trim()));
        }
    };
    let (mut start, mut enclosed_until) = (0, 0);
    for (at, character) in text.char_indices() {
        let after = at + character.len_utf8();
        if at < enclosed_until {
            continue;
        }
        if let Some(length) = enclosed_length(character, &text[after..]) {
            enclosed_until = after + length;
        } else if is_sentence_end(&text[start..at], character, &text[after..]) {
            push(&text[start..after]);
            start = after;
        }
    }
    push(&text[start..]);
    sentences
}

/// If `opener` starts code, a quotation or a bracket that closes nearby: the bytes up to its close.
pub(crate) fn enclosed_length(opener: char, rest: &str) -> Option<usize> {
    let closer = match opener {
        '`' | '"' => opener,
        '“' => '”',
        '«' => '»',
        '「' => '」',
        '(' => ')',
        _ => return None,
    };
    Some(rest[..floor_boundary(rest, LONGEST_JOIN)].find(closer)? + closer.len_utf8())
}

fn is_sentence_end(before: &str, mark: char, after: &str) -> bool {
    if matches!(mark, '。' | '！' | '？') {
        return true;
    }
    if !matches!(mark, '.' | '!' | '?') || !after.starts_with(char::is_whitespace) {
        return false;
    }
    let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_list_number = word.len() <= 2 && word.len() == before.trim_start().len();
    let is_abbreviation = ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word));
    // A mark that stands alone is an argument (`git add .`), and `...` trails off.
    !word.is_empty()
        && (mark != '.'
            || !(word.ends_with('.')
                || is_abbreviation
                || (is_list_number && word.bytes().all(|byte| byte.is_ascii_digit()))))
}

/// Whether a line directly above a list gives the entries their meaning, with a colon or without.
pub(crate) fn introduces_list(line: &str) -> bool {
    let words = Words::new(line);
    let is_label = line.chars().count() <= 40 && !ends_sentence(line);
    // "Never do this" is a label; "never push to main" is a rule that happens to precede a list.
    let is_open = words
        .words()
        .last()
        .is_some_and(|last| ["do", "not", "dont", "never", "this", "things", "to"].contains(&last));
    is_lead_in(line)
        || words.contains_any(&["below", "following", "these"])
        || (is_label && (is_open || !triage::is_directive(line)))
}

/// A hard-wrapped text on one line.
pub(crate) fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Whether a line announces what follows it, as "Never:" does.
pub(crate) fn is_lead_in(line: &str) -> bool {
    line.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// The length of a leading `- `, `* `, `1. ` or the like.
pub(crate) fn list_marker(line: &str) -> Option<usize> {
    let start = line.trim_start_matches(ZERO_WIDTH_SPACES);
    let number = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match start.len() - number.len() {
        0 => start.strip_prefix(['-', '*', '+', '•'])?,
        1..=6 => number.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    rest.starts_with(is_space).then(|| line.len() - rest.trim_start_matches(is_space).len())
}

/// Whether a character is white space of any kind, or a space without width.
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || ZERO_WIDTH_SPACES.contains(&character)
}

/// How many spaces a line starts with, of any kind.
pub(crate) fn indentation(line: &str) -> usize {
    line.chars().take_while(|&character| is_space(character)).count()
}

/// Drops a bullet. A number stays, because the order of steps is part of a procedure.
pub(crate) fn without_bullet(line: &str) -> &str {
    match list_marker(line) {
        Some(length) if !line.starts_with(|c: char| c.is_ascii_digit()) => &line[length..],
        _ => line,
    }
}

/// Where `part`, a slice of `whole`, starts in it.
pub(crate) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Where `part`, a slice of `whole`, lies in it.
pub(crate) fn range_in(whole: &str, part: &str) -> Range<usize> {
    shift(0..part.len(), offset_in(whole, part))
}

pub(crate) fn shift(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// The last character boundary at or before `index`.
pub(crate) fn floor_boundary(text: &str, index: usize) -> usize {
    (0..=index.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// Whether a character is of a script whose words cannot be told apart by spaces alone.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        statements(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn separate_statements_are_split() {
        assert_eq!(
            split("use pnpm. never push! fix the bug"),
            ["use pnpm.", "never push!", "fix the bug"]
        );
        assert_eq!(split("no tabs\nfix the bug"), ["no tabs", "fix the bug"]);
        assert_eq!(split("不要修改配置。请修复测试。"), ["不要修改配置。", "请修复测试。"]);
    }

    #[test]
    fn a_rule_keeps_its_qualifier() {
        for text in [
            "Never push to main. Unless I say so.",
            "Don't edit generated/. The schema file is fine though.",
            "legacy/billing.ts belongs to the payments team. don't change it",
            "Don't use npm. Use pnpm instead.",
            "never force push. ever.",
            "Don't touch the tests. For now.",
            "Never push to main. Hotfixes are allowed.",
            "If the tests fail on CI, tell me. Don't push anything.",
            "This only applies to the docs folder. Never use semicolons.",
            "No new crates, e.g. serde. (Dev-dependencies aside.)",
            "never run git add . in this repo",
            "never log \"Done. Bye.\" or `a. b` to stdout",
            "Nie direkt deployen. Außer am Montag.",
            "never change the public signature of anything that lives in the\nbilling package",
        ] {
            assert_eq!(split(text), [text]);
        }
    }
}
