//! Takes a user's words out of the ledger and the journal, beside the archive. Saved rules and rule
//! files stay: `piton rules drop` is for those.

use rusqlite::params;

use crate::database::Database;
use crate::{Journal, Ledger, Result};

impl Ledger {
    /// Forgets all that was said in a session.
    pub fn forget_session(&self, name: &str) -> Result<usize> {
        let Some(session) = self.session(name)? else { return Ok(0) };
        let book = self.book(&session.shelf())?;
        self.write("DELETE FROM rules WHERE book = ?", [book.0])?;
        for table in ["errands", "stops", "touches", "readers"] {
            self.write(&format!("DELETE FROM {table} WHERE session = ?"), [session.id.0])?;
        }
        self.write(
            "UPDATE sessions SET turn_checks = NULL, behind = 0 WHERE id = ?",
            [session.id.0],
        )?;
        let prompts = self.write("DELETE FROM prompts WHERE session = ?", [session.id.0])?;
        self.drop_derived().map(|()| prompts)
    }

    /// Forgets the prompts that match with their statements, and whatever else of a session does.
    pub fn forget_matching(&self, matches: &dyn Fn(&str) -> bool) -> Result<usize> {
        let in_chat = "book IN (SELECT id FROM books WHERE kind = 'chat')";
        let prompts = matching::<i64>(self, "SELECT id, text FROM prompts", matches)?;
        for id in &prompts {
            self.write(&format!("DELETE FROM rules WHERE prompt = ? AND {in_chat}"), [id])?;
            self.write("DELETE FROM prompts WHERE id = ?", [id])?;
        }
        for id in matching::<i64>(
            self,
            &format!("SELECT id, context || text FROM rules WHERE {in_chat}"),
            matches,
        )? {
            self.write(&format!("DELETE FROM rules WHERE id = ? AND {in_chat}"), [id])?;
        }
        for path in matching::<String>(self, "SELECT path, path FROM touches", matches)? {
            self.write("DELETE FROM touches WHERE path = ?", [path])?;
        }
        for id in matching::<i64>(
            self,
            "SELECT id, turn_checks FROM sessions WHERE turn_checks NOT NULL",
            matches,
        )? {
            self.write("UPDATE sessions SET turn_checks = NULL WHERE id = ?", [id])?;
        }
        delete_matching(self, "errands", "text", matches)?;
        delete_matching(self, "stops", "deed || ' ' || rule_text", matches)?;
        self.drop_derived().map(|()| prompts.len())
    }

    pub(crate) fn drop_derived(&self) -> Result<()> {
        for table in ["checks", "terms", "names"] {
            self.write(
                &format!(
                    "DELETE FROM {table} WHERE (book, rule) NOT IN (SELECT book, id FROM rules)"
                ),
                [],
            )?;
        }
        self.write("DELETE FROM vectors WHERE rule NOT IN (SELECT id FROM rules)", []).map(drop)
    }
}

impl Journal {
    /// Forgets the prompts and plans of some sessions, and any other that matches. A session that
    /// is still running is cut afresh.
    pub fn forget(&self, sessions: &[String], matches: &dyn Fn(&str) -> bool) -> Result<()> {
        let database = self.database();
        database.change(|| {
            for session in sessions {
                for table in ["prompts", "plans"] {
                    let sql = format!("DELETE FROM {table} WHERE thread IN (SELECT thread FROM thread_names WHERE session = ?)");
                    database.write(&sql, params![session])?;
                }
            }
            delete_matching(database, "prompts", "text", matches)?;
            let texts = "(SELECT coalesce(group_concat(value, char(10)), '') FROM json_tree(plan) WHERE type = 'text')";
            delete_matching(database, "plans", texts, matches)
        })?;
        database.scrub()
    }
}

/// The first column of the rows whose second matches.
fn matching<T: rusqlite::types::FromSql>(
    database: &Database,
    sql: &str,
    matches: &dyn Fn(&str) -> bool,
) -> Result<Vec<T>> {
    let keys = database
        .rows(sql, [], |row| matches(row.get_ref(1)?.as_str()?).then(|| row.get(0)).transpose())?;
    Ok(keys.into_iter().flatten().collect())
}

fn delete_matching(
    database: &Database,
    table: &str,
    text: &str,
    matches: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let rows = matching::<i64>(database, &format!("SELECT rowid, {text} FROM {table}"), matches)?;
    rows.into_iter().try_for_each(|row| {
        database.write(&format!("DELETE FROM {table} WHERE rowid = ?"), [row]).map(drop)
    })
}
