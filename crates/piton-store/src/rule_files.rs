//! Keeps the rules of a file's book the same as the file.

use std::collections::{HashMap, HashSet};

use piton_core::checks::CheckOrigin;
use piton_core::rulefile::KnownItems;
use piton_core::{Id, Item};
use rusqlite::params;

use crate::checks::{CheckRows, compile_all};
use crate::rules::{COLUMNS, read};
use crate::{
    Book, BookId, BookKey, FileFacts, Filing, Ledger, Micros, Result, RuleOrigin, RuleState,
};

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

    /// Those of `items` whose words it lacks.
    pub fn new_among<'a>(&self, items: &'a [Item]) -> Vec<&'a Item> {
        let known = self.items();
        items.iter().filter(|item| known.get(&item.context, &item.text).is_none()).collect()
    }

    /// The checks of `items`, each compiled only if its words are new.
    fn checks_of(&self, items: &[Item]) -> Result<HashMap<Id, CheckRows>> {
        let new = self.new_among(items);
        let input = Vec::from_iter(new.iter().map(|&item| (item, &CheckOrigin::File)));
        let mut checks = self.checks.clone();
        checks.extend(new.iter().map(|item| item.id).zip(compile_all(&input)?));
        Ok(checks)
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
    /// Without `earlier`, its checks are left for [`Ledger::refresh_checks`].
    pub fn replace_file(
        &self,
        book_key: &BookKey,
        facts: &FileFacts,
        items: &[Item],
        earlier: Option<&EarlierReading>,
        now: Micros,
    ) -> Result<Book> {
        let mut seen = HashSet::new();
        let unique = Vec::from_iter(items.iter().filter(|item| seen.insert(item.id)).cloned());
        // This is the slow part, so it comes before the first write takes the lock.
        let checks = earlier.map(|earlier| earlier.checks_of(&unique)).transpose()?;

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
        for item in &unique {
            has_new_rules |= !gone.remove(&item.id);
            let is_lifted = !lifted.is_empty()
                && (lifted.contains(&item.id) || lifted.contains(&item.id_without_headings()));
            let state = if is_lifted { RuleState::Lifted } else { RuleState::Active };
            self.insert(book, item, &filing, state, WHEN_READ_AGAIN)?;
            if let Some(rows) = checks.as_ref().and_then(|checks| checks.get(&item.id)) {
                self.insert_checks(book, item.id, rows)?;
            }
        }
        if checks.is_some() {
            self.mark_compiled(book)?;
        } else {
            self.write("UPDATE books SET compiled = 0 WHERE id = ?", [book.0])?;
        }
        for id in gone {
            self.write("DELETE FROM rules WHERE book = ? AND id = ?", [book.0, id.into()])?;
        }
        if has_new_rules {
            self.mark_changed(book, &filing)?;
        }
        self.describe_file(book, facts)
    }

    /// Compiles the files that were stored without their checks. It commits before and after each,
    /// so that hooks need not wait.
    pub fn compile_postponed(&self) -> Result<()> {
        self.commit()?;
        for book in self.uncompiled_files()? {
            self.refresh_checks(&book)?;
            self.commit()?;
        }
        Ok(())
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
