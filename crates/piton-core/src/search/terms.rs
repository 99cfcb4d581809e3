//! The words of a text, as they are indexed and looked up.
//!
//! An identifier gives itself and its parts. A script without spaces gives each character and each
//! pair of neighbours.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use xxhash_rust::xxh3::xxh3_64;

use crate::prose::is_unspaced;

/// Long enough for a SHA-256 in hex.
const MAX_WORD_LEN: usize = 64;
/// Past this many characters without a space or a mark, a text is base64.
const MAX_RUN_LEN: usize = 120;

/// Each term of a text once, between spaces.
pub fn index_terms(text: &str) -> String {
    let mut seen: HashSet<u64, BuildHasherDefault<Prehashed>> = HashSet::default();
    seen.reserve((text.len() / 16).min(4096));
    let mut terms = String::with_capacity(text.len() / 3);
    each_term(text, |term, _| {
        if seen.insert(xxh3_64(term.as_bytes())) {
            terms.push_str(term);
            terms.push(' ');
        }
    });
    terms
}

/// Shows `visit` each term with its offset in the text.
pub(super) fn each_term(text: &str, mut visit: impl FnMut(&str, usize)) {
    let (bytes, mut buffer) = (text.as_bytes(), String::new());
    let (mut at, mut run_start) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            // A call's input is JSON, where a line starts with `\n`.
            at += 1 + usize::from(
                byte == b'\\'
                    && matches!(bytes.get(at + 1), Some(b'n' | b't'))
                    && text.starts_with('{'),
            );
            run_start = if matches!(byte, b'+' | b'/') { run_start } else { at };
            continue;
        }
        let start = at;
        at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        if bytes.get(at).is_some_and(|byte| !byte.is_ascii()) {
            at += text[at..]
                .find(|c: char| !c.is_alphanumeric() || is_dense(c))
                .unwrap_or(text.len() - at);
        }
        if at > start {
            if at - start <= MAX_WORD_LEN && at - run_start <= MAX_RUN_LEN {
                word(&text[start..at], start, &mut buffer, &mut visit);
            }
            continue;
        }
        let mut characters = text[at..].chars();
        let Some(first) = characters.next() else { break };
        at += first.len_utf8();
        run_start = at;
        if is_dense(first) {
            visit(&text[start..at], start);
            if let Some(second) = characters.next().filter(|&second| is_dense(second)) {
                visit(&text[start..at + second.len_utf8()], start);
            }
        }
    }
}

/// Korean has spaces, but its endings hang on its words.
fn is_dense(character: char) -> bool {
    character.is_alphanumeric()
        && (is_unspaced(character) || matches!(character, '\u{e00}'..='\u{eff}' | '가'..='힣'))
}

fn word(word: &str, offset: usize, buffer: &mut String, visit: &mut impl FnMut(&str, usize)) {
    let bytes = word.as_bytes();
    if bytes.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return visit(stem(word), offset);
    }
    buffer.clear();
    if !word.is_ascii() {
        buffer.extend(word.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()));
        return visit(buffer, offset);
    }
    buffer.push_str(word);
    buffer.make_ascii_lowercase();
    visit(stem(buffer), offset);
    let starts_part = |at: usize| {
        bytes[at].is_ascii_uppercase()
            && (!bytes[at - 1].is_ascii_uppercase()
                || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    let mut start = 0;
    for end in (1..bytes.len()).filter(|&at| starts_part(at)).chain([bytes.len()]) {
        if (2..bytes.len()).contains(&(end - start)) {
            visit(stem(&buffer[start..end]), offset + start);
        }
        start = end;
    }
}

/// Enough of an English stemmer to make "caches", "cached" and "caching" one.
fn stem(word: &str) -> &str {
    let ending = match word.as_bytes() {
        [_, _, _, .., b'i', b'n', b'g'] | [_, _, _, .., b'i', b'e', b's' | b'd'] => 3,
        [_, _, _, .., b'e', b'd' | b's'] => 2,
        [.., b's', b's'] => 0,
        [_, _, _, .., b's' | b'e' | b'y'] => 1,
        _ => 0,
    };
    let stem = &word[..word.len() - ending];
    match stem.as_bytes() {
        [_, _, .., a, b] if a == b && a.is_ascii_lowercase() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64(bytes);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_inflections_and_cjk_give_terms() {
        assert_eq!(
            index_terms("parseHTTPHeader(max_retries)"),
            "parsehttpheader pars http header max retr "
        );
        assert_eq!(index_terms("Caching caches, cached; running Größe"), "cach run größe ");
        assert_eq!(index_terms("读缓存。ok"), "读 读缓 缓 缓存 存 ok ");
    }
}
