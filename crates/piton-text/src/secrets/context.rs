//! Bounded views of the text around a place. The bounds keep hostile input from costing much.

use super::json::{CLOSE, OPEN};

/// What can start or end a quoted word.
pub(super) const QUOTES: [char; 5] = ['"', '\'', '`', OPEN, CLOSE];
pub(super) const BLANKS: [char; 3] = [' ', '\t', '\u{a0}'];

/// Where `part`, a slice of `text`, starts in it.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// What follows `part`, a slice of `text`.
pub(super) fn after<'a>(text: &'a str, part: &str) -> &'a str {
    &text[offset(text, part) + part.len()..]
}

/// At most the first `most` bytes.
pub(super) fn head(text: &str, most: usize) -> &str {
    let mut end = most.min(text.len());
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// At most the last `most` bytes.
pub(super) fn tail(text: &str, most: usize) -> &str {
    let mut start = text.len().saturating_sub(most);
    while !text.is_char_boundary(start) {
        start += 1;
    }
    &text[start..]
}

/// The characters at the start of `text` that pass `test`.
pub(super) fn leading(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !test(c)).unwrap_or(text.len())]
}

/// The characters at the end of `text` that pass `test`.
pub(super) fn trailing(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(test).len()..]
}

/// The end of `before`, from the start of its last line or string.
pub(super) fn line_so_far(before: &str) -> &str {
    let near = tail(before, 160);
    let start = memchr::memrchr2(b'\n', OPEN as u8, near.as_bytes());
    &near[start.map_or(0, |at| at + 1)..]
}

/// The start of `rest`, up to the end of its first line or string.
pub(super) fn rest_of_line(rest: &str) -> &str {
    let near = head(rest, 400);
    let end = memchr::memchr2(b'\n', b'\r', near.as_bytes());
    let line = &near[..end.unwrap_or(near.len())];
    &line[..super::json::string_end(line).unwrap_or(line.len())]
}

/// The last word of `before`, whatever punctuation follows it.
pub(super) fn last_word(before: &str) -> &str {
    let near = tail(before, 40).trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    trailing(near, |c| c.is_ascii_alphanumeric())
}

/// True if only indentation, a line number, a bullet or `export` precedes on the line.
pub(super) fn starts_line(before: &str) -> bool {
    let line = line_so_far(before);
    let lead = line.strip_suffix("export ").unwrap_or(line);
    let is_grep_hit = lead
        .trim_end()
        .strip_suffix(':')
        .is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
    is_grep_hit || !lead.contains(|c: char| c.is_alphabetic() || "({[`'".contains(c))
}

/// True if only a comment follows on the line.
pub(super) fn ends_line(rest: &str) -> bool {
    let next = head(rest, 80).trim_start_matches(BLANKS);
    next.is_empty() || next.starts_with(['\n', '\r', CLOSE, '#'])
}

/// The text from the next line on, without that line's number or diff mark and its indentation.
pub(super) fn next_line(rest: &str) -> Option<&str> {
    let end = after(rest, rest_of_line(rest));
    Some(skip_margin(end.strip_prefix('\r').unwrap_or(end).strip_prefix('\n')?))
}

/// Skips what tools put before a line: `  12→`, `12<tab>`, `12: `, `+ ` and indentation.
pub(super) fn skip_margin(line: &str) -> &str {
    let mut rest = skip_blanks(line);
    let number = leading(head(rest, 8), |c| c.is_ascii_digit());
    if !number.is_empty() {
        let marks = ["→", "\t", ": ", "| ", " | ", "- "];
        let after_number = &rest[number.len()..];
        rest = marks.iter().find_map(|mark| after_number.strip_prefix(mark)).unwrap_or(rest);
    }
    let marks = ["+ ", "- ", "> ", "+\t", "-\t"];
    skip_blanks(marks.iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest))
}

pub(super) fn skip_blanks(text: &str) -> &str {
    &text[leading(head(text, 80), |c| BLANKS.contains(&c)).len()..]
}

/// True if `word` is in `list`, ignoring ASCII case.
pub(super) fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// `text` without `prefix`, ignoring ASCII case.
pub(super) fn strip_start<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}

/// True if `text` ends with `suffix`, ignoring ASCII case.
pub(super) fn has_ending(text: &str, suffix: &str) -> bool {
    tail(text, suffix.len()).eq_ignore_ascii_case(suffix)
}

/// True for the characters of an identifier.
pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
