//! Rebuilds the word index after the stemmer has changed or the index was dropped. The newest
//! texts come first, and each batch is committed with the progress so far, so a process that is
//! killed loses little.

use piton_text::words;
use rusqlite::params;

use super::Archive;
use crate::{Error, Result};

/// The archive is locked for this many ids at a time.
const ID_BATCH_SIZE: i64 = 4096;
/// The batch size on a nearly full disk, where a transaction must stay small.
const ID_BATCH_SIZE_IF_FULL: i64 = 16;

impl Archive {
    /// If the disk is full or the archive is busy, the rest is done when it is next opened.
    pub(super) fn reindex_if_stale(&self) -> Result<()> {
        let sql = "SELECT 1 FROM word_index WHERE revision != ? OR stale_to > 0";
        while self.database.row(sql, [words::REVISION], |_| Ok(()))?.is_some() {
            let is_full = self.database.is_short_of_space()?;
            let ids = if is_full { ID_BATCH_SIZE_IF_FULL } else { ID_BATCH_SIZE };
            match self.database.change(|| self.reindex_batch(ids)) {
                Err(Error::Full | Error::Locked) => break,
                result => result?,
            }
        }
        Ok(())
    }

    /// Empties the word index before texts are deleted, if the disk is nearly full. Taking terms out
    /// of the index can rewrite all of it in one transaction, while emptying it writes next to nothing.
    pub(super) fn drop_index_if_full(&self) -> Result<()> {
        let database = &self.database;
        if !database.is_short_of_space()? {
            return Ok(());
        }
        database.tune("PRAGMA secure_delete = OFF")?;
        database.change(|| {
            database.write("INSERT INTO words (words) VALUES ('delete-all')", [])?;
            let sql =
                "UPDATE word_index SET stale_to = (SELECT coalesce(max(id), 0) FROM originals)";
            database.write(sql, [])
        })?;
        database.tune("PRAGMA secure_delete = FAST")
    }

    fn reindex_batch(&self, ids: i64) -> Result<()> {
        let database = &self.database;
        let last: i64 = database.write_returning(
            "UPDATE word_index SET revision = ?1,
                 stale_to = iif(revision = ?1, stale_to, (SELECT coalesce(max(id), 0) FROM originals))
             RETURNING stale_to",
            [words::REVISION],
            |row| row.get(0),
        )?;
        let rest = (last - ids).max(0);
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
