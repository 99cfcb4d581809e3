//! Sketches are stored many to a row, since a search for a pattern reads them all and a row costs
//! more to step over than a sketch does to test.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use piton_core::search::{self, Pattern};
use rusqlite::params;

use super::Archive;
use crate::{Error, Result};

/// The ids that differ only in this many low bits share a sheet.
const SLOT_BITS: u32 = 6;
const SLOT_MASK: i64 = (1 << SLOT_BITS) - 1;
/// The archive is locked for this many ids at a time while their sketches are made again.
const REMAKE_BATCH_SIZE: i64 = 1024;

/// Maps a text's id to its new sketch, or to `None` to remove the sketch.
pub(super) type Changes = BTreeMap<i64, Option<Vec<u8>>>;

/// Tells which texts may match a pattern. It reads each sheet once, when it is first asked about.
pub(super) struct Sieve<'a> {
    pattern: &'a Pattern,
    /// For each sheet, a bit for each slot whose text cannot match.
    sheets: Vec<OnceLock<u64>>,
    stale_to: i64,
}

impl<'a> Sieve<'a> {
    pub fn new(archive: &Archive, pattern: &'a Pattern) -> Result<Self> {
        let sheets = vec![OnceLock::new(); (archive.last_id()? >> SLOT_BITS) as usize + 1];
        Ok(Self { pattern, sheets, stale_to: archive.stale_to()? })
    }

    /// True too for a text that has no sketch yet.
    pub fn may_match(&self, archive: &Archive, id: i64) -> Result<bool> {
        let Some(sheet) = self.sheets.get((id >> SLOT_BITS) as usize) else { return Ok(true) };
        let ruled_out = match sheet.get() {
            Some(&slots) => slots,
            None => {
                let slots = self.ruled_out(archive, id & !SLOT_MASK)?;
                *sheet.get_or_init(|| slots)
            }
        };
        Ok(ruled_out & 1 << (id & SLOT_MASK) == 0)
    }

    fn ruled_out(&self, archive: &Archive, first: i64) -> Result<u64> {
        let mut slots = 0;
        archive.each_sketch(first..=first | SLOT_MASK, |id, sketch| {
            if id > self.stale_to && !self.pattern.may_match(sketch) {
                slots |= 1 << (id & SLOT_MASK);
            }
        })?;
        Ok(slots)
    }
}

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

    /// The length in bytes of each text, by its id. It is 0 for one whose sketch is missing or stale.
    pub(super) fn text_lengths(&self) -> Result<Vec<usize>> {
        let last = self.last_id()?;
        let mut lengths = vec![0; last as usize + 1];
        self.each_sketch(self.stale_to()? + 1..=last, |id, sketch| {
            lengths[id as usize] = search::sketched_length(sketch);
        })?;
        Ok(lengths)
    }

    /// The texts up to this id have sketches of an earlier format.
    fn stale_to(&self) -> Result<i64> {
        let sql = "SELECT up_to FROM stale_sketches";
        Ok(self.database.row(sql, [], |row| row.get(0))?.unwrap_or(0))
    }

    /// If the disk is short of space or the archive is busy, the rest is done when it is next opened.
    pub(super) fn remake_stale_sketches(&self) -> Result<()> {
        while self.stale_to()? > 0 && !self.database.is_short_of_space()? {
            match self.database.change(|| self.remake_batch()) {
                Err(Error::Full | Error::Locked) => break,
                result => result?,
            }
        }
        Ok(())
    }

    fn remake_batch(&self) -> Result<()> {
        self.database.lock()?;
        let last = self.stale_to()?;
        let rest = (last - REMAKE_BATCH_SIZE).max(0);
        let mut changes = Changes::new();
        self.each_sketch(rest + 1..=last, |id, _| _ = changes.insert(id, None))?;
        for (&id, sketch) in &mut changes {
            *sketch = Some(search::sketch(&self.unpack(id)?));
        }
        self.change_sketches(&changes)?;
        self.database.write("UPDATE stale_sketches SET up_to = ?", [rest]).map(drop)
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
