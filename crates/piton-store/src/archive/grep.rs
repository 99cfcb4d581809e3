//! Searches for a pattern, through the sketches.

use std::num::NonZero;
use std::thread;

use piton_core::search::{MatchLocation, Pattern};
use rusqlite::types::Value;

use super::scope::SearchScope;
use super::{Archive, Filter, Hit};
use crate::Result;

/// Each thread scans this many ids before the hits are counted.
const STRIDE: i64 = 16_384;
const MAX_THREADS: usize = 8;
/// Shrinks the page cache. A search reads most pages once, and reusing a buffer is cheaper than
/// allocating one.
pub(super) const SMALL_CACHE: &str = "PRAGMA cache_size = 48";

impl Archive {
    /// Entries that match, those with the newest texts first.
    pub fn grep(&self, pattern: &Pattern, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        let within = &SearchScope::of(self, filter)?;
        let (first, last) = within.bounds().into_inner();
        let mut end = last.min(self.last_id()?);
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let helpers = (1..cores).take((end / STRIDE) as usize).map(|_| self.reopen());
        let mut helpers = helpers.collect::<Result<Vec<_>>>()?;
        let mut hits = Vec::new();
        while end >= first.max(1) && hits.len() < limit {
            let wanted = limit - hits.len();
            thread::scope(|scope| {
                let scans = helpers.iter_mut().zip(1..).map(|(helper, nth)| {
                    // Each thread has its own connection, since one cannot be shared.
                    let helper = &mut *helper;
                    let pattern = pattern.clone();
                    scope.spawn(move || {
                        helper.scan(&pattern, filter, within, end - nth * STRIDE, wanted)
                    })
                });
                let scans = Vec::from_iter(scans);
                hits.extend(self.scan(pattern, filter, within, end, wanted)?);
                for scan in scans {
                    let found =
                        scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    hits.extend(found?);
                }
                Result::Ok(())
            })?;
            end -= STRIDE * (1 + helpers.len() as i64);
        }
        hits.truncate(limit);
        Ok(hits)
    }

    /// Searches the `STRIDE` text ids that end with `end`.
    fn scan(
        &self,
        pattern: &Pattern,
        filter: &Filter,
        scope: &SearchScope,
        end: i64,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        self.database.tune(SMALL_CACHE)?;
        self.database.snapshot(|| {
            let mut candidates = Vec::new();
            self.each_sketch(end - STRIDE + 1..=end, |id, sketch| {
                if pattern.may_match(sketch) {
                    candidates.push(id);
                }
            })?;
            candidates.sort_unstable();
            let mut hits = Vec::new();
            for id in candidates.into_iter().rev() {
                if scope.has(self, id)?
                    && let Some(place) = pattern.find(&self.unpack(id)?)
                {
                    hits.extend(self.hits(id, &place, filter, limit - hits.len())?);
                }
                if hits.len() == limit {
                    break;
                }
            }
            Ok(hits)
        })
    }

    pub(super) fn hits(
        &self,
        original: i64,
        place: &MatchLocation,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let (condition, mut values) = filter.sql();
        values.extend([original, i64::try_from(limit).unwrap_or(i64::MAX)].map(Value::from));
        let entries = self.select(
            &format!("{condition} AND e.original = ? ORDER BY e.id DESC LIMIT ?"),
            values,
        )?;
        Ok(entries.into_iter().map(|entry| Hit { entry, place: place.clone() }).collect())
    }

    pub(super) fn last_id(&self) -> Result<i64> {
        Ok(self
            .database
            .row("SELECT coalesce(max(id), 0) FROM originals", [], |row| row.get(0))?
            .unwrap_or(0))
    }
}
