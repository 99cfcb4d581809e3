//! The stored copy of the checks in a project's `.piton/rules.toml`.

use std::collections::HashMap;

use piton_core::checkfile::{Effect, WrittenCheck};
use piton_core::{Id, Redactor};
use piton_guard::{Access, Check, CheckKeys, Paths, Target};
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use crate::checks::to_json;
use crate::{BookId, Ledger, Micros, Result};

const COLUMNS: &str = "id, line, first_read_at, effect, quotation";

/// An entry of the file. Its checks are filed under its id, as a rule's are.
#[derive(Clone, Debug)]
pub struct CheckEntry {
    pub id: Id,
    pub line: u32,
    /// The earliest that it, or an entry for the same rule that it replaced, is known to have
    /// been in the file.
    pub known_since: Micros,
    pub effect: Effect,
    pub quotation: String,
}

fn read(row: &Row<'_>) -> rusqlite::Result<CheckEntry> {
    Ok(CheckEntry {
        id: row.get::<_, i64>(0)?.into(),
        line: row.get(1)?,
        known_since: row.get(2)?,
        effect: Effect::from_name(row.get_ref(3)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        quotation: row.get(4)?,
    })
}

/// A check on files is filed under the keys of each of its globs, so that an edit reads only the
/// checks for its folders. A lookup may then find it more than once.
fn keys_of(check: &Check) -> Vec<String> {
    let Target::Files(access, Paths::Globs(globs)) = &check.target else { return check.keys() };
    let mut keys = Vec::new();
    for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
        let target = Target::Files(*access, Paths::Pattern(glob.clone()));
        keys.extend(Check { target, ..check.clone() }.keys());
    }
    // Only a session's steps tell which files it has made itself.
    if *access == Access::Alter {
        keys.push(CheckKeys::DUTY.to_owned());
    }
    keys
}

impl Ledger {
    /// A book's entries, by line.
    pub fn check_entries(&self, book: BookId) -> Result<Vec<CheckEntry>> {
        let sql = format!("SELECT {COLUMNS} FROM written_checks WHERE book = ? ORDER BY line");
        self.rows(&sql, [book.0], read)
    }

    pub fn check_entry(&self, book: BookId, id: Id) -> Result<Option<CheckEntry>> {
        let sql = format!("SELECT {COLUMNS} FROM written_checks WHERE book = ? AND id = ?");
        self.row(&sql, [book.0, id.into()], read)
    }

    /// The same as [`CheckEntry::known_since`], for any worktree of a project.
    pub fn check_known_since(&self, project: &str, id: Id) -> Result<Option<Micros>> {
        let sql = "SELECT min(first_read_at) FROM books b JOIN written_checks w ON w.book = b.id
                   WHERE project = ? AND w.id = ?";
        Ok(self.row(sql, params![project, i64::from(id)], |row| row.get(0))?.flatten())
    }

    /// Makes a book's entries match the file. [`Ledger::replace_file`] must have come just before,
    /// and emptied the book's index.
    pub fn replace_check_entries(
        &self,
        book: BookId,
        written: &[WrittenCheck],
        written_at: Micros,
    ) -> Result<()> {
        let mut old = HashMap::<_, _>::from_iter(
            self.check_entries(book)?.into_iter().map(|entry| (entry.id, entry)),
        );
        let known = Vec::from_iter(written.iter().map(|check| old.remove(&check.id)));
        self.write("DELETE FROM written_checks WHERE book = ?", [book.0])?;
        for (entry, known) in written.iter().zip(known) {
            let replaced = || {
                let of_rule = old.values().filter(|old| old.quotation == entry.quotation);
                of_rule.map(|old| old.known_since).min()
            };
            let since =
                known.map(|known| known.known_since).or_else(replaced).unwrap_or(written_at);
            let WrittenCheck { line, effect, quotation, terms, .. } = entry;
            let id = i64::from(entry.id);
            let values = params![book.0, id, line, since, effect.name(), quotation, terms];
            self.write("INSERT INTO written_checks VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
            for check in &entry.checks {
                let json = to_json(check)?;
                for key in keys_of(check) {
                    let sql = "INSERT OR IGNORE INTO checks VALUES (?, ?, ?, ?)";
                    self.write(sql, params![key, book.0, id, json])?;
                }
            }
        }
        Ok(())
    }

    /// Deletes the entries and the phrases of a file that is gone.
    pub(crate) fn forget_check_entries(&self, book: BookId) -> Result<()> {
        self.replace_phrases(book, &[])?;
        self.write("DELETE FROM written_checks WHERE book = ?", [book.0]).map(drop)
    }

    /// Has the file read again if the book has entries, since only that makes their checks.
    pub(crate) fn expire_check_entries(&self, book: BookId) -> Result<()> {
        let sql = "UPDATE books SET stamp = '' WHERE id = ?1
                   AND EXISTS (SELECT 1 FROM written_checks WHERE book = ?1)";
        self.write(sql, [book.0]).map(drop)
    }

    /// Deletes the entries in which `redactor` finds something, redacts the phrases, and returns
    /// whether it found any. The next reading of the file brings back what may be kept of an entry.
    pub(crate) fn redact_check_entries(
        &self,
        book: BookId,
        redactor: &dyn Redactor,
    ) -> Result<bool> {
        let sql = "SELECT id, quotation, terms FROM written_checks WHERE book = ?";
        let found = self.rows(sql, [book.0], |row| {
            let texts = [row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?];
            let id: i64 = row.get(0)?;
            Ok(texts.iter().any(|text| redactor.matches(text)).then_some(id))
        })?;
        let found = Vec::from_iter(found.into_iter().flatten());
        for &id in &found {
            self.expire_check_entries(book)?;
            self.write("DELETE FROM written_checks WHERE book = ? AND id = ?", [book.0, id])?;
        }
        Ok(self.redact_phrases(book, redactor)? || !found.is_empty())
    }
}
