//! The statements that outlast their session: standing rules and hazards.

use piton_core::Id;
use rusqlite::params;

use crate::rules::{self, COLUMNS};
use crate::{Book, BookId, Ledger, Micros, Result, Rule, Session};

/// A likely rule is shown to this many sessions after its own. One without a prompt does not count.
const SESSIONS_FOR_LIKELY: u32 = 3;

/// Why a statement counts as a standing rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grounds {
    /// The classifier is sure.
    Sure,
    /// The classifier finds it likely, so only the next few sessions are shown it.
    Likely,
    /// The agent quoted it as one.
    Quoted,
}

impl Grounds {
    fn name(self) -> &'static str {
        match self {
            Self::Sure => "sure",
            Self::Likely => "likely",
            Self::Quoted => "quoted",
        }
    }
}

/// The SQL condition that a rule is shown to a session of project `?2` that starts at time `?1`.
fn is_still_shown() -> String {
    format!(
        "standing NOT NULL AND (standing != 'likely' OR said_at >= coalesce((SELECT started_at FROM sessions
             WHERE project = ?2 AND started_at < ?1 AND turn_at > 0
             ORDER BY started_at DESC LIMIT 1 OFFSET {SESSIONS_FOR_LIKELY} - 1), 0))"
    )
}

#[derive(Clone, Debug)]
pub struct StandingRule {
    /// The book of the session in which it was said.
    pub book: BookId,
    pub rule: Rule,
    /// True if it was the agent that took it for a rule.
    pub is_quoted: bool,
    /// True once the user has been told that later sessions are shown it.
    pub is_announced: bool,
}

impl Ledger {
    /// Has the project's later sessions shown one of a session's statements.
    pub fn mark_standing(&self, session: &Session, id: Id, grounds: Grounds) -> Result<()> {
        self.write(
            "UPDATE rules SET standing = coalesce(nullif(standing, 'likely'), ?), score = max(score, 0.5)
             WHERE book = ? AND id = ? AND NOT pasted",
            params![grounds.name(), self.book(&session.book_key())?.0, i64::from(id)],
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
        let sql = format!("SELECT book, standing = 'quoted', is_announced, id FROM rules own INDEXED BY standing_rules
             WHERE {} AND said_at < ?1 AND state = 'active'
             AND (SELECT project = ?2 AND place != ?3 FROM books WHERE books.id = own.book)
             AND NOT EXISTS (SELECT 1 FROM books b JOIN rules r ON r.book = b.id
                 WHERE b.project = ?2 AND r.id = own.id AND (b.place = ?3 AND NOT r.pasted
                     OR r.ended_at >= own.said_at AND (r.state = 'lifted' OR r.ended_by NOT NULL)))
             ORDER BY said_at DESC, position DESC LIMIT ?4", is_still_shown());
        let Session { id, started_at, location, .. } = session;
        let values = params![started_at, location.project, id.0.to_string(), limit];
        let found: Vec<(i64, bool, bool, i64)> = self.rows(&sql, values, |row| row.try_into())?;
        let sql = format!("SELECT {COLUMNS} FROM rules WHERE book = ? AND id = ?");
        let mut standing = Vec::new();
        for (book, is_quoted, is_announced, id) in found {
            if let Some(rule) = self.row(&sql, [book, id], rules::read)? {
                standing.push(StandingRule { book: BookId(book), rule, is_quoted, is_announced });
            }
        }
        Ok(standing)
    }

    /// The books of other sessions that may hold a standing rule for this one. It is a quick search,
    /// which leaves out a book until [`Ledger::refresh_checks`] has brought it up to date.
    pub fn standing_books(&self, session: &Session) -> Result<Vec<BookId>> {
        let sql =
            "SELECT book FROM rules INDEXED BY standing_rules CROSS JOIN books b ON b.id = book
                   WHERE standing NOT NULL AND said_at < ? AND project = ? AND compiled = ?
                   ORDER BY said_at DESC LIMIT 64";
        let values = params![session.started_at, session.location.project, crate::checks::REVISION];
        self.rows(sql, values, |row| row.get(0).map(BookId))
    }

    /// The statements of a session's book that the project's next session would be shown.
    pub fn standing_ids(&self, book: &Book) -> Result<Vec<Id>> {
        let sql = format!("SELECT id FROM rules WHERE book = ?3 AND {}", is_still_shown());
        let values = params![Micros::MAX, book.key.project(), book.id.0];
        self.rows(&sql, values, |row| row.get::<_, i64>(0).map(Id::from))
    }

    /// Notes that the user has been told of a standing rule.
    pub fn mark_announced(&self, standing: &StandingRule) -> Result<()> {
        let sql = "UPDATE rules SET is_announced = 1 WHERE book = ? AND id = ?";
        self.write(sql, [standing.book.0, standing.rule.item.id.into()]).map(drop)
    }
}
