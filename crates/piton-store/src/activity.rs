//! Counts of what hooks have sent, captured and stopped, for `piton stats`.

use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// When a text was added to an agent's context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// A start, a compaction or a subagent's start.
    Brief,
    Prompt,
    Call,
}

impl Occasion {
    fn name(self) -> &'static str {
        match self {
            Self::Brief => "brief",
            Self::Prompt => "prompt",
            Self::Call => "call",
        }
    }
}

/// The texts that were sent on one kind of occasion.
#[derive(Clone, Copy, Debug, Default)]
pub struct SentTotals {
    pub count: i64,
    pub chars: i64,
    pub max_chars: i64,
}

/// What Piton did in one project.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    pub sessions: i64,
    pub prompts: i64,
    pub briefs: SentTotals,
    pub at_prompts: SentTotals,
    pub at_calls: SentTotals,
    /// The different rules that were pinned from prompts, whether or not they still hold.
    pub rules_captured: i64,
    pub calls_denied: i64,
    pub calls_asked: i64,
    pub calls_paused: i64,
    pub calls_warned: i64,
}

impl Ledger {
    /// Notes the length of a text that a hook has sent.
    pub fn count_sent(
        &self,
        session: SessionId,
        occasion: Occasion,
        chars: usize,
        at: Micros,
    ) -> Result<()> {
        let values = params![session.0, at, occasion.name(), chars as i64];
        self.write("INSERT INTO sent VALUES (?, ?, ?, ?)", values).map(drop)
    }

    /// A project's activity from a time on.
    pub fn activity(&self, project: &str, since: Micros) -> Result<Activity> {
        const IN_PROJECT: &str = "session IN (SELECT id FROM sessions WHERE project = ?1)";
        let values = params![project, since];
        let count = |sql: &str| -> Result<i64> {
            Ok(self.row(sql, values, |row| row.get(0))?.unwrap_or(0))
        };
        let stops = |verdict: &str| {
            count(&format!(
                "SELECT count(DISTINCT at) FROM stops WHERE {IN_PROJECT} AND at >= ?2 AND verdict = '{verdict}'"
            ))
        };
        let sent = |occasion: Occasion| -> Result<SentTotals> {
            let sql = format!(
                "SELECT count(*), coalesce(sum(chars), 0), coalesce(max(chars), 0) FROM sent
                 WHERE {IN_PROJECT} AND at >= ?2 AND occasion = ?3"
            );
            let totals = self.row(&sql, params![project, since, occasion.name()], |row| {
                Ok(SentTotals { count: row.get(0)?, chars: row.get(1)?, max_chars: row.get(2)? })
            })?;
            Ok(totals.unwrap_or_default())
        };
        Ok(Activity {
            sessions: count("SELECT count(*) FROM sessions WHERE project = ?1 AND active_at >= ?2")?,
            prompts: count(&format!("SELECT count(*) FROM prompts WHERE {IN_PROJECT} AND said_at >= ?2"))?,
            briefs: sent(Occasion::Brief)?,
            at_prompts: sent(Occasion::Prompt)?,
            at_calls: sent(Occasion::Call)?,
            rules_captured: count(
                "SELECT count(DISTINCT id) FROM rules WHERE pinned AND prompt NOT NULL AND said_at >= ?2
                 AND book IN (SELECT id FROM books WHERE project = ?1)",
            )?,
            calls_denied: stops("deny")?,
            calls_asked: stops("ask")?,
            calls_paused: stops("pause")?,
            calls_warned: stops("warn")?,
        })
    }
}
