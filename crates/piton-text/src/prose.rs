//! Sentences, list markers and places in a text.

use std::ops::Range;

/// A quotation or bracket that does not close within this many bytes counts as unclosed.
const MAX_ENCLOSED_LEN: usize = 700;

const ZERO_WIDTH_SPACES: [char; 3] = ['\u{200b}', '\u{2060}', '\u{feff}'];

const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "eg", "ie", "etc", "vs", "cf", "approx", "incl", "z.b", "bzw", "т.е", "т.д"];

pub fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(['*', '_', ')', '"']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// True if `text` contains one of `parts`. A filter of its pairs of bytes spares most searches.
pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    let place = |&[a, b]: &[u8; 2]| (usize::from(a % 32), 1_u32 << (b % 32));
    let mut pairs = [0; 32];
    for (slot, bit) in text.as_bytes().windows(2).filter_map(<[u8]>::first_chunk).map(place) {
        pairs[slot] |= bit;
    }
    let may_have =
        |pair: Option<&[u8; 2]>| pair.map(place).is_none_or(|(slot, bit)| pairs[slot] & bit != 0);
    parts.iter().any(|part| {
        let bytes = part.as_bytes();
        may_have(bytes.first_chunk()) && may_have(bytes.last_chunk()) && text.contains(part)
    })
}

/// The trimmed sentences of a text. Code, quotations and brackets are never split.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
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
pub fn enclosed_length(opener: char, rest: &str) -> Option<usize> {
    let closer = match opener {
        '`' | '"' => opener,
        '“' => '”',
        '«' => '»',
        '「' => '」',
        '(' => ')',
        _ => return None,
    };
    Some(rest[..floor_boundary(rest, MAX_ENCLOSED_LEN)].find(closer)? + closer.len_utf8())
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

/// A hard-wrapped text on one line.
pub fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Whether a line announces what follows it, as "Never:" does.
pub fn is_lead_in(line: &str) -> bool {
    line.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// The length of a leading `- `, `* `, `1. ` or the like.
pub fn list_marker(line: &str) -> Option<usize> {
    let start = line.trim_start_matches(ZERO_WIDTH_SPACES);
    let number = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match start.len() - number.len() {
        0 => start.strip_prefix(['-', '*', '+', '•'])?,
        1..=6 => number.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    if !rest.starts_with(is_space) {
        return None;
    }
    Some(line.len() - rest.trim_start_matches(is_space).len())
}

/// Whether a character is white space of any kind, or a space without width.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || ZERO_WIDTH_SPACES.contains(&character)
}

/// How many spaces a line starts with, of any kind.
pub fn indentation(line: &str) -> usize {
    line.chars().take_while(|&character| is_space(character)).count()
}

/// Drops a bullet. A number stays, because the order of steps is part of a procedure.
pub fn without_bullet(line: &str) -> &str {
    match list_marker(line) {
        Some(length) if !line.starts_with(|c: char| c.is_ascii_digit()) => &line[length..],
        _ => line,
    }
}

/// Where `part`, a slice of `whole`, starts in it.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    shift(0..part.len(), offset_in(whole, part))
}

pub fn shift(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// The last character boundary at or before `index`.
pub fn floor_boundary(text: &str, index: usize) -> usize {
    (0..=index.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// Whether a character is of a script whose words cannot be told apart by spaces alone.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
