//! Which originals pass a filter. A search asks this of thousands, so sessions answer from bitmaps.

use std::ops::RangeInclusive;

use roaring::RoaringTreemap;
use rusqlite::types::Value;
use rusqlite::{params, params_from_iter};

use super::{Archive, Filter};
use crate::{Error, Result};

pub(super) struct SearchScope {
    /// Those of the filter's sessions, unless that is all of them.
    held: Option<RoaringTreemap>,
    /// A query and its values, if the filter asks for more than sessions.
    probe: Option<(String, Vec<Value>)>,
}

impl SearchScope {
    pub fn of(archive: &Archive, filter: &Filter) -> Result<Self> {
        let Filter { project, session, .. } = filter;
        let is_chosen = "coalesce(project = ?1, 1) AND coalesce(name = ?2, 1)";
        let others = format!("SELECT 1 FROM sessions WHERE NOT ({is_chosen})");
        let mut held = None;
        if archive.database.row(&others, [project, session], |_| Ok(()))?.is_some() {
            let union = held.insert(RoaringTreemap::new());
            let sql = format!(
                "SELECT originals FROM sessions CROSS JOIN holdings ON session = id WHERE {is_chosen}"
            );
            archive.database.visit(&sql, [project, session], |row| {
                *union |= bitmap(&row.get::<_, Vec<u8>>(0)?)?;
                Ok(true)
            })?;
        }
        let is_finer =
            Filter { project: None, session: None, ..filter.clone() } != Filter::default();
        let probe = is_finer.then(|| filter.sql()).map(|(condition, values)| {
            let entries = "entries e INDEXED BY entries_by_original CROSS JOIN sessions s ON s.id = e.session";
            (format!("SELECT 1 FROM {entries} WHERE e.original = ? AND {condition}"), values)
        });
        Ok(Self { held, probe })
    }

    /// No original outside these passes.
    pub fn bounds(&self) -> RangeInclusive<i64> {
        let end = |id: Option<u64>| id.unwrap_or(0).cast_signed();
        self.held.as_ref().map_or(0..=i64::MAX, |held| end(held.min())..=end(held.max()))
    }

    /// May be true of an original that has taken the id of an erased one.
    pub fn has(&self, archive: &Archive, id: i64) -> Result<bool> {
        if self.held.as_ref().is_some_and(|held| !held.contains(id.cast_unsigned())) {
            return Ok(false);
        }
        let Some((sql, values)) = &self.probe else { return Ok(true) };
        let id = Value::from(id);
        let values = params_from_iter([&id].into_iter().chain(values));
        Ok(archive.database.row(sql, values, |_| Ok(()))?.is_some())
    }
}

impl Archive {
    /// Notes that a session has these originals.
    pub(super) fn hold(&self, session: i64, originals: &[i64]) -> Result<()> {
        let sql = "SELECT originals FROM holdings WHERE session = ?";
        let known: Option<Vec<u8>> = self.database.row(sql, [session], |row| row.get(0))?;
        let mut held = known.as_deref().map(bitmap).transpose()?.unwrap_or_default();
        held.extend(originals.iter().map(|id| id.cast_unsigned()));
        held.optimize();
        let mut bytes = Vec::new();
        held.serialize_into(&mut bytes)?;
        self.database
            .write("REPLACE INTO holdings VALUES (?, ?)", params![session, bytes])
            .map(drop)
    }
}

fn bitmap(bytes: &[u8]) -> Result<RoaringTreemap> {
    RoaringTreemap::deserialize_from(bytes).map_err(|_| Error::Damaged)
}
