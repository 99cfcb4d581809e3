//! Ending rules, for good or for one session, and bringing them back.

use std::collections::HashMap;

use piton_core::{Id, Triage};
use rusqlite::params;

use crate::{Filing, Ledger, Micros, Result, Rule, RuleState, Session};

/// The rules that a session's own words have ended, wherever they are kept.
#[derive(Clone, Debug, Default)]
pub struct Waivers(HashMap<Id, Micros>);

impl Waivers {
    /// Whether the rule is suspended for the session. Saving it again ends that.
    pub fn suspend(&self, rule: &Rule) -> bool {
        self.0.get(&rule.item.id).is_some_and(|&at| at >= rule.said_at)
    }

    /// Whether the session has ended a rule with this id.
    pub fn has(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }
}

impl Ledger {
    /// Ends a rule for one session, because of the statement `by`.
    pub fn waive(
        &self,
        session: &Session,
        rule: &Rule,
        state: RuleState,
        by: Id,
        at: Micros,
    ) -> Result<()> {
        let book_key = session.book_key();
        let book = self.book(&book_key)?;
        let filing = Filing {
            book_key: &book_key,
            origin: rule.origin.clone(),
            basis: rule.basis.clone(),
            at,
        };
        self.insert(book, &rule.item, &filing, state, "id = id")?;
        let sql =
            "UPDATE rules SET state = ?, ended_at = ?, ended_by = ? WHERE book = ? AND id = ?";
        self.write(sql, params![state.name(), at, i64::from(by), book.0, i64::from(rule.item.id)])
            .map(drop)
    }

    /// Puts back in force what the statement `by` ended. Returns the words of those rules.
    pub fn unwaive(&self, session: &Session, by: Id) -> Result<Vec<String>> {
        let sql = "UPDATE rules SET state = 'active', ended_at = NULL, ended_by = NULL
                   WHERE book = ?1 AND ended_by = ?2 AND id != ?2 RETURNING text";
        self.rows(sql, [self.book(&session.book_key())?.0, by.into()], |row| row.get(0))
    }

    /// The rules that a session has ended with [`Ledger::waive`].
    pub fn waivers(&self, session: &Session) -> Result<Waivers> {
        let sql = "SELECT r.id, ended_at FROM books b JOIN rules r ON r.book = b.id
                   WHERE project = ? AND place = ? AND b.kind = 'chat' AND ended_by NOT NULL";
        let place = [session.location.project.clone(), session.id.0.to_string()];
        let ended = self.rows(sql, place, |row| Ok((row.get::<_, i64>(0)?.into(), row.get(1)?)))?;
        Ok(Waivers(ended.into_iter().collect()))
    }

    /// Pins a statement of a session, since it limits or replaces a pinned rule.
    pub fn pin(&self, session: &Session, id: Id) -> Result<()> {
        let sql = "UPDATE rules SET pinned = 1, kind = 'constraint', score = max(score, ?) WHERE book = ? AND id = ?";
        let book = self.book(&session.book_key())?;
        self.write(sql, params![Triage::EXCEPTION_SCORE, book.0, i64::from(id)]).map(drop)
    }

    /// Records that a statement of a session makes an exception to `rule`.
    pub fn limit(&self, session: &Session, statement: Id, rule: Id) -> Result<()> {
        let sql = "UPDATE rules SET limits = ? WHERE book = ? AND id = ?";
        let book = self.book(&session.book_key())?;
        self.write(sql, [rule.into(), book.0, statement.into()]).map(drop)
    }

    /// Lifts the rules that were stored late, after the user had lifted them elsewhere in the
    /// project. Returns their ids.
    pub fn reapply_lifts(&self, project: &str) -> Result<Vec<Id>> {
        self.lock()?;
        self.rows(
            "WITH own AS (SELECT id FROM books WHERE project = ? AND kind != 'file'),
                 lifts AS (SELECT id, max(ended_at) AS at FROM rules WHERE book IN own AND state = 'lifted' AND ended_by IS NULL GROUP BY id)
             UPDATE rules SET state = 'lifted', ended_at = lifts.at FROM lifts
             WHERE rules.id = lifts.id AND book IN own AND state = 'active' AND said_at < lifts.at
             RETURNING id",
            [project],
            |row| row.get::<_, i64>(0).map(Id::from),
        )
    }

    /// Lifts a rule wherever it is in force in the project, which includes the user's own books.
    pub fn lift(&self, project: &str, id: Id, now: Micros) -> Result<()> {
        self.write(
            "UPDATE rules SET state = 'lifted', ended_at = ? WHERE id = ? AND state = 'active'
             AND book IN (SELECT id FROM books WHERE project IN ('', ?))",
            params![now, i64::from(id), project],
        )
        .map(drop)
    }

    /// Puts a lifted rule back in force in the files that still hold it.
    pub fn restore_in_files(&self, project: &str, id: Id) -> Result<()> {
        // Reading the files again removes the rule from those that have lost it meanwhile.
        self.write(
            "UPDATE books SET stamp = '' WHERE project IN ('', ?) AND kind = 'file'",
            [project],
        )?;
        self.write(
            "UPDATE rules SET state = 'active', ended_at = NULL WHERE id = ? AND state = 'lifted'
             AND book IN (SELECT id FROM books WHERE project IN ('', ?) AND kind = 'file')",
            params![i64::from(id), project],
        )
        .map(drop)
    }

    /// Retires the rules that were copied from a file, before it is copied again or for good.
    /// Returns how many there were.
    pub fn supersede_copied(&self, project: Option<&str>, file: &str, at: Micros) -> Result<usize> {
        self.write(
            "UPDATE rules SET state = 'superseded', ended_at = ? WHERE file = ? AND state = 'active'
             AND book IN (SELECT id FROM books WHERE project = ? AND place = '' AND kind = 'saved')",
            params![at, file, project.unwrap_or_default()],
        )
    }
}
