//! A sentence as the model sees it. Case and full stops are left out, so that it cannot learn that
//! tidy sentences are rules and sloppy ones are not.
//!
//! After any change here or in the cues, retrain: `cargo run --release -p piton-train`.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::prose;
use piton_text::cues::{CueSignal, Words};

/// How many rows of weights the features are hashed into.
pub const BUCKETS: usize = 1 << 17;
const MAX_TOKENS: usize = 96;
/// Stands in for code, paths and quotations.
const NAME: &str = "_";

/// The words that show a sentence's grammar, sorted. In its skeleton all others are blanks.
const GRAMMAR: &[&str] = &[
    "(", ",", "0", ":", ";", "?", "_", "a", "about", "add", "after", "again", "all", "also",
    "always", "an", "and", "any", "anything", "are", "as", "at", "be", "because", "been", "before",
    "but", "by", "can", "cannot", "cant", "could", "did", "do", "does", "doesnt", "dont", "each",
    "ever", "every", "everything", "first", "for", "from", "get", "go", "goes", "has", "have",
    "here", "how", "i", "id", "if", "im", "in", "instead", "into", "is", "isnt", "it", "its",
    "just", "keep", "lets", "like", "make", "may", "me", "must", "my", "need", "needs", "never",
    "new", "no", "not", "nothing", "now", "of", "ok", "on", "once", "one", "only", "or", "our",
    "out", "over", "per", "please", "prefer", "rather", "requires", "run", "same", "should", "so",
    "still", "sure", "than", "that", "thats", "the", "them", "then", "there", "these", "they",
    "think", "this", "those", "through", "to", "too", "under", "unless", "up", "us", "use", "via",
    "want", "was", "we", "were", "what", "when", "where", "which", "why", "will", "with",
    "without", "would", "yes", "you", "your",
];

/// The buckets of a sentence's features, each once.
pub fn of(sentence: &str) -> Vec<u32> {
    with_signal(sentence, CueSignal::of(sentence, &Words::new(sentence)))
}

pub(super) fn with_signal(sentence: &str, signal: CueSignal) -> Vec<u32> {
    let tokens = tokens(sentence);
    let mut features = Vec::with_capacity(tokens.len() * 8 + 8);
    let mut add = |family: u64, parts: &[&str]| {
        let hash = parts.iter().fold(family, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed));
        features.push(bucket(&hash.to_le_bytes()));
    };
    let words: Vec<&str> =
        ["^"].into_iter().chain(tokens.iter().map(String::as_str)).chain(["$"]).collect();
    for word in &tokens {
        add(1, &[word]);
        if word.len() > 4 {
            add(2, &[&word[..prose::floor_boundary(word, if word.is_ascii() { 4 } else { 8 })]]);
        }
    }
    for pair in words.windows(2) {
        add(3, pair);
    }
    let skeleton: Vec<&str> = words.iter().map(|word| blanked(word)).collect();
    for pair in skeleton.windows(2) {
        add(4, pair);
    }
    for triple in skeleton.windows(3) {
        add(5, triple);
    }
    for early in words.iter().skip(1).take(3) {
        add(6, &[early]);
    }
    // Several buckets, since one cue must be able to outweigh the many words around it.
    for copy in 0..3 {
        add(16 + 4 * signal as u64 + copy, &[""]);
    }
    add(64 + (tokens.len() / 4).min(8) as u64, &[""]);
    features.sort_unstable();
    features.dedup();
    features
}

/// The row of weights for the feature that `key` identifies.
pub(super) fn bucket(key: &[u8]) -> u32 {
    (xxh3_64(key) % BUCKETS as u64) as u32
}

fn blanked(word: &str) -> &str {
    if GRAMMAR.binary_search(&word).is_ok() || matches!(word, "^" | "$") {
        word
    } else {
        let ending = ["ing", "ed", "ly", "ss", "s"].into_iter().find(|end| word.ends_with(end));
        ending.filter(|&ending| ending != "ss").unwrap_or("*")
    }
}

fn tokens(sentence: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    let mut word = String::new();
    let mut rest = sentence;
    while tokens.len() < MAX_TOKENS
        && let Some(character) = rest.chars().next()
    {
        rest = &rest[character.len_utf8()..];
        let joins = "-_./".contains(character)
            && !word.is_empty()
            && rest.starts_with(char::is_alphanumeric);
        if (character.is_alphanumeric() && !prose::is_unspaced(character)) || joins {
            word.extend(character.to_lowercase());
        } else if !matches!(character, '\'' | '’') {
            tokens.extend(finished(&mut word));
            if let Some(length) = prose::enclosed_length(character, rest) {
                rest = &rest[length..];
                tokens.push(NAME.into());
            } else if character.is_alphanumeric() || "(,:;?—？，".contains(character) {
                tokens.push(character.into());
            }
        }
    }
    tokens.extend(finished(&mut word));
    tokens
}

fn finished(word: &mut String) -> Option<String> {
    let word = std::mem::take(word);
    Some(match word.chars().next()? {
        _ if word.contains(['_', '.', '/']) => NAME.into(),
        '0'..='9' => "0".into(),
        _ => word,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grammar_words_are_sorted() {
        assert!(GRAMMAR.is_sorted());
    }

    #[test]
    fn tidiness_is_no_feature() {
        assert_eq!(of("**Don't** edit `a.rs`."), of("dont edit src/b.rs"));
    }
}
