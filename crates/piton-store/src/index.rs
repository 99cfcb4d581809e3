//! The retrieval index: terms, names and embeddings. It is written when rules are stored, so that a
//! prompt only reads it.

use piton_core::retrieval::{self, Terms, Vector};
use piton_core::{Id, Item};
use rusqlite::{params, params_from_iter};

use crate::{BookId, Ledger, Result};

impl Ledger {
    pub(crate) fn add_terms(&self, book: BookId, item: &Item) -> Result<()> {
        let id = i64::from(item.id);
        let values = params![book.0, id, Terms::of(item).0];
        self.write("INSERT OR REPLACE INTO terms VALUES (?, ?, ?)", values)?;
        for name in retrieval::names_in(&item.text) {
            self.write("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", params![book.0, name, id])?;
        }
        Ok(())
    }

    pub(crate) fn forget_terms(&self, book: BookId) -> Result<()> {
        // `names` has no index by book, so skip that table scan for a new book.
        if self.write("DELETE FROM terms WHERE book = ?", [book.0])? > 0 {
            self.write("DELETE FROM names WHERE book = ?", [book.0])?;
        }
        Ok(())
    }

    /// The terms of a book's rules, whatever their state. A session's spent words have none.
    pub fn terms(&self, book: BookId) -> Result<Vec<(Id, Terms)>> {
        self.rows("SELECT rule, terms FROM terms WHERE book = ?", [book.0], |row| {
            Ok((row.get::<_, i64>(0)?.into(), Terms(row.get(1)?)))
        })
    }

    /// The rules of some books that have one of `names`, those with an earlier name first.
    pub fn naming(&self, books: &[BookId], names: &[String]) -> Result<Vec<(BookId, Id)>> {
        let marks = vec!["?"; names.len()].join(",");
        let sql = format!("SELECT name, book, rule FROM names WHERE name IN ({marks})");
        let mut found = self.rows(&sql, params_from_iter(names), |row| {
            let name = row.get_ref(0)?.as_str()?;
            let rank = names.iter().position(|wanted| wanted == name);
            Ok((rank, BookId(row.get(1)?), Id::from(row.get::<_, i64>(2)?)))
        })?;
        found.retain(|(_, book, _)| books.contains(book));
        found.sort_by_key(|&(rank, ..)| rank);
        Ok(found.into_iter().map(|(_, book, rule)| (book, rule)).collect())
    }

    /// A rule's embedding, if this model has made one.
    pub fn vector(&self, model: &str, rule: Id) -> Result<Option<Vector>> {
        let sql = "SELECT vector FROM vectors WHERE rule = ? AND model = ?";
        self.row(sql, params![i64::from(rule), model], |row| row.get(0).map(Vector))
    }

    /// Stores a rule's embedding, in place of one by any other model.
    pub fn set_vector(&self, model: &str, rule: Id, vector: &Vector) -> Result<()> {
        let values = params![i64::from(rule), model, vector.0];
        self.write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", values).map(drop)
    }
}
