//! Subagent prompts. The event that starts a subagent lacks its prompt, so the prompt is saved from
//! the tool call that asked for the subagent.

use piton_core::{Masked, Redactor};
use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// A prompt older than this belongs to a call that was refused, so no subagent will claim it.
const LIFETIME: Micros = 120 * 1_000_000;

impl Ledger {
    pub fn add_subagent_prompt(&self, session: SessionId, text: &Masked, at: Micros) -> Result<()> {
        self.write("DELETE FROM errands WHERE at < ?", [at - LIFETIME])?;
        let text = self.forgotten().texts(None)?.redact(text.as_str());
        self.write("INSERT INTO errands VALUES (?, ?, ?)", params![session.0, at, text]).map(drop)
    }

    /// Removes and returns the prompt that has waited longest.
    pub fn take_subagent_prompt(&self, session: SessionId, now: Micros) -> Result<Option<String>> {
        self.lock()?;
        let sql = "DELETE FROM errands WHERE rowid =
                   (SELECT min(rowid) FROM errands WHERE session = ? AND at >= ?) RETURNING text";
        self.row(sql, [session.0, now - LIFETIME], |row| row.get(0))
    }
}
