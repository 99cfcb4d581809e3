//! The ledger's copy of a team's rules, and the local changes that have yet to be sent.
//!
//! Rules are added and lifted as in any other book. A change is noticed from the rule's times, so no
//! hook has to know about teams.

use piton_core::checks::CheckOrigin;
use piton_core::display::abridged;
use piton_core::{Globs, Id, Item, Masked, Redactor};
use rusqlite::params;

use crate::readers::pack_ids;
use crate::{BookId, BookKey, Filing, Ledger, Micros, Result, RuleOrigin, RuleState, checks};

const JOINED: &str =
    "books b JOIN rules r ON r.book = b.id JOIN team_rules t ON t.book = b.id AND t.id = r.id
                      WHERE b.project = ?1 AND b.place = '' AND b.kind = 'team'";
const STAMP: &str = "max(r.said_at, coalesce(r.ended_at, 0))";
/// A notice quotes this many characters of a rule.
const MAX_QUOTE_LEN: usize = 60;

/// A rule as it passes between machines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedRule {
    /// `id` and `globs` together identify the rule.
    pub id: Id,
    /// The paths that the rule applies to, one glob per line.
    pub globs: String,
    /// Of two changes, the higher version wins. It is the time of the change, unless that is before
    /// the version that was changed.
    pub version: i64,
    /// Whether it is in force.
    pub is_active: bool,
    /// Its headings and lead-ins.
    pub context: String,
    /// Its words.
    pub text: String,
    /// The explicit checks, one per line, or `command` if they are derived from the text.
    pub checks: String,
    /// Who shared it.
    pub author: String,
}

impl SharedRule {
    /// The same rule without what `redactor` finds in it.
    #[must_use]
    pub fn redacted(&self, redactor: &dyn Redactor) -> Self {
        let checks =
            checks::decode_check_origin(&self.checks).map(|basis| basis.redacted(redactor));
        Self {
            context: redactor.redact(&self.context).into_owned(),
            text: redactor.redact(&self.text).into_owned(),
            checks: checks
                .map_or_else(|_| self.checks.clone(), |basis| checks::encode_check_origin(&basis)),
            ..self.clone()
        }
    }
}

/// A project's sync state with the team's database.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TeamLink {
    /// The project's local id.
    pub project: String,
    /// The project's name in the team's database.
    pub name: String,
    /// The id of the team's database.
    pub store: String,
    /// The sequence number of the last rule change that was read.
    pub rules_read: i64,
    /// The sequence number of the last erasure that was read.
    pub erasures_read: i64,
    /// When the last sync finished.
    pub synced_at: Micros,
}

impl Ledger {
    /// Every project that has synced.
    pub fn links(&self) -> Result<Vec<TeamLink>> {
        self.rows("SELECT * FROM team_links", [], |row| {
            Ok(TeamLink {
                project: row.get(0)?,
                name: row.get(1)?,
                store: row.get(2)?,
                rules_read: row.get(3)?,
                erasures_read: row.get(4)?,
                synced_at: row.get(5)?,
            })
        })
    }

    /// A project's sync state, if it has ever synced.
    pub fn link(&self, project: &str) -> Result<Option<TeamLink>> {
        Ok(self.links()?.into_iter().find(|link| link.project == project))
    }

    pub fn set_link(&self, link: &TeamLink) -> Result<()> {
        let TeamLink { project, name, store, rules_read, erasures_read, synced_at } = link;
        let values = params![project, name, store, rules_read, erasures_read, synced_at];
        self.write("REPLACE INTO team_links VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// Every project that has a book or a session.
    pub fn projects(&self) -> Result<Vec<String>> {
        let sql =
            "SELECT project FROM books WHERE project != '' UNION SELECT project FROM sessions";
        self.rows(sql, [], |row| row.get(0))
    }

    /// Notes who has put a rule into a team's book.
    pub fn set_author(&self, book_key: &BookKey, id: Id, author: &str) -> Result<()> {
        let sql = "INSERT INTO team_rules (book, id, author) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET author = ?3";
        self.write(sql, params![self.book(book_key)?.0, i64::from(id), author]).map(drop)
    }

    /// Retires the project's own copy of a rule that is now the team's, so that a lifting by the
    /// team ends it.
    pub fn supersede_saved(&self, project: &str, id: Id, now: Micros) -> Result<()> {
        let sql = "UPDATE rules SET state = 'superseded', ended_at = ? WHERE id = ? AND state = 'active'
                   AND book IN (SELECT id FROM books WHERE project = ? AND place = '' AND kind = 'saved')";
        self.write(sql, params![now, i64::from(id), project]).map(drop)
    }

    /// Who shared a rule.
    pub fn author(&self, book: BookId, id: Id) -> Result<Option<String>> {
        self.row(
            "SELECT author FROM team_rules WHERE book = ? AND id = ?",
            [book.0, id.into()],
            |row| row.get(0),
        )
    }

    /// The rules that the team lacks as they now are, each with its stamp.
    pub fn unsent_rules(&self, project: &str) -> Result<Vec<(SharedRule, Micros)>> {
        self.shared_rules(&format!("(t.stamp != {STAMP} OR NOT t.is_sent)"), [project])
    }

    fn shared_rules(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<(SharedRule, Micros)>> {
        let sql = format!(
            "SELECT r.id, b.name, iif(t.stamp = {STAMP}, t.version, max(t.version + 1, {STAMP})), r.state = 'active',
                 r.context, r.text, r.basis, t.author, {STAMP} FROM {JOINED} AND {condition} ORDER BY r.said_at"
        );
        self.rows(&sql, values, |row| {
            let rule = SharedRule {
                id: row.get::<_, i64>(0)?.into(),
                globs: row.get(1)?,
                version: row.get(2)?,
                is_active: row.get(3)?,
                context: row.get(4)?,
                text: row.get(5)?,
                checks: row.get(6)?,
                author: row.get(7)?,
            };
            Ok((rule, row.get(8)?))
        })
    }

    /// Notes that the team has a rule as it was at `stamp`.
    pub fn mark_sent(&self, project: &str, rule: &SharedRule, stamp: Micros) -> Result<()> {
        let sql = "UPDATE team_rules SET version = ?3, stamp = ?4, is_sent = 1 WHERE book = ?1 AND id = ?2 AND stamp <= ?4";
        let book = self.book(&team_book_key(project, rule))?;
        self.write(sql, [book.0, rule.id.into(), rule.version, stamp]).map(drop)
    }

    /// Applies the team's version of a rule. Returns whether that changed anything.
    ///
    /// It counts as said `now`, so that running sessions get it as news.
    pub fn receive_rule(&self, project: &str, rule: &SharedRule, now: Micros) -> Result<bool> {
        let rule = &rule.redacted(&*self.forgotten().texts(Some(project))?);
        let book_key = team_book_key(project, rule);
        let key = [self.book(&book_key)?.0, rule.id.into()];
        let known = |condition: &str| {
            let condition = format!("b.id = ?2 AND r.id = ?3 AND {condition}");
            Result::Ok(self.shared_rules(&condition, params![project, key[0], key[1]])?.pop())
        };
        // A change made here during the sync is the later one, and goes out next time.
        if known(&format!("t.stamp != {STAMP}"))?.is_some() {
            let sql =
                "UPDATE team_rules SET version = max(version, ?3) WHERE book = ?1 AND id = ?2";
            return self.write(sql, [key[0], key[1], rule.version]).map(|_| false);
        }
        let own = known("1")?.map(|(own, _)| own);
        if own.as_ref() == Some(rule) {
            return Ok(false);
        }
        self.write("DELETE FROM rules WHERE book = ? AND id = ?", key)?;
        let context = Masked::new(&rule.context).as_str().to_owned();
        let item = Item { id: rule.id, context, ..Item::declared(&Masked::new(&rule.text)) };
        // A later release may have checks that this one cannot read.
        let basis = checks::decode_check_origin(&rule.checks).unwrap_or(CheckOrigin::Command);
        self.add_rules(
            &Filing { book_key: &book_key, origin: RuleOrigin::Direct, basis, at: now },
            [&item],
        )?;
        if !rule.is_active {
            let sql = "UPDATE rules SET state = ?, ended_at = said_at WHERE book = ? AND id = ?";
            self.write(sql, params![RuleState::Lifted.name(), key[0], key[1]])?;
            if own.as_ref().is_some_and(|own| own.is_active) {
                self.announce_lifting(project, rule, now)?;
            }
        }
        let values = params![key[0], key[1], rule.author, rule.version, now];
        self.write("REPLACE INTO team_rules VALUES (?, ?, ?, ?, ?, 1)", values)?;
        Ok(rule.is_active || own.is_some())
    }

    /// A lifted rule is never sent to an agent again, not even to say so. If an agent may have it in
    /// its context, the user is told instead.
    fn announce_lifting(&self, project: &str, rule: &SharedRule, now: Micros) -> Result<()> {
        const DAY: Micros = 24 * 60 * 60 * 1_000_000;
        let sql = "SELECT 1 FROM sessions s JOIN readers r ON r.session = s.id
                   WHERE s.project = ? AND s.active_at > ? AND instr(r.rules, ?) > 0";
        let id = pack_ids([&rule.id.for_paths(Globs::parse(&rule.globs).patterns())]);
        if self.row(sql, params![project, now - DAY, id], |_| Ok(()))?.is_none() {
            return Ok(());
        }
        let notice = format!(
            "the team has lifted \"{}\", but an agent that was given it may follow it until you say so or it compacts (see: piton rules list)",
            abridged(Masked::new(&rule.text).as_str(), MAX_QUOTE_LEN)
        );
        self.add_notice(project, &notice)
    }

    /// Reverts changes that the team does not allow. A rule that never reached the team stays as
    /// the user's own.
    pub fn withdraw_rules(&self, project: &str, now: Micros) -> Result<()> {
        let books = self.books_in_reach(project, "", None)?;
        for (rule, _) in self.shared_rules("t.version = 0 AND r.state = 'active'", [project])? {
            let Some(book) = books.iter().find(|book| book.key == team_book_key(project, &rule))
            else {
                continue;
            };
            let Some(kept) = self.rule(book, rule.id)? else { continue };
            let book_key =
                BookKey::Saved { project: Some(project.into()), globs: Globs::parse(&rule.globs) };
            self.add_rules(
                &Filing { book_key: &book_key, origin: kept.origin, basis: kept.basis, at: now },
                [&kept.item],
            )?;
        }
        self.remove_shared(project, "1")
    }

    /// Takes out the rules that came from the team, as the folder is now another repository's.
    pub fn leave_team(&self, project: &str) -> Result<()> {
        self.remove_shared(project, "t.version != 0")
    }

    fn remove_shared(&self, project: &str, condition: &str) -> Result<()> {
        self.write(&format!("DELETE FROM rules WHERE (book, id) IN (SELECT b.id, r.id FROM {JOINED} AND {condition})"), [project])?;
        self.write(
            "DELETE FROM team_rules WHERE (book, id) NOT IN (SELECT book, id FROM rules)",
            [],
        )?;
        self.drop_derived()
    }

    /// Marks every shared rule as unsent, keeping its version.
    pub fn resend_rules(&self, project: &str) -> Result<()> {
        let sql = "UPDATE team_rules SET is_sent = 0 WHERE book IN (SELECT id FROM books WHERE project = ?)";
        self.write(sql, [project]).map(drop)
    }
}

fn team_book_key(project: &str, rule: &SharedRule) -> BookKey {
    BookKey::Team { project: project.to_owned(), globs: Globs::parse(&rule.globs) }
}
