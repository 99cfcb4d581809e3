//! Stores and reads rules.

use std::ops::RangeInclusive;

use piton_core::checks::CheckOrigin;
use piton_core::{Id, Item, Kind, Triage};
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use crate::{Book, BookId, BookKey, Ledger, Micros, Result, Session, checks};

/// The most saved and file rules that a project may have in one worktree.
pub const MAX_RULES: usize = 100_000;

pub(crate) const COLUMNS: &str = "id, state, kind, score, pinned, pasted, prompt, file, position, said_at, ended_at, context, text, basis, limits";

/// A restatement revives a rule and can raise its rank, unless it is pasted or older than the
/// rule's last change. It does not weaken the checks of a rule in force, unless it spells out its
/// own.
const WHEN_SAID_AGAIN: &str =
    "basis = iif(state = 'active' AND file IS NOT '' AND (excluded.basis = 'file'
        OR excluded.basis IN ('prompt', 'command') AND basis NOT IN ('prompt', 'command', 'file')), basis, excluded.basis),
    state = 'active', ended_at = NULL, ended_by = NULL, pasted = 0, said_at = excluded.said_at,
    position = excluded.position, prompt = excluded.prompt, file = excluded.file,
    kind = iif(excluded.score > score, excluded.kind, kind), score = max(score, excluded.score),
    pinned = max(pinned, excluded.pinned)
    WHERE NOT excluded.pasted AND excluded.said_at > max(said_at, coalesce(ended_at, 0))";

/// Whether a rule is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleState {
    /// The rule is in force.
    Active,
    /// The user dropped the rule.
    Lifted,
    /// Something took the rule's place.
    Superseded,
}

impl RuleState {
    /// The name in JSON output and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Lifted => "lifted",
            Self::Superseded => "superseded",
        }
    }
}

/// Where a rule came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleOrigin {
    /// The prompt with this id.
    Prompt(Id),
    /// A file that was copied once, and is not followed.
    Copied(String),
    /// The agent saved it. This is stored as an empty file name.
    Agent,
    /// The rule file of its book, or else a command.
    Direct,
}

/// A stored rule.
#[derive(Clone, Debug)]
pub struct Rule {
    pub item: Item,
    pub state: RuleState,
    pub origin: RuleOrigin,
    /// When it was last said or first read.
    pub said_at: Micros,
    /// When it was lifted or superseded.
    pub ended_at: Option<Micros>,
    /// Where its checks come from.
    pub basis: CheckOrigin,
    /// The rule that it makes an exception to.
    pub limits: Option<Id>,
}

/// Where to store items, and where they came from.
#[derive(Clone, Debug)]
pub struct Filing<'a> {
    pub book_key: &'a BookKey,
    pub origin: RuleOrigin,
    /// Where their checks come from.
    pub basis: CheckOrigin,
    /// When the items were said.
    pub at: Micros,
}

pub(crate) fn read(row: &Row<'_>) -> rusqlite::Result<Rule> {
    let state = match row.get_ref(1)?.as_str()? {
        "active" => RuleState::Active,
        "lifted" => RuleState::Lifted,
        _ => RuleState::Superseded,
    };
    let kind = Kind::from_name(row.get_ref(2)?.as_str()?).ok_or(FromSqlError::InvalidType)?;
    let origin = match (row.get::<_, Option<i64>>(6)?, row.get::<_, Option<String>>(7)?) {
        (Some(prompt), _) => RuleOrigin::Prompt(prompt.into()),
        (None, Some(file)) if file.is_empty() => RuleOrigin::Agent,
        (None, Some(file)) => RuleOrigin::Copied(file),
        (None, None) => RuleOrigin::Direct,
    };
    let item = Item {
        id: row.get::<_, i64>(0)?.into(),
        triage: Triage { kind, score: row.get(3)?, pinned: row.get(4)? },
        pasted: row.get(5)?,
        position: row.get(8)?,
        context: row.get(11)?,
        text: row.get(12)?,
    };
    let basis = checks::decode_check_origin(row.get_ref(13)?.as_str()?)?;
    let limits = row.get::<_, Option<i64>>(14)?.map(Id::from);
    Ok(Rule { item, state, origin, said_at: row.get(9)?, ended_at: row.get(10)?, basis, limits })
}

/// Sorts a rule file's rules by line, and any other book's by time.
fn in_order(book: &Book, mut rules: Vec<Rule>) -> Vec<Rule> {
    let is_file = matches!(book.key, BookKey::File { .. });
    rules.sort_by_cached_key(|rule| (if is_file { 0 } else { rule.said_at }, rule.item.position));
    rules
}

impl Ledger {
    /// Stores items as rules, and returns those that are pinned now and were not before.
    ///
    /// The book keeps one rule for an id. Said again later, the rule is in force again even if it
    /// was lifted; words from before the lifting, or pasted ones, change nothing.
    pub fn add_rules<'a>(
        &self,
        filing: &Filing<'_>,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Result<Vec<&'a Item>> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Ok(Vec::new());
        }
        let book = self.book(filing.book_key)?;
        let is_pinned = |item: &Item| {
            let sql =
                "SELECT 1 FROM rules WHERE book = ? AND id = ? AND pinned AND state = 'active'";
            self.row(sql, [book.0, item.id.into()], |_| Ok(())).map(|row| row.is_some())
        };
        let forgotten = self.forgotten().texts(Some(filing.book_key.project()))?;
        let filing = &Filing { basis: filing.basis.redacted(&*forgotten), ..filing.clone() };
        let mut newly_pinned = Vec::new();
        for item in items {
            let was_pinned = item.triage.pinned && is_pinned(item)?;
            let kept = item.redacted(&*forgotten);
            if let Some(basis) =
                self.insert(book, &kept, filing, RuleState::Active, WHEN_SAID_AGAIN)?
            {
                self.replace_checks(book, &kept, &basis)?;
                if item.triage.pinned && !was_pinned {
                    newly_pinned.push(item);
                }
            }
        }
        self.mark_changed(book, filing)?;
        Ok(newly_pinned)
    }

    /// Upserts a rule. Returns the origin of its checks, if the rule was added or changed.
    pub(crate) fn insert(
        &self,
        book: BookId,
        item: &Item,
        filing: &Filing<'_>,
        state: RuleState,
        on_conflict: &str,
    ) -> Result<Option<CheckOrigin>> {
        let (prompt, file) = match &filing.origin {
            RuleOrigin::Prompt(id) => (Some(i64::from(*id)), None),
            RuleOrigin::Copied(file) => (None, Some(file.as_str())),
            RuleOrigin::Agent => (None, Some("")),
            RuleOrigin::Direct => (None, None),
        };
        let Item { id, context, text, position, triage: Triage { kind, score, pinned }, pasted } =
            item;
        let sql = format!(
            "INSERT INTO rules (book, id, state, kind, score, pinned, pasted, prompt, file, position,
                 first_said_at, said_at, context, text, basis)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?11, ?12, ?13, ?14)
             ON CONFLICT DO UPDATE SET {on_conflict} RETURNING basis"
        );
        let (id, state, kind) = (i64::from(*id), state.name(), kind.name());
        let values = params![
            book.0,
            id,
            state,
            kind,
            score,
            pinned,
            pasted,
            prompt,
            file,
            position,
            filing.at,
            context,
            text,
            checks::encode_check_origin(&filing.basis)
        ];
        self.lock()?;
        self.row(&sql, values, |row| checks::decode_check_origin(row.get_ref(0)?.as_str()?))
    }

    pub(crate) fn mark_changed(&self, book: BookId, filing: &Filing<'_>) -> Result<()> {
        self.write(
            "UPDATE books SET changed_at = max(changed_at, ?) WHERE id = ?",
            [filing.at, book.0],
        )
        .map(drop)
    }

    /// How many rules count towards [`MAX_RULES`].
    pub fn count_rules(&self, project: &str, worktree: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM books b JOIN rules r ON r.book = b.id
                   WHERE b.project = ? AND b.place IN ('', ?) AND r.state = 'active'";
        Ok(self.row(sql, [project, worktree], |row| row.get::<_, u32>(0))?.unwrap_or(0) as usize)
    }

    /// Every rule of a book, whatever its state.
    pub fn rules(&self, book: &Book) -> Result<Vec<Rule>> {
        Ok(in_order(
            book,
            self.rows(&format!("SELECT {COLUMNS} FROM rules WHERE book = ?"), [book.id.0], read)?,
        ))
    }

    /// The rules of a book with an id in the range, whatever their state.
    pub fn rules_with_id(&self, book: &Book, ids: &RangeInclusive<Id>) -> Result<Vec<Rule>> {
        let sql = format!("SELECT {COLUMNS} FROM rules WHERE book = ? AND id BETWEEN ? AND ?");
        self.rows(&sql, [book.id.0, (*ids.start()).into(), (*ids.end()).into()], read)
    }

    /// One rule of a book, whatever its state.
    pub fn rule(&self, book: &Book, id: Id) -> Result<Option<Rule>> {
        Ok(self.rules_with_id(book, &(id..=id))?.pop())
    }

    /// The statements of a session that make an exception to a rule, oldest first.
    pub fn exceptions_to(&self, session: &Session, rule: Id) -> Result<Vec<Rule>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM rules WHERE limits = ? AND state = 'active' AND book IN
                 (SELECT id FROM books WHERE project = ? AND place = ? AND kind = 'chat')
             ORDER BY said_at"
        );
        let values = params![i64::from(rule), session.location.project, session.id.0.to_string()];
        self.rows(&sql, values, read)
    }

    /// Lets a quiet rule or written check pause again, and starts its count of overrides anew.
    pub fn wake_rule(&self, project: &str, id: Id) -> Result<()> {
        let values = params![project, i64::from(id)];
        let sql = "DELETE FROM rule_marks WHERE project = ? AND rule = ? AND mark = 'quiet'";
        if self.write(sql, values)? > 0 {
            let sql = "DELETE FROM pauses WHERE rule = ?2
                       AND session IN (SELECT id FROM sessions WHERE project = ?1)";
            self.write(sql, values)?;
        }
        Ok(())
    }

    /// The ids of a book's rules.
    pub fn rule_ids(&self, book: &Book) -> Result<Vec<Id>> {
        self.rows("SELECT id FROM rules WHERE book = ?", [book.id.0], |row| {
            row.get::<_, i64>(0).map(Id::from)
        })
    }

    /// A book's active rules from after `since`, but for those whose id is not wanted.
    pub fn active_rules(
        &self,
        book: &Book,
        since: Micros,
        is_wanted: impl Fn(Id) -> bool,
    ) -> Result<Vec<Rule>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM rules WHERE book = ? AND state = 'active' AND said_at > ?"
        );
        let mut rules = Vec::new();
        self.rows(&sql, [book.id.0, since], |row| {
            if is_wanted(row.get::<_, i64>(0)?.into()) {
                rules.push(read(row)?);
            }
            Ok(())
        })?;
        Ok(in_order(book, rules))
    }

    /// Whether a rule is saved for all work in the project, or in every project.
    pub fn is_saved(&self, project: &str, id: Id) -> Result<bool> {
        let sql = "SELECT 1 FROM books b JOIN rules r ON r.book = b.id WHERE b.project IN ('', ?)
                   AND b.place = '' AND b.kind IN ('saved', 'team') AND b.name = '' AND r.id = ? AND r.state = 'active'
                   AND r.file IS NOT ''";
        Ok(self.row(sql, params![project, i64::from(id)], |_| Ok(()))?.is_some())
    }
}
