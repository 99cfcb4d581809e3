//! Reads the indexes of some books, and makes those that are missing or out of date.

use piton_core::Item;
use piton_core::checkfile::Phrasebook;
use piton_core::retrieval::{Index, IndexedRule, Terms};
use piton_store::{Book, BookId, BookKey, Ledger, Result};
use rayon::prelude::*;

/// With fewer rules, starting threads takes longer than it saves.
const MIN_FOR_THREADS: usize = 256;

/// Some books with their indexes. If that of `.piton/rules.toml` is among them, its phrases count
/// for all but chat.
pub(crate) struct IndexedBooks<'a> {
    ledger: &'a Ledger,
    books: Vec<&'a Book>,
    with_phrases: Option<BookId>,
    /// One for each book.
    pub indexes: Vec<Index>,
}

impl<'a> IndexedBooks<'a> {
    /// Each index has at least the postings of `keys`.
    pub fn read(ledger: &'a Ledger, books: Vec<&'a Book>, keys: &[u32]) -> Result<Self> {
        let ids = Vec::from_iter(books.iter().map(|book| book.id));
        let (with_phrases, digest) = ledger.book_with_phrases(&ids)?.unzip();
        let digest = digest.unwrap_or(0);
        let mut found = ledger.indexes(&ids, digest, keys)?;
        for book in books.iter().filter(|book| matches!(book.key, BookKey::Chat { .. })) {
            found.insert(book.id, ledger.chat_index(book.id)?);
        }
        let missing = Vec::from_iter(books.iter().filter(|book| !found.contains_key(&book.id)));
        if !missing.is_empty() {
            let phrasebook = phrasebook(ledger, with_phrases)?;
            let mut made = Vec::new();
            for book in missing {
                let items = items_of(ledger, book)?;
                made.push((book, index_of(&items, &phrasebook), items));
            }
            // Other hooks wait only while it is stored, so one may have changed a book meanwhile.
            ledger.lock()?;
            for (book, index, items) in made {
                if items == items_of(ledger, book)? {
                    ledger.set_index(book.id, digest, &index)?;
                }
                found.insert(book.id, index);
            }
            ledger.commit()?;
        }
        let indexes = ids.iter().map(|id| found.remove(id).unwrap_or_default()).collect();
        Ok(Self { ledger, books, with_phrases, indexes })
    }

    /// Every rule, with the place of its book.
    pub fn rules(&self) -> impl Iterator<Item = (usize, IndexedRule)> {
        let indexes = self.indexes.iter().enumerate();
        indexes.flat_map(|(book, index)| index.rules().map(move |rule| (book, rule)))
    }

    /// What a sentence model reads for each of some rules: its phrases and its gist.
    pub fn texts_to_embed(&self, rules: &[(usize, IndexedRule)]) -> Result<Vec<String>> {
        let has_phrases = rules.iter().any(|(_, rule)| rule.phrases != 0);
        let phrasebook = phrasebook(self.ledger, self.with_phrases.filter(|_| has_phrases))?;
        let mut texts = Vec::new();
        for (book, rule) in rules {
            let item = self.ledger.rule(self.books[*book], rule.id)?.map(|stored| stored.item);
            texts.push(item.map_or_else(String::new, |item| match rule.phrases {
                0 => item.gist(),
                _ => phrasebook.of(&item).replace('\n', ". ") + &item.gist(),
            }));
        }
        Ok(texts)
    }
}

fn phrasebook(ledger: &Ledger, book: Option<BookId>) -> Result<Phrasebook> {
    let entries = book.map(|book| ledger.phrases(book)).transpose()?;
    Ok(Phrasebook::new(&entries.unwrap_or_default()))
}

/// Whatever their state, so that lifting a rule changes no index.
fn items_of(ledger: &Ledger, book: &Book) -> Result<Vec<Item>> {
    Ok(ledger.rules(book)?.into_iter().map(|rule| rule.item).collect())
}

fn index_of(items: &[Item], phrasebook: &Phrasebook) -> Index {
    let terms_of = |item| Terms::of_rule(item, &phrasebook.of(item));
    let terms: Vec<Terms> = if items.len() < MIN_FOR_THREADS {
        items.iter().map(terms_of).collect()
    } else {
        items.par_iter().map(terms_of).collect()
    };
    let mut index = Index::default();
    items.iter().zip(&terms).for_each(|(item, terms)| index.add(item.id, terms));
    index
}
