//! The one word splitter, stemmer and stop list, by which all of Piton compares texts.

mod split;

use std::cell::RefCell;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
pub use split::{Word, WordKind, split};

/// Raise it when a text would give other stems, so that every stored index is made again.
pub const REVISION: u32 = 1;

/// A thread's cache of stems starts afresh at this size.
const MAX_CACHED: usize = 1 << 16;

/// A word without its ending. It need not be a word, or the start of one: "copies" gives "copi".
pub type Stem = CompactString;

/// The stems of words that say nothing about a subject, sorted.
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "all", "also", "alway", "an", "and", "ani", "are", "as", "at", "be",
    "befor", "but", "by", "can", "did", "do", "don", "dont", "each", "ever", "everi", "for",
    "from", "get", "has", "have", "here", "how", "i", "if", "in", "instead", "into", "is", "it",
    "just", "let", "me", "must", "my", "need", "never", "no", "not", "now", "of", "ok", "on",
    "one", "onli", "or", "our", "out", "pleas", "pls", "s", "should", "so", "t", "than", "that",
    "the", "their", "them", "then", "there", "they", "this", "to", "up", "us", "use", "want",
    "was", "we", "were", "what", "when", "where", "whi", "which", "who", "will", "with", "you",
    "your",
];

/// The stem of a word in lower case, by the Snowball algorithm for English.
pub fn stem(word: &str) -> Stem {
    // Stemming costs ten times a look-up, and an import meets most words many times.
    thread_local!(static CACHE: RefCell<HashMap<CompactString, Stem>> = RefCell::default());
    if word.len() <= 2 || !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return word.into();
    }
    // A hash or an id has no ending, and would fill the cache.
    if word.bytes().filter(u8::is_ascii_digit).count() > 2 {
        return word.into();
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(stem) = cache.get(word) {
            return stem.clone();
        }
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        let stem = uncached_stem(word);
        cache.insert(word.into(), stem.clone());
        stem
    })
}

/// Snowball, corrected where it separates the forms of words that programmers use.
fn uncached_stem(word: &str) -> Stem {
    // It leaves the plural on an abbreviation such as "PRs".
    if let Some(singular) = word.strip_suffix('s')
        && singular.bytes().all(|byte| byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte))
        && !singular.ends_with('s')
    {
        return singular.into();
    }
    match word {
        "added" | "adding" => "add".into(),
        "does" => "do".into(),
        "goes" => "go".into(),
        _ => Stemmer::create(Algorithm::English).stem(word).into(),
    }
}

/// Whether a stem is that of a word such as "the" or "always".
pub fn is_stop_word(stem: &str) -> bool {
    STOP_WORDS.binary_search(&stem).is_ok()
}

/// The stems that a text is indexed under, each followed by a space. Two forms of a word may give
/// its stem twice.
pub fn index_terms(text: &str) -> String {
    let mut seen = HashSet::default();
    seen.reserve((text.len() / 16).min(4096));
    let mut terms = String::with_capacity(text.len() / 3);
    split(text, |word| {
        if seen.insert(xxhash_rust::xxh3::xxh3_64(word.text.as_bytes())) {
            terms.push_str(&stem(word.text));
            terms.push(' ');
        }
    });
    terms
}

/// The stems to look for in answer to a question, each once and at most `limit`. Stop words are left
/// out unless there is nothing else.
pub fn query_terms(question: &str, limit: usize) -> Vec<Stem> {
    let mut terms: Vec<(Stem, WordKind)> = Vec::new();
    split(question, |word| {
        let stem = stem(word.text);
        if terms.len() < 4 * limit && !terms.iter().any(|(known, _)| *known == stem) {
            terms.push((stem, word.kind));
        }
    });
    let is_in_pair = |character: &str| {
        terms.iter().any(|(pair, kind)| *kind == WordKind::Pair && pair.contains(character))
    };
    let mut telling = Vec::new();
    for (term, kind) in &terms {
        // A pair of characters says more than either.
        if !(is_stop_word(term) || *kind == WordKind::Character && is_in_pair(term)) {
            telling.push(term.clone());
        }
    }
    if telling.is_empty() {
        telling.extend(terms.into_iter().map(|(term, _)| term));
    }
    telling.truncate(limit);
    telling
}

/// For each of `terms`, whether a text has it.
pub fn find_terms(terms: &[Stem], text: &str) -> Vec<bool> {
    let mut found = vec![false; terms.len()];
    each_match(terms, text, |index, _| found[index] = true);
    found
}

/// Shows `visit` the index in `terms` and the span of each word that has one of those stems.
pub fn each_match(terms: &[Stem], text: &str, mut visit: impl FnMut(usize, Range<usize>)) {
    // A stem starts as its word does, which spares stemming nearly every word. For each first byte,
    // this has a bit for each second byte.
    let mut starts = [0_u64; 256];
    let start_of = |word: &str| {
        let byte = |at: usize| word.as_bytes().get(at).copied().unwrap_or(0);
        // "dying" has the stem "die".
        let second = if byte(1) == b'y' { b'i' } else { byte(1) };
        (usize::from(byte(0)), 1_u64 << (second % 64))
    };
    for (first, second) in terms.iter().map(|term| start_of(term)) {
        // The bit 1 is that of a stem of one letter, which any second letter may have followed.
        starts[first] |= if second == 1 { u64::MAX } else { second };
    }
    split(text, |word| {
        let (first, second) = start_of(word.text);
        if starts[first] & second != 0 {
            let stem = stem(word.text);
            if let Some(index) = terms.iter().position(|term| *term == stem) {
                visit(index, word.offset..word.offset + word.text.len());
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_a_word_have_one_stem() {
        for forms in [
            &["deploy", "deploys", "deployed", "deploying", "deployment"][..],
            &["cache", "caches", "cached", "caching"],
            &["copy", "copies", "copied", "copying"],
            &["fix", "fixes", "fixed", "fixing"],
            &["add", "adds", "added", "adding"],
            &["pr", "prs"],
        ] {
            assert!(forms.iter().all(|form| stem(form) == stem(forms[0])), "{forms:?}");
        }
    }

    #[test]
    fn every_short_word_matches_its_own_stem() {
        let letters = || ('a'..='z').map(String::from).chain([String::new()]);
        for start in letters().flat_map(|a| letters().map(move |b| format!("{a}{b}"))) {
            for ending in ["s", "y", "ed", "ing", "ies", "ying"] {
                let word = format!("{start}{ending}");
                assert_eq!(find_terms(&[stem(&word)], &word), [true], "{word}");
            }
        }
    }

    #[test]
    fn identifiers_and_scripts_without_spaces_give_terms() {
        assert_eq!(
            index_terms("parseHTTPHeader(max_retries) OAuth URLs"),
            "parsehttphead pars http header max retri oauth url "
        );
        assert_eq!(index_terms("running Größe"), "run größe ");
        assert_eq!(index_terms("读缓存。ok"), "读 读缓 缓 缓存 存 ok ");
    }

    #[test]
    fn a_question_loses_its_stop_words_unless_it_has_no_others() {
        assert!(STOP_WORDS.is_sorted());
        assert_eq!(
            query_terms("What is the DB_PORT of 数据库?", 9),
            ["db", "port", "数据", "据库"]
        );
        assert_eq!(query_terms("to be or not to be", 3), ["to", "be", "or"]);
    }
}
