//! Searches by words, through the index, and by pattern, through the sketches.

use std::collections::HashMap;
use std::num::NonZero;
use std::thread;

use piton_core::search::{MatchLocation, Pattern, Query};
use rusqlite::params;
use rusqlite::types::Value;

use super::scope::SearchScope;
use super::{Archive, ArchivedEntry, Filter};
use crate::Result;
use piton_text::words::Stem;

/// Of the texts with one term, only the newest this many are candidates.
const MAX_PER_TERM: usize = 1500;
/// How many of the best candidates are ranked again by their length.
const LENGTH_RANKED_CANDIDATES: usize = 400;
/// How many candidates beyond the limit are decompressed and scored on their text.
const EXTRA_SCORED_CANDIDATES: usize = 40;
/// Each thread scans this many ids before the hits are counted.
const STRIDE: i64 = 16_384;
const MAX_THREADS: usize = 8;
/// Shrinks the page cache. A search reads most pages once, and reusing a buffer is cheaper than
/// allocating one.
const SMALL_CACHE: &str = "PRAGMA cache_size = 48";

/// An entry that matches a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub entry: ArchivedEntry,
    /// Where the entry's text matches.
    pub place: MatchLocation,
}

impl Archive {
    /// The best entries for some words. Of entries with the same text, the newest stands for all.
    pub fn search(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.database.tune(SMALL_CACHE)?;
        self.database.snapshot(|| {
            let mut query = Query::new(words);
            let mut ranked = self.candidates(&mut query, &SearchScope::of(self, filter)?)?;
            keep_best(&mut ranked, LENGTH_RANKED_CANDIDATES.max(limit));
            let mut lengths = HashMap::new();
            for &(id, _) in &ranked {
                lengths.insert(id, self.sketch_size(id)?.unwrap_or(1) as f64);
            }
            let mean = lengths.values().sum::<f64>() / lengths.len() as f64;
            for (id, score) in &mut ranked {
                *score = Query::guess(*score, lengths[id] / mean);
            }
            keep_best(&mut ranked, EXTRA_SCORED_CANDIDATES.saturating_add(limit));

            let mut places = HashMap::new();
            for (id, score) in &mut ranked {
                let place;
                (*score, place) = query.score(&self.unpack(*id)?, lengths[id] / mean);
                places.insert(*id, place);
            }
            keep_best(&mut ranked, limit);
            let hits = ranked.iter().map(|(id, _)| self.hits(*id, &places[id], filter, 1));
            Ok(hits.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    /// Texts that have any of the terms, each with the sum of their weights.
    fn candidates(&self, query: &mut Query, scope: &SearchScope) -> Result<Vec<(i64, f64)>> {
        let (first, last) = scope.bounds().into_inner();
        let texts_with = |terms: &[&Stem]| {
            let sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC";
            let phrases = Vec::from_iter(terms.iter().map(|term| format!("\"{term}\"")));
            let mut ids = Vec::new();
            self.database.visit(sql, params![phrases.join(" AND "), first, last], |row| {
                let id = row.get(0)?;
                if scope.has(self, id)? {
                    ids.push(id);
                }
                Ok(ids.len() < MAX_PER_TERM)
            })?;
            Result::Ok(ids)
        };
        let last = self.last_id()?;
        let mut lists = Vec::new();
        let mut common = Vec::new();
        for index in 0..query.terms.len() {
            let ids = texts_with(&[&query.terms[index]])?;
            // If the list hit the limit, the ids that it spans give the term's frequency.
            let is_truncated = ids.len() == MAX_PER_TERM;
            let share = if is_truncated {
                (last - ids[MAX_PER_TERM - 1] + 1) as f64 / last as f64
            } else {
                1.0
            };
            if is_truncated {
                common.push(index);
            }
            lists.push((query.weigh(index, ids.len() as f64 / share, last as f64), ids));
        }
        // The older texts of a common term still count, if they also have the rarest or all terms.
        let rarest = (0..lists.len())
            .filter(|&at| !lists[at].1.is_empty())
            .max_by(|&a, &b| lists[a].0.total_cmp(&lists[b].0));
        if let Some(rarest) = rarest
            && lists.len() > 1
        {
            let with_all = if common.contains(&rarest) {
                texts_with(&Vec::from_iter(&query.terms))?
            } else {
                Vec::new()
            };
            for index in common {
                let more = if index == rarest {
                    Vec::new()
                } else {
                    texts_with(&[&query.terms[rarest], &query.terms[index]])?
                };
                let ids = &mut lists[index].1;
                ids.extend(more.into_iter().chain(with_all.iter().copied()));
                ids.sort_unstable();
                ids.dedup();
            }
        }
        let mut scores = HashMap::new();
        for (weight, ids) in lists {
            for id in ids {
                *scores.entry(id).or_default() += weight;
            }
        }
        Ok(scores.into_iter().collect())
    }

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

    fn hits(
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

    fn last_id(&self) -> Result<i64> {
        Ok(self
            .database
            .row("SELECT coalesce(max(id), 0) FROM originals", [], |row| row.get(0))?
            .unwrap_or(0))
    }
}

/// Keeps the `count` highest scores, best first. Ties go to the newest text.
fn keep_best(ranked: &mut Vec<(i64, f64)>, count: usize) {
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked.truncate(count);
}
