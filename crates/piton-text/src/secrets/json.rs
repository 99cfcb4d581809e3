//! Decodes the JSON strings in a text, so that detectors see what the strings say.
//!
//! The text need not be JSON as a whole: it may be a log line, a clipped document or source code.
//! Each string's escapes are decoded in place and its quotes become [`OPEN`] and [`CLOSE`]. A key
//! thus stays next to its value, and a string's end cannot be confused with a quote inside it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::offsets::Offsets;

/// Stands for the quote that starts a string.
pub(super) const OPEN: char = '\u{1}';
/// Stands for the quote that ends a string.
pub(super) const CLOSE: char = '\u{2}';

/// How many levels of JSON inside JSON strings are decoded.
const MAX_DEPTH: usize = 6;
/// Room for half an escape and an ellipsis at the end of a clipped string.
const CLIP_BYTES: usize = 12;

/// A text with its strings decoded.
pub(super) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// One for each level of decoding, outermost first.
    levels: Vec<Offsets>,
}

impl<'a> Decoded<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut text = Cow::Borrowed(text);
        if memchr2(OPEN as u8, CLOSE as u8, text.as_bytes()).is_some() {
            text = Cow::Owned(text.replace([OPEN, CLOSE], "\0"));
        }
        let mut levels = Vec::new();
        let mut has_quotes = memchr(b'"', text.as_bytes()).is_some();
        while has_quotes && levels.len() < MAX_DEPTH {
            let level = Level::decode(&text);
            has_quotes = level.has_inner_quotes;
            text = Cow::Owned(level.text);
            levels.push(level.offsets);
        }
        Self { text, levels }
    }

    /// Where a range of the decoded text is in the original.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        self.levels.iter().rev().fold(range, |range, offsets| offsets.original(range))
    }

    /// False if a marker in place of `range` would break JSON, by taking one of a string's two
    /// quotes or by standing for a number.
    pub fn can_replace(&self, range: Range<usize>) -> bool {
        let part = &self.text[range.clone()];
        let lead = self.text[..range.start].trim_end();
        let is_json_value = lead.ends_with([',', '['])
            || lead.strip_suffix(':').is_some_and(|key| key.trim_end().ends_with(CLOSE));
        let is_number = part.chars().all(|c| c.is_ascii_digit() || "+-.,eE".contains(c));
        let is_balanced =
            string_end(part).is_none() && part.matches(OPEN).count() == part.matches(CLOSE).count();
        is_balanced && !(is_json_value && is_number)
    }
}

/// Where the string that `rest` starts inside of ends.
pub(super) fn string_end(rest: &str) -> Option<usize> {
    let mut depth = 0;
    for at in memchr::memchr2_iter(OPEN as u8, CLOSE as u8, rest.as_bytes()) {
        match rest.as_bytes()[at] as char {
            OPEN => depth += 1,
            _ if depth == 0 => return Some(at),
            _ => depth -= 1,
        }
    }
    None
}

/// One round of decoding.
struct Level {
    text: String,
    offsets: Offsets,
    has_inner_quotes: bool,
}

impl Level {
    fn decode(source: &str) -> Self {
        let text = String::with_capacity(source.len());
        let mut level = Self { text, offsets: Offsets::default(), has_inner_quotes: false };
        let (mut copied, mut at) = (0, 0);
        while let Some(distance) = memchr(b'"', &source.as_bytes()[at..]) {
            let quote = at + distance;
            at = quote + 1;
            if !may_open(&source[..quote]) {
                continue;
            }
            let (length, bad_escape) = measure(&source[at..]);
            let end = at + length;
            let is_closed = source[end..].starts_with('"');
            let is_string = if is_closed {
                bad_escape.is_none() && may_close(&source[end + 1..])
            } else {
                is_in_json(&source[copied..quote])
                    && !source[end..].starts_with(OPEN)
                    && bad_escape.is_none_or(|place| length - place <= CLIP_BYTES)
            };
            if is_string {
                level.text.push_str(&source[copied..quote]);
                level.push_string(source, at..end);
                at = end + usize::from(is_closed);
                copied = at;
                if !is_closed {
                    level.offsets.push(level.text.len(), end);
                }
            }
        }
        level.text.push_str(&source[copied..]);
        level
    }

    fn push_string(&mut self, source: &str, Range { mut start, end }: Range<usize>) {
        self.text.push(OPEN);
        while let Some(distance) = memchr(b'\\', &source.as_bytes()[start..end]) {
            let escape = start + distance;
            let Some((character, length)) = unescape(&source[escape..end]) else { break };
            self.text.push_str(&source[start..escape]);
            self.text.push(if matches!(character, OPEN | CLOSE) { '\0' } else { character });
            self.has_inner_quotes |= character == '"';
            start = escape + length;
            self.offsets.push(self.text.len(), start);
        }
        self.text.push_str(&source[start..end]);
        self.text.push(CLOSE);
    }
}

fn may_open(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| {
        c.is_whitespace()
            || matches!(c, OPEN | '{' | '[' | '(' | ',' | ':' | '=' | '\'' | '`' | '→' | '+' | '-')
    })
}

fn may_close(after: &str) -> bool {
    after.chars().next().is_none_or(|c| {
        c.is_whitespace()
            || matches!(
                c,
                CLOSE | '}' | ']' | ')' | ',' | ':' | ';' | '\'' | '`' | '/' | '>' | '.' | '…'
            )
    })
}

/// True if only JSON's punctuation stands between a quote and the string or the start before it.
fn is_in_json(gap: &str) -> bool {
    let lead = gap.trim_end_matches([' ', '\t', '\r', '\n', '{', '[', ':', ',']);
    lead.is_empty() || lead.ends_with(OPEN)
}

/// The length of the string that `rest` starts inside of, which ends with its line at the latest,
/// and the place of its first escape that JSON does not have.
fn measure(rest: &str) -> (usize, Option<usize>) {
    let (mut at, mut bad_escape) = (0, None);
    while let Some(&byte) = rest.as_bytes().get(at) {
        match byte as char {
            '"' | '\n' | '\r' | OPEN | CLOSE => break,
            '\\' => match unescape(&rest[at..]) {
                Some((_, length)) => at += length,
                None => {
                    bad_escape.get_or_insert(at);
                    at += 1;
                }
            },
            _ => at += 1,
        }
    }
    (at, bad_escape)
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    let character = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'u' => {
            let code =
                text.get(2..6)?.chars().try_fold(0, |code, c| Some(code * 16 + c.to_digit(16)?))?;
            // No detector tells one emoji from another, so surrogates need not be paired.
            return Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), 6));
        }
        &byte @ (b'"' | b'\\' | b'/') => byte as char,
        _ => return None,
    };
    Some((character, 2))
}
