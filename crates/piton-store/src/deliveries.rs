//! What each context window has been given, so that nothing is sent twice between compactions.

use piton_core::Id;
use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// One context window.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    /// Its session.
    pub session: SessionId,
    /// The subagent's id, or empty for the main agent.
    pub agent: &'a str,
}

impl Ledger {
    /// When the reader was last brought up to date.
    pub fn briefed_at(&self, reader: Reader<'_>) -> Result<Option<Micros>> {
        let sql = "SELECT briefed_at FROM readers WHERE session = ? AND agent = ?";
        self.row(sql, params![reader.session.0, reader.agent], |row| row.get(0))
    }

    /// Notes that the reader has been offered everything said up to `at`.
    pub fn mark_briefed(&self, reader: Reader<'_>, at: Micros) -> Result<()> {
        self.write(
            "INSERT OR REPLACE INTO readers VALUES (?, ?, ?)",
            params![reader.session.0, reader.agent, at],
        )
        .map(drop)
    }

    /// Notes that the reader has these rules.
    pub fn mark_delivered(
        &self,
        reader: Reader<'_>,
        rules: impl IntoIterator<Item = Id>,
    ) -> Result<()> {
        rules.into_iter().try_for_each(|rule| {
            let values = params![reader.session.0, reader.agent, i64::from(rule)];
            self.write("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?)", values).map(drop)
        })
    }

    /// Notes that the reader's context has been emptied.
    pub fn forget_deliveries(&self, reader: Reader<'_>) -> Result<()> {
        self.write(
            "DELETE FROM deliveries WHERE session = ? AND agent = ?",
            params![reader.session.0, reader.agent],
        )
        .map(drop)
    }
}
