//! The paths that each agent has touched, in about the order in which it last did.

use piton_core::Redactor;
use rusqlite::params;

use crate::{ContextWindow, Ledger, Micros, Result, SessionId};

/// An agent's recent work is this many of its latest paths.
const RECENT_PATHS: u32 = 40;
/// A path's time is renewed only once this many others are newer. That keeps a path in use among
/// the recent ones, and going back and forth between a few files writes nothing.
const RENEW_BEHIND: u32 = RECENT_PATHS / 2;

impl Ledger {
    /// Remembers a path. Takes no lock if it is among the agent's latest already.
    pub fn touch(&self, window: ContextWindow<'_>, path: &str, at: Micros) -> Result<()> {
        let sql = "SELECT 1 FROM (SELECT path FROM touches WHERE session = ? AND agent = ?
                                  ORDER BY touched_at DESC LIMIT ?) WHERE path = ?";
        let values = params![window.session.0, window.agent, RENEW_BEHIND, path];
        if self.row(sql, values, |_| Ok(()))?.is_none() {
            let path = self.forgotten().texts(None)?.redact(path);
            self.write(
                "INSERT INTO touches VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET touched_at = max(touched_at, excluded.touched_at)",
                params![window.session.0, window.agent, path, at],
            )?;
        }
        Ok(())
    }

    /// Every path that a session or one of its subagents has touched.
    pub fn touched(&self, session: SessionId) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT path FROM touches WHERE session = ?";
        self.rows(sql, [session.0], |row| row.get(0))
    }

    /// The paths of an agent's recent work, the newest first.
    pub fn recently_touched(&self, window: ContextWindow<'_>) -> Result<Vec<String>> {
        let sql = "SELECT path FROM touches WHERE session = ? AND agent = ?
                   ORDER BY touched_at DESC LIMIT ?";
        self.rows(sql, params![window.session.0, window.agent, RECENT_PATHS], |row| row.get(0))
    }
}
