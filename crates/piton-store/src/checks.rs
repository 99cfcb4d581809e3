//! The guard's checks. They are compiled when a rule is stored, so that a tool call only looks them
//! up.

use piton_core::checks::{CheckOrigin, Turn};
use piton_core::{Id, Item};
use piton_guard::{Check, CheckKeys};
use rayon::prelude::*;
use rusqlite::types::{FromSqlError, Type};
use rusqlite::{Row, params, params_from_iter};

use crate::{Book, BookId, Ledger, Result, Rule};

/// The version of the code that derives checks and terms. Raising either part raises it.
pub(crate) const REVISION: u32 = piton_guard::REVISION + piton_core::retrieval::REVISION;

/// With more keys than this, scanning a book is cheaper than looking each key up.
const MAX_KEYS: usize = 200;

/// With no more rules than this to compile, starting threads takes longer than it saves.
const MAX_FOR_ONE_THREAD: usize = 4;

/// A check, with the rule that it belongs to. The rule need not be in force.
#[derive(Clone, Debug)]
pub struct StoredCheck {
    pub book: BookId,
    pub rule: Id,
    pub check: Check,
}

/// A rule's checks as JSON, each once for every key that it is filed under.
pub(crate) type CheckRows = Vec<(String, String)>;

/// The checks of each rule, compiled on all cores.
pub(crate) fn compile_all(rules: &[(&Item, &CheckOrigin)]) -> Result<Vec<CheckRows>> {
    let rows = |&(item, origin): &(&Item, &CheckOrigin)| check_rows(item, origin);
    if rules.len() > MAX_FOR_ONE_THREAD {
        rules.par_iter().map(rows).collect()
    } else {
        rules.iter().map(rows).collect()
    }
}

fn compiler_input(rules: &[Rule]) -> Vec<(&Item, &CheckOrigin)> {
    rules.iter().map(|rule| (&rule.item, &rule.basis)).collect()
}

fn check_rows(item: &Item, origin: &CheckOrigin) -> Result<CheckRows> {
    let mut rows = Vec::new();
    for check in piton_core::checks::lasting_checks(item, origin) {
        let json = to_json(&check)?;
        rows.extend(check.keys().into_iter().map(|key| (key, json.clone())));
    }
    Ok(rows)
}

fn read(row: &Row<'_>) -> rusqlite::Result<StoredCheck> {
    let check = from_json(row.get_ref(2)?.as_str()?)?;
    Ok(StoredCheck { book: BookId(row.get(0)?), rule: row.get::<_, i64>(1)?.into(), check })
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(crate) fn encode_check_origin(origin: &CheckOrigin) -> String {
    match origin {
        CheckOrigin::Prompt => "prompt".into(),
        CheckOrigin::Command => "command".into(),
        CheckOrigin::File => "file".into(),
        CheckOrigin::Explicit(given) => given.iter().map(|check| format!("{check}\n")).collect(),
    }
}

pub(crate) fn decode_check_origin(text: &str) -> rusqlite::Result<CheckOrigin> {
    Ok(match text {
        "prompt" => CheckOrigin::Prompt,
        "command" => CheckOrigin::Command,
        "file" => CheckOrigin::File,
        given => CheckOrigin::Explicit(
            given
                .lines()
                .map(|line| line.parse().ok())
                .collect::<Option<_>>()
                .ok_or(FromSqlError::InvalidType)?,
        ),
    })
}

/// Parses a session's stored turn checks. A format from another release counts as no checks.
pub(crate) fn read_turn(json: Option<&str>) -> Turn {
    json.and_then(|json| from_json(json).ok()).unwrap_or_default()
}

impl Ledger {
    /// The checks of `books` that are indexed under one of `keys`.
    pub fn checks(&self, books: &[BookId], keys: &CheckKeys) -> Result<Vec<StoredCheck>> {
        let mut found = Vec::new();
        if let Some(list) = keys.list()
            && list.len() <= MAX_KEYS
        {
            let placeholders = vec!["?"; list.len()].join(",");
            let sql = format!("SELECT book, rule, json FROM checks WHERE key IN ({placeholders})");
            self.rows(&sql, params_from_iter(list), |row| {
                if books.contains(&BookId(row.get(0)?)) {
                    found.push(read(row)?);
                }
                Ok(())
            })?;
            if let Some(range) = keys.unlisted() {
                let sql = "SELECT book, rule, json, key FROM checks WHERE key >= ? AND key < ?";
                self.rows(sql, [range.start, range.end], |row| {
                    if books.contains(&BookId(row.get(0)?)) && keys.has(row.get_ref(3)?.as_str()?) {
                        found.push(read(row)?);
                    }
                    Ok(())
                })?;
            }
        } else {
            let sql = "SELECT book, rule, json, key FROM checks WHERE book = ?";
            for book in books {
                self.rows(sql, [book.0], |row| {
                    if keys.has(row.get_ref(3)?.as_str()?) {
                        found.push(read(row)?);
                    }
                    Ok(())
                })?;
            }
        }
        Ok(found)
    }

    /// Compiles a book again if an earlier release compiled it, or none did.
    pub fn refresh_checks(&self, book: &Book) -> Result<()> {
        if book.is_compiled() {
            return Ok(());
        }
        // Compiling is slow, so it comes before the first write takes the lock. Another process may
        // change the book meanwhile.
        let earlier = self.rules(book)?;
        let mut checks = compile_all(&compiler_input(&earlier))?;
        self.forget_checks(book.id)?;
        let rules = self.rules(book)?;
        if compiler_input(&rules) != compiler_input(&earlier) {
            checks = compile_all(&compiler_input(&rules))?;
        }
        for (rule, rows) in rules.iter().zip(&checks) {
            self.add_compiled(book.id, &rule.item, &rule.basis, rows)?;
        }
        self.expire_check_entries(book.id)?;
        self.mark_compiled(book.id)
    }

    pub(crate) fn forget_checks(&self, book: BookId) -> Result<()> {
        self.write("DELETE FROM checks WHERE book = ?", [book.0])?;
        self.forget_terms(book)
    }

    pub(crate) fn mark_compiled(&self, book: BookId) -> Result<()> {
        self.write("UPDATE books SET compiled = ? WHERE id = ?", params![REVISION, book.0])
            .map(drop)
    }

    pub(crate) fn replace_checks(
        &self,
        book: BookId,
        item: &Item,
        origin: &CheckOrigin,
    ) -> Result<()> {
        self.write("DELETE FROM checks WHERE book = ? AND rule = ?", [book.0, item.id.into()])?;
        self.add_checks(book, item, origin)
    }

    /// Derives a rule's checks, and its terms with them.
    pub(crate) fn add_checks(&self, book: BookId, item: &Item, origin: &CheckOrigin) -> Result<()> {
        self.add_compiled(book, item, origin, &check_rows(item, origin)?)
    }

    fn add_compiled(
        &self,
        book: BookId,
        item: &Item,
        origin: &CheckOrigin,
        rows: &CheckRows,
    ) -> Result<()> {
        if !(item.is_spent() && *origin == CheckOrigin::Prompt) {
            self.add_terms(book, item)?;
        }
        self.insert_checks(book, item.id, rows)
    }

    pub(crate) fn insert_checks(&self, book: BookId, rule: Id, rows: &CheckRows) -> Result<()> {
        for (key, json) in rows {
            let values = params![key, book.0, i64::from(rule), json];
            self.write("INSERT OR IGNORE INTO checks VALUES (?, ?, ?, ?)", values)?;
        }
        Ok(())
    }
}
