//! Decides which stored texts pass a filter. A search tests thousands of texts, so project and
//! session conditions are answered from one bitmap for each session.

use std::ops::RangeInclusive;

use roaring::RoaringTreemap;
use rusqlite::types::Value;
use rusqlite::{params, params_from_iter};

use super::{Archive, Filter};
use crate::{Error, Result};

pub(super) struct SearchScope {
    /// The ids of the texts in the selected sessions. `None` if every session is selected.
    text_ids: Option<RoaringTreemap>,
    /// A query that tests one text, and its values, if the filter has further conditions.
    probe: Option<(String, Vec<Value>)>,
}

impl SearchScope {
    pub fn of(archive: &Archive, filter: &Filter) -> Result<Self> {
        let Filter { project, session, .. } = filter;
        let is_chosen = "coalesce(project = ?1, 1) AND coalesce(name = ?2, 1)";
        let others = format!("SELECT 1 FROM sessions WHERE NOT ({is_chosen})");
        let mut text_ids = None;
        if archive.database.row(&others, [project, session], |_| Ok(()))?.is_some() {
            let union = text_ids.insert(RoaringTreemap::new());
            let sql = format!(
                "SELECT originals FROM sessions CROSS JOIN holdings ON session = id WHERE {is_chosen}"
            );
            archive.database.visit(&sql, [project, session], |row| {
                *union |= bitmap(&row.get::<_, Vec<u8>>(0)?)?;
                Ok(true)
            })?;
        }
        let has_entry_conditions =
            Filter { project: None, session: None, ..filter.clone() } != Filter::default();
        let mut probe = None;
        if has_entry_conditions {
            let (condition, values) = filter.sql();
            let entries = "entries e INDEXED BY entries_by_original CROSS JOIN sessions s ON s.id = e.session";
            let sql = format!("SELECT 1 FROM {entries} WHERE e.original = ? AND {condition}");
            probe = Some((sql, values));
        }
        Ok(Self { text_ids, probe })
    }

    /// A range of ids that contains every text in scope.
    pub fn bounds(&self) -> RangeInclusive<i64> {
        let end = |id: Option<u64>| id.unwrap_or(0).cast_signed();
        self.text_ids
            .as_ref()
            .map_or(0..=i64::MAX, |text_ids| end(text_ids.min())..=end(text_ids.max()))
    }

    /// Whether a text is in scope. May wrongly be true if it has reused the id of an erased text.
    pub fn has(&self, archive: &Archive, id: i64) -> Result<bool> {
        if self.text_ids.as_ref().is_some_and(|text_ids| !text_ids.contains(id.cast_unsigned())) {
            return Ok(false);
        }
        let Some((sql, values)) = &self.probe else { return Ok(true) };
        let id = Value::from(id);
        let values = params_from_iter([&id].into_iter().chain(values));
        Ok(archive.database.row(sql, values, |_| Ok(()))?.is_some())
    }
}

impl Archive {
    /// Adds text ids to a session's bitmap.
    pub(super) fn add_session_texts(&self, session: i64, originals: &[i64]) -> Result<()> {
        let sql = "SELECT originals FROM holdings WHERE session = ?";
        let known: Option<Vec<u8>> = self.database.row(sql, [session], |row| row.get(0))?;
        let mut text_ids = known.as_deref().map(bitmap).transpose()?.unwrap_or_default();
        text_ids.extend(originals.iter().map(|id| id.cast_unsigned()));
        text_ids.optimize();
        let mut bytes = Vec::new();
        text_ids.serialize_into(&mut bytes)?;
        self.database
            .write("REPLACE INTO holdings VALUES (?, ?)", params![session, bytes])
            .map(drop)
    }
}

fn bitmap(bytes: &[u8]) -> Result<RoaringTreemap> {
    RoaringTreemap::deserialize_from(bytes).map_err(|_| Error::Damaged)
}
