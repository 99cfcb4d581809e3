//! Rules: filing, reading and lifting them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use piton_core::{Id, Item, Kind, Triage};
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use crate::{Book, BookId, FileFacts, Given, Ledger, Micros, Result, Shelf};

/// The most saved and file rules that a project may have in one worktree.
pub const MAX_RULES: usize = 100_000;

const COLUMNS: &str = "id, state, kind, score, pinned, pasted, prompt, file, position, said_at, ended_at, context, text";

/// Whether a rule is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is.
    Active,
    /// The user dropped it.
    Lifted,
    /// Something took its place.
    Superseded,
}

impl State {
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
pub enum Origin {
    /// A prompt.
    Prompt(Id),
    /// A file that was copied once, and is not followed.
    Copied(String),
    /// Its book's file, or else a command.
    Direct,
}

/// A stored rule.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its words and rank.
    pub item: Item,
    /// Whether it is in force.
    pub state: State,
    /// Where it came from.
    pub origin: Origin,
    /// When it was last said or first read.
    pub said_at: Micros,
    /// When it was lifted or superseded.
    pub ended_at: Option<Micros>,
}

/// How to file items.
#[derive(Clone, Debug)]
pub struct Filing<'a> {
    /// The book.
    pub shelf: &'a Shelf,
    /// Their source.
    pub origin: Origin,
    /// When they were said.
    pub at: Micros,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Rule> {
    let state = match row.get_ref(1)?.as_str()? {
        "active" => State::Active,
        "lifted" => State::Lifted,
        _ => State::Superseded,
    };
    let kind = Kind::from_name(row.get_ref(2)?.as_str()?).ok_or(FromSqlError::InvalidType)?;
    let origin = match (row.get::<_, Option<i64>>(6)?, row.get(7)?) {
        (Some(prompt), _) => Origin::Prompt(prompt.into()),
        (None, Some(file)) => Origin::Copied(file),
        (None, None) => Origin::Direct,
    };
    let item = Item {
        id: row.get::<_, i64>(0)?.into(),
        triage: Triage { kind, score: row.get(3)?, pinned: row.get(4)? },
        pasted: row.get(5)?,
        position: row.get(8)?,
        context: row.get(11)?,
        text: row.get(12)?,
    };
    Ok(Rule { item, state, origin, said_at: row.get(9)?, ended_at: row.get(10)? })
}

/// Files by line, and everything else by time.
fn in_order(book: &Book, mut rules: Vec<Rule>) -> Vec<Rule> {
    let is_file = matches!(book.shelf, Shelf::File { .. });
    rules.sort_by_cached_key(|rule| (if is_file { 0 } else { rule.said_at }, rule.item.position));
    rules
}

impl Ledger {
    /// Files items, and returns those that are pinned now and were not before.
    ///
    /// The book keeps one rule for an id. Said again later, the rule is in force again even if it was
    /// lifted; words from before the lifting, or pasted ones, change nothing.
    pub fn add_rules<'a>(
        &self,
        filing: &Filing<'_>,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Result<Vec<&'a Item>> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Ok(Vec::new());
        }
        let book = self.book(filing.shelf)?;
        let is_pinned = |item: &Item| {
            let sql =
                "SELECT 1 FROM rules WHERE book = ? AND id = ? AND pinned AND state = 'active'";
            self.row(sql, [book.0, item.id.into()], |_| Ok(())).map(|row| row.is_some())
        };
        let mut newly_pinned = Vec::new();
        for item in items {
            let was_pinned = item.triage.pinned && is_pinned(item)?;
            let on_conflict = "UPDATE SET state = 'active', ended_at = NULL, said_at = ?11, position = ?10,
                prompt = ?8, file = ?9, pasted = 0, kind = iif(?5 > score, ?4, kind), score = max(score, ?5),
                pinned = max(pinned, ?6)
                WHERE NOT ?7 AND ?11 > max(said_at, coalesce(ended_at, 0))";
            if self.insert(book, item, filing, State::Active, on_conflict)?
                && item.triage.pinned
                && !was_pinned
            {
                newly_pinned.push(item);
            }
        }
        self.mark_changed(book, filing)?;
        Ok(newly_pinned)
    }

    /// Makes a file's book match the file. What the user lifted, in any worktree, stays lifted.
    pub fn replace_file(
        &self,
        shelf: &Shelf,
        facts: &FileFacts,
        items: &[Item],
        now: Micros,
    ) -> Result<Book> {
        let book = self.book(shelf)?;
        let ids = |sql: &str, params: &[&dyn rusqlite::ToSql]| -> Result<HashSet<Id>> {
            Ok(self
                .rows(sql, params, |row| row.get::<_, i64>(0).map(Id::from))?
                .into_iter()
                .collect())
        };
        let mut gone =
            ids("SELECT id FROM rules WHERE book = ? AND state = 'active'", params![book.0])?;
        let lifted = ids(
            "SELECT r.id FROM books b JOIN rules r ON r.book = b.id
             WHERE b.project = ? AND b.kind = 'file' AND b.place != (SELECT place FROM books WHERE id = ?)
                 AND r.state = 'lifted'",
            params![shelf.project(), book.0],
        )?;
        let filing = Filing { shelf, origin: Origin::Direct, at: now };
        let mut has_news = false;
        let mut seen = HashSet::new();
        for item in items.iter().filter(|item| seen.insert(item.id)) {
            has_news |= !gone.remove(&item.id);
            let state = if lifted.contains(&item.id) { State::Lifted } else { State::Active };
            let on_conflict = "UPDATE SET kind = ?4, score = ?5, pinned = ?6, position = ?10, context = ?12, text = ?13";
            self.insert(book, item, &filing, state, on_conflict)?;
        }
        for id in gone {
            self.write("DELETE FROM rules WHERE book = ? AND id = ?", [book.0, id.into()])?;
        }
        if has_news {
            self.mark_changed(book, &filing)?;
        }
        self.describe_file(book, facts)
    }

    fn insert(
        &self,
        book: BookId,
        item: &Item,
        filing: &Filing<'_>,
        state: State,
        on_conflict: &str,
    ) -> Result<bool> {
        let (prompt, file) = match &filing.origin {
            Origin::Prompt(id) => (Some(i64::from(*id)), None),
            Origin::Copied(file) => (None, Some(file)),
            Origin::Direct => (None, None),
        };
        let Item { id, context, text, position, triage: Triage { kind, score, pinned }, pasted } =
            item;
        let sql = format!(
            "INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?11, NULL, ?12, ?13)
             ON CONFLICT DO {on_conflict}"
        );
        let (id, state, kind) = (i64::from(*id), state.name(), kind.name());
        let values = params![
            book.0, id, state, kind, score, pinned, pasted, prompt, file, position, filing.at,
            context, text
        ];
        Ok(self.write(&sql, values)? > 0)
    }

    fn mark_changed(&self, book: BookId, filing: &Filing<'_>) -> Result<()> {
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

    /// The ids of a book's rules.
    pub fn rule_ids(&self, book: &Book) -> Result<Vec<Id>> {
        self.rows("SELECT id FROM rules WHERE book = ?", [book.id.0], |row| {
            row.get::<_, i64>(0).map(Id::from)
        })
    }

    /// A book's active rules from after `since`, but for those in `given`.
    pub fn undelivered(&self, book: &Book, given: &Given, since: Micros) -> Result<Vec<Rule>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM rules WHERE book = ? AND state = 'active' AND said_at > ?"
        );
        let rules = self.rows(&sql, [book.id.0, since], |row| {
            let is_given = given.rules.contains(&row.get::<_, i64>(0)?.into());
            if is_given { Ok(None) } else { read(row).map(Some) }
        })?;
        Ok(in_order(book, rules.into_iter().flatten().collect()))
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
