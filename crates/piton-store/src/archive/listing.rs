//! A numbered list of entries, whose details and texts are read only when they are asked for.

use piton_core::search::Pattern;
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::grep::SMALL_CACHE;
use super::sheets::Sieve;
use super::{Archive, ArchivedEntry, Filter};
use crate::Result;

/// The entries that passed a filter when the list was made, in the order of [`Archive::entries`].
pub struct Listing {
    archive: Archive,
    passes: (String, Vec<Value>),
    /// The id of each entry, and of its text.
    ids: Vec<(i64, i64)>,
}

impl Archive {
    /// Lists entries, on a connection of the list's own.
    pub fn listing(&self, filter: &Filter) -> Result<Listing> {
        let archive = self.reopen()?;
        archive.database.tune(SMALL_CACHE)?;
        let (condition, values) = filter.sql();
        let sql = format!(
            "SELECT e.id, e.original FROM sessions s CROSS JOIN entries e INDEXED BY entries_by_time
             WHERE {condition} AND s.id = ? AND e.session = s.id AND e.original NOT NULL ORDER BY e.at, e.id"
        );
        let windows =
            "SELECT id FROM sessions WHERE coalesce(project = ?1, 1) AND coalesce(name = ?2, 1)
                       ORDER BY iif(?2 IS NULL, active_at, agent), id";
        let database = &archive.database;
        let mut ids = Vec::new();
        database.snapshot(|| {
            database.visit(windows, [&filter.project, &filter.session], |window| {
                let window = Value::Integer(window.get(0)?);
                let values = params_from_iter(values.iter().chain([&window]));
                ids.extend(database.rows(&sql, values, |row| Ok((row.get(0)?, row.get(1)?)))?);
                Ok(true)
            })
        })?;
        Ok(Listing { archive, passes: (condition, values), ids })
    }
}

impl Listing {
    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// The length of all the texts, in bytes.
    pub fn bytes(&self) -> Result<usize> {
        let lengths = self.archive.text_lengths()?;
        Ok(self.ids.iter().filter_map(|&(_, original)| lengths.get(original as usize)).sum())
    }

    /// The entries at some positions, with their texts if `with_text`. One that has been erased since
    /// the list was made is `None`.
    pub fn read(
        &self,
        positions: &[usize],
        with_text: bool,
    ) -> Result<Vec<Option<(ArchivedEntry, String)>>> {
        let read = |&position: &usize| {
            let Some(&(id, original)) = self.ids.get(position) else { return Ok(None) };
            // An erased entry's id is given out again, maybe in another project.
            let entry = self.archive.entry_if(id, &self.passes)?;
            let Some(entry) = entry.filter(|it| it.original == original) else { return Ok(None) };
            let text = if with_text { self.archive.text(&entry)? } else { String::new() };
            Ok(Some((entry, text)))
        };
        self.archive.database.snapshot(|| positions.iter().map(read).collect())
    }

    /// The positions of the entries that the index cannot rule out.
    pub fn candidates(&self, pattern: &Pattern) -> Result<Vec<usize>> {
        self.archive.database.snapshot(|| {
            let sieve = Sieve::new(&self.archive, pattern)?;
            let mut positions = Vec::new();
            for (position, &(_, original)) in self.ids.iter().enumerate() {
                if sieve.may_match(&self.archive, original)? {
                    positions.push(position);
                }
            }
            Ok(positions)
        })
    }
}
