//! The statements that outlast their session: standing rules and hazards.

use piton_core::Id;
use rusqlite::params;

use crate::rules::{self, COLUMNS};
use crate::{BookId, Ledger, Result, Rule, Session};

/// Who took a statement for a standing rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChosenBy {
    Piton,
    Agent,
}

#[derive(Clone, Debug)]
pub struct StandingRule {
    /// The book of the session in which it was said.
    pub book: BookId,
    pub rule: Rule,
    pub chosen_by: ChosenBy,
    /// True once the user has been told that later sessions are shown it.
    pub is_announced: bool,
}

impl Ledger {
    /// Has the project's later sessions shown one of a session's statements.
    pub fn mark_standing(&self, session: &Session, id: Id, chosen_by: ChosenBy) -> Result<()> {
        let name = if chosen_by == ChosenBy::Agent { "agent" } else { "piton" };
        self.write(
            "UPDATE rules SET standing = coalesce(standing, ?), score = max(score, 0.5)
             WHERE book = ? AND id = ? AND NOT pasted",
            params![name, self.book(&session.book_key())?.0, i64::from(id)],
        )
        .map(drop)
    }

    /// The standing rules that the project's other sessions said before this one began, newest
    /// first. One that this session has said too, or that any has ended since, is left out.
    pub fn standing_rules_before(
        &self,
        session: &Session,
        limit: u32,
    ) -> Result<Vec<StandingRule>> {
        let sql = "SELECT book, standing = 'agent', is_announced, id FROM rules own INDEXED BY standing_rules
             WHERE standing NOT NULL AND said_at < ?1 AND state = 'active'
             AND (SELECT project = ?2 AND place != ?3 FROM books WHERE books.id = own.book)
             AND NOT EXISTS (SELECT 1 FROM books b JOIN rules r ON r.book = b.id
                 WHERE b.project = ?2 AND r.id = own.id AND (b.place = ?3 AND NOT r.pasted
                     OR r.ended_at >= own.said_at AND (r.state = 'lifted' OR r.ended_by NOT NULL)))
             ORDER BY said_at DESC, position DESC LIMIT ?4";
        let Session { id, started_at, location, .. } = session;
        let values = params![started_at, location.project, id.0.to_string(), limit];
        let found: Vec<(i64, bool, bool, i64)> = self.rows(sql, values, |row| row.try_into())?;
        let sql = format!("SELECT {COLUMNS} FROM rules WHERE book = ? AND id = ?");
        let mut standing = Vec::new();
        for (book, is_agents, is_announced, id) in found {
            let chosen_by = if is_agents { ChosenBy::Agent } else { ChosenBy::Piton };
            if let Some(rule) = self.row(&sql, [book, id], rules::read)? {
                standing.push(StandingRule { book: BookId(book), rule, chosen_by, is_announced });
            }
        }
        Ok(standing)
    }

    /// The statements of a session's book that later sessions are shown.
    pub fn standing_ids(&self, book: BookId) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM rules WHERE book = ? AND standing NOT NULL";
        self.rows(sql, [book.0], |row| row.get::<_, i64>(0).map(Id::from))
    }

    /// Notes that the user has been told of a standing rule.
    pub fn mark_announced(&self, standing: &StandingRule) -> Result<()> {
        let sql = "UPDATE rules SET is_announced = 1 WHERE book = ? AND id = ?";
        self.write(sql, [standing.book.0, standing.rule.item.id.into()]).map(drop)
    }
}
