//! Takes text and sessions out of the archive.

use std::borrow::Cow;

use piton_core::forgotten::{MARKER, Secrets};
use piton_core::{Address, Forgotten, Redactor};
use rusqlite::{ToSql, params};
use serde_json::json;

use super::{Archive, Packed, sheets};
use crate::erase::redacted_rows;
use crate::{Erased, Result};

/// Erases an entry's content. The row stays, so that the entry is not archived again.
const CLEAR_ENTRY: &str =
    "UPDATE entries SET original = NULL, reference = NULL, tool = '', paths = ''";

/// SQL condition: the entry belongs to the session named `?1`.
pub(super) const IN_SESSION: &str = "session IN (SELECT id FROM sessions WHERE name = ?1)";
/// SQL condition: the entry belongs to the project `?1`, or `?1` is NULL.
const IN_PROJECT: &str = "session IN (SELECT id FROM sessions WHERE coalesce(project = ?1, 1))";

/// SQL condition: the entry has one of the texts and the project given by the JSON object `?1`.
const HAS_TEXT: &str = "original IN (SELECT value FROM json_each(?1, '$.originals'))
    AND session IN (SELECT id FROM sessions WHERE coalesce(project = ?1 ->> 'project', 1))";

/// The archive is locked for this many rewritten texts at a time.
const TEXT_BATCH_SIZE: usize = 32;

/// A stored text in which a redactor found a match.
struct MatchedText {
    original: i64,
    address: Address,
    /// True if the match covers the whole text.
    is_whole: bool,
}

impl Archive {
    pub(crate) fn forget_session(&self, name: &str) -> Result<Erased> {
        let erased = self.tally(IN_SESSION, name)?;
        let sql = format!("{CLEAR_ENTRY} WHERE original NOT NULL AND {IN_SESSION}");
        self.database.change(|| self.database.write(&sql, [name]))?;
        self.drop_unused().map(|()| erased)
    }

    /// Replaces forgotten text in one project's entries, or in all. An entry keeps its reference,
    /// unless nothing else was in it.
    pub(crate) fn forget_texts(
        &self,
        project: Option<&str>,
        forgotten: &Forgotten,
    ) -> Result<Erased> {
        // This waits for an import that read the list before the texts were on it.
        self.database.change(|| self.database.lock())?;
        let matches = self.matches(project, forgotten)?;
        let (whole, partial): (Vec<&MatchedText>, _) = matches.iter().partition(|it| it.is_whole);
        let all = selection(project, &matches);
        let mut erased = self.tally(HAS_TEXT, &all)?;
        erased.texts = matches.iter().map(|it| it.address).collect();
        let database = &self.database;
        database.change(|| {
            let whole = selection(project, whole);
            let sessions = format!("SELECT session FROM entries WHERE {HAS_TEXT}");
            // A digest's list quotes the start of other entries, an aside repeats a prompt, and a
            // result bears its call's paths.
            database.write(
                &format!("{CLEAR_ENTRY} WHERE role = 'index' AND session IN ({sessions})"),
                [&all],
            )?;
            let prompts = format!("{sessions} AND role = 'user'");
            database.write(
                &format!("{CLEAR_ENTRY} WHERE role = 'aside' AND session IN ({prompts})"),
                [&whole],
            )?;
            let calls =
                format!("SELECT session, call FROM entries WHERE role = 'call' AND {HAS_TEXT}");
            database.write(
                &format!("UPDATE entries SET paths = '' WHERE (session, call) IN ({calls})"),
                [&whole],
            )?;
            database.write(&format!("{CLEAR_ENTRY} WHERE {HAS_TEXT}"), [&whole])
        })?;
        self.drop_unused()?;
        self.redact(project, &partial, forgotten).map(|()| erased)
    }

    /// What [`Archive::forget_texts`] would change in every project.
    pub(crate) fn count_matches(&self, forgotten: &Forgotten) -> Result<Erased> {
        self.tally(HAS_TEXT, selection(None, &self.matches(None, forgotten)?))
    }

    /// Masks what an earlier release stored in clear. Every reference stays.
    pub(super) fn mask_again(&self) -> Result<()> {
        let matches = self.matches(None, &Secrets)?;
        self.redact(None, &Vec::from_iter(&matches), &Secrets)?;
        self.compact()
    }

    /// Calls `visit` with every stored text.
    pub(crate) fn each_text(&self, visit: &mut dyn FnMut(&str)) -> Result<()> {
        self.each_original(None, |_, _, text| visit(text))
    }

    fn each_original(
        &self,
        project: Option<&str>,
        mut visit: impl FnMut(i64, Address, &str),
    ) -> Result<()> {
        let sql = format!(
            "SELECT id, address, packed FROM originals o
             WHERE ?1 IS NULL OR EXISTS (SELECT 1 FROM entries WHERE original = o.id AND +{IN_PROJECT})"
        );
        self.database.visit(&sql, [project], |row| {
            let packed = row.get_ref(2)?.as_blob().map_err(rusqlite::Error::from)?;
            visit(row.get(0)?, Address(row.get(1)?), &super::read::decompress(packed)?);
            Ok(true)
        })
    }

    fn matches(&self, project: Option<&str>, redactor: &dyn Redactor) -> Result<Vec<MatchedText>> {
        let mut matches = Vec::new();
        self.each_original(project, |original, address, text| {
            if let Cow::Owned(redacted) = redactor.redact(text) {
                matches.push(MatchedText { original, address, is_whole: redacted == MARKER });
            }
        })?;
        Ok(matches)
    }

    /// Rewrites texts with their indexes, and the paths of entries.
    fn redact(
        &self,
        project: Option<&str>,
        matches: &[&MatchedText],
        redactor: &dyn Redactor,
    ) -> Result<()> {
        let database = &self.database;
        for batch in matches.chunks(TEXT_BATCH_SIZE) {
            database.change(|| {
                database.lock()?;
                let mut sketches = sheets::Changes::new();
                for &&MatchedText { original, .. } in batch {
                    let exists = "SELECT 1 FROM originals WHERE id = ?";
                    if database.row(exists, [original], |_| Ok(()))?.is_none() {
                        continue;
                    }
                    let is_searched = self.sketch_size(original)?.is_some();
                    let packed =
                        Packed::of(&redactor.redact(&self.unpack(original)?), is_searched)?;
                    let sql = "UPDATE originals SET packed = ? WHERE id = ?";
                    database.write(sql, params![packed.bytes, original])?;
                    if let Some((sketch, terms)) = packed.index {
                        sketches.insert(original, Some(sketch));
                        let sql = "REPLACE INTO words (rowid, terms) VALUES (?, ?)";
                        database.write(sql, params![original, terms])?;
                    }
                }
                self.change_sketches(&sketches)
            })?;
        }
        database.change(|| {
            let sql = format!("SELECT id, paths FROM entries WHERE paths != '' AND {IN_PROJECT}");
            for (id, paths) in redacted_rows::<i64>(database, &sql, [project], redactor)? {
                database.write("UPDATE entries SET paths = ? WHERE id = ?", params![paths, id])?;
            }
            Ok(())
        })
    }

    /// Counts the entries that meet a condition.
    pub(super) fn tally(&self, condition: &str, value: impl ToSql) -> Result<Erased> {
        let sql = format!(
            "SELECT (SELECT name FROM sessions WHERE id = session) AS name, sum(role NOT IN ('index', 'aside')),
                 (SELECT project FROM sessions WHERE id = session)
             FROM entries WHERE original NOT NULL AND {condition} GROUP BY name"
        );
        let mut erased = Erased::default();
        self.database.rows(&sql, [value], |row| {
            erased.sessions.push(row.get(0)?);
            erased.entries += row.get::<_, u32>(1)? as usize;
            erased.projects.insert(row.get(2)?);
            Ok(())
        })?;
        Ok(erased)
    }
}

/// Builds the JSON parameter of [`HAS_TEXT`].
fn selection<'a>(
    project: Option<&str>,
    matches: impl IntoIterator<Item = &'a MatchedText>,
) -> String {
    let originals = Vec::from_iter(matches.into_iter().map(|it| it.original));
    json!({"project": project, "originals": originals}).to_string()
}
