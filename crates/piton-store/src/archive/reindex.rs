//! Makes the word index again after the stemmer has changed. The newest texts come first, and each
//! batch is committed with its place, so a process that is killed loses little.

use piton_text::words;
use rusqlite::params;

use super::Archive;
use crate::{Error, Result};

/// The archive is locked for this many ids at a time.
const IDS_AT_ONCE: i64 = 4096;

impl Archive {
    /// If the disk is full or the archive is busy, the rest is done when it is next opened.
    pub(super) fn reindex_if_stale(&self) -> Result<()> {
        let sql = "SELECT 1 FROM word_index WHERE revision != ? OR stale_to > 0";
        while self.database.row(sql, [words::REVISION], |_| Ok(()))?.is_some() {
            match self.database.change(|| self.reindex_batch()) {
                Err(Error::Full | Error::Locked) => break,
                result => result?,
            }
        }
        Ok(())
    }

    fn reindex_batch(&self) -> Result<()> {
        let database = &self.database;
        let last: i64 = database.write_returning(
            "UPDATE word_index SET revision = ?1,
                 stale_to = iif(revision = ?1, stale_to, (SELECT coalesce(max(id), 0) FROM originals))
             RETURNING stale_to",
            [words::REVISION],
            |row| row.get(0),
        )?;
        let rest = (last - IDS_AT_ONCE).max(0);
        let mut searched = Vec::new();
        self.each_sketch(rest + 1..=last, |id, _| searched.push(id))?;
        searched.sort_unstable();
        let mut terms = Vec::new();
        for &id in &searched {
            terms.push(words::index_terms(&self.unpack(id)?));
        }
        for id in &searched {
            database.write("DELETE FROM words WHERE rowid = ?", [id])?;
        }
        for (id, terms) in searched.iter().zip(terms) {
            database.write("INSERT INTO words (rowid, terms) VALUES (?, ?)", params![id, terms])?;
        }
        database.write("UPDATE word_index SET stale_to = ?", [rest]).map(drop)
    }
}
