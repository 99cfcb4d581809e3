//! The stored copy of the phrases in a project's `.piton/rules.toml`. Only indexing reads it.

use piton_core::checkfile::PhraseEntry;
use piton_core::{Redactor, retrieval};
use rusqlite::params;

use crate::checks::to_json;
use crate::{BookId, Ledger, Result};

impl Ledger {
    /// Makes the phrases of the file's book match the file.
    pub fn replace_phrases(&self, book: BookId, entries: &[PhraseEntry]) -> Result<()> {
        if entries.is_empty() {
            return self.write("DELETE FROM phrases WHERE book = ?", [book.0]).map(drop);
        }
        let json = to_json(&entries)?;
        let digest = retrieval::digest(&json);
        if self.book_with_phrases(&[book])? != Some((book, digest)) {
            let sql = "INSERT OR REPLACE INTO phrases VALUES (?, ?, ?)";
            self.write(sql, params![book.0, digest, json])?;
        }
        Ok(())
    }

    pub fn phrases(&self, book: BookId) -> Result<Vec<PhraseEntry>> {
        let entries = self.row("SELECT entries FROM phrases WHERE book = ?", [book.0], |row| {
            Ok(serde_json::from_str(row.get_ref(0)?.as_str()?).ok())
        })?;
        Ok(entries.flatten().unwrap_or_default())
    }

    /// The one of `books` that has phrases, with a number that changes with them and is never 0.
    pub fn book_with_phrases(&self, books: &[BookId]) -> Result<Option<(BookId, u32)>> {
        let sql = "SELECT book, digest FROM phrases";
        let all = self.rows(sql, [], |row| Ok((BookId(row.get(0)?), row.get(1)?)))?;
        Ok(all.into_iter().find(|(book, _)| books.contains(book)))
    }

    /// Takes out what `redactor` finds, with all that was derived from it, and returns whether it
    /// found anything.
    pub(crate) fn redact_phrases(&self, book: BookId, redactor: &dyn Redactor) -> Result<bool> {
        let old = self.phrases(book)?;
        let new = Vec::from_iter(old.iter().map(|entry| PhraseEntry {
            quotation: redactor.redact(&entry.quotation).into(),
            phrases: redactor.redact(&entry.phrases).into(),
        }));
        if new != old {
            self.replace_phrases(book, &new)?;
            self.forget_what_phrases_gave()?;
        }
        Ok(new != old)
    }
}
