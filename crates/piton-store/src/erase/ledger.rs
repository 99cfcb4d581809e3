//! Takes text and sessions out of the ledger. The caller commits.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use piton_core::checks::Turn;
use piton_core::forgotten::MARKER;
use piton_core::secrets::{self, Redaction};
use piton_core::{Id, Item, Redactor};
use rusqlite::params;

use super::{ChangedRule, Erased};
use crate::rules::{self, COLUMNS};
use crate::{
    Book, BookKey, Ledger, Micros, Result, Rule, RuleOrigin, RuleState, Session, SessionId, checks,
};

/// SQL condition: the row belongs to the project `?1`, or `?1` is NULL.
const IN_PROJECT: &str = "coalesce(project = ?1, 1)";
/// SQL condition: the row's session belongs to the project `?1`, or `?1` is NULL.
const IN_SESSION: &str = "session IN (SELECT id FROM sessions WHERE coalesce(project = ?1, 1))";

/// A prompt's original text, and the redactions to apply to it.
struct RedactedPrompt {
    text: String,
    redactions: Vec<Redaction>,
}

impl RedactedPrompt {
    fn is_erased(&self) -> bool {
        secrets::apply(&self.text, &self.redactions) == MARKER
    }

    /// Applies the prompt's redactions to a piece of it. A secret that spans two statements would
    /// not be recognised in either alone.
    fn redact_piece(&self, piece: &str) -> String {
        let Some(start) = self.text.find(piece) else { return piece.to_owned() };
        let end = start + piece.len();
        let mut within = Vec::new();
        for Redaction { range, marker } in &self.redactions {
            if range.start < end && start < range.end {
                let range = range.start.max(start) - start..range.end.min(end) - start;
                within.push(Redaction { range, marker });
            }
        }
        secrets::apply(piece, &within).into_owned()
    }

    fn redact_item(&self, item: &Item) -> Item {
        if self.is_erased() {
            return Item { context: String::new(), text: MARKER.into(), ..item.clone() };
        }
        let context = Vec::from_iter(item.context.lines().map(|line| self.redact_piece(line)));
        Item { context: context.join("\n"), text: self.redact_piece(&item.text), ..item.clone() }
    }
}

impl Ledger {
    /// Replaces what `redactor` finds, in one project or in all. Prompts and rules keep their ids
    /// and their other words. One of which nothing is left is deleted.
    pub(crate) fn redact(&self, project: Option<&str>, redactor: &dyn Redactor) -> Result<Erased> {
        self.lock()?;
        let prompts = self.redact_prompts(project, redactor)?;
        let mut erased = Erased { prompts: prompts.len(), ..Erased::default() };
        for book in self.books_of(project)? {
            let mut has_changed = self.redact_check_entries(book.id, redactor)?;
            if has_changed && let BookKey::File { path, .. } = &book.key {
                erased.files.insert(path.clone());
            }
            for rule in self.rules(&book)? {
                let prompt = match rule.origin {
                    RuleOrigin::Prompt(id) => prompts.get(&id),
                    _ => None,
                };
                let cut = prompt.map_or(Cow::Borrowed(&rule.item), |prompt| {
                    Cow::Owned(prompt.redact_item(&rule.item))
                });
                let item = cut.redacted(redactor);
                let basis = rule.basis.redacted(redactor);
                if *item != rule.item || basis != rule.basis {
                    let redacted = Rule { item: item.into_owned(), basis, ..rule.clone() };
                    self.store_redacted(&book, &redacted)?;
                    erased.note_rule(&book, &rule, &redacted);
                    has_changed = true;
                }
            }
            if has_changed {
                self.recompile(&book)?;
            }
        }
        for (table, text, scope) in [
            ("stops", "deed", IN_SESSION),
            ("stops", "rule_text", IN_SESSION),
            ("errands", "text", IN_SESSION),
            ("agent_words", "text", IN_SESSION),
            ("agent_words", "answer", IN_SESSION),
            ("todos", "text", IN_SESSION),
            ("notices", "text", IN_PROJECT),
        ] {
            let sql = format!("SELECT rowid, {text} FROM {table} WHERE {scope}");
            for (row, redacted) in super::redacted_rows::<i64>(self, &sql, [project], redactor)? {
                let sql = format!("UPDATE {table} SET {text} = ? WHERE rowid = ?");
                self.write(&sql, params![redacted, row])?;
            }
        }
        for (table, text) in [("touches", "path"), ("steps", "step")] {
            let sql = format!("SELECT {text}, {text} FROM {table} WHERE {IN_SESSION}");
            for (old, _) in super::redacted_rows::<String>(self, &sql, [project], redactor)? {
                let sql = format!("DELETE FROM {table} WHERE {IN_SESSION} AND {text} = ?2");
                self.write(&sql, params![project, old])?;
            }
        }
        self.drop_derived().map(|()| erased)
    }

    fn redact_prompts(
        &self,
        project: Option<&str>,
        redactor: &dyn Redactor,
    ) -> Result<HashMap<Id, RedactedPrompt>> {
        let mut prompts = HashMap::new();
        self.visit(
            &format!("SELECT id, text FROM prompts WHERE {IN_SESSION}"),
            [project],
            |row| {
                let text: String = row.get(1)?;
                let redactions = redactor.find(&text);
                if !redactions.is_empty() {
                    prompts
                        .insert(row.get::<_, i64>(0)?.into(), RedactedPrompt { text, redactions });
                }
                Ok(true)
            },
        )?;
        for (&id, prompt) in &prompts {
            let id = i64::from(id);
            if prompt.is_erased() {
                self.write("DELETE FROM prompts WHERE id = ?", [id])?;
            } else {
                let text = secrets::apply(&prompt.text, &prompt.redactions);
                self.write("UPDATE prompts SET text = ? WHERE id = ?", params![text, id])?;
            }
        }
        Ok(prompts)
    }

    fn store_redacted(&self, book: &Book, Rule { item, basis, .. }: &Rule) -> Result<()> {
        let book_id = book.id.0;
        let id = i64::from(item.id);
        self.write("DELETE FROM vectors WHERE rule = ?", [id])?;
        let sql = format!("UPDATE stops SET rule_text = ?2 WHERE {IN_SESSION} AND rule = ?3");
        let project = Some(book.key.project()).filter(|project| !project.is_empty());
        self.write(&sql, params![project, item.full_text(), id])?;
        self.write(
            "UPDATE rules SET context = ?, text = ?, basis = ? WHERE book = ? AND id = ?",
            params![item.context, item.text, checks::encode_check_origin(basis), book_id, id],
        )?;
        if item.text == MARKER {
            let sql = match book.key {
                // A later time marks it as changed, so that the team's copy is replaced.
                BookKey::Team { .. } => {
                    "UPDATE rules SET state = 'lifted', ended_at = max(said_at, coalesce(ended_at, 0)) + 1 WHERE book = ? AND id = ?"
                }
                _ => "DELETE FROM rules WHERE book = ? AND id = ?",
            };
            self.write(sql, [book_id, id])?;
        }
        Ok(())
    }

    /// Derives a book's checks anew, and for a session's book those of the running turn.
    fn recompile(&self, book: &Book) -> Result<()> {
        self.refresh_checks(&Book { compiled: 0, ..book.clone() })?;
        let BookKey::Chat { session, .. } = book.key else { return Ok(()) };
        let sql = format!(
            "SELECT {COLUMNS} FROM rules WHERE book = ? AND ended_by IS NULL
             AND said_at >= (SELECT turn_at FROM sessions WHERE id = ?) ORDER BY said_at, position"
        );
        let latest = self.rows(&sql, [book.id.0, session.0], rules::read)?;
        let sql = "SELECT turn_at FROM sessions WHERE id = ? AND turn_checks NOT NULL";
        let Some(turn_at) = self.row(sql, [session.0], |row| row.get(0))? else { return Ok(()) };
        self.amend_turn(session, turn_at, |turn| {
            let mut rebuilt = Turn::default();
            for said in latest.chunk_by(|one, next| one.said_at == next.said_at) {
                let checks = Turn::of(said.iter().map(|rule| &rule.item));
                match said[0].said_at {
                    at if at == turn_at => rebuilt = checks,
                    at => rebuilt.add(checks, at),
                }
            }
            rebuilt.keep_consent_of(turn);
            *turn = rebuilt;
        })
    }

    /// Deletes all that was said in a session, also from its forks. What it saved for the project
    /// stays.
    pub(super) fn erase_session(&self, session: &Session) -> Result<Erased> {
        let mut erased = Erased::default();
        let project = &session.location.project;
        let sql = "SELECT id FROM prompts WHERE session = ?";
        let prompts = self.rows(sql, [session.id.0], |row| row.get::<_, i64>(0).map(Id::from))?;
        let prompts = BTreeSet::from_iter(prompts);
        for book in self.books_of(Some(project))? {
            for rule in self.rules(&book)? {
                let was_said_in_it = book.key == session.book_key()
                    || matches!(rule.origin, RuleOrigin::Prompt(id) if prompts.contains(&id));
                if !was_said_in_it {
                    continue;
                }
                if matches!(book.key, BookKey::Chat { .. }) {
                    let item =
                        Item { context: String::new(), text: MARKER.into(), ..rule.item.clone() };
                    let gone = Rule { item, ..rule.clone() };
                    self.store_redacted(&book, &gone)?;
                    erased.note_rule(&book, &rule, &gone);
                } else if rule.state == RuleState::Active {
                    erased.saved_rules_kept += 1;
                }
            }
        }
        // A fork's copies have the times of the originals.
        for (table, key) in [("agent_words", "at, digest"), ("todos", "changed_at, name")] {
            let sql = format!(
                "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE session = ?)"
            );
            self.write(&sql, [session.id.0])?;
        }
        erased.prompts = self.delete_history(session.id)?;
        self.drop_derived().map(|()| erased)
    }

    /// Deletes the history of the sessions with these names, and of any that was last active before
    /// a time. Their rules stay. If one is resumed, its transcript is read again. Commits each
    /// session, and returns how many prompts went.
    pub(super) fn collect(&self, names: &[String], before: Option<Micros>) -> Result<usize> {
        let sql = "SELECT id FROM sessions s WHERE (active_at < ?2 OR name IN (SELECT value FROM json_each(?1)))
                   AND EXISTS (SELECT 1 FROM prompts WHERE session = s.id UNION ALL SELECT 1 FROM touches WHERE session = s.id
                       UNION ALL SELECT 1 FROM agent_words WHERE session = s.id UNION ALL SELECT 1 FROM todos WHERE session = s.id)";
        let values = params![serde_json::Value::from(names).to_string(), before];
        let mut prompts = 0;
        for session in self.rows(sql, values, |row| row.get(0).map(SessionId))? {
            prompts += self.change(|| {
                self.write(
                    "DELETE FROM rules WHERE NOT pinned AND ended_by IS NULL
                     AND book IN (SELECT id FROM books WHERE kind = 'chat' AND place = ?)",
                    [session.0.to_string()],
                )?;
                let sql = "UPDATE sessions SET transcript_read = 0, behind = 1 WHERE id = ?";
                self.write(sql, [session.0])?;
                self.delete_history(session)
            })?;
        }
        if prompts > 0 {
            self.change(|| self.drop_derived())?;
        }
        Ok(prompts)
    }

    /// Deletes all of a session but its statements. Returns how many prompts it had.
    fn delete_history(&self, session: SessionId) -> Result<usize> {
        for table in [
            "errands", "stops", "touches", "readers", "sent", "agent_words", "agent_texts",
            "todos", "steps", "pauses",
        ] {
            self.write(&format!("DELETE FROM {table} WHERE session = ?"), [session.0])?;
        }
        let sql = "UPDATE sessions SET turn_checks = NULL WHERE id = ? AND turn_checks NOT NULL";
        self.write(sql, [session.0])?;
        self.write("DELETE FROM prompts WHERE session = ?", [session.0])
    }

    /// Deletes the checks, terms, indexes and embeddings of rules that are gone.
    pub(crate) fn drop_derived(&self) -> Result<()> {
        for table in ["checks", "terms"] {
            let sql = format!(
                "DELETE FROM {table} WHERE (book, rule) NOT IN
                     (SELECT book, id FROM rules UNION ALL SELECT book, id FROM written_checks)"
            );
            self.write(&sql, [])?;
        }
        self.forget_outdated_indexes()?;
        self.write("DELETE FROM vectors WHERE rule NOT IN (SELECT id FROM rules)", []).map(drop)
    }
}

impl Erased {
    /// Records a change that the user must be told of: to a cached rule file or to a rule in force.
    fn note_rule(&mut self, book: &Book, old: &Rule, new: &Rule) {
        if let BookKey::File { path, .. } = &book.key {
            self.files.insert(path.clone());
        }
        let is_known = self.rules.iter().any(|rule| rule.id == old.item.id);
        if old.state != RuleState::Active || !old.item.triage.pinned || is_known {
            return;
        }
        let checks = |rule: &Rule| piton_core::checks::lasting_checks(&rule.item, &rule.basis);
        let kept_checks = checks(new);
        self.rules.push(ChangedRule {
            id: old.item.id,
            text: if new.item.text == MARKER { None } else { Some(new.item.full_text()) },
            has_lost_checks: checks(old).iter().any(|it| it.stops() && !kept_checks.contains(it)),
        });
    }
}
