//! The main agent's to-do list.

use piton_core::{Masked, Redactor};
use rusqlite::params;

use crate::{Ledger, Micros, Result, Session, SessionId};

/// A session keeps this many entries, open ones first, and this many characters of each.
const MAX_TODOS: u32 = 200;
const MAX_TODO_LEN: usize = 500;

impl Ledger {
    /// The entries that are not completed, in order.
    pub fn open_todos(&self, session: SessionId) -> Result<Vec<String>> {
        let sql =
            "SELECT text FROM todos WHERE session = ? AND is_open AND text != '' ORDER BY rowid";
        self.rows(sql, [session.0], |row| row.get(0))
    }

    /// Adds or changes the entry that the host calls `name`, unless it has changed since `at`.
    /// `None` leaves a field as it is.
    pub fn set_todo(
        &self,
        session: &Session,
        name: &str,
        text: Option<&str>,
        is_open: Option<bool>,
        at: Micros,
    ) -> Result<()> {
        self.lock()?;
        let forgotten = self.forgotten().texts(Some(&session.location.project))?;
        let text: Option<String> = text.map(|text| {
            forgotten.redact(Masked::new(text.trim()).as_str()).chars().take(MAX_TODO_LEN).collect()
        });
        // An older change can still give the text, if the hook that reported it was missed.
        self.write(
            "INSERT INTO todos VALUES (?1, ?2, coalesce(?3, 1), ?4, coalesce(?5, ''))
             ON CONFLICT DO UPDATE SET changed_at = max(changed_at, ?4),
                 is_open = iif(changed_at <= ?4, coalesce(?3, is_open), is_open),
                 text = iif(changed_at <= ?4 OR text = '', coalesce(?5, text), text)",
            params![session.id.0, name, is_open, at, text],
        )?;
        let sql = "DELETE FROM todos WHERE rowid IN (SELECT rowid FROM todos WHERE session = ?
                   ORDER BY is_open DESC, changed_at DESC, rowid LIMIT -1 OFFSET ?)";
        self.write(sql, params![session.id.0, MAX_TODOS]).map(drop)
    }

    /// Replaces the list with these open entries, unless it has changed since `at`.
    pub fn replace_todos(&self, session: &Session, open: &[String], at: Micros) -> Result<()> {
        self.lock()?;
        let sql = "SELECT 1 FROM todos WHERE session = ? AND changed_at > ?";
        if self.row(sql, [session.id.0, at], |_| Ok(()))?.is_some() {
            return Ok(());
        }
        self.write("DELETE FROM todos WHERE session = ?", [session.id.0])?;
        // A closed entry keeps the time of the change, even if the list is empty.
        self.set_todo(session, "", None, Some(false), at)?;
        for (place, text) in open.iter().take(MAX_TODOS as usize).enumerate() {
            self.set_todo(session, &format!("#{place}"), Some(text), Some(true), at)?;
        }
        Ok(())
    }

    /// Gives a fork the entries that its parent has not changed since the fork began.
    pub(crate) fn inherit_todos(&self, fork: &Session, parent: &Session) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO todos SELECT ?1, name, is_open, changed_at, text FROM todos
                   WHERE session = ?2 AND changed_at <= ?3
                   AND NOT EXISTS (SELECT 1 FROM todos WHERE session = ?1 AND name = '') ORDER BY rowid";
        self.write(sql, [fork.id.0, parent.id.0, fork.started_at]).map(drop)
    }
}
