//! Tells words from random characters.

use super::context::{self, leading};

/// Splits `getHTTPToken_v2` into `get`, `HTTP`, `Token`, `v` and `2`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
        let run = |from: usize, class: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| class(byte)).count()
        };
        let capitals_end = run(start, u8::is_ascii_uppercase);
        at = if bytes[start].is_ascii_digit() {
            run(start, u8::is_ascii_digit)
        } else if capitals_end <= start + 1 {
            run(capitals_end, u8::is_ascii_lowercase)
        } else if bytes.get(capitals_end).is_some_and(u8::is_ascii_lowercase) {
            capitals_end - 1
        } else {
            capitals_end
        };
        Some(&text[start..at])
    })
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn is_pronounceable(word: &str) -> bool {
    let (mut has_vowel, mut consonants, mut rare_letters) = (false, 0, 0_u32);
    for letter in word.bytes().map(|byte| byte.to_ascii_lowercase()) {
        match letter {
            b'a' | b'e' | b'i' | b'o' | b'u' | b'y' => (has_vowel, consonants) = (true, 0),
            b'h' => {}
            _ if consonants == 4 => return false,
            _ => consonants += 1,
        }
        if matches!(letter, b'j' | b'q' | b'x' | b'z') {
            rare_letters |= 1 << (letter - b'a');
        }
    }
    word.len() >= 3 && has_vowel && rare_letters.count_ones() as usize <= 1 + word.len() / 10
}

/// True if `text` is mostly words, as names, paths and code are. Abbreviations and small numbers
/// that stand alone, as in `db.v2`, count neither way.
pub(super) fn is_wordy(text: &str) -> bool {
    let (mut in_words, mut total) = (0, 0);
    for run in runs(text) {
        let readable: usize = words(run).filter(|word| is_pronounceable(word)).map(str::len).sum();
        let is_abbreviation = run.len() <= 4 && words(run).count() <= 1;
        if readable > 0 || !is_abbreviation {
            in_words += readable;
            total += run.len();
        }
    }
    in_words * 3 >= total * 2
}

/// True if `text` seems generated. Names such as `id_ed25519` or `AES-256-GCM` seldom switch
/// between letters, digits and case.
pub(super) fn is_random(text: &str) -> bool {
    let has_random_run = runs(text).any(|run| {
        let switches = run
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        let is_hex = run.len() >= 16 && run.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_choppy =
            run.len() >= 8 && (switches.count() >= 3 || words(run).count() * 2 >= run.len());
        let is_base32 =
            run.len() >= 16 && has_digit(run) && !has_lowercase(run) && words(run).count() >= 3;
        is_hex || is_base32 || ((is_choppy || run.len() >= 16) && !is_wordy(run))
    });
    has_random_run
        || is_uuid(text)
        || (text.len() >= 16 && has_both_cases(text) && has_digit(text) && !is_wordy(text))
}

/// True if `word` would stand out as a password in a sentence: `hunter2`, `p@ssword`, `xKqTzWvB`.
pub(super) fn is_password_like(word: &str) -> bool {
    let inner = word.trim_end_matches(['!', '?', '*']).trim_start_matches(['*', '@', '#']);
    let has_symbol = inner.contains(|c: char| c.is_ascii_punctuation() && !"-_/.',:()".contains(c));
    word.len() >= 6
        && word.contains(char::is_alphabetic)
        && !word.contains(char::is_whitespace)
        && (has_digit(word)
            || has_symbol
            || is_random(word)
            || (word.len() >= 10 && !is_wordy(word)))
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

pub(super) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn has_lowercase(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn has_both_cases(text: &str) -> bool {
    has_lowercase(text) && text.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// The identifier at the start of `text`, if it reads as one.
pub(super) fn leading_identifier(text: &str) -> Option<&str> {
    let name = leading(text, context::is_name_char);
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit()) && is_wordy(name);
    if is_identifier { Some(name) } else { None }
}
