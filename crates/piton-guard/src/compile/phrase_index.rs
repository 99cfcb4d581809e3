//! Finds the phrases of a list that can start with a word. A list is indexed when it is first used,
//! so a hook pays only for those that it needs.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::lexicon::PhraseList;

/// How many bytes at the start of a word make its key.
const KEY_LEN: usize = 3;

/// A word that a phrase can start with.
pub(super) struct Opening {
    key: u32,
    word: &'static str,
    pub(super) phrase: &'static str,
}

pub(super) struct PhraseIndex {
    /// Sorted by key.
    openings: Vec<Opening>,
}

impl PhraseIndex {
    pub(super) fn of(list: PhraseList) -> Rc<Self> {
        // A static text never moves, so its address tells it from the others.
        type Indexes = HashMap<(usize, usize), Rc<PhraseIndex>>;
        thread_local!(static INDEXES: RefCell<Indexes> = RefCell::default());
        INDEXES.with_borrow_mut(|indexes| {
            let address = (list.as_ptr().addr(), list.len());
            Rc::clone(indexes.entry(address).or_insert_with(|| Rc::new(Self::new(list))))
        })
    }

    #[cold]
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
        Self { openings }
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

/// A word's first bytes as a number, with `padding` for those that it lacks.
fn key(word: &str, padding: u8) -> u32 {
    let byte = |at: usize| word.as_bytes().get(at).copied().unwrap_or(padding);
    (0..KEY_LEN).fold(0, |key, at| key << 8 | u32::from(byte(at)))
}
