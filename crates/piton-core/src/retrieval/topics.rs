//! A thesaurus that links the words of tasks to the words of rules: "discount" and "cents" are both
//! in the topic of money. `piton-train` compiles it from word lists.

use piton_text::words::{self, Stem, WordKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::prose;

/// There are fewer topics than this.
pub const MAX_TOPICS: usize = 2048;
const MAX_WORDS: usize = 400;
const MAX_TEXT_LEN: usize = 40 * MAX_WORDS;

/// Sorted entries: a key and a topic, both big-endian, and a weight.
static TABLE: &[u8] = include_bytes!("topics.bin");

const ENTRY_LEN: usize = 7;

/// An entry of the table. `weight`, from 0 to 1, is how strongly the key points to the topic.
pub fn entry(key: u32, topic: u16, weight: f64) -> [u8; ENTRY_LEN] {
    let ([a, b, c, d], [e, f]) = (key.to_be_bytes(), topic.to_be_bytes());
    [a, b, c, d, e, f, (weight * 255.0).round() as u8]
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

/// The keys of the stems and of each two neighbours, without repeats.
pub fn keys(stems: &[Stem]) -> Vec<u32> {
    let mut keys: Vec<u32> = stems.windows(1).chain(stems.windows(2)).map(key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// How strongly the stems point to each topic. A topic's number is also its key in an index, where
/// a word's hash is seldom so low.
pub(super) fn of(stems: &[Stem]) -> Vec<(u32, f64)> {
    // Each topic's place in `weights`. This runs for every rule, and a hash map is slower.
    let mut places = [u16::MAX; MAX_TOPICS];
    let mut weights: Vec<(u32, f64)> = Vec::new();
    for &[.., high, low, weight] in keys(stems).into_iter().flat_map(entries_of) {
        let topic = u16::from_be_bytes([high, low]);
        let place = &mut places[usize::from(topic)];
        if *place == u16::MAX {
            *place = weights.len() as u16;
            weights.push((topic.into(), 0.0));
        }
        weights[usize::from(*place)].1 += f64::from(weight) / 255.0;
    }
    weights
}

/// One entry for each key, with the sum of its weights.
pub(super) fn summed(mut weights: Vec<(u32, f64)>) -> Vec<(u32, f64)> {
    weights.sort_unstable_by_key(|&(key, _)| key);
    weights.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    weights
}

/// The `limit` greatest weights, in no order.
pub(super) fn strongest(mut weights: Vec<(u32, f64)>, limit: usize) -> Vec<(u32, f64)> {
    if weights.len() > limit {
        weights.select_nth_unstable_by(limit, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        weights.truncate(limit);
    }
    weights
}

pub(super) fn knows(key: u32) -> bool {
    !entries_of(key).is_empty()
}

fn entries_of(key: u32) -> &'static [[u8; ENTRY_LEN]] {
    let key_of = |&[a, b, c, d, ..]: &[u8; ENTRY_LEN]| u32::from_be_bytes([a, b, c, d]);
    let table = TABLE.as_chunks().0;
    let rest = &table[table.partition_point(|entry| key_of(entry) < key)..];
    &rest[..rest.iter().take_while(|entry| key_of(entry) == key).count()]
}
