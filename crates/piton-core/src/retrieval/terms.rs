//! The words and topics of a rule, and of a query.

use std::slice;

use piton_text::words::{self, Stem};

use super::topics;
use crate::brief;
use crate::item::Item;

const MAX_WORDS: usize = 48;
const MAX_TOPICS: usize = 16;
/// A topic's weight is stored as a byte, in steps of this size.
const STEP: f64 = 1.0 / 32.0;
/// The characters that a rule's bullet and its share of the headings add to a brief.
const OVERHEAD: usize = 8;

/// What a rule is about, packed so that a prompt can go through thousands without parsing any: its
/// length, its score, the number of its words, their keys, and topics with their weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms(pub Vec<u8>);

impl Terms {
    /// Reads an item with the heading or lead-in just above it.
    pub fn of(item: &Item) -> Self {
        let stems = topics::stems(&item.gist());
        let mut words = word_keys(&stems);
        words.truncate(MAX_WORDS);
        let mut topics: Vec<(u16, f64)> =
            (0..).zip(topics::of(&stems)).filter(|&(_, weight)| weight > 0.0).collect();
        topics.sort_by(|a, b| b.1.total_cmp(&a.1));

        let length = brief::length(&item.text) + brief::length(&item.context) + OVERHEAD;
        let mut bytes = Vec::from(u16::try_from(length).unwrap_or(u16::MAX).to_le_bytes());
        bytes.extend([(item.triage.score * 255.0) as u8, words.len() as u8]);
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        for (topic, weight) in topics.into_iter().take(MAX_TOPICS) {
            bytes.extend(topic.to_le_bytes());
            bytes.push((weight / STEP).round() as u8);
        }
        Self(bytes)
    }

    /// About how many characters the rule takes in a brief.
    pub fn length(&self) -> usize {
        self.0.first_chunk().map_or(OVERHEAD, |&bytes| u16::from_le_bytes(bytes).into())
    }

    pub(super) fn score(&self) -> f64 {
        self.0.get(2).map_or(0.0, |&byte| f64::from(byte) / 255.0)
    }

    pub(super) fn words(&self) -> impl ExactSizeIterator<Item = u32> {
        self.lists().0.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes))
    }

    pub(super) fn topics(&self) -> impl Iterator<Item = (usize, f64)> {
        self.lists().1.as_chunks().0.iter().map(|&[low, high, weight]| {
            (
                usize::from(u16::from_le_bytes([low, high])) % topics::MAX_TOPICS,
                f64::from(weight) * STEP,
            )
        })
    }

    fn lists(&self) -> (&[u8], &[u8]) {
        match self.0.as_slice() {
            [_, _, _, words, lists @ ..] => {
                lists.split_at_checked(4 * usize::from(*words)).unwrap_or_default()
            }
            _ => Default::default(),
        }
    }
}

/// What is being asked about.
#[derive(Clone, Debug)]
pub struct RuleQuery {
    /// Keys with their weights, sorted.
    pub(super) words: Vec<(u32, f64)>,
    pub(super) topics: Vec<f64>,
}

impl RuleQuery {
    /// The weight of the background text, relative to the query's own text.
    const BACKGROUND: f64 = 0.2;

    /// `background` is what came just before: it decides when the text itself says little.
    pub fn new(text: &str, background: &str) -> Self {
        let mut query = Self { words: Vec::new(), topics: vec![0.0; topics::MAX_TOPICS] };
        let (own, earlier) = (topics::stems(text), topics::stems(background));
        let is_longer_by = (earlier.len() as f64 / own.len().max(8) as f64).max(1.0);
        for (stems, weight) in [(own, 1.0), (earlier, Self::BACKGROUND / is_longer_by.sqrt())] {
            query.words.extend(word_keys(&stems).into_iter().map(|key| (key, weight)));
            for (sum, own) in query.topics.iter_mut().zip(topics::of(&stems)) {
                *sum += weight * own;
            }
        }
        query.words.sort_by_key(|&(key, _)| key);
        query.words.dedup_by_key(|&mut (key, _)| key);
        query
    }

    pub(super) fn place_of(&self, word: u32) -> Option<usize> {
        self.words.binary_search_by_key(&word, |&(key, _)| key).ok()
    }
}

/// A rule's content words, for recognising it when it is phrased differently.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wording(Vec<u32>);

impl Wording {
    /// Reads a rule.
    pub fn of(text: &str) -> Self {
        Self(word_keys(&topics::stems(text)))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the two share most of their words, in the same order: "A, not B" is not "B, not A".
    pub fn resembles(&self, other: &Self) -> bool {
        let place = |word| other.0.iter().position(|own| own == word);
        let shared: Vec<usize> = self.0.iter().filter_map(place).collect();
        shared.is_sorted() && 3 * shared.len() > self.0.len() + other.0.len()
    }
}

/// The keys of the words in `stems`, in order and without repeats.
fn word_keys(stems: &[Stem]) -> Vec<u32> {
    let mut keys = Vec::new();
    for stem in stems.iter().filter(|stem| !words::is_stop_word(stem)) {
        let key = topics::key(slice::from_ref(stem));
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}
