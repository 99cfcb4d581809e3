//! Recognises texts that the agent wrote and that come back in the user's role, such as a prompt
//! that it scheduled. Only a hash of each is stored.

use piton_core::{Id, Masked};
use rusqlite::params;

use crate::{Ledger, Micros, Result, Session};

/// A session keeps this many, the newest.
const MAX_TEXTS: u32 = 1000;

/// Hosts may change the white space.
fn digest_of(text: &str) -> i64 {
    let words = Vec::from_iter(Masked::new(text).as_str().split_whitespace()).join(" ");
    Id::of_prompt("", &words).into()
}

impl Ledger {
    /// Notes that the agent wrote `text` at time `at`.
    pub fn add_agent_text(
        &self,
        session: &Session,
        text: &str,
        outlasts_session: bool,
        at: Micros,
    ) -> Result<()> {
        self.write(
            "INSERT INTO agent_texts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
             SET at = min(at, ?3), outlasts_session = max(outlasts_session, ?4)",
            params![digest_of(text), session.id.0, at, outlasts_session],
        )?;
        let sql = "DELETE FROM agent_texts WHERE session = ?1 AND at <
                   (SELECT at FROM agent_texts WHERE session = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)";
        self.write(sql, params![session.id.0, MAX_TEXTS - 1]).map(drop)
    }

    /// True if the agent had written `text` by time `at`, to come back in this session.
    pub fn is_agent_text(&self, session: &Session, text: &str, at: Micros) -> Result<bool> {
        let sql =
            "SELECT 1 FROM agent_texts JOIN sessions ON id = session WHERE digest = ? AND at <= ?
                   AND (session = ? OR outlasts_session AND project = ?)";
        let values = params![digest_of(text), at, session.id.0, session.location.project];
        Ok(self.row(sql, values, |_| Ok(()))?.is_some())
    }

    pub(crate) fn inherit_agent_texts(&self, fork: &Session, parent: &Session) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO agent_texts SELECT digest, ?1, at, outlasts_session
                   FROM agent_texts WHERE session = ?2 AND at <= ?3";
        self.write(sql, [fork.id.0, parent.id.0, fork.started_at]).map(drop)
    }
}
