//! A thesaurus that links the words of tasks to the words of rules: "discount" and "cents" are both
//! in the topic of money. `piton-train` compiles it from word lists.

use piton_text::words::{self, Stem, WordKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::prose;

/// There are fewer topics than this.
pub const MAX_TOPICS: usize = 2048;
const MAX_WORDS: usize = 400;
const MAX_TEXT_LEN: usize = 40 * MAX_WORDS;

/// Sorted entries: a key and a topic, both big-endian.
static TABLE: &[u8] = include_bytes!("topics.bin");

/// An entry of the table.
pub fn entry(key: u32, topic: u16) -> [u8; 6] {
    let ([a, b, c, d], [e, f]) = (key.to_be_bytes(), topic.to_be_bytes());
    [a, b, c, d, e, f]
}

/// The key of a stem, or of several that follow each other.
pub fn key(stems: &[Stem]) -> u32 {
    stems.iter().fold(0, |seed, stem| xxh3_64_with_seed(stem.as_bytes(), seed)) as u32
}

/// The stems of a text's words in order, with identifiers and paths taken apart. In a script without
/// spaces, each two neighbouring characters are a word.
pub fn stems(text: &str) -> Vec<Stem> {
    let mut stems = Vec::new();
    words::split(&text[..prose::floor_boundary(text, MAX_TEXT_LEN)], |word| {
        if matches!(word.kind, WordKind::Plain | WordKind::Pair) && stems.len() < MAX_WORDS {
            stems.push(words::stem(word.text));
        }
    });
    stems
}

/// How strongly the stems point to each topic. A word of many topics says little about each.
pub(super) fn of(stems: &[Stem]) -> Vec<f64> {
    let mut keys: Vec<u32> = stems.windows(1).chain(stems.windows(2)).map(key).collect();
    keys.sort_unstable();
    keys.dedup();
    let mut weights = vec![0.0; MAX_TOPICS];
    for entries in keys.into_iter().map(entries_of) {
        let weight = (entries.len() as f64).powf(-0.35);
        for &[.., high, low] in entries {
            weights[usize::from(u16::from_be_bytes([high, low]))] += weight;
        }
    }
    weights
}

pub(super) fn knows(key: u32) -> bool {
    !entries_of(key).is_empty()
}

fn entries_of(key: u32) -> &'static [[u8; 6]] {
    let table = TABLE.as_chunks().0;
    let rest = &table[table.partition_point(|other| *other < entry(key, 0))..];
    &rest[..rest.iter().take_while(|other| other.starts_with(&key.to_be_bytes())).count()]
}
