//! Sessions.

use std::collections::HashMap;

use piton_core::Id;
use piton_core::checks::Turn;
use rusqlite::{Row, params};

use crate::{Ledger, Micros, Result, checks};

const COLUMNS: &str = "id, name, project, worktree, launch_dir, started_at, active_at, transcript_read, behind, turn_checks, turn_at, host, awaited_call, asked_at";

/// A session's key in the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionId(pub(crate) i64);

/// Where a session runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionLocation {
    /// The project, which all its worktrees share.
    pub project: String,
    /// The checkout that the session started in.
    pub worktree: String,
    /// The folder that the host was started in.
    pub launch_dir: String,
}

/// One conversation, across its compactions and resumptions.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    /// The host's id for it.
    pub name: String,
    pub location: SessionLocation,
    /// When Piton first saw it.
    pub started_at: Micros,
    /// When it last started or had a prompt.
    pub active_at: Micros,
    /// How many bytes of its transcript have been read.
    pub transcript_read: u64,
    /// True if part of its history is only in the transcript, and has yet to be read.
    pub is_behind: bool,
    /// What its latest prompt forbids and permits.
    pub turn: Turn,
    /// When its latest prompt was said.
    pub turn_at: Micros,
    /// The id of the host that runs it, if an event has shown that.
    pub host: Option<String>,
    /// The host's id for a call whose answer from the user has yet to be read from the transcript.
    pub awaited_call: Option<String>,
    /// When the host asked the user about a call, until the transcript has shown the outcome.
    pub asked_at: Option<Micros>,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Session> {
    Ok(Session {
        id: SessionId(row.get(0)?),
        name: row.get::<_, Option<String>>(1)?.unwrap_or_default(),
        location: SessionLocation {
            project: row.get(2)?,
            worktree: row.get(3)?,
            launch_dir: row.get(4)?,
        },
        started_at: row.get(5)?,
        active_at: row.get(6)?,
        transcript_read: row.get::<_, i64>(7)?.cast_unsigned(),
        is_behind: row.get(8)?,
        turn: checks::read_turn(row.get_ref(9)?.as_str_or_null()?),
        turn_at: row.get(10)?,
        host: row.get(11)?,
        awaited_call: row.get("awaited_call")?,
        asked_at: row.get("asked_at")?,
    })
}

impl Ledger {
    /// The session that the host calls `name`.
    pub fn session(&self, name: &str) -> Result<Option<Session>> {
        self.row(&format!("SELECT {COLUMNS} FROM sessions WHERE name = ?"), [name], read)
    }

    /// A project's sessions, the most recently active first.
    pub fn sessions(&self, project: &str) -> Result<Vec<Session>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM sessions WHERE project = ? AND name NOT NULL ORDER BY active_at DESC"
        );
        self.rows(&sql, [project], read)
    }

    /// A project's sessions that have given up their names, the latest first.
    pub fn cleared_sessions(&self, project: &str) -> Result<Vec<Session>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM sessions WHERE name IS NULL AND project = ? ORDER BY id DESC"
        );
        self.rows(&sql, [project], read)
    }

    /// The projects that have a session whose name starts with `start`.
    pub fn projects_with_session(&self, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT project FROM sessions WHERE instr(name, ?) = 1";
        self.rows(sql, [start], |row| row.get(0))
    }

    /// The statements that the user has lifted or replaced in any of a project's sessions, each
    /// with the last time of that.
    pub fn ended_statements(&self, project: &str) -> Result<HashMap<Id, Micros>> {
        let sql = "SELECT r.id, max(ended_at) FROM books b JOIN rules r ON r.book = b.id
                   WHERE project = ? AND b.kind != 'file' AND ended_at NOT NULL
                   AND (state = 'lifted' OR ended_by NOT NULL) GROUP BY r.id";
        let ended =
            self.rows(sql, [project], |row| Ok((row.get::<_, i64>(0)?.into(), row.get(1)?)))?;
        Ok(ended.into_iter().collect())
    }

    /// Records a new session, or that a known one has been started again.
    pub fn start_session(
        &self,
        name: &str,
        at: &SessionLocation,
        host: Option<&str>,
        is_behind: bool,
        now: Micros,
    ) -> Result<Session> {
        let sql = format!(
            "INSERT INTO sessions (name, project, worktree, launch_dir, behind, started_at, active_at, host)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7)
             ON CONFLICT (name) DO UPDATE SET active_at = ?6, host = coalesce(?7, host),
                 worktree = iif(project = ?2, ?3, worktree), launch_dir = iif(project = ?2, ?4, launch_dir)
             RETURNING {COLUMNS}"
        );
        self.write_returning(
            &sql,
            params![name, at.project, at.worktree, at.launch_dir, is_behind, now, host],
            read,
        )
    }

    /// Records the id of the host that runs a session.
    pub fn set_session_host(&self, session: SessionId, host: &str) -> Result<()> {
        self.write("UPDATE sessions SET host = ? WHERE id = ?", params![host, session.0]).map(drop)
    }

    /// The host's id for the turn of the latest prompt.
    pub fn running_turn(&self, session: SessionId) -> Result<Option<String>> {
        let sql = "SELECT turn FROM sessions WHERE id = ?";
        Ok(self.row(sql, [session.0], |row| row.get(0))?.flatten())
    }

    /// Sets [`Session::awaited_call`].
    pub fn set_awaited_call(&self, session: SessionId, call: Option<&str>) -> Result<()> {
        let sql = "UPDATE sessions SET awaited_call = ? WHERE id = ?";
        self.write(sql, params![call, session.0]).map(drop)
    }

    /// Sets [`Session::asked_at`].
    pub fn set_asked_at(&self, session: SessionId, at: Option<Micros>) -> Result<()> {
        self.write("UPDATE sessions SET asked_at = ? WHERE id = ?", params![at, session.0])
            .map(drop)
    }

    /// Ends a session for good and frees its name. Its words stay in the ledger, and only its
    /// standing rules are still shown.
    pub fn retire_session(&self, session: &Session, now: Micros) -> Result<()> {
        self.write("UPDATE sessions SET name = NULL WHERE id = ?", [session.id.0])?;
        let sql =
            "UPDATE rules SET state = 'superseded', ended_at = ? WHERE state = 'active' AND standing IS NULL AND book IN
                   (SELECT id FROM books WHERE project = ? AND place = ? AND kind = 'chat')";
        self.write(sql, params![now, session.location.project, session.id.0.to_string()]).map(drop)
    }

    /// Puts back the words that [`Ledger::retire_session`] ended. It is for a copy of the ledger.
    pub fn restore_cleared(&self, session: &Session) -> Result<()> {
        let sql = "UPDATE rules SET state = 'active', ended_at = NULL
                   WHERE book = ? AND state = 'superseded' AND ended_by IS NULL";
        self.write(sql, [self.book(&session.book_key())?.0]).map(drop)
    }

    /// Notes that the transcript has been taken in up to a byte offset.
    pub fn mark_transcript_read(&self, session: SessionId, offset: u64) -> Result<()> {
        let sql = "UPDATE sessions SET transcript_read = ?, behind = 0 WHERE id = ?";
        self.write(sql, [offset.cast_signed(), session.0]).map(drop)
    }

    /// Gives a fork what its parent had said and touched when the fork began.
    pub fn inherit(&self, fork: &Session, parent: &Session) -> Result<()> {
        let (from, to) = (self.book(&parent.book_key())?, self.book(&fork.book_key())?);
        self.write(
            "INSERT OR IGNORE INTO rules
             SELECT ?1, id, state, kind, score, pinned, pasted, prompt, file, position, first_said_at,
                 min(said_at, ?3), ended_at, context, text, basis, ended_by, limits, NULL, 0
             FROM rules WHERE book = ?2 AND first_said_at <= ?3",
            [to.0, from.0, fork.started_at],
        )?;
        self.write("UPDATE books SET compiled = 0 WHERE id = ?", [to.0])?;
        self.inherit_agent_words(fork, parent)?;
        self.inherit_agent_texts(fork, parent)?;
        self.inherit_todos(fork, parent)?;
        let sql = "INSERT OR IGNORE INTO touches SELECT ?1, agent, path, touched_at FROM touches
                   WHERE session = ?2 AND agent = '' AND touched_at <= ?3";
        self.write(sql, [fork.id.0, parent.id.0, fork.started_at]).map(drop)
    }
}
