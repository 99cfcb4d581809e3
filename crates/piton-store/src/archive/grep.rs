//! Searches for a pattern, newest first.
//!
//! Threads take one context window after another, the latest first, and read each backwards. Once
//! there are enough hits, whatever is older than all of them is skipped.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use piton_core::search::{MatchLocation, Pattern};
use rusqlite::{Row, params, params_from_iter};

use super::sheets::Sieve;
use super::{Archive, Filter, Hit};
use crate::{Micros, Result};

/// Another thread pays for its connection with about this many texts.
const TEXTS_PER_THREAD: i64 = 2000;
const MAX_THREADS: usize = 8;
/// Shrinks the page cache. A search reads most pages once, and reusing a buffer is cheaper than
/// allocating one.
pub(super) const SMALL_CACHE: &str = "PRAGMA cache_size = 48";

/// An entry's time and id, by which entries are ordered.
type Moment = (Micros, i64);

/// What the threads of a search share.
struct Search<'a> {
    pattern: &'a Pattern,
    filter: &'a Filter,
    sieve: Sieve<'a>,
    progress: Mutex<Progress>,
}

struct Progress {
    /// The windows that no thread has taken, each with the time of its newest entry, oldest first.
    windows: Vec<(Micros, i64)>,
    /// The newest hits so far.
    hits: BTreeMap<Moment, Hit>,
    limit: usize,
}

impl Progress {
    fn has_room_for(&self, moment: Moment) -> bool {
        self.hits.len() < self.limit || self.hits.keys().next().is_some_and(|&it| it < moment)
    }

    fn next_window(&mut self) -> Option<i64> {
        let (newest, window) = self.windows.pop()?;
        self.has_room_for((newest, i64::MAX)).then_some(window)
    }

    fn add(&mut self, hit: Hit) {
        self.hits.insert((hit.entry.at, hit.entry.id), hit);
        if self.hits.len() > self.limit {
            self.hits.pop_first();
        }
    }
}

impl Search<'_> {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_window(&self) -> Option<i64> {
        self.progress().next_window()
    }

    /// One thread's share of the work.
    fn work(&self, archive: &Archive) -> Result<()> {
        // Threads that share a regex wait for each other.
        let pattern = self.pattern.clone();
        let mut places = HashMap::<i64, Option<MatchLocation>>::new();
        while let Some(window) = self.next_window() {
            self.each_candidate(archive, window, |moment @ (_, id), original| {
                if !self.progress().has_room_for(moment) {
                    return Ok(false);
                }
                let place = match places.entry(original) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(pattern.find(&archive.unpack(original)?)),
                };
                if let Some(place) = place
                    && let Some(entry) = archive.select("e.id = ?", [id.into()])?.pop()
                {
                    self.progress().add(Hit { entry, place: place.clone() });
                }
                Ok(true)
            })?;
        }
        Ok(())
    }

    /// Calls `visit` with the moment and the text's id of a window's entries that pass the filter
    /// and the sieve, newest first, until it returns false.
    fn each_candidate(
        &self,
        archive: &Archive,
        window: i64,
        mut visit: impl FnMut(Moment, i64) -> Result<bool>,
    ) -> Result<()> {
        let (condition, mut values) = self.filter.sql();
        values.push(window.into());
        let sql = format!(
            "SELECT e.original, e.at, e.id FROM sessions s CROSS JOIN entries e INDEXED BY entries_by_time
             WHERE {condition} AND s.id = ? AND e.session = s.id AND e.original NOT NULL
             ORDER BY e.at DESC, e.id DESC"
        );
        archive.database.visit(&sql, params_from_iter(values), |row| {
            let original = row.get(0)?;
            if !self.sieve.may_match(archive, original)? {
                return Ok(true);
            }
            visit((row.get(1)?, row.get(2)?), original)
        })
    }
}

impl Archive {
    /// The newest entries that match, newest first.
    pub fn grep(&self, pattern: &Pattern, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.database.tune(SMALL_CACHE)?;
        let windows = self.windows_by_time(filter)?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let threads = cores.min(windows.len()).min((self.last_id()? / TEXTS_PER_THREAD) as usize);
        let progress = Mutex::new(Progress { windows, hits: BTreeMap::new(), limit });
        let search = Search { pattern, filter, sieve: Sieve::new(self, pattern)?, progress };
        let work = |archive: &Archive| archive.database.snapshot(|| search.work(archive));
        let (folder, timeout) = (&self.folder, self.timeout);
        // A connection cannot be shared between threads.
        let help = || {
            let archive = Self::open(folder, timeout)?;
            archive.database.tune(SMALL_CACHE)?;
            work(&archive)
        };
        thread::scope(|scope| {
            let helpers = Vec::from_iter((1..threads).map(|_| scope.spawn(help)));
            work(self)?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        let hits = std::mem::take(&mut search.progress().hits);
        Ok(hits.into_values().rev().collect())
    }

    /// The context windows of a filter's project and session, each with the time of its newest
    /// entry in the filter's period, oldest first.
    fn windows_by_time(&self, filter: &Filter) -> Result<Vec<(Micros, i64)>> {
        let sql =
            "SELECT (SELECT max(at) FROM entries WHERE session = s.id AND at >= ?3 AND at < ?4), id
                   FROM sessions s WHERE coalesce(project = ?1, 1) AND coalesce(name = ?2, 1)";
        let (since, until) =
            (filter.since.unwrap_or(Micros::MIN), filter.until.unwrap_or(Micros::MAX));
        let values = params![filter.project, filter.session, since, until];
        let read = |row: &Row<'_>| Ok(Option::zip(row.get(0)?, row.get(1)?));
        let mut windows =
            Vec::from_iter(self.database.rows(sql, values, read)?.into_iter().flatten());
        windows.sort_unstable();
        Ok(windows)
    }

    pub(super) fn last_id(&self) -> Result<i64> {
        Ok(self
            .database
            .row("SELECT coalesce(max(id), 0) FROM originals", [], |row| row.get(0))?
            .unwrap_or(0))
    }
}
