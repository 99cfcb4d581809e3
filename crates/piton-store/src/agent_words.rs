//! The agent's side of the dialogue: what the user's short answers refer to.

use piton_core::{Id, Masked, Redactor};
use rusqlite::{Row, params};

use crate::{Heard, Ledger, Micros, Result, Session, SessionId};

/// Stands for the middle of a text that was too long to keep.
const GAP: &str = "\n[…]\n";

/// Something that the main agent said to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentWords {
    /// On the same clock as prompts. A typed answer is also a prompt, with the same time.
    pub at: Micros,
    pub kind: AgentWordsKind,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AgentWordsKind {
    /// The last message of a turn. It is empty if the turn ended without one.
    Reply,
    /// A question. Unless it was typed, the answer is one of the agent's own options.
    Question { answer: String, is_typed: bool },
    /// A plan that the user approved.
    Plan,
}

impl AgentWordsKind {
    /// The `kind` and `answer` columns.
    fn columns(&self) -> (&'static str, &str) {
        match self {
            Self::Reply => ("reply", ""),
            Self::Question { answer, is_typed: false } => ("chosen", answer),
            Self::Question { answer, is_typed: true } => ("typed", answer),
            Self::Plan => ("plan", ""),
        }
    }

    /// How many of this kind a session keeps, and how many characters of each.
    fn limits(&self) -> (u32, usize) {
        match self {
            Self::Reply | Self::Question { .. } => (200, 4000),
            Self::Plan => (8, 200_000),
        }
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<AgentWords> {
    let kind = match row.get_ref(1)?.as_str()? {
        "reply" => AgentWordsKind::Reply,
        "plan" => AgentWordsKind::Plan,
        how => AgentWordsKind::Question { answer: row.get(2)?, is_typed: how == "typed" },
    };
    Ok(AgentWords { at: row.get(0)?, kind, text: row.get(3)? })
}

impl Ledger {
    /// What the main agent has said in a session, oldest first.
    pub fn agent_words(&self, session: SessionId) -> Result<Vec<AgentWords>> {
        let sql =
            "SELECT at, kind, answer, text FROM agent_words WHERE session = ? ORDER BY at, rowid";
        self.rows(sql, [session.0], read)
    }

    /// Masks and stores the agent's words. Returns false if they are known already: a hook reports
    /// them, and the transcript has them too.
    pub fn add_agent_words(
        &self,
        session: &Session,
        kind: &AgentWordsKind,
        text: &str,
        heard: Heard<'_>,
    ) -> Result<bool> {
        let (name, answer) = kind.columns();
        let (text, answer) = (Masked::new(text.trim()), Masked::new(answer));
        let (text, answer) = (text.as_str(), answer.as_str());
        let digest = i64::from(Id::of_prompt(name, &format!("{text}\n{answer}")));
        self.lock()?;
        if heard.is_from_transcript && self.match_agent_words(session.id, digest, heard.at)? {
            return Ok(false);
        }
        let forgotten = self.forgotten().texts(Some(&session.location.project))?;
        let (max_rows, max_len) = kind.limits();
        let [text, answer] =
            [text, answer].map(|it| without_middle(&forgotten.redact(it), max_len));
        let transcript_at = if heard.is_from_transcript { Some(heard.at) } else { None };
        self.write(
            "INSERT INTO agent_words VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![session.id.0, heard.at, name, digest, transcript_at, answer, text],
        )?;
        self.write(
            "DELETE FROM agent_words WHERE rowid IN (SELECT rowid FROM agent_words
                 WHERE session = ? AND kind = ? ORDER BY at DESC LIMIT -1 OFFSET ?)",
            params![session.id.0, name, max_rows],
        )?;
        Ok(true)
    }

    /// Pairs words that the transcript has at time `at` with the same words in the ledger: those
    /// from an earlier read, or else the nearest that only a hook has reported. Two reads can give a
    /// line times that are a few microseconds apart.
    fn match_agent_words(&self, session: SessionId, digest: i64, at: Micros) -> Result<bool> {
        let sql =
            "UPDATE agent_words SET transcript_at = ?3 WHERE rowid = (SELECT rowid FROM agent_words
                       WHERE session = ?1 AND digest = ?2 AND abs(coalesce(transcript_at, ?3) - ?3) < 500
                       ORDER BY transcript_at IS NULL, abs(at - ?3) LIMIT 1)";
        Ok(self.write(sql, [session.0, digest, at])? > 0)
    }

    /// Gives a fork what the agent had said in its parent when the fork began.
    pub(crate) fn inherit_agent_words(&self, fork: &Session, parent: &Session) -> Result<()> {
        let sql = "INSERT INTO agent_words SELECT ?1, at, kind, digest, transcript_at, answer, text
                   FROM agent_words old WHERE session = ?2 AND at <= ?3 AND NOT EXISTS
                   (SELECT 1 FROM agent_words WHERE session = ?1 AND at = old.at AND digest = old.digest)";
        self.write(sql, [fork.id.0, parent.id.0, fork.started_at]).map(drop)
    }
}

/// Keeps about `max_len` characters: a quarter from the start, and the rest from the end, where a
/// message asks its questions. Cuts at line ends, unless that would lose half of a part.
fn without_middle(text: &str, max_len: usize) -> String {
    if text.chars().count() <= max_len + GAP.len() {
        return text.to_owned();
    }
    let starts = || text.char_indices().map(|(index, _)| index);
    let mut head = &text[..starts().nth(max_len / 4).unwrap_or_default()];
    let mut tail = &text[starts().nth_back(max_len * 3 / 4).unwrap_or_default()..];
    if let Some((lines, rest)) = head.rsplit_once('\n')
        && lines.len() > rest.len()
    {
        head = lines;
    }
    if let Some((rest, lines)) = tail.split_once('\n')
        && lines.len() > rest.len()
    {
        tail = lines;
    }
    format!("{}{GAP}{}", head.trim_end(), tail.trim_start_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_loses_its_middle_at_line_ends() {
        let text = Vec::from_iter((10..40).map(|number| format!("line {number}"))).join("\n");
        assert_eq!(without_middle(&text, 36), "line 10\n[…]\nline 37\nline 38\nline 39");
        assert_eq!(without_middle(&text, 240), text);
    }

    #[test]
    fn one_long_line_is_cut_between_characters() {
        assert_eq!(without_middle(&"é".repeat(99), 8), "éé\n[…]\nééééééé");
    }
}
