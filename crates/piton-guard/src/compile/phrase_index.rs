//! Finds the phrases of a list that can start with a word. A list is indexed when it is first used,
//! so a hook pays only for those that it needs.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use super::lexicon::PhraseList;

/// How many bytes at the start of a word make its key.
const KEY_LEN: usize = 3;
/// Each thread finds a list's index among the first [`PROBES`] slots from a place that its address
/// gives. There are over twice as many slots as lists.
const SLOT_BITS: u32 = 12;
const PROBES: usize = 8;
const SLOTS: usize = (1 << SLOT_BITS) + PROBES;

/// A word that a phrase can start with.
pub(super) struct Opening {
    key: u32,
    word: &'static str,
    pub(super) phrase: &'static str,
}

pub(super) struct PhraseIndex {
    list: PhraseList,
    /// A Bloom filter of the openings' words, since most words that are looked up are not there.
    filter: [u64; 16],
    /// Sorted by key.
    openings: Vec<Opening>,
}

impl PhraseIndex {
    /// A static text never moves, so its address tells it from the others.
    #[inline]
    pub(super) fn of(list: PhraseList) -> &'static Self {
        thread_local! {
            static KNOWN: [OnceCell<&'static PhraseIndex>; SLOTS] =
                const { [const { OnceCell::new() }; SLOTS] };
        }
        let hash = (list.as_ptr().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let first = (hash >> (u64::BITS - SLOT_BITS)) as usize;
        KNOWN.with(|known| {
            let slots = known[first..first + PROBES].iter();
            let mut indexes = slots.map(|slot| *slot.get_or_init(|| Self::shared(list)));
            indexes.find(|index| ptr::eq(index.list, list)).unwrap_or_else(|| Self::shared(list))
        })
    }

    /// The one index of `list` for all threads.
    #[cold]
    fn shared(list: PhraseList) -> &'static Self {
        static ALL: Mutex<BTreeMap<(usize, usize), &PhraseIndex>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let address = (list.as_ptr().addr(), list.len());
        all.entry(address).or_insert_with(|| Box::leak(Box::new(Self::new(list))))
    }

    fn new(list: PhraseList) -> Self {
        let mut openings = Vec::new();
        for phrase in list.split(',') {
            for choices in phrase.split_ascii_whitespace() {
                let optional = choices.strip_suffix('?');
                for word in optional.unwrap_or(choices).split('|').filter(|it| !it.is_empty()) {
                    openings.push(Opening { key: key(word, 0), word, phrase });
                }
                if optional.is_none() {
                    break;
                }
            }
        }
        openings.sort_unstable_by_key(|opening| opening.key);
        let mut filter = [0; 16];
        for (slot, bit) in openings.iter().filter_map(|opening| place_in_filter(opening.word)) {
            filter[slot] |= bit;
        }
        Self { list, filter, openings }
    }

    /// False only if no opening is `word`.
    #[inline]
    pub(super) fn may_have(&self, word: &str) -> bool {
        place_in_filter(word).is_some_and(|(slot, bit)| self.filter[slot] & bit != 0)
    }

    /// The openings that are `word`.
    pub(super) fn equal_to(&self, word: &str) -> impl Iterator<Item = &Opening> {
        let key = key(word, 0);
        self.between(key, key).filter(move |opening| opening.word == word)
    }

    /// The openings that start with `letters`.
    pub(super) fn starting_with(&self, letters: &str) -> impl Iterator<Item = &Opening> {
        let near = self.between(key(letters, 0), key(letters, u8::MAX));
        near.filter(move |opening| opening.word.starts_with(letters))
    }

    fn between(&self, first: u32, last: u32) -> impl Iterator<Item = &Opening> {
        let start = self.openings.partition_point(|opening| opening.key < first);
        self.openings[start..].iter().take_while(move |opening| opening.key <= last)
    }
}

/// The index and the bit that stand for a word in [`PhraseIndex::filter`], unless it is empty.
#[inline]
fn place_in_filter(word: &str) -> Option<(usize, u64)> {
    let bytes = word.as_bytes();
    let sample = [*bytes.first()?, bytes[bytes.len() / 2], *bytes.last()?, bytes.len() as u8];
    let hash = u32::from_le_bytes(sample).wrapping_mul(0x9E37_79B1) >> 22;
    Some((hash as usize / 64, 1 << (hash % 64)))
}

/// A word's first bytes as a number, with `padding` for those that it lacks.
fn key(word: &str, padding: u8) -> u32 {
    let byte = |at: usize| word.as_bytes().get(at).copied().unwrap_or(padding);
    (0..KEY_LEN).fold(0, |key, at| key << 8 | u32::from(byte(at)))
}
