//! Keeps the rules of a file's book the same as the file.

use std::collections::{HashMap, HashSet};

use piton_core::checks::CheckOrigin;
use piton_core::rulefile::KnownItems;
use piton_core::{Id, Item};
use rayon::prelude::*;
use rusqlite::params;

use crate::checks::{CheckRows, check_rows};
use crate::rules::{COLUMNS, read};
use crate::{
    Book, BookId, BookKey, FileFacts, Filing, Ledger, Micros, Result, RuleOrigin, RuleState,
};

/// With no more rules than this to compile, starting threads takes longer than it saves.
const MAX_FOR_ONE_THREAD: usize = 4;

/// A file decides everything about its rule but whether the user has lifted it.
const WHEN_READ_AGAIN: &str =
    "kind = excluded.kind, score = excluded.score, pinned = excluded.pinned,
    position = excluded.position, context = excluded.context, text = excluded.text";

/// What an earlier reading of a file made, which need not be made again for the same words.
#[derive(Default)]
pub struct EarlierReading {
    items: Vec<Item>,
    checks: HashMap<Id, CheckRows>,
}

impl EarlierReading {
    /// Its items, with their triage.
    pub fn items(&self) -> KnownItems<'_> {
        KnownItems::new(&self.items)
    }

    /// The checks of each of `items`, compiled only if its words are new.
    fn checks_of(&self, items: &[&Item]) -> Result<Vec<CheckRows>> {
        let known = self.items();
        let is_known = |item: &Item| known.get(&item.context, &item.text).is_some();
        let rows = |&item: &&Item| {
            if is_known(item) {
                Ok(self.checks.get(&item.id).cloned().unwrap_or_default())
            } else {
                check_rows(item, &CheckOrigin::File)
            }
        };
        if items.iter().filter(|item| !is_known(item)).count() > MAX_FOR_ONE_THREAD {
            items.par_iter().map(rows).collect()
        } else {
            items.iter().map(rows).collect()
        }
    }
}

impl Ledger {
    /// The rules of a file's book with their checks, or none if another release compiled those.
    pub fn earlier_reading(&self, book: &Book) -> Result<EarlierReading> {
        let mut reading = EarlierReading::default();
        if !book.is_compiled() {
            return Ok(reading);
        }
        // One query sees both as they were at one time. A lifted rule may have left the file, and
        // then has no checks.
        let sql = format!(
            "SELECT {COLUMNS}, key, json FROM rules
             LEFT JOIN checks ON checks.book = rules.book AND rule = id
             WHERE rules.book = ? AND state = 'active' ORDER BY id"
        );
        self.rows(&sql, [book.id.0], |row| {
            let id = Id::from(row.get::<_, i64>(0)?);
            if reading.items.last().is_none_or(|last| last.id != id) {
                reading.items.push(read(row)?.item);
            }
            if let Some(key) = row.get(15)? {
                reading.checks.entry(id).or_default().push((key, row.get(16)?));
            }
            Ok(())
        })?;
        Ok(reading)
    }

    /// Makes a file's book match the file. What the user lifted, in any worktree, stays lifted.
    pub fn replace_file(
        &self,
        book_key: &BookKey,
        facts: &FileFacts,
        items: &[Item],
        earlier: &EarlierReading,
        now: Micros,
    ) -> Result<Book> {
        let mut seen = HashSet::new();
        let unique = Vec::from_iter(items.iter().filter(|item| seen.insert(item.id)));
        // This is the slow part, so it comes before the first write takes the lock.
        let checks = earlier.checks_of(&unique)?;

        let book = self.book(book_key)?;
        let mut gone: HashSet<Id> = HashSet::from_iter(self.rows(
            "SELECT id FROM rules WHERE book = ? AND state = 'active'",
            [book.0],
            |row| row.get::<_, i64>(0).map(Id::from),
        )?);
        let lifted = self.lifted_in_files(book_key, book, items)?;
        let filing =
            Filing { book_key, origin: RuleOrigin::Direct, basis: CheckOrigin::File, at: now };
        self.forget_checks(book)?;
        let mut has_new_rules = false;
        for (item, checks) in unique.into_iter().zip(checks) {
            has_new_rules |= !gone.remove(&item.id);
            let is_lifted = !lifted.is_empty()
                && (lifted.contains(&item.id) || lifted.contains(&item.id_without_headings()));
            let state = if is_lifted { RuleState::Lifted } else { RuleState::Active };
            self.insert(book, item, &filing, state, WHEN_READ_AGAIN)?;
            self.add_terms(book, item)?;
            self.insert_checks(book, item.id, &checks)?;
        }
        self.mark_compiled(book)?;
        for id in gone {
            self.write("DELETE FROM rules WHERE book = ? AND id = ?", [book.0, id.into()])?;
        }
        if has_new_rules {
            self.mark_changed(book, &filing)?;
        }
        self.describe_file(book, facts)
    }

    /// The rules lifted from any file of the project. One that has left `book` is also given
    /// without its headings, so that it is known again if only those have changed.
    fn lifted_in_files(
        &self,
        book_key: &BookKey,
        book: BookId,
        items: &[Item],
    ) -> Result<HashSet<Id>> {
        let sql = format!(
            "SELECT {COLUMNS}, book = ? FROM rules INDEXED BY lifted_rules WHERE state = 'lifted'
             AND (SELECT project = ? AND kind = 'file' FROM books WHERE books.id = book)"
        );
        let lifted = self.rows(&sql, params![book.0, book_key.project()], |row| {
            Ok((read(row)?.item, row.get::<_, bool>(15)?))
        })?;
        let has_left = |old: &Item| items.iter().all(|item| item.id != old.id);
        let renamed = lifted
            .iter()
            .filter(|(old, is_own)| *is_own && has_left(old))
            .map(|(old, _)| old.id_without_headings());
        Ok(lifted.iter().map(|(old, _)| old.id).chain(renamed).collect())
    }
}
