//! Searches by words, through the index, and by pattern, through the sketches.

use std::collections::HashMap;
use std::num::NonZero;
use std::thread;

use piton_core::search::{Pattern, Place, Query};
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::{Archive, Archived, Filter};
use crate::Result;

/// Of the texts with one term, only the newest this many are candidates.
const MOST_PER_TERM: usize = 1500;
/// So many candidates have their length looked up, and so many of those are read.
const MEASURED: usize = 400;
const READ: usize = 40;
/// Each thread scans this many ids before the hits are counted.
const STRIDE: i64 = 16_384;
const MOST_THREADS: usize = 8;

/// An entry that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The entry.
    pub entry: Archived,
    /// Where its text matches.
    pub place: Place,
}

impl Archive {
    /// The best entries for some words. Of entries with the same text, the newest stands for all.
    pub fn search(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.database.snapshot(|| {
            let mut query = Query::new(words);
            let mut ranked = self.candidates(&mut query, filter)?;
            keep_best(&mut ranked, MEASURED.max(limit));
            let mut lengths = HashMap::new();
            for &(id, _) in &ranked {
                let length = self.database.row(
                    "SELECT length(bits) FROM sketches WHERE id = ?",
                    [id],
                    |row| row.get(0),
                )?;
                lengths.insert(id, length.unwrap_or(1.0));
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
    fn candidates(&self, query: &mut Query, filter: &Filter) -> Result<Vec<(i64, f64)>> {
        let (within, values) = within(filter, "words.rowid");
        let sql = format!(
            "SELECT rowid FROM words WHERE words MATCH ? AND {within} ORDER BY rowid DESC LIMIT {MOST_PER_TERM}"
        );
        let having = |terms: &[&String]| {
            let phrases =
                Vec::from_iter(terms.iter().map(|term| format!("\"{term}\""))).join(" AND ");
            self.database.rows(
                &sql,
                params_from_iter([&Value::from(phrases)].into_iter().chain(&values)),
                |row| row.get::<_, i64>(0),
            )
        };
        let last = self.last_id()?;
        let (mut lists, mut common) = (Vec::new(), Vec::new());
        for index in 0..query.terms.len() {
            let ids = having(&[&query.terms[index]])?;
            // A list that was cut short tells how dense its term is.
            let is_cut = ids.len() == MOST_PER_TERM;
            let share =
                if is_cut { (last - ids[MOST_PER_TERM - 1] + 1) as f64 / last as f64 } else { 1.0 };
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
        let mut end = self.last_id()?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let helpers = (1..cores).take((end / STRIDE) as usize).map(|_| self.reopen());
        let (mut helpers, mut hits) = (helpers.collect::<Result<Vec<_>>>()?, Vec::new());
        while end > 0 && hits.len() < limit {
            let wanted = limit - hits.len();
            thread::scope(|scope| {
                let scans = helpers.iter_mut().zip(1..).map(|(helper, nth)| {
                    // A connection of its own, as one cannot be shared.
                    let (helper, pattern) = (&mut *helper, pattern.clone());
                    scope.spawn(move || helper.scan(&pattern, filter, end - nth * STRIDE, wanted))
                });
                let scans = Vec::from_iter(scans);
                hits.extend(self.scan(pattern, filter, end, wanted)?);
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
    fn scan(&self, pattern: &Pattern, filter: &Filter, end: i64, limit: usize) -> Result<Vec<Hit>> {
        self.database.snapshot(|| {
            let mut candidates = Vec::new();
            self.database.rows(
                "SELECT id, bits FROM sketches WHERE id > ? AND id <= ?",
                [end - STRIDE, end],
                |row| {
                    if pattern.may_match(row.get_ref(1)?.as_blob()?) {
                        candidates.push(row.get::<_, i64>(0)?);
                    }
                    Ok(())
                },
            )?;
            let (within, values) = within(filter, "?");
            let sql = format!("SELECT 1 WHERE {within}");
            let mut hits = Vec::new();
            for id in candidates.into_iter().rev() {
                let values =
                    params_from_iter([Value::from(id)].into_iter().chain(values.iter().cloned()));
                let is_within = *filter == Filter::default()
                    || self.database.row(&sql, values, |_| Ok(()))?.is_some();
                if is_within && let Some(place) = pattern.find(&self.unpack(id)?) {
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
        place: &Place,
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

/// A condition that some entry of the original with `id` passes the filter.
fn within(filter: &Filter, id: &str) -> (String, Vec<Value>) {
    if *filter == Filter::default() {
        return ("1".into(), Vec::new());
    }
    let (condition, values) = filter.sql();
    let entries =
        "entries e INDEXED BY entries_by_original CROSS JOIN sessions s ON s.id = e.session";
    (format!("EXISTS (SELECT 1 FROM {entries} WHERE e.original = {id} AND {condition})"), values)
}

/// Among equals, the newest.
fn keep_best(ranked: &mut Vec<(i64, f64)>, count: usize) {
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked.truncate(count);
}
