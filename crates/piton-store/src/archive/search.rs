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
/// So many candidates have their length looked up, and so many of those are read.
const MEASURED: usize = 400;
const READ: usize = 40;
/// Each thread scans this many ids before the hits are counted.
const STRIDE: i64 = 16_384;
const MAX_THREADS: usize = 8;
/// A search reads most pages once, and using a buffer again is cheaper than getting a new one.
const READING: &str = "PRAGMA cache_size = 48";

/// An entry that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The entry.
    pub entry: ArchivedEntry,
    /// Where its text matches.
    pub place: MatchLocation,
}

impl Archive {
    /// The best entries for some words. Of entries with the same text, the newest stands for all.
    pub fn search(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.database.tune(READING)?;
        self.database.snapshot(|| {
            let mut query = Query::new(words);
            let mut ranked = self.candidates(&mut query, &SearchScope::of(self, filter)?)?;
            keep_best(&mut ranked, MEASURED.max(limit));
            let mut lengths = HashMap::new();
            for &(id, _) in &ranked {
                lengths.insert(id, self.sketch_size(id)?.unwrap_or(1) as f64);
            }
            let mean = lengths.values().sum::<f64>() / lengths.len() as f64;
            ranked
                .iter_mut()
                .for_each(|(id, score)| *score = Query::guess(*score, lengths[id] / mean));
            keep_best(&mut ranked, READ.saturating_add(limit));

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
        let having = |terms: &[&Stem]| {
            let sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC";
            let (phrases, mut ids) =
                (Vec::from_iter(terms.iter().map(|term| format!("\"{term}\""))), Vec::new());
            self.database.visit(sql, params![phrases.join(" AND "), first, last], |row| {
                let id = row.get(0)?;
                ids.extend(scope.has(self, id)?.then_some(id));
                Ok(ids.len() < MAX_PER_TERM)
            })?;
            Result::Ok(ids)
        };
        let last = self.last_id()?;
        let (mut lists, mut common) = (Vec::new(), Vec::new());
        for index in 0..query.terms.len() {
            let ids = having(&[&query.terms[index]])?;
            // A list that was cut short tells how dense its term is.
            let is_cut = ids.len() == MAX_PER_TERM;
            let share =
                if is_cut { (last - ids[MAX_PER_TERM - 1] + 1) as f64 / last as f64 } else { 1.0 };
            common.extend(is_cut.then_some(index));
            lists.push((query.weigh(index, ids.len() as f64 / share, last as f64), ids));
        }
        // The older texts of a common term still count, if they also have the rarest or all terms.
        let rarest = (0..lists.len())
            .filter(|&at| !lists[at].1.is_empty())
            .max_by(|&a, &b| lists[a].0.total_cmp(&lists[b].0));
        if let Some(rarest) = rarest.filter(|_| lists.len() > 1) {
            let with_all = if common.contains(&rarest) {
                having(&Vec::from_iter(&query.terms))?
            } else {
                Vec::new()
            };
            for index in common {
                let more = if index == rarest {
                    Vec::new()
                } else {
                    having(&[&query.terms[rarest], &query.terms[index]])?
                };
                let ids = &mut lists[index].1;
                ids.extend(more.into_iter().chain(with_all.iter().copied()));
                ids.sort_unstable();
                ids.dedup();
            }
        }
        let mut scores = HashMap::new();
        for (weight, ids) in lists {
            ids.into_iter().for_each(|id| *scores.entry(id).or_default() += weight);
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
        let (mut helpers, mut hits) = (helpers.collect::<Result<Vec<_>>>()?, Vec::new());
        while end >= first.max(1) && hits.len() < limit {
            let wanted = limit - hits.len();
            thread::scope(|scope| {
                let scans = helpers.iter_mut().zip(1..).map(|(helper, nth)| {
                    // A connection of its own, as one cannot be shared.
                    let (helper, pattern) = (&mut *helper, pattern.clone());
                    scope.spawn(move || {
                        helper.scan(&pattern, filter, within, end - nth * STRIDE, wanted)
                    })
                });
                let scans = Vec::from_iter(scans);
                hits.extend(self.scan(pattern, filter, within, end, wanted)?);
                scans.into_iter().try_for_each(|scan| {
                    scan.join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                        .map(|found| hits.extend(found))
                })
            })?;
            end -= STRIDE * (1 + helpers.len() as i64);
        }
        hits.truncate(limit);
        Ok(hits)
    }

    /// The hits of the stride that ends with an id.
    fn scan(
        &self,
        pattern: &Pattern,
        filter: &Filter,
        scope: &SearchScope,
        end: i64,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        self.database.tune(READING)?;
        self.database.snapshot(|| {
            let mut candidates = Vec::new();
            self.each_sketch(end - STRIDE + 1..=end, |id, sketch| {
                candidates.extend(pattern.may_match(sketch).then_some(id));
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

/// Among equals, the newest.
fn keep_best(ranked: &mut Vec<(i64, f64)>, count: usize) {
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked.truncate(count);
}
