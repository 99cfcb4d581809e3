//! The retrieval index, and embeddings.
//!
//! Chat grows with every prompt, so each statement has its terms in a row of its own. Any other
//! book has an inverted index, which a change deletes and the next search makes again.

use std::collections::{BTreeSet, HashMap};

use piton_core::Item;
use piton_core::retrieval::{Index, IndexedRule, Terms, Vector};
use rusqlite::{Params, params};

use crate::checks::to_json;
use crate::{BookId, Ledger, Result};

/// Projects and worktrees share saved rules, and each may have other phrases for them.
const MAX_VERSIONS: u32 = 4;
/// Comes between a model's name and the digest of the phrases that it read with a rule.
const PHRASES_MARK: &str = " with ";

impl Ledger {
    pub(crate) fn add_terms(&self, book: BookId, item: &Item) -> Result<()> {
        let sql = "SELECT 1 FROM books WHERE id = ? AND kind = 'chat'";
        if self.row(sql, [book.0], |_| Ok(()))?.is_none() {
            return self.forget_index(book);
        }
        let values = params![book.0, i64::from(item.id), Terms::of_statement(item).0];
        self.write("INSERT OR REPLACE INTO terms VALUES (?, ?, ?)", values).map(drop)
    }

    pub(crate) fn forget_terms(&self, book: BookId) -> Result<()> {
        self.write("DELETE FROM terms WHERE book = ?", [book.0])?;
        self.forget_index(book)
    }

    fn forget_index(&self, book: BookId) -> Result<()> {
        self.delete_indexes("SELECT id FROM indexes WHERE book = ?", [book.0])
    }

    /// Deletes the indexes whose ids a query gives.
    fn delete_indexes(&self, sql: &str, values: impl Params) -> Result<()> {
        for id in self.rows(sql, values, |row| row.get::<_, i64>(0))? {
            let range = [bucket_id(id, 0), bucket_id(id + 1, 0)];
            self.write("DELETE FROM postings WHERE id >= ? AND id < ?", range)?;
            self.write("DELETE FROM indexes WHERE id = ?", [id])?;
        }
        Ok(())
    }

    /// Deletes the indexes that hold a rule which has left its book.
    pub(crate) fn forget_outdated_indexes(&self) -> Result<()> {
        let sql = "SELECT id FROM indexes
                   WHERE length(rules) != ? * (SELECT count(*) FROM rules WHERE book = indexes.book)";
        self.delete_indexes(sql, [Index::RULE_LEN as u32])
    }

    /// Deletes every index and embedding that any phrases went into.
    pub(crate) fn forget_what_phrases_gave(&self) -> Result<()> {
        self.delete_indexes("SELECT id FROM indexes WHERE phrases != 0", [])?;
        self.write("DELETE FROM vectors WHERE instr(model, ?)", [PHRASES_MARK]).map(drop)
    }

    /// The whole index of a session's statements, whatever their state. Spent words are not in it.
    pub fn chat_index(&self, book: BookId) -> Result<Index> {
        let mut index = Index::default();
        self.rows("SELECT rule, terms FROM terms WHERE book = ?", [book.0], |row| {
            index.add(row.get::<_, i64>(0)?.into(), &Terms(row.get(1)?));
            Ok(())
        })?;
        Ok(index)
    }

    /// The indexes of those `books` that have one for the phrases with this digest, each with at
    /// least the postings of `keys`.
    pub fn indexes(
        &self,
        books: &[BookId],
        phrases: u32,
        keys: &[u32],
    ) -> Result<HashMap<BookId, Index>> {
        let books = to_json(&Vec::from_iter(books.iter().map(|book| book.0)))?;
        let (mut indexes, mut wanted) = (HashMap::new(), BTreeSet::new());
        let sql = "SELECT id, book, buckets, rules FROM indexes
                   WHERE book IN (SELECT value FROM json_each(?)) AND phrases = ?";
        self.rows(sql, params![books, phrases], |row| {
            let (id, count) = (row.get::<_, i64>(0)?, row.get::<_, u32>(2)? as usize);
            let mut numbers = Vec::from_iter(keys.iter().map(|&key| Index::bucket_of(key, count)));
            numbers.sort_unstable();
            numbers.dedup();
            wanted.extend(numbers.into_iter().map(|number| bucket_id(id, number)));
            let index = Index { rules: row.get(3)?, postings: Vec::new() };
            indexes.insert(id, (BookId(row.get(1)?), index));
            Ok(())
        })?;
        let sql = "SELECT id >> 32, postings FROM postings
                   WHERE id IN (SELECT value FROM json_each(?))";
        self.rows(sql, [to_json(&wanted)?], |row| {
            if let Some((_, index)) = indexes.get_mut(&row.get(0)?) {
                index.postings.extend(row.get_ref(1)?.as_blob()?);
            }
            Ok(())
        })?;
        Ok(indexes.into_values().collect())
    }

    /// Stores a book's whole index, made with the phrases that have this digest.
    pub fn set_index(&self, book: BookId, phrases: u32, index: &Index) -> Result<()> {
        let buckets = index.buckets();
        self.lock()?;
        let sql = "SELECT id FROM indexes WHERE book = ?1 AND (phrases = ?2 OR id NOT IN
                       (SELECT id FROM indexes WHERE book = ?1 ORDER BY id DESC LIMIT ?3))";
        self.delete_indexes(sql, params![book.0, phrases, MAX_VERSIONS - 1])?;
        let values = params![book.0, phrases, buckets.len() as u32, index.rules];
        let sql = "INSERT INTO indexes VALUES (NULL, ?, ?, ?, ?) RETURNING id";
        let id = self.write_returning(sql, values, |row| row.get(0))?;
        for (number, bucket) in buckets.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let values = params![bucket_id(id, number), bucket];
            self.write("INSERT INTO postings VALUES (?, ?)", values)?;
        }
        Ok(())
    }

    /// A rule's embedding, if this model has made one with the phrases that it has now. A rule
    /// without phrases takes any, since the same words may have some in another book or project.
    pub fn vector(&self, model: &str, rule: &IndexedRule) -> Result<Option<Vector>> {
        let sql = "SELECT vector FROM vectors
                   WHERE rule = ?1 AND (model = ?2 OR instr(model, ?2 || ?3) = 1)";
        let values = params![i64::from(rule.id), maker(model, rule.phrases), PHRASES_MARK];
        self.row(sql, values, |row| row.get(0).map(Vector))
    }

    /// Stores a rule's embedding, in place of one by any other model or with other phrases.
    pub fn set_vector(&self, model: &str, rule: &IndexedRule, vector: &Vector) -> Result<()> {
        let values = params![i64::from(rule.id), maker(model, rule.phrases), vector.0];
        self.write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", values).map(drop)
    }
}

fn bucket_id(index: i64, number: usize) -> i64 {
    index << 32 | number as i64
}

fn maker(model: &str, phrases: u32) -> String {
    if phrases == 0 { model.to_owned() } else { format!("{model}{PHRASES_MARK}{phrases}") }
}
