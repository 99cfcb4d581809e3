//! The keys under which a rule is indexed: its words, its topics and its names, each with a weight.

use std::slice;

use piton_text::words::{self, Stem};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{names_in, softened, topics};
use crate::brief;
use crate::item::Item;

const MAX_WORDS: usize = 64;
/// Every search reads all of a session's statements, so they keep fewer topics than a rule does.
const STATEMENT_TOPICS: usize = 16;
const RULE_TOPICS: usize = 64;
/// How much a rule's own word counts if it has already counted through its topics. In a rule with
/// phrases, whose words all weigh less, it counts in full.
const THESAURUS_WORD_WEIGHT: f64 = 0.15;
/// How much a word of a rule's phrases counts, relative to one of its own.
const PHRASE_WORD_WEIGHT: f64 = 2.0;
/// Topic weights are raised to this power, so that one which several words share stands out.
const AGREEMENT: f64 = 1.6;
/// A weight is stored as a byte, in steps of this size.
pub(super) const STEP: f64 = 1.0 / 250.0;
/// The characters that a rule's bullet and its share of the headings add to a brief.
const OVERHEAD: usize = 8;
const HEAD_LEN: usize = 7;

/// What a rule is about, packed: its length, its score and the digest of its phrases, and then
/// each key with its weight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms(pub Vec<u8>);

impl Terms {
    /// Reads words from chat.
    pub fn of_statement(item: &Item) -> Self {
        Self::new(item, "", STATEMENT_TOPICS)
    }

    /// Reads a rule with the heading or lead-in just above it, and with its phrases, if it has any.
    pub fn of_rule(item: &Item, phrases: &str) -> Self {
        Self::new(item, phrases, RULE_TOPICS)
    }

    fn new(item: &Item, phrases: &str, max_topics: usize) -> Self {
        let (own, added) = (topics::stems(&item.gist()), topics::stems(phrases));
        let own_worth =
            |key| if added.is_empty() && topics::knows(key) { THESAURUS_WORD_WEIGHT } else { 1.0 };
        let words = (word_weights(&own).map(|(key, weight)| (key, weight * own_worth(key))))
            .chain(word_weights(&added).map(|(key, weight)| (key, weight * PHRASE_WORD_WEIGHT)));
        let topics = topic_weights(&own, max_topics).chain(topic_weights(&added, max_topics));
        let topics = topics::strongest(topics::summed(topics.collect()), max_topics);
        let names = names_in(&item.text).into_iter().map(|name| (name_key(&name), 0.0));

        let length = brief::length(&item.text) + brief::length(&item.context) + OVERHEAD;
        let mut bytes = Vec::from(u16::try_from(length).unwrap_or(u16::MAX).to_le_bytes());
        bytes.push((item.triage.score * 255.0) as u8);
        bytes.extend(digest(phrases).to_le_bytes());
        for (key, weight) in topics::summed(words.chain(topics).chain(names).collect()) {
            bytes.extend(key.to_le_bytes());
            bytes.push((weight / STEP).round() as u8);
        }
        Self(bytes)
    }

    pub(super) fn head(&self) -> [u8; HEAD_LEN] {
        self.0.first_chunk().copied().unwrap_or_default()
    }

    pub(super) fn entries(&self) -> &[[u8; 5]] {
        self.0.get(HEAD_LEN..).unwrap_or_default().as_chunks().0
    }
}

/// A hash by which a change to phrases is noticed. It is 0 if there are none.
pub fn digest(phrases: &str) -> u32 {
    if phrases.is_empty() { 0 } else { xxh3_64(phrases.as_bytes()) as u32 | 1 }
}

pub(super) fn name_key(name: &str) -> u32 {
    xxh3_64_with_seed(name.as_bytes(), 1) as u32
}

/// Each word counts less in a longer text.
fn word_weights(stems: &[Stem]) -> impl Iterator<Item = (u32, f64)> {
    let mut keys = word_keys(stems);
    keys.truncate(MAX_WORDS);
    let weight = 1.0 / softened(2.25 * keys.len() as f64);
    keys.into_iter().map(move |key| (key, weight))
}

/// The strongest topics, as a vector of about unit length.
fn topic_weights(stems: &[Stem], limit: usize) -> impl Iterator<Item = (u32, f64)> {
    let mut topics = topics::strongest(topics::of(stems), limit);
    topics.iter_mut().for_each(|(_, weight)| *weight = weight.powf(AGREEMENT));
    let length = softened(topics.iter().map(|(_, weight)| weight * weight).sum());
    topics.into_iter().map(move |(key, weight)| (key, weight / length))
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
pub(super) fn word_keys(stems: &[Stem]) -> Vec<u32> {
    let mut keys = Vec::new();
    for stem in stems.iter().filter(|stem| !words::is_stop_word(stem)) {
        let key = topics::key(slice::from_ref(stem));
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}
