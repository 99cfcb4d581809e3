//! What each session's latest prompt forbids and permits.

use piton_core::checks::Turn;
use rusqlite::{Row, params};

use crate::checks::{read_turn, to_json};
use crate::{Ledger, Micros, Result, SessionId};

impl Ledger {
    /// Replaces the checks of a session's latest prompt, unless this prompt is an older one. Holds
    /// that it does not release stay.
    pub fn begin_turn(
        &self,
        session: SessionId,
        mut checks: Turn,
        turn: Option<&str>,
        at: Micros,
    ) -> Result<()> {
        self.lock()?;
        let sql = "SELECT turn_checks, coalesce(turn = ?, 0), turn_at FROM sessions WHERE id = ?";
        let earlier = self.row(sql, params![turn, session.0], |row| {
            Ok((read_turn(row.get_ref(0)?.as_str_or_null()?), row.get(1)?, row.get(2)?))
        })?;
        let (earlier, is_running, earlier_at): (Turn, bool, Micros) = earlier.unwrap_or_default();
        if checks.may_accept_offer() {
            let sql = "SELECT text FROM agent_words WHERE session = ? AND kind = 'reply'
                       AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT 1";
            let reply =
                self.row(sql, [session.0, earlier_at, at], |row| row.get::<_, String>(0))?;
            checks.accept_offer(&reply.unwrap_or_default());
        }
        checks.keep_holds_of(&earlier);
        if is_running {
            checks.keep_permits_of(earlier);
        }
        let sql = "UPDATE sessions SET turn_checks = ?1, turn = ?2, turn_at = ?3 WHERE id = ?4 AND turn_at <= ?3";
        self.write(sql, params![turn_json(&checks)?, turn, at, session.0]).map(drop)
    }

    /// Changes the checks of the running turn, unless that began after `at`.
    pub fn amend_turn(
        &self,
        session: SessionId,
        at: Micros,
        change: impl FnOnce(&mut Turn),
    ) -> Result<()> {
        self.lock()?;
        let sql = "SELECT turn_checks FROM sessions WHERE id = ? AND turn_at <= ?";
        let read = |row: &Row<'_>| Ok(read_turn(row.get_ref(0)?.as_str_or_null()?));
        let Some(mut checks) = self.row(sql, [session.0, at], read)? else { return Ok(()) };
        change(&mut checks);
        let sql = "UPDATE sessions SET turn_checks = ? WHERE id = ?";
        self.write(sql, params![turn_json(&checks)?, session.0]).map(drop)
    }
}

/// A turn without checks is stored as NULL, which spares each tool call the parsing.
fn turn_json(checks: &Turn) -> rusqlite::Result<Option<String>> {
    if *checks == Turn::default() { Ok(None) } else { to_json(checks).map(Some) }
}
