//! What each session has written and run, for the rules that ask for a step.

use piton_core::{Id, Redactor};
use piton_guard::{CheckKeys, PastStep, Step};
use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// A duty is judged by this many of a session's latest distinct steps.
const MAX_STEPS: u32 = 2000;

/// Which steps the rules of a project ask about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepsWanted {
    None,
    /// Changes, and commands that do some work.
    Work,
    /// Reading and commands such as `ls` too.
    All,
}

impl StepsWanted {
    /// What a check with this key asks about.
    pub fn by_key(key: &str) -> Self {
        match key {
            CheckKeys::DUTY => Self::Work,
            CheckKeys::DUTY_TO_LOOK => Self::All,
            _ => Self::None,
        }
    }
}

impl Ledger {
    /// Every book of the project counts, since a test that runs in one folder meets the rule of
    /// another.
    pub fn steps_wanted(&self, project: &str) -> Result<StepsWanted> {
        let sql = "SELECT key FROM checks CROSS JOIN books ON id = book
                   WHERE key BETWEEN ? AND ? AND project IN ('', ?) ORDER BY key DESC";
        let values = [CheckKeys::DUTY, CheckKeys::DUTY_TO_LOOK, project];
        let wanted =
            self.row(sql, values, |row| Ok(StepsWanted::by_key(row.get_ref(0)?.as_str()?)))?;
        Ok(wanted.unwrap_or(StepsWanted::None))
    }

    /// Records the steps of a call that is about to run.
    pub fn add_steps(
        &self,
        session: SessionId,
        call: Id,
        steps: &[Step],
        at: Micros,
    ) -> Result<()> {
        for (at, step) in (at..).zip(steps) {
            let text = step.to_string();
            let text = self.forgotten().texts(None)?.redact(&text);
            let values = params![session.0, at, i64::from(call), text];
            self.write("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, 0, ?)", values)?;
        }
        Ok(())
    }

    /// Notes that a call ended with an error. Only its last command has surely not succeeded.
    pub fn fail_call(&self, session: SessionId, call: Id) -> Result<()> {
        let sql = "SELECT at FROM steps WHERE session = ? AND call = ? AND step LIKE 'run %' ORDER BY at DESC";
        let Some(at) = self.row(sql, [session.0, call.into()], |row| row.get(0))? else {
            return Ok(());
        };
        let sql = "UPDATE steps SET has_failed = 1 WHERE session = ? AND at = ? AND call = ?";
        self.write(sql, [session.0, at, call.into()]).map(drop)
    }

    /// Takes back the steps of a call that did not run.
    pub fn cancel_call(&self, session: SessionId, call: Id) -> Result<()> {
        let values = [session.0, call.into()];
        let sql = "SELECT 1 FROM steps WHERE session = ? AND call = ?";
        if self.row(sql, values, |_| Ok(()))?.is_some() {
            self.write("DELETE FROM steps WHERE session = ? AND call = ?", values)?;
        }
        Ok(())
    }

    /// The last time that a session took each of its steps, oldest first.
    pub fn steps(&self, session: SessionId) -> Result<Vec<PastStep>> {
        let sql = "SELECT step, max(at), has_failed FROM steps WHERE session = ?
                   GROUP BY step ORDER BY 2 DESC LIMIT ?";
        let steps = self.rows(sql, params![session.0, MAX_STEPS], |row| {
            let (at, has_failed) = (row.get(1)?, row.get(2)?);
            Ok(Step::parse(row.get_ref(0)?.as_str()?).map(|step| PastStep { step, at, has_failed }))
        })?;
        Ok(steps.into_iter().rev().flatten().collect())
    }
}
