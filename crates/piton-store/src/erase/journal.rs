//! Takes text and sessions out of the proxy's journal. A history that loses its plan is cut afresh.

use piton_core::Redactor;
use piton_core::cut::Plan;
use piton_core::forgotten::MARKER;
use rusqlite::params;
use serde_json::Value;

use crate::{Journal, Result};

/// A condition on a row's thread. `?1` is a JSON list of sessions' names, or NULL for every thread.
const IN_SESSIONS: &str = "(?1 IS NULL OR thread IN
    (SELECT thread FROM thread_names WHERE session IN (SELECT value FROM json_each(?1))))";

impl Journal {
    /// Replaces what `redactor` finds in the prompts of some sessions or of all, and deletes the
    /// plans in which it finds anything. Returns how many prompts changed.
    pub(crate) fn redact(
        &self,
        sessions: Option<&[String]>,
        redactor: &dyn Redactor,
    ) -> Result<usize> {
        let database = self.database();
        let sessions = sessions.map(json_list);
        database.change(|| {
            database.lock()?;
            let sql = format!("SELECT id, text FROM prompts WHERE {IN_SESSIONS}");
            let prompts = super::redacted_rows::<i64>(database, &sql, [&sessions], redactor)?;
            for (id, text) in &prompts {
                if text == MARKER {
                    database.write("DELETE FROM prompts WHERE id = ?", [id])?;
                } else {
                    database
                        .write("UPDATE prompts SET text = ? WHERE id = ?", params![text, id])?;
                }
            }
            let sql = format!("SELECT rowid, plan FROM plans WHERE {IN_SESSIONS}");
            let plans = database.rows(&sql, [&sessions], |row| {
                Ok((row.get::<_, i64>(0)?, plan_matches(row.get_ref(1)?.as_str()?, redactor)))
            })?;
            for (row, _) in plans.into_iter().filter(|&(_, matches)| matches) {
                database.write("DELETE FROM plans WHERE rowid = ?", [row])?;
            }
            Ok(prompts.len())
        })
    }

    pub(super) fn delete_plans(&self, sessions: &[String]) -> Result<()> {
        self.delete_from("plans", sessions)
    }

    pub(super) fn delete_sessions(&self, sessions: &[String]) -> Result<()> {
        self.delete_plans(sessions)?;
        self.delete_from("prompts", sessions)
    }

    fn delete_from(&self, table: &str, sessions: &[String]) -> Result<()> {
        let database = self.database();
        let sql = format!("DELETE FROM {table} WHERE {IN_SESSIONS}");
        database.change(|| database.write(&sql, [json_list(sessions)]).map(drop))
    }
}

/// Whether `redactor` finds anything in the texts of a plan, which is given as JSON.
pub fn plan_matches(json: &str, redactor: &dyn Redactor) -> bool {
    serde_json::from_str::<Plan>(json).is_ok_and(|plan| plan.quotes(redactor))
}

/// A session's [state](Journal::session_state) without what `redactor` finds in its prompts, if it
/// finds anything.
pub fn redact_state(state: &str, redactor: &dyn Redactor) -> Option<String> {
    let mut threads = serde_json::from_str::<Vec<Value>>(state).ok()?;
    let mut has_changed = false;
    for thread in &mut threads {
        for prompt in thread.get_mut("prompts")?.as_array_mut()? {
            let Some(Value::String(text)) = prompt.get_mut(2) else { continue };
            has_changed |= redactor.matches(text);
            *text = redactor.redact(text).into_owned();
        }
    }
    if has_changed { Some(Value::from(threads).to_string()) } else { None }
}

fn json_list(names: &[String]) -> String {
    Value::from(names).to_string()
}
