//! Removes old sessions, and gives their space back.
//!
//! The disk may be nearly full, and every change passes through the write-ahead log. So each step
//! is a small transaction of its own, after which the log can be truncated.

use super::erase::IN_SESSION;
use super::{Archive, SessionSummary, sheets};
use crate::{Erased, Micros, Result};

/// The most that one transaction deletes or moves.
const ENTRY_BATCH_SIZE: u32 = 200;
const TEXT_BATCH_SIZE: usize = 32;
const PAGE_BATCH_SIZE: i64 = 32;

impl Archive {
    /// See [`crate::Stores::collect`].
    pub(crate) fn collect(&self, before: Option<Micros>, size: Option<u64>) -> Result<Erased> {
        let mut erased = Erased::default();
        let mut remaining = self.sessions(None)?;
        let is_old =
            |session: &&SessionSummary| before.is_some_and(|time| session.active_at < time);
        let mut due = remaining.iter().filter(is_old).count();
        loop {
            if due > 0 {
                self.drop_index_if_full()?;
            }
            for session in remaining.drain(remaining.len() - due..) {
                erased.entries += self.tally(IN_SESSION, &session.name)?.entries;
                self.remove_session(&session.name)?;
                erased.sessions.push(session.name);
            }
            // Also finishes the work of a run that was killed.
            self.drop_unused()?;
            if due > 0 {
                // In this order, so that a dropped index is made again in the space that was won.
                self.compact()?;
                self.reindex_if_stale()?;
            }
            let current_size = self.size()?;
            let Some(max_size) = size else { return Ok(erased) };
            if current_size <= max_size || remaining.is_empty() {
                return Ok(erased);
            }
            due = self.oldest_holding(&remaining, 1.0 - max_size as f64 / current_size as f64)?;
        }
    }

    /// Forgotten entries keep their rows, so that an import does not bring them back.
    fn remove_session(&self, name: &str) -> Result<()> {
        let database = &self.database;
        database.change(|| {
            database.write(&format!("DELETE FROM sources WHERE {IN_SESSION}"), [name])?;
            // The ids of deleted entries are given out again.
            let sql = "UPDATE sessions SET last_entry = 0, last_shared = 0 WHERE name = ?";
            database.write(sql, [name])
        })?;
        let sql = format!(
            "DELETE FROM entries WHERE id IN
             (SELECT id FROM entries WHERE original NOT NULL AND {IN_SESSION} LIMIT {ENTRY_BATCH_SIZE})"
        );
        while database.change(|| database.write(&sql, [name]))? > 0 {}
        Ok(())
    }

    /// How many sessions at the end of `sessions` hold about `share` of the bytes; at least one.
    fn oldest_holding(&self, sessions: &[SessionSummary], share: f64) -> Result<usize> {
        let sql =
            "SELECT total(length(packed) + 200) FROM sessions s JOIN entries e ON e.session = s.id
                   JOIN originals o ON o.id = e.original WHERE name = ?";
        let size = |session: &SessionSummary| {
            Ok(self.database.row(sql, [&session.name], |row| row.get(0))?.unwrap_or(0.0))
        };
        let sizes = sessions.iter().rev().map(size).collect::<Result<Vec<f64>>>()?;
        let mut wanted = share * sizes.iter().sum::<f64>();
        let mut count = 0;
        for size in sizes {
            wanted -= size;
            if wanted > 0.0 {
                count += 1;
            } else {
                break;
            }
        }
        Ok(count.max(1))
    }

    /// Deletes the texts that no entry refers to, with their index data.
    pub(super) fn drop_unused(&self) -> Result<()> {
        let database = &self.database;
        let unused =
            "FROM originals WHERE NOT EXISTS (SELECT 1 FROM entries WHERE original = originals.id)";
        let ids: Vec<i64> =
            database.rows(&format!("SELECT id {unused} ORDER BY id"), [], |row| row.get(0))?;
        for batch in ids.chunks(TEXT_BATCH_SIZE) {
            database.change(|| {
                let mut sketches = sheets::Changes::new();
                for &id in batch {
                    // An import may have added an entry with this text since the query above.
                    let is_deleted =
                        database.write(&format!("DELETE {unused} AND id = ?"), [id])? > 0;
                    if is_deleted && self.sketch_size(id)?.is_some() {
                        sketches.insert(id, None);
                    }
                }
                self.change_sketches(&sketches)?;
                for id in sketches.keys() {
                    database.write("DELETE FROM words WHERE rowid = ?", [id])?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Merges the word index, which drops the terms of deleted texts, and shortens the file by its
    /// free pages.
    pub(crate) fn compact(&self) -> Result<()> {
        let database = &self.database;
        // A negative number starts a merge of all segments, and a positive one goes on with it.
        let mut pages = -PAGE_BATCH_SIZE;
        loop {
            let sql = "INSERT INTO words (words, rank) VALUES ('merge', ?)";
            let before = database.total_changes();
            database.change(|| database.write(sql, [pages]))?;
            // The statement itself counts as one change.
            if database.total_changes() - before < 2 {
                break;
            }
            pages = PAGE_BATCH_SIZE;
        }
        // The pragma returns one row for each page that it frees.
        let sql = format!("PRAGMA incremental_vacuum({PAGE_BATCH_SIZE})");
        let shorten = || database.lock().and_then(|()| database.rows(&sql, [], |_| Ok(())));
        while !database.change(shorten)?.is_empty() {}
        Ok(())
    }
}
