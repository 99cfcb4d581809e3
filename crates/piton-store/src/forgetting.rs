//! Takes a user's words out of the ledger and the journal, beside the archive. Saved rules and rule
//! files stay: `piton rules drop` is for those.

use rusqlite::params;
use rusqlite::types::Value;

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

    /// Forgets the prompts that match with their statements, and whatever else of a session does:
    /// in one project, or in all.
    pub fn forget_matching(
        &self,
        project: Option<&str>,
        matches: &dyn Fn(&str) -> bool,
    ) -> Result<usize> {
        let in_project = "coalesce(project = ?1, 1)";
        let in_chat =
            format!("book IN (SELECT id FROM books WHERE kind = 'chat' AND {in_project})");
        let in_session = format!("session IN (SELECT id FROM sessions WHERE {in_project})");
        // Each statement takes the project, and then a key that was found.
        let delete = |table: &str, key: &str, text: &str, scope: &str| {
            let sql = format!("SELECT {key}, {text} FROM {table} WHERE {scope}");
            let keys = matching::<Value>(self, &sql, [project], matches)?;
            let sql = format!("DELETE FROM {table} WHERE {scope} AND {key} = ?2");
            keys.iter().try_for_each(|key| self.write(&sql, params![project, key]).map(drop))?;
            Result::Ok(keys)
        };
        let prompts = delete("prompts", "id", "text", &in_session)?;
        for id in &prompts {
            let sql = format!("DELETE FROM rules WHERE {in_chat} AND prompt = ?2");
            self.write(&sql, params![project, id])?;
        }
        delete("rules", "id", "context || text", &in_chat)?;
        delete("touches", "path", "path", &in_session)?;
        delete("errands", "rowid", "text", &in_session)?;
        delete("stops", "rowid", "deed || ' ' || rule_text", &in_session)?;
        let sql = format!(
            "SELECT id, turn_checks FROM sessions WHERE turn_checks NOT NULL AND {in_project}"
        );
        for id in matching::<i64>(self, &sql, [project], matches)? {
            self.write("UPDATE sessions SET turn_checks = NULL WHERE id = ?", [id])?;
        }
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
    values: impl rusqlite::Params,
    matches: &dyn Fn(&str) -> bool,
) -> Result<Vec<T>> {
    let keys = database.rows(sql, values, |row| {
        matches(row.get_ref(1)?.as_str()?).then(|| row.get(0)).transpose()
    })?;
    Ok(keys.into_iter().flatten().collect())
}

fn delete_matching(
    database: &Database,
    table: &str,
    text: &str,
    matches: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let rows =
        matching::<i64>(database, &format!("SELECT rowid, {text} FROM {table}"), [], matches)?;
    rows.into_iter().try_for_each(|row| {
        database.write(&format!("DELETE FROM {table} WHERE rowid = ?"), [row]).map(drop)
    })
}
