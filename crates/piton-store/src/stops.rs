//! What the guard has stopped, and how strict it is.

use piton_core::{Id, Redactor};
use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// What the guard does about a call that breaks a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GuardMode {
    /// Stop the call.
    #[default]
    Enforce,
    /// Let the call run, and tell the user and the agent.
    Warn,
    /// Do nothing.
    Off,
}

impl GuardMode {
    /// The name on the command line, in JSON output and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Off => "off",
        }
    }

    /// The inverse of [`GuardMode::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Enforce, Self::Warn, Self::Off].into_iter().find(|mode| mode.name() == name)
    }
}

/// An entry in the log of tool calls that broke a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// When the call was made.
    pub at: Micros,
    /// `deny`, `ask`, `pause` or `warn`.
    pub verdict: String,
    /// The host's name for the tool.
    pub tool: String,
    /// What the call would have done.
    pub deed: String,
    /// The rule, unless the call would have changed Piton itself.
    pub rule: Option<Id>,
    /// The rule's text at the time of the call.
    pub rule_text: String,
}

impl Ledger {
    /// The mode in a project.
    pub fn mode(&self, project: &str) -> Result<GuardMode> {
        let sql = "SELECT mode FROM modes WHERE project IN ('', ?) ORDER BY project DESC";
        let mode =
            self.row(sql, [project], |row| Ok(GuardMode::from_name(row.get_ref(0)?.as_str()?)))?;
        Ok(mode.flatten().unwrap_or_default())
    }

    /// Sets the mode of a project, or of every project that has none of its own.
    pub fn set_mode(&self, project: Option<&str>, mode: GuardMode) -> Result<()> {
        self.write(
            "INSERT OR REPLACE INTO modes VALUES (?, ?)",
            [project.unwrap_or_default(), mode.name()],
        )
        .map(drop)
    }

    /// Appends to the log of stopped calls.
    pub fn log_stop(&self, session: SessionId, stop: &Stop) -> Result<()> {
        let Stop { at, verdict, tool, deed, rule, rule_text } = stop;
        let deed = self.forgotten().texts(None)?.redact(deed);
        let values = params![session.0, at, verdict, tool, deed, rule.map(i64::from), rule_text];
        self.write("INSERT INTO stops VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// A project's latest stops, oldest first, each with the host's id for its session.
    pub fn stops(&self, project: &str, limit: u32) -> Result<Vec<(Stop, Option<String>)>> {
        let sql = "SELECT at, verdict, tool, deed, rule, rule_text, name FROM stops JOIN sessions ON id = session
                   WHERE project = ? ORDER BY stops.rowid DESC LIMIT ?";
        let mut stops = self.rows(sql, params![project, limit], |row| {
            let stop = Stop {
                at: row.get(0)?,
                verdict: row.get(1)?,
                tool: row.get(2)?,
                deed: row.get(3)?,
                rule: row.get::<_, Option<i64>>(4)?.map(Id::from),
                rule_text: row.get(5)?,
            };
            Ok((stop, row.get(6)?))
        })?;
        stops.reverse();
        Ok(stops)
    }

    /// The rule that last stopped a call in the running turn, by time `at`, and what that call
    /// would have done.
    pub fn last_stop_of_turn(
        &self,
        session: SessionId,
        at: Micros,
    ) -> Result<Option<(Id, String)>> {
        let sql = "SELECT rule, deed FROM stops JOIN sessions ON id = session
                   WHERE session = ? AND rule NOT NULL AND at BETWEEN turn_at AND ? ORDER BY stops.rowid DESC";
        self.row(sql, [session.0, at], |row| Ok((row.get::<_, i64>(0)?.into(), row.get(1)?)))
    }

    /// The rule that last stopped a call in the turn before the one that began at `turn_at`.
    pub fn last_stopped_before(&self, session: SessionId, turn_at: Micros) -> Result<Option<Id>> {
        let sql =
            "SELECT rule FROM stops WHERE session = ? AND at BETWEEN ? AND ? ORDER BY rowid DESC";
        let bounds = [session.0, self.prompted_before(session, turn_at)?, turn_at];
        Ok(self.row(sql, bounds, |row| row.get::<_, Option<i64>>(0))?.flatten().map(Id::from))
    }
}
