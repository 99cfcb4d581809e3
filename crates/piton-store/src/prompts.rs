//! Whole prompts, pastes included, with secrets masked.

use std::ops::RangeInclusive;

use piton_core::{Id, Masked};
use rusqlite::{Row, params};

use crate::{Ledger, Micros, Result, Session, SessionId};

/// A stored prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    pub id: Id,
    /// When it was last said.
    pub said_at: Micros,
    /// The masked text.
    pub text: String,
}

/// A prompt's place in its session. A long text is left out, as it may hold a huge paste.
#[derive(Clone, Debug)]
pub struct OutlinedPrompt {
    pub id: Id,
    pub said_at: Micros,
    /// The host's id for its turn.
    pub turn: Option<String>,
    pub short_text: Option<String>,
}

/// When and how a prompt reached Piton.
#[derive(Clone, Copy, Debug)]
pub struct Heard<'a> {
    /// When it was said.
    pub at: Micros,
    /// The host's id for its turn.
    pub turn: Option<&'a str>,
    /// True if it was read from the transcript, and false if a hook reported it.
    pub is_from_transcript: bool,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Prompt> {
    Ok(Prompt { id: row.get::<_, i64>(0)?.into(), said_at: row.get(1)?, text: row.get(2)? })
}

impl Ledger {
    /// Stores a prompt. Said again, it moves to its new place in time.
    pub fn add_prompt(
        &self,
        session: SessionId,
        id: Id,
        text: &Masked,
        heard: Heard<'_>,
    ) -> Result<()> {
        let (unmatched, matched_at) = if heard.is_from_transcript { (0, heard.at) } else { (1, 0) };
        self.write(
            "INSERT INTO prompts (id, session, turn, said_at, text, unmatched, matched_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (id) DO UPDATE SET session = ?2, turn = ?3, said_at = ?4, text = ?5,
                 unmatched = unmatched + ?6, matched_at = max(matched_at, ?7)",
            params![i64::from(id), session.0, heard.turn, heard.at, text.as_str(), unmatched, matched_at],
        )?;
        self.write(
            "UPDATE sessions SET active_at = max(active_at, ?) WHERE id = ?",
            [heard.at, session.0],
        )
        .map(drop)
    }

    /// Pairs a prompt that the transcript has at time `at` with one that a hook reported. Returns
    /// false if there is none left to pair it with, so that it has yet to be stored.
    pub fn match_prompt(
        &self,
        session: SessionId,
        id: Id,
        text: &Masked,
        at: Micros,
    ) -> Result<bool> {
        let read =
            |row: &Row<'_>| Ok([row.get::<_, i64>(0)?, row.get(1)?, row.get(2)?, row.get(3)?]);
        let select = "SELECT id, said_at, unmatched, matched_at FROM prompts WHERE";
        let mut stored = self.row(&format!("{select} id = ?"), [i64::from(id)], read)?;
        // A prompt that was masked only after it was stored has the id of its earlier text.
        if stored.is_none() && text.as_str().contains("[REDACTED") {
            let values = params![session.0, text.as_str()];
            stored = self.row(&format!("{select} session = ? AND text = ?"), values, read)?;
        }
        let Some([id, said_at, unmatched, matched_at]) = stored else { return Ok(false) };
        if at > matched_at && unmatched > 0 {
            let sql = "UPDATE prompts SET unmatched = unmatched - 1, matched_at = ? WHERE id = ?";
            return self.write(sql, [at, id]).map(|_| true);
        }
        Ok(at <= matched_at.max(said_at))
    }

    /// When the last prompt before a time was said, or 0.
    pub fn prompted_before(&self, session: SessionId, at: Micros) -> Result<Micros> {
        let sql =
            "SELECT said_at FROM prompts WHERE session = ? AND said_at < ? ORDER BY said_at DESC";
        Ok(self.row(sql, [session.0, at], |row| row.get(0))?.unwrap_or(0))
    }

    /// The start of the last prompt before a time.
    pub fn prompt_before(&self, session: SessionId, at: Micros) -> Result<Option<String>> {
        let sql = "SELECT substr(text, 1, 1000) FROM prompts WHERE session = ? AND said_at < ?
                   ORDER BY said_at DESC";
        self.row(sql, [session.0, at], |row| row.get(0))
    }

    /// The prompts with an id in the range.
    pub fn prompts(&self, ids: &RangeInclusive<Id>) -> Result<Vec<Prompt>> {
        let bounds = [i64::from(*ids.start()), i64::from(*ids.end())];
        self.rows("SELECT id, said_at, text FROM prompts WHERE id BETWEEN ? AND ?", bounds, read)
    }

    /// The prompts with an id in the range, limited to `project` if one is given.
    pub fn prompts_of(
        &self,
        ids: &RangeInclusive<Id>,
        project: Option<&str>,
    ) -> Result<Vec<Prompt>> {
        let sql = "SELECT p.id, said_at, text FROM prompts p JOIN sessions s ON s.id = session
                   WHERE p.id BETWEEN ?1 AND ?2 AND (?3 IS NULL OR project = ?3)";
        self.rows(sql, params![i64::from(*ids.start()), i64::from(*ids.end()), project], read)
    }

    /// A session's prompts, oldest first. A fork's include those that it has inherited words from.
    pub fn prompt_outline(&self, session: &Session) -> Result<Vec<OutlinedPrompt>> {
        const COLUMNS: &str = "id, said_at, turn, iif(octet_length(text) <= 1000, text, NULL)";
        let sql = format!(
            "SELECT {COLUMNS} FROM prompts WHERE session = ?1
             UNION ALL SELECT {COLUMNS} FROM prompts WHERE +session != ?1 AND said_at <= ?2 AND id IN
                 (SELECT prompt FROM books b JOIN rules r ON r.book = b.id
                  WHERE project = ?3 AND place = ?4 AND b.kind = 'chat' AND r.state = 'active')
             ORDER BY said_at"
        );
        let Session { id, started_at, location, .. } = session;
        self.rows(&sql, params![id.0, started_at, location.project, id.0.to_string()], |row| {
            Ok(OutlinedPrompt {
                id: row.get::<_, i64>(0)?.into(),
                said_at: row.get(1)?,
                turn: row.get(2)?,
                short_text: row.get(3)?,
            })
        })
    }
}
