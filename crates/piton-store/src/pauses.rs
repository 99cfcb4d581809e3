//! When each rule has paused a call, and what a project has made of the rules that do.

use piton_core::Id;
use rusqlite::params;

use crate::readers::{pack_ids, unpack_ids};
use crate::{ContextWindow, Ledger, Micros, Result};

/// One time that a rule paused an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pause {
    pub at: Micros,
    /// Hashes of the calls that were paused.
    pub calls: Vec<Id>,
    /// True once the agent has repeated one of them.
    pub is_overridden: bool,
}

/// How a project treats a rule whose checks are guesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleMark {
    /// The user has agreed with the checks, so they stop calls for good.
    Confirmed,
    /// Agents kept overriding its pauses, so since this time it makes none.
    Quiet(Micros),
}

impl Ledger {
    /// A rule's latest pause of one agent.
    pub fn last_pause(&self, window: ContextWindow<'_>, rule: Id) -> Result<Option<Pause>> {
        let sql = "SELECT at, calls, is_overridden FROM pauses
                   WHERE rule = ? AND session = ? AND agent = ? ORDER BY at DESC";
        self.row(sql, params![i64::from(rule), window.session.0, window.agent], |row| {
            let calls = unpack_ids(row.get_ref(1)?.as_blob()?).collect();
            Ok(Pause { at: row.get(0)?, calls, is_overridden: row.get(2)? })
        })
    }

    /// Adds a pause, or replaces the one of the same time.
    pub fn save_pause(&self, window: ContextWindow<'_>, rule: Id, pause: &Pause) -> Result<()> {
        let Pause { at, calls, is_overridden } = pause;
        let (session, rule) = (window.session.0, i64::from(rule));
        let values = params![session, window.agent, rule, at, is_overridden, pack_ids(calls)];
        self.write("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// True if any rule has paused `call` for this agent since a time.
    pub fn has_paused(&self, window: ContextWindow<'_>, call: Id, since: Micros) -> Result<bool> {
        let sql = "SELECT 1 FROM pauses WHERE session = ? AND agent = ? AND at >= ? AND calls = ?";
        let values = params![window.session.0, window.agent, since, pack_ids(&[call])];
        Ok(self.row(sql, values, |_| Ok(()))?.is_some())
    }

    /// How many of a rule's pauses in a project were overridden since the last that was not,
    /// counting from a time.
    pub fn overrides_in_a_row(&self, project: &str, rule: Id, since: Micros) -> Result<usize> {
        let sql = "SELECT is_overridden FROM pauses JOIN sessions ON id = session
                   WHERE rule = ? AND project = ? AND at > ? ORDER BY at DESC";
        let values = params![i64::from(rule), project, since];
        let outcomes: Vec<bool> = self.rows(sql, values, |row| row.get(0))?;
        Ok(outcomes.into_iter().take_while(|&is_overridden| is_overridden).count())
    }

    pub fn rule_mark(&self, project: &str, rule: Id) -> Result<Option<RuleMark>> {
        let sql = "SELECT mark = 'confirmed', at FROM rule_marks WHERE project = ? AND rule = ?";
        self.row(sql, params![project, i64::from(rule)], |row| {
            Ok(if row.get(0)? { RuleMark::Confirmed } else { RuleMark::Quiet(row.get(1)?) })
        })
    }

    /// Sets a rule's mark, or with `None` removes it.
    pub fn set_rule_mark(&self, project: &str, rule: Id, mark: Option<RuleMark>) -> Result<()> {
        let rule = i64::from(rule);
        let (name, at) = match mark {
            Some(RuleMark::Confirmed) => ("confirmed", 0),
            Some(RuleMark::Quiet(at)) => ("quiet", at),
            None => {
                let sql = "DELETE FROM rule_marks WHERE project = ? AND rule = ?";
                return self.write(sql, params![project, rule]).map(drop);
            }
        };
        let sql = "INSERT OR REPLACE INTO rule_marks VALUES (?, ?, ?, ?)";
        self.write(sql, params![project, rule, name, at]).map(drop)
    }
}
