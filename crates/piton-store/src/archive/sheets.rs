//! Sketches are stored many to a row, since a search for a pattern reads them all and a row costs
//! more to step over than a sketch does to test.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rusqlite::params;

use super::Archive;
use crate::Result;

/// The ids that differ only in this many low bits share a sheet.
const SLOT_BITS: u32 = 6;
const SLOT_MASK: i64 = (1 << SLOT_BITS) - 1;

/// Maps a text's id to its new sketch, or to `None` to remove the sketch.
pub(super) type Changes = BTreeMap<i64, Option<Vec<u8>>>;

impl Archive {
    /// Calls `visit` with the id and the sketch of each indexed text in a range of ids.
    pub(super) fn each_sketch(
        &self,
        ids: RangeInclusive<i64>,
        mut visit: impl FnMut(i64, &[u8]),
    ) -> Result<()> {
        let sql = "SELECT id, sketches FROM sheets WHERE id BETWEEN ? AND ?";
        self.database.rows(sql, [ids.start() >> SLOT_BITS, ids.end() >> SLOT_BITS], |row| {
            let first = row.get::<_, i64>(0)? << SLOT_BITS;
            let mut rest = row.get_ref(1)?.as_blob()?;
            while let Some((header, body)) = rest.split_first_chunk()
                && let header = u32::from_le_bytes(*header)
                && let Some(parts) = body.split_at_checked((header >> SLOT_BITS) as usize)
            {
                let id = first + (i64::from(header) & SLOT_MASK);
                if ids.contains(&id) {
                    visit(id, parts.0);
                }
                rest = parts.1;
            }
            Ok(())
        })?;
        Ok(())
    }

    /// The size of a text's sketch, which grows with the text. Only searchable texts have one.
    pub(super) fn sketch_size(&self, id: i64) -> Result<Option<usize>> {
        let mut size = None;
        self.each_sketch(id..=id, |_, sketch| size = Some(sketch.len()))?;
        Ok(size)
    }

    pub(super) fn change_sketches(&self, changes: &Changes) -> Result<()> {
        let mut sheets = Vec::from_iter(changes.keys().map(|id| id >> SLOT_BITS));
        sheets.dedup();
        for sheet in sheets {
            let first = sheet << SLOT_BITS;
            let ids = first..=first | SLOT_MASK;
            let mut bytes = Vec::new();
            let mut append = |id: i64, sketch: &[u8]| {
                let header = (sketch.len() as u32) << SLOT_BITS | (id & SLOT_MASK) as u32;
                bytes.extend(header.to_le_bytes());
                bytes.extend(sketch);
            };
            self.each_sketch(ids.clone(), |id, sketch| {
                if !changes.contains_key(&id) {
                    append(id, sketch);
                }
            })?;
            for (&id, sketch) in changes.range(ids) {
                if let Some(sketch) = sketch {
                    append(id, sketch);
                }
            }
            self.database.write("REPLACE INTO sheets VALUES (?, ?)", params![sheet, bytes])?;
        }
        Ok(())
    }
}
