//! Splits a text into words.

use crate::prose::is_unspaced;

/// Long enough for a SHA-256 in hex.
const MAX_WORD_LEN: usize = 64;
/// Past this many characters without a space or a mark, a text is base64.
const MAX_RUN_LEN: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// Letters and digits, in lower case.
    pub text: &'a str,
    /// Where it starts in the text, in bytes.
    pub offset: usize,
    pub kind: WordKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// An ordinary word, or a part of an identifier.
    Plain,
    /// A whole identifier in camel case. Its parts follow.
    Identifier,
    /// One character of a script without spaces.
    Character,
    /// Two neighbouring characters of such a script.
    Pair,
}

/// Shows `visit` each word of a text, in order. `parseHeader` gives itself and then its parts. A
/// script without spaces gives each character and each pair of neighbours.
pub fn split(text: &str, mut visit: impl FnMut(Word<'_>)) {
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
                visit_with_parts(&text[start..at], start, &mut buffer, &mut visit);
            }
            continue;
        }
        let mut characters = text[at..].chars();
        let Some(first) = characters.next() else { break };
        at += first.len_utf8();
        run_start = at;
        if is_dense(first) {
            visit(Word { text: &text[start..at], offset: start, kind: WordKind::Character });
            if let Some(second) = characters.next().filter(|&second| is_dense(second)) {
                let pair = &text[start..at + second.len_utf8()];
                visit(Word { text: pair, offset: start, kind: WordKind::Pair });
            }
        }
    }
}

/// Whether a character's script has no spaces between words. Korean counts, since its endings are
/// joined to its words.
fn is_dense(character: char) -> bool {
    character.is_alphanumeric()
        && (is_unspaced(character) || matches!(character, '\u{e00}'..='\u{eff}' | '가'..='힣'))
}

fn visit_with_parts(
    word: &str,
    offset: usize,
    lower: &mut String,
    visit: &mut impl FnMut(Word<'_>),
) {
    let (bytes, kind) = (word.as_bytes(), WordKind::Plain);
    if bytes.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return visit(Word { text: word, offset, kind });
    }
    lower.clear();
    if !word.is_ascii() {
        lower.extend(word.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()));
        return visit(Word { text: lower, offset, kind });
    }
    lower.push_str(word);
    lower.make_ascii_lowercase();
    let mut part_starts = (1..bytes.len()).filter(|&at| starts_part(bytes, at)).peekable();
    if part_starts.peek().is_none() {
        return visit(Word { text: lower, offset, kind });
    }
    visit(Word { text: lower, offset, kind: WordKind::Identifier });
    let mut start = 0;
    for end in part_starts.chain([bytes.len()]) {
        if end - start > 1 {
            visit(Word { text: &lower[start..end], offset: offset + start, kind });
        }
        start = end;
    }
}

/// True at the `H` of `parseHeader` and of `HTTPHeader`, and not within `OAuth` or `URLs`.
fn starts_part(word: &[u8], at: usize) -> bool {
    let follows_acronym = at >= 2
        && word[at - 2].is_ascii_uppercase()
        && word.get(at + 1..at + 3).is_some_and(|rest| rest.iter().all(u8::is_ascii_lowercase));
    word[at].is_ascii_uppercase() && (!word[at - 1].is_ascii_uppercase() || follows_acronym)
}
