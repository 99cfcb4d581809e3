//! An inverted index of one book, packed so that a search reads only the buckets of its own keys.

use super::Terms;
use crate::Id;

const POSTING_LEN: usize = 8;
/// On average, so that most buckets fit in one page of the ledger.
const POSTINGS_PER_BUCKET: usize = 128;

/// A book's index, or as much of it as one search needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    /// A record for each rule: its id, its length, its score and the digest of its phrases.
    pub rules: Vec<u8>,
    /// Records of a key, a rule's place in `rules`, and the key's weight in that rule.
    pub postings: Vec<u8>,
}

/// What an index knows of a rule apart from its keys.
#[derive(Clone, Copy, Debug)]
pub struct IndexedRule {
    pub id: Id,
    /// About how many characters it takes in a brief.
    pub length: usize,
    /// The harm of forgetting it, from 0 to 1.
    pub score: f64,
    /// A hash of its phrases, or 0 if it has none.
    pub phrases: u32,
}

impl Index {
    /// The bytes that each rule has in `rules`.
    pub const RULE_LEN: usize = 15;

    pub fn add(&mut self, id: Id, terms: &Terms) {
        let [a, b, c, _] = (self.rule_count() as u32).to_le_bytes();
        self.rules.extend(i64::from(id).to_le_bytes());
        self.rules.extend(terms.head());
        for &[k0, k1, k2, k3, weight] in terms.entries() {
            self.postings.extend([k0, k1, k2, k3, a, b, c, weight]);
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = IndexedRule> {
        let records = self.rules.as_chunks::<{ Self::RULE_LEN }>().0.iter();
        records.map(|&[id @ .., l0, l1, score, p0, p1, p2, p3]| IndexedRule {
            id: i64::from_le_bytes(id).into(),
            length: u16::from_le_bytes([l0, l1]).into(),
            score: f64::from(score) / 255.0,
            phrases: u32::from_le_bytes([p0, p1, p2, p3]),
        })
    }

    /// The postings, divided by [`Index::bucket_of`].
    pub fn buckets(&self) -> Vec<Vec<u8>> {
        let records = self.postings.as_chunks::<POSTING_LEN>().0;
        let count = records.len() / POSTINGS_PER_BUCKET + 1;
        let mut buckets = vec![Vec::new(); count];
        for (record, (key, ..)) in records.iter().zip(self.postings()) {
            buckets[Self::bucket_of(key, count)].extend(record);
        }
        buckets
    }

    /// Which of `count` buckets has the postings of a key.
    pub fn bucket_of(key: u32, count: usize) -> usize {
        key as usize % count.max(1)
    }

    pub(super) fn rule_count(&self) -> usize {
        self.rules.len() / Self::RULE_LEN
    }

    /// Each key with a rule's place and the stored weight.
    pub(super) fn postings(&self) -> impl Iterator<Item = (u32, usize, u8)> {
        let records = self.postings.as_chunks::<POSTING_LEN>().0.iter();
        records.map(|&[key @ .., a, b, c, weight]| {
            (u32::from_le_bytes(key), u32::from_le_bytes([a, b, c, 0]) as usize, weight)
        })
    }
}
