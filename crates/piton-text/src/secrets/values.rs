//! Reads a value, and decides whether it is a secret.

use super::context::{self, QUOTES, after, head, is_name_char, leading};
use super::json::{self, CLOSE, OPEN};
use super::names::{Name, SecretKind};
use super::public;
use super::shapes::{self, has_digit, is_password_like, is_random, is_wordy};

/// How much of a value is read to decide on it.
const JUDGED_BYTES: usize = 256;

/// A word or a quoted string.
#[derive(Clone, Copy)]
pub(super) struct CandidateValue<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    /// All the text after it and its closing quote.
    pub rest: &'a str,
}

/// How firmly the syntax says that a value belongs to a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    /// It is set to this literal: `PASSWORD=x`, `"password": "x"`.
    Setting,
    /// It is only near: `password x`, `the password for staging is x`.
    Loose,
}

impl<'a> CandidateValue<'a> {
    /// The quoted string or else the word at the start of `source`.
    pub fn read(source: &'a str) -> Self {
        Self::quoted(source).unwrap_or_else(|| Self::bare(source))
    }

    /// The string that `source` starts with, if its quotes close on the same line.
    pub fn quoted(source: &'a str) -> Option<Self> {
        let value = |inner: &'a str, end: usize, quote: usize| {
            Some(Self { text: &inner[..end], is_quoted: true, rest: &inner[end + quote..] })
        };
        if let Some(inner) = source.strip_prefix(OPEN) {
            return value(inner, json::string_end(inner)?, 1);
        }
        for (open, close) in [
            ("\"\"\"", "\"\"\""),
            ("'''", "'''"),
            ("\\\"", "\\\""),
            ("&quot;", "&quot;"),
            ("“", "”"),
            ("‘", "’"),
            ("「", "」"),
            ("«", "»"),
        ] {
            if let Some(inner) = source.strip_prefix(open) {
                return value(inner, context::rest_of_line(inner).find(close)?, close.len());
            }
        }
        let quote = source.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
        let inner = &source[1..];
        value(inner, closing_quote(inner, quote)?, 1)
    }

    /// The word that `source` starts with. A long one is cut short; see [`CandidateValue::whole`].
    pub fn bare(source: &'a str) -> Self {
        let (text, rest) = source.split_at(word_end(head(source, JUDGED_BYTES)));
        Self { text, is_quoted: false, rest }
    }

    /// The value up to the offset `end`.
    pub fn cut(self, source: &'a str, end: usize) -> Self {
        let text = &self.text[..end];
        Self { text, rest: after(source, text), ..self }
    }

    /// Without the punctuation that belongs to the sentence or the code around a word.
    pub fn trimmed(self, source: &'a str) -> Self {
        if self.is_quoted {
            return self;
        }
        let mut text = self.text;
        while let Some(last) = text.chars().next_back() {
            let belongs_outside = match last {
                '.' => !text.ends_with("..."),
                ',' | ';' | ':' => true,
                ')' => !text.contains('('),
                ']' => !text.contains('['),
                '}' => !text.contains('{'),
                '"' | '\'' | '`' => !text[..text.len() - 1].contains(last),
                _ => false,
            };
            if !belongs_outside {
                break;
            }
            text = &text[..text.len() - 1];
        }
        self.cut(source, text.len())
    }

    /// The text to mask: all of the value, however long. `source` is what it was read from.
    pub fn whole(self, source: &'a str) -> &'a str {
        if self.is_quoted || self.text.len() + 4 < JUDGED_BYTES {
            return self.text;
        }
        let more = leading(self.rest, |c| is_name_char(c) || "+/=-.%~".contains(c));
        let start = context::offset(source, self.text);
        &source[start..start + self.text.len() + more.len()]
    }
}

/// Where the quote that closes a string is. Whether a backslash escapes it depends on the
/// language, so an escaped quote closes the string only if no later one can.
fn closing_quote(inner: &str, quote: char) -> Option<usize> {
    let mut escaped = None;
    let mut characters = inner.char_indices().peekable();
    let mut depth = 0;
    while let Some((at, c)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        match c {
            OPEN => depth += 1,
            CLOSE if depth > 0 => depth -= 1,
            '\n' | CLOSE if depth == 0 => break,
            '\\' if next == Some(quote) => {
                escaped = Some(at + 1);
                characters.next();
            }
            '\\' if next == Some('\\') => _ = characters.next(),
            // SQL and YAML double a quote to escape it.
            _ if c == quote && next == Some(quote) && at > 0 => _ = characters.next(),
            _ if c == quote && escaped.is_some() && next.is_some_and(char::is_alphanumeric) => {
                break;
            }
            _ if c == quote && depth == 0 => return Some(at),
            _ => {}
        }
    }
    escaped
}

/// A word ends at a space, at the end of the string that it is in, or where East Asian text
/// goes on without a space.
fn word_end(text: &str) -> usize {
    let (mut depth, mut opened_at) = (0, 0);
    for (at, c) in text.char_indices() {
        match c {
            OPEN if depth == 0 => (depth, opened_at) = (1, at),
            OPEN => depth += 1,
            CLOSE if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            '\\' if text[at..].starts_with("\\r\\n") => return at,
            _ if c.is_whitespace()
                || c.is_control()
                || ('\u{2010}'..'\u{ff70}').contains(&c) && c != '€' =>
            {
                return at;
            }
            _ => {}
        }
    }
    if depth > 0 { opened_at } else { text.len() }
}

/// True if `value` is a secret of the kind that `name` announces.
pub(super) fn is_secret(name: &Name<'_>, value: &str, link: Link) -> bool {
    let value = head(value, JUDGED_BYTES);
    if value.len() < 4 {
        return false;
    }
    let is_setting = link == Link::Setting && name.is_sure;
    let is_word = !value.contains(char::is_whitespace);
    let is_token = || is_word && value.len() >= 8 && is_random(value);
    let fits = match name.kind {
        SecretKind::Password | SecretKind::Phrase if is_setting => !names_itself(name, value),
        SecretKind::Password | SecretKind::Phrase => is_password_like(value) && !is_label(value),
        SecretKind::Pin => value.len() <= 12 && shapes::is_number(value),
        SecretKind::Secret if is_setting => {
            value.len() >= 6 && !names_itself(name, value) && !is_test_value(value)
        }
        SecretKind::Token if is_setting => {
            let is_chosen = name.is_uppercase() && value.len() >= 12 && !names_itself(name, value);
            let has_number = value.len() >= 8 && is_password_like(value);
            is_token() || (is_word && (is_chosen || has_number) && !is_test_value(value))
        }
        SecretKind::Secret | SecretKind::Token => {
            let is_long_token =
                value.len() >= 12 && is_token() && (name.is_sure || is_encoded(value));
            let is_scrambled =
                name.is_sure && value.len() >= 10 && is_password_like(value) && !is_wordy(value);
            is_long_token || ((is_scrambled || is_strong_password(value)) && !is_label(value))
        }
        SecretKind::Key => {
            is_key(name, value) || (name.is_uppercase() && is_setting && is_strong_password(value))
        }
    };
    let is_public_id = !matches!(name.kind, SecretKind::Password | SecretKind::Phrase)
        && (public::is_identifier(value) || (public::is_key_id(value) && is_signing_key(name)));
    fits && !is_public_id && !public::is_public(value)
}

/// Most keys are those of maps, caches and buckets, where hashes and UUIDs are common.
fn is_key(name: &Name<'_>, value: &str) -> bool {
    let is_qualified = name.word.len() > "key".len()
        || name.is_flag()
        || name.is_uppercase()
        || name.before.ends_with(['?', '&'])
        || context::line_so_far(name.before).trim_end().ends_with(char::is_alphabetic);
    let is_id = shapes::is_uuid(value) || shapes::is_hex(value);
    value.len() >= 16
        && (is_encoded(value) || name.is_uppercase())
        && !value.contains(' ')
        && is_random(value)
        && !is_wordy(value)
        && !public::is_key_id(value)
        && (is_qualified || !is_id)
        && (name.is_uppercase() || !shapes::is_uuid(value))
}

/// True if `value` has only the characters of base64, hex and URLs.
fn is_encoded(value: &str) -> bool {
    value.chars().all(|c| is_name_char(c) || "+/=-%.:~".contains(c))
}

/// True for `Summer2024!`, with the digit and the symbol that password rules ask for.
pub(super) fn is_strong_password(value: &str) -> bool {
    value.len() >= 8
        && is_password_like(value)
        && has_digit(value)
        && value.contains(['!', '@', '#', '$', '^', '&', '*'])
        && !value.contains(['\\', '{'])
}

fn is_signing_key(name: &Name<'_>) -> bool {
    let line = format!("{}{}", context::line_so_far(name.before), name.word).to_ascii_lowercase();
    ["sign", "gpg", "pgp"].iter().any(|word| line.contains(word))
}

/// True for a constant or a label that only repeats its name: `DB_PASSWORD = "db-password"`.
fn names_itself(name: &Name<'_>, value: &str) -> bool {
    let in_name = |word: &str| shapes::words(name.word).any(|own| own.eq_ignore_ascii_case(word));
    value.chars().all(|c| c.is_ascii_alphabetic() || "_- .".contains(c))
        && shapes::words(value).all(in_name)
        && shapes::words(value).count() > 1
}

fn is_test_value(value: &str) -> bool {
    let is_marked = shapes::words(value).any(|word| {
        context::is_among(word, &["test", "expected", "expired", "invalid", "bad", "wrong"])
    });
    is_marked && is_wordy(value)
}

/// True for what a sentence about passwords names: `reset/v2`, `12-character`, `user_v2`,
/// `ops@example.com`, `hash(x)`.
pub(super) fn is_label(value: &str) -> bool {
    if shapes::is_number(value) {
        return false;
    }
    let is_email = value.split_once('@').is_some_and(|(_, domain)| {
        domain
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() >= 2 && end.chars().all(|c| c.is_ascii_lowercase()))
    });
    let is_assignment = value.split_once('=').is_some_and(|(name, _)| {
        name.len() >= 3 && name.chars().all(|c| is_name_char(c) || c == '-')
    });
    let is_compound = value.chars().all(|c| is_name_char(c) || "/.-:+,()".contains(c))
        && (value.contains(['/', ':'])
            || value.starts_with(|c: char| c.is_ascii_digit() || "-(".contains(c))
            || shapes::words(value).all(|word| word.len() < 2 || !shapes::is_number(word))
                && value.contains(['_', '-', '.']));
    let is_time = value.starts_with(|c: char| c.is_ascii_digit())
        && value.chars().all(|c| c.is_ascii_digit() || "-:.TZms".contains(c));
    // `v2` and `2fa` are no words, but they are not random either.
    let is_numbered = |run: &str| run.len() <= 4 && shapes::words(run).count() <= 2;
    let reads_as_words = is_wordy(value)
        || (is_compound
            && value
                .split(|c: char| !c.is_ascii_alphanumeric())
                .all(|run| is_numbered(run) || is_wordy(run)));
    is_time
        || ((is_email
            || is_compound
            || is_assignment
            || value.contains(QUOTES)
            || value.contains("](")
            || value.contains(".*"))
            && reads_as_words)
        || public::is_expression(value)
}
